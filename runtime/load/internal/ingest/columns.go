package ingest

import (
	"regexp"
	"slices"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// absent is the place of a column that a file does not have.
const absent = -1

// A want is what a statement looks for in a file. Inference has no fields yet.
type want struct {
	*abi.Copy
	fields abi.Columns
	// key is the index of the key in fields, or abi.NoKey.
	key int
	// tables are the names of the endpoints' tables, where those are known.
	tables [2]string
	// integers says that every key is an integer.
	integers bool
}

// names lists those by which a header can be known.
func (w *want) names() (names []string) {
	names = []string{w.Key, w.Source, w.Target}
	for _, field := range w.fields {
		names = append(names, field.Name)
	}
	for _, table := range w.tables {
		if table != "" {
			names = append(names, table+"Id")
		}
	}
	return names
}

// unclaimed returns a test of whether a column holds no property.
func (w *want) unclaimed() func(*heading) bool {
	claimed := map[string]bool{}
	for _, field := range w.fields {
		claimed[fold(field.Name)] = true
	}
	return func(c *heading) bool { return !claimed[c.folded] }
}

var unnamed = regexp.MustCompile(`^column\d+$`)

// propertyColumns finds each of a table's properties in a file, beside the columns of its endpoints.
func (f *file) propertyColumns(w *want, ends []int) (columns []int, err error) {
	for i, field := range w.fields {
		found := f.header.among(f.header.named(field.Name), func(c *heading) bool {
			return c.property == field.Name || w.fields.Index(c.property) < 0 // else it is another property's
		})
		if len(found) > 1 && (i != w.key || w.Key == "") {
			return nil, f.errSameName(found[0], found[1], field.Name)
		}
		columns = append(columns, append(found, absent)[0])
	}
	if w.key == abi.NoKey && w.Key != "" {
		return nil, f.headerf(-1, "the option key names a column, but `%s` has no key", w.Table)
	}
	if w.key != abi.NoKey && (w.Key != "" || columns[w.key] == absent && !f.Headless && !w.fields[w.key].Serial) {
		if columns[w.key], err = f.keyColumn(w, true); err != nil {
			return nil, err
		}
	}
	if !f.Headless || slices.ContainsFunc(w.fields, func(field abi.Field) bool { return unnamed.MatchString(field.Name) }) {
		return columns, nil
	}
	for column := range f.header {
		next := 0
		for next < len(columns) && (columns[next] != absent || w.fields[next].Serial) {
			next++
		}
		if next < len(columns) && !slices.Contains(ends, column) && !slices.Contains(columns, column) {
			columns[next] = column
		}
	}
	return columns, nil
}

func (f *file) errSameName(first, second int, name string) error {
	return f.headerf(second, "columns %d and %d are both named `%s`", first+1, second+1, name)
}

// column returns the column that an option names.
func (f *file) column(name string) (int, error) {
	found := f.header.named(name)
	if len(found) != 1 {
		return absent, f.headerf(-1, "exactly one column must be named `%s`; %s", name, f.describeHeader())
	}
	return found[0], nil
}

// fromLead returns the column that has the name of one of the lead's.
func (f *file) fromLead(column int) (int, error) {
	if slices.EqualFunc(f.header, f.lead.header, func(a, b heading) bool { return a.Name == b.Name }) {
		return column, nil
	}
	return f.column(f.lead.header[column].Name)
}

// keyColumn finds a key that has no column of its own name. Unless one is needed, only a mark or the name id makes it.
func (f *file) keyColumn(w *want, needed bool) (int, error) {
	if w.Key != "" {
		return f.column(w.Key)
	}
	h := f.lead.header
	free := h.among(h.where(isPlain), w.unclaimed())
	index := h.where(func(c *heading) bool { return c.Index && !c.RowNumber })
	key, usual := h.withRole(roleKey), h.first("id", w.Table+"Id", "nodeId")
	switch {
	case key >= 0:
	case !needed:
		key = h.first("id")
	case slices.Contains(free, usual):
		key = usual
	case len(index) == 1 && slices.Contains(free, index[0]):
		key = index[0]
	case len(free) > 0 && free[0] == h.where(isPlain)[0] && (w.fields == nil || h.first(w.names()...) >= 0):
		key = free[0]
		// Keys from the wrong column of text leave relationships dangling, but small integers may well match.
		rivals := h.among(free[1:], func(c *heading) bool {
			return c.couldBeKey(w.integers || w.fields == nil) && len(slices.Compact(slices.Sorted(slices.Values(c.Sample)))) == len(c.Sample)
		})
		if len(rivals) > 0 && !h[key].hasWord("id", "key") && !f.Headless && (w.fields != nil || h[key].couldBeKey(true)) {
			return absent, f.lead.headerf(key, "the key could be `%s` or `%s`; say which, as with %s",
				h[key].Name, h[rivals[0]].Name, copyoption.Advice("key", h[key].Name))
		}
	}
	if key < 0 {
		return absent, nil
	}
	return f.fromLead(key)
}

var rowIndex = regexp.MustCompile(`^(Unnamed: \d+)?$`)

// isPlain reports whether a column has a name and no role, and so could hold keys.
func isPlain(c *heading) bool { return c.role == roleProperty && !rowIndex.MatchString(c.Name) }

// measures are words that say of a column that it holds no keys.
var measures = []string{
	"weight", "amount", "value", "count", "score", "rating", "cost", "price", "distance", "length", "duration",
	"year", "date", "time", "timestamp", "since", "valid", "type", "label",
}

// temporal reports whether a column holds dates or times.
func (h *heading) temporal() bool {
	return h.Type != nil && h.Type.Kind.IsTemporal() || h.mostly(func(cell []byte) bool {
		_, ok := parse.Instant(cell, 0)
		return ok
	})
}

func (h *heading) measure() bool { return h.temporal() || h.hasWord(measures...) && !h.hasWord("id") }

// couldBeKey reports whether a column's name, type and first cells leave it possible that it holds keys: integers or,
// unless those are asked for, text.
func (h *heading) couldBeKey(integers bool) bool {
	stated := h.hint
	if h.Type != nil {
		stated = statedKinds[h.Type.Kind]
	}
	if h.measure() || h.list || (h.hint != 0 || h.Type != nil) && stated&canInt == 0 && (integers || stated != canString) {
		return false
	}
	return (len(h.Sample) == 0 || len(h.Filled()) > 0) && !h.mostly(func(cell []byte) bool {
		_, whole := parse.Int(parse.PlainMinus(cell))
		return !whole && (integers || parse.IsDatum(source.String(cell)) || wordKinds(cell)&canBool != 0)
	})
}

func (h *heading) mostly(test func(cell []byte) bool) bool {
	cells := h.Filled()
	all := len(cells)
	return 2*len(slices.DeleteFunc(cells, func(cell string) bool { return test(source.Bytes(cell)) })) < all
}

package reference

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A row is a chain of variables, the latest first. Rows share their tails, and nil is the empty row.
type row struct {
	name  string
	value Value
	rest  *row
}

func (r *row) with(name string, value Value) *row { return &row{name, value, r} }

func (r *row) withAll(names []string, values []Value) *row {
	for i, name := range names {
		r = r.with(name, values[i])
	}
	return r
}

func (r *row) lookup(name string) (Value, bool) {
	for ; r != nil; r = r.rest {
		if r.name == name {
			return r.value, true
		}
	}
	return nil, false
}

func (r *row) get(name string) Value {
	v, ok := r.lookup(name)
	if !ok {
		panic(unsupported("`%s` is not defined", name))
	}
	return v
}

// names lists the variables that a query can spell.
func (r *row) names() (names []string) {
	for ; r != nil; r = r.rest {
		if r.name != "" && r.name[0] != 0 && !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
}

func (r *row) values(names []string) []Value {
	values := make([]Value, len(names))
	for i, name := range names {
		values[i] = r.get(name)
	}
	return values
}

// A table is what passes from clause to clause.
type table struct {
	// names are the variables that * stands for.
	names []string
	ties  ties
	// ordered is set while the query fixes an order, or that there is one row. Only then do the items of an UNWIND
	// keep theirs: not after a pattern that happens to match once.
	ordered bool
	// sorted is set if that order comes from an ORDER BY, so that it outlasts the patterns of a subquery.
	sorted bool
}

// ties are rows in runs, as in a Result. No run is empty.
type ties [][]*row

func unordered(rows []*row) ties {
	if len(rows) == 0 {
		return nil
	}
	return ties{rows}
}

func (t ties) rows() []*row { return slices.Concat(t...) }

// each replaces every row by what f makes of it, and keeps the order.
func (t ties) each(f func(*row) []*row) ties {
	var out ties
	for _, tie := range t {
		var rows []*row
		for _, r := range tie {
			rows = append(rows, f(r)...)
		}
		out = append(out, unordered(rows)...)
	}
	return out
}

func (t ties) filter(keep func(*row) bool) ties {
	return t.each(func(r *row) []*row {
		if keep(r) {
			return []*row{r}
		}
		return nil
	})
}

// slice keeps the rows from one position up to another. Where that cuts through a run, any of its rows may be the
// ones kept, so the named variables become choices.
func (t ties) slice(from, to int64, names []string) ties {
	var out ties
	for _, tie := range t {
		size := int64(len(tie))
		switch kept := min(to, size) - max(from, 0); {
		case kept == size:
			out = append(out, tie)
		case kept > 0:
			out = append(out, slices.Repeat([]*row{anyOf(tie, names)}, int(kept)))
		}
		from, to = from-size, to-size
	}
	return out
}

// anyOf returns a row whose named variables may have the value that they have in any of rows.
func anyOf(rows []*row, names []string) *row {
	merged := rows[0]
	for _, name := range names {
		choices := make([]Value, len(rows))
		for i, r := range rows {
			choices[i] = r.get(name)
		}
		merged = merged.with(name, oneOf(choices))
	}
	return merged
}

// gather lists a value of each row. The list is a Bag if the order of tied rows would show in it.
func (in *interpreter) gather(t ties, value func(*row) Value) Value {
	list, ordered := List{}, true
	for _, tie := range t {
		start := len(list)
		for _, r := range tie {
			list = append(list, in.fix(value(r)))
		}
		ordered = ordered && len(lists.Partition(list[start:], identity)) == 1
	}
	if ordered {
		return list
	}
	return Bag(list)
}

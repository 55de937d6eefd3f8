package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// conditions gives what an element must satisfy to pass a filter. Entering gives the rows among which a value can be
// duplicated; if it is nil, those are the whole side.
func (t *chainer) conditions(s side, filter chain.Filter, x *typed.Var, entering func() *flow) (conds []*typed.Expr) {
	for _, test := range filter {
		if tables, exact := t.tablesPassing(s, test); exact && len(intersect(x.Type.Tables, tables)) == len(x.Type.Tables) {
			continue
		}
		if keep, ok := test.Predicate.(chain.Duplicated); ok {
			conds = append(conds, t.duplicated(s, test, keep, x, entering))
		} else {
			conds = append(conds, t.predicate(test, func() *typed.Expr { return t.cell(s, x, test.Column) }))
		}
	}
	return conds
}

// duplicated compares an element with the first and the last that have its value.
func (t *chainer) duplicated(s side, test chain.Test, keep chain.Duplicated, x *typed.Var, entering func() *flow) *typed.Expr {
	at := test.Span
	if s.kind == abi.Rel && (keep.SpareFirst || keep.SpareLast) {
		return t.fail(diag.Unsupported(at, "sparing the first or the last of duplicated edges").
			WithHelp("a graph does not keep the order of its edges' file; use `duplicated(False)`, or `group_by` with `min` of a column"))
	}
	value := func(x *typed.Var) *typed.Expr { return t.withoutNaN(t.cell(s, x, test.Column)) }
	position := func(x *typed.Var) *typed.Expr { return t.call(at, "id", use(at, x)) }
	if t.occurrences[at] == nil {
		if entering == nil {
			entering = func() *flow { return t.each(at, s) }
		}
		f := entering()
		own := value(f.element)
		f.where(notNull(own.Span, own))
		t.occurrences[at] = f.summary("occurrences", value(f.element), func() *typed.Expr { return position(f.element) }, typed.Min, typed.Max)
	}
	first, last := setValue(at, t.occurrences[at], 1, value(x)), setValue(at, t.occurrences[at], 2, value(x))
	switch {
	case keep.SpareFirst:
		last = position(x)
	case keep.SpareLast:
		first = position(x)
	}
	return t.compare(typed.OpNotEqual, at, first, last)
}

// tablesFor returns those of some tables whose elements may pass a filter.
func (t *chainer) tablesFor(s side, filter chain.Filter, tables []int) []int {
	for _, test := range filter {
		passing, _ := t.tablesPassing(s, test)
		left := intersect(tables, passing)
		if len(left) == 0 && len(tables) > 0 && !t.lenient {
			t.report(diag.New(diag.ImpossiblePattern, test.Column.Span, "this test fails for everything in %s", listing(t.tableNames(s.kind, tables), "and")))
			continue
		}
		tables = left
	}
	return tables
}

// tablesPassing returns the tables whose elements may pass a test, and whether all of those do.
func (t *chainer) tablesPassing(s side, test chain.Test) (tables []int, exact bool) {
	all, name := typed.Widest(t.schema, s.kind).Tables, test.Column.Text
	where := func(passes func(table int) bool) []int {
		return slices.DeleteFunc(all, func(table int) bool { return !passes(table) })
	}
	label, isLabel := strings.CutPrefix(name, labelPrefix)
	values, written := writtenOptions(test.Predicate)
	switch search, _ := test.Predicate.(chain.Search); {
	case s.column(name) != nil, test.Predicate == chain.Null(true), search.Null:
	case !t.isDerived(s, name):
		return where(func(table int) bool {
			_, found := t.declaredProperty(abi.Type{Kind: s.kind, Tables: []int{table}}, name)
			return found
		}), false
	case isLabel && written && allOfType[bool](values) && slices.Contains(t.allLabels(s.kind), label):
		return where(func(table int) bool { return includes(values, slices.Contains(t.labelsOf(s.kind, table), label)) }), true
	case name == typeColumn && written && allOfType[string](values):
		names := t.tableNames(s.kind, all)
		for _, v := range values {
			if text := v.Data.(string); !slices.Contains(names, text) && !t.lenient {
				t.report(errUnknownTable(v.Span, map[abi.Kind]string{abi.Node: "node table", abi.Rel: "relationship table"}[s.kind], text, names))
				return all, false
			}
		}
		return where(func(table int) bool { return includes(values, names[table]) }), true
	}
	return all, false
}

// writtenOptions returns the one or more values that a predicate asks the cell to equal, if they are written out.
func writtenOptions(p chain.Predicate) (values []*chain.Value, written bool) {
	switch p := p.(type) {
	case chain.Compare:
		return []*chain.Value{p.Value}, p.Op == "="
	case chain.In:
		values, _ = p.Options.Data.([]*chain.Value)
	}
	return values, len(values) > 0
}

func allOfType[T any](values []*chain.Value) bool {
	return !slices.ContainsFunc(values, func(v *chain.Value) bool {
		_, ok := v.Data.(T)
		return !ok
	})
}

func includes[T bool | string](values []*chain.Value, want T) bool {
	return slices.ContainsFunc(values, func(v *chain.Value) bool { return v.Data.(T) == want })
}

// onKey reports whether a test names the keys of the nodes that it wants, in some tables, so that they can be looked up.
func (t *chainer) onKey(s side, test chain.Test, tables []int) bool {
	if compare, ok := test.Predicate.(chain.Compare); !ok || compare.Op != "=" {
		if _, ok := test.Predicate.(chain.In); !ok {
			return false
		}
	}
	name := test.Column.Text
	return s.column(name) == nil && !slices.ContainsFunc(tables, func(index int) bool {
		table := t.schema.Nodes[index]
		return table.Key == abi.NoKey || name != chain.KeyColumn && name != table.Columns[table.Key].Name
	})
}

// lookUpNodes gives rows that include the nodes of a side which pass a filter, some perhaps twice. Where the filter
// lists keys it looks them up, and returns the tests that are left. The planner sees to a single key.
func (t *chainer) lookUpNodes(f *flow, s side, filter chain.Filter, tables []int) (rest chain.Filter) {
	for i, test := range filter {
		in, ok := test.Predicate.(chain.In)
		if !ok || !t.onKey(s, test, tables) {
			continue
		}
		if written, _ := in.Options.Data.([]*chain.Value); slices.ContainsFunc(written, isTemporal) {
			continue // each compares by its own rule, and may match many keys
		}
		keys, sample := t.literal(in.Options), t.cell(s, &typed.Var{Type: abi.Type{Kind: abi.Node, Tables: tables}}, test.Column)
		if kind := sample.Type.Kind; keys.Type.Kind != abi.List || kind == abi.Date || kind == abi.Timestamp {
			continue
		}
		key := f.unwind("key", keys)
		f.scanNodes(tables)
		f.where(t.compare(typed.OpEqual, test.Span, t.cell(s, f.element, test.Column), f.use(key)))
		f.where(s.holds(f.at, f.element)...)
		return slices.Delete(slices.Clone(filter), i, i+1)
	}
	f.scanNodes(tables)
	f.where(s.holds(f.at, f.element)...)
	return filter
}

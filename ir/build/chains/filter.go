package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// conditions gives what an element must satisfy to pass a filter. Entering gives the rows among which a value can be
// duplicated; if it is nil, those are the whole side.
func (t *builder) conditions(s side, filter chain.Filter, x *typed.Var, entering func() *flow) (conds []*typed.Expr) {
	for _, test := range filter {
		if t.AlwaysPasses(s.Elements, test, x) {
			continue
		}
		if keep, ok := test.Predicate.(chain.Duplicated); ok {
			conds = append(conds, t.duplicated(s, test, keep, x, entering))
		} else {
			conds = append(conds, t.Test(s.Elements, test, x))
		}
	}
	return conds
}

// duplicated compares an element with the first and the last that have its value.
func (t *builder) duplicated(s side, test chain.Test, keep chain.Duplicated, x *typed.Var, entering func() *flow) *typed.Expr {
	at := test.Span
	if s.Kind == abi.Rel && (keep.SpareFirst || keep.SpareLast) {
		return t.Fail(diag.Unsupported(at, "sparing the first or the last of duplicated edges").
			WithHelp("a graph does not keep the order of its edges' file; use `duplicated(False)`, or `group_by` with `min` of a column"))
	}
	value := func(x *typed.Var) *typed.Expr { return t.WithoutNaN(t.Cell(s.Elements, x, test.Column)) }
	position := func(x *typed.Var) *typed.Expr { return t.Call(at, "id", typed.Use(at, x)) }
	if t.occurrences[at] == nil {
		if entering == nil {
			entering = func() *flow { return t.each(at, s) }
		}
		f := entering()
		own := value(f.element)
		f.Where(typed.NotNull(own.Span, own))
		t.occurrences[at] = f.summary("occurrences", value(f.element), func() *typed.Expr { return position(f.element) }, typed.Min, typed.Max)
	}
	first, last := typed.SetValue(at, t.occurrences[at], 1, value(x)), typed.SetValue(at, t.occurrences[at], 2, value(x))
	switch {
	case keep.SpareFirst:
		last = position(x)
	case keep.SpareLast:
		first = position(x)
	}
	return t.Compare(typed.OpNotEqual, at, first, last)
}

// lookUpNodes gives rows that include the nodes of a side which pass a filter, some perhaps twice. Where the filter
// lists keys it looks them up, and returns the tests that are left. The planner sees to a single key.
func (t *builder) lookUpNodes(f *flow, s side, filter chain.Filter, tables []int) (rest chain.Filter) {
	for i, test := range filter {
		keys := t.KeyList(s.Elements, test, tables)
		if keys == nil {
			continue
		}
		key := f.Unwind("key", keys)
		f.scanNodes(tables)
		f.Where(t.Compare(typed.OpEqual, test.Span, t.Cell(s.Elements, f.element, test.Column), f.Use(key)))
		f.Where(s.holds(f.At, f.element)...)
		return slices.Delete(slices.Clone(filter), i, i+1)
	}
	f.scanNodes(tables)
	f.Where(s.holds(f.At, f.element)...)
	return filter
}

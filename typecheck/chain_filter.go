package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Test gives a condition that is null or false where an element fails a test.
func (t *ChainChecker) Test(s Elements, test chain.Test, x *typed.Var) *typed.Expr {
	return t.predicate(test, func() *typed.Expr { return t.Cell(s, x, test.Column) })
}

// AlwaysPasses reports whether the tables that an element can be in settle a test in its favour.
func (t *ChainChecker) AlwaysPasses(s Elements, test chain.Test, x *typed.Var) bool {
	tables, exact := t.tablesPassing(s, test)
	return exact && len(intersect(x.Type.Tables, tables)) == len(x.Type.Tables)
}

// TablesFor returns those of some tables whose elements may pass a filter, and reports a test that leaves none.
func (t *ChainChecker) TablesFor(s Elements, filter chain.Filter, tables []int) []int {
	return t.narrow(s, filter, tables, true)
}

// narrow is TablesFor. A filter is not required if there is a match even when nothing passes it.
func (t *ChainChecker) narrow(s Elements, filter chain.Filter, tables []int, required bool) []int {
	for _, test := range filter {
		passing, _ := t.tablesPassing(s, test)
		left := intersect(tables, passing)
		if len(left) == 0 && len(tables) > 0 && required && !t.lenient {
			t.report(diag.New(diag.ImpossiblePattern, test.Column.Span, "this test fails for everything in %s", listing(t.tableNames(s.Kind, tables), "and")))
			continue
		}
		tables = left
	}
	return tables
}

// tablesPassing returns the tables whose elements may pass a test, and whether all of those do.
func (t *ChainChecker) tablesPassing(s Elements, test chain.Test) (tables []int, exact bool) {
	all, name := typed.Widest(t.schema, s.Kind).Tables, test.Column.Text
	where := func(passes func(table int) bool) []int {
		return slices.DeleteFunc(all, func(table int) bool { return !passes(table) })
	}
	label, isLabel := strings.CutPrefix(name, labelPrefix)
	values, written := writtenOptions(test.Predicate)
	switch search, _ := test.Predicate.(chain.Search); {
	case t.onFrames(), s.Column(name) != nil, test.Predicate == chain.Null(true), search.Null:
	case !t.isDerived(s, name):
		return where(func(table int) bool {
			_, found := t.declaredProperty(abi.Type{Kind: s.Kind, Tables: []int{table}}, name)
			return found
		}), false
	case isLabel && t.isStoredLabel(s.Kind, label), name == typeColumn && s.Kind == abi.Rel && t.isStoredLabel(s.Kind, ""):
	case isLabel && written && allOfType[bool](values) && slices.Contains(t.allLabels(s.Kind), label):
		return where(func(table int) bool { return includes(values, slices.Contains(t.labelsOf(s.Kind, table), label)) }), true
	case name == typeColumn && written && allOfType[string](values):
		names := t.tableNames(s.Kind, all)
		for _, v := range values {
			if text := v.Data.(string); !slices.Contains(names, text) && !t.lenient {
				t.report(errUnknownTable(v.Span, map[abi.Kind]string{abi.Node: "node table", abi.Rel: "relationship table"}[s.Kind], text, names))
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

// OnKey reports whether a test names the keys of the nodes that it wants, in some tables, so that they can be looked up.
func (t *ChainChecker) OnKey(s Elements, test chain.Test, tables []int) bool {
	if compare, ok := test.Predicate.(chain.Compare); !ok || compare.Op != "=" {
		if _, ok := test.Predicate.(chain.In); !ok {
			return false
		}
	}
	name := test.Column.Text
	return s.Column(name) == nil && !slices.ContainsFunc(tables, func(index int) bool {
		table := t.schema.Nodes[index]
		return table.Key == abi.NoKey || name != chain.KeyColumn && name != table.Columns[table.Key].Name
	})
}

// KeyList returns the list of keys that a test asks for, if they can be looked up in some tables, or else nil.
func (t *ChainChecker) KeyList(s Elements, test chain.Test, tables []int) *typed.Expr {
	in, ok := test.Predicate.(chain.In)
	if !ok || !t.OnKey(s, test, tables) {
		return nil
	}
	if written, _ := in.Options.Data.([]*chain.Value); slices.ContainsFunc(written, isTemporal) {
		return nil // each compares by its own rule, and may match many keys
	}
	keys, sample := t.literal(in.Options), t.Cell(s, &typed.Var{Type: abi.Type{Kind: abi.Node, Tables: tables}}, test.Column)
	if kind := sample.Type.Kind; keys.Type.Kind != abi.List || kind == abi.Null || kind.IsTemporal() || kind.IsComposite() {
		return nil
	}
	return t.comparands(keys, sample.Type, false)
}

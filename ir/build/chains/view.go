package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// view is a graph between the stages of a chain. Unlike a subgraph it keeps filters and columns as expressions, so
// that a later stage pays only for the elements that it touches.
type view struct {
	nodes, rels side
	// closed is set if every relationship has both ends among the nodes.
	closed bool
}

// side is the nodes or the relationships of a view: those of some tables that are in a set and pass some tests.
type side struct {
	typecheck.Elements
	tests []func(x *typed.Var) []*typed.Expr
	// stored is set while Set, or nil, is all that there is to the side, as in a subgraph.
	stored bool
	// parts, if set, gives the rows that Set is made of, so that one with more columns can be made in its place.
	parts func() []*flow
}

// narrowed is the part of s that a set holds, with the same columns.
func (s side) narrowed(set *typed.Set) side {
	part := side{stored: len(s.Added) == 0 && len(set.Columns) == 1}
	part.Elements = typecheck.Elements{Kind: s.Kind, Tables: set.Columns[0].Type.Tables, Set: set}
	for _, column := range s.Added {
		part.Added = append(part.Added, typecheck.AddedColumn{Name: column.Name, Value: column.Value})
	}
	return part
}

// tested is the part of s that passes a test.
func (s side) tested(test func(x *typed.Var) []*typed.Expr) side {
	s.tests, s.stored = append(slices.Clip(s.tests), test), false
	return s
}

// with adds a column, in place of any other of its name.
func (s side) with(column typecheck.AddedColumn) side {
	s.Added = slices.DeleteFunc(slices.Clone(s.Added), func(old typecheck.AddedColumn) bool { return old.Name == column.Name })
	s.Added, s.stored = append(s.Added, column), false
	return s
}

// holds returns the conditions for an element of the side's tables to be in it.
func (s side) holds(at source.Span, x *typed.Var) []*typed.Expr {
	if s.Set == nil {
		return s.passes(x)
	}
	return append([]*typed.Expr{typed.InSet(at, s.Set, typed.Use(at, x))}, s.passes(x)...)
}

func (s side) passes(x *typed.Var) (conds []*typed.Expr) {
	for _, test := range s.tests {
		conds = append(conds, test(x)...)
	}
	return conds
}

// each gives a row for each element of a side.
func (t *builder) each(at source.Span, s side) *flow {
	f := t.newFlow(at)
	switch {
	case s.Set != nil:
		f.read(s.Set)
	case s.Kind == abi.Node:
		f.scanNodes(s.Tables)
	default:
		all := t.AllNodes()
		f.scanNodes(all)
		f.move(chain.Forward, s.Tables, all)
		f.element = f.rel
	}
	f.Where(s.passes(f.element)...)
	return f
}

func (t *builder) storeSide(at source.Span, s side) *typed.Set {
	if s.stored {
		return s.Set
	}
	var flows []*flow
	if s.parts != nil && len(s.tests) == 0 {
		flows = s.parts()
	} else {
		flows = []*flow{t.each(at, s)}
	}
	return t.collect(at, s.Kind, flows, s.Added)
}

// collect makes a set of the elements of some flows, with columns for them.
func (t *builder) collect(at source.Span, kind abi.Kind, flows []*flow, added []typecheck.AddedColumn) *typed.Set {
	if len(flows) == 0 {
		return t.EmptySet(at, kind)
	}
	names := []string{typecheck.ElementName(kind)}
	for _, column := range added {
		names = append(names, column.Name)
	}
	var branches []typed.Branch
	for _, f := range flows {
		values := []*typed.Expr{f.Use(f.element)}
		for _, column := range added {
			values = append(values, column.Value(f.element))
		}
		branches = append(branches, f.Branch(values...))
	}
	return t.NewSet(at, names[0]+"s", names, 1, branches...)
}

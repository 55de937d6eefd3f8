package chains

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// levels adds the greatest depth at which a walk from a root reaches each node. A cycle fails the query.
func (t *builder) levels(g view, call *chain.Levels) view {
	at, dag, guard := call.Span, g, builtin.ForbidCycle
	if call.SkipSelfLoops {
		dag = t.pruneSelfEdges(g, at)
	}
	if call.AllowCycles {
		guard = builtin.RefuseCycle
	}
	f := t.newFlow(at)
	depth := f.read(t.depths(at, dag, guard))[1]
	deepest := f.summary("deepest", f.Use(f.element), f.Term(depth), typed.Max)

	// No root leads to a node that only cycles lead to.
	f = t.each(at, g.nodes)
	level := t.Internal(at, guard, t.lookUp(at, deepest, f.element, int64(0)), typed.Logic(typed.OpNot, at, typed.InSet(at, deepest, f.Use(f.element))))
	levels := t.NewSet(at, "levels", []string{"node", "level"}, 1, f.Branch(f.Use(f.element), level))
	g.nodes = g.nodes.with(typecheck.AddedColumn{Name: call.Column.Text, Value: func(x *typed.Var) *typed.Expr { return t.lookUp(at, levels, x, int64(0)) }})
	levels.Asserts = !call.AllowCycles && t.needed
	return g
}

// depths is the set of each node with each depth at which a walk from a root reaches it.
//
// A walk with as many moves as there are nodes has a cycle, but waiting for that could take the square of their number
// in rows. So a row also keeps a mark, as in Brent's algorithm: the node at which one of its walks stood at the last
// depth that was a power of two. A walk that returns to its mark has a cycle too.
func (t *builder) depths(at source.Span, g view, guard string) *typed.Set {
	f := t.each(at, g.nodes)
	size := t.NewSet(at, "size", []string{"key", "nodes"}, 1, f.Branch(f.Int(0), f.Group(nil, nil, typed.Count)[0]))

	f = t.each(at, g.nodes)
	f.follow(g)
	entered := f.Distinct("entered", f.element)

	roots := t.each(at, g.nodes)
	roots.Where(typed.Logic(typed.OpNot, at, typed.InSet(at, entered, roots.Use(roots.element))))

	f = t.newFlow(at)
	node, number := abi.Type{Kind: abi.Node, Tables: roots.element.Type.Tables}, abi.Of(abi.Int64)
	f.element = t.NewVar(at, "node", node)
	depth, mark, due := t.NewVar(at, "depth", number), t.NewVar(at, "mark", node), t.NewVar(at, "due", number)
	row := []*typed.Var{f.element, depth, mark, due}
	f.follow(g)
	cyclic := typed.Logic(typed.OpOr, at, t.Compare(typed.OpEqual, at, f.Use(f.element), f.Use(mark)),
		t.Compare(typed.OpGreaterEqual, at, f.Use(depth), t.Coalesce(at, []*typed.Expr{typed.SetValue(at, size, 1, f.Int(0)), f.Int(0)})))
	ifDue := func(then, otherwise *typed.Expr) *typed.Expr {
		return t.Cases(at, t.Compare(typed.OpEqual, at, f.Use(depth), f.Use(due)), then, otherwise)
	}
	set := t.NewSet(at, "depths", []string{"node", "depth", "mark", "due"}, 2,
		roots.Branch(roots.Use(roots.element), roots.Int(0), roots.Use(roots.element), roots.Int(1)))
	set.Again = &typed.Recursion{Row: row, Branch: f.Branch(
		f.Use(f.element), t.Internal(at, guard, f.plusOne(f.Use(depth)), cyclic),
		ifDue(f.Use(f.element), f.Use(mark)), ifDue(t.Operate(at, "*", f.Use(due), f.Int(2)), f.Use(due)))}
	return set
}

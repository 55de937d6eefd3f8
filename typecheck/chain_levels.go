package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// levels adds the greatest depth at which a walk from a root reaches each node. A cycle fails the query.
func (t *chainer) levels(g view, call *chain.Levels) view {
	at, dag, guard := call.Span, g, builtin.ForbidCycle
	if call.SkipSelfLoops {
		dag = t.pruneSelfEdges(g, at)
	}
	if call.AllowCycles {
		guard = builtin.RefuseCycle
	}
	f := t.newFlow(at)
	depth := f.read(t.depths(at, dag, guard))[1]
	deepest := f.summary("deepest", f.use(f.element), f.term(depth), typed.Max)

	// No root leads to a node that only cycles lead to.
	f = t.each(at, g.nodes)
	level := t.internal(at, guard, t.lookUp(at, deepest, f.element, int64(0)), logic(typed.OpNot, at, inSet(at, deepest, f.use(f.element))))
	levels := t.newSet(at, "levels", []string{"node", "level"}, 1, f.branch(f.use(f.element), level))
	g.nodes = g.nodes.with(addedColumn{name: call.Column.Text, value: func(x *typed.Var) *typed.Expr { return t.lookUp(at, levels, x, int64(0)) }})
	if call.AllowCycles {
		return g
	}
	// The call is also an assertion, so whatever reads the graph must depend on the levels, even if it drops them.
	levelled := func(node *typed.Expr) []*typed.Expr {
		return []*typed.Expr{t.compare(typed.OpGreaterEqual, at, t.coalesce(at, []*typed.Expr{setValue(at, levels, 1, node), integer(at, 0)}), integer(at, 0))}
	}
	g.nodes = g.nodes.tested(func(x *typed.Var) []*typed.Expr { return levelled(use(at, x)) })
	g.rels = g.rels.tested(func(x *typed.Var) []*typed.Expr { return levelled(t.ends(at, x)[0]) })
	return g
}

// depths is the set of each node with each depth at which a walk from a root reaches it.
//
// A walk with as many moves as there are nodes has a cycle, but waiting for that could take the square of their number
// in rows. So a row also keeps a mark, as in Brent's algorithm: the node at which one of its walks stood at the last
// depth that was a power of two. A walk that returns to its mark has a cycle too.
func (t *chainer) depths(at source.Span, g view, guard string) *typed.Set {
	f := t.each(at, g.nodes)
	size := t.newSet(at, "size", []string{"key", "nodes"}, 1, f.branch(f.int(0), f.group(nil, nil, typed.Count)[0]))

	f = t.each(at, g.nodes)
	f.follow(g)
	entered := f.distinct("entered", f.element)

	roots := t.each(at, g.nodes)
	roots.where(logic(typed.OpNot, at, inSet(at, entered, roots.use(roots.element))))

	f = t.newFlow(at)
	node, number := abi.Type{Kind: abi.Node, Tables: roots.element.Type.Tables}, abi.Of(abi.Int64)
	f.element = t.newVar(at, "node", node)
	depth, mark, due := t.newVar(at, "depth", number), t.newVar(at, "mark", node), t.newVar(at, "due", number)
	row := []*typed.Var{f.element, depth, mark, due}
	f.follow(g)
	cyclic := logic(typed.OpOr, at, t.compare(typed.OpEqual, at, f.use(f.element), f.use(mark)),
		t.compare(typed.OpGreaterEqual, at, f.use(depth), t.coalesce(at, []*typed.Expr{setValue(at, size, 1, f.int(0)), f.int(0)})))
	ifDue := func(then, otherwise *typed.Expr) *typed.Expr {
		return t.cases(at, t.compare(typed.OpEqual, at, f.use(depth), f.use(due)), then, otherwise)
	}
	set := t.newSet(at, "depths", []string{"node", "depth", "mark", "due"}, 2,
		roots.branch(roots.use(roots.element), roots.int(0), roots.use(roots.element), roots.int(1)))
	set.Again = &typed.Recursion{Row: row, Branch: f.branch(
		f.use(f.element), t.internal(at, guard, f.plusOne(f.use(depth)), cyclic),
		ifDue(f.use(f.element), f.use(mark)), ifDue(t.times(f.use(due), 2), f.use(due)))}
	return set
}

package plan

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// pattern is the graph of one MATCH clause, or of several in a row, before its joins have an order.
type pattern struct {
	*planner
	at    typed.At
	nodes []*node
	edges []*edge
	conds []*typed.Expr
	// given defines the bound nodes that are inlined expressions, and named holds the named paths.
	given   []Step
	named   []typed.Binding
	clauses int
	// distinctFrom holds, for a condition that two edges differ, under each one's variable the other's,
	// unless that is a range.
	distinctFrom map[*typed.Expr]map[*typed.Var]*typed.Var
}

type node struct {
	*typed.NodePattern
	// tables may be fewer than the first clause allowed, if a later one narrows them.
	tables []int
}

type edge struct {
	*typed.RelPattern
	left, right *node
	// arms lead from left to right.
	arms Arms
	// clause tells which edges must not share a relationship.
	clause int
	// walk is set for a range. Placing the edge fills in the rest of it.
	walk *Walk
}

func newPattern(p *planner, at typed.At) *pattern {
	return &pattern{planner: p, at: at, distinctFrom: map[*typed.Expr]map[*typed.Var]*typed.Var{}}
}

// canJoin reports whether a further clause can be planned together with these. Ranges stay apart, because their
// conditions must not wait for variables of the same pattern.
func (pt *pattern) canJoin(m *typed.Match) bool {
	return !pt.options.NoRewrites && !slices.ContainsFunc(pt.conds, pt.IsRandom) &&
		!slices.ContainsFunc(pt.edges, func(e *edge) bool { return e.walk != nil }) &&
		!slices.ContainsFunc(m.Rels, func(r *typed.RelPattern) bool { return r.Range != nil })
}

// canFilter reports whether a later filter can become one of the conditions. It cannot for a shortest path,
// whose conditions steer the search.
func (pt *pattern) canFilter() bool {
	return !pt.options.NoRewrites && !slices.ContainsFunc(pt.edges, (*edge).isShortest)
}

func (e *edge) isShortest() bool { return e.walk != nil && e.walk.Method != Trails }

func (pt *pattern) add(m *typed.Match) {
	nodes := map[*typed.Var]*node{}
	for _, n := range m.Nodes {
		nodes[n.Var] = pt.addNode(n)
	}
	for _, r := range m.Rels {
		e := &edge{RelPattern: r, left: nodes[r.Left], right: nodes[r.Right], clause: pt.clauses}
		if r.Range != nil {
			e.walk = pt.newWalk(r)
		}
		pt.edges = append(pt.edges, e)
	}
	for _, path := range pt.bindings(m.Paths) {
		pt.paths[path.Var], pt.named = path.Expr, append(pt.named, path)
	}
	pt.conds = append(pt.conds, pt.exprs(m.Where)...)
	pt.clauses++
}

func (pt *pattern) addNode(n *typed.NodePattern) *node {
	own := *n
	if alias := pt.inlined[n.Var]; alias != nil && alias.Op == typed.OpVar {
		own.Var = alias.Var
	} else if alias != nil {
		own.Var = pt.newVar(n.Var.Name, n.Var.Type)
		pt.given = append(pt.given, &Let{typed.At{Span: n.Span}, typed.Binding{Var: own.Var, Expr: alias}})
	}
	if i := slices.IndexFunc(pt.nodes, func(old *node) bool { return old.Var == own.Var }); i >= 0 {
		pt.nodes[i].tables = intersect(pt.nodes[i].tables, n.Tables)
		return pt.nodes[i]
	}
	pt.nodes = append(pt.nodes, &node{&own, n.Tables})
	return pt.nodes[len(pt.nodes)-1]
}

func (pt *pattern) newWalk(r *typed.RelPattern) *Walk {
	w := &Walk{
		At: typed.At{Span: r.Span}, Min: r.Range.Min, Max: r.Range.Max, Rels: r.Var, Hops: pt.newVar("hops", anInt),
		Method: map[typed.Shortest]Method{typed.OneShortest: OneShortest, typed.AllShortest: AllShortest}[r.Range.Shortest],
		Rel:    pt.newVar("step", *r.Var.Type.Elem), Node: pt.newVar("via", typed.Widest(pt.Query.Schema, abi.Node)),
	}
	pt.hops[r.Var] = w.Hops
	for _, cond := range r.Range.Where {
		pt.conds = append(pt.conds, forAll(r.Range.Each, ref(r.Var), pt.expr(cond)))
	}
	return w
}

// defined returns the variables that the pattern gives values.
func (pt *pattern) defined() Vars {
	vars := Vars{}
	for _, n := range pt.nodes {
		if !n.Bound {
			vars[n.Var] = true
		}
	}
	for _, e := range pt.edges {
		vars[e.Var] = true
		if e.walk != nil {
			vars[e.walk.Hops] = true
		}
	}
	for _, path := range pt.named {
		vars[path.Var] = true
	}
	return vars
}

// plan returns the pattern's steps, and whether there is still at most one row. Joins need a task of their own.
func (pt *pattern) plan(single, mayJoin bool) ([]Step, bool) {
	for _, e := range pt.edges {
		all := armsOf(pt.Query.Schema, e.Tables, e.Direction)
		pt.spend(len(all) * len(e.left.tables) / 32)
		if e.arms = all.between(e.left.tables, e.right.tables); e.walk != nil {
			e.arms = all.along(e.left.tables, e.right.tables)
		}
	}
	pt.pushIntoRanges()
	pt.conds = append(pt.uniqueness(), pt.conds...)

	j := pt.newJoiner(single, mayJoin)
	j.steps = slices.Clone(pt.given)
	for _, n := range pt.nodes {
		if n.Bound {
			j.restrict(n)
		}
	}
	j = j.best()
	return j.steps, j.single
}

// uniqueness returns the conditions that keep two edges of a clause from using one relationship. A range sees to
// its own.
func (pt *pattern) uniqueness() []*typed.Expr {
	var conds []*typed.Expr
	for i, a := range pt.edges {
		for _, b := range pt.edges[:i] {
			if a.clause == b.clause && !a.isShortest() && !b.isShortest() && a.arms.overlaps(b.arms) {
				conds = append(conds, pt.disjoint(a, b))
			}
		}
	}
	return conds
}

func (pt *pattern) disjoint(a, b *edge) *typed.Expr {
	if a.walk != nil {
		a, b = b, a
	}
	absent := func(rel *typed.Var) *typed.Expr {
		return condition(typed.OpNot, a.Span, condition(typed.OpIn, a.Span, ref(rel), ref(b.Var)))
	}
	switch {
	case b.walk == nil:
		cond := condition(typed.OpNotEqual, a.Span, ref(a.Var), ref(b.Var))
		pt.distinctFrom[cond] = map[*typed.Var]*typed.Var{a.Var: b.Var, b.Var: a.Var}
		return cond
	case a.walk == nil:
		cond := absent(a.Var)
		pt.distinctFrom[cond] = map[*typed.Var]*typed.Var{b.Var: a.Var}
		return cond
	}
	each := pt.newVar("each", *a.Var.Type.Elem)
	return forAll(each, ref(a.Var), absent(each))
}

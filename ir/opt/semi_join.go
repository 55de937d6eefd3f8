package opt

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// semiJoin answers a pattern test with a range for all rows at once, if that is cheaper than a search for each. A test
// that takes only one node from its row holds exactly for the nodes that its pattern matches without the row. So one
// search from the other end fills a set, and the test looks the node up. The set is filled for nodes that no row asks
// about, so it only tries a condition that may fail. A node that the sets leave in doubt still searches for itself.
func (o *optimizer) semiJoin(b logical.Branch, c logical.Context) logical.Branch {
	if !slices.ContainsFunc(logical.Subqueries(b.Exprs()...), func(e *typed.Expr) bool { return testedNode(e) != nil }) {
		return b
	}
	asked := o.timesAsked(b, c)
	// Conditions keep their places, so the keys of a Match stay right.
	return b.MapExprs(func(e *typed.Expr) *typed.Expr {
		return logical.MapSubqueries(e, func(e *typed.Expr, sub *logical.Subquery) *typed.Expr {
			if node := testedNode(e); node != nil {
				if test := (&patternTest{o, e, sub.Op.(*logical.Match), node}).forAll(asked[sub]); test != nil {
					return test
				}
			}
			return e
		})
	})
}

// testedNode returns the one variable that a pattern test with a range takes from its row, or nil for another subquery.
func testedNode(e *typed.Expr) *typed.Var {
	sub := logical.SubqueryOf(e)
	if e.Op != typed.OpExists || len(e.Args) != 1 || sub.Volatile {
		return nil
	}
	m, ok := sub.Op.(*logical.Match)
	if !ok || sub.Input.Op != nil || nodeIndex(m, e.Args[0].Var) < 0 {
		return nil
	}
	var ranges []logical.PatternEdge
	for _, edge := range m.Edges {
		if edge.Range != nil {
			ranges = append(ranges, edge)
		}
	}
	if len(ranges) != 1 || ranges[0].IsShortest() || ranges[0].Range.Period() > 1 || ranges[0].Range.Longest != nil || ranges[0].Left == ranges[0].Right {
		return nil
	}
	// A search remembers no paths, so it cannot keep them from other edges' relationships, nor test them.
	r := ranges[0]
	clashes := func(other logical.PatternEdge) bool {
		return other.Range == nil && other.Clause == r.Clause && other.Arms.Overlaps(r.Arms)
	}
	tested := logical.Free(m.Conds...)
	if slices.ContainsFunc(m.Conds, func(cond *typed.Expr) bool { return logical.MayFail(cond) && len(logical.Subqueries(cond)) > 0 }) {
		return nil
	}
	if slices.ContainsFunc(m.Edges, clashes) || len(r.Range.Consecutive) > 0 || tested.HasAny(r.Rel, r.Range.Hops) ||
		r.Range.Tested().Has(e.Args[0].Var) || slices.ContainsFunc(m.Paths, func(p typed.Binding) bool { return tested.Has(p.Var) }) {
		return nil
	}
	return e.Args[0].Var
}

// timesAsked estimates for how many rows each of a branch's subqueries would run.
func (o *optimizer) timesAsked(b logical.Branch, c logical.Context) map[*logical.Subquery]float64 {
	asked, ordered := map[*logical.Subquery]float64{}, o.orderJoins(b, c)
	note := func(rows *logical.Node, exprs []*typed.Expr) {
		for _, e := range logical.Subqueries(exprs...) {
			asked[logical.SubqueryOf(e)] = c.After(rows).Rows
		}
	}
	var visit func(b logical.Branch)
	visit = func(b logical.Branch) {
		for _, n := range b.Nodes() {
			note(n.Input, logical.PartsOf(n.Op).Exprs)
			if join, ok := n.Op.(*logical.Join); ok {
				visit(join.Build)
			}
		}
		note(b.Node, b.Values)
	}
	visit(ordered)
	return asked
}

// patternTest is an OpExists of a Match with one range, for one node of the row.
type patternTest struct {
	*optimizer
	expr  *typed.Expr
	match *logical.Match
	node  *typed.Var
}

// forAll returns the test as lookups in sets, or nil if searching so many times is cheaper.
func (t *patternTest) forAll(times float64) *typed.Expr {
	edge := t.match.Edges[slices.IndexFunc(t.match.Edges, func(e logical.PatternEdge) bool { return e.Range != nil })]
	r, edges := edge.Range, t.EdgeRows(edge.Arms)
	_, before := t.matches(0, r.Max, true)
	if before == nil {
		return nil
	}
	search := edges
	if r.Max != typed.Unbounded {
		search = min(edges, math.Pow(edges/t.NodeRows(edge.Arms.Starts()), float64(r.Max)))
	}
	if times <= 1 || times*search <= before.Work+min(before.Rows*search, edges) {
		return nil
	}
	among := func(name string, least, most int, whereFailing bool) *typed.Expr {
		rows, _ := t.matches(least, most, whereFailing)
		return t.among(name, rows)
	}
	least, doubt := r.Min, logical.Bool(false)
	if r.Min > 1 || r.Min == 1 && edge.Arms.Undirected() {
		// A shortest path is a trail, so the lower bound matters only to the nodes that are nearer.
		least, doubt = 0, among("near", 0, r.Min-1, true)
	}
	test := among("matching", least, r.Max, false)
	if logical.MayFail(t.expr) {
		unsure := logical.Condition(typed.OpAnd, t.expr.Span, logical.Not(test), among("possible", least, r.Max, true))
		doubt = fold(logical.Condition(typed.OpOr, t.expr.Span, doubt, unsure))
	}
	if isLiteral(doubt, false) {
		return test
	}
	return logical.If(doubt, t.expr, test)
}

// matches plans the pattern with other bounds on its range, for any node, and with an outcome for conditions that
// fail. It also returns the rows that the search starts from, or nil if that cannot be one search for all of them.
func (t *patternTest) matches(least, most int, whereFailing bool) (rows, before *logical.Node) {
	m := copyOf(t.match)
	for i, n := range m.Nodes {
		m.Nodes[i].Keys = slices.DeleteFunc(n.Keys, func(key logical.Key) bool { return logical.MayFail(m.Conds[key.Cond]) })
	}
	for i, cond := range m.Conds {
		if logical.MayFail(cond) {
			m.Conds[i] = logical.Try(cond, logical.Bool(whereFailing))
		}
	}
	m.Nodes[nodeIndex(m, t.node)].Bound, m.Paths = false, nil
	for _, e := range m.Edges {
		if e.Range != nil {
			e.Range.Min, e.Range.Max = least, most
		}
	}
	pt := t.newPattern(m, logical.Outermost)
	pt.avoid = t.node
	rows = pt.cheapest(t.Start())
	live := logical.VarsOf(t.node)
	for n := rows; n.Op != nil; live, n = n.Before(live), n.Input {
		if r, ok := n.Op.(*logical.Repeat); ok && !r.Into && len(live.Without(r.To)) == 0 {
			before = n.Input
		}
	}
	return rows, before
}

// among adds the set of the node's values in some rows, and returns the test that the row's node is in it.
func (t *patternTest) among(name string, rows *logical.Node) *typed.Expr {
	set, node := t.NewSet(name, t.expr, t.node.Type.NotNull()), []*typed.Expr{logical.Ref(t.node)}
	t.Sets = append(t.Sets, &logical.Set{Set: set, Branches: []logical.Branch{{Node: rows, Values: node}}})
	return &typed.Expr{Op: typed.OpInSet, Type: logical.ABool, Span: t.expr.Span, Set: set, Args: node}
}

package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// leaf is an edge of a Match whose relationship and far node nothing else mentions.
type leaf struct {
	logical.PatternEdge
	logical.Side
	end *typed.Var
}

func (w *backward) leavesOf(m *logical.Match) (leaves []leaf) {
	used, edges := w.live.With(logical.Free(logical.PartsOf(m).Inner...)...), map[*typed.Var]int{}
	for _, e := range m.Edges {
		edges[e.Left]++
		edges[e.Right]++
	}
	for _, e := range m.Edges {
		for _, l := range []leaf{{e, logical.Side{From: e.Left, Arms: e.Arms}, e.Right}, {e, logical.Side{From: e.Right, Arms: e.Arms.Reversed()}, e.Left}} {
			near, far := m.Nodes[nodeIndex(m, l.From)], m.Nodes[nodeIndex(m, l.end)]
			if e.Range == nil && edges[l.end] == 1 && edges[l.From] > 1 && !far.Bound && !used.HasAny(e.Rel, l.end) {
				l.Side.Arms = l.Side.Arms.Between(near.Tables, far.Tables)
				leaves = append(leaves, l)
			}
		}
	}
	return leaves
}

// countLeaves counts two leaves of a pattern that must not share a relationship, where one would have to be listed for the
// other to avoid it. By inclusion and exclusion, that is the product of their numbers less the relationships that both have.
func (w *backward) countLeaves(op logical.Op) {
	m, ok := op.(*logical.Match)
	// A subquery has yet to become operators, which would not carry its weights.
	if !ok || w.need.exact() || w.context.InExpr || slices.ContainsFunc(m.Conds, logical.MayFail) || slices.ContainsFunc(m.Edges, func(e logical.PatternEdge) bool { return e.Range != nil }) {
		w.keep(op)
		return
	}
	leaves := w.leavesOf(m)
	for i, x := range leaves {
		rival := slices.IndexFunc(leaves[:i], func(y leaf) bool { return x.Clause == y.Clause && x.Side.Arms.Overlaps(y.Side.Arms) })
		if rival < 0 {
			continue
		}
		y := leaves[rival]
		m.Nodes = slices.DeleteFunc(m.Nodes, func(n logical.PatternNode) bool { return n.Var == x.end || n.Var == y.end })
		m.Edges = slices.DeleteFunc(m.Edges, func(e logical.PatternEdge) bool { return e.Rel == x.Rel || e.Rel == y.Rel })
		pairs := &logical.CountPairs{At: m.At, Sides: [2]logical.Side{y.Side, x.Side}, Count: w.NewVar("pairs", logical.AnInt)}
		for _, e := range m.Edges {
			if e.Clause == x.Clause && (e.Arms.Overlaps(x.Side.Arms) || e.Arms.Overlaps(y.Side.Arms)) {
				pairs.Except = append(pairs.Except, e.Rel)
			}
		}
		w.weigh(pairs.Count)
		w.keep(pairs)
		break
	}
	w.keep(m)
}

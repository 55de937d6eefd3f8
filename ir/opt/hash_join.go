package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// hashJoin matches a part of the pattern that is not connected to the rest once, and joins it. A scan would redo that part
// for each row. That holds in a subquery too, whose rows are those of the query around it.
func (p partial) hashJoin(part *logical.Match) (joined partial, ok bool) {
	own := logical.VarsOf(logical.PartsOf(part).Defines...)
	isInside := func(e *typed.Expr) bool { return own.HasAll(logical.Free(e)...) }
	join := &logical.Join{At: typed.At{Span: part.Nodes[0].Span}}
	moved := map[int]int{}
	for _, i := range p.waiting {
		switch cond := p.conds[i]; {
		case cond.volatile, cond.fails && len(logical.Subqueries(cond.Expr)) > 0:
		case own.HasAll(cond.free...) && cond.fails:
			p, part.Conds = p.trying(i), append(part.Conds, logical.Try(cond.Expr, logical.Bool(true)))
		case own.HasAll(cond.free...):
			moved[i] = len(part.Conds)
			p, part.Conds = p.settling(i), append(part.Conds, cond.Expr)
		case cond.Op == typed.OpEqual:
			for side, inner := range cond.Args {
				// The equality stays as a filter too, because null and NaN are alike without being equal.
				if outer := cond.Args[1-side]; isInside(inner) && !p.missing.HasAny(logical.Free(outer)...) {
					p, join.Build.Values, join.Keys = p.trying(i), append(join.Build.Values, inner), append(join.Keys, outer)
				}
			}
		}
	}
	if len(join.Keys)+len(part.Conds)+len(part.Edges) == 0 {
		return p, false
	}
	for i, n := range part.Nodes {
		part.Nodes[i].Keys = nil
		for _, key := range n.Keys {
			if key.Cond, ok = moved[key.Cond]; ok {
				part.Nodes[i].Keys = append(part.Nodes[i].Keys, key)
			}
		}
	}
	// A range may test its steps against the row, or by something that fails.
	if join.Build.Node = p.newPattern(part, logical.Outermost).cheapest(p.Start()); len(join.Build.Outer) > 0 || join.Build.Fails {
		return p, false
	}
	ops := []logical.Op{join}
	for _, e := range part.Edges {
		for _, rival := range p.rivals(e) {
			ops = append(ops, logical.NewFilter(p.disjoint(e, rival)))
		}
	}
	return p.then(ops...), true
}

// component returns the part of the pattern that is connected to a node, without its conditions.
func (p partial) component(n logical.PatternNode) *logical.Match {
	nodes := logical.VarsOf(n.Var)
	for size := 0; size < len(nodes); {
		size = len(nodes)
		p.work.spend(len(p.Nodes) + len(p.Edges))
		for _, e := range p.Edges {
			if nodes.HasAny(e.Left, e.Right) {
				nodes = nodes.With(e.Left, e.Right)
			}
		}
	}
	return &logical.Match{
		At:    p.At,
		Nodes: slices.DeleteFunc(slices.Clone(p.Nodes), func(n logical.PatternNode) bool { return !nodes.Has(n.Var) }),
		Edges: slices.DeleteFunc(slices.Clone(p.Edges), func(e logical.PatternEdge) bool { return !nodes.Has(e.Left) }),
	}
}

// disjoint holds where two edges share no relationship.
func (p partial) disjoint(a, b logical.PatternEdge) *typed.Expr {
	if a.Range == nil {
		return avoids(a.Rel, b)
	}
	each := p.NewVar("each", *a.Rel.Type.Elem)
	all := logical.Condition(typed.OpAll, a.Span, logical.Ref(a.Rel), avoids(each, b))
	all.Locals = []*typed.Var{each}
	return all
}

package build

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func (b *builder) match(c *typed.Match) (ops []logical.Op) {
	m := &logical.Match{At: c.At}
	// A node may be another name for a variable, perhaps for one of the same pattern, or stand for a parameter.
	renamed := map[*typed.Var]*typed.Var{}
	for _, written := range c.Nodes {
		n := *written
		if alias := b.inlined[n.Var]; alias != nil && alias.Op == typed.OpVar {
			n.Var = alias.Var
		} else if alias != nil {
			n.Var = b.NewVar(n.Var.Name, n.Var.Type)
			ops = append(ops, logical.NewLet(n.Var, alias))
		}
		renamed[written.Var] = n.Var
		if i := slices.IndexFunc(m.Nodes, func(other logical.PatternNode) bool { return other.Var == n.Var }); i >= 0 {
			m.Nodes[i].Tables = logical.Intersect(m.Nodes[i].Tables, n.Tables)
		} else {
			m.Nodes = append(m.Nodes, logical.PatternNode{NodePattern: n})
		}
	}
	for _, r := range c.Rels {
		e := logical.PatternEdge{
			Span: r.Span, Rel: r.Var, Left: renamed[r.Left], Right: renamed[r.Right], Arms: logical.ArmsOf(b.Checked.Schema, r.Tables, r.Direction),
		}
		if r.Range != nil {
			e.Range, e.Shares = b.repeat(r), r.Range.Shortest == typed.OneShortest || r.Range.Shortest == typed.AllShortest
			if e.Range.Part != nil {
				e.Arms = logical.ArmsOfAll(e.Range.Part)
			}
			for _, cond := range r.Range.Where {
				all := logical.Condition(typed.OpAll, cond.Span, logical.Ref(r.Var), b.expr(cond))
				all.Locals, m.Conds = []*typed.Var{r.Range.Each}, append(m.Conds, all)
			}
		}
		m.Edges = append(m.Edges, e)
	}
	for _, path := range c.Paths {
		b.paths[path.Var] = b.expr(path.Expr)
		m.Paths = append(m.Paths, typed.Binding{Var: path.Var, Expr: b.paths[path.Var]})
	}
	for _, cond := range c.Where {
		m.Conds = append(m.Conds, b.conjuncts(cond)...)
	}
	return append(ops, m)
}

var pathsOf = map[typed.Shortest]logical.Paths{
	typed.EveryPath: logical.Trails, typed.OneShortest: logical.OneShortest, typed.AllShortest: logical.AllShortest,
	typed.FewShortest: logical.FewShortest, typed.FewLengths: logical.FewLengths,
}

func (b *builder) repeat(r *typed.RelPattern) *logical.Repeat {
	b.hops[r.Var] = b.NewVar("hops", logical.AnInt)
	repeat := &logical.Repeat{
		At: typed.At{Span: r.Span}, Paths: pathsOf[r.Range.Shortest], Min: r.Range.Min, Max: r.Range.Max, Rels: r.Var, Hops: b.hops[r.Var],
		Rel: b.NewVar("step", *r.Var.Type.Elem), Node: b.NewVar("via", typed.Widest(b.Checked.Schema, abi.Node)),
		Longest: b.expr(r.Range.Longest), Count: b.expr(r.Range.Count),
	}
	if repeat.Paths.Ranked() {
		repeat.Ticket = b.NewVar("ticket", logical.AnInt)
	}
	if r.Range.Part != nil {
		repeat.Part = logical.Each(r.Range.Part.Rels, func(leg *typed.RelPattern) logical.Leg {
			arms := logical.ArmsOf(b.Checked.Schema, logical.Intersect(leg.Tables, r.Tables), leg.Direction)
			return logical.Leg{Left: leg.Left, Rel: leg.Var, Right: leg.Right, Arms: arms.Between(leg.Left.Type.Tables, leg.Right.Type.Tables)}
		})
	}
	return repeat
}

package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// patternRows gives a row for each match of some walks. They are one pattern, so that a match uses no relationship twice.
func (t *builder) patternRows(at source.Span, g view, pattern chain.Pattern) *typecheck.Table {
	f, match := t.newFlow(at), &typed.Match{At: typed.At{Span: at}}
	f.Add(match)
	r, named := t.NewTable(f.Flow), map[string]*typed.Var{}
	include := func(name *chain.Name, s side, x *typed.Var) {
		if name == nil {
			return
		}
		if first := named[name.Text]; first != nil {
			f.require(f.Use(first), typed.OpEqual, f.Use(x))
			return
		}
		named[name.Text] = x
		r.IncludeStep(name.Text, s.Elements, x)
	}
	for _, walk := range pattern {
		if !t.WithinLimit(walk) {
			break
		}
		tr := t.newTraversal(g, withZeroHops(walk))
		w := tr.newWalker(0)
		w.flow = f
		for place := range walk.Nodes {
			node := w.newNode(tr.Places[place])
			if match.Nodes = append(match.Nodes, node); place > 0 {
				rel := tr.matchStep(w, place-1, node.Var)
				if match.Rels = append(match.Rels, rel); rel.Range == nil {
					include(walk.Edges[place-1].Name, g.rels, rel.Var)
				}
			}
			w.element = node.Var
			w.Where(g.nodes.holds(w.At, node.Var)...)
			tr.enter(w, place)
			for _, step := range walk.Nodes[place] {
				include(step.Name, g.nodes, node.Var)
			}
		}
	}
	return r
}

// withZeroHops lets a step whose `min_hops` is 0 end where it began, as a range in Cypher does.
func withZeroHops(walk *chain.Walk) *chain.Walk {
	own := *walk
	own.Edges = slices.Clone(walk.Edges)
	for i, e := range own.Edges {
		own.Edges[i] = new(*e)
		own.Edges[i].Stays = e.FromZero
	}
	return &own
}

package chains

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// waveFront is the nodes at which the moves of a walk's only edge step arrive, over the edges of its result. To go out and
// back over one edge is no arrival at a seed.
func (tr *traversal) waveFront(rels *typed.Set) *typed.Set {
	e := tr.Edges[0]
	var seeds, found *typed.Set
	if e.Direction == chain.Undirected && !e.Single() {
		seeds = tr.forward(0)
		found = tr.rediscovered(seeds)
	}
	w := tr.kept(0)
	if e.OutputMin != nil || e.OutputMax != nil {
		w.Where(typed.InSet(w.At, rels, w.Use(w.rel)))
	}
	if found != nil {
		isSeed := typed.InSet(w.At, seeds, w.Use(w.element))
		w.Where(typed.Logic(typed.OpOr, w.At, typed.Logic(typed.OpNot, w.At, isSeed), typed.InSet(w.At, found, w.Use(w.element))))
	}
	flows := []*flow{w.flow}
	if e.Stays {
		flows = append(flows, tr.states(0).flow)
	}
	return tr.collect(tr.Span, abi.Node, flows, nil)
}

// rediscovered is the nodes that a walk from a seed reaches without taking its first edge again. A walk ends at the next
// seed, whose own walks go on from there.
func (tr *traversal) rediscovered(seeds *typed.Set) *typed.Set {
	e, between := tr.Edges[0], tr.Between(0)
	start := tr.states(0)
	tr.step(start, 0, between)
	tr.retrace(start, 0)

	w := tr.newWalker(0)
	node := tr.NewVar(w.At, "node", abi.Type{Kind: abi.Node, Tables: between})
	first, depth := tr.NewVar(w.At, "first", start.rel.Type), tr.NewVar(w.At, "depth", abi.Of(abi.Int64))
	w.element = node
	if w.Where(typed.Logic(typed.OpNot, w.At, typed.InSet(w.At, seeds, w.Use(node)))); e.Max != nil {
		w.require(w.Use(depth), typed.OpLess, tr.Bound(e.Max))
	}
	tr.step(w, 0, between)
	tr.retrace(w, 0)
	w.require(w.Use(w.rel), typed.OpNotEqual, w.Use(first))

	walks := tr.NewSet(w.At, "walks", []string{"node", "first", "depth"}, 2, start.Branch(start.Use(start.element), start.Use(start.rel), start.Int(1)))
	walks.Columns[0].Type = node.Type
	walks.Again = &typed.Recursion{Row: []*typed.Var{node, first, depth}, Branch: w.Branch(w.Use(w.element), w.Use(first), w.plusOne(w.Use(depth)))}
	return tr.nodesOf(walks)
}

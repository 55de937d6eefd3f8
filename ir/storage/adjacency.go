package storage

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Adjacency is the relationships of one table between one pair of node tables, listed by the node that they leave or,
// if Backward is set, enter. A node's edges have consecutive positions, its run, sorted by their far ends.
type Adjacency struct {
	Table, Pair int
	Backward    bool
}

// Node is a value that holds a node's number.
type Node interface{ Number() kernel.U32 }

func (g *Graph) offsets(a Adjacency) kernel.Ptr {
	if a.Backward {
		return g.array(abi.InOffsets, a.Table, a.Pair)
	}
	return g.array(abi.OutOffsets, a.Table, a.Pair)
}

// ReadRun sets two variables to a node's run. The node must be in the table that the adjacency starts from.
func (g *Graph) ReadRun(a Adjacency, node Node, first, count kernel.U32) {
	at := g.offsets(a).Index(node.Number(), 4)
	first.Set(at.U32())
	count.Set(at.Plus(4).U32().Sub(first))
}

// RelAt returns the number of the relationship at a position.
func (g *Graph) RelAt(position kernel.U32, backward kernel.Bool) kernel.U32 {
	rel := position.Var()
	g.b.If(backward, func() { rel.Set(g.array(abi.Incoming, 0, 0).Index(position, 4).U32()) })
	return rel
}

// InRun holds where a relationship is in a node's run.
func (g *Graph) InRun(a Adjacency, rel kernel.U32, node Node, first, count kernel.U32) kernel.Bool {
	if !a.Backward {
		return rel.Sub(first).Lt(count)
	}
	among, targets := g.b.Bool(false).Var(), g.schema.Rels[a.Table].Pairs[a.Pair].To
	g.b.If(count.IsNot(0).And(g.Target(rel).Eq(node.Number())), func() {
		// The pair's positions are its relationships' numbers.
		firstNode := g.First(abi.Node, targets)
		low := g.offsets(a).Index(firstNode, 4).U32()
		high := g.offsets(a).Index(firstNode.Add(g.Count(abi.Node, targets)), 4).U32()
		among.Set(rel.Ge(low).And(rel.Lt(high)))
	})
	return among
}

// Among holds where a relationship is one of some edges between two nodes. Those have consecutive numbers.
func (g *Graph) Among(a Adjacency, rel, first, count kernel.U32) kernel.Bool {
	among := g.b.Bool(false).Var()
	g.b.If(count.IsNot(0), func() { among.Set(rel.Sub(g.RelAt(first, g.b.Bool(a.Backward))).Lt(count)) })
	return among
}

// Target returns the node that a relationship enters.
func (g *Graph) Target(rel kernel.U32) kernel.U32 { return g.Neighbours(g.b.Bool(false)).At(rel) }

// Source returns the node that a relationship leaves, which is in one of some forward adjacencies. That node is not
// stored, but the offsets imply it.
func (g *Graph) Source(rel kernel.U32, among []Adjacency) kernel.U32 {
	b := g.b
	offsets, low, high := b.U64(0).Var(), b.U32(0).Var(), b.U32(0).Var()
	b.Block("pair_found", func(found *kernel.Label) {
		for _, a := range among {
			array, sources := g.offsets(a), g.schema.Rels[a.Table].Pairs[a.Pair].From
			offsets.Set(array.Addr())
			low.Set(g.First(abi.Node, sources))
			high.Set(low.Add(g.Count(abi.Node, sources)))
			b.If(low.Ne(high), func() {
				found.BreakIf(rel.Ge(array.Index(low, 4).U32()).And(rel.Lt(array.Index(high, 4).U32())))
			})
		}
	})
	return device.LowerBound(kernel.PtrTo(kernel.ReadOnly, offsets), low, high, rel.Plus(1)).Minus(1)
}

// Neighbours is the far ends of all edges in one direction, by position.
type Neighbours struct{ nodes kernel.Ptr }

// Neighbours returns them for a direction, which may differ from lane to lane.
func (g *Graph) Neighbours(backward kernel.Bool) Neighbours {
	switch {
	case backward.IsTrue():
		return Neighbours{g.array(abi.Sources, 0, 0)}
	case backward.IsFalse():
		return Neighbours{g.array(abi.Targets, 0, 0)}
	}
	return Neighbours{kernel.PtrTo(kernel.ReadOnly, kernel.Select(backward, g.array(abi.Sources, 0, 0).Addr(), g.array(abi.Targets, 0, 0).Addr()))}
}

// At returns the node at a position.
func (n Neighbours) At(position kernel.U32) kernel.U32 { return n.nodes.Index(position, 4).U32() }

// Seek returns the first position in [first, end) of a run whose node is not below this one, or end.
func (n Neighbours) Seek(node, first, end kernel.U32) kernel.U32 {
	return device.LowerBound(n.nodes, first, end, node)
}

// EdgesTo narrows a run to the edges that reach a node.
func (g *Graph) EdgesTo(a Adjacency, node, first, count kernel.U32) (kernel.U32, kernel.U32) {
	ends, from, edges := g.Neighbours(g.b.Bool(a.Backward)), first.Var(), g.b.U32(0).Var()
	ends.IfAmong(node, first, first.Add(count), func(last kernel.U32) {
		from.Set(ends.FirstAlike(node, first, last))
		edges.Set(last.Sub(from).Plus(1))
	})
	return from, edges
}

// IfAmong runs found with the last position in [first, end) of a run that has a node, if there is one.
func (n Neighbours) IfAmong(node, first, end kernel.U32, found func(last kernel.U32)) {
	b := node.Builder()
	b.If(first.Lt(end), func() {
		last := device.LastWhere(n.nodes, first, end, node.Ge)
		b.If(n.At(last).Eq(node), func() { found(last) })
	})
}

// FirstAlike returns the first position of a run, from first on, with the node that is at last.
func (n Neighbours) FirstAlike(node, first, last kernel.U32) kernel.U32 {
	b, from := node.Builder(), last.Var()
	// Parallel edges are rare, so one look usually settles it.
	b.If(last.Ne(first), func() {
		b.If(n.At(last.Minus(1)).Eq(node), func() { from.Set(n.Seek(node, first, last)) })
	})
	return from
}

// Past returns the first position in [first, end) of a run whose node is above this one, or end. None there may be below it.
func (n Neighbours) Past(node, first, end kernel.U32) kernel.U32 {
	past := first.Var()
	// Parallel edges are rare, so two looks usually settle it.
	node.Builder().Block("run_found", func(found *kernel.Label) {
		for range 2 {
			found.BreakIf(past.Eq(end))
			found.BreakIf(n.At(past).Ne(node))
			past.Set(past.Plus(1))
		}
		past.Set(n.Seek(node.Plus(1), past, end))
	})
	return past
}

// Listed returns the Neighbours in an array that the kernel has made itself.
func Listed(nodes kernel.Ptr) Neighbours { return Neighbours{nodes} }

// AllEdges returns the positions of all runs together, given the table that the adjacency starts from.
func (g *Graph) AllEdges(a Adjacency, from int) (first, count kernel.U32) {
	first, count = g.b.U32(0).Var(), g.b.U32(0).Var()
	low, nodes := g.First(abi.Node, from), g.Count(abi.Node, from)
	g.b.If(nodes.IsNot(0), func() {
		first.Set(g.offsets(a).Index(low, 4).U32())
		count.Set(g.offsets(a).Index(low.Add(nodes), 4).U32().Sub(first))
	})
	return first, count
}

package storage

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// An index has an entry for each element of its table. Here the entries have the numbers of those elements, in another order,
// so a position says which table it belongs to.

// IndexedWord returns the payload whose hash a cell that is no string is listed under. Both zeros of a float are one.
func IndexedWord(payload kernel.U64) kernel.U64 {
	return kernel.Select(payload.Is(math.MaxInt64+1), payload.Like(0), payload)
}

// Bucket returns the entries of a column's index that are listed under a hash.
func (g *Graph) Bucket(c Column, hash kernel.U32) (first, count kernel.U32) {
	mask := g.binding(abi.Binding{Kind: byKind(c.Of, abi.NodeIndexMask, abi.RelIndexMask), Table: c.Table, Index: c.Index}).U32()
	bounds := g.array(byKind(c.Of, abi.NodeIndexOffsets, abi.RelIndexOffsets), c.Table, c.Index).Index(hash.And(mask), 4)
	start := bounds.U32()
	return g.First(c.Of, c.Table).Add(start), bounds.Plus(4).U32().Sub(start)
}

// Indexed returns the element of an entry.
func (g *Graph) Indexed(c Column, position kernel.U32) kernel.U32 {
	first := g.First(c.Of, c.Table)
	return first.Add(g.array(byKind(c.Of, abi.NodeIndexRows, abi.RelIndexRows), c.Table, c.Index).Index(position.Sub(first), 4).U32())
}

// FindSource sets a variable to the node that a relationship leaves, if that is one of a pair's. It searches the list of the
// node that it enters, whose numbers ascend, and which is far shorter than the offsets that [Graph.Source] searches.
func (g *Graph) FindSource(table, pair int, rel, target, source kernel.U32) {
	g.b.If(g.InTable(abi.Node, g.schema.Rels[table].Pairs[pair].To, target), func() {
		run, incoming := g.offsets(Adjacency{Table: table, Pair: pair, Backward: true}).Index(target, 4), g.array(abi.Incoming, 0, 0)
		end := run.Plus(4).U32()
		position := device.LowerBound(incoming, run.U32(), end, rel)
		g.b.If(position.Lt(end), func() {
			g.b.If(incoming.Index(position, 4).U32().Eq(rel), func() { source.Set(g.Neighbours(g.b.Bool(true)).At(position)) })
		})
	})
}

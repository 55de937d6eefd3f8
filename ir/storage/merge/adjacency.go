package merge

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

// An edge is a word. Its upper half is the near end, whose list it belongs to, and its lower half the far end.

func join(near, far kernel.U32) kernel.U64 { return near.U64().Shl(32).Or(far.U64()) }

func ends(edge kernel.U64) (near, far kernel.U32) { return edge.Shr(32).U32(), edge.U32() }

// settle makes all ones of the edges that lack an end, so that they sort last, and reports whether there are any.
func settle(e *entry) {
	edges, dangling := e.output("edges"), e.output("dangling")
	e.each(func(i kernel.U32) {
		near, far := ends(edges.Index(i, 8).U64())
		e.If(near.Max(far).Is(none), func() {
			edges.Index(i, 8).Store(e.U64(math.MaxUint64))
			e.raise(dangling)
		})
	})
}

// markEdges sets the bit of each relationship that has the ends of an edge.
func markEdges(e *entry) {
	bits, edges, offsets, targets := e.output("bits"), e.input("edges"), e.input("offsets"), e.input("targets")
	e.each(func(i kernel.U32) {
		near, far := ends(edges.Index(i, 8).U64())
		e.If(near.Max(far).IsNot(none), func() {
			run := offsets.Index(near, 4)
			end := run.Plus(4).U32()
			first := e.firstWhere(run.U32(), end, func(rel kernel.U32) kernel.Bool { return targets.Index(rel, 4).U32().Ge(far) })
			e.For("parallel", first, end, func(rel kernel.U32, loop *kernel.Label) {
				loop.BreakIf(targets.Index(rel, 4).U32().Ne(far))
				setBit(bits, rel)
			})
		})
	})
}

// oldLists is the lists before a change, seen from the nodes' new numbers. A new node stands at the old end of its table.
type oldLists struct {
	e *entry
	// numbers has each node's old number, or none. Without it no node has moved.
	numbers, offsets kernel.Ptr
	// end is the old end of the table that the lists belong to.
	end kernel.U32
}

func (e *entry) oldLists() oldLists {
	return oldLists{e, e.input("oldNumbers"), e.input("oldOffsets"), e.number("oldEnd")}
}

func (o oldLists) node(node, end kernel.U32) kernel.U32 { return o.e.through(o.numbers, node).Min(end) }

// locate finds the old position that each new edge goes before: in its list, after those whose far end is not above its
// own. Without neighbours the lists have no order, and it goes last.
func locate(e *entry) {
	at, edges, old, neighbours, farEnd := e.output("at"), e.input("edges"), e.oldLists(), e.input("neighbours"), e.number("farEnd")
	e.each(func(j kernel.U32) {
		near, far := ends(edges.Index(j, 8).U64())
		near, far = old.node(near, old.end), old.node(far, farEnd)
		end := old.offsets.Index(near.Plus(1).Min(old.end), 4).U32()
		first := kernel.Select(given(neighbours), old.offsets.Index(near, 4).U32(), end)
		at.Index(j, 4).Store(e.firstWhere(first, end, func(p kernel.U32) kernel.Bool { return neighbours.Index(p, 4).U32().Gt(far) }))
	})
}

// offsets finds the new bounds of the lists of the nodes from first; the last item is the end of their table. The new edges
// are sorted, and as many as earlier come before them in other lists.
func offsets(e *entry) {
	to, first, old := e.output("to"), e.number("first"), e.oldLists()
	edges, count, earlier, s := e.input("edges"), e.number("count"), e.number("earlier"), e.splice("positions")
	e.each(func(i kernel.U32) {
		node, was := first.Add(i), old.end.Var()
		e.If(i.Plus(1).Lt(e.n), func() { was.Set(old.node(node, old.end)) })
		added := e.firstWhere(e.U32(0), count, func(j kernel.U32) kernel.Bool { return edges.Index(j, 8).Plus(4).U32().Ge(node) })
		to.Index(i, 4).Store(s.keptBefore(old.offsets.Index(was, 4).U32()).Add(earlier).Add(added))
	})
}

// enter stores the far end of each new edge at its position, and beside it a value if there is an array for those. It then
// turns the edge around, for the lists of the other direction.
func enter(e *entry) {
	neighbours, edges, positions, beside, values := e.output("neighbours"), e.output("edges"), e.input("positions"), e.output("beside"), e.input("values")
	e.each(func(j kernel.U32) {
		near, far := ends(edges.Index(j, 8).U64())
		position := positions.Index(j, 4).U32()
		neighbours.Index(position, 4).Store(far)
		e.If(given(beside), func() { beside.Index(position, 4).Store(values.Index(j, 4).U32()) })
		edges.Index(j, 8).Store(join(far, near))
	})
}

// degrees adds the length of each list to a sum, and reports whether any sum is then above one.
func degrees(e *entry) {
	sums, offsets, several := e.output("sums"), e.input("offsets"), e.output("several")
	e.each(func(i kernel.U32) {
		run := offsets.Index(i, 4)
		sum := sums.Index(i, 4).U32().Add(run.Plus(4).U32().Sub(run.U32()))
		sums.Index(i, 4).Store(sum)
		e.If(sum.Above(1), func() { e.raise(several) })
	})
}

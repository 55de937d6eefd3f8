package task

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// BlockTask is a task in parts, each run by all threads of one block together, so that its body may use barriers.
type BlockTask struct {
	Name, Comment string
	Body          func(w *Warp, part, parts kernel.U32)
	// Prepare returns the number of parts that would be of use. There are never more than the launch has blocks.
	Prepare func() kernel.U64
	// Finish may be nil.
	Finish func()
	// MaySolo lets the coordinator's block do a task of very few parts alone, as one part.
	MaySolo bool
}

const (
	// neverSolo is a cost that sends even one item to the queue.
	neverSolo = 1 << 30
	// partCost lets the coordinator keep one part by default, and not two, which may be all that a CPU has blocks for.
	partCost = 2
)

// AddBlocks appends such a task. The queue gives each warp one round of a task that has at most an item for each
// thread of the launch, so a chunk is then exactly one block's worth.
func (g *Graph) AddBlocks(t BlockTask) {
	b, parts := g.B, g.NewVar("parts")
	cost := neverSolo
	if t.MaySolo {
		cost = partCost
	}
	g.Add(Task{
		Name: t.Name, Comment: t.Comment, Cost: cost, Finish: t.Finish,
		Body: func(w *Warp) { t.Body(w, w.From.U32().Div(b.Threads()), parts.U32()) },
		Prepare: func() kernel.U64 {
			useful := t.Prepare()
			n := useful.Min(b.Blocks().U64())
			// What the coordinator keeps must be one part.
			alone := b.Bool(t.MaySolo).And(useful.Min(n.Times(partCost)).Le(g.Request(abi.RequestSolo)))
			parts.Set(kernel.Select(alone, n.Min(b.U64(1)), n))
			return parts.Get().Mul(b.Threads().U64())
		},
	})
}

// WholeBlock is the number of items that gives a task of ordinary cost all the warps of one block and no other, so
// that its body may use barriers and Scratch.
func (g *Graph) WholeBlock() kernel.U64 { return g.B.Threads().U64() }

// Scratch points to shared memory, with any contents, that is the block's while it runs a task.
func (g *Graph) Scratch(bytes int) kernel.Ptr {
	if g.scratch == nil {
		g.scratch = g.shared("scratch", 0, "Room for the tasks that a whole block runs together.")
	}
	g.scratch.Bytes = max(g.scratch.Bytes, bytes)
	return g.B.At(g.scratch)
}

// warpShare is the number of items for each warp, in whole rounds, when one block does them all.
func (g *Graph) warpShare(items kernel.U32) kernel.U32 {
	threads, share := g.B.Threads(), g.B.U32(kernel.WarpSize).Var()
	g.B.If(items.Gt(threads), func() { share.Set(items.Add(threads).Minus(1).Div(threads).Times(kernel.WarpSize)) })
	return share
}

// ShareOf divides items among the warps of a block, and returns this warp's range. It is empty unless from is below to.
func (g *Graph) ShareOf(items kernel.U32) (from, to kernel.U64) {
	share := g.warpShare(items)
	first := g.B.Thread().Shr(5).Mul(share)
	return first.U64(), first.Add(share).Min(items).U64()
}

// Within runs body for the same warp with another range, unless that is empty.
func (w *Warp) Within(from, to kernel.U64, body func(*Warp)) {
	w.g.B.If(from.Lt(to), func() { body(&Warp{w.g, from, to, w.home, w.counts}) })
}

// BlockStopped is Stopped for a whole block, all of which must call it. It uses Scratch.
func (w *Warp) BlockStopped() kernel.Bool {
	b, verdict := w.g.B, w.g.Scratch(wordBytes)
	b.Barrier()
	b.If(b.Thread().Below(kernel.WarpSize), func() {
		stopped := w.hasStopped()
		b.If(b.Lane().Is(0), func() { verdict.Store(stopped.U32()) })
	})
	b.Barrier()
	return verdict.U32().IsNot(0)
}

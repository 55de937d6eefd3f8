package task

import "github.com/gfqlc/gfqlc/ir/kernel"

// An order tells a block what to do next. Its first warp decides, and passes it on through shared memory.
const (
	orderStop = iota
	// orderWarp and orderBlock run a whole task in the coordinator: in its first warp, or in all its warps.
	orderWarp
	orderBlock
	// orderChunk runs a claimed chunk of a posted task.
	orderChunk
)

type order struct{ kind, slot, chunk kernel.U32 }

func (o order) set(kind uint32, slot, chunk kernel.U32) {
	o.kind.Set(slot.Like(kind))
	o.slot.Set(slot)
	o.chunk.Set(chunk)
}

// launch holds the kernel's arguments.
type launch struct {
	mailbox, control kernel.Ptr
	call             kernel.U64
}

// entry generates the loop that every thread of every block runs.
func (g *Graph) entry(name string, q *queue) *kernel.Func {
	b := g.B
	f := kernel.NewFunc(name)
	f.Entry = true
	f.Comment = "Every block takes orders from its first warp. In the coordinator that warp walks the task graph;\n" +
		"in a worker it claims chunks from the queue."
	board := b.At(b.Shared("order", 2*wordBytes))
	b.In(f.Body, func() {
		var mailbox, control, call kernel.U64
		b.Param(&mailbox)
		b.Param(&control)
		b.Param(&call)
		l := launch{kernel.PtrTo(kernel.Global, mailbox), kernel.PtrTo(kernel.Global, control), call}
		leader := b.Thread().Below(kernel.WarpSize)
		c := newCoordinator(q, l)
		b.If(leader, c.elect)

		b.Loop("serve", func(serve *kernel.Label) {
			o := order{b.U32(orderStop).Var(), b.U32(0).Var(), b.U32(0).Var()}
			b.If(leader, func() {
				b.IfElse(c.elected, func() { c.decide(o) }, func() { q.await(l, o) })
				b.If(b.Lane().Is(0), func() {
					board.Store(o.kind)
					board.Plus(4).Store(o.slot)
					board.Plus(8).Store(o.chunk)
				})
			})
			// The other warps wait here through any number of orders that the first runs alone.
			sync := func() { b.IfElse(o.kind.Is(orderWarp), b.SyncWarp, b.Barrier) }
			sync()
			o.kind.Set(board.U32())
			serve.BreakIf(o.kind.Is(orderStop))
			o.slot.Set(board.Plus(4).U32())
			q.execute(l, o.kind, o.slot, board.Plus(8).U32())
			sync()
			b.If(o.kind.Is(orderChunk).And(b.Thread().Is(0)), func() { q.complete(l.control, o.slot) })
		})
	})
	return f
}

// execute runs this warp's share of an order.
func (q *queue) execute(l launch, kind, slot, chunk kernel.U32) {
	b := q.B
	b.Comment("run this warp's share")
	at := q.slot(slot)
	items, share := at.Plus(slotItems).U64(), at.Plus(slotShare).U64()
	from := chunk.Mul(b.Threads().Shr(5)).Add(b.Thread().Shr(5)).U64().Mul(share)
	b.If(from.Lt(items), func() {
		to := from.Add(share).Min(items)
		home := kernel.Select(kind.Is(orderChunk), q.frameOf(l.control, slot).Addr(), b.At(q.state).Generic())
		b.Switch(at.Plus(slotTask).U32(), len(q.tasks), func(i int) { b.Call(q.tasks[i].run, nil, from, to, home) })
	})
}

// pollPause is the time between two polls, in nanoseconds. It is short against a trip to device memory.
const pollPause = 20

// await, in a worker's first warp, waits for a chunk or for the end of the call.
func (q *queue) await(l launch, o order) {
	b := q.B
	b.Comment("worker: wait for a chunk")
	lane := b.Lane()
	b.Loop("await", func(await *kernel.Label) {
		word := b.U64(0).Var()
		b.If(lane.Below(uint32(1+q.width)), func() {
			word.Set(l.control.Plus(controlStop).Index(lane, wordBytes).Relaxed().U64())
		})
		await.BreakIf(word.Eq(l.call).Ballot().Mask(1).IsNot(0))
		open := hasChunks(word).Ballot().Shr(1)
		b.If(open.IsNot(0), func() {
			slot := open.TrailingZeros()
			chunk, ok := q.claim(l.control, slot)
			b.If(ok, func() {
				q.fetch(l.control, slot)
				o.set(orderChunk, slot, chunk)
				await.Break()
			})
		})
		b.Sleep(pollPause)
	})
}

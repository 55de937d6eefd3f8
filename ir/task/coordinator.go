package task

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// coordinator generates the code of the coordinator's first warp. Its variables are the same in every lane.
type coordinator struct {
	*queue
	tickets    kernel.Ptr
	hasWorkers kernel.Bool
	// begin, which may be nil, is called before each advance. It may start a request, or leave through stop.
	begin func(stop *kernel.Label)
	// choose runs body with the request's graph.
	choose func(body func(*Graph))
	// end is called when the request is over. It must reply, and may leave through stop.
	end func(stop *kernel.Label)

	// resume is the phase where advance goes on.
	resume kernel.U32
	// These are sets of slots in the current wave: those to run here, those in the queue, and those of the latter
	// that may have chunks left.
	solo, queued, open kernel.U32
}

func (q *queue) newCoordinator(tickets kernel.Ptr, coordinators kernel.U32) *coordinator {
	zero := func() kernel.U32 { return q.B.U32(0).Var() }
	return &coordinator{
		queue: q, tickets: tickets, hasWorkers: q.B.Blocks().Gt(coordinators),
		resume: zero(), solo: zero(), queued: zero(), open: zero(),
	}
}

// receive copies a request from a mailbox. Its parameters are so many bytes in.
func (c *coordinator) receive(mailbox kernel.Ptr, factBytes int, paramsAt kernel.U32) {
	c.B.Comment("copy the request from the host")
	request := mailbox.Plus(abi.MailboxRequest)
	c.copyWords(
		run{c.requestWord(wordParams), request.Index(paramsAt, 1), wordBytes * c.paramWords},
		run{c.requestWord(c.wordFacts()), request, factBytes})
}

// reset prepares all of the frame that does not depend on the request.
func (c *coordinator) reset(mailbox, control kernel.Ptr) {
	b := c.B
	b.Stride("clear_state", b.Lane(), b.U32(kernel.WarpSize), uint32(c.state.Bytes/wordBytes), func(word kernel.U32) {
		b.At(c.state).Index(word, wordBytes).Store(b.U64(0))
	})
	b.If(b.Lane().Is(0), func() {
		c.requestWord(wordMailbox).Store(mailbox.Addr())
		c.requestWord(wordControl).Store(control.Addr())
		control.Plus(controlAsked).Relaxed().Store(b.U64(0))
	})
}

// start completes the frame, once it has been reset and the request received.
func (c *coordinator) start() {
	b := c.B
	b.SyncWarp()
	b.If(b.Lane().Is(0), func() { c.Epoch.Set(c.Request(abi.RequestEpoch)) })
}

// count adds a task to one of the counts in the reply.
func (c *coordinator) count(tasks Var) {
	c.B.If(c.B.Lane().Is(0), func() { kernel.AtomicAdd(tasks.Change().Relaxed(), c.B.U32(1)) })
}

// decide finds the block's next order. The tasks of a wave that are for the queue go there first, so that they
// overlap with those that run here.
func (c *coordinator) decide(o order) {
	b := c.B
	b.Loop("decide", func(decided *kernel.Label) {
		b.If(c.solo.Or(c.open).Is(0), func() {
			b.If(c.queued.IsNot(0), c.awaitWave)
			c.startWave(o, decided)
		})
		b.If(c.solo.IsNot(0), func() {
			c.runHere(takeSlot(c.solo), o)
			decided.Break()
		})
		b.If(c.open.IsNot(0), func() {
			slot := c.open.TrailingZeros()
			chunk, ok := c.claim(c.tickets, slot)
			b.If(ok, func() {
				c.orderChunk(o, slot, chunk, c.frameOf(c.control(), slot).Plus(c.status.offset).U32())
				decided.Break()
			})
			takeSlot(c.open)
		})
	})
}

// takeSlot removes the lowest slot from a set.
func takeSlot(set kernel.U32) kernel.U32 {
	slot := set.TrailingZeros()
	set.Set(set.And(set.Minus(1)))
	return slot
}

// awaitWave waits until every chunk of the posted tasks is done. It counts chunks, not workers.
func (c *coordinator) awaitWave() {
	b := c.B
	b.Comment("wait for the posted tasks")
	b.If(b.Lane().Is(0), func() { c.profiler.step(abi.EventWait, c.awaitChunks) })
}

func (c *coordinator) awaitChunks() {
	b := c.B
	waiting := c.queued.Var()
	b.Loop("await_task", func(all *kernel.Label) {
		slot := takeSlot(waiting)
		chunks := c.slot(slot).Plus(slotChunks).U32()
		b.Loop("await_chunks", func(done *kernel.Label) {
			done.BreakIf(doneOf(c.control(), slot).U32().Eq(chunks))
			b.Sleep(pollPause)
		})
		all.BreakIf(waiting.Is(0))
	})
	b.Fence(kernel.Device) // pairs with the fence in complete
}

// startWave advances to the next wave that has work, and posts its large tasks. It may give an order itself, whose
// slot and chunk are zero already.
func (c *coordinator) startWave(o order, stop *kernel.Label) {
	b := c.B
	ready := b.U32(0).Var()
	b.Loop("advance", func(found *kernel.Label) {
		if c.begin != nil {
			c.begin(stop)
		}
		b.SyncWarp()
		b.If(b.Lane().Is(0), func() {
			c.choose(func(g *Graph) {
				var phase, slots kernel.U32
				c.profiler.step(abi.EventAdvance, func() { b.Call(g.advance, kernel.Refs{&phase, &slots}, c.resume, c.queued) })
				c.resume.Set(phase)
				ready.Set(slots)
			})
		})
		b.SyncWarp()
		ready.Set(ready.FromLane(b.U32(0)))
		found.BreakIf(ready.IsNot(0))
		c.end(stop)
	})

	c.queued.Set(b.U32(0))
	solo, first := c.Request(abi.RequestSolo), c.slot(b.U32(0))
	b.Comment("a wave of one tiny task, which most short calls are, takes the shortest way")
	b.If(ready.Is(1).And(first.Plus(slotItems).U64().Below(kernel.WarpSize+1)).And(first.Plus(slotCost).U32().Le(solo.U32())), func() {
		c.count(c.soloTasks)
		b.If(b.Lane().Is(0), func() { first.Plus(slotShare).Store(b.U64(kernel.WarpSize)) })
		o.kind.Set(b.U32(orderWarp))
		stop.Break()
	})
	b.Comment("keep the wave's small tasks for this block, and post the others")
	limit := solo.Mul(b.Threads().U64())
	b.Loop("sort_tasks", func(sorted *kernel.Label) {
		slot := takeSlot(ready)
		at, bit := c.slot(slot), b.U32(1).ShiftLeft(slot)
		work := at.Plus(slotItems).U64().Min(b.U64(1 << 32)).Mul(at.Plus(slotCost).U32().U64())
		b.IfElse(work.Le(limit), func() {
			c.solo.Set(c.solo.Or(bit))
		}, func() {
			c.count(c.postedTasks)
			c.post(c.tickets, slot)
			c.queued.Set(c.queued.Or(bit))
		})
		sorted.BreakIf(ready.Is(0))
	})
	// The coordinator helps with posted tasks, unless it is told to leave all to workers and has some.
	c.open.Set(kernel.Select(limit.Is(0).And(c.hasWorkers), b.U32(0), c.queued))
}

// runHere divides a small task among the coordinator's warps.
func (c *coordinator) runHere(slot kernel.U32, o order) {
	b := c.B
	b.Comment("run a small task here")
	c.count(c.soloTasks)
	items := c.slot(slot).Plus(slotItems).U32()
	b.If(b.Lane().Is(0), func() { c.slot(slot).Plus(slotShare).Store(c.warpShare(items).U64()) })
	o.set(orderBlock, slot, b.U32(0))
	b.If(items.Le(b.U32(kernel.WarpSize)), func() { o.kind.Set(b.U32(orderWarp)) })
}

// reply sends the first words of the state. Each store across the bus takes its time, so the warp makes one of them all.
func (c *coordinator) reply(mailbox kernel.Ptr, call kernel.U64) {
	b, lane := c.B, c.B.Lane()
	b.Comment("reply")
	reply := mailbox.Plus(abi.MailboxReply).Relaxed().System()
	arriving := c.status.U32().Is(abi.CodeDone).And(c.Arriving.U32().IsNot(0))
	word := b.At(c.state).Index(lane.Mask(abi.ReplyWords-1), wordBytes).U64()
	word = kernel.Select(lane.Is(abi.ReplyCall), call, kernel.Select(arriving.And(lane.Is(abi.ReplyCode)), b.U64(abi.CodeArriving), word))
	b.If(lane.Below(abi.ReplyWords).And(arriving.Or(lane.IsNot(abi.ReplyCall))), func() { reply.Index(lane, wordBytes).Store(word) })
	b.If(arriving.Not(), func() {
		b.SyncWarp()
		b.If(lane.Is(0), func() {
			b.Fence(kernel.System) // pairs with the host's load of the call's number
			reply.Plus(wordBytes * abi.ReplyCall).Store(call)
		})
	})
}

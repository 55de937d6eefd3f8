package task

import "github.com/gfqlc/gfqlc/ir/kernel"

// launched starts a kernel that serves one call. The first block to arrive coordinates, so that progress never
// waits for a block to start.
func (q *queue) launched(leader kernel.Bool, args [3]kernel.U64) roles {
	b := q.B
	mailbox, control, call := kernel.PtrTo(kernel.Global, args[0]), kernel.PtrTo(kernel.Global, args[1]), args[2]
	tickets := control.Plus(controlTickets)
	c := q.newCoordinator(tickets, b.U32(1))
	c.choose = func(body func(*Graph)) { body(q.Graph) }
	c.end = func(stop *kernel.Label) {
		b.If(b.Lane().Is(0), func() { control.Plus(controlStop).Relaxed().Store(call) })
		c.reply(mailbox, call)
		stop.Break()
	}

	elected := b.Bool(false).Var()
	b.If(leader, func() {
		b.Comment("the first block to arrive coordinates")
		previous := call.Var()
		b.If(b.Lane().Is(0), func() { previous.Set(kernel.AtomicSwap(control.Plus(controlElection), call)) })
		elected.Set(previous.Ne(call).InAnyLane())
		b.If(elected, func() {
			c.receive(mailbox, q.factBytes(), b.U32(uint32(q.factBytes())))
			c.reset(mailbox, control)
			c.start()
		})
	})

	return roles{elected, c.decide, func(o order) {
		lane := b.Lane()
		b.Loop("await", func(await *kernel.Label) {
			word := b.U64(0).Var()
			b.If(lane.Below(uint32(1+q.width)), func() { word.Set(control.Plus(controlStop).Index(lane, wordBytes).Relaxed().U64()) })
			await.BreakIf(word.Eq(call).Ballot().Mask(1).IsNot(0))
			open := hasChunks(word).Ballot().Shr(1)
			b.If(open.IsNot(0), func() { q.take(tickets, control, open.TrailingZeros(), o, await) })
			b.Sleep(pollPause)
		})
	}}
}

package task

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// residentCoordinator takes requests from its channel; see abi.Resident.
type residentCoordinator struct {
	*coordinator
	server             *server
	channel, own, left kernel.Ptr
	// launch is the number of this one.
	launch kernel.U32
	// rung is the first word of the doorbell that was last answered, or is being.
	rung kernel.U64
	// busy is set during a request, and warm once there has been one, which is still in the frame.
	busy, warm kernel.Bool
}

func (d *residentCoordinator) mailbox() kernel.Ptr { return d.channel.Plus(abi.ChannelMailbox) }

func (d *residentCoordinator) chooseGraph(body func(*Graph)) {
	graphs := d.server.graphs
	d.B.Switch(d.rung.U32(), len(graphs), func(i int) { body(graphs[i]) })
}

func doorbellIndex(word kernel.U64) kernel.U32 {
	return word.Shr(abi.DoorbellIndexShift).U32().Mask(abi.DoorbellIndexMask)
}

// eagerPolls is how often a coordinator looks for a request without a pause, since calls often come in a row.
const eagerPolls = 16

// listen waits for a request, unless there is one, and sets the frame up for it.
func (d *residentCoordinator) listen(stop *kernel.Label) {
	b, lane := d.B, d.B.Lane()
	b.If(d.busy.Not(), func() {
		b.SyncWarp() // all lanes have finished with the last request's frame
		d.reset(d.mailbox(), d.own)
		d.resume.Set(b.U32(0))
		d.queued.Set(b.U32(0))
		b.Comment("wait for the doorbell")
		b.If(d.warm.Not(), func() {
			b.If(lane.Is(0), func() { d.mailbox().Plus(abi.MailboxStarted).Relaxed().System().Store(d.launch.U64().Plus(1)) })
			d.rung.Set(d.mailbox().Plus(abi.MailboxReply + wordBytes*abi.ReplyCall).Relaxed().System().U64().FromLane(b.U32(0)))
		})
		word, isPatch, polls := b.U64(0).Var(), b.Bool(false).Var(), b.U32(0).Var()
		b.Loop("listen", func(heard *kernel.Label) {
			word.Set(d.channel.Index(lane.Mask(abi.DoorbellWords-1), wordBytes).Relaxed().System().U64())
			b.If(lane.Is(abi.DoorbellLease).And(word.U32().Ne(d.launch)).InAnyLane(), func() {
				b.If(lane.Is(0), func() { kernel.AtomicAdd(d.left, b.U32(1)) })
				stop.Break()
			})
			head := word.FromLane(b.U32(0))
			isPatch.Set(lane.Minus(1).Lt(doorbellIndex(head)).And(doorbellIndex(head).IsNot(abi.DoorbellReload)))
			stale := isPatch.And(word.Xor(head).Shr(abi.DoorbellRingShift).IsNot(0))
			b.If(head.Ne(d.rung).And(stale.InAnyLane().Not()), func() {
				d.rung.Set(head)
				heard.Break()
			})
			b.IfElse(polls.Below(eagerPolls), func() { polls.Set(polls.Plus(1)) }, func() { b.Sleep(pollPause) })
		})
		b.IfElse(d.warm.And(doorbellIndex(d.rung).IsNot(abi.DoorbellReload)), func() { d.patch(word, isPatch) }, d.reload)
		d.start()
		b.If(d.Request(abi.RequestInputBytes).Above(wordBytes*abi.ShortInputWords), d.acquire)
		d.busy.Set(b.Bool(true))
		d.warm.Set(b.Bool(true))
	})
}

// acquire pairs with the host's store of the doorbell's first word, for what is not in the doorbell.
func (d *residentCoordinator) acquire() {
	d.B.If(d.B.Lane().Is(0), func() { d.B.Fence(kernel.System) })
	d.B.SyncWarp()
}

func (d *residentCoordinator) patch(word kernel.U64, isPatch kernel.Bool) {
	b := d.B
	b.If(isPatch, func() {
		index := doorbellIndex(word)
		first := kernel.Select(index.Below(abi.DoorbellParam), b.U32(uint32(2*d.wordFacts())), b.U32(2*wordParams))
		d.requestWord(0).Index(first.Add(index.Mask(abi.DoorbellParam-1)), 4).Store(word.U32())
	})
}

func (d *residentCoordinator) reload() {
	d.acquire()
	paramsAt := d.B.U32(0).Var()
	d.chooseGraph(func(g *Graph) { paramsAt.Set(d.B.U32(uint32(g.factBytes()))) })
	d.receive(d.mailbox(), d.request.Bytes-wordBytes*d.wordFacts(), paramsAt)
}

func (d *residentCoordinator) finish(*kernel.Label) {
	d.reply(d.mailbox(), d.rung)
	d.busy.Set(d.B.Bool(false))
}

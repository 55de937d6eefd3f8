package task

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The control block. Words that different blocks contend for have cache lines of their own. All kernels agree on
// the part before controlFrames, so that they can take turns on one block.
const (
	cacheLine = 128
	// controlElection holds the number of the last call that has a coordinator.
	controlElection = 0
	// controlStop holds the number of the last call that is over. After it comes a ticket for each slot: the number
	// of chunks in the upper half, and the next unclaimed one in the lower. One load by a warp reads them all.
	controlStop    = cacheLine
	controlTickets = controlStop + wordBytes
	controlHeapTop = 2 * cacheLine
	controlAsked   = 3 * cacheLine
	// controlDone counts the finished chunks of each slot, a line apart.
	controlDone   = 4 * cacheLine
	controlFrames = controlDone + maxWidth*cacheLine
)

// The words that describe the task in a slot. They are part of the state, so they travel with it.
const (
	slotItems = iota * wordBytes
	// slotShare is the number of items for one warp.
	slotShare
	slotTask
	slotCost   = slotTask + 4
	slotChunks = slotTask + wordBytes
	slotBytes  = slotChunks + wordBytes
)

// queue generates the exchange between the coordinator and the workers. A slot holds one task of the current wave.
// It uses only what is alike in the frames of all graphs.
type queue struct {
	*Graph
	width int
}

func (q *queue) frameBytes() int {
	return (q.state.Bytes + q.request.Bytes + cacheLine - 1) / cacheLine * cacheLine
}

func (q *queue) controlBytes() int {
	return controlFrames + q.width*q.frameBytes()
}

func (q *queue) slot(i kernel.U32) kernel.Ptr { return q.slots.ptr().Index(i, slotBytes) }

// frameOf points to the queue's copy of the frame, whose state comes first.
func (q *queue) frameOf(control kernel.Ptr, slot kernel.U32) kernel.Ptr {
	return control.Plus(controlFrames).Index(slot, q.frameBytes()).Named("posted frame").Relaxed()
}

func ticketOf(tickets kernel.Ptr, slot kernel.U32) kernel.Ptr {
	return tickets.Index(slot, wordBytes).Named("ticket").Relaxed()
}

func doneOf(control kernel.Ptr, slot kernel.U32) kernel.Ptr {
	return control.Plus(controlDone).Index(slot, cacheLine).Named("chunks done").Relaxed()
}

func hasChunks(ticket kernel.U64) kernel.Bool { return ticket.U32().Lt(ticket.Shr(32).U32()) }

// describe fills a slot, in the coordinator's thread.
func (q *queue) describe(slot int, s *step) {
	at := q.slot(q.B.U32(uint32(slot)))
	at.Plus(slotItems).Store(s.size)
	at.Plus(slotTask).Store(q.B.U64(uint64(s.cost)<<32 | uint64(s.id)))
}

// collect brings back what a posted task has counted, in the coordinator's thread.
func (q *queue) collect(slot int, counters []Var) {
	frame := q.frameOf(q.control(), q.B.U32(uint32(slot)))
	status := frame.Plus(q.status.offset).U64()
	var offsets []int
	var totals []kernel.U64
	for _, v := range counters {
		for at := v.offset; at < v.offset+v.bytes; at += wordBytes {
			offsets, totals = append(offsets, at), append(totals, frame.Plus(at).U64())
		}
	}
	for i, at := range offsets {
		q.B.At(q.state).Plus(at).Store(totals[i])
	}
	q.B.If(status.IsNot(abi.CodeDone), func() { q.status.Set(status) })
}

const (
	// A task is cut into more chunks than there are blocks once a warp's share would pass evenShare, so that fast
	// blocks can make up for slow ones. Below that, claiming again would cost more than it gains.
	evenShare      = 512
	chunksPerBlock = 8
)

// post hands the task in a slot to all blocks. The coordinator's first warp runs it.
func (q *queue) post(tickets kernel.Ptr, slot kernel.U32) {
	b, control := q.B, q.control()
	b.Comment("post the task: cut it into chunks, copy the frame, and then issue tickets")
	first := b.Lane().Is(0)
	b.If(first, func() {
		items, warps := q.slot(slot).Plus(slotItems).U64(), b.Threads().Shr(5).U64()
		share := items.DivUp(warps.Mul(b.Blocks().U64()))
		share = share.Min(share.Over(chunksPerBlock).Max(b.U64(evenShare))).RoundUp(kernel.WarpSize)
		q.slot(slot).Plus(slotShare).Store(share)
		q.slot(slot).Plus(slotChunks).Store(items.DivUp(share.Mul(warps)))
		doneOf(control, slot).Store(b.U32(0))
	})
	b.SyncWarp()
	frame := q.frameOf(control, slot)
	q.copyWords(run{frame, b.At(q.state), q.state.Bytes}, run{frame.Plus(q.state.Bytes), b.At(q.request), q.request.Bytes})
	b.SyncWarp()
	b.If(first, func() {
		b.Fence(kernel.Device) // pairs with the fence in claim: the frame and all earlier results come before the ticket
		ticketOf(tickets, slot).Store(q.slot(slot).Plus(slotChunks).U64().Shl(32))
	})
}

// claim tries to take a chunk. A block that comes late may get one of a later task than it saw, which is as good,
// since it reads what to do only afterwards.
func (q *queue) claim(tickets kernel.Ptr, slot kernel.U32) (chunk kernel.U32, ok kernel.Bool) {
	b := q.B
	b.Comment("claim a chunk")
	ticket := b.U64(0).Var()
	b.If(b.Lane().Is(0), func() {
		ticket.Set(kernel.AtomicAdd(ticketOf(tickets, slot), b.U64(1)))
		b.If(hasChunks(ticket), func() { b.Fence(kernel.Device) }) // pairs with the fence in post
	})
	b.SyncWarp()
	return ticket.U32().FromLane(b.U32(0)), hasChunks(ticket).InAnyLane()
}

// fetch copies a posted task's frame into a worker's shared memory.
func (q *queue) fetch(control kernel.Ptr, slot kernel.U32) {
	b := q.B
	b.Comment("fetch the task's frame")
	frame := q.frameOf(control, slot)
	q.copyWords(run{b.At(q.state), frame, q.state.Bytes}, run{b.At(q.request), frame.Plus(q.state.Bytes), q.request.Bytes})
	b.SyncWarp()
}

// complete counts a chunk as done, in one thread, after a barrier.
func (q *queue) complete(slot kernel.U32) {
	q.B.Comment("count the chunk as done")
	q.B.Fence(kernel.Device) // pairs with the fence after the coordinator's wait: the block's writes come before the count
	kernel.AtomicAdd(doneOf(q.control(), slot), q.B.U32(1))
}

// run is a stretch of words to copy.
type run struct {
	to, from kernel.Ptr
	bytes    int
}

// copyWords copies with one warp. Loads are issued in batches ahead of their stores, so that they overlap.
func (g *Graph) copyWords(runs ...run) {
	const roundBytes, batch = kernel.WarpSize * wordBytes, 8
	b := g.B
	lane := b.Lane()
	var stores []func()
	flush := func() {
		for _, store := range stores {
			store()
		}
		stores = nil
	}
	for _, r := range runs {
		to, from := r.to.Index(lane, wordBytes), r.from.Index(lane, wordBytes)
		for at := 0; at < r.bytes; at += roundBytes {
			inside := b.Bool(true)
			if r.bytes-at < roundBytes {
				inside = lane.Below(uint32(r.bytes-at) / wordBytes)
			}
			word := b.U64(0).Var()
			b.If(inside, func() { word.Set(from.Plus(at).U64()) })
			stores = append(stores, func() { b.If(inside, func() { to.Plus(at).Store(word) }) })
			if len(stores) == batch {
				flush()
			}
		}
	}
	flush()
}

package task

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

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

// roles is the code that tells a launched kernel from a resident one. It runs in each block's first warp.
type roles struct {
	// coordinating is the same in all lanes.
	coordinating kernel.Bool
	// coordinate and work find the block's next order, or leave it at orderStop.
	coordinate, work func(order)
}

// maxFrame leaves room for Scratch in the 48 KiB of shared memory that a block may declare.
const maxFrame = 30 << 10

// entry generates the loop that every thread of every block runs. start takes the kernel's arguments.
func (q *queue) entry(name string, argNames [3]string, start func(leader kernel.Bool, args [3]kernel.U64) roles) *kernel.Func {
	b := q.B
	if q.request.Bytes+q.state.Bytes > maxFrame {
		panic(diag.Limit(source.Span{}, fmt.Sprintf("a kernel needs more than %d KiB for its parameters, columns and state", maxFrame>>10)))
	}
	f := kernel.NewFunc(name)
	f.Entry = true
	board := b.At(q.shared("order", 2*wordBytes, "What the block does next: the kind of order, a slot and a chunk.")).Named("order")
	b.In(f.Body, func() {
		var args [3]kernel.U64
		for i, name := range argNames {
			b.Param(name, &args[i])
		}
		log := func() kernel.Ptr { return kernel.PtrTo(kernel.Global, args[1]).Plus(q.controlBytes()) }
		q.profiler.block(log, func() kernel.Bool {
			leader := b.Thread().Below(kernel.WarpSize)
			role := start(leader, args)
			q.serveOrders(leader, role, board)
			return role.coordinating
		})
	})
	return f
}

// serveOrders is the loop of a block, whose turns are of two kinds that alternate. In one, the first warp finds orders and
// carries out those that are for it alone, until it has one for the block. In the other, all warps carry that out.
//
// Every thread reaches the one barrier once a turn, under no condition, as an aligned barrier requires. Both kinds of turn
// call the tasks from one place, so that the assembler makes one copy of each.
func (q *queue) serveOrders(leader kernel.Bool, role roles, board kernel.Ptr) {
	b := q.B
	o, deciding := order{b.U32(orderStop).Var(), b.U32(0).Var(), b.U32(0).Var()}, b.Bool(true).Var()
	timer := q.profiler.newOrderTimer(o, func() kernel.U32 { return q.slot(o.slot).Plus(slotTask).U32() })
	b.Loop("serve", func(serve *kernel.Label) {
		b.If(leader.Or(deciding.Not()), func() {
			b.Loop("order", func(turn *kernel.Label) {
				b.If(deciding, func() {
					q.findOrder(role, o)
					b.If(o.kind.IsNot(orderWarp), func() {
						b.Comment("---- BOTH: pass the order on to the block ----")
						b.If(b.Lane().Is(0), func() {
							board.Store(o.kind)
							board.Plus(4).Store(o.slot)
							board.Plus(8).Store(o.chunk)
						})
						turn.Break()
					})
					b.SyncWarp()
				})
				timer.start()
				q.execute(o.kind, o.slot, o.chunk)
				turn.BreakUnless(deciding)
				b.SyncWarp()
				timer.stop(func() {})
			})
		})
		b.Barrier()
		b.IfElse(deciding, func() {
			o.kind.Set(board.U32())
			serve.BreakIf(o.kind.Is(orderStop))
			o.slot.Set(board.Plus(4).U32())
			o.chunk.Set(board.Plus(8).U32())
		}, func() {
			timer.stop(func() { b.If(o.kind.Is(orderChunk).And(b.Thread().Is(0)), func() { q.complete(o.slot) }) })
		})
		deciding.Set(deciding.Not())
	})
}

func (q *queue) findOrder(role roles, o order) {
	b := q.B
	o.set(orderStop, b.U32(0), b.U32(0))
	b.IfElse(role.coordinating, func() {
		b.Place("coordinator")
		b.Comment("---- COORDINATOR: find the next thing to run ----")
		role.coordinate(o)
	}, func() {
		b.Place("worker")
		b.Comment("---- WORKER: wait for a chunk, or for the end ----")
		role.work(o)
	})
}

// execute runs this warp's share of an order.
func (q *queue) execute(kind, slot, chunk kernel.U32) {
	b := q.B
	b.Comment("run this warp's share")
	at := q.slot(slot)
	items, share := at.Plus(slotItems).U64(), at.Plus(slotShare).U64()
	from := chunk.Mul(b.Threads().Shr(5)).Add(b.Thread().Shr(5)).U64().Mul(share)
	b.If(from.Lt(items), func() {
		to := from.Add(share).Min(items)
		home := kernel.Select(kind.Is(orderChunk), q.frameOf(q.control(), slot).Addr(), b.At(q.state).Generic())
		b.Switch(at.Plus(slotTask).U32(), len(q.tasks), func(i int) {
			b.Place("run_task%d", i)
			b.Call(q.tasks[i].run, nil, from, to, home)
		})
	})
}

// pollPause is the time between two polls, in nanoseconds. It is short against a trip to device memory.
const pollPause = 20

// take makes a chunk the block's order and leaves through taken, if it gets one. The tickets and the control block
// are those of the chunk's coordinator.
func (q *queue) take(tickets, control kernel.Ptr, slot kernel.U32, o order, taken *kernel.Label) {
	chunk, ok := q.claim(tickets, slot)
	q.B.If(ok, func() {
		q.fetch(control, slot)
		q.orderChunk(o, slot, chunk, q.status.U32())
		taken.Break()
	})
}

// orderChunk gives the block a claimed chunk. If its task has failed, that is one past the last, which has no items:
// the chunks that are left then pass quickly, even if only one block is free for them.
func (q *queue) orderChunk(o order, slot, chunk, status kernel.U32) {
	o.set(orderChunk, slot, kernel.Select(status.Is(abi.CodeDone), chunk, q.slot(slot).Plus(slotChunks).U32()))
}

package task

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Warp is what a task's body sees: one warp, with all its lanes present, and a range of items that is not empty.
type Warp struct {
	g        *Graph
	From, To kernel.U64
	// home is the generic address of the state that the task counts in: the coordinator's own if the task runs
	// there alone, else the copy in the queue.
	home kernel.U64
	// counts is nil unless the kernel is profiled.
	counts *counts
}

func (g *Graph) newWarp() *Warp {
	w := &Warp{g: g}
	g.B.Param("from", &w.From)
	g.B.Param("to", &w.To)
	g.B.Param("home", &w.home)
	return w
}

// Shiftable returns the same warp, and what moves its range up by a number of items. That may be called from the
// task's Prepare.
func (w *Warp) Shiftable() (shifted *Warp, shift func(by func() kernel.U64)) {
	b := w.g.B
	shifted, start := &Warp{w.g, w.From.Var(), w.To.Var(), w.home, w.counts}, b.Reserve()
	return shifted, func(by func() kernel.U64) {
		b.In(start, func() {
			first := by()
			shifted.From.Set(w.From.Add(first))
			shifted.To.Set(w.To.Add(first))
		})
	}
}

func (w *Warp) atHome(v Var) kernel.Ptr {
	return kernel.PtrTo(kernel.Generic, w.home).Plus(v.offset).Named(v.name).Relaxed()
}

// Counter points to a Var for atomic operations. The coordinator sees the total when the task is done. The task
// itself must not Get it.
func (w *Warp) Counter(v Var) kernel.Ptr {
	v.Touch()
	if s := w.g.current; !slices.Contains(s.counters, v) {
		s.counters = append(s.counters, v)
	}
	return w.atHome(v)
}

// Fail makes the call end with a reply code once this task is done. Only the first failure counts.
func (w *Warp) Fail(code kernel.U32) {
	w.g.current.site = new(uint32)
	failOnce(w.g.B, w.atHome(w.g.status), code)
}

func failOnce(b *kernel.Builder, status kernel.Ptr, code kernel.U32) {
	// Reading first keeps a million failing rows from queueing at one address.
	b.If(status.U32().Is(abi.CodeDone), func() { kernel.AtomicCAS(status, code.Like(abi.CodeDone), code) })
}

// roundsPerPoll keeps the time between two looks at the cancel flag at a few milliseconds.
const roundsPerPoll = 1024

// Rounds runs body for the items from first on, one for each lane, until the range is done or the call has failed.
func (w *Warp) Rounds(body func(first kernel.U64, loop *kernel.Label)) {
	b := w.g.B
	first := w.From.Var()
	b.Loop("round", func(loop *kernel.Label) {
		w.took(first)
		body(first, loop)
		first.Set(first.Plus(kernel.WarpSize))
		loop.BreakIf(first.Ge(w.To))
		b.If(first.U32().Mask((roundsPerPoll-1)*kernel.WarpSize).Is(0), func() { loop.BreakIf(w.hasStopped()) })
	})
}

// hasStopped holds in all lanes if the call has failed or is cancelled.
func (w *Warp) hasStopped() (stopped kernel.Bool) {
	b, own := w.g.B, *w
	f := b.Define("stopped", kernel.Refs{&own.home}, func() {
		b.Describe("Tells a whole warp whether its call has failed or is cancelled.")
		status := own.atHome(w.g.status)
		b.If(w.g.Cancelled(), func() { failOnce(b, status, b.U32(abi.CodeCancelled)) })
		b.Return(status.U32().IsNot(abi.CodeDone).InAnyLane())
	})
	b.Call(f, kernel.Refs{&stopped}, w.home)
	return stopped
}

// Items is Rounds for a task of fewer than 2^32 items. Lanes past the end of the range are not live.
func (w *Warp) Items(body func(item kernel.U32, live kernel.Bool, loop *kernel.Label)) {
	lane, to := w.g.B.Lane(), w.To.U32()
	w.Rounds(func(first kernel.U64, loop *kernel.Label) {
		item := first.U32().Add(lane)
		body(item, item.Lt(to), loop)
	})
}

// Each is Items for a body in which lanes do not cooperate.
func (w *Warp) Each(body func(item kernel.U32)) {
	w.Items(func(item kernel.U32, live kernel.Bool, _ *kernel.Label) { w.g.B.If(live, func() { body(item) }) })
}

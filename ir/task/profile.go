package task

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// profiler generates the code that keeps a log; see abi.Event. A nil profiler generates nothing, so other kernels
// pay nothing for it.
type profiler struct {
	g *Graph
	// wave is abi.Event.Wave. It travels with the frame, so a worker knows that of its chunk.
	wave Var
	// rowCounts holds the In and Out of the block's current order.
	rowCounts *kernel.Symbol
	// log is set once the size of the control block is known.
	log kernel.Ptr
}

// Profile makes the kernel keep a log. It must come before the first step.
func (g *Graph) Profile() {
	g.profiler = &profiler{g: g, wave: g.NewUnorderedVar("wave"), rowCounts: g.shared("row_counts", 2*wordBytes, "The rows that the current order took in and put out.")}
}

// Info describes a task to those who read a log.
type Info struct {
	Name, Comment string
	Text          source.Span
	// CountsIn and CountsOut tell which of an event's counts mean anything.
	CountsIn, CountsOut bool
}

func (m *module) infos() []Info {
	infos := make([]Info, len(m.tasks))
	for i, s := range m.tasks {
		infos[i] = Info{s.name, s.comment, s.text, s.countsIn, s.countsOut}
	}
	return infos
}

// counts are a warp's In and Out, the same in all its lanes.
type counts struct{ in, out kernel.U64 }

// count runs a task's body, and then adds what the warp has counted to the block's row counts.
func (p *profiler) count(w *Warp, body func(*Warp)) {
	if p == nil {
		body(w)
		return
	}
	b := p.g.B
	w.counts = &counts{b.U64(0).Var(), b.U64(0).Var()}
	body(w)
	b.If(b.Lane().Is(0), func() {
		kernel.AtomicAdd(b.At(p.rowCounts).Relaxed(), w.counts.in)
		kernel.AtomicAdd(b.At(p.rowCounts).Plus(wordBytes).Relaxed(), w.counts.out)
	})
}

// took counts the items of the round that starts at first.
func (w *Warp) took(first kernel.U64) {
	if c := w.counts; c != nil {
		w.g.current.countsIn = true
		c.in.Set(c.in.Add(w.To.Sub(first).Min(first.Like(kernel.WarpSize))))
	}
}

// Passed counts, for a profile, the lanes whose rows have reached the end of the task. All lanes must call it.
func (w *Warp) Passed(live kernel.Bool) {
	if c := w.counts; c != nil {
		w.g.current.countsOut = true
		c.out.Set(c.out.Add(live.Ballot().PopCount().U64()))
	}
}

// block wraps all that a block does. serve reports whether the block coordinated.
func (p *profiler) block(log func() kernel.Ptr, serve func() (coordinated kernel.Bool)) {
	if p == nil {
		serve()
		return
	}
	b := p.g.B
	p.log = log()
	start, first := b.Nanoseconds(), b.Thread().Is(0)
	b.If(first, p.clearRowCounts) // the barrier before the first order comes before any addition
	coordinated := serve()
	b.If(first, func() {
		kind := kernel.Select(coordinated, p.kind(abi.EventCoordinator), p.kind(abi.EventWorker))
		p.write(event{start: start, end: b.Nanoseconds(), in: b.U64(0), out: b.U64(0), kind: kind, task: b.U32(0), wave: b.U32(0)})
	})
}

// step wraps something that the coordinator's thread does alone.
func (p *profiler) step(kind abi.EventKind, code func()) {
	if p == nil {
		code()
		return
	}
	b := p.g.B
	if kind == abi.EventAdvance {
		p.wave.Set(p.wave.Get().Plus(1))
	}
	start := b.Nanoseconds()
	code()
	p.write(event{start: start, end: b.Nanoseconds(), in: b.U64(0), out: b.U64(0), kind: p.kind(kind), task: b.U32(0), wave: p.wave.U32()})
}

// orderTimer logs a block's work on its orders. Its methods generate nothing if it is nil.
type orderTimer struct {
	*profiler
	order   order
	task    func() kernel.U32
	started kernel.U64
}

func (p *profiler) newOrderTimer(o order, task func() kernel.U32) *orderTimer {
	if p == nil {
		return nil
	}
	return &orderTimer{p, o, task, p.g.B.U64(0).Var()}
}

func (t *orderTimer) start() {
	if t != nil {
		t.started.Set(t.g.B.Nanoseconds())
	}
}

// stop comes after the barrier that ends the work. It wraps what the block does to report that.
func (t *orderTimer) stop(report func()) {
	if t == nil {
		report()
		return
	}
	p, b := t.profiler, t.g.B
	end := b.Nanoseconds()
	report() // first, so that the coordinator does not wait for the log
	b.If(b.Thread().Is(0), func() {
		kind := kernel.Select(t.order.kind.Is(orderChunk), p.kind(abi.EventChunk), p.kind(abi.EventSolo))
		p.write(event{t.started, end, b.At(p.rowCounts).U64(), b.At(p.rowCounts).Plus(wordBytes).U64(), kind, t.task(), p.wave.U32()})
		p.clearRowCounts()
	})
}

func (p *profiler) clearRowCounts() {
	b := p.g.B
	b.At(p.rowCounts).Store(b.U64(0))
	b.At(p.rowCounts).Plus(wordBytes).Store(b.U64(0))
}

func (p *profiler) kind(kind abi.EventKind) kernel.U32 { return p.g.B.U32(uint32(kind)) }

type event struct {
	start, end, in, out kernel.U64
	kind, task, wave    kernel.U32
}

// write runs in one thread. The host reads the log only after the launch has ended, so nothing needs a fence.
func (p *profiler) write(e event) {
	b := p.g.B
	b.Comment("log an event")
	i := kernel.AtomicAdd(p.log.Plus(abi.LogCount).Relaxed(), b.U64(1))
	b.If(i.Lt(p.log.Plus(abi.LogCapacity).U64()), func() {
		at := p.log.Plus(abi.LogEvents).Add(i.Times(abi.EventBytes))
		for n, word := range []kernel.U64{e.start, e.end, e.in, e.out} {
			at.Plus(wordBytes * n).Store(word)
		}
		for n, half := range []kernel.U32{e.kind, b.BlockIndex(), e.task, e.wave} {
			at.Plus(4*wordBytes + 4*n).Store(half)
		}
	})
}

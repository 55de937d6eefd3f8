package task

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The function advance is the schedule as a state machine, so that the kernel needs only one place that starts
// tasks. It takes the phase where it left off and the set of slots that went through the queue. It runs until a
// wave has work, and returns the next phase and the set of slots with work, which is empty when the call is over.

const (
	// phaseBits of the phase word hold the phase. The rest counts loop iterations, to pace the cancel check.
	phaseBits         = 16
	iterationsPerPoll = 256
)

func (g *Graph) openAdvance() {
	b := g.B
	g.advance.Comment = "Finishes the wave of tasks that has run, of which those in the slots `posted` went through the queue,\n" +
		"and prepares the next that has work. Returns the phase to go on with, and the slots that have work."
	b.In(g.advance.Body, func() {
		var phase kernel.U32
		b.Param("phase", &phase)
		b.Param("posted", &g.posted)
		g.phase, g.iterations = phase.Mask(1<<phaseBits-1).Var(), phase.Shr(phaseBits).Var()
		g.ready = b.U32(0).Var()
		g.blamed, g.estimate = b.U32(0).Var(), b.U64(0).Var()
		b.Block("abort", func(abort *kernel.Label) { g.abort, g.machine = abort, b.Reserve() })
		b.If(g.status.U32().IsNot(abi.CodeDone), func() {
			g.ready.Set(b.U32(0))
			g.Rows.Set(g.estimate)
			g.Faults.Set(g.blamed.U64())
			g.failed = b.Reserve()
		})
		b.Return(g.iterations.Shl(phaseBits).Or(g.phase), g.ready)
	})
}

// machine lays the schedule out as phases. A phase ends where tasks run, and where a jump arrives.
type machine struct {
	g      *Graph
	q      *queue
	phases [][]func(next *kernel.Label)
}

func (m *machine) emit(code func(next *kernel.Label)) {
	m.phases[len(m.phases)-1] = append(m.phases[len(m.phases)-1], code)
}

// split starts a new phase, which the current one leads to.
func (m *machine) split() int {
	following := len(m.phases)
	m.emit(func(*kernel.Label) { m.jump(following) })
	m.phases = append(m.phases, nil)
	return following
}

func (m *machine) jump(phase int) { m.jumpTo(m.g.B.U32(uint32(phase))) }

func (m *machine) jumpTo(phase kernel.U32) {
	m.g.phase.Set(phase)
}

func (m *machine) schedule(s Schedule, afterLoop *int) {
	for _, st := range s {
		switch {
		case st.exit != nil:
			m.exit(st.exit, afterLoop)
		case st.consumes != nil:
			m.emit(func(*kernel.Label) { st.consumes.resume.Set(m.g.B.U64(0)) })
			st.consumes.consumer = m.split()
		case st.loop != nil && st.loop.loop.once:
			after := new(int)
			m.schedule(st.body, after)
			*after = m.split()
		case st.loop != nil:
			m.loop(st.loop.loop, st.body)
		default:
			m.wave(st)
		}
	}
}

func (m *machine) exit(s *step, afterLoop *int) {
	b, following := m.g.B, len(m.phases)
	m.emit(func(next *kernel.Label) {
		b.Comment("%s", s.jump())
		b.Paste(s.prepare)
		b.If(*s.exit, func() {
			if s.yields == nil {
				m.jump(*afterLoop)
			} else {
				s.yields.resume.Set(b.U64(uint64(following)))
				m.jump(s.yields.consumer)
			}
			next.Break()
		})
	})
	if s.yields != nil {
		m.split()
	}
}

func (m *machine) loop(l *Loop, body Schedule) {
	g, b := m.g, m.g.B
	m.emit(func(*kernel.Label) { b.Paste(l.enter) })
	top, after := m.split(), new(int)
	m.schedule(body, after)
	m.emit(func(*kernel.Label) {
		b.Paste(l.repeat)
		g.iterations.Set(g.iterations.Plus(1))
		b.If(b.Bool(l.Slow).Or(g.iterations.Mask(iterationsPerPoll-1).Is(0)), func() {
			b.If(g.Cancelled(), func() {
				g.status.Set(b.U64(abi.CodeCancelled))
				g.abort.Break()
			})
		})
		if l.resume == nil {
			m.jump(top)
		} else {
			m.jumpTo(l.resume.U32())
		}
	})
	*after = len(m.phases)
	m.phases = append(m.phases, nil)
	m.emit(func(*kernel.Label) { b.Paste(l.leave) })
}

func (m *machine) wave(st stage) {
	g, b := m.g, m.g.B
	tasks := st.tasks()
	m.emit(func(*kernel.Label) {
		slot := 0
		for _, s := range st.wave {
			if s.run == nil {
				b.Comment("do %s", s.name)
			} else {
				b.Comment("prepare %s", s.name)
			}
			b.Paste(s.prepare)
			if s.run != nil {
				m.q.describe(slot, s)
				g.ready.Set(g.ready.Or(s.size.IsNot(0).U32().Shl(uint32(slot))))
				slot++
			}
		}
	})
	if len(tasks) == 0 {
		return
	}
	m.split()
	m.emit(func(*kernel.Label) {
		for slot, s := range tasks {
			b.If(g.posted.Mask(1<<slot).IsNot(0), func() { m.q.collect(slot, s.counters) })
		}
		if i := slices.IndexFunc(tasks, func(s *step) bool { return s.site != nil }); i >= 0 {
			g.blamed.Set(b.U32(*tasks[i].site))
		}
		g.abort.BreakIf(g.status.U32().IsNot(abi.CodeDone))
		for _, s := range tasks {
			b.Comment("finish %s", s.name)
			b.Paste(s.finish)
		}
	})
}

func (g *Graph) fillAdvance(s Schedule, q *queue) {
	b := g.B
	m := &machine{g: g, q: q, phases: make([][]func(*kernel.Label), 1)}
	m.schedule(s, nil)
	m.emit(func(*kernel.Label) { g.abort.Break() })
	b.In(g.failed, func() {
		// The top of the heap has counted the objects that found no room too.
		b.If(b.Bool(g.heavy).And(g.status.U32().Is(abi.CodeNeedHeap)), func() { g.demand.Set(g.HeapTop().U64()) })
	})
	b.In(g.machine, func() {
		g.posted = g.posted.Var()
		b.Loop("phase", func(loop *kernel.Label) {
			b.Block("next_phase", func(next *kernel.Label) {
				b.Switch(g.phase, len(m.phases), func(i int) {
					b.Place("phase%d", i)
					for _, code := range m.phases[i] {
						code(next)
					}
				})
			})
			loop.BreakIf(g.ready.IsNot(0))
			g.posted.Set(b.U32(0))
		})
	})
}

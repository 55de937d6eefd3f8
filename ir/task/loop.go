package task

import "github.com/gfqlc/gfqlc/ir/kernel"

// Loop is steps that repeat until an ExitIf among them holds.
type Loop struct {
	// Slow is set if a round may take long, so that each must be followed by a look for a cancellation.
	Slow bool

	g    *Graph
	name string
	// once is set if the end of the first round ends the loop.
	once bool
	// body is set once the loop is closed. Until then outer holds the steps before it.
	body, outer []*step
	// The coordinator runs these before the first round, between two rounds and after the last, when no task is running.
	enter, repeat, leave *kernel.Block
	// resume holds the phase after the last YieldIf that was taken, or zero. It is nil without one.
	resume *Var
	// consumer is the phase that a YieldIf leads to.
	consumer int
}

// Open starts a loop, which takes the steps that are appended until it is closed.
func (g *Graph) Open(name string) *Loop {
	block := func() *kernel.Block { return &kernel.Block{Func: g.advance} }
	l := &Loop{g: g, name: name, outer: g.steps, enter: block(), repeat: block(), leave: block()}
	g.steps, g.depth = nil, g.depth+1
	return l
}

// Close ends the innermost loop.
func (l *Loop) Close() {
	g := l.g
	l.body, g.steps, g.depth = g.steps, l.outer, g.depth-1
	g.steps = append(g.steps, &step{name: l.name, loop: l})
}

// Dissolve makes the steps of the innermost loop run once, as if it had not been opened.
func (l *Loop) Dissolve() { l.g.steps, l.g.depth = append(l.outer, l.g.steps...), l.g.depth-1 }

// Loop repeats the steps that body appends.
func (g *Graph) Loop(name string, body func()) *Loop {
	l := g.Open(name)
	body()
	l.Close()
	return l
}

// Unless runs the steps that body appends, or skips them if cond holds.
func (g *Graph) Unless(reason string, cond func() kernel.Bool, body func()) {
	g.Loop("at most once", func() {
		g.ExitIf(reason, cond)
		body()
	}).once = true
}

// InLoop reports whether the steps that are appended now may run more than once. They cannot rely on a Var being zero.
func (g *Graph) InLoop() bool { return g.depth > 0 }

// OnEnter adds code for the coordinator before the first round. Like the next two, it may be called at any later time.
func (l *Loop) OnEnter(code func()) { l.add(l.enter, code) }

// OnRepeat adds code between two rounds.
func (l *Loop) OnRepeat(code func()) { l.add(l.repeat, code) }

// OnLeave adds code after the last round.
func (l *Loop) OnLeave(code func()) { l.add(l.leave, code) }

func (l *Loop) add(block *kernel.Block, code func()) {
	current := l.g.current
	l.g.current = nil
	l.g.B.In(block, code)
	l.g.current = current
}

// ExitIf leaves the innermost loop if cond holds, once all earlier steps are done.
func (g *Graph) ExitIf(reason string, cond func() kernel.Bool) { g.branch(reason, nil, cond) }

func (g *Graph) branch(reason string, yields *Loop, cond func() kernel.Bool) {
	g.record(reason, func(s *step) {
		g.B.In(s.prepare, func() { s.exit, s.yields = new(cond()), yields })
	})
}

// YieldIf makes the loop a coroutine. Where cond holds, it skips to the steps after Consume, out of any inner loops, and
// the next round goes on from here. So several producers can share the code of one consumer.
func (l *Loop) YieldIf(reason string, cond func() kernel.Bool) {
	if l.resume == nil {
		l.resume = new(l.g.NewUnorderedVar("resume"))
	}
	l.g.branch(reason, l, cond)
}

// Yields reports whether there is a YieldIf.
func (l *Loop) Yields() bool { return l.resume != nil }

// Consume ends the producers.
func (l *Loop) Consume() { l.g.steps = append(l.g.steps, &step{name: "consume", consumes: l}) }

// Drained holds, after Consume, if the producers have run to their end.
func (l *Loop) Drained() kernel.Bool { return l.resume.Get().Is(0) }

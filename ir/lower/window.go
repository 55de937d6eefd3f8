package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Rows that need memory on their way go through the steps a window at a time. The step that cuts them opens a loop of the
// task graph and leaves it open, so that the steps after it are inside. The next step that gathers rows closes it; see
// gatherer. All that a round allocates is freed before the next, so memory is the depth of the loops times a window.
//
// A loop runs at least once, and knows in each round whether that is its last.

// loop is an open loop over windows.
type loop struct {
	*task.Loop
	l *lowerer
	// finished holds in the coordinator if nothing is left after this round. Any of stops ends the loop early.
	finished func() kernel.Bool
	stops    []func() kernel.Bool
	// share, which may be nil, says which part of the loop's work this round is: from where, and how much of it.
	share func() (from, width kernel.F64)
	// mark is the height that the arena returns to. If ownMark is set, it is taken by the loop's owner.
	mark    device.Mark
	ownMark bool
	// afterRelease, which may be nil, runs in the coordinator between two rounds, once the memory is freed.
	afterRelease func()
	// allocations is the Env's before the loop's code.
	allocations int
	// producers are closed loops that yield to this one, so that its later steps are part of their rounds.
	producers []*loop
	// producing is set while their steps are being appended.
	producing bool
	// marking is set if the loop uses the marks of the nodes.
	marking bool
}

func (l *lowerer) openLoop(name string, finished func() kernel.Bool) *loop {
	opened := &loop{Loop: l.G.Open(name), l: l, finished: finished, mark: l.arena.NewMark(), allocations: l.Allocations}
	opened.Slow, l.loops, l.G.Site.InWindow = true, append(l.loops, opened), true
	return opened
}

// inWindow reports whether steps in some loops run for a window of some rows.
func inWindow(loops []*loop) bool {
	return slices.ContainsFunc(loops, func(each *loop) bool { return !each.producing })
}

// isLast holds in the coordinator if none of some loops has another round.
func (l *lowerer) isLast(loops []*loop) kernel.Bool {
	last := l.B.Bool(true)
	for _, each := range loops {
		done := each.finished()
		for _, stop := range each.stops {
			done = done.Or(stop())
		}
		last = last.And(done)
	}
	return last
}

// stopAt ends the loops from the floor on once a condition holds.
func (l *lowerer) stopAt(cond func() kernel.Bool) {
	for _, each := range l.loops[l.floor:] {
		each.stops = append(each.stops, cond)
	}
}

// closeLoops ends the loops from the floor on. The caller must then have them free their memory.
func (l *lowerer) closeLoops() (closed []*loop) {
	closed = slices.Clone(l.loops[l.floor:])
	for i := len(closed) - 1; i >= 0; i-- {
		l.G.ExitIf("no window is left", func() kernel.Bool { return l.isLast(closed[i : i+1]) })
		closed[i].Close()
	}
	l.loops = l.loops[:l.floor]
	l.G.Site.InWindow = inWindow(l.loops)
	return closed
}

// free makes each round of a closed loop give back its memory before the next.
func (c *loop) free() {
	if c.Yields() {
		for _, producer := range c.producers {
			producer.free()
		}
		return
	}
	if !c.ownMark {
		c.OnEnter(c.mark.Take)
	}
	if c.OnRepeat(c.mark.Release); c.afterRelease != nil {
		c.OnRepeat(c.afterRelease)
	}
	if c.l.Allocations > c.allocations {
		heap := c.l.NewHeapMark()
		c.OnEnter(heap.Take)
		c.OnRepeat(heap.Release)
	}
}

// window is the items of a stream that one round of a task takes.
type window struct {
	*lowerer
	first, size task.Var
	// bytesEach gives the memory that an item needs within the round. It is nil if that is none at all.
	bytesEach func() int
}

const (
	// A window takes at most one part in windowShare of the free arena, which leaves the rest to later steps.
	windowShare = 4
	// Items that need no memory are cut only to see how far the work has come, so their windows are larger.
	freeWindows = 16
	// rampGrowth is the factor by which windows grow that start small.
	rampGrowth = 4
)

func (l *lowerer) newWindow(bytesEach func() int) *window {
	return &window{l, l.G.NewVar("window start"), l.G.NewVar("window size"), bytesEach}
}

// windowsOf returns the cut for a sink whose rows need memory until the round ends. It takes windows if that is wanted,
// if the rows make objects, or if a later step may have enough.
func (l *lowerer) windowsOf(s stream, wanted bool, bytesEach func() int) func(bool) *window {
	return func(allocates bool) *window {
		if s.unit || !wanted && !allocates && s.until == nil {
			return nil
		}
		return l.newWindow(bytesEach)
	}
}

// open starts the loop, and takes the round's items.
func (w *window) open(s stream) *loop {
	b, g, left := w.B, w.G, w.G.NewVar("items left")
	again, small := g.InLoop(), w.newRamp(s)
	opened := w.openLoop("over windows", func() kernel.Bool { return left.Get().Is(0) })
	if again {
		opened.OnEnter(func() { w.first.Set(b.U64(0)) })
	}
	opened.OnRepeat(func() {
		w.first.Set(w.first.Get().Add(w.size.Get()))
		small.grow()
	})
	opened.share = func() (from, width kernel.F64) {
		all := w.first.Get().Add(w.size.Get()).Add(left.Get()).Max(b.U64(1)).F64()
		return w.first.Get().F64().Div(all), w.size.Get().Max(b.U64(1)).F64().Div(all)
	}
	g.Do("take a window", func() {
		rest := s.size().Sub(w.first.Get())
		size := small.cap(rest)
		if w.bytesEach == nil {
			size = size.Min(g.Request(abi.RequestWindow).Times(freeWindows))
		} else {
			size = w.arena.Fit(size, b.U64(uint64(w.bytesEach()*windowShare)), w.arena.Free())
		}
		w.size.Set(size)
		left.Set(rest.Sub(size))
	})
	return opened
}

// ramp keeps windows small while a later step may soon have enough. The nil ramp does nothing.
type ramp struct {
	// size is the largest window for now, once that is above least.
	size  task.Var
	least func() kernel.U64
}

// newRamp starts from the number of rows that would do.
func (l *lowerer) newRamp(s stream) *ramp {
	if s.until == nil {
		return nil
	}
	return &ramp{l.G.NewUnorderedVar("ramp"), func() kernel.U64 { return l.wanted(s.until).Max(l.B.U64(device.SmallWindow)) }}
}

func (r *ramp) cap(items kernel.U64) kernel.U64 {
	if r == nil {
		return items
	}
	r.size.Set(r.size.Get().Max(r.least()).Min(items.Like(abi.MaxRecords)))
	return items.Min(r.size.Get())
}

func (r *ramp) grow() {
	if r != nil {
		r.size.Set(r.size.Get().Times(rampGrowth))
	}
}

package pipeline

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Rows that need memory on their way go through the steps a window at a time. The step that cuts them opens a loop of the
// task graph and leaves it open, so that the steps after it are inside. The next step that gathers rows closes it; see
// Gatherer. All that a round allocates is freed before the next, so memory is the depth of the loops times a window.
//
// A loop runs at least once, and knows in each round whether that is its last.

// Loop is an open loop over windows.
type Loop struct {
	*task.Loop
	l *Builder
	// Finished holds in the coordinator if nothing is left after this round. Any of Stops ends the loop early.
	Finished func() kernel.Bool
	Stops    []func() kernel.Bool
	// Share, which may be nil, says which part of the loop's work this round is: from where, and how much of it.
	Share func() (from, width kernel.F64)
	// Mark is the height that the arena returns to. If OwnMark is set, it is taken by the loop's owner.
	Mark    device.Mark
	OwnMark bool
	// AfterRelease, which may be nil, runs in the coordinator between two rounds, once the memory is freed.
	AfterRelease func()
	// allocations and keepers are the Env's before the loop's code.
	allocations, keepers int
	// Producers are closed loops that yield to this one, so that its later steps are part of their rounds.
	Producers []*Loop
	// Producing is set while their steps are being appended.
	Producing bool
	// Marking is set if the loop uses the marks of the nodes.
	Marking bool
}

// OpenLoop starts a loop that the steps from here on are inside.
func (l *Builder) OpenLoop(name string, finished func() kernel.Bool) *Loop {
	opened := &Loop{Loop: l.G.Open(name), l: l, Finished: finished, Mark: l.Arena.NewMark(), allocations: l.Allocations, keepers: l.Keepers}
	opened.Slow, l.Loops, l.G.Site.InWindow = true, append(l.Loops, opened), true
	return opened
}

// inWindow reports whether steps in some loops run for a window of some rows.
func inWindow(loops []*Loop) bool {
	return slices.ContainsFunc(loops, func(each *Loop) bool { return !each.Producing })
}

// IsLast holds in the coordinator if none of some loops has another round.
func (l *Builder) IsLast(loops []*Loop) kernel.Bool {
	last := l.B.Bool(true)
	for _, each := range loops {
		done := each.Finished()
		for _, stop := range each.Stops {
			done = done.Or(stop())
		}
		last = last.And(done)
	}
	return last
}

// stopAt ends the loops from the floor on once a condition holds.
func (l *Builder) stopAt(cond func() kernel.Bool) {
	for _, each := range l.Loops[l.Floor:] {
		each.Stops = append(each.Stops, cond)
	}
}

// CloseLoops ends the loops from the floor on. The caller must then have them free their memory.
func (l *Builder) CloseLoops() (closed []*Loop) {
	closed = slices.Clone(l.Loops[l.Floor:])
	for i := len(closed) - 1; i >= 0; i-- {
		l.G.ExitIf("no window is left", func() kernel.Bool { return l.IsLast(closed[i : i+1]) })
		closed[i].Close()
	}
	l.Loops = l.Loops[:l.Floor]
	l.G.Site.InWindow = inWindow(l.Loops)
	return closed
}

// Free makes each round of a closed loop give back its memory before the next.
func (c *Loop) Free() {
	if c.Yields() {
		for _, producer := range c.Producers {
			producer.Free()
		}
		return
	}
	if !c.OwnMark {
		c.OnEnter(c.Mark.Take)
	}
	if c.OnRepeat(c.Mark.Release); c.AfterRelease != nil {
		c.OnRepeat(c.AfterRelease)
	}
	if c.l.Allocations > c.allocations {
		heap := c.l.NewHeapMark()
		c.OnEnter(heap.Take)
		c.OnRepeat(heap.Release)
	}
}

// window is the items of a stream that one round of a task takes.
type window struct {
	*Builder
	first, size task.Var
	// bytesEach gives the memory that an item needs within the round. It is nil if that is none at all.
	bytesEach func() int
	// least, if set, is the size of the first window.
	least func() kernel.U64
}

const (
	// WindowShare holds a window to one part in so many of the free arena, which leaves the rest to later steps.
	WindowShare = 4
	// rampGrowth is the factor by which windows grow that start small.
	rampGrowth = 4
	// sampleGrowth is that factor where small windows only make later ones cheaper, and the work cannot end early.
	sampleGrowth = 16
)

func (l *Builder) newWindow(bytesEach func() int) *window {
	return &window{l, l.G.NewVar("window start"), l.G.NewVar("window size"), bytesEach, nil}
}

// windowsOf returns the cut for a sink whose rows need memory until the round ends. It takes windows if that is wanted,
// if the rows make objects, or if a later step may have enough.
func (l *Builder) windowsOf(s Stream, wanted bool, bytesEach func() int) func(bool) *window {
	return func(allocates bool) *window {
		if s.Unit || !wanted && !allocates && s.Until == nil {
			return nil
		}
		return l.newWindow(bytesEach)
	}
}

// open starts the loop, and takes the round's items.
func (w *window) open(s Stream) *Loop {
	b, g, left := w.B, w.G, w.G.NewVar("items left")
	again, small := g.InLoop(), w.NewRamp(s)
	if small == nil && w.least != nil {
		small = &Ramp{g.NewUnorderedVar("ramp"), w.least, sampleGrowth}
	}
	opened := w.OpenLoop("over windows", func() kernel.Bool { return left.Get().Is(0) })
	if again {
		opened.OnEnter(func() { w.first.Set(b.U64(0)) })
	}
	opened.OnRepeat(func() {
		w.first.Set(w.first.Get().Add(w.size.Get()))
		small.Grow()
	})
	opened.Share = func() (from, width kernel.F64) {
		all := w.first.Get().Add(w.size.Get()).Add(left.Get()).Max(b.U64(1)).F64()
		return w.first.Get().F64().Div(all), w.size.Get().Max(b.U64(1)).F64().Div(all)
	}
	g.Do("take a window", func() {
		rest := s.Size().Sub(w.first.Get())
		size := small.Cap(rest)
		if w.bytesEach == nil {
			size = size.Min(g.Request(abi.RequestFreeWindow))
		} else {
			size = w.Arena.Fit(size, b.U64(uint64(w.bytesEach()*WindowShare)), w.Arena.Free())
		}
		w.size.Set(size)
		left.Set(rest.Sub(size))
	})
	return opened
}

// Ramp keeps windows small while a later step may soon have enough. The nil ramp does nothing.
type Ramp struct {
	// size is the largest window for now, once that is above least.
	size   task.Var
	least  func() kernel.U64
	growth uint64
}

// NewRamp starts from the number of rows that would do.
func (l *Builder) NewRamp(s Stream) *Ramp {
	if s.Until == nil {
		return nil
	}
	return &Ramp{l.G.NewUnorderedVar("ramp"), func() kernel.U64 { return l.Wanted(s.Until).Max(l.B.U64(device.SmallWindow)) }, rampGrowth}
}

// Cap lowers a number of items to the size of this window.
func (r *Ramp) Cap(items kernel.U64) kernel.U64 {
	if r == nil {
		return items
	}
	r.size.Set(r.size.Get().Max(r.least()).Min(items.Like(abi.MaxRecords)))
	if r.growth == sampleGrowth {
		// Few items do not repay a sample.
		return kernel.Select(items.Le(r.size.Get().Times(sampleGrowth)), items, r.size.Get())
	}
	return items.Min(r.size.Get())
}

// Grow makes the next window larger.
func (r *Ramp) Grow() {
	if r != nil {
		r.size.Set(r.size.Get().Times(r.growth))
	}
}

package pipeline

import (
	"fmt"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
)

// Gatherer ends a stream in state that outlasts its windows, such as the table of a grouping. It closes the loops from
// the floor on. Without any, the state is made and filled once, and nothing here costs anything.
type Gatherer struct {
	*Builder
	Input Stream
	// Room is where the state is allocated. Its buffers must be checked for overflow after each round.
	Room *device.Arena
	// The sink may set these before it runs. whole keeps the task from taking windows of its own, and BytesEach makes it
	// take them, as for a window. Enough, in the coordinator, ends the loops early. Roomless says that Room is not used.
	whole, Roomless bool
	BytesEach       func() int
	Enough          func() kernel.Bool
	// FirstWindow, if set beside BytesEach, is the size that the windows grow from.
	FirstWindow func() kernel.U64

	window *window
	// fresh is set during the first round.
	fresh task.Var
	// keeper is nil unless objects are copied.
	keeper *value.Keeper
}

// Gather returns the Gatherer of a stream. Run it with a sink, and then Finish it.
func (l *Builder) Gather(s Stream) *Gatherer {
	g := &Gatherer{Builder: l, Input: s, Room: l.Arena.Alias()}
	g.Room.Patient = true
	return g
}

// Own returns the open loops that the gatherer will close.
func (g *Gatherer) Own() []*Loop { return g.Loops[g.Floor:] }

// looped reports whether the sink runs more than once. Its own window counts from the code of its Put on.
func (g *Gatherer) looped() bool { return len(g.Own()) > 0 || g.window != nil }

func (g *Gatherer) cut(allocates bool) *window {
	s := g.Input
	switch {
	case g.whole || s.Unit:
	case g.BytesEach != nil:
		g.window = g.newWindow(g.BytesEach)
		g.window.least = g.FirstWindow
	case allocates:
		g.window = g.newWindow(func() int { return 0 })
	case s.Until != nil || s.Vast && !s.Held && !g.Roomless:
		g.window = g.newWindow(nil)
	}
	return g.window
}

// Run appends the sink's task.
func (g *Gatherer) Run(k Sink) {
	setup, open, closed := k.Setup, k.Open, k.Close
	k.cut = g.cut
	k.Setup = func() {
		if g.looped() {
			g.enterLoops()
		}
		if setup != nil {
			setup()
		}
	}
	k.Open = func(items kernel.U64) {
		if g.keeper != nil {
			g.B.If(g.IsLast(g.Own()), g.keeper.Rest)
		}
		if open != nil {
			open(items)
		}
	}
	k.Close = func() {
		if closed != nil {
			closed()
		}
		if g.looped() {
			g.fresh.Set(g.B.U64(0))
		}
	}
	g.Builder.Run(g.Input, k)
	if g.Enough != nil {
		g.stopAt(g.Enough)
	}
}

// StopInOrder ends the work after the first outermost window that leaves enough: only those windows come in order.
// Call it after Run.
func (g *Gatherer) StopInOrder(enough func() kernel.Bool) {
	outermost := g.Own()[0]
	outermost.Stops = append(outermost.Stops, enough)
}

func (g *Gatherer) enterLoops() {
	outermost, nested := g.Own()[0], inWindow(g.Loops[:g.Floor])
	g.fresh = g.G.NewVar("first window")
	outermost.OnEnter(func() { g.fresh.Set(g.B.U64(1)) })
	if !g.Roomless {
		g.Room.BecomeRoom(nested)
		g.Room.Progress = g.progress
		outermost.OnEnter(func() { g.Room.OpenRoom(g.Arena) })
	}
	if g.keeper != nil {
		outermost.OnEnter(func() { g.keeper.Open(nested) })
	}
}

// progress estimates the share of all windows that is done once this round is.
func (g *Gatherer) progress() (share kernel.F64) {
	b := g.B
	f := b.Define(fmt.Sprint("progress", g.fresh.ID()), nil, func() {
		b.Describe("Estimates the share of a stream's windows that is done.")
		done, width := b.F64(0), b.F64(1)
		for _, each := range g.Own() {
			if each.Share != nil {
				from, part := each.Share()
				done, width = done.Add(width.Mul(from)), width.Mul(part)
			}
		}
		b.Return(done.Add(width))
	})
	b.Call(f, kernel.Refs{&share})
	return share
}

// Finish closes the loops. It then has the coordinator run last, which may be nil, and frees all but the state.
func (g *Gatherer) Finish(last func()) {
	if !g.looped() {
		if last != nil {
			g.G.Finally(last)
		}
		return
	}
	closed := g.CloseLoops()
	for _, each := range closed {
		each.Free()
	}
	nested := g.Keepers > closed[0].keepers+1
	closed[0].OnLeave(func() {
		if last != nil {
			last()
		}
		if !g.Roomless {
			g.Room.CloseRoom(g.Arena)
		}
		if g.keeper != nil {
			g.keeper.Close(nested)
		}
	})
	g.Room.Rejoin(g.Arena)
}

// IsFirst holds in the coordinator during the first round.
func (g *Gatherer) IsFirst() kernel.Bool {
	if !g.looped() {
		return g.B.Bool(true)
	}
	return g.fresh.U32().IsNot(0)
}

// AtFirst has the coordinator run code in the first round only.
func (g *Gatherer) AtFirst(code func()) { g.B.If(g.IsFirst(), code) }

// Bound is the most rows that the sink will get in all, in the first round. If more rounds follow, nothing is known.
func (g *Gatherer) Bound() kernel.U64 {
	size := g.Input.Size
	if g.window != nil {
		size = g.window.size.Get
	}
	return kernel.Select(g.IsLast(g.Own()), size(), g.B.U64(math.MaxUint32))
}

// Kept returns values that outlast the window. It runs in one lane. The nil gatherer has no windows.
func (g *Gatherer) Kept(p *Pipe, values []value.Value) []value.Value {
	if g == nil || !g.looped() || !slices.ContainsFunc(values, value.Value.MayBeMade) {
		return values
	}
	if before := p.allocations; g.Allocations == before && (len(g.Own()) == 0 || g.Own()[0].allocations == before) {
		return values // the windows make no object
	}
	if g.keeper == nil {
		g.keeper = g.NewKeeper()
	}
	values = slices.Clone(values)
	for i, v := range values {
		if v.MayBeMade() {
			values[i] = g.Var(v.Type)
			g.Set(values[i], v)
			p.Lanes.Try(g.B.Bool(true), func(*kernel.Label) { g.Set(values[i], g.keeper.Keep(p.Warp, v)) })
		}
	}
	return values
}

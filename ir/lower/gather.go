package lower

import (
	"fmt"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
)

// gatherer ends a stream in state that outlasts its windows, such as the table of a grouping. It closes the loops from
// the floor on. Without any, the state is made and filled once, and nothing here costs anything.
type gatherer struct {
	*lowerer
	input stream
	// room is where the state is allocated. Its buffers must be checked for overflow after each round.
	room *device.Arena
	// The sink may set these before it runs. whole keeps the task from taking windows of its own, and bytesEach makes it
	// take them, as for a window. enough, in the coordinator, ends the loops early. roomless says that room is not used.
	whole, roomless bool
	bytesEach       func() int
	enough          func() kernel.Bool

	window *window
	// fresh is set during the first round.
	fresh task.Var
	// keeper is nil unless objects are copied.
	keeper *value.Keeper
}

func (l *lowerer) gather(s stream) *gatherer {
	g := &gatherer{lowerer: l, input: s, room: l.arena.Alias()}
	g.room.Patient = true
	return g
}

func (g *gatherer) own() []*loop { return g.loops[g.floor:] }

// looped reports whether the sink runs more than once. Its own window counts from the code of its put on.
func (g *gatherer) looped() bool { return len(g.own()) > 0 || g.window != nil }

func (g *gatherer) cut(allocates bool) *window {
	s := g.input
	switch {
	case g.whole || s.unit:
	case g.bytesEach != nil:
		g.window = g.newWindow(g.bytesEach)
	case allocates:
		g.window = g.newWindow(func() int { return 0 })
	case s.until != nil || s.vast && !s.held && !g.roomless:
		g.window = g.newWindow(nil)
	}
	return g.window
}

// run appends the sink's task.
func (g *gatherer) run(k sink) {
	setup, open, closed := k.setup, k.open, k.close
	k.cut = g.cut
	k.setup = func() {
		if g.looped() {
			g.enterLoops()
		}
		if setup != nil {
			setup()
		}
	}
	k.open = func(items kernel.U64) {
		if g.keeper != nil {
			g.B.If(g.isLast(g.own()), g.keeper.Rest)
		}
		if open != nil {
			open(items)
		}
	}
	k.close = func() {
		if closed != nil {
			closed()
		}
		if g.looped() {
			g.fresh.Set(g.B.U64(0))
		}
	}
	g.lowerer.run(g.input, k)
	if g.enough != nil {
		g.stopAt(g.enough)
	}
}

func (g *gatherer) enterLoops() {
	outermost, nested := g.own()[0], inWindow(g.loops[:g.floor])
	g.fresh = g.G.NewVar("first window")
	outermost.OnEnter(func() { g.fresh.Set(g.B.U64(1)) })
	if !g.roomless {
		g.room.BecomeRoom(nested)
		g.room.Progress = g.progress
		outermost.OnEnter(func() { g.room.OpenRoom(g.arena) })
	}
	if g.keeper != nil {
		outermost.OnEnter(func() { g.keeper.Open(nested) })
	}
}

// progress estimates the share of all windows that is done once this round is.
func (g *gatherer) progress() (share kernel.F64) {
	b := g.B
	f := b.Define(fmt.Sprint("progress", g.fresh.ID()), nil, func() {
		b.Describe("Estimates the share of a stream's windows that is done.")
		done, width := b.F64(0), b.F64(1)
		for _, each := range g.own() {
			if each.share != nil {
				from, part := each.share()
				done, width = done.Add(width.Mul(from)), width.Mul(part)
			}
		}
		b.Return(done.Add(width))
	})
	b.Call(f, kernel.Refs{&share})
	return share
}

// finish closes the loops. It then has the coordinator run last, which may be nil, and frees all but the state.
func (g *gatherer) finish(last func()) {
	if !g.looped() {
		if last != nil {
			g.G.Finally(last)
		}
		return
	}
	closed := g.closeLoops()
	for _, each := range closed {
		each.free()
	}
	closed[0].OnLeave(func() {
		if last != nil {
			last()
		}
		if !g.roomless {
			g.room.CloseRoom(g.arena)
		}
		if g.keeper != nil {
			g.keeper.Close()
		}
	})
	g.room.Rejoin(g.arena)
}

// isFirst holds in the coordinator during the first round.
func (g *gatherer) isFirst() kernel.Bool {
	if !g.looped() {
		return g.B.Bool(true)
	}
	return g.fresh.U32().IsNot(0)
}

func (g *gatherer) atFirst(code func()) { g.B.If(g.isFirst(), code) }

// bound is the most rows that the sink will get in all, in the first round. If more rounds follow, nothing is known.
func (g *gatherer) bound() kernel.U64 {
	size := g.input.size
	if g.window != nil {
		size = g.window.size.Get
	}
	return kernel.Select(g.isLast(g.own()), size(), g.B.U64(math.MaxUint32))
}

// kept returns values that outlast the window. It runs in one lane. The nil gatherer has no windows.
func (g *gatherer) kept(p *pipe, values []value.Value) []value.Value {
	if g == nil || !g.looped() || !slices.ContainsFunc(values, value.Value.MayBeMade) {
		return values
	}
	if before := p.allocations; g.Allocations == before && (len(g.own()) == 0 || g.own()[0].allocations == before) {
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
			p.lanes.Try(g.B.Bool(true), func(*kernel.Label) { g.Set(values[i], g.keeper.Keep(p.Warp, v)) })
		}
	}
	return values
}

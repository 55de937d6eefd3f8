package search

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// guide keeps trails to those that an earlier search has shown to be of use.
type guide struct {
	needs logical.Vars
	// admit drops the row unless a link is on such a path, and complete, which may be nil, unless it ends one.
	admit, complete func(r *pipeline.Row, next link)
	// shortest is set if it admits only shortest paths, which repeat no relationship by themselves.
	shortest bool
}

// trailer lists paths depth first, a window of each length at a time. A path is one link, so paths share their beginnings.
//
// A level is a fan of the steps from the frontier. Those of a window become links, which are the next frontier. A level
// that has steps left waits on a stack until all that grew from the window has been given to the later steps, and freed.
type trailer struct {
	*walker
	guide *guide
	fan   *pipeline.Fanned
	// next is the first of the level's steps that has not been taken, and taken the first of the current window.
	next, taken task.Var
	stack       *device.Stack
	// resumed is set if the level comes from the stack. The links from results on are long enough, and have not been given.
	resumed, results task.Var
	ramp             *pipeline.Ramp
}

const noResults = math.MaxUint64

func (l *lowerer) trails(s pipeline.Stream, step *physical.Step, w *logical.Repeat, guided *guide) pipeline.Stream {
	g := l.G
	if guided == nil {
		guided = &guide{}
	}
	k := &trailer{
		walker: l.newWalker(s, step, w, 0, guided.needs...), guide: guided,
		next: g.NewVar("next step"), taken: g.NewVar("first step"), resumed: g.NewVar("resumed"), results: g.NewVar("first result"),
	}
	k.links, k.ramp = l.Arena.NewBuffer(linkBytes), l.NewRamp(k.input)
	fan, fanOut := l.IntoFan(k.frontier(), w.String(), k.steps(), logical.VarsOf(k.tip))
	k.fan, k.stack = fan, l.Arena.NewStack(append(fan.Contents(), k.next, k.depth, k.links.Count)...)
	k.seed()

	stretches := l.OpenLoop("over stretches of trails", func() kernel.Bool { return k.frontierSize().Is(0).And(k.stack.IsEmpty()) })
	stretches.OwnMark = true
	g.Loop("over levels", func() { k.descend(fanOut) }).OnLeave(stretches.Mark.Take)
	stretches.AfterRelease = k.goOn
	return k.paths()
}

// linkShare is the part of the free arena that the links take.
const linkShare = 4

func (k *trailer) seed() {
	b := k.B
	k.G.Do("make room for the trails", func() {
		rows := k.rows.Count.Get()
		k.links.OpenFull(rows.Add(k.Arena.Free().Over(linkShare * linkBytes)).Min(b.U64(abi.MaxRecords)))
		k.links.Count.Set(rows)
		k.low.Set(b.U64(0))
		k.high.Set(kernel.Select(k.reached(k.Repeat, b.U64(0)), b.U64(0), rows))
		k.depth.Set(b.U64(0))
		k.results.Set(kernel.Select(b.Bool(k.Min == 0), b.U64(0), b.U64(noResults)))
		k.stack.Clear()
	})
	k.EachItem("seed", "start a trail for each row", k.rows.Count.Get, func(_ *pipeline.Pipe, owner kernel.U32) {
		r := pipeline.NewRow(nil)
		k.openOwner(r, owner)
		link{owner, r.Number(k.From), owner, b.U32(noRel), b.U32(0)}.store(k.links.Change(owner))
	})
}

// descend makes a level of the frontier, unless one is resumed, and takes a window of it.
func (k *trailer) descend(fanOut pipeline.Sink) {
	b, g := k.B, k.G
	isNew := func() kernel.Bool { return k.resumed.U32().Is(0) }
	g.ExitIf("no trail can grow", func() kernel.Bool { return k.frontierSize().Is(0).And(isNew()) })
	open, closed := fanOut.Open, fanOut.Close
	fanOut.Open = func(items kernel.U64) {
		b.If(isNew(), func() {
			open(items)
			k.next.Set(b.U64(0))
		})
	}
	fanOut.Close = func() { b.If(isNew(), closed) }
	k.Run(k.frontier(), fanOut)

	steps := k.fan.Stream(k.fan.Fan, pipeline.Stream{}, k.String())
	steps.Size, steps.First = k.takeWindow, k.taken.Get
	k.Run(steps, pipeline.Sink{
		Name: "extend", Note: "extend the trails", Take: k.extend, Close: k.noteLinks,
		Put: func(p *pipeline.Pipe, fields []value.Value, live kernel.Bool) {
			k.links.Append(p.Warp, live, linkOf(fields).store)
		},
	})
	if k.ramp != nil {
		g.ExitIf("a later step may have enough", func() kernel.Bool { return k.results.Get().IsNot(noResults) })
	}
}

// sharingLevels is the most levels that the free memory is shared among.
const sharingLevels = 16

// takeWindow leaves room for the windows of the deeper levels, both among the links and for their fans.
func (k *trailer) takeWindow() kernel.U64 {
	b, levels := k.B, k.B.U64(sharingLevels)
	if k.Max != typed.Unbounded {
		levels = levels.Min(b.U64(uint64(k.Max)).Sub(k.depth.Get()))
	}
	fanBytes := uint64(2 * max(k.fan.Arms, 1) * k.fan.EntryBytes())
	room := k.links.Spare().Min(k.Arena.Free().Over(fanBytes))
	size := k.Arena.Fit(k.ramp.Cap(k.fan.Slots.Get().Sub(k.next.Get())), levels, room)
	k.taken.Set(k.next.Get())
	k.next.Set(k.taken.Get().Add(size))
	b.If(k.next.Get().Lt(k.fan.Slots.Get()), k.stack.Push)
	k.low.Set(k.links.Count.Get())
	k.resumed.Set(b.U64(0))
	return size
}

func (k *trailer) extend(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
	next, tip := k.extension(r, func(owner kernel.U32) kernel.U32 { return owner })
	k.testConsecutive(r, tip)
	if !k.HasOneLimit() {
		r.Drop.BreakIf(next.depth.I64().Gt(k.longest(r, k.Repeat)))
	}
	if k.guide.admit != nil {
		k.guide.admit(r, next)
	}
	if !k.guide.shortest {
		k.traceBack(next.parent, func(_ kernel.U32, rel value.Value) { r.Drop.BreakIf(rel.Number().Eq(next.rel)) })
	}
	return next.fields()
}

// noteLinks makes the new links results and the frontier, as far as their length allows.
func (k *trailer) noteLinks() {
	depth := k.depth.Get().Plus(1)
	k.depth.Set(depth)
	k.high.Set(kernel.Select(k.reached(k.Repeat, depth), k.low.Get(), k.links.Count.Get()))
	k.B.If(depth.Ge(depth.Like(uint64(k.Min))), func() { k.results.Set(k.results.Get().Min(k.low.Get())) })
}

// goOn runs once the results have been given. Without a frontier, it goes back to the last level that has steps left.
func (k *trailer) goOn() {
	k.results.Set(k.B.U64(noResults))
	k.B.If(k.frontierSize().Is(0), func() {
		k.stack.Pop()
		k.resumed.Set(k.B.U64(1))
		k.ramp.Grow()
	})
}

func (k *trailer) paths() pipeline.Stream {
	first := func() kernel.U64 { return k.results.Get().Min(k.links.Count.Get()) }
	end := k.Hidden("end")
	size := func() kernel.U64 { return k.links.Count.Get().Sub(first()) }
	return k.input.From("read the trails", size, func(r *pipeline.Row, item kernel.U32) {
		r.SetNumber(end, first().U32().Add(item))
		k.rows.Load(r, k.links.At(r.Number(end)).Plus(linkOwner).U32())
	}).Then("", false, func(r *pipeline.Row) {
		last := loadLink(k.links.At(r.Number(end)))
		r.Drop.BreakIf(k.phase(last.depth).IsNot(0))
		if k.guide.complete != nil {
			k.guide.complete(r, last)
		}
		k.arrive(r, last.node)
		k.describe(r, last.depth, func(put func(kernel.U32, value.Value)) { k.traceBack(r.Number(end), put) })
	})
}

// testConsecutive drops a step that may not follow the tip's.
func (k *walker) testConsecutive(r *pipeline.Row, tip link) {
	k.B.If(k.B.Bool(len(k.Consecutive) > 0).And(tip.depth.IsNot(0)), func() {
		earlier, later := value.Element(abi.Type{Kind: abi.Rel, Tables: k.Arms.Tables()}, tip.rel), r.Get(k.Rel)
		if k.Reversed {
			earlier, later = later, earlier
		}
		r.Set(k.Earlier, earlier)
		r.Set(k.Later, later)
		for _, cond := range k.Consecutive {
			k.Require(r, cond)
		}
	})
}

// guidedTrails first finds the nodes near the far end, with their distances. A trail that has few steps left must be at one
// that is no further.
func (l *lowerer) guidedTrails(s pipeline.Stream, step *physical.Step, w *logical.Repeat) pipeline.Stream {
	back, radius := w.Back(), physical.GuideRadius(w)
	back.Paths, back.Into, back.Min, back.Max, back.Consecutive = logical.Ends, false, 0, radius, nil
	if !w.HasOneLimit() {
		back.Longest = nil
	}
	search := l.newSearch(s, step, back)
	return l.trails(search.searched(), step, w, &guide{
		needs: logical.VarsOf(search.owner),
		admit: func(r *pipeline.Row, next link) {
			most := l.B.U32(uint32(w.Max))
			if w.Longest != nil {
				most = l.longest(r, w).U64().Min(l.B.U64(math.MaxUint32)).U32()
			}
			left := most.Sub(next.depth)
			l.B.If(l.B.Bool(radius == typed.Unbounded).Or(left.Le(left.Like(uint32(radius)))), func() {
				r.Drop.BreakIf(search.distance(r, next).Gt(left))
			})
		},
	})
}

// allShortest finds each end's distance by a search, and then walks back from it along steps that come one closer.
func (l *lowerer) allShortest(s pipeline.Stream, step *physical.Step, w *logical.Repeat) pipeline.Stream {
	distance := l.Hidden("distance")
	out, back := *w, w.Back()
	out.Rels, out.Hops = nil, distance
	back.Paths, back.Into, back.Min = logical.Trails, true, 0

	search := l.newSearch(s, step, &out)
	left := func(r *pipeline.Row, at link) kernel.U32 { return r.Number(distance).Sub(at.depth) }
	return l.trails(search.results(), step, back, &guide{
		shortest: true,
		needs:    logical.VarsOf(distance, search.owner, w.To),
		admit:    func(r *pipeline.Row, next link) { r.Drop.BreakIf(search.distance(r, next).Ne(left(r, next))) },
		complete: func(r *pipeline.Row, last link) { r.Drop.BreakIf(left(r, last).IsNot(0)) },
	})
}

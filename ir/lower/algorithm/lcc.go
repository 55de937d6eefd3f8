package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// triangles finds local clustering coefficients. Each node keeps only the neighbours that are above it, by degree
// and then by number. That shows each triangle once, and leaves no list longer than the root of twice the
// relationships, since k neighbours above a node have at least k neighbours each.
//
// An item of such an upward list is twice the neighbour, plus one if the two are joined both ways.
type triangles struct {
	simple
	// heights has the lengths of the upward lists, which start where the full ones do.
	heights array
	// links counts the directed pairs that are joined among a node's neighbours.
	links array
}

func (v *view) clustering() pipeline.Stream {
	b := v.B
	t := &triangles{heights: v.perNode("lengths of upward lists", 4), links: v.perNode("counts of links", 8)}
	t.simple = v.simplify(v.bothArms(), func(node kernel.U32) {
		t.heights.change(node).Store(b.U32(0))
		t.links.change(node).Store(b.U64(0))
	})
	unsorted := t.orient()

	slot := v.Hidden("slot")
	upward := v.FanOut(v.nodes(), "read the upward lists", pipeline.Spread{
		Arms: 1, RunNeeds: []*typed.Var{v.node},
		Run:  func(r *pipeline.Row, _ int) (first, count kernel.U32) { return t.upwardOf(r.Number(v.node)) },
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) { r.SetNumber(slot, position) },
	}, logical.VarsOf(v.node))
	upward.Cost = pipeline.LoopCost

	// Sorting by counting is quadratic, but in lists so short that it stays within the bound on intersecting them.
	v.Visit(upward, "sort", "put each item after those below it", func(_ *pipeline.Pipe, r *pipeline.Row) {
		first, count := t.upwardOf(r.Number(v.node))
		item, rank := unsorted.at(r.Number(slot)).U32(), first.Var()
		b.For("rival", first, first.Add(count), func(at kernel.U32, _ *kernel.Label) {
			rank.Set(rank.Add(unsorted.at(at).U32().Lt(item).U32()))
		})
		t.cells.change(rank).Store(item)
	})
	v.Run(upward, pipeline.Sink{
		Name: "intersect", Note: "count the triangles on each edge", Put: t.count,
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			return []value.Value{r.Get(v.node), pipeline.Number(t.cells.at(r.Number(slot)).U32())}
		},
	})
	return v.yield(v.nodes(), func(node kernel.U32) value.Value {
		degree := t.degrees.at(node).U32().U64()
		pairs := kernel.Select(degree.Below(2), b.U64(1), degree.Mul(degree.Minus(1)))
		return value.Float(t.links.at(node).U64().F64().Div(pairs.F64()))
	})
}

func (t *triangles) upwardOf(node kernel.U32) (first, count kernel.U32) {
	first, count = t.B.U32(0).Var(), t.heights.at(node).U32()
	t.B.If(count.IsNot(0), func() { first.Set(t.starts.at(node).U32()) })
	return first, count
}

// orient appends the task that makes the upward lists, in no order.
func (t *triangles) orient() array {
	unsorted := t.perSlot("upward lists", 4)
	t.Run(t.slots, pipeline.Sink{
		Name: "orient", Note: "keep the neighbours of higher degree",
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node, other := r.Get(t.node), t.cells.at(p.Item).U32()
			r.Drop.BreakIf(other.Eq(t.spare()))
			order := func(n kernel.U32) kernel.U64 { return t.degrees.at(n).U32().U64().Shl(32).Or(n.U64()) }
			r.Drop.BreakIf(order(other).Lt(order(node.Number())))
			return []value.Value{node, pipeline.Number(t.start(p, r)), pipeline.Number(other.Shl(1).Or(t.mutual(node, other).U32()))}
		},
		Put: func(_ *pipeline.Pipe, values []value.Value, live kernel.Bool) {
			i := countIn(t.heights, values[0].Number(), live)
			t.B.If(live, func() { unsorted.change(values[1].Number().Add(i)).Store(values[2].Number()) })
		},
	})
	return unsorted
}

// mutual holds where two neighbours are joined both ways.
func (t *triangles) mutual(node value.Value, other kernel.U32) kernel.Bool {
	both := t.B.Bool(true)
	if t.algo.Undirected {
		return both
	}
	for _, arms := range []logical.Arms{t.algo.Arms, t.algo.Arms.Reversed()} {
		found := t.B.Bool(false)
		for _, arm := range arms {
			found = found.Or(t.joins(node, other, arm, both.And(found.Not())))
		}
		both = found
	}
	return both
}

// A corner is one end of an edge, with its upward list.
type corner struct{ node, first, count kernel.U32 }

func (c corner) fromLane(lane kernel.U32) corner {
	return corner{c.node.FromLane(lane), c.first.FromLane(lane), c.count.FromLane(lane)}
}

// longestAlone is the most items that a lane looks up without the help of its warp.
const longestAlone = 16

// count credits the triangles on each live lane's edge to their corners. All lanes must call it.
func (t *triangles) count(p *pipeline.Pipe, edge []value.Value, live kernel.Bool) {
	b := t.B
	node, item := edge[0].Number(), edge[1].Number()
	short, long := corner{b.U32(0).Var(), b.U32(0).Var(), b.U32(0).Var()}, corner{b.U32(0).Var(), b.U32(0).Var(), b.U32(0).Var()}
	b.If(live, func() {
		other := item.Shr(1)
		swap := t.heights.at(other).U32().Lt(t.heights.at(node).U32())
		for i, c := range []corner{short, long} {
			c.node.Set(kernel.Select(swap.Xor(b.Bool(i == 1)), other, node))
			first, count := t.upwardOf(c.node)
			c.first.Set(first)
			c.count.Set(count)
		}
	})
	weight, shared := directions(item), short.count.Above(longestAlone)
	found := t.intersect(p, shared.Not(), short, long, weight, b.U32(0), 1)

	waiting := shared.Ballot().Var()
	b.Loop("long_edge", func(loop *kernel.Label) {
		loop.BreakIf(waiting.Is(0))
		lane := waiting.TrailingZeros()
		waiting.Set(waiting.And(waiting.Minus(1)))
		sum := t.intersect(p, b.Bool(true), short.fromLane(lane), long.fromLane(lane), weight.FromLane(lane), b.Lane(), kernel.WarpSize)
		device.Butterfly([]kernel.U64{sum}, func(others []kernel.U64) { sum.Set(sum.Add(others[0])) })
		found.Set(kernel.Select(b.Lane().Eq(lane), sum, found))
	})
	b.If(found.IsNot(0), func() {
		kernel.AtomicAdd(t.links.change(short.node), found.Mask(1<<32-1))
		kernel.AtomicAdd(t.links.change(long.node), found.Shr(32))
	})
}

// directions is the number of ways in which an item's edge goes.
func directions(item kernel.U32) kernel.U32 { return item.Mask(1).Plus(1) }

// intersect looks for every stride'th item of the short list, from an offset on, in the long one. It credits each
// third corner with the edge's weight, and returns a variable with the credit of the short list's node in its lower
// half and that of the other above.
func (t *triangles) intersect(p *pipeline.Pipe, live kernel.Bool, short, long corner, weight, offset kernel.U32, stride uint32) kernel.U64 {
	b := t.B
	credit := b.U64(0).Var()
	p.Lanes.Try(live, func(*kernel.Label) {
		i, from, end := offset.Var(), long.first.Var(), long.first.Add(long.count)
		b.Loop("third_corner", func(loop *kernel.Label) {
			loop.BreakIf(i.Ge(short.count))
			t.Tick()
			mine := t.cells.at(short.first.Add(i)).U32()
			from.Set(device.LowerBound(t.cells.at(b.U32(0)), from, end, mine.Mask(^uint32(1))))
			loop.BreakIf(from.Eq(end))
			theirs := t.cells.at(from).U32()
			b.If(mine.Xor(theirs).Below(2), func() {
				kernel.AtomicAdd(t.links.change(mine.Shr(1)), weight.U64())
				credit.Set(credit.Add(directions(mine).U64().Shl(32).Or(directions(theirs).U64())))
			})
			i.Set(i.Plus(stride))
		})
	})
	return credit
}

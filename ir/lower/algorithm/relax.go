package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// pace sets the width of the buckets from what the searches have met, so that it needs no pass over the graph. It also
// decides whether warps walk.
//
// On a road map a round has few nodes, with few relationships each, and scheduling it takes far longer than doing it. So
// a warp walks: it goes on from the nodes whose distances it has just lowered, for some steps within the bucket.
type pace struct {
	l *lowerer
	// round counts from 1. The width is a float, and boost the factor in it that makes up for a poor guess.
	round, width, boost, walks task.Var
	// A round counts the nodes that it fans out from and their relationships, and sums those weights that it reads.
	nodes, edges, weighed, weights *fold
	// sums has the same for all rounds, as floats.
	sums [4]task.Var
}

const (
	// A bucket is as wide as so many mean weights, divided by the mean degree.
	// Two searches that meet follow little beyond their hubs, so it pays to be choosier about those.
	bucketWeights  = 48
	meetingWeights = 4
	walkSteps      = 8
	// Walking starts after so many rounds, where the mean degree is at most walkDegree. A node then gets a multiple of
	// walkLanes slots, which leaves a warp the lanes to go on with.
	walkAfter  = 8
	walkDegree = 8
	walkLanes  = 16
)

func (l *lowerer) newPace() pace {
	p := pace{
		l: l, round: l.word("round", 0), width: l.G.NewVar("width"), boost: l.word("boost", 0), walks: l.G.NewVar("walks"),
		nodes: l.newFold("nodes followed", integerSum), edges: l.newFold("their degrees", integerSum),
		weighed: l.newFold("weights read", integerSum), weights: l.newFold("their sum", floatSum),
	}
	for i := range p.sums {
		p.sums[i] = l.word("sum over rounds", 0)
	}
	l.G.Do("start the counts", func() {
		for _, f := range []*fold{p.nodes, p.edges, p.weighed, p.weights} {
			f.Set(l.B.U64(0))
		}
	})
	return p
}

// nextRound runs in the coordinator, given the number of nodes that the last round has left waiting.
func (p pace) nextRound(kept kernel.U64) {
	b, nodes, edges := p.l.B, p.nodes.Get(), p.edges.Get()
	var sums [4]kernel.F64
	for i, x := range []kernel.F64{nodes.F64(), edges.F64(), p.weighed.Get().F64(), p.weights.float()} {
		sums[i] = floatIn(p.sums[i]).Add(x)
		p.sums[i].Set(sums[i].Bits())
	}
	// Buckets are too narrow if going over the nodes that wait costs more than following the others.
	boost := p.boost.Get().I64()
	boost = kernel.Select(kept.Gt(edges.Add(p.weighed.Get())), boost.Plus(1), boost.Minus(1)).Max(b.I64(0)).Min(b.I64(1000))
	p.boost.Set(boost.U64())
	weights := b.F64(bucketWeights)
	if len(p.l.algo.Ends) == 2 {
		weights = kernel.Select(sums[1].Gt(sums[0].Mul(b.F64(walkDegree))), b.F64(meetingWeights), weights)
	}
	width := sums[3].Mul(sums[0]).Mul(weights).Div(sums[2].Mul(sums[1]).Add(b.F64(1)))
	p.width.Set(width.Mul(kernel.FromBits(boost.U64().Plus(1023).Shl(52))).Bits())

	p.round.Set(p.round.Get().Plus(1))
	few := nodes.Times(walkLanes).Le(b.Blocks().Mul(b.Threads()).U64().Times(2))
	p.walks.Set(p.round.Get().Above(walkAfter).And(few).And(edges.Le(nodes.Times(walkDegree))).U64())
}

func (p pace) countNode(degree kernel.U32) {
	p.nodes.add(p.l.B.U64(1))
	p.edges.add(degree.U64())
}

func (p pace) slotsFor(degree kernel.U32) kernel.U32 {
	return kernel.Select(p.walks.U32().Is(0), degree, degree.RoundUp(walkLanes))
}

// mostArrivals bounds the distances that fall in a round of so many slots.
func (p pace) mostArrivals(slots kernel.U64) kernel.U64 {
	return kernel.Select(p.walks.U32().Is(0), slots, slots.RoundUp(kernel.WarpSize).Times(walkSteps))
}

// step is the relationship that a lane has, in variables: that of a node at some index, in a search.
type step struct {
	owner, node, index kernel.U32
	distance           kernel.U64
	live               kernel.Bool
}

// relax ends a stream of relationships in the task that lowers the distances at their far ends.
func (k *buckets) relax(edges pipeline.Stream, open func()) {
	b, fresh := k.B, k.newFold("new places", integerSum)
	k.Run(edges, k.folding(pipeline.Sink{
		Name: "relax", Note: "lower the distances",
		Open:  func(kernel.U64) { open() },
		Close: func() { k.count.Set(k.count.Get().Add(fresh.Get())) },
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			return r.All([]*typed.Var{k.owner, k.node, k.index, k.distance})
		},
		Put: func(p *pipeline.Pipe, edge []value.Value, live kernel.Bool) {
			s, left := step{edge[0].Number().Var(), edge[1].Number().Var(), edge[2].Number().Var(), edge[3].Bits.Var(), live.Var()}, k.walks.U32().Times(walkSteps-1).Var()
			b.Loop("walk", func(loop *kernel.Label) {
				to, taken, near := k.lowerDistance(p, s, fresh)
				// A node is walked from if the lanes have room for all its relationships.
				degree, through, walked := b.U32(0).Var(), b.U32(0).Var(), b.Bool(false).Var()
				b.If(left.IsNot(0), func() {
					b.If(near, func() { degree.Set(k.edgesOf(s.owner).lengthOf(k.nodeValue(to))) })
					short := degree.Le(b.U32(kernel.WarpSize))
					degree.Set(kernel.Select(short, degree, b.U32(0)))
					through.Set(device.PrefixSum(degree))
					walked.Set(near.And(short).And(through.Le(b.U32(kernel.WarpSize))))
				})
				b.If(s.live.And(walked.Not()), func() { k.wait(s.owner, s.distance) })
				k.arrive(p, s.live.And(walked.Not().Or(b.Bool(k.keepsSteps))), s.owner.Add(walked.U32().Times(followed)), to, s.distance, taken)
				loop.BreakUnless(walked.And(degree.IsNot(0)).InAnyLane())
				s.deal(to, degree, through, walked)
				left.Set(left.Minus(1))
			})
		},
	}, fresh, k.weighed, k.weights))
}

// lowerDistance follows a step. It leaves that live where the distance at the far end has fallen, with the new distance.
// It returns that end, the step as a parent, and whether the distance has fallen into the bucket.
func (k *buckets) lowerDistance(p *pipeline.Pipe, s step, fresh *fold) (to kernel.U32, taken kernel.U64, near kernel.Bool) {
	b := k.B
	to, taken, near = b.U32(0).Var(), b.U64(0).Var(), b.Bool(false).Var()
	s.live.Set(p.Lanes.Try(s.live, func(drop *kernel.Label) {
		r := pipeline.NewRow(drop)
		if k.Batch != nil { // a bad weight then fails only the set whose search has met it
			k.rows.Load(r, k.rowOf(s.owner))
			k.Inherit(r, k.input.Origins)
		}
		r.Set(k.node, k.nodeValue(s.node))
		at := k.boundsOf(s.owner)
		k.edgesOf(s.owner).bind(r, s.index)
		k.requireSeen(r)
		weight := k.weight(r, typed.NotNegative)
		k.weighed.add(b.U64(1))
		k.weights.add(kernel.Select(isFinite(weight), weight, b.F64(0)).Bits())
		offered := kernel.FromBits(s.distance).Add(weight).Bits()
		k.dropUseless(drop, at, offered)
		known := k.now.distances.change(k.placeOf(s.owner, r.Number(k.other))).Relaxed()
		// Looking first spares most atomic operations, while a walk would rather not wait twice.
		b.If(k.walks.U32().Is(0), func() { drop.BreakIf(offered.Ge(known.U64())) })
		before := kernel.AtomicMin(known, offered)
		drop.BreakIf(offered.Ge(before))
		fresh.add(before.Is(vacant).U64())
		s.distance.Set(offered)
		to.Set(r.Number(k.other))
		taken.Set(pair(s.node, r.Number(k.rel)))
		near.Set(at.isNear(offered))
	}))
	return to, taken, near
}

// deal gives each lane a relationship of the nodes that are walked from. Through sums the degrees up to each lane.
func (s step) deal(node, degree, through kernel.U32, walked kernel.Bool) {
	b := node.Builder()
	from := b.U32(0)
	for stride := uint32(kernel.WarpSize / 2); stride > 0; stride /= 2 {
		from = kernel.Select(through.FromLane(from.Plus(stride-1)).Le(b.Lane()), from.Plus(stride), from)
	}
	s.live.Set(b.Lane().Lt(kernel.Select(walked, through, b.U32(0)).FromLane(from)))
	s.index.Set(b.Lane().Sub(through.Sub(degree).FromLane(from)))
	s.owner.Set(s.owner.FromLane(from))
	s.node.Set(node.FromLane(from))
	s.distance.Set(s.distance.FromLane(from))
}

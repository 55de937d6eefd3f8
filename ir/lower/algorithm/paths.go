package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// shortestDistances is algo.sssp.
func (l *lowerer) shortestDistances() pipeline.Stream {
	node, distance, parent := l.algo.Vars[0], l.algo.Vars[1], l.algo.Vars[2]
	k := l.search(l.live.Has(parent))
	result := l.input.From("read the distances", k.now.size.Get, func(r *pipeline.Row, at kernel.U32) {
		owner, reached, bits := k.open(r, at)
		k.rows.Load(r, owner)
		r.Set(node, l.nodeValue(reached))
		r.Set(distance, value.Float(kernel.FromBits(bits)))
		if k.keepsSteps {
			before, _ := unpair(k.now.steps.at(at).U64())
			r.Set(parent, l.nodeValue(before).OrNullIf(before.Is(abi.NoNode)))
		}
	})
	result.Sparse = true
	return result
}

// cheapestPaths is algo.cheapest. It searches from both ends, until their fronts add up to the cheapest path so far.
func (l *lowerer) cheapestPaths() pipeline.Stream {
	k := l.search(true)
	// Half a cost nearly always tells the meeting that is on a cheapest path. Otherwise it takes a look at every node.
	missed := l.newFold("meetings missed", integerSum)
	l.foldRows(pipeline.Stream{}.From("read the meetings", k.rows.Count.Get, pipeline.OpenNothing), "check", "see whether they are the cheapest", func(r *pipeline.Row) {
		owner := r.Item.Times(2)
		meeting := k.header(owner).Plus(rowMeeting).U32()
		r.Drop.BreakIf(meeting.Is(abi.NoNode))
		_, distance := k.find(owner, meeting)
		missed.add(k.meets(owner, meeting, distance).Not().U64())
	}, missed)
	places := onlyIf(pipeline.Stream{}.From("read the distances", k.now.size.Get, pipeline.OpenNothing), func() kernel.Bool { return missed.Get().IsNot(0) })
	l.Visit(places, "meet", "find where the searches meet, if one is not", func(p *pipeline.Pipe, r *pipeline.Row) {
		owner, node, distance := k.open(r, p.Item)
		r.Drop.BreakUnless(owner.Mask(1).Is(0))
		r.Drop.BreakUnless(k.meets(owner, node, distance))
		kernel.AtomicMin(k.header(owner).Plus(rowMeeting), node.U64())
	})
	result := l.input.From("read the rows that were searched for", k.rows.Count.Get, func(r *pipeline.Row, row kernel.U32) {
		k.rows.Load(r, row)
		r.SetNumber(k.owner, row.Times(2))
	}).Then("trace the cheapest path", false, k.trace)
	result.Cost = pipeline.LoopCost
	return result
}

// meets holds for a node, at some distance from the start, that both searches have reached on a cheapest path.
func (k *buckets) meets(owner, node kernel.U32, distance kernel.U64) kernel.Bool {
	cost := k.through(owner, node, distance)
	return cost.IsNot(vacant).And(cost.Eq(k.header(owner).Plus(rowCost).U64()))
}

// climb calls each with the steps from a node to where its search started: the parent, and the relationship between them.
func (k *buckets) climb(owner, from kernel.U32, each func(parent, rel kernel.U32)) {
	node := from.Var()
	k.B.Loop("climb", func(loop *kernel.Label) {
		at, _ := k.find(owner, node)
		parent, rel := unpair(k.now.steps.at(at).U64())
		loop.BreakIf(parent.Is(abi.NoNode))
		each(parent, rel)
		node.Set(parent)
		k.Tick()
	})
}

// trace completes a row with its path and the cost, or drops it if there is none.
func (k *buckets) trace(r *pipeline.Row) {
	b, forward := k.B, r.Number(k.owner)
	meeting := k.header(forward).Plus(rowMeeting).U32().Var()
	r.Drop.BreakIf(meeting.Is(abi.NoNode))
	// Where weights add nothing, the two halves could share a node. They cannot if they meet as early as possible.
	before, after := b.U32(0).Var(), b.U32(0).Var()
	k.climb(forward, meeting, func(parent, _ kernel.U32) {
		_, distance := k.find(forward, parent)
		earlier := k.meets(forward, parent, distance)
		meeting.Set(kernel.Select(earlier, parent, meeting))
		before.Set(kernel.Select(earlier, b.U32(0), before.Plus(1)))
	})
	k.climb(forward.Plus(1), meeting, func(_, _ kernel.U32) { after.Set(after.Plus(1)) })

	hops, relType := before.Add(after), abi.Type{Kind: abi.Rel, Tables: k.algo.Arms.Tables()}
	path := k.NewSeq(hops.U64().Times(2).Plus(1))
	k.Put(path, before.Times(2), k.nodeValue(meeting))
	b.For("side", b.U32(0), b.U32(2), func(side kernel.U32, _ *kernel.Label) {
		at, way := before.Times(2).Var(), side.Times(2).Minus(1)
		k.climb(forward.Add(side), meeting, func(parent, rel kernel.U32) {
			k.Put(path, at.Add(way), value.Element(relType, rel))
			at.Set(at.Add(way).Add(way))
			k.Put(path, at, k.nodeValue(parent))
		})
	})
	// The weights are added from the start on, so that the cost is rounded as a distance is.
	cost := b.F64(0).Var()
	b.For("hop", b.U32(0), hops, func(hop kernel.U32, _ *kernel.Label) {
		r.Set(k.rel, path.Item(hop.Times(2).Plus(1), relType))
		cost.Set(cost.Add(k.weight(r, typed.NotNegative)))
	})
	r.Set(k.algo.Vars[0], value.Of(abi.Of(abi.Path), path.Addr))
	r.Set(k.algo.Vars[1], value.Float(cost))
}

package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

const (
	defaultDamping   = 0.85
	defaultTolerance = 1e-6
	// mostIterations fails a PageRank without `iterations` that does not converge.
	mostIterations = 10_000
	// noise is the part of the first scores that no float can tell from nothing.
	noise = 0x1p-53
)

// scoring is PageRank. An iteration is two tasks: each node sums the shares that its incoming relationships bring,
// and then turns the sum into a score and its own share.
type scoring struct {
	*view
	degrees, scores, shares, sums array
	// chosen marks the sources. It is nil if every node is one.
	chosen *array
	// sourceCount is an integer, and the others are floats. stranded is the score of the nodes that no relationship
	// leaves, and change is how far the last iteration moved all scores together.
	sourceCount, stranded, change task.Var
	// A node's next score is keep times its sum, plus restart if it is a source.
	keep, restart task.Var
	// left counts the iterations after this one. Without a tolerance, only the last one's scores are kept.
	left task.Var
	// unsettled is the weight that the first scores still have: the damping, to the power of the iterations so far.
	unsettled task.Var
}

func (v *view) pageRank() pipeline.Stream {
	b, g := v.B, v.G
	k := &scoring{
		view: v, degrees: v.perNode("degrees", 4), scores: v.perNode("scores", 8), shares: v.perNode("shares", 8), sums: v.perNode("sums", 8),
		unsettled:   g.NewVar("unsettled"),
		sourceCount: g.NewVar("source count"), stranded: g.NewVar("stranded"), change: g.NewVar("change"), keep: g.NewVar("keep"), restart: g.NewVar("restart"),
	}
	k.start()
	incoming := k.incoming()
	k.left = v.setting("iterations", v.iterations, mostIterations)
	damping := v.setting("damping", v.damping, math.Float64bits(defaultDamping))
	tolerance := v.setting("tolerance", v.tolerance, math.Float64bits(defaultTolerance))

	k.update("start from the sources", func() kernel.F64 { return b.F64(0) })
	// No tolerance is met before the first iteration.
	g.Do("start the iterations", func() {
		k.change.Set(b.F64(math.NaN()).Bits())
		k.unsettled.Set(b.F64(1).Bits())
	})
	g.Loop("over iterations", func() {
		g.ExitIf("the scores are final", func() kernel.Bool {
			over := k.sourceCount.Get().Is(0).Or(k.converged(damping, tolerance))
			if k.iterations == nil || k.algo.MustConverge {
				b.If(over.Not().And(k.left.Get().Is(0)), func() { g.Abort(v.Code(abi.FaultArgument, "PageRank has not converged by its last iteration")) })
			}
			over = over.Or(k.left.Get().Is(0))
			k.left.Set(k.left.Get().Minus(1))
			return over
		})
		incoming.Sum("sum the shares that come to each node", func(node kernel.U32) kernel.F64 { return k.shares.at(node).F64() }, k.sums.change)
		k.update("find the next scores", func() kernel.F64 { return floatIn(damping) })
	})
	return v.yield(k.ranked(), func(node kernel.U32) value.Value { return value.Float(k.scores.at(node).F64()) })
}

func floatIn(word task.Var) kernel.F64 { return kernel.FromBits(word.Get()) }

// converged runs before each iteration. It also ends a search for a tolerance that rounding keeps out of reach.
func (k *scoring) converged(damping, tolerance task.Var) kernel.Bool {
	if !k.converges() {
		return k.B.Bool(false)
	}
	unsettled := floatIn(k.unsettled)
	k.unsettled.Set(unsettled.Mul(floatIn(damping)).Bits())
	return floatIn(k.change).Le(floatIn(tolerance)).Or(unsettled.Lt(k.B.F64(noise)))
}

func (k *scoring) converges() bool { return k.iterations == nil || k.tolerance != nil }

// ranked returns the nodes, or none if there is no source.
func (k *scoring) ranked() pipeline.Stream {
	s := k.nodes()
	all := s.Size
	s.Size = func() kernel.U64 { return kernel.Select(k.sourceCount.Get().Is(0), k.B.U64(0), all()) }
	return s
}

// start appends the tasks that clear the state, and count the sources and each node's outgoing relationships.
func (k *scoring) start() {
	b := k.B
	if k.sources != nil {
		k.chosen = new(k.perNode("marks of sources", 4))
	}
	k.Run(k.nodes(), pipeline.Sink{
		Name: "clear", Note: "clear the scores",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node := r.Number(k.node)
			k.scores.change(node).Store(b.F64(0))
			k.sums.change(node).Store(b.F64(0))
			k.degrees.change(node).Store(k.knownDegree(r.Get(k.node)))
			if k.chosen != nil {
				k.chosen.change(node).Store(b.U32(0))
			}
			return nil
		},
		Put: func(p *pipeline.Pipe, _ []value.Value, live kernel.Bool) {
			if k.chosen == nil && k.shown != nil {
				device.Take(p.Counter(k.sourceCount), live)
			}
		},
		Open: func(nodes kernel.U64) {
			k.sourceCount.Set(kernel.Select(b.Bool(k.chosen == nil && k.shown == nil), nodes, b.U64(0)))
			b.If(nodes.IsNot(0), func() { k.shares.change(k.spare()).Store(b.F64(0)) })
		},
	})
	if k.filtered() {
		k.countRows(k.follow(k.nodes(), k.algo.Arms), "count the outgoing relationships", k.degrees)
	}
	if k.chosen != nil {
		k.chooseSources()
	}
}

// knownDegree counts a node's outgoing relationships from the offsets. It is zero if they must be tested one by one.
func (k *scoring) knownDegree(node value.Value) kernel.U32 {
	degree := k.B.U32(0)
	if k.filtered() {
		return degree
	}
	for _, arm := range k.algo.Arms {
		first, count := k.EdgesAt(node, arm, k.B.Bool(true))
		degree = degree.Add(count)
		if arm.SkipLoops {
			_, loops := k.EdgesTo(node.Number(), arm, first, count)
			degree = degree.Sub(loops)
		}
	}
	return degree
}

func (k *scoring) chooseSources() {
	unwind := &logical.Unwind{List: &typed.Expr{Op: typed.OpVar, Var: k.sources}, Item: k.node}
	k.Run(k.FanOut(pipeline.Stream{}.Restart(k.only), "read the sources", k.Unwind(unwind), nil), pipeline.Sink{
		Name: "choose_sources", Note: "mark and count the sources",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			k.Restrict(r, k.node, k.algo.NodeTables)
			node := r.Number(k.node)
			r.Drop.BreakUnless(k.isShown(node))
			r.Drop.BreakUnless(kernel.AtomicSwap(k.chosen.change(node), k.B.U32(1)).Is(0))
			return nil
		},
		Put: func(p *pipeline.Pipe, _ []value.Value, live kernel.Bool) { device.Take(p.Counter(k.sourceCount), live) },
	})
}

// incoming appends the tasks that list where each node's shares come from. The spare node's share is zero.
func (k *scoring) incoming() *device.Segments {
	n, segments := k.listsOf(k.algo.Arms.Reversed()), k.Arena.NewSegments()
	k.Run(n.slots, pipeline.Sink{
		Name: "list", Note: "copy the incoming neighbours", Open: segments.Open,
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			return []value.Value{pipeline.Number(n.neighbour(r, nil)), r.Get(k.node), value.Bool(r.Number(n.index).Plus(1).Eq(r.Number(n.length)))}
		},
		Put: func(p *pipeline.Pipe, cell []value.Value, live kernel.Bool) {
			segments.Put(p.Item, cell[0].Number(), cell[1].Number(), cell[2].Bool(), live)
		},
	})
	return segments
}

// update appends the task that turns sums into scores. Without damping, it spreads all over the sources.
func (k *scoring) update(note string, damping func() kernel.F64) {
	b := k.B
	var stranded, change kernel.F64
	k.Run(k.ranked(), pipeline.Sink{
		Name: "score", Note: note,
		Open: func(kernel.U64) {
			keep := damping()
			k.keep.Set(keep.Bits())
			k.restart.Set(keep.MulAdd(floatIn(k.stranded), b.F64(1).Sub(keep)).Div(k.sourceCount.Get().F64()).Bits())
			k.stranded.Set(b.U64(0))
			k.change.Set(b.U64(0))
		},
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			b.In(p.Prologue, func() { stranded, change = b.F64(0).Var(), b.F64(0).Var() })
			node, restart := r.Number(k.node), floatIn(k.restart)
			if k.chosen != nil {
				restart = kernel.Select(k.chosen.at(node).U32().Is(0), b.F64(0), restart)
			}
			degree, score := k.degrees.at(node).Streaming().U32(), floatIn(k.keep).MulAdd(k.sums.at(node).Streaming().F64(), restart)
			if k.converges() {
				change.Set(change.Add(score.Sub(k.scores.at(node).Streaming().F64()).Abs()))
			}
			stranded.Set(kernel.Select(degree.Is(0), stranded.Add(score), stranded))
			b.If(b.Bool(k.converges()).Or(k.left.Get().Is(0)), func() { k.scores.change(node).Streaming().Store(score) })
			k.shares.change(node).Store(score.Div(degree.Max(b.U32(1)).F64()))
			k.sums.change(node).Streaming().Store(b.F64(0))
			return nil
		},
		Flush: func(p *pipeline.Pipe) {
			addLanes(p.Counter(k.stranded), stranded)
			if k.converges() {
				addLanes(p.Counter(k.change), change)
			}
		},
	})
}

// addLanes adds the x of all lanes to a float.
func addLanes(total kernel.Ptr, x kernel.F64) {
	sum := x.Bits().Var()
	b := sum.Builder()
	device.Butterfly([]kernel.U64{sum}, func(others []kernel.U64) { sum.Set(kernel.FromBits(sum).Add(kernel.FromBits(others[0])).Bits()) })
	b.If(b.Lane().Is(0).And(sum.IsNot(0)), func() { kernel.AtomicAdd(total, kernel.FromBits(sum)) })
}

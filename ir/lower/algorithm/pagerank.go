package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

const (
	defaultDamping = 0.85
	// noise is the part of the first scores that no float can tell from nothing.
	noise = 0x1p-53
	// scoreBatch is the number of nodes whose loads a lane has in flight.
	scoreBatch = 4
)

// scoring is PageRank. An iteration is two tasks: each node sums the shares that its incoming relationships bring,
// and then turns the sum into a score and its own share.
type scoring struct {
	iteration
	// degrees has the number of each node's outgoing relationships or, as a float, their weight.
	degrees, scores, shares, sums array
	// chosen marks the sources. It is nil if every node is one.
	chosen      *array
	sourceCount task.Var
	// stranded is the score of the nodes that no weight leaves.
	stranded *fold
	// A node's next score is keep times its sum, plus restart if it is a source.
	keep, restart task.Var
}

func (v *view) pageRank() pipeline.Stream {
	b, g, degreeBytes := v.B, v.G, 4
	if v.algo.Weight != nil {
		degreeBytes = 8
	}
	k := &scoring{
		iteration: v.newIteration(), degrees: v.perNode("degrees", degreeBytes),
		scores: v.perNode("scores", 8), shares: v.perNode("shares", 8), sums: v.perNode("sums", 8),
		stranded: v.newFold("stranded", floatSum), keep: g.NewVar("keep"), restart: g.NewVar("restart"),
	}
	k.start()
	incoming := v.matrix(v.incomingArms(), k.countOutgoing)
	damping := v.floatSetting(typed.Damping, defaultDamping)
	k.update("start from the sources", func() kernel.F64 { return b.F64(0) })

	// unsettled is the weight that the first scores still have. It ends a search for a tolerance that rounding keeps out of reach.
	unsettled := v.word("unsettled part", math.Float64bits(1))
	settled := func() kernel.Bool {
		part := floatIn(unsettled)
		unsettled.Set(part.Mul(floatIn(damping)).Bits())
		return part.Lt(b.F64(noise))
	}
	k.iterate(k.sourceCount, func() kernel.F64 { return b.F64(1) }, settled, func() {
		incoming.Sum("sum the shares that come to each node", func(node kernel.U32) kernel.F64 { return k.shares.at(node).F64() }, k.sums.change)
		k.update("find the next scores", func() kernel.F64 { return floatIn(damping) })
	})
	return v.yield(k.ranked(), func(node kernel.U32) value.Value { return value.Float(k.scores.at(node).F64()) })
}

// ranked returns the nodes, or none if there is no source.
func (k *scoring) ranked() pipeline.Stream {
	return onlyIf(k.nodes(), func() kernel.Bool { return k.sourceCount.Get().IsNot(0) })
}

// start appends the tasks that clear the state, and count the sources.
func (k *scoring) start() {
	b := k.B
	if k.args[typed.Sources] != nil {
		k.chosen = new(k.perNode("marks of sources", 4))
	}
	reset := func(node, degree kernel.U32) {
		k.scores.change(node).Store(b.F64(0))
		k.sums.change(node).Store(b.F64(0))
		if k.algo.Weight != nil {
			k.degrees.change(node).Store(b.F64(0))
		} else {
			k.degrees.change(node).Store(degree)
		}
		if k.chosen != nil {
			k.chosen.change(node).Store(b.U32(0))
		}
	}
	k.sourceCount = k.startNodes("clear the scores", func(node kernel.U32) { reset(node, k.knownDegree(k.nodeValue(node))) })
	k.G.Do("clear the spare node", func() { b.If(k.exists().IsNot(0), func() { reset(k.spare(), b.U32(0)) }) })
	k.setSpare(k.shares, b.F64(0))
	if k.chosen != nil {
		k.chooseSources()
	}
}

// countsOneByOne reports whether the offsets do not tell the degrees.
func (k *scoring) countsOneByOne() bool { return k.filtered() || k.algo.Simple }

// knownDegree counts a node's outgoing relationships from the offsets, if they tell, and is zero otherwise.
func (k *scoring) knownDegree(node value.Value) kernel.U32 {
	degree := k.B.U32(0)
	if k.countsOneByOne() {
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

func (k *scoring) countOutgoing(source kernel.U32, weight kernel.F64) {
	if k.algo.Weight != nil {
		total := kernel.AtomicAdd(k.degrees.change(source), weight).Add(weight)
		k.FailIf(isFinite(total).Not(), abi.FaultArgument, "the weights of a node's relationships must have a finite sum")
	} else if k.countsOneByOne() {
		kernel.AtomicAdd(k.degrees.change(source), k.B.U32(1))
	}
}

func (k *scoring) chooseSources() {
	unwind := &logical.Unwind{List: &typed.Expr{Op: typed.OpVar, Var: k.args[typed.Sources]}, Item: k.node}
	count := k.newFold("source count", integerSum)
	k.foldRows(k.FanOut(k.arrived(), "read the sources", k.Unwind(unwind), nil), "choose_sources", "mark and count the sources", func(r *pipeline.Row) {
		k.Restrict(r, k.node, k.algo.NodeTables)
		node := r.Number(k.node)
		r.Drop.BreakUnless(k.isShown(node))
		count.add(kernel.AtomicSwap(k.chosen.change(node), k.B.U32(1)).Is(0).U64())
	}, count)
	k.sourceCount = count.Var
}

// update appends the task that turns sums into scores. Without damping, it spreads all over the sources.
func (k *scoring) update(note string, damping func() kernel.F64) {
	b, folds := k.B, []*fold{k.stranded}
	if k.converges() {
		folds = append(folds, k.change)
	}
	batches := func() kernel.U64 { return k.ranked().Size().RoundUp(scoreBatch * kernel.WarpSize).Over(scoreBatch) }
	k.Run(pipeline.Stream{}.From("read the nodes, a few in each lane", batches, pipeline.OpenNothing), k.folding(pipeline.Sink{
		Name: "score", Note: note,
		Open: func(kernel.U64) {
			keep := damping()
			k.keep.Set(keep.Bits())
			k.restart.Set(keep.MulAdd(k.stranded.float(), b.F64(1).Sub(keep)).Div(k.sourceCount.Get().F64()).Bits())
		},
		Take: func(p *pipeline.Pipe, _ *pipeline.Row) []value.Value {
			var finish [scoreBatch]func()
			for i := range finish {
				finish[i] = k.score(p.Item.Sub(b.Lane()).Times(scoreBatch).Add(b.Lane()).Plus(uint32(i * kernel.WarpSize)))
			}
			for _, f := range finish {
				f()
			}
			return nil
		},
	}, folds...))
}

// score loads the state of an item of tableNodes, and returns what then updates it. An item that is past the end, or not
// shown, loads the spare node's, so that no load is under a branch.
func (k *scoring) score(item kernel.U32) (finish func()) {
	b, last := k.B, k.tableNodes().Size().U32().Minus(1)
	node := k.nodeAt(item.Min(last)).Number()
	live := item.Le(last).And(k.isShown(node))
	node = kernel.Select(live, node, k.spare())
	degree, sum, restart, old := k.degree(node), k.sums.at(node).Streaming().F64(), floatIn(k.restart), b.F64(0)
	if k.chosen != nil {
		restart = kernel.Select(k.chosen.at(node).U32().Is(0), b.F64(0), restart)
	}
	if k.converges() {
		old = k.scores.at(node).Streaming().F64()
	}
	return func() {
		b.If(live, func() {
			score := floatIn(k.keep).MulAdd(sum, restart)
			if k.converges() {
				k.change.add(score.Sub(old).Abs().Bits())
			}
			// A weight too small to divide by counts as none.
			strands := degree.Lt(b.F64(0x1p-1022))
			k.stranded.add(kernel.Select(strands, score, b.F64(0)).Bits())
			// Without a tolerance, only the last iteration's scores are read.
			b.If(b.Bool(k.converges()).Or(k.left.Get().Is(0)), func() { k.scores.change(node).Streaming().Store(score) })
			k.shares.change(node).Store(score.Div(kernel.Select(strands, b.F64(1), degree)))
			k.sums.change(node).Streaming().Store(b.F64(0))
		})
	}
}

func (k *scoring) degree(node kernel.U32) kernel.F64 {
	if k.algo.Weight != nil {
		return k.degrees.at(node).Streaming().F64()
	}
	return k.degrees.at(node).Streaming().U32().F64()
}

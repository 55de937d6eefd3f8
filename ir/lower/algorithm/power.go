package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// This file has what the centralities share that multiply a vector by the graph's matrix until it settles.

const (
	defaultTolerance = 1e-6
	// mostIterations fails a call without `iterations` that does not converge.
	mostIterations = 10_000
)

// incomingArms lead from a node to those whose relationships come to it.
func (v *view) incomingArms() logical.Arms {
	if v.algo.Undirected {
		return v.algo.Arms
	}
	return v.algo.Arms.Reversed()
}

// matrix appends the tasks that copy each node's neighbours in some arms. Each, which may be nil, sees every entry. A
// vector must have zero for the spare node.
func (v *view) matrix(arms logical.Arms, each func(other kernel.U32, weight kernel.F64)) *device.Segments {
	n, segments := v.listsOf(arms, 1), v.Arena.NewSegments(v.algo.Weight != nil)
	v.Run(n.slots, pipeline.Sink{
		Name: "list", Note: "copy the neighbours",
		Open: func(slots kernel.U64) { segments.Open(slots, v.spare()) },
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			weight := v.B.F64(0).Var()
			other := n.neighbour(r, func(edge *pipeline.Row, at place) {
				if v.algo.Simple {
					n.dropParallel(edge, at)
				}
				if weight.Set(v.weight(edge, typed.Magnitude)); each != nil {
					each(edge.Number(v.other), weight)
				}
			})
			segments.Put(p.Item, other, r.Number(v.node), weight, r.Number(n.index).Plus(1).Eq(r.Number(n.length)))
			return nil
		},
	})
	return segments
}

// iteration decides when to stop.
type iteration struct {
	*view
	// left counts the iterations after this one.
	left, tolerance task.Var
	// change is how far the last iteration moved all scores together.
	change *fold
}

func (v *view) newIteration() iteration {
	v.fault = new(v.word("fault", 0))
	return iteration{v, v.setting(typed.Iterations, mostIterations), v.floatSetting(typed.Tolerance, defaultTolerance), v.newFold("change", floatSum)}
}

// converges reports whether the change matters.
func (t iteration) converges() bool {
	return t.args[typed.Iterations] == nil || t.args[typed.Tolerance] != nil
}

// iterate repeats the steps of body. The tolerance is a part of what the scores add up to, which total gives. Settled is
// asked once before each iteration, and holds if rounding keeps the tolerance out of reach. With no nodes it stops at once.
func (t iteration) iterate(nodes task.Var, total func() kernel.F64, settled func() kernel.Bool, body func()) {
	b, g := t.B, t.G
	g.Do("start the iterations", func() { t.change.Set(b.F64(math.NaN()).Bits()) }) // which meets no tolerance
	t.repeat("over iterations", func() {
		g.ExitIf("the scores are final", func() kernel.Bool {
			over := nodes.Get().Is(0).Or(t.fault.Get().IsNot(0))
			if t.converges() {
				scale := total()
				if t.algo.PerNode {
					scale = nodes.Get().F64()
				}
				over = over.Or(t.change.float().Le(floatIn(t.tolerance).Mul(scale))).Or(settled())
			}
			if t.args[typed.Iterations] == nil || t.algo.MustConverge {
				b.If(over.Not().And(t.left.Get().Is(0)), func() { t.fail(t.called() + " has not converged by its last iteration") })
			}
			over = over.Or(t.left.Get().Is(0))
			t.left.Set(t.left.Get().Minus(1))
			return over
		})
		body()
	})
}

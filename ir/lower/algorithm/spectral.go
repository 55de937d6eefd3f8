package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

const (
	defaultAlpha = 0.1
	defaultBeta  = 1
	// roundoff is a change, as a part of the scores, that rounding alone can keep up for ever.
	roundoff = 0x1p-46
)

// spectral is the state of Katz's centrality, of the eigenvector and of HITS.
type spectral struct {
	iteration
	// sums receives each product, and is zero in between.
	sums  array
	count task.Var
}

// vector is a score for each node.
type vector struct {
	scores array
	// These are the scores' sum, the sum of their squares, and the greatest.
	total, squares, most *fold
}

// A norm measures a vector, in the coordinator or in a task.
type norm func(vector) kernel.F64

func bySum(x vector) kernel.F64      { return x.total.float() }
func byLength(x vector) kernel.F64   { return x.squares.float().Sqrt() }
func byGreatest(x vector) kernel.F64 { return x.most.float() }

// divisor is a norm, or 1 for a vector of zeros and for the nil norm.
func (k *spectral) divisor(x vector, by norm) kernel.F64 {
	if by == nil {
		return k.B.F64(1)
	}
	size := by(x)
	return kernel.Select(size.Eq(size.Like(0)), size.Like(1), size)
}

func (v *view) newSpectral() *spectral {
	k := &spectral{iteration: v.newIteration(), sums: v.perNode("sums", 8)}
	k.count = v.startNodes("clear the sums", func(node kernel.U32) { k.sums.change(node).Store(v.B.F64(0)) })
	return k
}

// newVector appends the task that spreads a total evenly over the nodes.
func (k *spectral) newVector(what string, total float64) vector {
	x := vector{k.perNode(what, 8), k.newFold("sum", floatSum), k.newFold("squares", floatSum), k.newFold("greatest", greatest)}
	k.foldRows(k.nodes(), "start", "start the "+what, func(r *pipeline.Row) {
		score := k.B.F64(total).Div(k.count.Get().F64())
		x.scores.change(r.Number(k.node)).Store(score)
		x.measure(score)
	}, x.total, x.squares, x.most)
	k.setSpare(x.scores, k.B.F64(0))
	return x
}

func (x vector) measure(score kernel.F64) {
	x.total.add(score.Bits())
	x.squares.add(score.Mul(score).Bits())
	x.most.add(score.Bits())
}

// step appends the tasks that multiply a vector by a matrix, make the next scores of a vector of the products and its own
// scores, and divide them by their norm.
func (k *spectral) step(matrix *device.Segments, from, to vector, next func(product, own kernel.F64) kernel.F64, by norm) {
	b, divisor := k.B, k.G.NewVar("divisor")
	matrix.Sum("sum the neighbours' scores", func(node kernel.U32) kernel.F64 { return from.scores.at(node).F64() }, k.sums.change)
	scoreOf := func(node kernel.U32) kernel.F64 { return next(k.sums.at(node).F64(), to.scores.at(node).F64()) }
	if by != nil {
		k.foldRows(k.nodes(), "measure", "measure the next scores", func(r *pipeline.Row) { to.measure(scoreOf(r.Number(k.node))) }, to.total, to.squares, to.most)
	}
	k.G.Do("take the scores' norm", func() { divisor.Set(k.divisor(to, by).Bits()) })
	k.foldRows(k.nodes(), "score", "take the next scores", func(r *pipeline.Row) {
		node := r.Number(k.node)
		score := scoreOf(node).Div(floatIn(divisor))
		k.change.add(score.Sub(to.scores.at(node).F64()).Abs().Bits())
		to.measure(score)
		to.scores.change(node).Store(score)
		k.sums.change(node).Store(b.F64(0))
	}, to.total, to.squares, to.most, k.change)
	k.G.Do("check the scores' size", func() {
		b.If(isFinite(floatIn(divisor).Add(to.squares.float())).Not(), func() {
			k.fail(k.called() + " has not converged: its scores have grown past the range of a float")
		})
	})
}

// settle repeats body until a vector has converged.
func (k *spectral) settle(x vector, body func()) {
	k.iterate(k.count, x.total.float, func() kernel.Bool { return k.change.float().Le(x.total.float().Mul(k.B.F64(roundoff))) }, body)
}

// result reads a vector at the scale that the call asks for.
func (k *spectral) result(x vector, usual norm) func(node kernel.U32) value.Value {
	by := map[typed.Scale]norm{typed.UsualScale: usual, typed.ByGreatest: byGreatest}[k.algo.Scale]
	return func(node kernel.U32) value.Value { return value.Float(x.scores.at(node).F64().Div(k.divisor(x, by))) }
}

// katz sums the walks that end at each node, with a factor of alpha for each step.
func (v *view) katz() pipeline.Stream {
	k, incoming := v.newSpectral(), v.matrix(v.incomingArms(), nil)
	x, alpha, beta := k.newVector("scores", 0), v.floatSetting(typed.Alpha, defaultAlpha), v.floatSetting(typed.Beta, defaultBeta)
	k.settle(x, func() {
		k.step(incoming, x, x, func(product, _ kernel.F64) kernel.F64 { return floatIn(alpha).MulAdd(product, floatIn(beta)) }, nil)
	})
	return v.yield(v.nodes(), k.result(x, byLength))
}

// eigenvector adds a node's own score to the product, which keeps the scores of a bipartite graph from swinging.
func (v *view) eigenvector() pipeline.Stream {
	k, incoming := v.newSpectral(), v.matrix(v.incomingArms(), nil)
	x := k.newVector("scores", 1)
	k.settle(x, func() { k.step(incoming, x, x, kernel.F64.Add, byLength) })
	return v.yield(v.nodes(), k.result(x, byLength))
}

// hits takes turns between authorities, which hubs point to, and hubs, which point to authorities.
func (v *view) hits() pipeline.Stream {
	k, incoming := v.newSpectral(), v.matrix(v.incomingArms(), nil)
	outgoing := incoming
	if !v.algo.Undirected {
		outgoing = v.matrix(v.algo.Arms, nil)
	}
	hubs, authorities := k.newVector("hubs' scores", 1), k.newVector("authorities' scores", 1)
	product := func(product, _ kernel.F64) kernel.F64 { return product }
	k.settle(hubs, func() {
		k.step(incoming, hubs, authorities, product, bySum)
		k.step(outgoing, authorities, hubs, product, bySum)
	})
	return v.yield(v.nodes(), k.result(hubs, bySum), k.result(authorities, bySum))
}

package operator

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// deviation is stDev and stDevP, from a group's count, sum and sum of squares. Those would cancel where the values are
// large and alike. So they are taken of the distances to a pivot next to one of the values, and with twice the digits.
func (g *grouping) deviation(a *aggregate, arg value.Value) {
	b, pivot, sums, squares := g.B, g.newCell(owned), g.newCell(addExact), g.newCell(addExact)
	count, counted := g.counter(a)
	a.add = func(p *pipeline.Pipe, m member) {
		x := m.inputs[0].Bits
		if arg.Kind() != abi.Int64 {
			x = expr.AsFloat(m.inputs[0].Present()).Bits()
		}
		centre := b.U64(0).Var()
		b.If(m.live, func() {
			word := pivot.word(g.entries.Change(m.group), 0).Relaxed()
			centre.Set(word.U64())
			b.If(centre.Is(0), func() {
				mine := x.Or(x.Like(1)) // not zero, which means that there is none yet
				held := kernel.AtomicCAS(word, centre, mine)
				centre.Set(kernel.Select(held.Is(0), mine, held))
			})
		})
		distance := kernel.FromBits(x).Sub(kernel.FromBits(centre))
		if arg.Kind() == abi.Int64 {
			distance = kernel.Select(x.I64().Lt(centre.I64()), centre.Sub(x).F64().Neg(), x.Sub(centre).F64())
		}
		square := exactProduct(distance, distance)
		count(p, m)
		g.contribute(m, sums, distance.Bits(), b.U64(0))
		g.contribute(m, squares, square.high.Bits(), square.low.Bits())
	}
	a.result = func(entry kernel.Ptr) value.Value {
		n, sum, total := counted(entry), sums.exact(entry), squares.exact(entry)
		// The sum of the squared distances to the mean is total - sum * mean.
		mean := sum.high.Div(n.F64())
		rest := mean.Neg().MulAdd(n.F64(), sum.high).Add(sum.low).Div(n.F64())
		product := exactProduct(sum.high, mean)
		spread := total.high.Sub(product.high).Add(total.low.Sub(product.low).Sub(sum.high.Mul(rest)).Sub(sum.low.Mul(mean)))
		freedom := n.Sub(b.Bool(a.Func == typed.StDev).U64().I64())
		return value.Float(kernel.Select(n.Below(2).Or(spread.Lt(b.F64(0))), b.F64(0), spread.Div(freedom.F64()).Sqrt()))
	}
}

// pair is a number as the sum of two floats.
type pair struct{ high, low kernel.F64 }

// exactSum is Knuth's two-sum.
func exactSum(x, y kernel.F64) pair {
	sum := x.Add(y)
	yPart := sum.Sub(x)
	return pair{sum, x.Sub(sum.Sub(yPart)).Add(y.Sub(yPart))}
}

func exactProduct(x, y kernel.F64) pair {
	product := x.Mul(y)
	return pair{product, x.MulAdd(y, product.Neg())}
}

// exact reads a cell of addExact.
func (c cell) exact(entry kernel.Ptr) pair {
	return exactSum(kernel.FromBits(c.read(entry)), kernel.FromBits(c.word(entry, 1).U64()))
}

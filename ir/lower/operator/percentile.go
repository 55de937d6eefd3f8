package operator

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// percentile sorts the items of all groups together, by group and value, and reads each group's from its part of that order.
// It returns the inputs.
func (g *grouping) percentile(r *pipeline.Row, a *aggregate, arg value.Value) []value.Value {
	g.gatherItems(a, 0)
	length, fraction := g.newCell(addOnes), g.newCell(greatest)
	a.add = func(_ *pipeline.Pipe, m member) {
		g.contribute(m, length, g.B.U64(1))
		g.contribute(m, fraction, m.inputs[1].Bits)
	}
	a.finish = func() {
		order := g.sortItems(a, arg.Present(), func(it item) value.Value { return it.value.Present() })
		a.result = func(entry kernel.Ptr) value.Value {
			n := length.read(entry).U32()
			return g.Unless(n.Is(0), a.Var.Type, func() value.Value {
				first := g.B.U32(0)
				if !g.alone() {
					group := entry.Addr().Sub(g.entries.Base()).Over(uint64(g.entries.Stride)).U32()
					first = g.l.runStart(group, a.items.Count.U32(), func(rank kernel.U32) kernel.U32 { return g.loadItem(a, order.At(rank)).group })
				}
				item := func(i kernel.U32) value.Value { return g.loadItem(a, order.At(first.Add(i))).value.Present() }
				return percentileOf(a.Func, item, n, kernel.FromBits(fraction.read(entry)))
			})
		}
	}
	return []value.Value{arg, g.fraction(r, a)}
}

// fraction evaluates and checks the second argument of a percentile.
func (g *grouping) fraction(r *pipeline.Row, a *aggregate) value.Value {
	v := g.l.Eval(r, a.Percentile)
	x := expr.AsFloat(v)
	valid := v.Is(abi.Int64).Or(v.Is(abi.Double)).And(x.Ge(x.Like(0))).And(x.Le(x.Like(1)))
	g.FailIf(valid.Not(), abi.FaultArgument, "a percentile must be a number from 0 to 1")
	return value.Float(x.Abs())
}

// percentileOf takes n items in order, of which there is one at least.
func percentileOf(kind typed.AggregateFunc, item func(kernel.U32) value.Value, n kernel.U32, fraction kernel.F64) value.Value {
	if kind == typed.PercentileDisc {
		return item(fraction.Mul(n.F64()).Ceil().I64().U32().Max(n.Like(1)).Minus(1))
	}
	at := fraction.Mul(n.Minus(1).F64())
	below, above, part := expr.AsFloat(item(at.Floor().I64().U32())), expr.AsFloat(item(at.Ceil().I64().U32())), at.Sub(at.Floor())
	return value.Float(kernel.Select(part.Eq(part.Like(0)), below, below.Mul(part.Like(1).Sub(part)).Add(above.Mul(part))))
}

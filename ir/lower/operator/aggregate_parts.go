package operator

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/function"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// The sums of values that are several words take those apart in the row's lane, so a row needs no object.

// A summand is one kind of value that a sum takes.
type summand struct {
	kind abi.Kind
	function.Sum
	// first is the place of its terms among the aggregate's inputs.
	first int
	cells []cell
}

// sumOfParts sets up sum and avg where v may be a decimal or an interval, and returns the inputs, of which arg is the
// first. For any other aggregate it returns nil.
func (g *grouping) sumOfParts(a *aggregate, arg, v value.Value) (inputs []value.Value) {
	kinds := slices.DeleteFunc([]abi.Kind{abi.Interval, abi.Decimal}, func(kind abi.Kind) bool {
		return v.Kind() != kind && (v.Kind() != abi.Any || !g.Repertoire.Names(kind) || kind == abi.Interval && a.Func == typed.Avg && !g.Repertoire.Nanos)
	})
	if len(kinds) == 0 || a.Func != typed.Sum && a.Func != typed.Avg {
		return nil
	}
	inputs = []value.Value{arg}
	var summands []*summand
	for _, kind := range kinds {
		s := &summand{kind: kind, first: len(inputs)}
		inputs, summands = append(inputs, g.termsOf(s, v)...), append(summands, s)
	}
	count, counted := func(*pipeline.Pipe, member) {}, (func(kernel.Ptr) kernel.I64)(nil)
	if a.Func == typed.Avg {
		count, counted = g.counter(a)
	}
	a.add = func(p *pipeline.Pipe, m member) {
		if count(p, m); len(g.step.Weights) == 0 {
			m.weight = g.B.I64(1)
		}
		for _, s := range summands {
			for i, c := range s.cells {
				if input := m.inputs[s.first+i]; i < len(s.Terms) {
					g.contribute(m, c, wideProduct(input.Int(), m.weight)...)
				} else {
					g.contribute(m, c, input.Bits)
				}
			}
		}
	}
	a.result = func(entry kernel.Ptr) value.Value { return g.total(a, summands[0], entry, counted) }
	if v.Kind() == abi.Any {
		g.sumOfAny(a, v, summands, counted)
	}
	return inputs
}

// total reads a summand's sum from a group's entry or, with a way to count the members, its mean.
func (g *grouping) total(a *aggregate, s *summand, entry kernel.Ptr, counted func(kernel.Ptr) kernel.I64) value.Value {
	var sums []value.Limbs
	var greatest []kernel.I64
	for i, c := range s.cells {
		if i < len(s.Terms) {
			sums = append(sums, value.Limbs{c.read(entry), c.word(entry, 1).U64()})
		} else {
			greatest = append(greatest, c.read(entry).I64())
		}
	}
	if counted == nil {
		return g.Box(s.Total(sums, greatest, nil))
	}
	n := counted(entry)
	return g.Box(g.Unless(g.B.Bool(a.Var.Type.Nullable).And(n.Is(0)), abi.Of(s.kind), func() value.Value { return s.Total(sums, greatest, &n) }))
}

// termsOf gives a summand its cells, and returns what a value adds to them. That is zero if it is of another kind,
// except that an integer counts among decimals.
func (g *grouping) termsOf(s *summand, v value.Value) (inputs []value.Value) {
	b := g.B
	if s.kind == abi.Interval {
		zero := g.SeqOf(value.Int(b.I64(0)), value.Int(b.I64(0)), value.Int(b.I64(0)))
		s.Sum = function.SumOfIntervals(g.Env, value.Of(abi.Of(abi.Interval), kernel.Select(v.Is(abi.Interval), v.Bits, zero.Addr)))
	} else {
		s.Sum = function.SumOfDecimals(g.Env, g.DecimalOrZero(v))
	}
	for range s.Terms {
		s.cells = append(s.cells, g.newCell(addWide))
	}
	for range s.Greatest {
		s.cells = append(s.cells, g.newCell(greatest))
	}
	for _, word := range slices.Concat(s.Terms, s.Greatest) {
		inputs = append(inputs, value.Int(word))
	}
	return inputs
}

// sumOfAny lets the kinds that a group has met decide its result: intervals give one, and else a float among the
// numbers does, and else a decimal.
func (g *grouping) sumOfAny(a *aggregate, v value.Value, summands []*summand, counted func(kernel.Ptr) kernel.I64) {
	b, addParts := g.B, a.add
	known := v.Null.Or(v.Is(abi.Int64)).Or(v.Is(abi.Double))
	for _, s := range summands {
		known = known.Or(v.Is(s.kind))
	}
	g.FailIf(known.Not(), abi.FaultType, "`"+string(a.Func)+"` takes numbers or intervals")
	// Each kind has a rank, and the least and the greatest show what was met.
	ranked := []abi.Kind{abi.Int64, abi.Decimal, abi.Double, abi.Interval}
	lowest, highest, ints, floats := g.newCell(least), g.newCell(greatest), g.newCell(addWide), g.newCell(addFloat)
	a.add = func(p *pipeline.Pipe, m member) {
		addParts(p, m)
		x, rank := m.inputs[0].Present(), b.U64(0)
		for i, kind := range ranked {
			rank = kernel.Select(x.Is(kind), b.U64(uint64(i)), rank)
		}
		if len(g.step.Weights) == 0 {
			m.weight = b.I64(1)
		}
		g.contribute(m, lowest, rank)
		g.contribute(m, highest, rank)
		g.contribute(m.where(x.Is(abi.Int64)), ints, wideProduct(x.Int(), m.weight)...)
		g.contribute(m.where(x.Is(abi.Double)), floats, x.Float().Mul(m.weight.F64()).Bits())
	}
	a.result = func(entry kernel.Ptr) value.Value {
		is := func(c cell, kind abi.Kind) kernel.Bool { return c.read(entry).Is(uint64(slices.Index(ranked, kind))) }
		g.FailIf(is(highest, abi.Interval).And(is(lowest, abi.Interval).Not()), abi.FaultType, "`"+string(a.Func)+"` takes numbers or intervals, but not both")
		result := g.Var(typed.Anything)
		b.Block("summed", func(summed *kernel.Label) {
			give := func(cond kernel.Bool, compute func() value.Value) {
				b.If(cond, func() {
					g.Set(result, compute())
					summed.Break()
				})
			}
			exact := ints.wideFloat(entry).Var()
			for _, s := range summands {
				give(is(highest, s.kind), func() value.Value { return g.total(a, s, entry, counted) })
				b.If(b.Bool(s.kind == abi.Decimal).And(is(highest, abi.Double)), func() { exact.Set(g.ToFloat(g.total(a, s, entry, nil))) })
			}
			sum := exact.Add(kernel.FromBits(floats.read(entry)))
			if counted != nil {
				give(counted(entry).IsNot(0), func() value.Value { return value.Float(sum.Div(counted(entry).F64())) })
				return
			}
			give(is(highest, abi.Double), func() value.Value { return value.Float(sum) })
			whole, fits := ints.wideInt(entry)
			g.FailIf(fits.Not(), abi.FaultOverflow, "a sum does not fit in INT64")
			g.Set(result, value.Int(whole))
		})
		return g.As(result, a.Var.Type)
	}
}

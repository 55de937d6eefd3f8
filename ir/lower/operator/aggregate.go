package operator

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// aggregate is one aggregate function of a grouping.
type aggregate struct {
	*logical.Aggregate
	// inputs is the number of values that it takes from a row: the argument first.
	inputs int
	// add takes a member whose argument counts. All lanes call it.
	add    func(p *pipeline.Pipe, m member)
	result func(entry kernel.Ptr) value.Value

	// seen holds the pairs of a group and a value, for DISTINCT.
	seen     *pipeline.Keyed
	mostSeen func() kernel.U64
	gathering
}

// member is a row as an aggregate sees it.
type member struct {
	group  kernel.U32
	live   kernel.Bool
	weight kernel.I64
	inputs []value.Value
}

// newAggregate returns an aggregate with its inputs from a row.
func (g *grouping) newAggregate(r *pipeline.Row, planned *logical.Aggregate, keys []*typed.Expr) (*aggregate, []value.Value) {
	a := &aggregate{Aggregate: planned}
	arg := value.Bool(g.B.Bool(true))
	if a.Arg != nil {
		arg = g.l.Operand(r, a.Arg)
	}
	if arg.Kind() == abi.Null && (a.Var.Type.Kind == abi.Decimal || a.Var.Type.Kind == abi.Interval) {
		arg = g.Null(a.Var.Type)
	}
	extreme, adds := a.Func == typed.Min || a.Func == typed.Max, a.Func == typed.Sum || a.Func == typed.Avg
	unboxed, restore := arg, func(v value.Value) value.Value { return v }
	switch {
	case !arg.Kind().IsComposite():
	case !a.Distinct && (adds || a.Func == typed.Count):
		arg = value.Bool(g.B.Bool(true)).OrNullIf(arg.Null)
	case extreme || adds || a.Func == typed.Count:
		arg, restore = g.AsKey(arg)
	default:
		arg = g.Box(arg)
	}
	if a.Distinct && !extreme {
		a.seen, a.mostSeen = g.newTable(), g.mostDistinct(r, append(slices.Clip(keys), a.Arg))
	}
	if inputs := g.sumOfParts(a, arg, unboxed); inputs != nil {
		a.inputs = len(inputs)
		return a, inputs
	}
	if !extreme && a.Func != typed.Count && a.Func != typed.Collect {
		arg = g.numeric(a, arg)
	}
	inputs := []value.Value{arg}
	switch {
	case extreme:
		g.extreme(a, arg)
		best := a.result
		a.result = func(entry kernel.Ptr) value.Value { return restore(best(entry)) }
	case a.Func == typed.Count:
		g.count(a)
	case adds:
		g.sum(a, arg)
	case a.Func == typed.StDev || a.Func == typed.StDevP:
		g.deviation(a, arg)
	case a.Func == typed.Collect:
		inputs = g.collect(r, a, arg)
	default:
		inputs = g.percentile(r, a, arg)
	}
	a.inputs = len(inputs)
	return a, inputs
}

// numeric checks that a value is a number or null, and gives it a kind that says no more than it can be.
func (g *grouping) numeric(a *aggregate, v value.Value) value.Value {
	g.FailIf(v.Is(abi.Interval), abi.FaultUnsupported, "`"+string(a.Func)+"` of intervals inside ANY is not supported; `duration(..)` takes them out")
	g.FailIf(v.Null.Or(v.Is(abi.Int64)).Or(v.Is(abi.Double)).Or(g.Holds(v, abi.Decimal)).Not(), abi.FaultType, "`"+string(a.Func)+"` takes numbers")
	if v.Kind().IsNumber() || v.Kind() == abi.Any || v.Kind() == abi.Decimal {
		return v
	}
	return g.Null(abi.Of(abi.Int64))
}

// feed passes a member on unless its argument is null or, with DISTINCT, has been seen in its group.
func (g *grouping) feed(p *pipeline.Pipe, a *aggregate, m member) {
	if !a.KeepNulls {
		m.live = m.live.And(m.inputs[0].Null.Not())
	}
	if a.seen != nil {
		g.feedDistinct(p, a, m)
		return
	}
	a.add(p, m)
	if a.items != nil {
		g.keepItem(p, a, m)
	}
}

func (g *grouping) feedDistinct(p *pipeline.Pipe, a *aggregate, m member) {
	var keys []value.Value
	declarations := g.B.Reserve()
	m.live = p.Lanes.Try(m.live, func(*kernel.Label) {
		for _, key := range a.seen.Settle(g.itemKeys(m)) {
			keys = append(keys, g.Carry(key, declarations))
		}
	})
	found := a.seen.InsertKeys(p, keys, m.live, func(header kernel.Ptr) {
		if a.header > 0 && a.Rank != nil {
			header.Store(m.inputs[1].Bits)
		}
	})
	m.live, m.weight = found.Fresh, g.B.I64(1)
	a.add(p, m)
	if a.header > 0 {
		g.keepDistinctItem(a, m, found)
	}
}

// counter returns a cell that counts members, with the ways to add to it and to read it.
func (g *grouping) counter(a *aggregate) (add func(*pipeline.Pipe, member), read func(entry kernel.Ptr) kernel.I64) {
	if len(g.step.Weights) == 0 || a.seen != nil {
		c := g.newCell(addOnes)
		return func(_ *pipeline.Pipe, m member) { g.contribute(m, c, g.B.U64(1)) }, func(entry kernel.Ptr) kernel.I64 { return c.read(entry).I64() }
	}
	c := g.newCell(addWide)
	return func(_ *pipeline.Pipe, m member) { g.contribute(m, c, m.weight.U64(), g.B.U64(0)) }, func(entry kernel.Ptr) kernel.I64 {
		count, fits := c.wideInt(entry)
		g.FailIf(fits.Not(), abi.FaultOverflow, expr.CountOverflow)
		return count
	}
}

func (g *grouping) count(a *aggregate) {
	add, read := g.counter(a)
	a.add, a.result = add, func(entry kernel.Ptr) value.Value { return value.Int(read(entry)) }
}

// sum is sum and avg. Integers and floats add up apart, so that integers stay exact inside ANY too.
func (g *grouping) sum(a *aggregate, arg value.Value) {
	b := g.B
	var ints, floats, anyFloat cell
	hasInts, hasFloats := arg.Kind() != abi.Double, arg.Kind() != abi.Int64
	if hasInts {
		ints = g.newCell(addWide)
	}
	if hasFloats {
		floats = g.newCell(addFloat)
	}
	if hasInts && hasFloats {
		anyFloat = g.newCell(greatest)
	}
	count, counted := func(*pipeline.Pipe, member) {}, (func(kernel.Ptr) kernel.I64)(nil)
	if a.Func == typed.Avg {
		count, counted = g.counter(a)
	}
	a.add = func(p *pipeline.Pipe, m member) {
		count(p, m)
		v := m.inputs[0].Present()
		if len(g.step.Weights) == 0 {
			m.weight = b.I64(1)
		}
		if hasInts {
			g.contribute(m.where(v.Is(abi.Int64)), ints, wideProduct(v.Int(), m.weight)...)
		}
		if hasFloats {
			g.contribute(m.where(v.Is(abi.Double)), floats, v.Float().Mul(m.weight.F64()).Bits())
		}
		if hasInts && hasFloats {
			g.contribute(m.where(v.Is(abi.Double)), anyFloat, b.U64(1))
		}
	}
	a.result = func(entry kernel.Ptr) value.Value {
		total, isFloat := b.F64(0), b.Bool(!hasInts)
		if hasInts {
			total = ints.wideFloat(entry)
		}
		if hasFloats {
			total = total.Add(kernel.FromBits(floats.read(entry)))
		}
		if a.Func == typed.Avg {
			n := counted(entry)
			return value.Float(total.Div(n.F64())).OrNullIf(b.Bool(a.Var.Type.Nullable).And(n.Is(0)))
		}
		if hasInts && hasFloats {
			isFloat = anyFloat.read(entry).Is(1)
		}
		result := g.Var(a.Var.Type)
		b.IfElse(isFloat, func() { g.Set(result, value.Float(total)) }, func() {
			sum, fits := ints.wideInt(entry)
			g.FailIf(fits.Not(), abi.FaultOverflow, "a sum does not fit in INT64")
			g.Set(result, value.Int(sum))
		})
		return result
	}
}

func (m member) where(cond kernel.Bool) member {
	m.live = m.live.And(cond)
	return m
}

func wideProduct(x, y kernel.I64) []kernel.U64 {
	if one, ok := y.Const(); ok && one == 1 {
		return []kernel.U64{x.U64(), x.Shr(63).U64()}
	}
	return []kernel.U64{x.Mul(y).U64(), x.MulHigh(y).U64()}
}

// extreme is min and max. Where a word orders as the value does, that takes one atomic operation.
func (g *grouping) extreme(a *aggregate, arg value.Value) {
	if arg.Kind() >= abi.String && !arg.Interned {
		g.boxedExtreme(a, arg.Type)
		return
	}
	b := g.B
	op := map[typed.AggregateFunc]cellOp{typed.Min: least, typed.Max: greatest}[a.Func]
	best, found := g.newCell(op), g.newCell(greatest)
	// Flipping all but the sign of a negative float makes floats order as integers do. It is its own inverse.
	ordered := func(bits kernel.U64) kernel.U64 {
		if arg.Kind() == abi.Double {
			return bits.Xor(bits.I64().Shr(63).U64().Shr(1))
		}
		return bits
	}
	a.add = func(_ *pipeline.Pipe, m member) {
		v := m.inputs[0]
		if v.Kind() == abi.Double {
			v.Bits = kernel.Select(v.Float().IsNaN(), b.F64(math.NaN()).Bits(), v.Bits) // a positive one sorts last
		}
		g.contribute(m, best, ordered(v.Bits))
		g.contribute(m, found, b.U64(1))
	}
	a.result = func(entry kernel.Ptr) value.Value {
		if arg.Kind() == abi.Null {
			return g.Null(arg.Type)
		}
		v := value.Of(arg.Type, ordered(best.read(entry)))
		v.Interned = arg.Interned
		return v.OrNullIf(b.Bool(a.Var.Type.Nullable).And(found.read(entry).IsNot(1)))
	}
}

// boxedExtreme keeps the address of a sequence whose one item is the best value so far.
func (g *grouping) boxedExtreme(a *aggregate, t abi.Type) {
	b, best := g.B, g.newCell(owned)
	unbox := func(box kernel.U64) value.Value { return value.Seq{Addr: box}.Item(b.U32(0), t.NotNull()) }
	a.add = func(p *pipeline.Pipe, m member) {
		p.Lanes.Try(m.live, func(done *kernel.Label) {
			v, word, box := m.inputs[0].Present(), best.word(g.entries.Change(m.group), 0), b.U64(0).Var()
			b.Loop("improve", func(*kernel.Label) {
				held := word.Acquire().U64() // pairs with the fence below
				b.If(held.IsNot(0), func() {
					if order := g.Order(v, unbox(held)); a.Func == typed.Min {
						done.BreakUnless(order.Below(0))
					} else {
						done.BreakUnless(order.Above(0))
					}
				})
				b.If(box.Is(0), func() {
					box.Set(g.Kept(p, []value.Value{value.Of(abi.ListOf(t), g.SeqOf(v).Addr)})[0].Bits)
					b.Fence(kernel.Device) // pairs with the acquire above, which goes on to read the box
				})
				done.BreakIf(kernel.AtomicCAS(word, held, box).Eq(held))
			})
		})
	}
	a.result = func(entry kernel.Ptr) value.Value {
		box := best.read(entry)
		return g.Unless(box.Is(0), t, func() value.Value { return unbox(box) })
	}
}

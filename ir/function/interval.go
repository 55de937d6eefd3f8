package function

import (
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var intervals = family{
	"duration_interval": itself,
	"duration_string":   func(c Call) value.Value { return parseInterval(c.Env, c.Args[0].Str()).value(c.Env) },
	"duration_ints": func(c Call) value.Value {
		return interval{c.Args[0].Int(), c.Args[1].Int(), c.Args[2].Int(), c.Args[3].Int()}.carried(c.Env).value(c.Env)
	},
	"duration_floats": func(c Call) value.Value {
		return carryFractions(c.Env, c.Args[0].Float(), c.Args[1].Float(), c.Args[2].Float(), c.Args[3].Float(), false).value(c.Env)
	},
	"add_interval":            partwise("add_interval", add),
	"subtract_interval":       partwise("subtract_interval", subtract),
	"negate_interval":         func(c Call) value.Value { return oppositeOf(c.Env, c.Args[0]).value(c.Env) },
	"multiply_interval_float": multiplyInterval,
	"multiply_float_interval": swapped(multiplyInterval),
	"divide_interval_float":   divideInterval,
}

// An interval is the parts of an INTERVAL, in registers. Unless the repertoire has them, its nanoseconds are zero and
// no code looks at them.
type interval struct{ months, days, micros, nanos kernel.I64 }

func zeroInterval(b *kernel.Builder) interval {
	return interval{b.I64(0), b.I64(0), b.I64(0), b.I64(0)}
}

func (i *interval) parts(e *value.Env) []*kernel.I64 {
	if e.Repertoire.Nanos {
		return []*kernel.I64{&i.months, &i.days, &i.micros, &i.nanos}
	}
	i.nanos = e.B.I64(0)
	return []*kernel.I64{&i.months, &i.days, &i.micros}
}

func (i *interval) refs(e *value.Env) (refs kernel.Refs) {
	for _, part := range i.parts(e) {
		refs = append(refs, part)
	}
	return refs
}

func intervalOf(e *value.Env, v value.Value) interval {
	part := func(i uint32) kernel.I64 { return v.Seq().Item(e.B.U32(i), abi.Of(abi.Int64)).Int() }
	i := interval{part(0), part(1), part(2), e.B.I64(0)}
	if e.Repertoire.Nanos {
		i.nanos = i.nanos.Var()
		e.B.If(v.Seq().Len().Above(3), func() { i.nanos.Set(part(3)) })
	}
	return i
}

// carried takes nanoseconds of any size, and leaves them from 0 to 999.
func (i interval) carried(e *value.Env) interval {
	if !i.nanos.Is(0).IsTrue() {
		micros, nanos := value.FloorDivide(i.nanos, 1000)
		i.micros, i.nanos = add(e, i.micros, micros), nanos
	}
	return i
}

func oppositeOf(e *value.Env, v value.Value) interval {
	return intervalOf(e, v).each(e, func(part kernel.I64) kernel.I64 { return negate(e, part) })
}

func (i interval) each(e *value.Env, f func(part kernel.I64) kernel.I64) interval {
	for _, part := range i.parts(e) {
		*part = f(*part)
	}
	return i.carried(e)
}

func (i interval) combine(e *value.Env, other interval, f func(e *value.Env, x, y kernel.I64) kernel.I64) interval {
	for at, part := range i.parts(e) {
		*part = f(e, *part, *other.parts(e)[at])
	}
	return i.carried(e)
}

func (i interval) set(e *value.Env, to interval) {
	for at, part := range i.parts(e) {
		part.Set(*to.parts(e)[at])
	}
}

func (i interval) value(e *value.Env) value.Value {
	items := []value.Value{value.Int(i.months), value.Int(i.days), value.Int(i.micros)}
	whole := i.nanos.Is(0)
	if !whole.IsTrue() {
		items = append(items, value.Int(i.nanos))
	}
	s := e.SeqOf(items...)
	e.B.If(whole.And(e.B.Bool(len(items) > 3)), func() { s.SetLen(e.B.U32(3)) })
	return value.Of(abi.Of(abi.Interval), s.Addr)
}

func partwise(name string, combine func(e *value.Env, x, y kernel.I64) kernel.I64) implementation {
	return func(c Call) value.Value {
		e, first, second := c.Env, c.Args[0], c.Args[1]
		var result interval
		e.Routine(name, kernel.Refs{&first.Bits, &second.Bits}, result.refs(e), func(*kernel.Label) {
			result.set(e, intervalOf(e, first).combine(e, intervalOf(e, second), combine))
		})
		return result.value(e)
	}
}

// exactInFloat is the bound below which floats hold every integer.
const exactInFloat = 1 << (fractionBits + 1)

func multiplyInterval(c Call) value.Value {
	e, v, factor := c.Env, c.Args[0], c.Args[1].Float()
	var result interval
	e.Routine("multiply_interval", kernel.Refs{&v.Bits, &factor}, result.refs(e), func(*kernel.Label) {
		i := intervalOf(e, v)
		e.B.IfElse(factor.Trunc().Eq(factor).And(factor.Abs().Lt(e.B.F64(exactInFloat))), func() {
			result.set(e, i.each(e, func(part kernel.I64) kernel.I64 { return multiply(e, part, factor.I64()) }))
		}, func() { result.set(e, i.scaled(e, func(part kernel.F64) kernel.F64 { return part.Mul(factor) })) })
	})
	return result.value(e)
}

func divideInterval(c Call) value.Value {
	e, v, divisor := c.Env, c.Args[0], c.Args[1].Float()
	var result interval
	e.Routine("divide_interval", kernel.Refs{&v.Bits, &divisor}, result.refs(e), func(*kernel.Label) {
		e.FailIf(divisor.Eq(e.B.F64(0)), abi.FaultDivisionByZero, "division by zero")
		result.set(e, intervalOf(e, v).scaled(e, func(part kernel.F64) kernel.F64 { return part.Div(divisor) }))
	})
	return result.value(e)
}

const tooLongForFloats = "an interval that is computed with floats cannot have a part of 2^53 or more"

// scaled changes each part as a float, and fails unless all convert exactly.
func (i interval) scaled(e *value.Env, scale func(kernel.F64) kernel.F64) interval {
	largest := magnitude(i.months).Max(magnitude(i.days)).Max(magnitude(i.micros))
	e.FailIf(largest.Above(exactInFloat-1), abi.FaultUnsupported, tooLongForFloats)
	return carryFractions(e, scale(i.months.F64()), scale(i.days.F64()), scale(i.micros.F64()), scale(i.nanos.F64()), true)
}

// carryFractions moves the fraction of the months to the days, and that of the days to the microseconds. Those count
// as whole within half a nanosecond and the rounding error that the floats with fractions had. Beyond that they need
// nanoseconds, of which it takes the nearest or, if it truncates, the next towards zero.
func carryFractions(e *value.Env, months, days, micros, nanos kernel.F64, truncates bool) (result interval) {
	const halfNanosecond, mostNoise = 0.0005, 0.05
	b, args := e.B, kernel.Refs{&months, &days, &micros}
	if e.Repertoire.Nanos {
		args = append(args, &nanos)
	}
	name := "carry_fractions"
	if truncates = truncates && e.Repertoire.Nanos; truncates {
		name = "carry_and_truncate"
	}
	e.Routine(name, args, result.refs(e), func(*kernel.Label) {
		noise := b.F64(halfNanosecond)
		fraction := func(x kernel.F64, unitMicros float64) kernel.F64 {
			e.FailIf(isFinite(x).Not(), abi.FaultArgument, "a part of an interval is not a finite number")
			e.FailIf(x.Abs().Ge(b.F64(exactInFloat)), abi.FaultUnsupported, tooLongForFloats)
			rest := x.Sub(x.Trunc())
			noise = kernel.Select(rest.Eq(b.F64(0)), noise, x.Abs().MulAdd(b.F64(unitMicros*0x1p-52), noise))
			return rest
		}
		allDays := fraction(months, temporal.SecondsPerMonth*microsPerSecond).MulAdd(b.F64(temporal.SecondsPerMonth/86400.0), days)
		rest := fraction(allDays, microsPerDay).MulAdd(b.F64(microsPerDay), fraction(micros, 1))
		off := rest.Sub(rest.RoundEven())
		fine := off.Abs().Gt(noise).Or(off.Abs().Gt(b.F64(mostNoise)))
		whole := interval{months.I64(), allDays.I64(), micros.I64().Add(rest.RoundEven().I64()), b.I64(0)}
		if e.Repertoire.Nanos {
			fraction(nanos, 0)
			whole.nanos = kernel.Select(fine, off, b.F64(0)).MulAdd(b.F64(1000), nanos).RoundEven().I64()
			if truncates { // one that was rounded away from zero, by more than the error of the floats, goes back
				const leastError = 1e-6
				slack := noise.Sub(b.F64(halfNanosecond)).MulAdd(b.F64(1000), b.F64(leastError))
				sign := kernel.Select(nanos.MulAdd(b.F64(0.001), micros.Trunc().Add(rest)).Lt(b.F64(0)), b.F64(-1), b.F64(1))
				gained := whole.nanos.F64().Sub(off.MulAdd(b.F64(1000), nanos)).Mul(sign)
				whole.nanos = whole.nanos.Sub(kernel.Select(gained.Gt(slack), sign, b.F64(0)).I64())
			}
		} else {
			e.FailIf(fine, abi.FaultUnsupported, "an interval inside ANY cannot be scaled to a fraction of a microsecond")
		}
		result.set(e, whole.carried(e))
	})
	return result
}

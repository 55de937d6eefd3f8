package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var intervals = family{
	"duration_interval": itself,
	"duration_string":   func(c Call) value.Value { return parseInterval(c.Env, c.Args[0].Str()).value(c.Env) },
	"duration_ints": func(c Call) value.Value {
		return interval{c.Args[0].Int(), c.Args[1].Int(), c.Args[2].Int()}.value(c.Env)
	},
	"duration_floats": func(c Call) value.Value {
		return carryFractions(c.Env, c.Args[0].Float(), c.Args[1].Float(), c.Args[2].Float()).value(c.Env)
	},
	"add_interval":            partwise("add_interval", add),
	"subtract_interval":       partwise("subtract_interval", subtract),
	"negate_interval":         func(c Call) value.Value { return oppositeOf(c.Env, c.Args[0]).value(c.Env) },
	"multiply_interval_float": multiplyInterval,
	"multiply_float_interval": swapped(multiplyInterval),
	"divide_interval_float":   divideInterval,
}

// secondsPerMonth is the mean over the calendar's 400 years.
const secondsPerMonth = 2_629_746

const tooFine = "temporal values cannot hold a fraction of a microsecond"

// An interval is the parts of an INTERVAL, in registers.
type interval struct{ months, days, micros kernel.I64 }

func intervalOf(e *value.Env, v value.Value) interval {
	part := func(i uint32) kernel.I64 { return v.Seq().Item(e.B.U32(i), abi.Of(abi.Int64)).Int() }
	return interval{part(0), part(1), part(2)}
}

func oppositeOf(e *value.Env, v value.Value) interval {
	return intervalOf(e, v).each(func(part kernel.I64) kernel.I64 { return negate(e, part) })
}

func (i interval) each(f func(part kernel.I64) kernel.I64) interval {
	return interval{f(i.months), f(i.days), f(i.micros)}
}

func (i *interval) refs() kernel.Refs { return kernel.Refs{&i.months, &i.days, &i.micros} }

func (i interval) set(to interval) {
	i.months.Set(to.months)
	i.days.Set(to.days)
	i.micros.Set(to.micros)
}

func (i interval) value(e *value.Env) value.Value {
	return value.Of(abi.Of(abi.Interval), e.SeqOf(value.Int(i.months), value.Int(i.days), value.Int(i.micros)).Addr)
}

func partwise(name string, combine func(e *value.Env, x, y kernel.I64) kernel.I64) implementation {
	return func(c Call) value.Value {
		e, first, second := c.Env, c.Args[0], c.Args[1]
		var result interval
		e.Routine(name, kernel.Refs{&first.Bits, &second.Bits}, result.refs(), func(*kernel.Label) {
			x, y := intervalOf(e, first), intervalOf(e, second)
			result.set(interval{combine(e, x.months, y.months), combine(e, x.days, y.days), combine(e, x.micros, y.micros)})
		})
		return result.value(e)
	}
}

// exactInFloat is the bound below which floats hold every integer.
const exactInFloat = 1 << (fractionBits + 1)

func multiplyInterval(c Call) value.Value {
	e, v, factor := c.Env, c.Args[0], c.Args[1].Float()
	var result interval
	e.Routine("multiply_interval", kernel.Refs{&v.Bits, &factor}, result.refs(), func(*kernel.Label) {
		i := intervalOf(e, v)
		e.B.IfElse(factor.Trunc().Eq(factor).And(factor.Abs().Lt(e.B.F64(exactInFloat))), func() {
			result.set(i.each(func(part kernel.I64) kernel.I64 { return multiply(e, part, factor.I64()) }))
		}, func() {
			result.set(carryFractions(e, i.months.F64().Mul(factor), i.days.F64().Mul(factor), scaledTime(e, i).Mul(factor)))
		})
	})
	return result.value(e)
}

func divideInterval(c Call) value.Value {
	e, v, divisor := c.Env, c.Args[0], c.Args[1].Float()
	var result interval
	e.Routine("divide_interval", kernel.Refs{&v.Bits, &divisor}, result.refs(), func(*kernel.Label) {
		e.FailIf(divisor.Eq(e.B.F64(0)), abi.FaultDivisionByZero, "division by zero")
		i := intervalOf(e, v)
		result.set(carryFractions(e, i.months.F64().Div(divisor), i.days.F64().Div(divisor), scaledTime(e, i).Div(divisor)))
	})
	return result.value(e)
}

const tooLongForFloats = "an interval that is computed with floats cannot have a part of 2^53 or more"

// scaledTime returns the microseconds as a float, and fails unless all three parts convert exactly.
func scaledTime(e *value.Env, i interval) kernel.F64 {
	largest := magnitude(i.months).Max(magnitude(i.days)).Max(magnitude(i.micros))
	e.FailIf(largest.Above(exactInFloat-1), abi.FaultUnsupported, tooLongForFloats)
	return i.micros.F64()
}

// carryFractions moves the fraction of the months to the days, and that of the days to the microseconds. Those
// must then be whole, but for half a nanosecond and the rounding error that the floats with fractions had.
func carryFractions(e *value.Env, months, days, micros kernel.F64) (result interval) {
	const halfNanosecond, mostNoise = 0.0005, 0.05
	b := e.B
	e.Routine("carry_fractions", kernel.Refs{&months, &days, &micros}, result.refs(), func(*kernel.Label) {
		noise := b.F64(halfNanosecond)
		fraction := func(x kernel.F64, unitMicros float64) kernel.F64 {
			e.FailIf(isFinite(x).Not(), abi.FaultArgument, "a part of an interval is not a finite number")
			e.FailIf(x.Abs().Ge(b.F64(exactInFloat)), abi.FaultUnsupported, tooLongForFloats)
			rest := x.Sub(x.Trunc())
			noise = kernel.Select(rest.Eq(b.F64(0)), noise, x.Abs().MulAdd(b.F64(unitMicros*0x1p-52), noise))
			return rest
		}
		allDays := fraction(months, secondsPerMonth*microsPerSecond).MulAdd(b.F64(secondsPerMonth/86400.0), days)
		rest := fraction(allDays, microsPerDay).MulAdd(b.F64(microsPerDay), fraction(micros, 1))
		off := rest.Sub(rest.RoundEven()).Abs()
		e.FailIf(off.Gt(noise).Or(off.Gt(b.F64(mostNoise))), abi.FaultUnsupported, tooFine)
		result.set(interval{months.I64(), allDays.I64(), micros.I64().Add(rest.RoundEven().I64())})
	})
	return result
}

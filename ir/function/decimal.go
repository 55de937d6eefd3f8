package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Arithmetic on decimals is exact, and fails where a result has more than 38 digits. Only a quotient is rounded.

var decimals = join(
	exactOperator("add", addDecimals),
	exactOperator("subtract", func(e *value.Env, x, y value.Decimal) value.Decimal { return addDecimals(e, x, negated(e, y)) }),
	exactOperator("multiply", multiplyDecimals),
	exactOperator("divide", divideDecimals),
	exactOperator("modulo", decimalModulo),
	family{
		"negate_decimal": func(c Call) value.Value { return negated(c.Env, c.decimal(0)).Value() },
		"abs_decimal": func(c Call) value.Value {
			d := c.decimal(0)
			d.Digits = d.Digits.Abs()
			return d.Value()
		},
		"sign_decimal": func(c Call) value.Value {
			digits := c.decimal(0).Digits
			return value.Int(negatedIf(digits.IsNegative(), digits.IsZero().Not().U64().I64()))
		},
		"ceil_decimal":  func(c Call) value.Value { return roundDecimal(c, c.B.I64(0), c.B.U32(ifPositive)) },
		"floor_decimal": func(c Call) value.Value { return roundDecimal(c, c.B.I64(0), c.B.U32(ifNegative)) },
		"round_decimal": func(c Call) value.Value { return roundDecimal(c, c.B.I64(0), c.B.U32(halfCeiling)) },
		"round_decimal_int": func(c Call) value.Value {
			return roundDecimal(c, c.Args[1].Int(), defaultMode(c.Args[1].Int()))
		},
		"round_decimal_int_string": func(c Call) value.Value {
			return roundDecimal(c, c.Args[1].Int(), modeNamed(c.Env, c.Args[2].Str()))
		},
	},
)

// decimal reads an argument that is a DECIMAL or an INT64.
func (c Call) decimal(i int) value.Decimal { return c.DecimalOf(c.Args[i], c.Args[i].Kind()) }

func exactOperator(name string, operate func(e *value.Env, x, y value.Decimal) value.Decimal) family {
	implement := func(c Call) value.Value { return operate(c.Env, c.decimal(0), c.decimal(1)).Value() }
	return family{name + "_decimal": implement, name + "_decimal_int": implement, name + "_int_decimal": implement}
}

func tooManyDigitsIf(e *value.Env, cond kernel.Bool) {
	e.FailIf(cond, abi.FaultOverflow, "a DECIMAL has more than 38 digits")
}

// tooLong takes an unsigned number.
func tooLong(size value.Limbs) kernel.Bool { return size.Below(size.Power(abi.MaxPrecision)).Not() }

func negated(e *value.Env, d value.Decimal) value.Decimal {
	d.Digits = d.Digits.NegatedIf(e.B.Bool(true))
	return d
}

// aligned gives two decimals the scale of the finer.
func aligned(e *value.Env, x, y value.Decimal) (_, _ value.Decimal) {
	scale := x.Scale.Max(y.Scale)
	x, xOverflow := e.WithScale(x, scale)
	y, yOverflow := e.WithScale(y, scale)
	tooManyDigitsIf(e, xOverflow.Or(yOverflow))
	return x, y
}

func addDecimals(e *value.Env, x, y value.Decimal) value.Decimal {
	x, y = aligned(e, x, y)
	sum := value.Decimal{Digits: x.Digits.Add(y.Digits), Scale: x.Scale, Most: max(x.Most, y.Most) + 1}
	if sum.Most > abi.MaxPrecision {
		wrapped := sum.Digits[1].Xor(x.Digits[1]).And(sum.Digits[1].Xor(y.Digits[1])).I64().Below(0)
		tooManyDigitsIf(e, wrapped.Or(tooLong(sum.Digits.Abs())))
	}
	return sum
}

// product multiplies two limbs by two. What fits is right for signed numbers too.
func product(x, y value.Limbs) (_ value.Limbs, overflow kernel.Bool) {
	low, lowCarry := x.Times(y[0])
	high, highCarry := x.Times(y[1])
	top := low[1].Add(high[0])
	return value.Limbs{low[0], top}, lowCarry.Or(high[1]).Or(highCarry).IsNot(0).Or(top.Lt(high[0]))
}

func multiplyDecimals(e *value.Env, x, y value.Decimal) (result value.Decimal) {
	b := e.B
	if scale := x.Scale.Add(y.Scale); x.Most+y.Most <= abi.MaxPrecision && scale.Above(abi.MaxPrecision).IsFalse() {
		digits, _ := product(x.Digits, y.Digits)
		return value.Decimal{Digits: digits, Scale: scale, Most: x.Most + y.Most}
	}
	e.Routine("multiply_decimals", append(x.Refs(), y.Refs()...), result.Refs(), func(*kernel.Label) {
		// The product has up to four limbs. It gives up zeros at its end until it fits.
		zero, xSize, ySize := b.U64(0), x.Digits.Abs(), y.Digits.Abs()
		low, lowCarry := xSize.Times(ySize[0])
		high, highCarry := xSize.Times(ySize[1])
		size := append(low, lowCarry, zero).Add(value.Limbs{zero, high[0], high[1], highCarry}).Var()
		result.Scale.Set(x.Scale.Add(y.Scale))
		shorten(e, size, result.Scale)
		result.Digits.Set(size[:2].NegatedIf(x.Digits.IsNegative().Xor(y.Digits.IsNegative())))
	})
	return result
}

// shorten takes decimals that are zero off variables until they fit a DECIMAL, and fails if that is not enough.
func shorten(e *value.Env, size value.Limbs, scale kernel.I64) {
	e.B.Loop("shorten", func(loop *kernel.Label) {
		loop.BreakUnless(tooLong(size).Or(scale.Above(abi.MaxPrecision)))
		shorter, digit := size.OverTen()
		tooManyDigitsIf(e, digit.IsNot(0).Or(scale.Is(0)))
		size.Set(shorter)
		scale.Set(scale.Minus(1))
	})
}

// divideLimbs takes unsigned numbers of two limbs, of which the divisor is from 1 to 2^127.
func divideLimbs(e *value.Env, dividend, divisor value.Limbs) (quotient, rest value.Limbs) {
	b := e.B
	x, y := value.Limbs{dividend[0], dividend[1]}, value.Limbs{divisor[0], divisor[1]}
	quotient, rest = make(value.Limbs, 2), make(value.Limbs, 2)
	e.Routine("divide_limbs", append(x.Refs(), y.Refs()...), append(quotient.Refs(), rest.Refs()...), func(*kernel.Label) {
		b.IfElse(x[1].Or(y[1]).Is(0), func() {
			quotient[0].Set(x[0].Div(y[0]))
			rest[0].Set(x[0].Sub(quotient[0].Mul(y[0])))
		}, func() {
			// The dividend's bits leave the quotient at the top as the quotient's own come in.
			all, minusY := append(append(value.Limbs{}, quotient...), rest...), y.NegatedIf(b.Bool(true))
			quotient.Set(x)
			b.For("bit", b.U32(0), b.U32(128), func(kernel.U32, *kernel.Label) {
				all.Set(all.Add(all))
				b.If(rest.Below(y).Not(), func() {
					rest.Set(rest.Add(minusY))
					quotient[0].Set(quotient[0].Plus(1))
				})
			})
		})
	})
	return quotient, rest
}

// moreDecimals is how many a quotient may have beyond those of its operands.
const moreDecimals = 10

// divideDecimals gives at least the dividend's decimals, and more for as long as there is a remainder and room. It
// rounds the last half away from zero.
func divideDecimals(e *value.Env, x, y value.Decimal) (result value.Decimal) {
	b := e.B
	e.Routine("divide_decimals", append(x.Refs(), y.Refs()...), result.Refs(), func(*kernel.Label) {
		e.FailIf(y.Digits.IsZero(), abi.FaultDivisionByZero, "division by zero")
		divisor := y.Digits.Abs()
		minusDivisor := divisor.NegatedIf(b.Bool(true))
		size, rest := divideLimbs(e, x.Digits.Abs(), divisor)
		size, rest = size.Var(), rest.Var()
		most := x.Scale.Max(y.Scale).Plus(moreDecimals).Min(b.I64(abi.MaxPrecision))
		result.Scale.Set(x.Scale.Sub(y.Scale))
		b.Loop("digit", func(loop *kernel.Label) {
			full := size.Below(size.Power(abi.MaxPrecision - 1)).Not()
			tooManyDigitsIf(e, full.And(result.Scale.Below(0)))
			loop.BreakIf(full.Or(result.Scale.Ge(kernel.Select(rest.IsZero(), x.Scale, most))))
			// Ten times the remainder may not fit, so it is added up.
			longer, _ := size.Times(b.U64(10))
			size.Set(longer)
			tenfold := rest.Like(b.U64(0)).Var()
			b.For("add", b.U32(0), b.U32(10), func(kernel.U32, *kernel.Label) {
				tenfold.Set(tenfold.Add(rest))
				b.If(tenfold.Below(divisor).Not(), func() {
					tenfold.Set(tenfold.Add(minusDivisor))
					size.Set(size.Add(size.Like(b.U64(1))))
				})
			})
			rest.Set(tenfold)
			result.Scale.Set(result.Scale.Plus(1))
		})
		size.Set(size.Add(size.Like(rest.Add(rest).Below(divisor).Not().U64())))
		shorten(e, size, result.Scale)
		result.Digits.Set(size.NegatedIf(x.Digits.IsNegative().Xor(y.Digits.IsNegative())))
	})
	return result
}

func decimalModulo(e *value.Env, x, y value.Decimal) value.Decimal {
	e.FailIf(y.Digits.IsZero(), abi.FaultDivisionByZero, "division by zero")
	x, y = aligned(e, x, y)
	_, rest := divideLimbs(e, x.Digits.Abs(), y.Digits.Abs())
	x.Digits = rest.NegatedIf(x.Digits.IsNegative())
	return x
}

// roundDecimal leaves the first argument at most so many decimals.
func roundDecimal(c Call, places kernel.I64, mode kernel.U32) value.Value {
	e, b, d := c.Env, c.B, c.decimal(0)
	var result value.Decimal
	e.Routine("round_decimal", append(d.Refs(), &places, &mode), result.Refs(), func(*kernel.Label) {
		scale := places.Min(d.Scale).Max(b.I64(-abi.MaxPrecision - 1))
		kept, first, more := e.DropDigits(d.Digits.Abs(), d.Scale.Sub(scale))
		dropped := value.Sign(first.Times(2).Add(more.U64()), b.U64(10)).Plus(1).U32()
		up := roundsAway(mode, dropped, d.Digits.IsNegative(), kept[0]).Mul(first.IsNot(0).Or(more).U64())
		rounded := value.Decimal{Digits: kept.Add(kept.Like(up)), Scale: scale, Most: abi.MaxPrecision}
		rounded, overflow := e.WithScale(rounded, scale.Max(b.I64(0)))
		tooManyDigitsIf(e, overflow.Or(tooLong(rounded.Digits)))
		result.Digits.Set(rounded.Digits.NegatedIf(d.Digits.IsNegative()))
		result.Scale.Set(rounded.Scale)
	})
	return result.Value()
}

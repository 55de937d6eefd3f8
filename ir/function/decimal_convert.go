package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var decimalConversions = family{
	"to_decimal_decimal": itself,
	"to_decimal_int":     func(c Call) value.Value { return c.decimal(0).Value() },
	"to_decimal_float":   floatToDecimal,
	"to_decimal_string":  parseDecimal,
	"to_string_decimal":  formatDecimal,
	"to_integer_decimal": func(c Call) value.Value {
		d := c.decimal(0)
		whole, _ := c.Truncate(d, d.Scale)
		overflowIf(c.Env, whole.FitsWord().Not())
		return value.Int(whole[0].I64())
	},
}

// settle makes a DECIMAL of unsigned digits and a scale, which may be negative.
func settle(e *value.Env, size value.Limbs, scale kernel.I64, minus kernel.Bool, to value.Decimal) {
	tooManyDigitsIf(e, scale.Within(-abi.MaxPrecision, abi.MaxPrecision).Not())
	d, overflow := e.WithScale(value.Decimal{Digits: size, Scale: scale, Most: abi.MaxPrecision}, scale.Max(e.B.I64(0)))
	tooManyDigitsIf(e, overflow.Or(tooLong(d.Digits)))
	to.Digits.Set(d.Digits.NegatedIf(minus))
	to.Scale.Set(d.Scale)
}

func floatToDecimal(c Call) value.Value {
	e, x := c.Env, c.Args[0].Float()
	var result value.Decimal
	e.Routine("float_to_decimal", kernel.Refs{&x}, result.Refs(), func(done *kernel.Label) {
		done.BreakIf(x.Eq(x.Like(0)))
		e.FailIf(isFinite(x).Not(), abi.FaultOverflow, "a float is not in the range of decimals")
		digits, power := shortestDecimal(e, x)
		settle(e, value.Limbs{digits, e.B.U64(0)}, power.I64().Neg(), hasMinus(x), result)
	})
	return result.Value()
}

func parseDecimal(c Call) value.Value {
	e, b, s := c.Env, c.B, c.Args[0].Str()
	var result value.Decimal
	var valid kernel.Bool
	e.Routine("parse_decimal", kernel.Refs{&s.Addr}, append(result.Refs(), &valid), func(done *kernel.Label) {
		n := scanNumeral(e, s)
		valid.Set(n.valid)
		done.BreakUnless(n.valid)
		size, scale := result.Digits.Var(), n.point.Neg().Var()
		n.eachDigit(s, func(digit kernel.U32, _ *kernel.Label) {
			b.IfElse(size.Below(size.Power(abi.MaxPrecision-1)).And(scale.Below(abi.MaxPrecision)), func() {
				longer, _ := size.Times(b.U64(10))
				size.Set(longer.Add(size.Like(digit.U64())))
				scale.Set(scale.Plus(1))
			}, func() { tooManyDigitsIf(e, digit.IsNot(0)) })
		})
		b.If(size.IsZero(), func() { scale.Set(scale.Max(b.I64(0)).Min(b.I64(abi.MaxPrecision))) })
		settle(e, size, scale, n.minus, result)
	})
	return result.Value().OrNullIf(valid.Not())
}

func formatDecimal(c Call) value.Value {
	b, d := c.B, c.decimal(0)
	return makeText(c.Env, "format_decimal", d.Refs(), func() kernel.U64 {
		w := newWriter(c.Env, b.U64(uint64(len("-0.")+abi.MaxPrecision)))
		b.If(d.Digits.IsNegative(), func() { w.literal("-") })
		// The digits come from the last, and are turned round afterwards.
		start, rest, decimals := w.length.Fixed(), d.Digits.Abs().Var(), d.Scale.Var()
		b.Loop("digit", func(loop *kernel.Label) {
			shorter, digit := rest.OverTen()
			w.byte(digit.U32().Plus('0'))
			rest.Set(shorter)
			decimals.Set(decimals.Minus(1))
			b.If(decimals.Is(0), func() { w.literal(".") })
			loop.BreakIf(decimals.Below(0).And(rest.IsZero()))
		})
		b.For("swap", b.U32(0), w.length.Sub(start).Shr(1), func(i kernel.U32, _ *kernel.Label) {
			left, right := w.text.Bytes().Index(start.Add(i), 1), w.text.Bytes().Index(w.length.Sub(i).Minus(1), 1)
			first, last := left.U8(), right.U8()
			left.StoreU8(last)
			right.StoreU8(first)
		})
		return w.finish()
	})
}

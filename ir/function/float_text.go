package function

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// Floats go to and from decimal by exact arithmetic on naturals, which needs no table of powers.

const (
	fractionBits = 52
	signBit      = 1 << 63
	infinityBits = 0x7ff << fractionBits
	exponentBias = 1023
	// leastExponent is that of the smallest float, 2^-1074.
	leastExponent = 1 - exponentBias - fractionBits
	// shortBits holds 64 bits times 5^345, which is the most that a float or its shortest decimal needs.
	shortBits = 896
)

// decompose returns the magnitude of a finite x as mantissa * 2^exponent.
func decompose(x kernel.F64) (mantissa kernel.U64, exponent kernel.I32) {
	bits := x.Bits().Mask(signBit - 1)
	above := bits.Shr(fractionBits).Max(bits.Like(1)).Minus(1)
	return bits.Sub(above.Shl(fractionBits)), above.I32().Plus(leastExponent)
}

func isFinite(x kernel.F64) kernel.Bool { return x.Bits().Mask(infinityBits).IsNot(infinityBits) }

func hasMinus(x kernel.F64) kernel.Bool { return x.Bits().I64().Below(0) }

// signedLike negates x where the sign of model is minus.
func signedLike(x, model kernel.F64) kernel.F64 {
	return kernel.FromBits(x.Bits().Xor(model.Bits().Mask(signBit)))
}

// roundToEven rounds a quotient, given the remainder, half the divisor, and whether the dividend had lost a fraction.
func roundToEven(quotient, remainder, half kernel.U64, inexact kernel.Bool) kernel.U64 {
	return quotient.Add(remainder.Add(quotient.Or(inexact.U64()).Mask(1)).Gt(half).U64())
}

// shortestDecimal returns the fewest digits such that digits * 10^power reads back as the magnitude of x, which is
// finite and not zero. Of several such, it takes the nearest.
func shortestDecimal(e *value.Env, x kernel.F64) (digits kernel.U64, power kernel.I32) {
	b := e.B
	e.Routine("shortest_decimal", kernel.Refs{&x}, kernel.Refs{&digits, &power}, func(*kernel.Label) {
		// In quarters of the last place, what reads back as x reaches 2 to either side, but only 1 down from a
		// power of two. The ends belong to x if it is even.
		mantissa, exponent := decompose(x)
		narrow := mantissa.Is(1 << fractionBits).And(exponent.IsNot(leastExponent))
		odd := mantissa.Mask(1).IsNot(0)
		twos := exponent.Minus(2)
		// This makes a quarter worth from 10 to 100 units. The fraction is log10(2), near enough for all floats.
		power.Set(twos.Times(315653).Shr(20).Minus(1))

		n := newNatural(b, shortBits)
		low, middle, high := b.U64(0).Var(), b.U64(0).Var(), b.U64(0).Var()
		inexact := b.Bool(false).Var()
		b.For("point", b.U32(0), b.U32(3), func(i kernel.U32, _ *kernel.Label) {
			n.set(mantissa.Times(4).Add(i.Times(2).Max(narrow.U32()).U64()).Minus(2))
			whole, rest := n.scale(twos.Sub(power), power.Neg())
			b.Switch(i, 3, func(point int) {
				switch point {
				case 0:
					low.Set(whole.Add(rest.Or(odd).U64()))
				case 1:
					middle.Set(whole)
					inexact.Set(rest)
				default:
					high.Set(whole.Sub(rest.Not().And(odd).U64()))
				}
			})
		})

		unit := b.U64(1).Var()
		b.Loop("shorten", func(loop *kernel.Label) {
			shorterLow, shorterHigh := low.Plus(9).Over(10), high.Over(10)
			loop.BreakIf(shorterLow.Gt(shorterHigh))
			low.Set(shorterLow)
			high.Set(shorterHigh)
			unit.Set(unit.Times(10))
			power.Set(power.Plus(1))
		})
		quotient := middle.Div(unit)
		digits.Set(roundToEven(quotient, middle.Sub(quotient.Mul(unit)), unit.Shr(1), inexact).Max(low).Min(high))
	})
	return digits, power
}

// nearestFloat rounds n * 10^power. The n is not zero, and where truncated holds it stands for a little more.
func nearestFloat(n natural, power kernel.I32, truncated kernel.Bool) kernel.F64 {
	b := n.b
	// Scaling by 2^-exponent leaves about 60 bits. The fraction is log2(10).
	exponent := n.bitLength().I32().Add(power.Times(217706).Shr(16)).Minus(60)
	whole, inexact := n.scale(power.Sub(exponent), power)
	lastPlace := exponent.Plus(63 - fractionBits).Sub(whole.LeadingZeros().I32()).Max(b.I32(leastExponent))
	dropped := lastPlace.Sub(exponent).Min(b.I32(63)).U32()
	kept := whole.ShiftRight(dropped)
	half := b.U64(1).ShiftLeft(dropped.Minus(1))
	mantissa := roundToEven(kept, whole.Sub(kept.ShiftLeft(dropped)), half, inexact.Or(truncated))
	// The leading bit of the mantissa adds to the exponent, and so does a carry from rounding.
	bits := lastPlace.Minus(leastExponent).U64().Shl(fractionBits).Add(mantissa)
	return kernel.FromBits(bits.Min(b.U64(infinityBits)))
}

// formatFloat formats a float as results do: with a point, or with an exponent if it is below 1e-6 or from 1e21 up.
func formatFloat(c Call) value.Value {
	const longest = len("-0.0000012345678901234567")
	b, x := c.B, c.Args[0].Float()
	return makeText(c.Env, "format_float", kernel.Refs{&x}, func() kernel.U64 {
		w := newWriter(c.Env, b.U64(uint64(longest)))
		b.If(hasMinus(x).And(x.Eq(x)), func() { w.literal("-") })
		b.IfElse(isFinite(x).And(x.Ne(b.F64(0))), func() { w.decimal(shortestDecimal(c.Env, x)) }, func() {
			word := kernel.Select(x.Abs().Eq(b.F64(math.Inf(1))), c.Text("Infinity").Addr, c.Text("0.0").Addr)
			name := value.Str{Addr: kernel.Select(x.IsNaN(), c.Text("NaN").Addr, word)}
			w.copy(name, b.U32(0), name.Len())
		})
		return w.finish()
	})
}

// decimal appends digits * 10^power.
func (w writer) decimal(digits kernel.U64, power kernel.I32) {
	b := w.e.B
	count := digitCount(digits).I32()
	leading := count.Add(power).Minus(1)
	plain := leading.Within(-6, 20)
	decimals := kernel.Select(plain, power.Neg(), count.Minus(1))
	w.digits(digits, decimals.Plus(1).Max(count).U32())
	b.If(decimals.Above(0), func() {
		b.For("shift", b.U32(0), decimals.U32(), func(i kernel.U32, _ *kernel.Label) {
			at := w.length.Sub(i)
			w.text.Bytes().Index(at, 1).StoreU8(w.text.Byte(at.Minus(1)))
		})
		w.text.Bytes().Index(w.length.Sub(decimals.U32()), 1).StoreU8(b.U32('.'))
		w.length.Set(w.length.Plus(1))
	})
	b.IfElse(plain, func() {
		b.If(decimals.Below(1), func() {
			w.digits(b.U64(0), power.U32())
			w.literal(".0")
		})
	}, func() {
		w.literal("e")
		w.integer(leading.I64())
	})
}

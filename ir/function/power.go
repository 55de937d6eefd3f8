package function

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

var powers = family{
	"exp_float": ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 { return exponential(e, widen(x)) }),
	"log_float": ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 { return logarithm(e, x).high }),
	"log10_float": ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 {
		natural := logarithm(e, x)
		return kernel.Select(isFinite(natural.high), natural.mul(wideLog10E(e.B)).round(), natural.high)
	}),
	"power_float": ofFloats(power),
}

// timesPowerOfTwo takes two steps, so that the exponent may be up to twice that of any float.
func timesPowerOfTwo(x kernel.F64, exponent kernel.I32) kernel.F64 {
	factor := func(n kernel.I32) kernel.F64 { return kernel.FromBits(n.Plus(exponentBias).U64().Shl(fractionBits)) }
	half := exponent.Shr(1)
	return x.Mul(factor(half)).Mul(factor(exponent.Sub(half)))
}

func exponential(e *value.Env, x wide) (result kernel.F64) {
	const beyondAllFloats = 750
	b := e.B
	e.Routine("exponential", kernel.Refs{&x.high, &x.low}, kernel.Refs{&result}, func(done *kernel.Label) {
		result.Set(kernel.Select(x.high.Lt(b.F64(0)), b.F64(0), x.high.Mul(b.F64(math.Inf(1)))))
		done.BreakUnless(x.high.Abs().Lt(b.F64(beyondAllFloats)))
		// x is twos*ln(2) + rest. The first difference cancels enough bits to be exact.
		twos, ln2 := x.high.Mul(b.F64(math.Log2E)).RoundEven(), wideLn2(b)
		rest := exactSum(twos.Neg().MulAdd(ln2.high, x.high), twos.Neg().MulAdd(ln2.low, x.low))
		result.Set(timesPowerOfTwo(rest.series(16, 3, factorial).high, twos.I64().I32()))
	})
	return result
}

// logarithm is good to about 68 bits, since a power multiplies its error by up to 2^10. Its high part is rounded.
func logarithm(e *value.Env, x kernel.F64) (result wide) {
	b := e.B
	e.Routine("logarithm", kernel.Refs{&x}, kernel.Refs{&result.high, &result.low}, func(done *kernel.Label) {
		zero, one := b.F64(0), b.F64(1)
		result.high.Set(kernel.Select(x.Eq(zero), b.F64(math.Inf(-1)), kernel.Select(x.Lt(zero), b.F64(math.NaN()), x)))
		done.BreakUnless(x.Gt(zero).And(isFinite(x)))
		// x is m * 2^twos with m between √½ and √2, and ln(m) is twice the inverse hyperbolic tangent of s.
		mantissa, exponent := decompose(x)
		bits := mantissa.F64().Bits()
		shift := bits.Minus(math.Float64bits(math.Sqrt2 / 2)).Shr(fractionBits)
		m := kernel.FromBits(bits.Sub(shift.Shl(fractionBits)))
		twos := exponent.Add(shift.I32()).F64()
		s := widen(m.Sub(one)).div(exactSum(m, one))
		small := s.mul(s).series(14, 3, func(i int) float64 { return oddNumber(i) / 2 }).mul(s)
		result.set(widen(twos).mul(wideLn2(b)).add(small))
	})
	return result
}

// power has the special cases of IEEE 754.
func power(e *value.Env, x, y kernel.F64) (result kernel.F64) {
	b := e.B
	if y.Bits().Is(math.Float64bits(2)).IsTrue() {
		return x.Mul(x)
	}
	e.Routine("power", kernel.Refs{&x, &y}, kernel.Refs{&result}, func(done *kernel.Label) {
		zero, one := b.F64(0), b.F64(1)
		result.Set(one)
		done.BreakIf(y.Eq(zero).Or(x.Eq(one)).Or(x.Eq(b.F64(-1)).And(y.Abs().Eq(b.F64(math.Inf(1))))))
		size := exponential(e, logarithm(e, x.Abs()).mul(widen(y)))
		whole, half := y.Trunc().Eq(y), y.Mul(b.F64(0.5))
		signed := kernel.Select(whole.And(half.Trunc().Ne(half)), signedLike(size, x), size)
		result.Set(kernel.Select(x.Lt(zero).And(isFinite(x)).And(whole.Not()), b.F64(math.NaN()), signed))
	})
	return result
}

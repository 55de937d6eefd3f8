package function

import (
	"encoding/binary"
	"math"
	"math/big"
	"sync"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

var trigonometry = family{
	"sin_float": ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 {
		sin, _ := sinCos(e, x.Abs())
		return signedLike(sin.round(), x)
	}),
	"cos_float": ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 {
		_, cos := sinCos(e, x.Abs())
		return cos.round()
	}),
	"tan_float": ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 {
		sin, cos := sinCos(e, x.Abs())
		return signedLike(sin.div(cos).round(), x)
	}),
	"asin_float":  ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 { return angleOf(e, widen(x), otherLeg(e, x)) }),
	"acos_float":  ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 { return angleOf(e, otherLeg(e, x), widen(x)) }),
	"atan_float":  ofFloat(func(e *value.Env, x kernel.F64) kernel.F64 { return angleOf(e, widen(x), widen(x.Like(1))) }),
	"atan2_float": ofFloats(func(e *value.Env, y, x kernel.F64) kernel.F64 { return angleOf(e, widen(y), widen(x)) }),
}

// sinCos takes an angle without a sign.
func sinCos(e *value.Env, x kernel.F64) (sin, cos wide) {
	b := e.B
	e.Routine("sin_cos", kernel.Refs{&x}, kernel.Refs{&sin.high, &sin.low, &cos.high, &cos.low}, func(*kernel.Label) {
		rest, quadrant := widen(kernel.Select(isFinite(x), x, b.F64(math.NaN()))).variable(), b.U32(0).Var()
		b.If(rest.high.Gt(b.F64(math.Pi/4)), func() {
			quarters, fraction := quarterTurns(x)
			quadrant.Set(quarters)
			rest.set(fraction.mul(widePi(b, 0.5)))
		})
		square := rest.mul(rest).neg()
		s := square.series(10, 2, func(i int) float64 { return factorial(2*i + 1) }).mul(rest)
		c := square.series(10, 2, func(i int) float64 { return factorial(2 * i) })
		odd, opposite := quadrant.Mask(1).IsNot(0), quadrant.Above(1)
		s, c = selectWide(odd, c, s), selectWide(odd, s.neg(), c)
		sin.set(selectWide(opposite, s.neg(), s))
		cos.set(selectWide(opposite, c.neg(), c))
	})
	return sin, cos
}

// quarterTurns divides an angle above π/4 by π/2, by the method of Payne and Hanek. It returns the nearest whole
// number modulo 4, and the rest. No float is within 2^-62 of a whole number, so 128 bits leave enough.
func quarterTurns(x kernel.F64) (quarters kernel.U32, fraction wide) {
	b := x.Bits().Builder()
	mantissa, exponent := decompose(x)
	// The bits of 1/2π before this one give only whole turns, and those 192 places later give too little to matter.
	first := exponent.Plus(64).U32()
	words, shift := b.Data("turns", turnsPerRadian()).Index(first.Shr(6), 8), first.Mask(63)
	window := func(i int) kernel.U64 {
		return words.Plus(8 * i).U64().ShiftLeft(shift).Or(words.Plus(8*i + 8).U64().ShiftRight(b.U32(64).Sub(shift)))
	}
	middle := window(1)
	carried := mantissa.MulHigh(window(2))
	low := mantissa.Mul(middle).Add(carried)
	high := mantissa.Mul(window(0)).Add(mantissa.MulHigh(middle)).Add(low.Lt(carried).U64())

	// Below the top two bits of high is the signed rest, which goes into floats 53 bits at a time.
	upper := high.Shl(2).I64().Shr(11).F64().Mul(b.F64(0x1p-53))
	between := high.Mask(1<<9 - 1).Shl(44).Or(low.Shr(20)).F64().Mul(b.F64(0x1p-106))
	lower := low.Mask(1<<20 - 1).F64().Mul(b.F64(0x1p-126))
	return high.Plus(1 << 61).Shr(62).U32(), exactSum(upper, between).add(widen(lower))
}

// turnsPerRadian is 1/2π in 64-bit words, from the whole part, which is zero, down.
var turnsPerRadian = sync.OnceValue(func() (table []byte) {
	const words, precision = 20, 64 * 21
	// arccotangent sums the series for atan(1/n), scaled by 2^precision.
	arccotangent := func(n int64) *big.Int {
		sum, term := new(big.Int), new(big.Int).Lsh(big.NewInt(1), precision)
		term.Quo(term, big.NewInt(n))
		for odd := int64(1); term.Sign() != 0; odd += 2 {
			sum.Add(sum, new(big.Int).Quo(term, big.NewInt(odd)))
			term.Quo(term, big.NewInt(-n*n))
		}
		return sum
	}
	// Machin: π/4 = 4 atan(1/5) - atan(1/239).
	turn := new(big.Int).Lsh(arccotangent(5), 2)
	turn.Lsh(turn.Sub(turn, arccotangent(239)), 3)
	inverse := new(big.Int).Lsh(big.NewInt(1), precision+64*(words-1))
	bytes := inverse.Quo(inverse, turn).FillBytes(make([]byte, 8*words))
	for i := range words {
		table = binary.LittleEndian.AppendUint64(table, binary.BigEndian.Uint64(bytes[8*i:]))
	}
	return table
})

// otherLeg is √(1 - x²).
func otherLeg(e *value.Env, x kernel.F64) (leg wide) {
	e.Routine("other_leg", kernel.Refs{&x}, kernel.Refs{&leg.high, &leg.low}, func(*kernel.Label) {
		leg.set(widen(x.Like(1)).add(exactProduct(x, x).neg()).sqrt())
	})
	return leg
}

// angleOf is atan2, with the special cases of IEEE 754. Only a coordinate that is positive may have a low part.
func angleOf(e *value.Env, y, x wide) (result kernel.F64) {
	b := e.B
	e.Routine("angle_of", kernel.Refs{&y.high, &y.low, &x.high, &x.low}, kernel.Refs{&result}, func(done *kernel.Label) {
		result.Set(b.F64(math.NaN()))
		done.BreakIf(x.high.IsNaN().Or(y.high.IsNaN()))
		zero, one := b.F64(0), widen(b.F64(1))
		across, up := wide{x.high.Abs(), x.low}, wide{y.high.Abs(), y.low}
		steep := up.high.Gt(across.high)
		short, long := selectWide(steep, across, up), selectWide(steep, up, across)

		slope := widen(kernel.Select(isFinite(short.high), zero, one.high)).variable()
		b.If(isFinite(long.high).And(long.high.Ne(zero)), func() { slope.set(short.div(long)) })
		// Measuring from the diagonal keeps the slope below tan(π/8), where the series is short.
		angle := widen(zero).variable()
		b.If(slope.high.Gt(b.F64(math.Sqrt2-1)), func() {
			slope.set(slope.add(one.neg()).div(slope.add(one)))
			angle.set(widePi(b, 0.25))
		})
		angle.set(angle.add(slope.mul(slope).neg().series(23, 2, oddNumber).mul(slope)))
		b.If(steep, func() { angle.set(widePi(b, 0.5).add(angle.neg())) })
		b.If(hasMinus(x.high), func() { angle.set(widePi(b, 1).add(angle.neg())) })
		result.Set(signedLike(angle.high, y.high))
	})
	return result
}

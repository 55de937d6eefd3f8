package function

import (
	"encoding/binary"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Sum is how values of several words add up in any order. Each value gives some integers, its terms. An aggregate adds
// each term up apart, in two limbs, so that nothing overflows on the way and only the total is checked.
type Sum struct {
	Terms []kernel.I64
	// Greatest, for a decimal whose scale is not a constant, is that scale. The aggregate keeps the greatest.
	Greatest []kernel.I64
	// Total takes the sums of the terms and the greatest, in that order. With a count, which is positive, it is the mean.
	Total func(sums []value.Limbs, greatest []kernel.I64, count *kernel.I64) value.Value
}

// SumOfDecimals takes a decimal, whose terms are its limbs. If scales may differ, all go to the finest that there is.
func SumOfDecimals(e *value.Env, d value.Decimal) (s Sum) {
	b, limbs := e.B, d.Digits
	scale, fixed := d.Scale.Const()
	switch {
	case !fixed:
		var powers []byte
		for power := uint64(1); len(powers) <= 8*abi.MaxPrecision/2; power *= 10 {
			powers = binary.LittleEndian.AppendUint64(powers, power)
		}
		more := b.I64(abi.MaxPrecision).Sub(d.Scale).U32()
		limbs = d.Digits.Abs()
		for _, part := range []kernel.U32{more.Shr(1), more.Sub(more.Shr(1))} {
			var carry kernel.U64
			limbs, carry = limbs.Times(b.Data("tens", powers).Index(part, 8).U64())
			limbs = append(limbs, carry)
		}
		limbs, s.Greatest = limbs.NegatedIf(d.Digits.IsNegative()), []kernel.I64{d.Scale}
	case d.Most <= abi.PackedPrecision:
		limbs = limbs[:1]
	}
	// A limb whose top bit is set counts as negative, and the next makes up for that.
	carry := b.U64(0)
	for _, limb := range limbs {
		term := limb.Add(carry)
		s.Terms, carry = append(s.Terms, term.I64()), term.Shr(63).Or(term.Lt(carry).U64())
	}
	s.Total = func(sums []value.Limbs, greatest []kernel.I64, count *kernel.I64) value.Value {
		all := make(value.Limbs, len(sums)+1).Like(b.U64(0))
		for i, sum := range sums {
			shifted := all.Like(b.U64(0))
			for at := i; at < len(shifted); at++ {
				shifted[at] = sum[1].I64().Shr(63).U64()
			}
			copy(shifted[i:], sum)
			all = all.Add(shifted)
		}
		size, scale := all.Abs(), b.I64(scale)
		if !fixed {
			scale = greatest[0].Max(b.I64(0))
			size, _, _ = e.DropDigits(size, b.I64(abi.MaxPrecision).Sub(scale))
		}
		size, scale = size.Var(), scale.Var()
		shorten(e, size, scale)
		total := value.Decimal{Digits: size[:2].NegatedIf(all.IsNegative()), Scale: scale, Most: abi.MaxPrecision}
		if count != nil {
			total = divideDecimals(e, total, e.DecimalOf(value.Int(*count), abi.Int64))
		}
		return total.Value()
	}
	return s
}

// SumOfIntervals takes an interval, whose terms are its parts.
func SumOfIntervals(e *value.Env, v value.Value) (s Sum) {
	b, i := e.B, intervalOf(e, v)
	for _, part := range i.parts(e) {
		s.Terms = append(s.Terms, *part)
	}
	s.Total = func(sums []value.Limbs, _ []kernel.I64, count *kernel.I64) value.Value {
		whole, fractions := zeroInterval(b), []kernel.F64{b.F64(0), b.F64(0), b.F64(0), b.F64(0)}
		for at, part := range whole.parts(e) {
			sum := sums[at]
			if minus := sum.IsNegative(); count != nil {
				quotient, rest := divideLimbs(e, sum.Abs(), sum.Like(count.U64()))
				sum, fractions[at] = quotient.NegatedIf(minus), negatedIf(minus, rest[0].I64()).F64().Div(count.F64())
			}
			e.FailIf(sum.FitsWord().Not(), abi.FaultOverflow, "a sum does not fit in INTERVAL")
			*part = sum[0].I64()
		}
		if count != nil {
			whole = whole.combine(e, carryFractions(e, fractions[0], fractions[1], fractions[2], fractions[3], false), add)
		}
		return whole.carried(e).value(e)
	}
	return s
}

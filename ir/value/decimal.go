package value

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Decimal is a DECIMAL in registers: two limbs of digits, in two's complement, and how many of them are decimals.
type Decimal struct {
	Digits Limbs
	Scale  kernel.I64
	// Most bounds the number of digits, which saves checks for overflow.
	Most int
}

// digitsOfInt64 is the most that an integer has.
const digitsOfInt64 = 19

// DecimalOf reads a value that is known to be of a kind, which is DECIMAL or INT64.
func (e *Env) DecimalOf(v Value, kind abi.Kind) Decimal {
	if kind == abi.Int64 {
		d := Decimal{Limbs{v.Bits, v.Int().Shr(63).U64()}, e.B.I64(0), digitsOfInt64}
		if n, ok := v.Int().Const(); ok {
			d.Most = len(fmt.Sprint(n))
		}
		return d
	}
	words := e.Words(v, abi.Decimal)
	d := Decimal{Limbs{words[1].U64(), words[0].U64()}, words[2], abi.MaxPrecision}
	switch u := v.unboxed; {
	case u == nil:
	case u.packed != nil && u.packed.Kind == abi.Uint64:
		d.Most = digitsOfInt64 + 1
	case u.packed != nil:
		d.Most = u.packed.Precision
	case u.digits > 0:
		d.Most = u.digits
	}
	return d
}

// DecimalOrZero reads a value of any kind. It gives zero for null, unless that is unboxed, and for what is neither a
// DECIMAL nor an INT64.
func (e *Env) DecimalOrZero(v Value) Decimal {
	if v.unboxed != nil {
		return e.DecimalOf(v, abi.Decimal)
	}
	d := Decimal{Limbs{e.B.U64(0), e.B.U64(0)}.Var(), e.B.I64(0).Var(), abi.MaxPrecision}
	for _, kind := range []abi.Kind{abi.Decimal, abi.Int64} {
		e.B.If(v.Is(kind), func() {
			found := e.DecimalOf(v, kind)
			d.Digits.Set(found.Digits)
			d.Scale.Set(found.Scale)
		})
	}
	return d
}

// Value returns the decimal unboxed.
func (d Decimal) Value() Value {
	v := Composite(abi.Decimal, d.Digits[1].I64(), d.Digits[0].I64(), d.Scale)
	v.unboxed.digits = min(d.Most, abi.MaxPrecision)
	return v
}

// Refs lets a routine take or give a decimal, of which it then knows no bound. It replaces the limbs by a copy.
func (d *Decimal) Refs() kernel.Refs {
	limbs := make(Limbs, 2)
	copy(limbs, d.Digits)
	d.Digits, d.Most = limbs, abi.MaxPrecision
	return append(limbs.Refs(), &d.Scale)
}

// WithScale gives a decimal as many decimals or more. Where its digits then pass 127 bits, they stop at that bound.
func (e *Env) WithScale(d Decimal, scale kernel.I64) (_ Decimal, overflow kernel.Bool) {
	b, more := e.B, scale.Sub(d.Scale)
	if n, ok := more.Const(); ok && (n == 0 || n <= digitsOfInt64 && d.Most+int(n) <= abi.MaxPrecision) {
		if n > 0 {
			d.Digits, _ = d.Digits.Times(Limbs{b.U64(0)}.Power(int(n))[0])
		}
		return Decimal{d.Digits, scale, d.Most + int(n)}, b.Bool(false)
	}
	digits, scaled := slices.Clone(d.Digits), make(Limbs, 2)
	e.Routine("add_decimals", append(digits.Refs(), &more), append(scaled.Refs(), &overflow), func(done *kernel.Label) {
		scaled.Set(digits)
		done.BreakIf(more.Is(0))
		size := digits.Abs().Var()
		b.For("digit", b.U32(0), more.U32(), func(_ kernel.U32, loop *kernel.Label) {
			longer, carry := size.Times(b.U64(10))
			size.Set(longer)
			overflow.Set(carry.IsNot(0).Or(longer.IsNegative()))
			loop.BreakIf(overflow)
		})
		b.If(overflow, func() { size.Set(Limbs{b.U64(math.MaxUint64), b.U64(math.MaxInt64)}) })
		scaled.Set(size.NegatedIf(digits.IsNegative()))
	})
	return Decimal{scaled, scale, abi.MaxPrecision + 1}, overflow
}

// DropDigits divides an unsigned number by a power of ten. It returns the highest of the digits that go, and whether
// any below that is not zero.
func (e *Env) DropDigits(size Limbs, count kernel.I64) (kept Limbs, first kernel.U64, more kernel.Bool) {
	if count.Is(0).IsTrue() {
		return size, e.B.U64(0), e.B.Bool(false)
	}
	size, kept = slices.Clone(size), make(Limbs, len(size))
	e.Routine(fmt.Sprint("drop_digits", len(size)), append(size.Refs(), &count), append(kept.Refs(), &first, &more), func(*kernel.Label) {
		kept.Set(size)
		e.B.For("digit", e.B.U32(0), count.U32(), func(kernel.U32, *kernel.Label) {
			shorter, digit := kept.OverTen()
			more.Set(more.Or(first.IsNot(0)))
			first.Set(digit)
			kept.Set(shorter)
		})
	})
	return kept, first, more
}

// Truncate returns the digits of a decimal without its last so many, and whether those are all zero.
func (e *Env) Truncate(d Decimal, count kernel.I64) (digits Limbs, exact kernel.Bool) {
	if count.Is(0).IsTrue() {
		return d.Digits, e.B.Bool(true)
	}
	kept, first, more := e.DropDigits(d.Digits.Abs(), count)
	return kept.NegatedIf(d.Digits.IsNegative()), first.Is(0).And(more.Not())
}

// FitsWord holds where two signed limbs are an INT64.
func (x Limbs) FitsWord() kernel.Bool { return x[0].I64().Shr(63).U64().Eq(x[1]) }

// exactInteger returns the INT64 that a decimal equals, where there is one.
func (e *Env) exactInteger(d Decimal) (whole kernel.I64, exact kernel.Bool) {
	digits, exact := e.Truncate(d, d.Scale)
	return digits[0].I64(), exact.And(digits.FitsWord())
}

// Pack returns the cell that equals a DECIMAL or an INT64 in a packed column of decimals, where there is one.
func (e *Env) Pack(v Value, t abi.Type) (cell kernel.U64, fits kernel.Bool) {
	cell, fits = e.B.U64(0).Var(), e.B.Bool(false).Var()
	e.B.If(v.Null.Not(), func() {
		d, scale := e.DecimalOf(v, v.Kind()), e.B.I64(int64(t.Scale))
		d, _ = e.WithScale(d, d.Scale.Max(scale)) // digits at their bound fit no cell
		digits, exact := e.Truncate(d, d.Scale.Sub(scale))
		cell.Set(digits[0])
		if t.Kind == abi.Uint64 {
			fits.Set(exact.And(digits[1].Is(0)))
		} else {
			fits.Set(exact.And(digits.FitsWord()))
		}
	})
	return cell, fits
}

func (e *Env) compareDecimals(x, y Decimal) kernel.I32 {
	// At most one of them grows, so digits that stop at their bound still have the right order.
	scale := x.Scale.Max(y.Scale)
	x, _ = e.WithScale(x, scale)
	y, _ = e.WithScale(y, scale)
	if max(x.Most, y.Most) <= abi.PackedPrecision {
		return Sign(x.Digits[0].I64(), y.Digits[0].I64())
	}
	return kernel.Select(x.Digits[1].Eq(y.Digits[1]), Sign(x.Digits[0], y.Digits[0]), Sign(x.Digits[1].I64(), y.Digits[1].I64()))
}

// ToFloat converts a number of any kind.
func (e *Env) ToFloat(v Value) kernel.F64 {
	if v.Kind() == abi.Decimal {
		return e.decimalToFloat(e.DecimalOf(v, abi.Decimal))
	}
	x := kernel.Select(v.Is(abi.Int64), v.Int().F64(), v.Float())
	if isDecimal := e.Holds(v, abi.Decimal); !isDecimal.IsFalse() {
		x = x.Var()
		e.B.If(isDecimal, func() { x.Set(e.decimalToFloat(e.DecimalOf(v, abi.Decimal))) })
	}
	return x
}

// decimalToFloat holds the digits and the power of ten as sums of two floats each. The quotient then has about 100
// good bits, so it rounds to the nearest float.
func (e *Env) decimalToFloat(d Decimal) (x kernel.F64) {
	b := e.B
	e.Routine("decimal_to_float", d.Refs(), kernel.Refs{&x}, func(*kernel.Label) {
		var powers []byte
		for power, n := big.NewFloat(1).SetPrec(128), 0; n <= abi.MaxPrecision; n++ {
			high, _ := power.Float64()
			low, _ := new(big.Float).Sub(power, big.NewFloat(high)).Float64()
			powers = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(powers, math.Float64bits(high)), math.Float64bits(low))
			power.Mul(power, big.NewFloat(10))
		}
		size, power := d.Digits.Abs(), b.Data("powers", powers).Index(d.Scale.U32(), 16)
		high, low := b.F64(0), b.F64(0)
		for _, half := range []kernel.U64{size[1].Shr(32), size[1].Mask(1<<32 - 1), size[0].Shr(32), size[0].Mask(1<<32 - 1)} {
			shifted, next := high.Mul(b.F64(1<<32)), half.F64()
			high = shifted.Add(next)
			low = low.MulAdd(b.F64(1<<32), next.Sub(high.Sub(shifted)))
		}
		quotient := high.Div(power.F64())
		rest := quotient.Neg().MulAdd(power.Plus(8).F64(), quotient.Neg().MulAdd(power.F64(), high).Add(low))
		x.Set(quotient.Add(rest.Div(power.F64())))
		x.Set(kernel.Select(d.Digits.IsNegative(), x.Neg(), x))
	})
	return x
}

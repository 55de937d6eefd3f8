package value

import (
	"encoding/binary"
	"math/big"
	"math/bits"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

// Limbs are an integer of several words, from the lowest. Whether it is in two's complement is up to each method.
type Limbs []kernel.U64

func (x Limbs) each(f func(i int) kernel.U64) Limbs {
	y := make(Limbs, len(x))
	for i := range y {
		y[i] = f(i)
	}
	return y
}

// Var returns variables that start as x.
func (x Limbs) Var() Limbs { return x.each(func(i int) kernel.U64 { return x[i].Var() }) }

// Set assigns to variables.
func (x Limbs) Set(y Limbs) {
	for i := range x {
		x[i].Set(y[i])
	}
}

// Refs lets a routine take or give the limbs.
func (x Limbs) Refs() (refs kernel.Refs) {
	for i := range x {
		refs = append(refs, &x[i])
	}
	return refs
}

// Like returns a number with as many limbs, of which only the lowest is not zero.
func (x Limbs) Like(low kernel.U64) Limbs {
	y := x.each(func(int) kernel.U64 { return low.Like(0) })
	y[0] = low
	return y
}

// Power returns a power of ten with as many limbs.
func (x Limbs) Power(exponent int) Limbs {
	return x.constant(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil))
}

// constant takes a number that is not negative.
func (x Limbs) constant(n *big.Int) Limbs {
	bytes := n.FillBytes(make([]byte, 8*len(x)))
	return x.each(func(i int) kernel.U64 { return x[0].Like(binary.BigEndian.Uint64(bytes[8*(len(x)-1-i):])) })
}

// IsZero holds for 0.
func (x Limbs) IsZero() kernel.Bool {
	all := x[0]
	for _, limb := range x[1:] {
		all = all.Or(limb)
	}
	return all.Is(0)
}

// IsNegative takes x as signed.
func (x Limbs) IsNegative() kernel.Bool { return x[len(x)-1].I64().Below(0) }

// Below takes x and y as unsigned.
func (x Limbs) Below(y Limbs) kernel.Bool {
	below := x[0].Lt(y[0])
	for i := 1; i < len(x); i++ {
		below = x[i].Lt(y[i]).Or(x[i].Eq(y[i]).And(below))
	}
	return below
}

// Add wraps around.
func (x Limbs) Add(y Limbs) Limbs {
	carry := x[0].Like(0)
	return x.each(func(i int) kernel.U64 {
		part := x[i].Add(y[i])
		sum := part.Add(carry)
		carry = part.Lt(y[i]).Or(sum.Lt(part)).U64()
		return sum
	})
}

// NegatedIf is -x where minus holds.
func (x Limbs) NegatedIf(minus kernel.Bool) Limbs {
	mask := minus.U64().Neg()
	return x.each(func(i int) kernel.U64 { return x[i].Xor(mask) }).Add(x.Like(minus.U64()))
}

// Abs takes x as signed.
func (x Limbs) Abs() Limbs { return x.NegatedIf(x.IsNegative()) }

// Times takes x as unsigned, and returns the word that does not fit too.
func (x Limbs) Times(factor kernel.U64) (product Limbs, carry kernel.U64) {
	carry = factor.Like(0)
	product = x.each(func(i int) kernel.U64 {
		low := x[i].Mul(factor).Add(carry)
		carry = mulHigh(x[i], factor).Add(low.Lt(carry).U64())
		return low
	})
	return product, carry
}

func mulHigh(x, y kernel.U64) kernel.U64 {
	a, knownX := x.Const()
	c, knownY := y.Const()
	if knownX && knownY {
		high, _ := bits.Mul64(a, c)
		return x.Like(high)
	}
	return x.MulHigh(y)
}

// OverTen takes x as unsigned. It divides half a word at a time, so that each step fits a word.
func (x Limbs) OverTen() (quotient Limbs, digit kernel.U64) {
	quotient, digit = make(Limbs, len(x)), x[0].Like(0)
	half := func(bits kernel.U64) kernel.U64 {
		dividend := digit.Shl(32).Or(bits)
		part := dividend.Over(10)
		digit = dividend.Sub(part.Times(10))
		return part
	}
	for i := len(x) - 1; i >= 0; i-- {
		high := half(x[i].Shr(32))
		quotient[i] = high.Shl(32).Or(half(x[i].Mask(1<<32 - 1)))
	}
	return quotient, digit
}

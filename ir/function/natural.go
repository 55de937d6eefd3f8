package function

import "github.com/gfqlc/gfqlc/ir/kernel"

// A natural is a large whole number in the thread's local memory, as 32-bit limbs from the lowest.
type natural struct {
	b      *kernel.Builder
	limbs  kernel.Ptr
	length kernel.U32
}

// newNatural returns a variable with room for so many bits.
func newNatural(b *kernel.Builder, bits int) natural {
	return natural{b, b.Local("limbs", (bits+63)/64*8), b.U32(0).Var()}
}

func (n natural) set(x kernel.U64) {
	n.limbs.Store(x.U32())
	n.limbs.Plus(4).Store(x.Shr(32).U32())
	n.length.Set(n.b.U32(2))
}

// low returns the lowest 64 bits. A natural never has fewer than two limbs.
func (n natural) low() kernel.U64 { return n.limbs.Plus(4).U32().U64().Shl(32).Or(n.limbs.U32().U64()) }

func (n natural) bitLength() kernel.U32 {
	short := n.b.U32(64).Sub(n.low().LeadingZeros())
	long := n.length.Times(32).Sub(n.limbs.Index(n.length.Minus(1), 4).U32().LeadingZeros())
	return kernel.Select(n.length.Is(2), short, long)
}

func (n natural) multiplyAdd(factor, addend kernel.U32) {
	carry := addend.Var()
	n.b.For("multiply", n.b.U32(0), n.length, func(i kernel.U32, _ *kernel.Label) {
		limb := n.limbs.Index(i, 4)
		product := limb.U32().U64().Mul(factor.U64()).Add(carry.U64())
		limb.Store(product.U32())
		carry.Set(product.Shr(32).U32())
	})
	n.b.If(carry.IsNot(0), func() {
		n.limbs.Index(n.length, 4).Store(carry)
		n.length.Set(n.length.Plus(1))
	})
}

func (n natural) divide(divisor kernel.U32) (remainder kernel.U64) {
	remainder = n.b.U64(0).Var()
	n.b.For("divide", n.b.U32(0), n.length, func(i kernel.U32, _ *kernel.Label) {
		limb := n.limbs.Index(n.length.Sub(i).Minus(1), 4)
		dividend := remainder.Shl(32).Or(limb.U32().U64())
		quotient := dividend.Div(divisor.U64())
		limb.Store(quotient.U32())
		remainder.Set(dividend.Sub(quotient.Mul(divisor.U64())))
	})
	return remainder
}

// scale multiplies by powers of two and of five, which may be negative. The whole part of the product must fit in
// 64 bits. Since all divisions come last, rounding each down gives that part exactly.
func (n natural) scale(twos, fives kernel.I32) (whole kernel.U64, inexact kernel.Bool) {
	inexact = n.b.Bool(false).Var()
	eachFactor(twos, fives, func(factor kernel.U32) { n.multiplyAdd(factor, n.b.U32(0)) })
	eachFactor(twos.Neg(), fives.Neg(), func(factor kernel.U32) { inexact.Set(inexact.Or(n.divide(factor).IsNot(0))) })
	return n.low(), inexact
}

// eachFactor breaks the product of two powers into 32-bit factors. It ignores a negative exponent.
func eachFactor(twos, fives kernel.I32, body func(factor kernel.U32)) {
	b := twos.Builder()
	twos, fives = twos.Var(), fives.Var()
	b.Loop("factor", func(loop *kernel.Label) {
		factor := b.U32(1).Var()
		b.Loop("five", func(full *kernel.Label) {
			full.BreakIf(fives.Below(1).Or(factor.Above(1 << 29)))
			factor.Set(factor.Times(5))
			fives.Set(fives.Minus(1))
		})
		shift := twos.Max(b.I32(0)).Min(factor.LeadingZeros().I32())
		factor.Set(factor.ShiftLeft(shift.U32()))
		twos.Set(twos.Sub(shift))
		loop.BreakIf(factor.Is(1))
		body(factor)
	})
}

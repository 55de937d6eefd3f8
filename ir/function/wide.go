package function

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

// A wide number is the exact sum of two floats, of which low is about the rounding error of high. Working at that
// precision and rounding once is what makes a function exact wherever its true value is a float.
type wide struct{ high, low kernel.F64 }

// The floats nearest to some constants. Go's constant arithmetic is exact enough to give what they leave out.
const (
	ln2High    = 0x1.62e42fefa39efp-1
	log10EHigh = 0x1.bcb7b1526e50ep-2
	piHigh     = 0x1.921fb54442d18p+1
)

func wideLn2(b *kernel.Builder) wide { return wide{b.F64(ln2High), b.F64(math.Ln2 - ln2High)} }

func wideLog10E(b *kernel.Builder) wide {
	return wide{b.F64(log10EHigh), b.F64(math.Log10E - log10EHigh)}
}

// widePi returns π times a power of two.
func widePi(b *kernel.Builder, factor float64) wide {
	return wide{b.F64(piHigh * factor), b.F64((math.Pi - piHigh) * factor)}
}

func widen(x kernel.F64) wide { return wide{x, x.Like(0)} }

func exactSum(x, y kernel.F64) wide {
	sum := x.Add(y)
	fromY := sum.Sub(x)
	return wide{sum, x.Sub(sum.Sub(fromY)).Add(y.Sub(fromY))}
}

func exactProduct(x, y kernel.F64) wide {
	product := x.Mul(y)
	return wide{product, x.MulAdd(y, product.Neg())}
}

func (x wide) round() kernel.F64 { return x.high.Add(x.low) }

func (x wide) variable() wide { return wide{x.high.Var(), x.low.Var()} }

func (x wide) set(y wide) {
	x.high.Set(y.high)
	x.low.Set(y.low)
}

func selectWide(p kernel.Bool, x, y wide) wide {
	return wide{kernel.Select(p, x.high, y.high), kernel.Select(p, x.low, y.low)}
}

func (x wide) neg() wide { return wide{x.high.Neg(), x.low.Neg()} }

func (x wide) add(y wide) wide {
	sum := exactSum(x.high, y.high)
	low := sum.low.Add(x.low.Add(y.low))
	high := sum.high.Add(low)
	return wide{high, low.Sub(high.Sub(sum.high))}
}

func (x wide) mul(y wide) wide {
	product := exactProduct(x.high, y.high)
	return wide{product.high, x.high.MulAdd(y.low, x.low.MulAdd(y.high, product.low))}
}

func (x wide) div(y wide) wide {
	quotient := x.high.Div(y.high)
	minus := quotient.Neg()
	return wide{quotient, minus.MulAdd(y.low, minus.MulAdd(y.high, x.high).Add(x.low)).Div(y.high)}
}

func (x wide) sqrt() wide {
	root := x.high.Sqrt()
	low := root.Neg().MulAdd(root, x.high).Add(x.low).Div(root.Add(root))
	return wide{root, kernel.Select(root.Eq(root.Like(0)), root, low)}
}

// series sums x^i / denominator(i) for i below terms. Only the first wideTerms are large enough to need wide steps.
func (x wide) series(terms, wideTerms int, denominator func(i int) float64) wide {
	constant := x.high.Like
	tail := constant(1 / denominator(terms-1))
	for i := terms - 2; i >= wideTerms; i-- {
		tail = tail.MulAdd(x.high, constant(1/denominator(i)))
	}
	sum := widen(tail)
	for i := wideTerms - 1; i >= 0; i-- {
		d := denominator(i)
		sum = sum.mul(x).add(wide{constant(1 / d), constant(math.FMA(-1/d, d, 1) / d)})
	}
	return sum
}

func factorial(n int) float64 {
	product := 1.0
	for ; n > 1; n-- {
		product *= float64(n)
	}
	return product
}

func oddNumber(i int) float64 { return float64(2*i + 1) }

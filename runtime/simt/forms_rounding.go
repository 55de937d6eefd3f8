package simt

import (
	"math"
	"math/big"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// addDirected adds the roundings toward zero and the infinities, which CUDA's exp and log1p are built on.
func (t formTable) addDirected() {
	for _, typ := range types("f32 f64") {
		one := fromFloat(1, typ)
		for _, mode := range []string{".rz", ".rm", ".rp"} {
			fma := directedMultiplyAdd(typ, mode)
			t.add("fma"+mode, typ, applied(fma, typ, typ, typ, typ))
			t.add("add"+mode, typ, applied(func(a, b, _ uint64) uint64 { return fma(a, one, b) }, typ, typ, typ))
			t.add("sub"+mode, typ, applied(func(a, b, _ uint64) uint64 { return fma(a, one, b^typ.Top()) }, typ, typ, typ))
			// Adding the zero of the product's own sign changes no product.
			t.add("mul"+mode, typ, applied(func(a, b, _ uint64) uint64 { return fma(a, b, (a^b)&typ.Top()) }, typ, typ, typ))
		}
	}
}

// directedMultiplyAdd rounds to nearest, and steps to the neighbour if that was the wrong way.
func directedMultiplyAdd(t syntax.Type, mode string) laneFunc {
	nearest := fusedMultiplyAdd(t)
	return func(a, b, c uint64) uint64 {
		d := nearest(a, b, c)
		x, y, z, rounded := toFloat(a, t), toFloat(b, t), toFloat(c, t), toFloat(d, t)
		if !isFinite(x) || !isFinite(y) || !isFinite(z) {
			return d
		}
		side, negative := sideOf(rounded, x, y, z, t), math.Signbit(rounded)
		away := mode == ".rm" && negative || mode == ".rp" && !negative
		switch {
		case side == equal && rounded == 0 && mode == ".rm":
			// Terms that cancel give -0 in this mode alone.
			return nearest(a^t.Top(), b, c^t.Top()) ^ t.Top()
		case side == equal:
			return d
		case away && (side == less) == negative:
			return d + 1
		case !away && (side == less) != negative:
			return d - 1
		}
		return d
	}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// sideOf compares the exact x*y + z with its rounded value.
func sideOf(rounded, x, y, z float64, t syntax.Type) relation {
	if t == f32 {
		return compareFloats(oddSum(float64(x*y), z), rounded)
	}
	const productBits = 2 * 53
	exact := new(big.Float).SetPrec(productBits).Mul(big.NewFloat(x), big.NewFloat(y))
	// The sum is rounded too, but to a finer grid that holds rounded, so only a tie needs its accuracy.
	order := exact.Add(exact, big.NewFloat(z)).Cmp(big.NewFloat(rounded))
	if order == 0 {
		order = -int(exact.Acc())
	}
	return compareFloats(float64(order), 0)
}

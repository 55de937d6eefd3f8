package simt_test

import (
	"math"
	"math/big"
	"slices"
)

// directed finds the two floats around the exact result, and picks one.
func directed(m mnemonic, v [3]float64, host func(a, b, c float64) float64, exact func(z, a, b, c *big.Float) *big.Float) uint64 {
	t := m.typ()
	if !finite(v[0]) || !finite(v[1]) || !finite(v[2]) {
		return bitsOf(host(v[0], v[1], v[2]), t.width())
	}
	z := exact(new(big.Float).SetPrec(exactPrecision), big.NewFloat(v[0]), big.NewFloat(v[1]), big.NewFloat(v[2]))
	if z.Sign() == 0 && m.has("rm") && m[0] != "mul" {
		first, second := choose(m[0] == "fma", v[0]*v[1], v[0]), map[string]float64{"add": v[1], "sub": -v[1], "fma": v[2]}[m[0]]
		return truth(math.Signbit(first) || math.Signbit(second)) << (t.width() - 1)
	}
	nearest := floatOf(t.round(z), t.width())
	next := func(toward float64) float64 {
		return choose(t == "f32", float64(math.Nextafter32(float32(nearest), float32(toward))), math.Nextafter(nearest, toward))
	}
	side := z.Cmp(big.NewFloat(nearest))
	below, above := choose(side < 0, next(math.Inf(-1)), nearest), choose(side > 0, next(math.Inf(1)), nearest)
	return bitsOf(choose(m.has("rm") || m.has("rz") && z.Sign() > 0, below, above), t.width())
}

func leastNormal(t ptxType) float64 { return choose(t == "f32", 0x1p-126, 0x1p-1022) }

func isSubnormal(bits uint64, t ptxType) bool {
	x := math.Abs(floatOf(bits, t.width()))
	return x > 0 && x < leastNormal(t)
}

// flushedMeaning is that of the plain form, with zeros for subnormal numbers of the type that .ftz is about.
func flushedMeaning(m mnemonic) meaning {
	plain := meaningOf(slices.DeleteFunc(slices.Clone(m), func(part string) bool { return part == "ftz" }))
	flushed := choose(m[0] == "cvt", "f32", m.typ())
	flush := func(bits uint64, t ptxType) uint64 {
		return choose(t == flushed && isSubnormal(bits, t), bits>>(t.width()-1)<<(t.width()-1), bits)
	}
	return meaning{plain.result, plain.sources, func(x []uint64) (uint64, bool) {
		for i, t := range plain.sources {
			x[i] = flush(x[i], t)
		}
		d, defined := plain.eval(x)
		// PTX does not say whether a result is flushed before it is rounded up to a normal number.
		onEdge := plain.result == flushed && math.Abs(floatOf(d, flushed.width())) == leastNormal(flushed)
		return flush(d, plain.result), defined && !onEdge
	}}
}

// unlessSubnormal leaves a sum of singles open where the hardware flushes in some spaces only.
func unlessSubnormal(sum func(x []uint64) (uint64, bool)) func(x []uint64) (uint64, bool) {
	return func(x []uint64) (uint64, bool) {
		d, _ := sum(x)
		return d, !isSubnormal(x[0], "f32") && !isSubnormal(x[1], "f32") && !isSubnormal(d, "f32")
	}
}

// approximateMeaning leaves open what is near the ends of the range, or outside the one that has an error bound.
func approximateMeaning(m mnemonic) meaning {
	t := m.typ()
	fn := map[string]func(a, b float64) float64{
		"div":   func(a, b float64) float64 { return a / b },
		"rcp":   func(a, _ float64) float64 { return 1 / a },
		"sqrt":  func(a, _ float64) float64 { return math.Sqrt(a) },
		"rsqrt": func(a, _ float64) float64 { return 1 / math.Sqrt(a) },
		"ex2":   func(a, _ float64) float64 { return math.Pow(2, a) },
		"lg2":   func(a, _ float64) float64 { return math.Log(a) / math.Ln2 },
		"sin":   func(a, _ float64) float64 { return math.Sin(a) },
		"cos":   func(a, _ float64) float64 { return math.Cos(a) },
		"tanh":  func(a, _ float64) float64 { return 1 - 2/(math.Exp(2*a)+1) },
	}[m[0]]
	nearEnd := func(x float64) bool {
		x = math.Abs(x)
		return x != 0 && finite(x) && (x < 4*leastNormal(t) || x > 0.25/leastNormal(t))
	}
	sources := []ptxType{t, t}[:choose(m[0] == "div", 2, 1)]
	return meaning{t, sources, func(x []uint64) (uint64, bool) {
		a, b := floatOf(x[0], t.width()), floatOf(x[len(sources)-1], t.width())
		d := fn(a, b)
		turned := (m[0] == "sin" || m[0] == "cos") && finite(a) && math.Abs(a) > math.Pi
		return bitsOf(d, t.width()), !nearEnd(a) && !nearEnd(b) && !nearEnd(d) && !turned
	}}
}

// slackOf is a little above the bounds that PTX gives.
func slackOf(m mnemonic) slack {
	switch {
	case !m.has("approx") && !m.has("full"):
		return slack{}
	case m[0] == "tanh":
		return slack{0x1p-10, 0x1p-40}
	case m[0] == "sin" || m[0] == "cos" || m[0] == "lg2":
		return slack{0x1p-21, 0x1p-20}
	case m.typ() == "f64":
		return slack{relative: 0x1p-18}
	}
	return slack{relative: 0x1p-21}
}

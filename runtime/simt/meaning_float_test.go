package simt_test

import (
	"math"
	"math/big"
	"strings"
)

// exactPrecision holds any sum of products of two float64s.
const exactPrecision = 4400

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func (t ptxType) round(x *big.Float) uint64 {
	if t == "f32" {
		rounded, _ := x.Float32()
		return uint64(math.Float32bits(rounded))
	}
	rounded, _ := x.Float64()
	return math.Float64bits(rounded)
}

func floatMeaning(m mnemonic) meaning {
	t := m.typ()
	// rounded takes zeros, infinities and NaNs from the host, and computes all else with room to spare.
	rounded := func(arity int, host func(a, b, c float64) float64, exact func(z, a, b, c *big.Float) *big.Float) meaning {
		return meaning{t, []ptxType{t, t, t}[:arity], func(x []uint64) (uint64, bool) {
			var v [3]float64
			for i := range arity {
				v[i] = floatOf(x[i], t.width())
			}
			if m.has("rz") || m.has("rm") || m.has("rp") {
				return directed(m, v, host, exact), true
			}
			if h := host(v[0], v[1], v[2]); exact == nil || h == 0 || !finite(h) {
				return bitsOf(h, t.width()), true
			}
			z := new(big.Float).SetPrec(exactPrecision)
			return t.round(exact(z, big.NewFloat(v[0]), big.NewFloat(v[1]), big.NewFloat(v[2]))), true
		}}
	}
	extremum := func(takeFirst func(a, b float64) bool) meaning {
		return rounded(2, func(a, b, _ float64) float64 { return choose(math.IsNaN(b) || takeFirst(a, b), a, b) }, nil)
	}
	fma := rounded(3, math.FMA, func(z, a, b, c *big.Float) *big.Float { return z.Add(z.Mul(a, b), c) })
	return map[string]meaning{
		"add":      rounded(2, func(a, b, _ float64) float64 { return a + b }, func(z, a, b, _ *big.Float) *big.Float { return z.Add(a, b) }),
		"sub":      rounded(2, func(a, b, _ float64) float64 { return a - b }, func(z, a, b, _ *big.Float) *big.Float { return z.Sub(a, b) }),
		"mul":      rounded(2, func(a, b, _ float64) float64 { return a * b }, func(z, a, b, _ *big.Float) *big.Float { return z.Mul(a, b) }),
		"div":      rounded(2, func(a, b, _ float64) float64 { return a / b }, func(z, a, b, _ *big.Float) *big.Float { return z.Quo(a, b) }),
		"rcp":      rounded(1, func(a, _, _ float64) float64 { return 1 / a }, func(z, a, _, _ *big.Float) *big.Float { return z.Quo(big.NewFloat(1), a) }),
		"sqrt":     rounded(1, func(a, _, _ float64) float64 { return math.Sqrt(a) }, func(z, a, _, _ *big.Float) *big.Float { return z.SetPrec(256).Sqrt(a) }),
		"neg":      rounded(1, func(a, _, _ float64) float64 { return -a }, nil),
		"abs":      rounded(1, func(a, _, _ float64) float64 { return math.Abs(a) }, nil),
		"copysign": rounded(2, func(a, b, _ float64) float64 { return math.Copysign(b, a) }, nil),
		"min":      extremum(func(a, b float64) bool { return a < b || a == b && math.Signbit(a) }),
		"max":      extremum(func(a, b float64) bool { return a > b || a == b && math.Signbit(b) }),
		"fma":      fma,
		"mad":      fma,
		"testp": {"pred", []ptxType{t}, func(x []uint64) (uint64, bool) {
			a := math.Abs(floatOf(x[0], t.width()))
			subnormal := a > 0 && a < choose(t == "f32", 0x1p-126, 0x1p-1022)
			return truth(map[string]bool{
				"finite": finite(a), "infinite": math.IsInf(a, 0), "number": !math.IsNaN(a), "notanumber": math.IsNaN(a),
				"normal": finite(a) && !subnormal, "subnormal": subnormal,
			}[m[1]]), true
		}},
	}[m[0]]
}

func truth(b bool) uint64 { return choose[uint64](b, 1, 0) }

func comparisonMeaning(m mnemonic) meaning {
	t := m.typ()
	// holds has a letter for each of less, equal and greater.
	holds := map[string]string{
		"eq": "nyn", "ne": "yny", "lt": "ynn", "le": "yyn", "gt": "nny", "ge": "nyy",
		"lo": "ynn", "ls": "yyn", "hi": "nny", "hs": "nyy", "nu": "yyy", "na": "nnn",
	}[m[1][:2]]
	return meaning{"pred", []ptxType{t, t, "pred"}[:len(m)-1], func(x []uint64) (uint64, bool) {
		var d uint64
		switch a, b := floatOf(x[0], t.width()), floatOf(x[1], t.width()); {
		case !t.float():
			d = truth(holds[1+t.number(x[0]).Cmp(t.number(x[1]))] == 'y')
		case math.IsNaN(a) || math.IsNaN(b):
			d = truth(m[1] == "nan" || strings.HasSuffix(m[1], "u"))
		default:
			d = truth(holds[1+truth(a > b)-truth(a < b)] == 'y')
		}
		switch m[2] {
		case "and":
			d &= x[2]
		case "or":
			d |= x[2]
		case "xor":
			d ^= x[2]
		}
		return d, true
	}}
}

func conversionMeaning(m mnemonic) meaning {
	to, from := ptxType(m[len(m)-2]), m.typ()
	// A result of 8 bits is extended to fill a register of 16.
	register := choose(to.width() == 8, to[:1]+"16", to)
	least := to.number(choose(to.signed(), uint64(1)<<(to.width()-1), 0))
	most := to.number(to.wrap(least) - 1)
	integer := func(n *big.Int, clamp bool) uint64 {
		if clamp {
			n = choose(n.Cmp(least) < 0, least, choose(n.Cmp(most) > 0, most, n))
		}
		return register.wrap(to.number(to.wrap(n)))
	}
	return meaning{register, []ptxType{from}, func(x []uint64) (uint64, bool) {
		a := floatOf(x[0], from.width())
		switch {
		case !from.float() && to.float():
			return to.round(new(big.Float).SetInt(from.number(x[0]))), true
		case !from.float():
			return integer(from.number(x[0]), m.has("sat")), true
		case to.float() && m.has("sat"):
			// The sign of a zero is left open.
			return bitsOf(choose(a > 1, 1, choose(a > 0, a, 0)), to.width()), a != 0 || !math.Signbit(a)
		case to.float() && !finite(a):
			return bitsOf(a, to.width()), true
		case to.float() && to != from:
			return to.round(big.NewFloat(a)), true
		case to.float():
			return bitsOf(math.Copysign(floatOf(to.round(new(big.Float).SetInt(integral(a, m[1]))), to.width()), a), to.width()), true
		case math.IsNaN(a):
			return integer(to.number(truth(from == "f64" || to.width() == 64)<<(to.width()-1)), false), true
		}
		return integer(integral(min(max(a, -1e30), 1e30), m[1]), true), true
	}}
}

// integral rounds a finite number to an integer.
func integral(a float64, mode string) *big.Int {
	n, accuracy := big.NewFloat(a).Int(nil)
	fraction := math.Abs(math.Mod(a, 1))
	away := map[string]bool{"rmi": a < 0, "rpi": a > 0, "rni": fraction > 0.5 || fraction == 0.5 && n.Bit(0) == 1}[mode]
	if away && accuracy != big.Exact {
		n.Add(n, big.NewInt(choose[int64](a < 0, -1, 1)))
	}
	return n
}

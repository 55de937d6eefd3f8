package simt

import (
	"math"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// toFloat returns a float of either width as a float64, which is exact.
func toFloat(a uint64, t syntax.Type) float64 {
	if t.Bits == 32 {
		return float64(math.Float32frombits(uint32(a)))
	}
	return math.Float64frombits(a)
}

// fromFloat rounds to the nearest float of a type. The hardware has a single NaN for results of 32 bits.
func fromFloat(x float64, t syntax.Type) uint64 {
	switch {
	case t.Bits == 64:
		return math.Float64bits(x)
	case math.IsNaN(x):
		return math.MaxInt32
	}
	return uint64(math.Float32bits(float32(x)))
}

// addFloats computes in float64 for both widths. That has more than twice the precision of a float32, so rounding
// twice gives the correctly rounded sum, product, quotient and root.
func (t formTable) addFloats() {
	for _, typ := range types("f32 f64") {
		sum := applied(floatSum(typ), typ, typ, typ)
		difference := applied(func(a, b, _ uint64) uint64 { return fromFloat(toFloat(a, typ)-toFloat(b, typ), typ) }, typ, typ, typ)
		product := applied(func(a, b, _ uint64) uint64 { return fromFloat(toFloat(a, typ)*toFloat(b, typ), typ) }, typ, typ, typ)
		if typ == f64 {
			sum = plain(instr{op: opAddFloat}, typ, typ, typ)
			difference = plain(instr{op: opAddFloat, imm: typ.Top()}, typ, typ, typ)
			product = plain(instr{op: opMulFloat}, typ, typ, typ)
		}
		for _, rounding := range []string{"", ".rn"} {
			t.add("add"+rounding, typ, sum)
			t.add("sub"+rounding, typ, difference)
			t.add("mul"+rounding, typ, product)
		}
		t.add("div.rn", typ, applied(func(a, b, _ uint64) uint64 { return fromFloat(toFloat(a, typ)/toFloat(b, typ), typ) }, typ, typ, typ))
		t.add("rcp.rn", typ, applied(func(a, _, _ uint64) uint64 { return fromFloat(1/toFloat(a, typ), typ) }, typ, typ))
		t.add("sqrt.rn", typ, applied(func(a, _, _ uint64) uint64 { return fromFloat(math.Sqrt(toFloat(a, typ)), typ) }, typ, typ))
		t.add("fma.rn", typ, applied(fusedMultiplyAdd(typ), typ, typ, typ, typ))
		t.add("mad.rn", typ, applied(fusedMultiplyAdd(typ), typ, typ, typ, typ))
		t.add("neg", typ, func(l *lowerer) { l.emit(instr{op: opXor, d: l.dst(typ), a: l.src(typ), b: l.constant(typ.Top())}) })
		t.add("abs", typ, func(l *lowerer) { l.emit(instr{op: opAnd, d: l.dst(typ), a: l.src(typ), b: l.constant(typ.Top() - 1)}) })
		t.add("copysign", typ, applied(func(a, b, _ uint64) uint64 { return a&typ.Top() | b&^typ.Top() }, typ, typ, typ))
		t.add("min", typ, applied(extremum(typ, math.Min), typ, typ, typ))
		t.add("max", typ, applied(extremum(typ, math.Max), typ, typ, typ))
		t.addClassTests(typ)
	}
}

func floatSum(t syntax.Type) laneFunc {
	return func(a, b, _ uint64) uint64 { return fromFloat(toFloat(a, t)+toFloat(b, t), t) }
}

func fusedMultiplyAdd(t syntax.Type) laneFunc {
	if t == f64 {
		return func(a, b, c uint64) uint64 {
			return fromFloat(math.FMA(toFloat(a, t), toFloat(b, t), toFloat(c, t)), t)
		}
	}
	return func(a, b, c uint64) uint64 {
		// The product is exact.
		return fromFloat(oddSum(float64(toFloat(a, t)*toFloat(b, t)), toFloat(c, t)), t)
	}
}

// oddSum rounds an inexact sum to odd, so that rounding it again to a float32 is harmless.
func oddSum(x, y float64) float64 {
	sum := x + y
	fromY := sum - x
	lost := (x - (sum - fromY)) + (y - fromY)
	if (lost < 0 || lost > 0) && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// extremum prefers a number to a NaN.
func extremum(t syntax.Type, pick func(x, y float64) float64) laneFunc {
	return func(a, b, _ uint64) uint64 {
		switch x, y := toFloat(a, t), toFloat(b, t); {
		case math.IsNaN(x):
			return fromFloat(y, t)
		case math.IsNaN(y):
			return a
		default:
			return fromFloat(pick(x, y), t)
		}
	}
}

func (t formTable) addClassTests(typ syntax.Type) {
	infinity := fromFloat(math.Inf(1), typ)
	leastNormal := infinity & -infinity
	for name, holds := range map[string]func(magnitude uint64) bool{
		"finite":     func(m uint64) bool { return m < infinity },
		"infinite":   func(m uint64) bool { return m == infinity },
		"number":     func(m uint64) bool { return m <= infinity },
		"notanumber": func(m uint64) bool { return m > infinity },
		// PTX counts zero as normal.
		"normal":    func(m uint64) bool { return m == 0 || leastNormal <= m && m < infinity },
		"subnormal": func(m uint64) bool { return m != 0 && m < leastNormal },
	} {
		t.add("testp."+name, typ, applied(func(a, _, _ uint64) uint64 { return bit(holds(a &^ typ.Top())) }, pred, typ))
	}
}

package simt

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// addApproximations computes well within the errors that PTX allows, and so not to the bit as the hardware does.
func (t formTable) addApproximations() {
	rsqrt := func(x float64) float64 { return 1 / math.Sqrt(x) }
	rcp := func(x float64) float64 { return 1 / x }
	for name, fn := range map[string]func(float64) float64{
		"rcp": rcp, "rsqrt": rsqrt, "sqrt": math.Sqrt, "ex2": math.Exp2, "lg2": math.Log2,
		"sin": math.Sin, "cos": math.Cos, "tanh": math.Tanh,
	} {
		t.add(name+".approx", f32, applied(func(a, _, _ uint64) uint64 { return fromFloat(fn(toFloat(a, f32)), f32) }, f32, f32))
	}
	t["div.approx.f32"], t["div.full.f32"] = t["div.rn.f32"], t["div.rn.f32"]
	t.add("rsqrt.approx", f64, applied(func(a, _, _ uint64) uint64 { return fromFloat(rsqrt(toFloat(a, f64)), f64) }, f64, f64))
	t.add("rcp.approx.ftz", f64, applied(coarse(rcp), f64, f64))
	t.add("rsqrt.approx.ftz", f64, applied(coarse(rsqrt), f64, f64))
}

// coarse reads and writes only the upper half of a double, and flushes both.
func coarse(fn func(float64) float64) laneFunc {
	upper := func(a uint64) uint64 {
		if math.Abs(toFloat(a, f64)) < 0x1p-1022 {
			return a & f64.Top()
		}
		return a &^ math.MaxUint32
	}
	return func(a, _, _ uint64) uint64 { return upper(fromFloat(fn(toFloat(upper(a), f64)), f64)) }
}

// addFlushing derives the .ftz forms, which are all that nvcc uses for floats under --use_fast_math.
func (t formTable) addFlushing() {
	flushable := strings.Fields("add sub mul div fma mad rcp sqrt rsqrt ex2 lg2 sin cos neg abs min max setp cvt")
	for name, plain := range maps.Clone(t) {
		parts := strings.Split(name, ".")
		at := len(parts) - 1 // where the types start
		if !slices.Contains(flushable, parts[0]) || parts[at] != "f32" && name != "cvt.rn.f32.f64" {
			continue
		}
		if parts[0] == "cvt" {
			at--
		}
		writesFloat := parts[at] == "f32" && parts[0] != "setp"
		if parts[at-1] == "sat" {
			at--
		}
		t[strings.Join(slices.Insert(parts, at, "ftz"), ".")] = flushing(plain, writesFloat)
	}
}

// flushing takes a form whose last instr writes its result.
func flushing(plain form, writesFloat bool) form {
	return func(l *lowerer) {
		l.flushes = true
		plain(l)
		l.flushes = false
		if writesFloat {
			d := l.code[len(l.code)-1].d
			l.emit(instr{op: opApply, fn: flush, d: d, a: d})
		}
	}
}

// flush makes a subnormal single the zero of its sign.
func flush(a, _, _ uint64) uint64 {
	const exponent = 0xff << 23
	if a&exponent == 0 {
		return a & f32.Top()
	}
	return a
}

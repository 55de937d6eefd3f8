package simt

import (
	"math"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

func (t formTable) addConversions() {
	integers, floats := types("u8 u16 u32 u64 s8 s16 s32 s64"), types("f32 f64")
	add := func(modifiers string, to, from syntax.Type, fn laneFunc) {
		t.add("cvt"+modifiers+"."+to.String(), from, converting(to, from, fn))
	}
	for _, from := range integers {
		for _, to := range integers {
			add("", to, from, nil)
			// PTX allows .sat only where it can matter.
			if least(to) > least(from) || most(to) < most(from) {
				add(".sat", to, from, saturate(to, from))
			}
		}
		for _, to := range floats {
			add(".rn", to, from, integerToFloat(to, from))
		}
	}
	roundings := map[string]func(float64) float64{
		".rni": math.RoundToEven, ".rzi": math.Trunc, ".rmi": math.Floor, ".rpi": math.Ceil,
	}
	for _, from := range floats {
		for rounding, round := range roundings {
			for _, to := range integers {
				add(rounding, to, from, floatToInteger(to, from, round))
				add(rounding+".sat", to, from, floatToInteger(to, from, round))
			}
			add(rounding, from, from, func(a, _, _ uint64) uint64 { return fromFloat(round(toFloat(a, from)), from) })
		}
	}
	add(".sat", f32, f32, func(a, _, _ uint64) uint64 {
		if x := toFloat(a, f32); x > 0 {
			return fromFloat(min(x, 1), f32)
		}
		return 0
	})
	add("", f64, f32, func(a, _, _ uint64) uint64 { return fromFloat(toFloat(a, f32), f64) })
	add(".rn", f32, f64, func(a, _, _ uint64) uint64 { return fromFloat(toFloat(a, f64), f32) })
}

// converting is the form of a cvt. Without fn it extends or truncates. Either register may be wider than its type:
// fn ignores the extra bits of the source, and the destination is extended by its own signedness.
func converting(to, from syntax.Type, fn laneFunc) form {
	return func(l *lowerer) {
		wide := l.widened(l.peek(), to)
		d := l.dst(wide)
		a := l.src(l.widened(l.peek(), from))
		if fn == nil {
			l.resize(d, to, a, from)
		} else {
			l.emit(instr{op: opApply, fn: fn, d: d, a: a})
		}
		if wide != to && to.Class == syntax.Signed {
			l.resize(d, wide, d, to)
		}
	}
}

func least(t syntax.Type) int64 { return -int64(bias(t)) }

func most(t syntax.Type) uint64 { return t.Mask() - bias(t) }

func saturate(to, from syntax.Type) laneFunc {
	return func(a, _, _ uint64) uint64 {
		if a&bias(from) != 0 {
			return uint64(max(signExtend(a, from), least(to))) & to.Mask()
		}
		return min(a&from.Mask(), most(to))
	}
}

// integerToFloat converts the magnitude directly: going through a float64 would round twice.
func integerToFloat(to, from syntax.Type) laneFunc {
	return func(a, _, _ uint64) uint64 {
		sign := uint64(0)
		if a&bias(from) != 0 {
			a, sign = -a, to.Top()
		}
		if a &= from.Mask(); to == f32 {
			return sign | uint64(math.Float32bits(float32(a)))
		}
		return sign | math.Float64bits(float64(a))
	}
}

// floatToInteger saturates. A NaN gives the top bit alone if either type has 64 bits, and otherwise zero.
func floatToInteger(to, from syntax.Type, round func(float64) float64) laneFunc {
	return func(a, _, _ uint64) uint64 {
		switch x := round(toFloat(a, from)); {
		case math.IsNaN(x):
			return to.Top() * bit(from.Bits == 64 || to.Bits == 64)
		case x >= float64(most(to)):
			return most(to)
		case x < 0:
			return uint64(int64(max(x, float64(least(to))))) & to.Mask()
		default:
			return uint64(x)
		}
	}
}

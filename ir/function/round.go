package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var roundings = family{
	"round_float": floatInstruction(roundHalfCeiling),
	"round_float_int": func(c Call) value.Value {
		return value.Float(roundToDecimals(c.Env, c.Args[0].Float(), c.Args[1].Int(), defaultMode(c.Args[1].Int())))
	},
	"round_float_int_string": func(c Call) value.Value {
		return value.Float(roundToDecimals(c.Env, c.Args[0].Float(), c.Args[1].Int(), modeNamed(c.Env, c.Args[2].Str())))
	},
}

// A rounding mode is the set of the cases in which it rounds away from zero. A case is a bit, whose number adds 1 if
// the last digit that is kept is odd, 2 if the number is negative, and 4 if half of that digit's unit is dropped, or
// 8 if more is.
const (
	ifOdd      = 0xaaa
	ifNegative = 0xccc
	ifPositive = 0x333
	ifHalf     = 0x0f0
	ifMore     = 0xf00

	halfUp      = ifMore | ifHalf
	halfCeiling = ifMore | ifHalf&ifPositive
)

var namedModes = []struct {
	name string
	mode uint32
}{
	{"UP", ifPositive | ifNegative}, {"DOWN", 0}, {"CEILING", ifPositive}, {"FLOOR", ifNegative},
	{"HALF_UP", halfUp}, {"HALF_DOWN", ifMore}, {"HALF_EVEN", ifMore | ifHalf&ifOdd},
}

func defaultMode(places kernel.I64) kernel.U32 {
	return kernel.Select(places.Is(0), places.Builder().U32(halfCeiling), places.Builder().U32(halfUp))
}

// roundsAway is 1 or 0. What is dropped is 0 for less than half a unit, 1 for half, and 2 for more.
func roundsAway(mode, dropped kernel.U32, minus kernel.Bool, kept kernel.U64) kernel.U64 {
	return mode.ShiftRight(dropped.Times(4).Add(minus.U32().Times(2)).Add(kept.U32().Mask(1))).Mask(1).U64()
}

func modeNamed(e *value.Env, name value.Str) (mode kernel.U32) {
	e.Routine("rounding_mode", kernel.Refs{&name.Addr}, kernel.Refs{&mode}, func(done *kernel.Label) {
		for _, m := range namedModes {
			mode.Set(e.B.U32(m.mode))
			done.BreakIf(e.SameText(name, e.Text(m.name)))
		}
		e.Fail(abi.FaultArgument, "a rounding mode must be UP, DOWN, CEILING, FLOOR, HALF_UP, HALF_DOWN or HALF_EVEN")
	})
	return mode
}

// roundHalfCeiling does not add a half first, since that sum may itself round up.
func roundHalfCeiling(x kernel.F64) kernel.F64 {
	floor := x.Floor()
	return floor.Add(kernel.Select(x.Sub(floor).Ge(x.Like(0.5)), x.Like(1), x.Like(0)))
}

// roundToDecimals rounds the number as it is written, not its binary value, so 2.675 to two places is 2.68. It gives
// no negative zero.
func roundToDecimals(e *value.Env, x kernel.F64, places kernel.I64, mode kernel.U32) (rounded kernel.F64) {
	const (
		beyondAllFloats = 400
		// A float has at most 17 digits, so they are less than half of a unit with so many zeros.
		mostZeros = 18
		// No float reaches this power of ten.
		beyondLargest = 309
	)
	b := e.B
	e.Routine("round_decimals", kernel.Refs{&x, &places, &mode}, kernel.Refs{&rounded}, func(done *kernel.Label) {
		done.BreakIf(x.Eq(b.F64(0)))
		rounded.Set(x)
		done.BreakUnless(isFinite(x))
		digits, power := shortestDecimal(e, x)
		wanted := places.Min(b.I64(beyondAllFloats)).Max(b.I64(-beyondAllFloats)).Neg().I32()
		done.BreakIf(power.Ge(wanted))

		// The shortest digits do not end in 0, so something is dropped.
		unit := b.U64(1).Var()
		b.For("zero", b.U32(0), wanted.Sub(power).U32().Min(b.U32(mostZeros)), func(kernel.U32, *kernel.Label) { unit.Set(unit.Times(10)) })
		kept := digits.Div(unit)
		dropped := value.Sign(digits.Sub(kept.Mul(unit)), unit.Shr(1)).Plus(1).U32()
		kept = kept.Add(roundsAway(mode, dropped, hasMinus(x), kept))

		rounded.Set(b.F64(0))
		done.BreakIf(kept.Is(0))
		n := newNatural(b, shortBits)
		n.set(kept)
		rounded.Set(signedLike(nearestFloat(n, wanted.Min(b.I32(beyondLargest)), b.Bool(false)), x))
	})
	return rounded
}

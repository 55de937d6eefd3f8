package function

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var arithmetic = family{
	"add_int":      ofInts(add),
	"subtract_int": ofInts(subtract),
	"multiply_int": ofInts(multiply),
	"divide_int":   ofInts(divide),
	"modulo_int":   ofInts(modulo),
	"negate_int":   func(c Call) value.Value { return value.Int(negate(c.Env, c.Args[0].Int())) },
	"abs_int": func(c Call) value.Value {
		x := c.Args[0].Int()
		return value.Int(x.Max(negate(c.Env, x)))
	},
	"sign_int": func(c Call) value.Value { return value.Int(value.Sign(c.Args[0].Int(), c.B.I64(0)).I64()) },

	"add_float":      floatOperator(kernel.F64.Add),
	"subtract_float": floatOperator(kernel.F64.Sub),
	"multiply_float": floatOperator(kernel.F64.Mul),
	"divide_float":   floatOperator(kernel.F64.Div),
	"modulo_float":   ofFloats(floatModulo),
	"rand":           random,
	"negate_float":   floatInstruction(kernel.F64.Neg),
	"abs_float":      floatInstruction(kernel.F64.Abs),
	"ceil_float":     floatInstruction(kernel.F64.Ceil),
	"floor_float":    floatInstruction(kernel.F64.Floor),
	"sqrt_float":     floatInstruction(kernel.F64.Sqrt),
	"round_to_float": floatInstruction(func(x kernel.F64) kernel.F64 { return kernel.FromSingle(x.Single()) }),
	"sign_float": func(c Call) value.Value {
		x, zero := c.Args[0].Float(), c.B.F64(0)
		return value.Int(x.Gt(zero).U64().Sub(x.Lt(zero).U64()).I64())
	},
}

func ofInts(f func(e *value.Env, x, y kernel.I64) kernel.I64) implementation {
	return func(c Call) value.Value { return value.Int(f(c.Env, c.Args[0].Int(), c.Args[1].Int())) }
}

func ofFloat(f func(e *value.Env, x kernel.F64) kernel.F64) implementation {
	return func(c Call) value.Value { return value.Float(f(c.Env, c.Args[0].Float())) }
}

func ofFloats(f func(e *value.Env, x, y kernel.F64) kernel.F64) implementation {
	return func(c Call) value.Value { return value.Float(f(c.Env, c.Args[0].Float(), c.Args[1].Float())) }
}

func floatOperator(f func(x, y kernel.F64) kernel.F64) implementation {
	return func(c Call) value.Value { return value.Float(f(c.Args[0].Float(), c.Args[1].Float())) }
}

func floatInstruction(f func(x kernel.F64) kernel.F64) implementation {
	return func(c Call) value.Value { return value.Float(f(c.Args[0].Float())) }
}

func overflowIf(e *value.Env, cond kernel.Bool) {
	e.FailIf(cond, abi.FaultOverflow, "integer overflow")
}

func add(e *value.Env, x, y kernel.I64) kernel.I64 {
	sum := x.Add(y)
	overflowIf(e, sum.Xor(x).And(sum.Xor(y)).Below(0))
	return sum
}

func subtract(e *value.Env, x, y kernel.I64) kernel.I64 {
	difference := x.Sub(y)
	overflowIf(e, x.Xor(y).And(x.Xor(difference)).Below(0))
	return difference
}

func multiply(e *value.Env, x, y kernel.I64) kernel.I64 {
	product := x.Mul(y)
	// Small constants need no check, and then their product stays a constant.
	if !x.Within(math.MinInt32, math.MaxInt32).And(y.Within(math.MinInt32, math.MaxInt32)).IsTrue() {
		overflowIf(e, x.MulHigh(y).Ne(product.Shr(63)))
	}
	return product
}

func negate(e *value.Env, x kernel.I64) kernel.I64 {
	overflowIf(e, x.Is(math.MinInt64))
	return x.Neg()
}

func divide(e *value.Env, x, y kernel.I64) kernel.I64 {
	e.FailIf(y.Is(0), abi.FaultDivisionByZero, "division by zero")
	overflowIf(e, y.Is(-1).And(x.Is(math.MinInt64)))
	if y.Is(0).IsTrue() {
		return y // never reached, but the assembler objects to a literal zero divisor
	}
	return x.Div(y)
}

func modulo(e *value.Env, x, y kernel.I64) kernel.I64 {
	e.FailIf(y.Is(0), abi.FaultDivisionByZero, "division by zero")
	// The quotient by -1 can overflow, and the remainder is that by 1.
	return x.Rem(kernel.Select(y.Within(-1, 0), y.Like(1), y))
}

// floatModulo is exact: it divides the mantissas, a few bits at a time.
func floatModulo(e *value.Env, x, y kernel.F64) (result kernel.F64) {
	const spareBits = 63 - fractionBits
	b := e.B
	e.Routine("modulo_float", kernel.Refs{&x, &y}, kernel.Refs{&result}, func(done *kernel.Label) {
		result.Set(b.F64(math.NaN()))
		done.BreakUnless(isFinite(x).And(y.Abs().Gt(b.F64(0))))
		result.Set(x)
		done.BreakIf(x.Abs().Lt(y.Abs()))
		dividend, above := decompose(x)
		divisor, exponent := decompose(y)
		rest, gap := dividend.Var(), above.Sub(exponent).U32().Var()
		b.Loop("reduce", func(loop *kernel.Label) {
			step := gap.Min(b.U32(spareBits))
			rest.Set(rest.ShiftLeft(step).Rem(divisor))
			gap.Set(gap.Sub(step))
			loop.BreakIf(gap.Is(0))
		})
		result.Set(signedLike(timesPowerOfTwo(rest.F64(), exponent), x))
	})
	return result
}

// entropy hashes what no two evaluations share: the thread and its cycle count. The time tells runs apart.
func entropy(b *kernel.Builder, seed uint64) kernel.U64 {
	state := b.U64(seed)
	for _, word := range []kernel.U64{b.Nanoseconds(), b.Cycles(), b.BlockIndex().U64(), b.Thread().U64()} {
		state = value.Mix(state, word)
	}
	return value.Mix(state, state.Shr(32))
}

func random(c Call) value.Value {
	var x kernel.F64
	c.Routine("random", nil, kernel.Refs{&x}, func(*kernel.Label) {
		x.Set(entropy(c.B, 0).Shr(63 - fractionBits).F64().Mul(c.B.F64(0x1p-53)))
	})
	return value.Float(x)
}

package kernel

// Integer lists the Go types that stand for the integer types of the IR.
type Integer interface {
	uint32 | int32 | uint64 | int64
}

// Int is an integer. Methods named for an operation (Add, Lt) take a value, and the others (Plus, Below) a constant.
type Int[T Integer] struct {
	b *Builder
	o Operand
}

type (
	// U32 is an unsigned integer of 32 bits.
	U32 = Int[uint32]
	// I32 is a signed integer of 32 bits.
	I32 = Int[int32]
	// U64 is an unsigned integer of 64 bits.
	U64 = Int[uint64]
	// I64 is a signed integer of 64 bits.
	I64 = Int[int64]
)

func typeOf[T Integer]() Type {
	switch any(T(0)).(type) {
	case uint32:
		return TypeU32
	case int32:
		return TypeI32
	case uint64:
		return TypeU64
	default:
		return TypeI64
	}
}

func constant[T Integer](b *Builder, n T) Int[T] {
	return Int[T]{b, Operand{Type: typeOf[T](), Bits: uint64(n)}}
}

// U32 returns a constant.
func (b *Builder) U32(n uint32) U32 { return constant(b, n) }

// I32 returns a constant.
func (b *Builder) I32(n int32) I32 { return constant(b, n) }

// U64 returns a constant.
func (b *Builder) U64(n uint64) U64 { return constant(b, n) }

// I64 returns a constant.
func (b *Builder) I64(n int64) I64 { return constant(b, n) }

func (x Int[T]) operand() Operand      { return x.o }
func (x Int[T]) with(o Operand) Int[T] { return Int[T]{x.b, o} }

func (x *Int[T]) bind(b *Builder, reg *Reg) { *x = Int[T]{b, Operand{Type: typeOf[T](), Reg: reg}} }
func (x *Int[T]) kind() Type                { return typeOf[T]() }
func (x *Int[T]) saver() func()             { return saver(x) }

// Builder returns the builder that made x.
func (x Int[T]) Builder() *Builder { return x.b }

// Const returns the value of x if it is a constant.
func (x Int[T]) Const() (T, bool) { return T(x.o.Bits), x.o.IsConst() }

func (x Int[T]) is(n T) bool { return x.o.IsConst() && T(x.o.Bits) == n }

// Like returns a constant of the same type as x.
func (x Int[T]) Like(n T) Int[T] { return constant(x.b, n) }

// Var returns a new variable that starts as x. A variable stands for whatever it holds when it is used.
func (x Int[T]) Var() Int[T] { return x.with(x.b.variable(x.o)) }

// Set assigns to a variable.
func (x Int[T]) Set(y Int[T]) { x.b.assign(x.o, y.o) }

// Fixed returns the present value of what may be a variable.
func (x Int[T]) Fixed() Int[T] { return x.with(x.b.fixed(x.o)) }

func (x Int[T]) binary(op Op, y Int[T], fold func(a, b T) T) Int[T] {
	if fold != nil && x.o.IsConst() && y.o.IsConst() {
		return x.Like(fold(T(x.o.Bits), T(y.o.Bits)))
	}
	return x.with(x.b.emit(op, x.o.Type, x.o.Type, x.o, y.o))
}

// commutative is binary for an operation with an identity.
func (x Int[T]) commutative(op Op, y Int[T], identity T, fold func(a, b T) T) Int[T] {
	switch {
	case y.is(identity):
		return x.Fixed()
	case x.is(identity):
		return y.Fixed()
	}
	return x.binary(op, y, fold)
}

// Add is x + y.
func (x Int[T]) Add(y Int[T]) Int[T] {
	return x.commutative(OpAdd, y, 0, func(a, b T) T { return a + b })
}

// Sub is x - y.
func (x Int[T]) Sub(y Int[T]) Int[T] {
	if y.is(0) {
		return x.Fixed()
	}
	return x.binary(OpSub, y, func(a, b T) T { return a - b })
}

// Mul is the lower half of x * y.
func (x Int[T]) Mul(y Int[T]) Int[T] {
	return x.commutative(OpMul, y, 1, func(a, b T) T { return a * b })
}

// MulHigh is the upper half of x * y.
func (x Int[T]) MulHigh(y Int[T]) Int[T] { return x.binary(OpMulHigh, y, nil) }

// Div is x / y, rounded toward zero. It is undefined if y is 0 or the quotient overflows.
func (x Int[T]) Div(y Int[T]) Int[T] {
	if y.is(1) {
		return x.Fixed()
	}
	return x.binary(OpDiv, y, nil)
}

// Rem is the remainder of Div, with the sign of x.
func (x Int[T]) Rem(y Int[T]) Int[T] { return x.binary(OpRem, y, nil) }

// Min is the lesser of x and y.
func (x Int[T]) Min(y Int[T]) Int[T] { return x.binary(OpMin, y, func(a, b T) T { return min(a, b) }) }

// Max is the greater of x and y.
func (x Int[T]) Max(y Int[T]) Int[T] { return x.binary(OpMax, y, func(a, b T) T { return max(a, b) }) }

// And is x & y.
func (x Int[T]) And(y Int[T]) Int[T] {
	return x.commutative(OpAnd, y, ^T(0), func(a, b T) T { return a & b })
}

// Or is x | y.
func (x Int[T]) Or(y Int[T]) Int[T] {
	return x.commutative(OpOr, y, 0, func(a, b T) T { return a | b })
}

// Xor is x ^ y.
func (x Int[T]) Xor(y Int[T]) Int[T] {
	return x.commutative(OpXor, y, 0, func(a, b T) T { return a ^ b })
}

// Not is ^x.
func (x Int[T]) Not() Int[T] { return x.Xor(x.Like(^T(0))) }

// Neg is -x.
func (x Int[T]) Neg() Int[T] { return x.Like(0).Sub(x) }

// ShiftLeft is x << n.
func (x Int[T]) ShiftLeft(n U32) Int[T] {
	return x.shift(OpShl, n, func(a T, n uint32) T { return a << n })
}

// ShiftRight is x >> n, which keeps the sign of a signed x.
func (x Int[T]) ShiftRight(n U32) Int[T] {
	return x.shift(OpShr, n, func(a T, n uint32) T { return a >> n })
}

func (x Int[T]) shift(op Op, n U32, fold func(T, uint32) T) Int[T] {
	switch {
	case n.is(0):
		return x.Fixed()
	case x.o.IsConst() && n.o.IsConst():
		return x.Like(fold(T(x.o.Bits), uint32(n.o.Bits)))
	}
	return x.with(x.b.emit(op, x.o.Type, x.o.Type, x.o, n.o))
}

// Join makes a word of two halves.
func Join(low, high U32) U64 { return U64{low.b, low.b.emit(OpJoin, TypeU64, TypeU64, low.o, high.o)} }

// PopCount is the number of bits set.
func (x Int[T]) PopCount() U32 { return U32{x.b, x.b.emit(OpPopCount, x.o.Type, TypeU32, x.o)} }

// LeadingZeros is the number of zero bits above the highest one.
func (x Int[T]) LeadingZeros() U32 { return U32{x.b, x.b.emit(OpLeadingZeros, x.o.Type, TypeU32, x.o)} }

// TrailingZeros is the number of zero bits below the lowest one.
func (x Int[T]) TrailingZeros() U32 { return x.Not().And(x.Minus(1)).PopCount() }

// Plus is x + n.
func (x Int[T]) Plus(n T) Int[T] { return x.Add(x.Like(n)) }

// Minus is x - n.
func (x Int[T]) Minus(n T) Int[T] { return x.Sub(x.Like(n)) }

// Times is x * n.
func (x Int[T]) Times(n T) Int[T] { return x.Mul(x.Like(n)) }

// Over is x / n.
func (x Int[T]) Over(n T) Int[T] { return x.Div(x.Like(n)) }

// Mask is x & n.
func (x Int[T]) Mask(n T) Int[T] { return x.And(x.Like(n)) }

// Shl is x << n.
func (x Int[T]) Shl(n uint32) Int[T] { return x.ShiftLeft(x.b.U32(n)) }

// Shr is x >> n.
func (x Int[T]) Shr(n uint32) Int[T] { return x.ShiftRight(x.b.U32(n)) }

// DivUp is x / y rounded up, for an x that is not negative and a y that is positive.
func (x Int[T]) DivUp(y Int[T]) Int[T] { return x.Add(y).Minus(1).Div(y) }

// RoundUp is the least multiple of n, a power of two, that is not below x.
func (x Int[T]) RoundUp(n T) Int[T] { return x.Plus(n - 1).Mask(^(n - 1)) }

package kernel

func (x Int[T]) compare(op Op, y Int[T], fold func(a, b T) bool) Bool {
	if x.o.IsConst() && y.o.IsConst() {
		return x.b.Bool(fold(T(x.o.Bits), T(y.o.Bits)))
	}
	return Bool{b: x.b, o: x.b.emit(op, x.o.Type, TypeBool, x.o, y.o)}
}

// Eq is x == y.
func (x Int[T]) Eq(y Int[T]) Bool { return x.compare(OpEq, y, func(a, b T) bool { return a == b }) }

// Ne is x != y.
func (x Int[T]) Ne(y Int[T]) Bool {
	if y.is(0) && x.o.Reg != nil && x.o.Reg.widened != nil && x.o.Reg.widened.Type == TypeBool {
		return Bool{b: x.b, o: *x.o.Reg.widened}
	}
	return x.compare(OpNe, y, func(a, b T) bool { return a != b })
}

// Lt is x < y.
func (x Int[T]) Lt(y Int[T]) Bool { return x.compare(OpLt, y, func(a, b T) bool { return a < b }) }

// Le is x <= y.
func (x Int[T]) Le(y Int[T]) Bool { return x.compare(OpLe, y, func(a, b T) bool { return a <= b }) }

// Gt is x > y.
func (x Int[T]) Gt(y Int[T]) Bool { return x.compare(OpGt, y, func(a, b T) bool { return a > b }) }

// Ge is x >= y.
func (x Int[T]) Ge(y Int[T]) Bool { return x.compare(OpGe, y, func(a, b T) bool { return a >= b }) }

// Is is x == n.
func (x Int[T]) Is(n T) Bool { return x.Eq(x.Like(n)) }

// IsNot is x != n.
func (x Int[T]) IsNot(n T) Bool { return x.Ne(x.Like(n)) }

// Below is x < n.
func (x Int[T]) Below(n T) Bool { return x.Lt(x.Like(n)) }

// Above is x > n.
func (x Int[T]) Above(n T) Bool { return x.Gt(x.Like(n)) }

// Within is low <= x && x <= high.
func (x Int[T]) Within(low, high T) Bool {
	if x.o.Type.Bits() == 32 {
		return x.Minus(low).U32().Le(x.b.U32(uint32(high - low)))
	}
	return x.Minus(low).U64().Le(x.b.U64(uint64(high - low)))
}

// Convert changes the type of an integer as Go does.
func Convert[To, From Integer](x Int[From]) Int[To] {
	to := typeOf[To]()
	switch {
	case x.o.IsConst():
		return constant(x.b, To(From(x.o.Bits)))
	case to.Bits() == x.o.Type.Bits():
		return Int[To]{x.b, retype(x.o, to)}
	case x.o.Reg != nil && x.o.Reg.widened != nil && x.o.Reg.widened.Type.Bits() == to.Bits():
		return Int[To]{x.b, retype(*x.o.Reg.widened, to)}
	}
	result := x.b.emit(OpConvert, to, to, x.o)
	if to.Bits() == 64 && !x.o.Reg.Mutable {
		result.Reg.widened = &x.o
	}
	return Int[To]{x.b, result}
}

func retype(o Operand, to Type) Operand {
	o.Type = to
	return o
}

// U32 converts x as Go would. Between types of one width, the result is the same register.
func (x Int[T]) U32() U32 { return Convert[uint32](x) }

// I32 converts x.
func (x Int[T]) I32() I32 { return Convert[int32](x) }

// U64 converts x.
func (x Int[T]) U64() U64 { return Convert[uint64](x) }

// I64 converts x.
func (x Int[T]) I64() I64 { return Convert[int64](x) }

// F64 is the nearest float.
func (x Int[T]) F64() F64 {
	if n, ok := x.Const(); ok {
		return x.b.F64(float64(n))
	}
	return F64{x.b, x.b.emit(OpConvert, TypeF64, TypeF64, x.o)}
}

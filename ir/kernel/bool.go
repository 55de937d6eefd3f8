package kernel

// Bool is a predicate.
type Bool struct {
	b *Builder
	o Operand
	// negated is kept apart from the register, because branches and selections take either sense for free.
	negated bool
}

// Bool returns a constant.
func (b *Builder) Bool(value bool) Bool {
	o := Operand{Type: TypeBool}
	if value {
		o.Bits = 1
	}
	return Bool{b: b, o: o}
}

func (p Bool) operand() Operand {
	if p.negated {
		return p.b.emit(OpNot, TypeBool, TypeBool, p.o)
	}
	return p.o
}

func (p *Bool) bind(b *Builder, reg *Reg) { *p = Bool{b: b, o: Operand{Type: TypeBool, Reg: reg}} }
func (p *Bool) kind() Type                { return TypeBool }
func (p *Bool) saver() func()             { return saver(p) }

// IsTrue reports whether p is the constant true.
func (p Bool) IsTrue() bool { return p.o.IsConst() && p.o.Bits == 1 }

// IsFalse reports whether p is the constant false.
func (p Bool) IsFalse() bool { return p.o.IsConst() && p.o.Bits == 0 }

// Var returns a new variable that starts as p.
func (p Bool) Var() Bool { return Bool{b: p.b, o: p.b.variable(p.operand())} }

// Set assigns to a variable.
func (p Bool) Set(q Bool) { p.b.assign(p.o, q.operand()) }

// Fixed returns the present value of what may be a variable.
func (p Bool) Fixed() Bool { return Bool{p.b, p.b.fixed(p.o), p.negated} }

// Not negates p.
func (p Bool) Not() Bool {
	if p.o.IsConst() {
		return p.b.Bool(p.IsFalse())
	}
	return Bool{p.b, p.b.fixed(p.o), !p.negated}
}

// And evaluates both sides, like Or and Xor.
func (p Bool) And(q Bool) Bool {
	switch {
	case p.IsFalse() || q.IsTrue():
		return p.Fixed()
	case q.IsFalse() || p.IsTrue():
		return q.Fixed()
	case p.negated && q.negated:
		return Bool{p.b, p.b.emit(OpOr, TypeBool, TypeBool, p.o, q.o), true}
	}
	return Bool{b: p.b, o: p.b.emit(OpAnd, TypeBool, TypeBool, p.operand(), q.operand())}
}

// Or is true if either is.
func (p Bool) Or(q Bool) Bool {
	switch {
	case p.IsTrue() || q.IsFalse():
		return p.Fixed()
	case q.IsTrue() || p.IsFalse():
		return q.Fixed()
	case p.negated && q.negated:
		return Bool{p.b, p.b.emit(OpAnd, TypeBool, TypeBool, p.o, q.o), true}
	}
	return Bool{b: p.b, o: p.b.emit(OpOr, TypeBool, TypeBool, p.operand(), q.operand())}
}

// Xor is true if they differ.
func (p Bool) Xor(q Bool) Bool {
	switch {
	case q.IsFalse():
		return p.Fixed()
	case q.IsTrue():
		return p.Not()
	case p.o.IsConst():
		return q.Xor(p)
	}
	return Bool{p.b, p.b.emit(OpXor, TypeBool, TypeBool, p.o, q.o), p.negated != q.negated}
}

// U32 is 1 where p holds, else 0.
func (p Bool) U32() U32 { return boolToInt[uint32](p) }

// U64 is 1 where p holds, else 0.
func (p Bool) U64() U64 { return boolToInt[uint64](p) }

func boolToInt[T Integer](p Bool) Int[T] {
	x := Select(p, constant[T](p.b, 1), constant[T](p.b, 0))
	if x.o.Reg != nil && !p.negated && !p.o.Reg.Mutable {
		x.o.Reg.widened = &p.o
	}
	return x
}

// Number is an Int or an F64.
type Number[V any] interface {
	Value
	with(o Operand) V
}

// Select is x where p holds, else y.
func Select[V Number[V]](p Bool, x, y V) V {
	a, c := x.operand(), y.operand()
	if p.negated {
		a, c = c, a
	}
	switch {
	case p.IsTrue() || a == c:
		return x.with(p.b.fixed(a))
	case p.IsFalse():
		return x.with(p.b.fixed(c))
	}
	return x.with(p.b.emit(OpSelect, a.Type, a.Type, a, c, p.o))
}

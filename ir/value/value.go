package value

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Value is a value of the language, in registers. What the type settles is a constant, and costs nothing.
type Value struct {
	Type abi.Type
	// Bits is the payload that package abi describes. It means nothing where Null holds.
	Bits kernel.U64
	Null kernel.Bool
	// tag is set if the kind is Any. It is abi.Null exactly where Null holds.
	tag kernel.U32
	// Interned strings are in the graph's dictionary, so they compare as their addresses do.
	Interned bool
	// unboxed is set for a composite value that has no object yet, and so no Bits; see Box.
	unboxed *unboxed
}

// Kind is the kind in which the value is computed.
func (v Value) Kind() abi.Kind { return v.Type.Kind.Wide() }

// Of returns a value that is not null. The type's kind must be neither Any nor Null.
func Of(t abi.Type, bits kernel.U64) Value {
	return Value{Type: t.NotNull(), Bits: bits, Null: bits.Builder().Bool(false)}
}

// Tagged returns a value of type t from its stored form.
func Tagged(t abi.Type, tag kernel.U32, bits kernel.U64) Value {
	b := bits.Builder()
	v := Value{Type: t, Bits: bits, Null: b.Bool(t.Kind == abi.Null)}
	if t.Kind == abi.Any {
		v.tag = tag
	}
	if t.Nullable && t.Kind != abi.Null {
		v.Null = tag.Is(uint32(abi.Null))
	}
	return v
}

// Null returns null as a value of type t.
func (e *Env) Null(t abi.Type) Value {
	return Value{Type: t.OrNull(), Bits: e.B.U64(0), Null: e.B.Bool(true), tag: e.B.U32(uint32(abi.Null))}
}

// Int returns an INT64.
func Int(x kernel.I64) Value { return Of(abi.Of(abi.Int64), x.U64()) }

// Float returns a DOUBLE.
func Float(x kernel.F64) Value { return Of(abi.Of(abi.Double), x.Bits()) }

// Bool returns a BOOL.
func Bool(p kernel.Bool) Value { return Of(abi.Of(abi.Bool), p.U64()) }

// Int reads the payload of an INT64, a DATE or a TIMESTAMP.
func (v Value) Int() kernel.I64 { return v.Bits.I64() }

// Float reads the payload of a DOUBLE.
func (v Value) Float() kernel.F64 { return kernel.FromBits(v.Bits) }

// Bool reads the payload of a BOOL.
func (v Value) Bool() kernel.Bool { return v.Bits.IsNot(0) }

// Number reads the payload of a node or a relationship.
func (v Value) Number() kernel.U32 { return v.Bits.U32() }

// IsTrue holds where a condition is true, and IsFalse where it is false. Neither does for null.
func (v Value) IsTrue() kernel.Bool { return v.Null.Not().And(v.Bool()) }

// IsFalse is explained with IsTrue.
func (v Value) IsFalse() kernel.Bool { return v.Null.Or(v.Bool()).Not() }

// OrNullIf returns v, but null where cond holds.
func (v Value) OrNullIf(cond kernel.Bool) Value {
	if cond.IsFalse() {
		return v
	}
	if v.Kind() == abi.Any {
		v.tag = kernel.Select(cond, v.tag.Like(uint32(abi.Null)), v.tag)
	}
	v.Type, v.Null = v.Type.OrNull(), v.Null.Or(cond)
	return v
}

// Present returns v for use where it is known not to be null.
func (v Value) Present() Value {
	if v.Kind() != abi.Null {
		v.Type, v.Null = v.Type.NotNull(), v.Bits.Builder().Bool(false)
	}
	return v
}

// Tag returns the kind of the value as it is at run time.
func (v Value) Tag() kernel.U32 {
	if v.Kind() == abi.Any {
		return v.tag
	}
	b := v.Bits.Builder()
	return kernel.Select(v.Null, b.U32(uint32(abi.Null)), b.U32(uint32(v.Kind())))
}

// Is holds where the value has this kind at run time.
func (v Value) Is(kind abi.Kind) kernel.Bool {
	switch {
	case kind == abi.Null:
		return v.Null
	case v.Kind() == abi.Any:
		return v.tag.Is(uint32(kind))
	}
	return v.Bits.Builder().Bool(v.Kind() == kind).And(v.Null.Not())
}

// Payload returns the bits to store, which are zero for null.
func (v Value) Payload() kernel.U64 { return kernel.Select(v.Null, v.Bits.Like(0), v.Bits) }

// As gives v a type that it fits: a wider one, or one that a test has shown it to have.
func (e *Env) As(v Value, t abi.Type) Value {
	if v.Kind() == abi.Null {
		v = e.Null(t)
	}
	if t.Kind == abi.Any {
		v = e.Box(v)
		e.escape(v.Type)
		v.tag, v.Interned = v.Tag(), false
	}
	if !t.Nullable {
		v.Null = e.B.Bool(false)
	}
	v.Type = t
	return v
}

// escape notes that values of a type go where only their tags tell what they are.
func (e *Env) escape(t abi.Type) {
	add := func(to *[]int, tables []int) {
		*to = slices.Compact(slices.Sorted(slices.Values(append(*to, tables...))))
	}
	switch t.Kind {
	case abi.Node:
		add(&e.escaped.Nodes, e.TablesOf(t))
	case abi.Rel:
		add(&e.escaped.Rels, e.TablesOf(t))
	default:
	}
}

// Var returns a variable of type t. It starts as null if the type allows, else as zero.
func (e *Env) Var(t abi.Type) Value {
	if t.Kind == abi.Null {
		return e.Null(t)
	}
	v := Value{Type: t, Bits: e.B.U64(0).Var(), Null: e.B.Bool(false)}
	if t.Nullable {
		v.Null = e.B.Bool(true).Var()
	}
	if t.Kind == abi.Any {
		v.tag = e.B.U32(uint32(abi.Null)).Var()
	}
	return v
}

// Set assigns to a variable a value that fits its type.
func (e *Env) Set(variable, v Value) {
	if variable.Kind() == abi.Null {
		return
	}
	v = e.As(e.Box(v), variable.Type)
	variable.Bits.Set(v.Bits)
	if variable.Type.Nullable {
		variable.Null.Set(v.Null)
	}
	if variable.Kind() == abi.Any {
		variable.tag.Set(v.tag)
	}
}

// Fixed returns the present value of what may be a variable.
func (v Value) Fixed() Value {
	v.Bits, v.Null = v.Bits.Fixed(), v.Null.Fixed()
	if v.Kind() == abi.Any {
		v.tag = v.tag.Fixed()
	}
	return v
}

// Unless returns null where skip holds, and elsewhere what compute gives, as a value of type t.
func (e *Env) Unless(skip kernel.Bool, t abi.Type, compute func() Value) Value {
	switch {
	case skip.IsFalse():
		v := compute()
		t.Nullable = t.Nullable && v.Type.Nullable || t.Kind == abi.Null
		return e.As(v, t)
	case skip.IsTrue():
		return e.Null(t)
	case t.Kind.IsComposite():
		return e.unlessUnboxed(skip, t, compute)
	}
	result := e.Var(t.OrNull())
	e.B.If(skip.Not(), func() {
		v := compute()
		e.Set(result, v)
		result.Interned = v.Interned && t.Kind == abi.String
	})
	return result
}

// Carry copies v to a variable that is declared at an earlier place, so that it outlives the current block.
func (e *Env) Carry(v Value, declarations *kernel.Block) Value {
	var variable Value
	e.B.In(declarations, func() { variable = e.Var(v.Type) })
	e.Set(variable, v)
	variable.Interned = v.Interned
	return variable
}

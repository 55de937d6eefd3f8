package simt

import (
	"math/bits"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

func (t formTable) addIntegers() {
	for _, typ := range types("u16 u32 u64 s16 s32 s64") {
		t.add("add", typ, plain(instr{op: opAdd, imm: typ.Mask()}, typ, typ, typ))
		t.add("sub", typ, plain(instr{op: opSub, imm: typ.Mask()}, typ, typ, typ))
		t.add("min", typ, plain(instr{op: opMin, imm: bias(typ)}, typ, typ, typ))
		t.add("max", typ, plain(instr{op: opMax, imm: bias(typ)}, typ, typ, typ))
		t.add("div", typ, plain(instr{op: opDivide, fn: quotient(typ), imm: min(typ.Mask()^bias(typ), exactInFloat)}, typ, typ, typ))
		t.add("rem", typ, applied(remainder(typ), typ, typ, typ))
		t.addProducts(typ)
		if typ.Bits >= 32 {
			t.addCarries(typ)
		}
	}
	for _, first := range types("u32 s32") {
		for _, second := range types("u32 s32") {
			t.add("dp4a."+first.String(), second, applied(byteDotProduct(first, second), b32, b32, b32, b32))
		}
	}
	for _, typ := range types("s16 s32 s64") {
		t.add("neg", typ, func(l *lowerer) { l.emit(instr{op: opSub, d: l.dst(typ), b: l.src(typ), imm: typ.Mask()}) })
		t.add("abs", typ, applied(func(a, _, _ uint64) uint64 {
			return uint64(max(signExtend(a, typ), -signExtend(a, typ))) & typ.Mask()
		}, typ, typ))
	}
}

// addProducts defines each mul as the mad whose third source is missing, and so zero.
func (t formTable) addProducts(typ syntax.Type) {
	add := func(part string, in instr, result syntax.Type) {
		in.imm = result.Mask()
		t.add("mul."+part, typ, plain(in, result, typ, typ))
		t.add("mad."+part, typ, plain(in, result, typ, typ, result))
	}
	add("hi", instr{op: opApply, fn: highProduct(typ)}, typ)
	if typ.Bits == 64 {
		add("lo", instr{op: opMad}, typ)
		return
	}
	add("lo", instr{op: opMadNarrow}, typ)
	switch wide := (syntax.Type{Class: typ.Class, Bits: 2 * typ.Bits}); {
	case typ.Class == syntax.Unsigned:
		add("wide", instr{op: opMadNarrow}, wide)
	case typ.Bits == 32:
		add("wide", instr{op: opMadSigned}, wide)
	default:
		add("wide", instr{op: opApply, fn: func(a, b, c uint64) uint64 {
			return uint64(uint32(int32(int16(a))*int32(int16(b))) + uint32(c))
		}}, wide)
	}
}

func highProduct(t syntax.Type) laneFunc {
	switch signed := t.Class == syntax.Signed; {
	case t.Bits < 64 && signed:
		return func(a, b, c uint64) uint64 {
			return (uint64(signExtend(a, t)*signExtend(b, t))>>t.Bits + c) & t.Mask()
		}
	case t.Bits < 64:
		return func(a, b, c uint64) uint64 { return (a*b>>t.Bits + c) & t.Mask() }
	case signed:
		return func(a, b, c uint64) uint64 {
			high, _ := bits.Mul64(a, b)
			return high - a>>63*b - b>>63*a + c
		}
	}
	return func(a, b, c uint64) uint64 {
		high, _ := bits.Mul64(a, b)
		return high + c
	}
}

func byteDotProduct(first, second syntax.Type) laneFunc {
	item := func(word uint64, t syntax.Type) uint64 {
		if t.Class == syntax.Signed {
			return uint64(int8(word))
		}
		return word & 0xff
	}
	return func(a, b, sum uint64) uint64 {
		for shift := 0; shift < 32; shift += 8 {
			sum += item(a>>shift, first) * item(b>>shift, second)
		}
		return sum & b32.Mask()
	}
}

// Below exactInFloat, a quotient in float64 has the right integer part.
const exactInFloat = 1 << 53

// Division by zero does not trap. PTX leaves its result open, and here it has every bit set.

func quotient(t syntax.Type) laneFunc {
	return func(a, b, _ uint64) uint64 {
		switch {
		case b&t.Mask() == 0:
			return t.Mask()
		case t.Class == syntax.Signed:
			return uint64(signExtend(a, t)/signExtend(b, t)) & t.Mask()
		}
		return a / b
	}
}

func remainder(t syntax.Type) laneFunc {
	return func(a, b, _ uint64) uint64 {
		switch {
		case b&t.Mask() == 0:
			return t.Mask()
		case t.Class == syntax.Signed:
			return uint64(signExtend(a, t)%signExtend(b, t)) & t.Mask()
		}
		return a % b
	}
}

func (t formTable) addCarries(typ syntax.Type) {
	carry := func(a, b, c uint64) uint64 {
		sum := (a + b + c) & typ.Mask()
		return bit(sum < a || sum == a && c != 0)
	}
	borrow := func(a, b, c uint64) uint64 { return bit(a < b || a == b && c != 0) }
	add := func(name, part string, op opcode, first func(*lowerer) reg, flagOut laneFunc) {
		t.add(name+part+".cc", typ, carrying(typ, op, first, false, flagOut))
		t.add(name+"c"+part, typ, carrying(typ, op, first, true, nil))
		t.add(name+"c"+part+".cc", typ, carrying(typ, op, first, true, flagOut))
	}
	source := func(l *lowerer) reg { return l.src(typ) }
	add("add", "", opAdd, source, carry)
	add("sub", "", opSub, source, borrow)
	if typ.Class == syntax.Signed {
		return
	}
	for part, product := range map[string]instr{".lo": {op: opMad, imm: typ.Mask()}, ".hi": {op: opApply, fn: highProduct(typ)}} {
		add("mad", part, opAdd, func(l *lowerer) reg {
			in := product
			in.d, in.a, in.b = l.temporary(), l.src(typ), l.src(typ)
			return l.emit(in)
		}, carry)
	}
}

// carrying is the form of an addition or subtraction that reads the carry flag, writes it, or both. Its first term
// is a source, or the product of two.
func carrying(t syntax.Type, op opcode, first func(*lowerer) reg, reads bool, flagOut laneFunc) form {
	return func(l *lowerer) {
		flag := l.namedPreset("carry", preset{})
		d, a, b, c := l.dst(t), first(l), l.src(t), zero
		if reads {
			c = l.emit(instr{op: opMove, d: l.temporary(), a: flag})
		}
		if flagOut != nil {
			l.emit(instr{op: opApply, fn: flagOut, d: flag, a: a, b: b, c: c})
		}
		l.emit(instr{op: op, d: d, a: a, b: b, imm: t.Mask()})
		if reads {
			l.emit(instr{op: op, d: d, a: d, b: c, imm: t.Mask()})
		}
	}
}

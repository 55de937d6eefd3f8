package simt

import (
	"math"
	"math/bits"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// logic gives the operations on vectors and on predicates for the boolean operators.
var logic = map[string]struct{ vector, predicate opcode }{
	"and": {opAnd, opBoth}, "or": {opOr, opEither}, "xor": {opXor, opDiffer},
}

func (t formTable) addBits() {
	for name, ops := range logic {
		t.add(name, pred, plain(instr{op: ops.predicate}, pred, pred, pred))
		for _, typ := range types("b16 b32 b64") {
			t.add(name, typ, plain(instr{op: ops.vector}, typ, typ, typ))
		}
	}
	t.add("not", pred, func(l *lowerer) { l.emit(instr{op: opDiffer, d: l.dst(pred), a: l.src(pred), b: always}) })
	for _, typ := range types("b16 b32 b64") {
		t.add("not", typ, func(l *lowerer) {
			l.emit(instr{op: opXor, d: l.dst(typ), a: l.src(typ), b: l.constant(typ.Mask())})
		})
		t.add("shl", typ, plain(instr{op: opShl, imm: typ.Mask()}, typ, typ, b32))
	}
	for _, typ := range types("b16 b32 b64 u16 u32 u64") {
		t.add("shr", typ, plain(instr{op: opShr}, typ, typ, b32))
	}
	for _, typ := range types("s16 s32 s64") {
		t.add("shr", typ, plain(instr{op: opShrSigned, imm: typ.Top()}, typ, typ, b32))
	}
	for _, typ := range types("b32 b64") {
		t.add("popc", typ, plain(instr{op: opCount}, b32, typ))
		t.add("clz", typ, applied(func(a, _, _ uint64) uint64 { return uint64(int(typ.Bits) - bits.Len64(a)) }, b32, typ))
		t.add("brev", typ, applied(func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - typ.Bits) }, typ, typ))
		t.add("bfi", typ, insertField(typ))
	}
	for _, typ := range types("u32 u64 s32 s64") {
		t.add("bfind", typ, applied(findBit(typ, false), b32, typ))
		t.add("bfind.shiftamt", typ, applied(findBit(typ, true), b32, typ))
		t.add("bfe", typ, applied(extractField(typ), typ, typ, b32, b32))
	}
	t.add("prmt", b32, applied(permute, b32, b32, b32, b32))
	t.addFunnelShifts("wrap", func(c uint64) uint64 { return c & 31 })
	t.addFunnelShifts("clamp", func(c uint64) uint64 { return min(c, 32) })
}

func (t formTable) addFunnelShifts(mode string, amount func(uint64) uint64) {
	left := func(a, b, c uint64) uint64 { return (b<<32 | a) << amount(c) >> 32 }
	right := func(a, b, c uint64) uint64 { return (b<<32 | a) >> amount(c) & math.MaxUint32 }
	t.add("shf.l."+mode, b32, applied(left, b32, b32, b32, b32))
	t.add("shf.r."+mode, b32, applied(right, b32, b32, b32, b32))
}

func findBit(t syntax.Type, fromTop bool) laneFunc {
	return func(a, _, _ uint64) uint64 {
		if a&bias(t) != 0 {
			a ^= t.Mask()
		}
		switch {
		case a == 0:
			return math.MaxUint32
		case fromTop:
			return uint64(int(t.Bits) - bits.Len64(a))
		}
		return uint64(bits.Len64(a) - 1)
	}
}

func extractField(t syntax.Type) laneFunc {
	return func(a, position, length uint64) uint64 {
		position, length = position&0xff, length&0xff
		if t.Class == syntax.Unsigned || length == 0 {
			return a >> position & (1<<length - 1)
		}
		spare := 64 - min(length, 64)
		return uint64(signExtend(a, t)>>position<<spare>>spare) & t.Mask()
	}
}

// insertField takes two steps, because bfi has four sources.
func insertField(t syntax.Type) form {
	pair := func(position, length, _ uint64) uint64 { return position&0xff | length&0xff<<8 }
	insert := func(a, b, c uint64) uint64 {
		position, length := c&0xff, c>>8
		field := (uint64(1)<<length - 1) << position & t.Mask()
		return b&^field | a<<position&field
	}
	return func(l *lowerer) {
		d, a, b := l.dst(t), l.src(t), l.src(t)
		c := l.emit(instr{op: opApply, fn: pair, d: l.temporary(), a: l.src(b32), b: l.src(b32)})
		l.emit(instr{op: opApply, fn: insert, d: d, a: a, b: b, c: c})
	}
}

func permute(a, b, selectors uint64) (d uint64) {
	for i := range 4 {
		selector := selectors >> (4 * i)
		picked := (b<<32 | a) >> (8 * (selector & 7)) & 0xff
		if selector&8 != 0 {
			picked = picked >> 7 * 0xff
		}
		d |= picked << (8 * i)
	}
	return d
}

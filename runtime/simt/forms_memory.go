package simt

import (
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// qualifiers are the modifiers of ld, st, atom and red that combine freely with their types and operations.
type qualifiers struct {
	space    syntax.Space
	order    order
	scope    memoryScope
	readOnly bool
}

var (
	orders = map[string]order{
		"weak": weak, "volatile": relaxed, "relaxed": relaxed, "acquire": acquire, "release": release, "acq_rel": acqRel,
	}
	scopes = map[string]memoryScope{"cta": blockScope, "gpu": deviceScope, "sys": deviceScope}
	// cacheHints have no effect here.
	cacheHints = map[string]bool{"ca": true, "cg": true, "cs": true, "lu": true, "cv": true, "wb": true, "wt": true}
)

// decodeAccess splits the modifiers of an access into qualifiers and the name of its form.
func decodeAccess(name, modifiers string) decoding {
	var q qualifiers
	key := append(make([]byte, 0, 32), name...)
	for modifier := range strings.SplitSeq(modifiers, ".") {
		if space, ok := syntax.SpaceNamed(modifier); ok {
			q.space = space
		} else if order, ok := orders[modifier]; ok {
			q.order = order
		} else if scope, ok := scopes[modifier]; ok {
			q.scope = scope
		} else if modifier == "nc" {
			q.readOnly = true
		} else if !cacheHints[modifier] {
			key = append(append(key, '.'), modifier...)
		}
	}
	if name == "atom" || name == "red" {
		q.order |= relaxed
	}
	if !q.suit(name) {
		return decoding{}
	}
	return decoding{forms()[string(key)], q}
}

func (q qualifiers) suit(name string) bool {
	switch {
	case q.order != weak && q.space > syntax.Global && q.space != syntax.Shared:
		return false
	case name == "ld":
		return !q.order.includes(release) && (!q.readOnly || q.space == syntax.Global && q.order == weak)
	}
	return !q.readOnly && q.space != syntax.Const && (name == "atom" || !q.order.includes(acquire))
}

func (t formTable) addMemory() {
	for _, typ := range types("b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64") {
		for _, count := range []int{1, 2, 4} {
			shape := ""
			if count > 1 {
				shape = fmt.Sprintf(".v%d", count)
			}
			if count*typ.Bytes() <= 16 {
				t.add("ld"+shape, typ, func(l *lowerer) { l.load(typ, count) })
				t.add("st"+shape, typ, func(l *lowerer) { l.store(typ, count) })
			}
		}
	}
	t.addAtomics()
	for name, scope := range scopes {
		t["fence."+name] = plainFence(acqRel, scope)
		t["fence.acq_rel."+name] = plainFence(acqRel, scope)
		t["fence.sc."+name] = plainFence(sequential, scope)
		t["membar."+strings.Replace(name, "gpu", "gl", 1)] = plainFence(sequential, scope)
	}
}

func plainFence(o order, s memoryScope) form {
	return func(l *lowerer) { l.emit(instr{op: opFence, order: o, scope: s}) }
}

func (t formTable) addAtomics() {
	add := func(name string, typ syntax.Type, fn laneFunc) {
		sums := name == "add" && typ.Class != syntax.Float
		t.add("atom."+name, typ, func(l *lowerer) {
			d := l.dst(typ)
			in := l.access(opAtomic, l.next(), typ, 1)
			in.d, in.b, in.fn, in.sums = d, l.src(typ), fn, sums
			if name == "cas" {
				in.c = l.src(typ)
			}
			l.emit(in)
		})
		if name == "cas" || name == "exch" {
			return
		}
		t.add("red."+name, typ, func(l *lowerer) {
			in := l.access(opAtomic, l.next(), typ, 1)
			in.d, in.b, in.fn, in.sums, in.reduction = l.temporary(), l.src(typ), fn, sums, true
			l.emit(in)
		})
	}
	for _, typ := range types("b32 b64") {
		add("and", typ, func(old, b, _ uint64) uint64 { return old & b })
		add("or", typ, func(old, b, _ uint64) uint64 { return old | b })
		add("xor", typ, func(old, b, _ uint64) uint64 { return old ^ b })
		add("exch", typ, func(_, b, _ uint64) uint64 { return b })
		add("cas", typ, func(old, b, c uint64) uint64 {
			if old == b {
				return c
			}
			return old
		})
	}
	for _, typ := range types("u32 u64 s32 s64") {
		flip := bias(typ)
		add("min", typ, func(old, b, _ uint64) uint64 { return min(old^flip, b^flip) ^ flip })
		add("max", typ, func(old, b, _ uint64) uint64 { return max(old^flip, b^flip) ^ flip })
	}
	for _, typ := range types("u32 u64 s32") {
		add("add", typ, func(old, b, _ uint64) uint64 { return (old + b) & typ.Mask() })
	}
	add("add", f32, floatSum(f32))
	add("add", f64, floatSum(f64))
}

// access returns the instruction for the first of count elements at an address.
func (l *lowerer) access(op opcode, at syntax.Operand, t syntax.Type, count int) instr {
	q := l.qualifiers
	in := instr{
		op: op, imm: at.Value, size: uint8(t.Bytes()), align: uint8(count*t.Bytes() - 1),
		space: q.space, order: q.order, scope: q.scope, readOnly: q.readOnly,
	}
	switch {
	case !at.Indirect:
		l.fail("needs an address in square brackets")
	case at.Kind == syntax.Address:
		in.space = l.module.Variables[at.Index].Space
		if q.space != syntax.Generic && q.space != in.space {
			l.fail("cannot reach a variable in %s memory", in.space)
		}
		in.a = l.variableAddress(syntax.Operand{Index: at.Index}, b64)
	case at.Kind != syntax.Integer:
		at.Indirect, at.Value = false, 0
		width := b64
		if (q.space == syntax.Shared || q.space == syntax.Local) && l.typeOf(at, b64).Bits == 32 {
			width = b32
		}
		in.a = l.declared(at, width)
	}
	switch in.space {
	case syntax.Const:
		in.space = syntax.Global
	case syntax.Param:
		in.space = syntax.Local
	}
	return in
}

// advance moves an access on to the next element of a vector.
func (in *instr) advance() { in.imm, in.align = in.imm+uint64(in.size), in.size-1 }

func (l *lowerer) vectorOperand(count int) []syntax.Operand {
	elements := l.elements(l.next())
	if len(elements) != count {
		l.fail("needs %d values", count)
	}
	return elements
}

func (l *lowerer) load(t syntax.Type, count int) {
	elements, at := l.vectorOperand(count), l.next()
	if argument, found := l.arguments[at.Index]; found && at.Kind == syntax.Address && at.Indirect {
		l.loadArgument(t, elements, argument, at.Value)
		return
	}
	in := l.access(opLoad, at, t, count)
	if count > 1 {
		// An element may be loaded into the register that holds the address.
		in.a = l.emit(instr{op: opMove, d: l.temporary(), a: in.a})
	}
	for _, o := range elements {
		wide := l.widened(o, t)
		in.d = l.destination(o, wide)
		if l.emit(in); wide != t && t.Class == syntax.Signed {
			l.resize(in.d, wide, in.d, t)
		}
		in.advance()
	}
}

// loadArgument reads a parameter of the entry, which is held in a register.
func (l *lowerer) loadArgument(t syntax.Type, elements []syntax.Operand, argument reg, offset uint64) {
	for _, o := range elements {
		if offset > uint64(8-t.Bytes()) {
			l.fail("reads outside its parameter")
		}
		wide, a := l.widened(o, t), argument
		d := l.destination(o, wide)
		if offset > 0 {
			a = l.emit(instr{op: opShr, d: d, a: a, b: l.constant(8 * offset)})
		}
		l.resize(d, wide, a, t)
		offset += uint64(t.Bytes())
	}
}

func (l *lowerer) store(t syntax.Type, count int) {
	in := l.access(opStore, l.next(), t, count)
	for _, o := range l.vectorOperand(count) {
		in.b = l.source(o, l.widened(o, t))
		l.emit(in)
		in.advance()
	}
}

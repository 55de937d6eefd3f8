package simt

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// lowerer turns the instructions of one function into code. A form takes the operands in order.
type lowerer struct {
	*builder
	*routine
	function *syntax.Function
	in       *syntax.Instruction
	// qualifiers are those of the current instruction, and operands are what is left of its operands.
	qualifiers qualifiers
	operands   []syntax.Operand
	// flushes is set while the sources of an instruction with .ftz are read.
	flushes bool
}

func (b *builder) lower(f *syntax.Function, r *routine) {
	l := &lowerer{builder: b, routine: r, function: f, in: &syntax.Instruction{Line: f.Line}}
	r.start, r.first = int32(len(b.code)), reg(len(b.registers))
	for _, t := range f.Registers {
		b.newRegister(register{predicate: t == pred})
	}
	r.link = l.temporary()
	if b.check {
		l.emit(instr{op: opPoison})
	}
	pcs := make([]int32, len(f.Body)+1)
	for i := 0; i < len(f.Body) && b.err == nil; i++ {
		pcs[i] = int32(len(b.code))
		l.instruction(i)
	}
	pcs[len(f.Body)] = int32(len(b.code))
	l.leave()
	// Until now a branch held the index of its target in the body.
	for i := int(r.start); i < len(b.code); i++ {
		if in := &b.code[i]; in.op == opBranch {
			in.imm = uint64(pcs[in.imm])
		}
	}
}

func (l *lowerer) instruction(index int) {
	in := &l.function.Body[index]
	decoded := l.decoded[in.Mnemonic]
	l.in, l.qualifiers, l.operands = in, decoded.qualifiers, in.Operands
	start := len(l.code)
	decoded.form(l)
	if len(l.operands) > 0 {
		l.fail("has too many operands")
	}
	if in.Guard.Kind == syntax.None || l.err != nil {
		return
	}
	guard, unless := l.predicate(in.Guard)
	if len(l.code) == start+1 {
		only := &l.code[start]
		only.guard, only.unless, only.run = guard, unless, 0
	} else {
		// An expansion might overwrite its own guard, so it is tested once.
		l.code = slices.Insert(l.code, start, instr{
			op: opBranch, imm: uint64(index + 1), guard: guard, unless: ^unless, line: int32(in.Line),
		})
	}
}

func (l *lowerer) fail(format string, args ...any) {
	l.failAt(l.in.Line, "`%s` %s", l.in.Mnemonic, fmt.Sprintf(format, args...))
}

// emit appends an instruction and returns its destination.
func (l *lowerer) emit(in instr) reg {
	in.guard, in.line = always, int32(l.in.Line)
	if in.op <= opLastInline {
		in.run = 1
	}
	l.code = append(l.code, in)
	return in.d
}

func (l *lowerer) temporary() reg { return l.newRegister(register{}) }

func (l *lowerer) temporaryPredicate() reg { return l.newRegister(register{predicate: true}) }

// leave ends the function.
func (l *lowerer) leave() {
	if l.function.Entry {
		l.emit(instr{op: opExit})
	} else {
		l.emit(instr{op: opReturn, a: l.link})
	}
}

func (l *lowerer) next() syntax.Operand {
	if len(l.operands) == 0 {
		l.fail("has too few operands")
		return syntax.Operand{}
	}
	o := l.operands[0]
	l.operands = l.operands[1:]
	return o
}

func (l *lowerer) peek() syntax.Operand {
	if len(l.operands) == 0 {
		return syntax.Operand{}
	}
	return l.operands[0]
}

// elements returns the operands of a list, or the operand itself.
func (l *lowerer) elements(o syntax.Operand) []syntax.Operand {
	if o.Kind == syntax.List {
		return l.module.Lists[o.Index]
	}
	return []syntax.Operand{o}
}

// typeOf returns the declared type of a register. It returns t for any other operand.
func (l *lowerer) typeOf(o syntax.Operand, t syntax.Type) syntax.Type {
	if o.Kind == syntax.Register {
		return l.function.Registers[o.Index]
	}
	return t
}

// widened returns the type of an operand of ld, st or cvt, whose register may be wider than the instruction's type.
func (l *lowerer) widened(o syntax.Operand, t syntax.Type) syntax.Type {
	t.Bits = max(t.Bits, l.typeOf(o, t).Bits)
	return t
}

func (l *lowerer) dst(t syntax.Type) reg { return l.destination(l.next(), t) }

func (l *lowerer) src(t syntax.Type) reg {
	a := l.source(l.next(), t)
	if l.flushes && t == f32 {
		return l.emit(instr{op: opApply, fn: flush, d: l.temporary(), a: a})
	}
	return a
}

func (l *lowerer) destination(o syntax.Operand, t syntax.Type) reg {
	if o.Kind == syntax.Name && l.module.Names[o.Index] == "_" {
		return l.newRegister(register{predicate: t == pred})
	}
	return l.declared(o, t)
}

// declared insists on the register's width, which is what keeps values zero-extended.
func (l *lowerer) declared(o syntax.Operand, t syntax.Type) reg {
	switch {
	case o.Kind == syntax.Name:
		l.fail("uses `%s`, which is not declared", l.module.Names[o.Index])
	case o != syntax.Operand{Kind: syntax.Register, Index: o.Index}:
		l.fail("needs a .%s operand", t)
	case l.function.Registers[o.Index].Bits != t.Bits:
		l.fail("needs a .%s operand, and has a .%s register", t, l.function.Registers[o.Index])
	default:
		return l.first + reg(o.Index)
	}
	return zero
}

func (l *lowerer) source(o syntax.Operand, t syntax.Type) reg {
	if t == pred {
		p, invert := l.predicate(o)
		if invert == 0 {
			return p
		}
		return l.emit(instr{op: opBoth, d: l.temporaryPredicate(), a: always, b: p, invert: invert})
	}
	if value, ok := o.Bits(t); ok && !o.Indirect {
		return l.constant(value)
	}
	switch {
	case o.Indirect || o.Negated:
	case o.Kind == syntax.Name:
		if r, ok := l.special(l.module.Names[o.Index], t); ok {
			return r
		}
	case o.Kind == syntax.Address:
		return l.variableAddress(o, t)
	}
	return l.declared(o, t)
}

func (l *lowerer) variableAddress(o syntax.Operand, t syntax.Type) reg {
	if _, found := l.arguments[o.Index]; found {
		l.fail("takes the address of a parameter of the entry")
	}
	addr := l.addressOf(o.Index) + o.Value
	if t.Bits < 32 || addr > t.Mask() {
		l.fail("has no room for an address in a .%s", t)
	}
	return l.constant(addr)
}

// predicate returns a register and what to invert it by.
func (l *lowerer) predicate(o syntax.Operand) (p reg, invert mask) {
	if value, ok := o.Bits(pred); ok {
		return always, mask(value) - 1
	}
	if o.Negated {
		o.Negated, invert = false, allLanes
	}
	return l.declared(o, pred), invert
}

// move copies a register of any type.
func (l *lowerer) move(t syntax.Type, d, a reg) {
	if t == pred {
		l.emit(instr{op: opBoth, d: d, a: always, b: a})
	} else {
		l.emit(instr{op: opMove, d: d, a: a})
	}
}

// resize sets d, a register of the type to, to the value of type from in the low bits of a.
func (l *lowerer) resize(d reg, to syntax.Type, a reg, from syntax.Type) {
	if from.Class == syntax.Signed && from.Bits < to.Bits {
		l.emit(instr{op: opExtend, d: d, a: a, b: l.constant(to.Mask()), imm: from.Top()})
	} else {
		l.emit(instr{op: opAnd, d: d, a: a, b: l.constant(to.Mask() & from.Mask())})
	}
}

package simt

import "github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"

// barriers is the number of barriers that a block has.
const barriers = 16

func (t formTable) addControl() {
	for _, suffix := range []string{"", ".uni"} {
		t["bra"+suffix] = (*lowerer).branch
		t["call"+suffix] = (*lowerer).call
		t["ret"+suffix] = (*lowerer).leave
	}
	t["exit"] = func(l *lowerer) { l.emit(instr{op: opExit}) }
	t["trap"] = func(l *lowerer) { l.emit(instr{op: opTrap}) }
	t["nanosleep.u32"] = func(l *lowerer) { l.emit(instr{op: opSleep, a: l.src(b32)}) }
	for _, name := range []string{"bar.sync", "barrier.sync", "barrier.sync.aligned"} {
		t[name] = func(l *lowerer) {
			o := l.next()
			if o.Kind != syntax.Integer || o.Value >= barriers {
				l.fail("needs a constant below %d", barriers)
			}
			l.emit(instr{op: opBarrier, imm: o.Value})
		}
	}
}

func (l *lowerer) branch() {
	switch o := l.next(); o.Kind {
	case syntax.Label:
		l.emit(instr{op: opBranch, imm: uint64(o.Index)})
	case syntax.Name:
		l.fail("goes to `%s`, which is not a label", l.module.Names[o.Index])
	default:
		l.fail("needs a label")
	}
}

// call copies the arguments into the callee's own registers and variables, and the results out of them.
func (l *lowerer) call() {
	var results, args []syntax.Operand
	if l.peek().Kind == syntax.List {
		results = l.elements(l.next())
	}
	target := l.next()
	if len(l.operands) > 0 {
		args = l.elements(l.next())
	}
	if target.Kind != syntax.Callee {
		l.fail("needs the name of a function declared above it")
		return
	}
	f := l.module.Functions[target.Index]
	if len(args) != len(f.Params) || len(results) != len(f.Results) {
		l.fail("needs %d arguments and %d results for `%s`", len(f.Params), len(f.Results), f.Name)
		return
	}
	callee := &lowerer{builder: l.builder, routine: l.routines[f], function: f, in: l.in}
	for i, param := range f.Params {
		pass(callee, param, l, args[i], callee.formalType(param))
	}
	l.emit(instr{op: opCall, d: callee.link, imm: uint64(callee.start)})
	for i, result := range f.Results {
		pass(l, results[i], callee, result, callee.formalType(result))
	}
}

// formalType returns the type of a parameter or result. For one in memory it is the widest that divides it.
func (l *lowerer) formalType(o syntax.Operand) syntax.Type {
	if o.Kind == syntax.Register {
		return l.function.Registers[o.Index]
	}
	size := l.module.Variables[o.Index].Size | 8
	return syntax.Type{Class: syntax.Untyped, Bits: uint8(8 * (size & -size))}
}

// maxPassed bounds a parameter in bytes, and so the code that copies it.
const maxPassed = 4096

// pass copies the operand a of one function to the operand d of another, in pieces of type t.
func pass(to *lowerer, d syntax.Operand, from *lowerer, a syntax.Operand, t syntax.Type) {
	size := to.passedSize(d, t)
	if size != from.passedSize(a, t) || size > maxPassed {
		to.fail("passes a value of the wrong size, or of more than %d bytes", maxPassed)
		return
	}
	piece := func(op opcode, o syntax.Operand, offset int) instr {
		return instr{op: op, a: to.variableAddress(o, b64), imm: uint64(offset), space: syntax.Local, size: uint8(t.Bytes())}
	}
	for offset := 0; offset < size; offset += t.Bytes() {
		var value reg
		if from.isParam(a) {
			in := piece(opLoad, a, offset)
			in.d = to.temporary()
			value = to.emit(in)
		} else {
			value = from.source(a, t)
		}
		if to.isParam(d) {
			in := piece(opStore, d, offset)
			in.b = value
			to.emit(in)
		} else {
			to.move(t, to.destination(d, t), value)
		}
	}
}

func (l *lowerer) isParam(o syntax.Operand) bool {
	return o.Kind == syntax.Address && l.module.Variables[o.Index].Space == syntax.Param
}

func (l *lowerer) passedSize(o syntax.Operand, t syntax.Type) int {
	if l.isParam(o) {
		return l.module.Variables[o.Index].Size
	}
	return t.Bytes()
}

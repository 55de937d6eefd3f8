package simt

import (
	"strings"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// A form lowers one kind of PTX instruction.
type form func(l *lowerer)

// formTable maps mnemonics to forms. Accesses to memory are listed without their qualifiers.
type formTable map[string]form

// forms returns every instruction that the device knows.
var forms = sync.OnceValue(func() formTable {
	t := formTable{}
	t.addIntegers()
	t.addBits()
	t.addFloats()
	t.addDirected()
	t.addApproximations()
	t.addComparisons()
	t.addConversions()
	t.addFlushing()
	t.addMoves()
	t.addMemory()
	t.addControl()
	t.addCollectives()
	return t
})

// decoding is what a mnemonic means. The form of an unknown one is nil.
type decoding struct {
	form       form
	qualifiers qualifiers
}

func decode(mnemonic string) decoding {
	switch name, rest, _ := strings.Cut(mnemonic, "."); name {
	case "ld", "st", "atom", "red":
		return decodeAccess(name, rest)
	}
	return decoding{form: forms()[mnemonic]}
}

var (
	pred = syntax.Type{Class: syntax.Predicate, Bits: 1}
	b32  = syntax.Type{Class: syntax.Untyped, Bits: 32}
	b64  = syntax.Type{Class: syntax.Untyped, Bits: 64}
	f32  = syntax.Type{Class: syntax.Float, Bits: 32}
	f64  = syntax.Type{Class: syntax.Float, Bits: 64}
)

// types parses a list of type names.
func types(names string) (list []syntax.Type) {
	for name := range strings.FieldsSeq(names) {
		t, ok := syntax.TypeNamed(name)
		if !ok {
			panic("simt: no type " + name)
		}
		list = append(list, t)
	}
	return list
}

func (t formTable) add(name string, typ syntax.Type, f form) { t[name+"."+typ.String()] = f }

// plain is the form of an instruction that becomes one instr, with a destination and up to three sources.
func plain(in instr, result syntax.Type, sources ...syntax.Type) form {
	return func(l *lowerer) {
		out := in
		out.d = l.dst(result)
		var regs [3]reg
		for i, t := range sources {
			regs[i] = l.src(t)
		}
		out.a, out.b, out.c = regs[0], regs[1], regs[2]
		l.emit(out)
	}
}

// applied is the form of an instruction that is defined by a function of each lane.
func applied(fn laneFunc, result syntax.Type, sources ...syntax.Type) form {
	if result == pred {
		return plain(instr{op: opTest, fn: fn}, result, sources...)
	}
	return plain(instr{op: opApply, fn: fn}, result, sources...)
}

// signExtend returns the value in the low bits of a as a signed number.
func signExtend(a uint64, t syntax.Type) int64 { return int64(a<<(64-t.Bits)) >> (64 - t.Bits) }

// bias returns what to xor values of a type with, so that they compare as unsigned numbers.
func bias(t syntax.Type) uint64 {
	if t.Class == syntax.Signed {
		return t.Top()
	}
	return 0
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

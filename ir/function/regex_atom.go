package function

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The flags that a pattern may open with.
const (
	flagAnyCase   = 1 << iota // (?i)
	flagDotAll                // (?s)
	flagMultiline             // (?m)
)

const flagLetters = "ism"

// shorthandsOf gives a table with the code of each escape and special character, so that patterns which are compiled on
// the device mean by them what literals do. An entry is the last character of its syntax, the flag that it needs, the
// length of its code, and that code. The first entry that applies counts, and a zero ends them.
func shorthandsOf(d *dialect) *pattern {
	table := newPattern(d)
	add := func(flag uint32, text string) {
		table.code = append(table.code, uint32(text[len(text)-1]), flag, 0)
		start := len(table.code)
		table.compile(text, source.Span{})
		table.code[start-1] = uint32(len(table.code) - start)
	}
	add(flagAnyCase, `(?i)\W`)
	add(flagDotAll, `(?s).`)
	add(flagMultiline, `(?m)^`)
	add(flagMultiline, `(?m)$`)
	for _, special := range `.^$` {
		add(0, string(special))
	}
	for _, letter := range "dDsSwWbBAzafnrt" {
		add(0, `\`+string(letter))
	}
	table.code = append(table.code, 0)
	return table
}

// An atom is one instruction of a pattern. The words that follow it, if it is a class, are in shorthands.
type atom struct {
	word         kernel.U32
	rest, length kernel.U32
}

const (
	invalidPattern     = "a regular expression is not valid"
	unsupportedPattern = "a regular expression uses syntax that only a literal may have, or that RE2 lacks"
)

// readAtom reads a character or an escape. Where plain holds, as in a class, no character but \ is special.
func readAtom(e *value.Env, d *dialect, pattern value.Str, at, flags kernel.U32, plain kernel.Bool) (a atom, end kernel.U32) {
	b := e.B
	args, results := kernel.Refs{&pattern.Addr, &at, &flags, &plain}, kernel.Refs{&a.word, &a.rest, &a.length, &end}
	e.Routine("read_atom"+d.name, args, results, func(done *kernel.Label) {
		e.FailIf(at.Ge(pattern.Len()), abi.FaultArgument, invalidPattern)
		escaped := pattern.Byte(at).Is('\\')
		start := at.Add(escaped.U32())
		e.FailIf(start.Ge(pattern.Len()), abi.FaultArgument, invalidPattern)
		r, next := decodeRune(e, pattern, start)
		a.word.Set(r.Shl(opBits).Plus(opRune))
		end.Set(next)
		named := capital(r).Within('A', 'Z').Or(r.Within('0', '9')).Or(r.Above(0x7f))
		special := r.Is('.').Or(r.Is('^')).Or(r.Is('$')).And(plain.Not())
		done.BreakUnless(escaped.And(named).Or(escaped.Not().And(special)))

		table := b.Data("shorthands", d.shorthands().code.bytes())
		b.Loop("entry", func(loop *kernel.Label) {
			entry := table.Index(a.rest, 4)
			last := entry.U32()
			e.FailIf(last.Is(0), abi.FaultUnsupported, unsupportedPattern)
			a.word.Set(entry.Plus(12).U32())
			a.length.Set(entry.Plus(8).U32().Minus(1))
			a.rest.Set(a.rest.Plus(4))
			loop.BreakIf(last.Eq(r).And(entry.Plus(4).U32().And(flags.Not()).Is(0)))
			a.rest.Set(a.rest.Add(a.length))
		})
	})
	return a, end
}

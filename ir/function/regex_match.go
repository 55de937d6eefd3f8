package function

import (
	"fmt"
	"math"
	"math/bits"
	"regexp/syntax"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var patterns = family{"matches": re2.matches, "matches_python": python.matches, "matches_python_ascii": pythonASCII.matches}

func (d *dialect) matches(c Call) value.Value {
	b, text, source := c.B, c.Args[0].Str(), c.Args[1].Str()
	var matched kernel.Bool
	if literal := c.Exprs[1]; literal.Op == typed.OpString {
		p := newPattern(d)
		p.compile(literal.Text, literal.Span)
		p.code = append(p.code, opMatch)
		t, ok := tableOf(p)
		if !ok {
			return value.Bool(p.matches(c.Env, text))
		}
		verdict := t.run(c.Env, text)
		matched = verdict.Is(stateMatched).Var()
		b.If(verdict.Is(stateUnsure), func() { matched.Set(p.matches(c.Env, text)) })
		return value.Bool(matched)
	}
	c.Routine("compile_and_match"+d.name, kernel.Refs{&text.Addr, &source.Addr}, kernel.Refs{&matched}, func(*kernel.Label) {
		p, sets := compilePattern(c.Env, d, source), b.Data("sets", d.shorthands().sets.bytes()).Addr()
		matched.Set(newMatcher(c.Env, p.code, sets, p.length, mostRunTimeWords, p.flags.Mask(flagAnyCase).IsNot(0)).run(text))
	})
	return value.Bool(matched)
}

// matches runs a matcher for a literal. Programs of about one size share a routine.
func (p *pattern) matches(e *value.Env, text value.Str) (matched kernel.Bool) {
	b, words := e.B, max(1<<bits.Len(uint(len(p.code)-1)), 128)
	code, length, sets := b.Data("pattern", p.code.bytes()).Addr(), b.U32(uint32(len(p.code))), b.Data("sets", p.sets.bytes()).Addr()
	e.Routine(fmt.Sprint("match_", words), kernel.Refs{&text.Addr, &code, &length, &sets}, kernel.Refs{&matched}, func(*kernel.Label) {
		matched.Set(newMatcher(e, kernel.PtrTo(kernel.ReadOnly, code), sets, length, words, b.Bool(false)).run(text))
	})
	return matched
}

// noRune is what comes before the start of a text and after its end.
const noRune = math.MaxUint32

// A matcher follows all paths through a program at once, so its time is linear in the text.
type matcher struct {
	e    *value.Env
	code kernel.Ptr
	// classes is the address of the pattern's sets of code points.
	classes kernel.U64
	anyCase kernel.Bool
	// sets has a group of three words for every 32 positions of the program. In each, a bit stands for a position.
	sets   kernel.Ptr
	groups kernel.U32
}

// The sets of positions, as offsets in a group.
const (
	setReached = 4 * iota // at the current code point
	setDone               // those of them that have been followed
	setNext               // reached at the next code point
	groupBytes
)

// newMatcher takes a program with a length of at most capacity, which is a multiple of 64.
func newMatcher(e *value.Env, code kernel.Ptr, classes kernel.U64, length kernel.U32, capacity int, anyCase kernel.Bool) matcher {
	return matcher{e, code, classes, anyCase, e.B.Local("positions", capacity/32*groupBytes), length.Plus(31).Shr(5)}
}

func (m matcher) eachGroup(body func(group kernel.Ptr)) {
	m.e.B.For("group", m.e.B.U32(0), m.groups, func(i kernel.U32, _ *kernel.Label) { body(m.sets.Index(i, groupBytes)) })
}

func (m matcher) insert(set int, position kernel.U32) {
	word := m.sets.Index(position.Shr(5), groupBytes).Plus(set)
	word.Store(word.U32().Or(position.Like(1).ShiftLeft(position.Mask(31))))
}

// run holds where the program matches all of a text.
func (m matcher) run(text value.Str) (matched kernel.Bool) {
	b := m.e.B
	zero := b.U32(0)
	m.eachGroup(func(group kernel.Ptr) { group.Plus(setNext).Store(zero) })
	m.insert(setNext, zero)
	matched = b.Bool(false).Var()
	at, before, r := zero.Var(), zero.Var(), b.U32(noRune).Var()
	b.Loop("rune", func(loop *kernel.Label) {
		alive := zero.Var()
		m.eachGroup(func(group kernel.Ptr) {
			next := group.Plus(setNext).U32()
			alive.Set(alive.Or(next))
			group.Plus(setReached).Store(next)
			group.Plus(setDone).Store(zero)
			group.Plus(setNext).Store(zero)
		})
		loop.BreakIf(alive.Is(0))
		before.Set(r)
		r.Set(b.U32(noRune))
		b.If(at.Lt(text.Len()), func() {
			decoded, end := decodeRune(m.e, text, at)
			r.Set(decoded)
			at.Set(end)
		})
		matched.Set(m.follow(before, r, at.Eq(text.Len())).And(r.Is(noRune)))
		loop.BreakIf(r.Is(noRune))
	})
	return matched
}

// follow runs each position that is reached between two code points once. It holds if the program's end is one.
// Last says whether r is the last code point.
func (m matcher) follow(before, r kernel.U32, last kernel.Bool) (ended kernel.Bool) {
	b := m.e.B
	ended = b.Bool(false).Var()
	i := b.U32(0).Var()
	b.Loop("position", func(loop *kernel.Label) {
		loop.BreakIf(i.Ge(m.groups))
		m.e.Tick()
		group := m.sets.Index(i, groupBytes)
		done := group.Plus(setDone).U32()
		waiting := group.Plus(setReached).U32().And(done.Not())
		b.IfElse(waiting.Is(0), func() { i.Set(i.Plus(1)) }, func() {
			group.Plus(setDone).Store(done.Or(waiting.And(waiting.Neg())))
			position := i.Shl(5).Add(waiting.TrailingZeros())
			op, argument := decodeInstruction(m.code.Index(position, 4).U32())
			next := position.Plus(1)
			b.IfElse(op.Below(opJump), func() {
				end := kernel.Select(op.Is(opRune), next, next.Add(argument))
				b.If(m.takes(op, argument, next, r), func() { m.insert(setNext, end) })
			}, func() {
				onward := op.Is(opSplit).Var()
				b.If(op.Is(opAssert), func() { onward.Set(m.boundaries(before, r, last, argument.Shr(boundaryBits)).And(argument).IsNot(0)) })
				b.If(onward, func() { m.insert(setReached, next) })
				b.If(op.Below(opAssert), func() {
					target := position.Add(argument)
					m.insert(setReached, target)
					i.Set(i.Min(target.Shr(5)))
				})
				ended.Set(ended.Or(op.Is(opMatch)))
			})
		})
	})
	return ended
}

func decodeInstruction(word kernel.U32) (op, argument kernel.U32) {
	return word.Mask(opMask), word.I32().Shr(opBits).U32()
}

// takes holds where an instruction that needs a code point accepts r.
func (m matcher) takes(op, argument, ranges, r kernel.U32) kernel.Bool {
	b := m.e.B
	found, form := b.Bool(true).Var(), r.Var()
	b.Loop("case", func(decided *kernel.Label) {
		b.IfElse(op.Is(opRune), func() { decided.BreakIf(form.Eq(argument)) }, func() {
			b.For("range", b.U32(0), argument.Shr(1), func(i kernel.U32, _ *kernel.Label) {
				bounds := m.code.Index(ranges.Add(i.Times(2)), 4)
				first := bounds.U32()
				decided.BreakIf(form.Ge(first).And(form.Le(bounds.Plus(4).U32())))
				b.If(first.Mask(setMark).IsNot(0), func() { decided.BreakIf(m.inSet(first.Mask(setMark-1), form)) })
			})
		})
		b.If(m.anyCase, func() { form.Set(otherCase().apply(m.e, form)) })
		found.Set(form.Ne(r))
		decided.BreakUnless(found)
	})
	return found.Xor(op.Is(opNotClass))
}

// inSet holds where r is past an odd number of the bounds of a set. NoRune wraps round, and is past none.
func (m matcher) inSet(position, r kernel.U32) (in kernel.Bool) {
	set := kernel.PtrTo(kernel.ReadOnly, m.classes).Index(position, 4).Addr()
	m.e.Routine("in_set", kernel.Refs{&set, &r}, kernel.Refs{&in}, func(*kernel.Label) {
		count := kernel.PtrTo(kernel.ReadOnly, set)
		in.Set(device.LowerBound(count.Plus(4), r.Like(0), count.U32(), r.Plus(1)).Mask(1).IsNot(0))
	})
	return in
}

// boundaries returns those that hold between two code points, as opAssert numbers them.
func (m matcher) boundaries(before, after kernel.U32, last kernel.Bool, words kernel.U32) kernel.U32 {
	when := func(cond kernel.Bool, op syntax.EmptyOp) kernel.U32 {
		return kernel.Select(cond, before.Like(uint32(op)), before.Like(0))
	}
	isWord := func(r kernel.U32) kernel.Bool {
		return capital(r).Within('A', 'Z').Or(r.Within('0', '9')).Or(r.Is('_'))
	}
	edge := isWord(before).Xor(isWord(after)).Var()
	m.e.B.If(words.IsNot(0), func() { edge.Set(m.inSet(words, before).Xor(m.inSet(words, after))) })
	return when(before.Is(noRune), syntax.EmptyBeginText|syntax.EmptyBeginLine).
		Or(when(before.Is('\n'), syntax.EmptyBeginLine)).
		Or(when(after.Is(noRune), syntax.EmptyEndText|syntax.EmptyEndLine)).
		Or(when(after.Is('\n'), syntax.EmptyEndLine)).
		Or(when(after.Is('\n').And(last), beforeLastLineFeed)).
		Or(when(edge, syntax.EmptyWordBoundary)).
		Or(when(edge.Not(), syntax.EmptyNoWordBoundary))
}

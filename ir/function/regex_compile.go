package function

import (
	"fmt"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The limits of a pattern that arrives at run time, whose program is in local memory.
const (
	mostRunTimeWords = 512
	mostOpenGroups   = 32
)

// A patternCompiler makes a program on the device, in one pass. It takes this part of RE2's syntax:
//
//   - the flags i, s and m, as (?is) at the very start;
//   - characters, escaped punctuation, . ^ $ and the escapes in shorthands;
//   - classes of those and of ranges, which may be negated;
//   - groups ( ) and (?: ), and alternatives;
//   - the repeats * + ? {n} {n,} {n,m}, which may be lazy.
//
// An operator follows its operand, so its split is inserted before code that is already there. That breaks no jump:
// none crosses the start of the operand, and one that leads there should reach the split.
type patternCompiler struct {
	reader
	dialect *dialect
	code    kernel.Ptr
	// The rest are variables.
	length, flags kernel.U32
	// group, branch and operand are where the code starts of the innermost group, of its last alternative, and of
	// what a repeat would apply to, or nowhere.
	group, branch, operand kernel.U32
	// outer holds group and branch for each of depth groups around.
	outer kernel.Ptr
	depth kernel.U32
}

func compilePattern(e *value.Env, d *dialect, pattern value.Str) *patternCompiler {
	b := e.B
	zero := b.U32(0)
	p := &patternCompiler{
		reader: newReader(e, pattern, zero), dialect: d, code: b.Local("program", 4*mostRunTimeWords),
		length: zero.Var(), flags: zero.Var(), group: zero.Var(), branch: zero.Var(), operand: b.U32(nowhere).Var(),
		outer: b.Local("groups", 8*mostOpenGroups), depth: zero.Var(),
	}
	p.readFlags()
	b.Loop("token", func(loop *kernel.Label) {
		loop.BreakIf(p.atEnd())
		e.Tick()
		c := p.next.Fixed()
		b.Block("token_read", func(read *kernel.Label) {
			on := func(cond kernel.Bool, action func()) {
				b.If(cond, func() {
					p.skip()
					action()
					read.Break()
				})
			}
			on(c.Is('('), p.openGroup)
			on(c.Is(')'), p.closeGroup)
			on(c.Is('|'), p.alternative)
			on(c.Is('['), p.class)
			on(startsRepeat(c), func() { p.repeat(p.counts(c)) })
			p.operand.Set(p.length)
			a := p.atom(false)
			p.emit(a.word)
			p.emitRanges(a)
		})
	})
	p.invalidIf(p.depth.IsNot(0))
	p.endBranch()
	p.emit(b.U32(opMatch))
	return p
}

func startsRepeat(c kernel.U32) kernel.Bool {
	return c.Is('*').Or(c.Is('+')).Or(c.Is('?')).Or(c.Is('{'))
}

func (p *patternCompiler) invalidIf(cond kernel.Bool) {
	p.e.FailIf(cond, abi.FaultArgument, invalidPattern)
}

func (p *patternCompiler) unsupportedIf(cond kernel.Bool) {
	p.e.FailIf(cond, abi.FaultUnsupported, unsupportedPattern)
}

func (p *patternCompiler) tooLargeIf(cond kernel.Bool) {
	p.e.FailIf(cond, abi.FaultUnsupported, fmt.Sprintf(
		"a regular expression that is not a literal has more than %d words of code or %d nested groups", mostRunTimeWords, mostOpenGroups))
}

func (p *patternCompiler) word(position kernel.U32) kernel.Ptr { return p.code.Index(position, 4) }

func encodeInstruction(op, argument kernel.U32) kernel.U32 { return argument.Shl(opBits).Or(op) }

// aim makes the word at one position a jump or a split to another.
func (p *patternCompiler) aim(op uint32, from, to kernel.U32) {
	p.word(from).Store(encodeInstruction(from.Like(op), to.Sub(from)))
}

func (p *patternCompiler) emit(word kernel.U32) {
	p.tooLargeIf(p.length.Is(mostRunTimeWords))
	p.word(p.length).Store(word)
	p.length.Set(p.length.Plus(1))
}

// makeRoom frees the word at a position, by moving up the code from there on.
func (p *patternCompiler) makeRoom(position kernel.U32) {
	b := p.e.B
	p.emit(b.U32(0))
	b.For("move", b.U32(1), p.length.Sub(position), func(i kernel.U32, _ *kernel.Label) {
		from := p.word(p.length.Sub(i).Minus(1))
		from.Plus(4).Store(from.U32())
	})
}

func (p *patternCompiler) atom(plain bool) atom {
	a, end := readAtom(p.e, p.dialect, p.text, p.at, p.flags, p.e.B.Bool(plain))
	p.seek(end)
	return a
}

func (p *patternCompiler) emitRanges(a atom) {
	b := p.e.B
	table := b.Data("shorthands", p.dialect.shorthands().code.bytes())
	b.For("bound", a.rest, a.rest.Add(a.length), func(i kernel.U32, _ *kernel.Label) { p.emit(table.Index(i, 4).U32()) })
}

func (p *patternCompiler) readFlags() {
	b := p.e.B
	b.If(p.next.Is('(').And(p.peek(1).Is('?')).And(p.peek(2).IsNot(':')), func() {
		p.seek(b.U32(2))
		b.Loop("flag", func(loop *kernel.Label) {
			flag := b.U32(0)
			for i, letter := range flagLetters {
				flag = kernel.Select(p.next.Is(uint32(letter)), b.U32(1<<i), flag)
			}
			p.unsupportedIf(flag.Is(0))
			p.flags.Set(p.flags.Or(flag))
			p.skip()
			loop.BreakIf(p.accept(')'))
		})
	})
}

func (p *patternCompiler) openGroup() {
	p.e.B.If(p.accept('?'), func() { p.unsupportedIf(p.accept(':').Not()) })
	p.tooLargeIf(p.depth.Is(mostOpenGroups))
	saved := p.outer.Index(p.depth, 8)
	saved.Store(p.group)
	saved.Plus(4).Store(p.branch)
	p.depth.Set(p.depth.Plus(1))
	p.group.Set(p.length)
	p.startBranch()
}

func (p *patternCompiler) closeGroup() {
	p.invalidIf(p.depth.Is(0))
	p.endBranch()
	p.operand.Set(p.group)
	p.depth.Set(p.depth.Minus(1))
	saved := p.outer.Index(p.depth, 8)
	p.group.Set(saved.U32())
	p.branch.Set(saved.Plus(4).U32())
}

func (p *patternCompiler) startBranch() {
	p.branch.Set(p.length)
	p.operand.Set(p.length.Like(nowhere))
}

// endBranch aims the jump that ends the alternative before this one, if any, at the end of this one. So the jumps
// of a group form a chain.
func (p *patternCompiler) endBranch() {
	p.e.B.If(p.branch.Ne(p.group), func() { p.aim(opJump, p.branch.Minus(1), p.length) })
}

func (p *patternCompiler) alternative() {
	p.makeRoom(p.branch)
	p.endBranch()
	p.emit(p.e.B.U32(opJump))
	p.aim(opSplit, p.branch, p.length)
	p.startBranch()
}

func (p *patternCompiler) class() {
	b := p.e.B
	op := kernel.Select(p.accept('^'), b.U32(opNotClass), b.U32(opClass))
	p.operand.Set(p.length)
	p.emit(op)
	// A ] that comes first is an item. Nested classes and && mean different things to different engines.
	b.Loop("item", func(loop *kernel.Label) {
		p.unsupportedIf(p.next.Is('[').Or(p.next.Is('&').And(p.peek(1).Is('&'))))
		a := p.atom(true)
		kind, first := decodeInstruction(a.word)
		p.unsupportedIf(kind.Is(opAssert))
		b.IfElse(kind.Is(opClass), func() { p.emitRanges(a) }, func() {
			p.emit(first)
			p.emit(first)
			b.If(p.next.Is('-').And(p.peek(1).IsNot(']')), func() {
				p.skip()
				kind, last := decodeInstruction(p.atom(true).word)
				p.invalidIf(kind.IsNot(opRune).Or(last.Lt(first)))
				p.word(p.length.Minus(1)).Store(last)
			})
		})
		loop.BreakIf(p.accept(']'))
	})
	p.word(p.operand).Store(encodeInstruction(op, p.length.Sub(p.operand).Minus(1)))
}

// counts reads the rest of the repeat that starts with c. The greatest count may be nowhere.
func (p *patternCompiler) counts(c kernel.U32) (least, most kernel.U32) {
	b := p.e.B
	least, most = c.Is('+').U32().Var(), kernel.Select(c.Is('?'), b.U32(1), b.U32(nowhere)).Var()
	b.If(c.Is('{'), func() {
		count := func() kernel.U32 {
			padded := p.next.Is('0')
			n, digits := p.number(4)
			p.unsupportedIf(digits.Is(0).Or(padded.And(digits.Above(1))))
			return n.U32()
		}
		least.Set(count())
		b.IfElse(p.accept(','), func() { b.If(p.atDigit(), func() { most.Set(count()) }) }, func() { most.Set(least) })
		p.unsupportedIf(p.accept('}').Not())
	})
	p.accept('?') // laziness does not change whether a whole string matches
	p.invalidIf(p.operand.Is(nowhere).Or(least.Gt(most)))
	p.unsupportedIf(startsRepeat(p.next))
	return least, most
}

// repeat lays out copies of the operand, each behind a word that skips it if it is optional. Without a greatest
// count, the last copy loops.
func (p *patternCompiler) repeat(least, most kernel.U32) {
	b := p.e.B
	p.makeRoom(p.operand)
	size, endless := p.length.Sub(p.operand), most.Is(nowhere)
	p.length.Set(p.operand)
	b.For("copy", b.U32(0), kernel.Select(endless, least.Max(b.U32(1)), most), func(i kernel.U32, _ *kernel.Label) {
		p.emit(kernel.Select(i.Lt(least), b.U32(instruction(opJump, 1)), encodeInstruction(b.U32(opSplit), size)))
		b.For("word", b.U32(1), size, func(j kernel.U32, _ *kernel.Label) { p.emit(p.word(p.operand.Add(j)).U32()) })
	})
	b.If(endless, func() { p.emit(encodeInstruction(b.U32(opSplit), b.U32(1).Sub(size))) })
}

package function

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// A program is a regular expression as a Thompson automaton. An instruction is a word with an operation in its low
// bits and a signed argument above. Jumps are relative, so a stretch of code can be moved or copied.
type program []uint32

const (
	// opRune takes the code point in its argument.
	opRune = iota
	// opClass takes a code point in one of the ranges that follow, as a first and a last word each. Its argument is
	// the number of those words. opNotClass takes any other. A range whose first word has setMark stands for a set.
	opClass
	opNotClass
	// opJump goes so many words on. opSplit goes there and also to the next word.
	opJump
	opSplit
	// opAssert goes on where one of the boundaries in its argument holds: a syntax.EmptyOp, or beforeLastLineFeed. Above
	// those is the set of the code points in words, or zero for ASCII's.
	opAssert
	opMatch

	opBits = 3
	opMask = 1<<opBits - 1
)

const (
	beforeLastLineFeed = 1 << 6
	boundaryBits       = 7
	setMark            = 1 << 31
	// mostRanges is the most that a class lists itself, to be tried in turn.
	mostRanges = 8
	// mostSetWords keeps the position of a set within an instruction.
	mostSetWords = 1 << 20
)

// A pattern is a program with its sets, which hold each large class once. A set is the number of its bounds, and then
// those: the first code point of each range, and the one after its last. No set is at position zero.
type pattern struct {
	*dialect
	code, sets program
	positions  map[string]uint32
}

func newPattern(d *dialect) *pattern {
	return &pattern{dialect: d, sets: program{0}, positions: map[string]uint32{}}
}

// mostLiteralWords bounds the program of a literal, since matching takes three bits of local memory for each word.
const mostLiteralWords = 1 << 14

func instruction(op uint32, argument int) uint32 { return uint32(argument)<<opBits | op }

func (p program) bytes() (data []byte) {
	for _, word := range p {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}

var (
	escapes = regexp.MustCompile(`(?s)\\.`)
	// classAlgebra finds the unions and intersections of Java's classes, which RE2 would take for characters.
	classAlgebra = regexp.MustCompile(`\[[^\]]*(&&|\[[^:])`)
	// flagU finds what asks Java for Unicode's classes. To RE2 it is about greed, which cannot change a whole match.
	flagU = regexp.MustCompile(`\(\?[a-z]*U`)
)

// compile appends the code of a literal, and panics with a diagnostic if it cannot.
func (p *pattern) compile(text string, span source.Span) {
	tree, err := syntax.Parse(p.translate(text), syntax.Perl)
	if err != nil {
		panic(diag.Regex(span, err))
	}
	if classAlgebra.MatchString(escapes.ReplaceAllString(text, "x")) {
		panic(diag.Unsupported(span, "nested classes or `&&` in a regular expression").
			WithHelp("escape `[` and `&` where they stand for themselves"))
	}
	if flagU.MatchString(escapesAndClasses.ReplaceAllString(text, "x")) {
		panic(diag.Unsupported(span, "the flag `U` in a regular expression").WithHelp("write `\\p{L}` for any letter, and `\\p{Nd}` for any digit"))
	}
	if p.add(tree.Simplify()); p.isFull() {
		panic(diag.Limit(span, fmt.Sprintf("a regular expression compiles to more than %d words", mostLiteralWords)))
	}
}

func (p *pattern) isFull() bool {
	return len(p.code) >= mostLiteralWords || len(p.sets) >= mostSetWords
}

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

// add appends a simplified expression. It stops once the program is too long.
func (p *pattern) add(re *syntax.Regexp) {
	if p.isFull() {
		return
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpNoMatch, syntax.OpCharClass:
		p.addClass(re.Rune...)
	case syntax.OpAnyChar:
		p.addClass(0, unicode.MaxRune)
	case syntax.OpAnyCharNotNL:
		p.addClass(0, '\n'-1, '\n'+1, unicode.MaxRune)
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			p.addRune(r, re.Flags&syntax.FoldCase != 0)
		}
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range re.Sub {
			p.add(sub)
		}
	case syntax.OpQuest:
		defer p.forward(opSplit)()
		p.add(re.Sub[0])
	case syntax.OpStar:
		defer p.forward(opSplit)()
		p.addRepeated(re.Sub[0])
	case syntax.OpPlus:
		p.addRepeated(re.Sub[0])
	case syntax.OpAlternate:
		for _, sub := range re.Sub[:len(re.Sub)-1] {
			otherwise := p.forward(opSplit)
			p.add(sub)
			defer p.forward(opJump)()
			otherwise()
		}
		p.add(re.Sub[len(re.Sub)-1])
	default:
		p.code = append(p.code, instruction(opAssert, p.assertion(re)))
	}
}

func (p *pattern) assertion(re *syntax.Regexp) int {
	boundaries := int(assertions[re.Op])
	switch word := p.classes['w']; {
	case re.Op == syntax.OpEndText && re.Flags&syntax.WasDollar != 0 && p.dollarTakesLineFeed:
		return boundaries | beforeLastLineFeed
	case (re.Op == syntax.OpWordBoundary || re.Op == syntax.OpNoWordBoundary) && word != "":
		return boundaries | int(p.setOf(rangesOf(word)))<<boundaryBits
	}
	return boundaries
}

// forward appends a jump or a split, and returns the function that aims it at the program's end.
func (p *pattern) forward(op uint32) (land func()) {
	at := len(p.code)
	p.code = append(p.code, 0)
	return func() { p.code[at] = instruction(op, len(p.code)-at) }
}

func (p *pattern) addRepeated(re *syntax.Regexp) {
	start := len(p.code)
	p.add(re)
	p.code = append(p.code, instruction(opSplit, start-len(p.code)))
}

func (p *pattern) addRune(r rune, anyCase bool) {
	if !anyCase || unicode.SimpleFold(r) == r {
		p.code = append(p.code, instruction(opRune, int(r)))
		return
	}
	var ranges []rune
	for ; !slices.Contains(ranges, r); r = unicode.SimpleFold(r) {
		ranges = append(ranges, r, r)
	}
	p.addClass(ranges...)
}

func (p *pattern) addClass(ranges ...rune) {
	if len(ranges) > 2*mostRanges {
		p.code = append(p.code, instruction(opClass, 2), setMark|p.setOf(ranges), 0)
		return
	}
	p.code = append(p.code, instruction(opClass, len(ranges)))
	for _, r := range ranges {
		p.code = append(p.code, uint32(r))
	}
}

// setOf returns the position of the set of some ascending ranges, and adds it if need be.
func (p *pattern) setOf(ranges []rune) uint32 {
	set := program{uint32(len(ranges))}
	for i, r := range ranges {
		set = append(set, uint32(r)+uint32(i&1))
	}
	key := string(set.bytes())
	if p.positions[key] == 0 {
		p.positions[key], p.sets = uint32(len(p.sets)), append(p.sets, set...)
	}
	return p.positions[key]
}

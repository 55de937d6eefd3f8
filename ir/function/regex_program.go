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
	// the number of those words. opNotClass takes any other.
	opClass
	opNotClass
	// opJump goes so many words on. opSplit goes there and also to the next word.
	opJump
	opSplit
	// opAssert goes on where the syntax.EmptyOp in its argument holds.
	opAssert
	opMatch

	opBits = 3
	opMask = 1<<opBits - 1
)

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
)

// compileLiteral panics with a diagnostic if it cannot.
func compileLiteral(pattern string, span source.Span) program {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(diag.Regex(span, err))
	}
	if classAlgebra.MatchString(escapes.ReplaceAllString(pattern, "x")) {
		panic(diag.Unsupported(span, "nested classes or `&&` in a regular expression").
			WithHelp("escape `[` and `&` where they stand for themselves"))
	}
	var p program
	p.add(tree.Simplify())
	if len(p) >= mostLiteralWords {
		panic(diag.Limit(span, fmt.Sprintf("a regular expression compiles to more than %d words", mostLiteralWords)))
	}
	return append(p, opMatch)
}

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

// add appends a simplified expression. It stops once the program is too long.
func (p *program) add(re *syntax.Regexp) {
	if len(*p) >= mostLiteralWords {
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
		*p = append(*p, instruction(opAssert, int(assertions[re.Op])))
	}
}

// forward appends a jump or a split, and returns the function that aims it at the program's end.
func (p *program) forward(op uint32) (land func()) {
	at := len(*p)
	*p = append(*p, 0)
	return func() { (*p)[at] = instruction(op, len(*p)-at) }
}

func (p *program) addRepeated(re *syntax.Regexp) {
	start := len(*p)
	p.add(re)
	*p = append(*p, instruction(opSplit, start-len(*p)))
}

func (p *program) addRune(r rune, anyCase bool) {
	if !anyCase || unicode.SimpleFold(r) == r {
		*p = append(*p, instruction(opRune, int(r)))
		return
	}
	var ranges []rune
	for ; !slices.Contains(ranges, r); r = unicode.SimpleFold(r) {
		ranges = append(ranges, r, r)
	}
	p.addClass(ranges...)
}

func (p *program) addClass(ranges ...rune) {
	*p = append(*p, instruction(opClass, len(ranges)))
	for _, r := range ranges {
		*p = append(*p, uint32(r))
	}
}

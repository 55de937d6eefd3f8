package function

import (
	"bytes"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// A table is a pattern as a deterministic automaton over ASCII, which takes two loads for each byte. A state is a set of
// positions in the program. A text with any other byte is left to the matcher.
type table struct {
	// columns gives each byte its column. Bytes that no instruction tells apart share one.
	columns [256]byte
	// next has a row for each state, whose first column holds the verdict on a text that ends there.
	next  []byte
	width int
}

// The first states. Those below stateStart are never left, and are also the verdicts.
const (
	stateFailed = iota
	stateMatched
	stateUnsure
	stateStart
)

// A table is text in the kernel, so it stays small.
const mostTableStates, mostTableBytes, mostTableWords = 256, 2048, 512

// tableOf reports false if the table would be large, or the pattern asks for a boundary other than the text's ends.
func tableOf(p *pattern) (t table, ok bool) {
	steps, ok := p.takers()
	if !ok || len(p.code) > mostTableWords {
		return t, false
	}
	// Each column after the verdicts' and that of the other bytes has a sample, and the positions that take it.
	samples, takers := []rune{0, 0}, []string{"", "other"}
	for c := range t.columns {
		key := fmt.Sprint(slices.DeleteFunc(slices.Clone(steps), func(at int) bool { return !p.takes(at, rune(c)) }))
		if c > unicode.MaxASCII {
			key = "other"
		} else if !slices.Contains(takers, key) {
			samples, takers = append(samples, rune(c)), append(takers, key)
		}
		t.columns[c] = byte(slices.Index(takers, key))
	}
	t.width = len(samples)
	for state := range stateStart {
		t.next = append(t.next, bytes.Repeat([]byte{byte(state)}, t.width)...)
	}
	// Only the start has position 0 alone: the others are reached by taking a code point.
	states := [][]int{stateStart: {0}}
	for state := stateStart; state < len(states); state++ {
		var begins syntax.EmptyOp
		if state == stateStart {
			begins = syntax.EmptyBeginText
		}
		verdict := byte(stateFailed)
		if slices.Contains(p.closure(states[state], begins|syntax.EmptyEndText), len(p.code)-1) {
			verdict = stateMatched
		}
		t.next = append(t.next, verdict, stateUnsure)
		reached := p.closure(states[state], begins)
		for _, sample := range samples[2:] {
			after := p.after(reached, sample)
			known := slices.IndexFunc(states, func(s []int) bool { return slices.Equal(s, after) })
			if known < 0 {
				known, states = len(states), append(states, after)
			}
			t.next = append(t.next, byte(known))
		}
		if len(states) > mostTableStates || len(states)*t.width > mostTableBytes {
			return t, false
		}
	}
	return t, true
}

// instructionAt decodes the instruction at a position, and finds the next.
func (p *pattern) instructionAt(at int) (op uint32, argument, next int) {
	op, argument, next = p.code[at]&opMask, int(int32(p.code[at])>>opBits), at+1
	if op == opClass || op == opNotClass {
		next += argument
	}
	return op, argument, next
}

// takers lists the positions that take a code point.
func (p *pattern) takers() (positions []int, onlyEnds bool) {
	for at := 0; at < len(p.code); {
		op, argument, next := p.instructionAt(at)
		if op < opJump {
			positions = append(positions, at)
		} else if op == opAssert && argument&^int(syntax.EmptyBeginText|syntax.EmptyEndText) != 0 {
			return nil, false
		}
		at = next
	}
	return positions, true
}

func (p *pattern) takes(at int, r rune) bool {
	op, argument, next := p.instructionAt(at)
	found := op == opRune && rune(argument) == r
	for bounds := range slices.Chunk(p.code[at+1:next], 2) {
		if set := bounds[0] &^ setMark; set != bounds[0] {
			passed, _ := slices.BinarySearch(p.sets[set+1:][:p.sets[set]], uint32(r)+1)
			found = found || passed%2 == 1
		}
		found = found || bounds[0] <= uint32(r) && uint32(r) <= bounds[1]
	}
	return found != (op == opNotClass)
}

// closure lists the positions that some lead to without taking a code point, where these boundaries hold.
func (p *pattern) closure(positions []int, boundaries syntax.EmptyOp) []int {
	reached := slices.Clone(positions)
	reach := func(at int, holds bool) {
		if holds && !slices.Contains(reached, at) {
			reached = append(reached, at)
		}
	}
	for i := 0; i < len(reached); i++ {
		op, argument, next := p.instructionAt(reached[i])
		reach(reached[i]+argument, op == opJump || op == opSplit)
		reach(next, op == opSplit || op == opAssert && argument&int(boundaries) != 0)
	}
	return reached
}

// after lists, in order, where some positions go by taking a code point.
func (p *pattern) after(positions []int, r rune) (after []int) {
	for _, at := range positions {
		if op, _, next := p.instructionAt(at); op < opJump && p.takes(at, r) {
			after = append(after, next)
		}
	}
	slices.Sort(after)
	return after
}

// run returns the verdict on a text.
func (t table) run(e *value.Env, text value.Str) (verdict kernel.U32) {
	b := e.B
	data, width := b.Data("table", append(t.columns[:], t.next...)).Addr(), b.U32(uint32(t.width))
	e.Routine("match_by_table", kernel.Refs{&text.Addr, &data, &width}, kernel.Refs{&verdict}, func(*kernel.Label) {
		columns, state, word := kernel.PtrTo(kernel.ReadOnly, data), b.U32(stateStart).Var(), b.U64(0).Var()
		next := func(column kernel.U32) kernel.U32 {
			return columns.Plus(len(t.columns)).Index(state.Mul(width).Add(column), 1).U8()
		}
		b.For("byte", b.U32(0), text.Len(), func(i kernel.U32, loop *kernel.Label) {
			b.If(i.Mask(7).Is(0), func() { word.Set(text.Bytes().Index(i, 1).U64()) })
			state.Set(next(columns.Index(word.U32().Mask(0xff), 1).U8()))
			loop.BreakIf(state.Below(stateStart))
			word.Set(word.Shr(8))
		})
		verdict.Set(next(b.U32(0)))
	})
	return verdict
}

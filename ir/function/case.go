package function

import (
	"encoding/binary"
	"math"
	"sync"
	"unicode"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// The mappings are Unicode's simple ones, from one code point to one.
var cases = family{
	"to_lower_string": changeCase("to_lower", lowerCase, 'A', 'a'),
	"to_upper_string": changeCase("to_upper", upperCase, 'a', 'A'),
}

var (
	lowerCase = runeMapOf(unicode.ToLower)
	upperCase = runeMapOf(unicode.ToUpper)
	// otherCase cycles through the code points that differ only in case.
	otherCase = runeMapOf(unicode.SimpleFold)
)

// A runeMap divides the code points into runs. Within one, all even code points move by the same distance, and so
// do all odd ones, which suits the alphabets whose cases alternate.
type runeMap struct {
	lasts []byte // a uint32 a run
	moves []byte // two int32 a run
}

func runeMapOf(mapping func(rune) rune) func() runeMap {
	return sync.OnceValue(func() (m runeMap) {
		end := rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi) + 1
		move := func(r rune) uint32 { return uint32(mapping(r) - r) }
		addRun := func(last uint32, moves [2]uint32) {
			m.lasts = binary.LittleEndian.AppendUint32(m.lasts, last)
			m.moves = binary.LittleEndian.AppendUint64(m.moves, uint64(moves[1])<<32|uint64(moves[0]))
		}
		for r := rune(0); r < end; {
			var moves [2]uint32
			moves[r&1], moves[(r+1)&1] = move(r), move(r+1)
			for r < end && move(r) == moves[r&1] {
				r++
			}
			addRun(uint32(r-1), moves)
		}
		addRun(math.MaxUint32, [2]uint32{})
		return m
	})
}

func (m runeMap) apply(e *value.Env, r kernel.U32) kernel.U32 {
	b := e.B
	run := e.LowerBound(b.Data("runs", m.lasts), b.U32(0), b.U32(uint32(len(m.lasts)/4)), r)
	return r.Add(b.Data("moves", m.moves).Index(run.Times(2).Add(r.Mask(1)), 4).U32())
}

// changeCase maps ASCII itself, where the letters from one A move to another.
func changeCase(name string, table func() runeMap, fromA, toA uint32) implementation {
	return func(c Call) value.Value {
		s := c.Args[0].Str()
		return makeText(c.Env, name, kernel.Refs{&s.Addr}, func() kernel.U64 {
			// No code point grows by more than from two bytes to three.
			w := newWriter(c.Env, s.Len().Add(s.Len().Shr(1)).U64())
			eachRune(c.Env, s, func(r, _, _ kernel.U32) {
				mapped := kernel.Select(r.Within(fromA, fromA+'z'-'a'), r.Plus(toA-fromA), r).Var()
				c.B.If(r.Above(unicode.MaxASCII), func() { mapped.Set(table().apply(c.Env, r)) })
				w.rune(mapped)
			})
			return w.finish()
		})
	}
}

package function

import (
	"encoding/binary"
	"math"
	"strings"
	"sync"
	"unicode"

	fullcase "golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// The mappings are Unicode's full ones, for no language in particular. Those are the simple ones, from one code point
// to one, with some exceptions.
var cases = family{"to_lower_string": toLower, "to_upper_string": toUpper}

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
	run := device.LowerBound(b.Data("runs", m.lasts), b.U32(0), b.U32(uint32(len(m.lasts)/4)), r)
	return r.Add(b.Data("moves", m.moves).Index(run.Times(2).Add(r.Mask(1)), 4).U32())
}

// A caseChange is what differs between the two directions.
type caseChange struct {
	name   string
	simple runeMap
	// ASCII needs no table: the letters from one A move to another.
	fromA, toA uint32
	// growth is the most bytes that a code point gains, for each of its own after the first.
	growth uint64
}

// apply gives except a say on each code point past ASCII. It may write some, and set the one that follows them.
func (k caseChange) apply(c Call, except func(s value.Str, w writer, r, from, to, mapped kernel.U32)) value.Value {
	s := c.Args[0].Str()
	return makeText(c.Env, k.name, kernel.Refs{&s.Addr}, func() kernel.U64 {
		length := s.Len()
		w := newWriter(c.Env, length.Sub(runeCount(c.Env, s)).U64().Times(k.growth).Add(length.U64()))
		eachRune(c.Env, s, func(r, from, to kernel.U32) {
			mapped := kernel.Select(r.Within(k.fromA, k.fromA+'z'-'a'), r.Plus(k.toA-k.fromA), r).Var()
			c.B.If(r.Above(unicode.MaxASCII), func() {
				mapped.Set(k.simple.apply(c.Env, r))
				except(s, w, r, from, to, mapped)
			})
			w.rune(mapped)
		})
		return w.finish()
	})
}

func toLower(c Call) value.Value {
	const combiningDot = 0x307
	b := c.B
	return caseChange{"to_lower", lowerCase(), 'A', 'a', 1}.apply(c, func(s value.Str, w writer, r, from, to, mapped kernel.U32) {
		b.If(r.Is('İ'), func() {
			w.literal("i")
			mapped.Set(b.U32(combiningDot))
		})
		b.If(r.Is('Σ'), func() {
			final := casedBeside(c.Env, s, from, true).And(casedBeside(c.Env, s, to, false).Not())
			mapped.Set(kernel.Select(final, b.U32('ς'), mapped))
		})
	})
}

func toUpper(c Call) value.Value {
	b := c.B
	return caseChange{"to_upper", upperCase(), 'a', 'A', 4}.apply(c, func(_ value.Str, w writer, r, _, _, mapped kernel.U32) {
		table, count := b.Data("expansions", expansions()), uint32(len(expansions())/12)
		i := device.LowerBound(table, b.U32(0), b.U32(count-1), r)
		b.If(table.Index(i, 4).U32().Eq(r), func() {
			capitals := table.Plus(4*int(count)).Index(i, 8)
			rest := capitals.Plus(4).U32().U64().Shl(32).Or(capitals.U32().U64()).Var()
			b.Loop("capital", func(loop *kernel.Label) {
				mapped.Set(rest.U32().Mask(math.MaxUint16))
				rest.Set(rest.Shr(16))
				loop.BreakIf(rest.Is(0))
				w.rune(mapped)
			})
		})
	})
}

// expansions lists the code points whose upper case has several, as ß has SS, in a uint32 each. Then come those upper
// cases, in four uint16 each. Unicode has none of either past 16 bits.
var expansions = sync.OnceValue(func() []byte {
	var runes, capitals []byte
	upper := fullcase.Upper(language.Und)
	for r := range rune(math.MaxUint16) {
		if !unicode.In(r, unicode.Ll, unicode.Lt) {
			continue
		}
		if full := []rune(upper.String(string(r))); len(full) > 1 {
			var packed uint64
			for i, capital := range full {
				packed |= uint64(capital) << (16 * i)
			}
			runes, capitals = binary.LittleEndian.AppendUint32(runes, uint32(r)), binary.LittleEndian.AppendUint64(capitals, packed)
		}
	}
	return append(runes, capitals...)
})

// What a code point is to a sigma beside it.
const (
	uncased = iota
	cased
	caseIgnorable
)

// withinWords is the punctuation that Unicode's Case_Ignorable has, beside whole categories.
const withinWords = "'.:\u00b7\u0387\u055f\u05f4\u2018\u2019\u2024\u2027\ufe13\ufe52\ufe55\uff07\uff0e\uff1a"

var caseRuns = runsOf(func(r rune) uint32 {
	switch {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk), strings.ContainsRune(withinWords, r):
		return caseIgnorable
	case unicode.In(r, unicode.Ll, unicode.Lu, unicode.Lt, unicode.Other_Lowercase, unicode.Other_Uppercase):
		return cased
	default:
		return uncased
	}
})

// casedBeside holds where the nearest code point before or after a byte position, of those that are not ignorable, has a case.
func casedBeside(e *value.Env, s value.Str, position kernel.U32, before bool) (found kernel.Bool) {
	b := e.B
	step := b.U32(1)
	if before {
		position, step = position.Minus(1), step.Neg()
	}
	e.Routine("cased_beside", kernel.Refs{&s.Addr, &position, &step}, kernel.Refs{&found}, func(*kernel.Label) {
		at := position.Var()
		b.Loop("byte", func(loop *kernel.Label) {
			loop.BreakIf(at.Ge(s.Len())) // also before the start, where it has wrapped round
			b.If(startsRune(s.Byte(at)), func() {
				r, _ := decodeRune(e, s, at)
				class := caseRuns().classOf(e, r)
				found.Set(class.Is(cased))
				loop.BreakIf(class.IsNot(caseIgnorable))
			})
			at.Set(at.Add(step))
		})
	})
	return found
}

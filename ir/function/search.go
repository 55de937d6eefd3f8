package function

import (
	"fmt"
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// A searcher compares bytes: in UTF-8, one valid string occurs in another only at whole code points.
type searcher func(e *value.Env, text, part value.Str, f fold) kernel.Bool

var searchers = map[string]searcher{
	"starts_with": func(e *value.Env, text, part value.Str, f fold) kernel.Bool {
		return occursAt(e, text, part, e.B.U32(0), f)
	},
	"ends_with": func(e *value.Env, text, part value.Str, f fold) kernel.Bool {
		return occursAt(e, text, part, text.Len().Sub(part.Len()), f)
	},
	"contains": func(e *value.Env, text, part value.Str, f fold) kernel.Bool {
		return findFolded(e, text, part, e.B.U32(0), f).IsNot(nowhere)
	},
}

var searches = func() family {
	all := family{}
	for id, search := range searchers {
		all[id] = func(c Call) value.Value { return value.Bool(search(c.Env, c.Args[0].Str(), c.Args[1].Str(), asItIs)) }
	}
	return all
}()

// nowhere is the position of what is not found.
const nowhere = math.MaxUint32

// These have the lowest and the highest bit of each byte of a word.
const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// A fold is 'A' or 'a'. A search reads the 26 letters from there on in the text as those of the other case.
type fold uint64

const asItIs fold = 0

// of changes the bytes of a word. Adding to a byte's lower seven bits carries into its eighth if it has reached a bound.
func (f fold) of(word kernel.U64) kernel.U64 {
	if f == asItIs {
		return word
	}
	low := word.Mask(^uint64(highBits))
	reached := func(bound fold) kernel.U64 { return low.Plus(uint64(0x80-bound) * lowBits) }
	return word.Xor(reached(f).And(reached(f + 26).Or(word).Not()).Mask(highBits).Shr(2))
}

func (f fold) naming(routine string) string {
	if f == asItIs {
		return routine
	}
	return fmt.Sprintf("%s_folding_%c", routine, rune(f))
}

// occursAt holds where part is in text at a byte position, which must leave room for it unless part is the longer.
func occursAt(e *value.Env, text, part value.Str, at kernel.U32, f fold) kernel.Bool {
	var found kernel.U32
	e.Routine(f.naming("occurs_at"), kernel.Refs{&text.Addr, &part.Addr, &at}, kernel.Refs{&found}, func(done *kernel.Label) {
		done.BreakIf(part.Len().Gt(text.Len()))
		leaveUnlessSame(e.B, text.Bytes().Index(at, 1), part, f, done, func() {})
		found.Set(e.B.U32(1))
	})
	return found.IsNot(0)
}

// find returns the first byte position of part in text that is not before from, or nowhere.
func find(e *value.Env, text, part value.Str, from kernel.U32) kernel.U32 {
	return findFolded(e, text, part, from, asItIs)
}

// findFolded looks for the first byte of part in a word at a time, since lanes that read apart pay for each load.
func findFolded(e *value.Env, text, part value.Str, from kernel.U32, f fold) (found kernel.U32) {
	b := e.B
	e.Routine(f.naming("find_text"), kernel.Refs{&text.Addr, &part.Addr, &from}, kernel.Refs{&found}, func(done *kernel.Label) {
		last := text.Len().Sub(part.Len())
		found.Set(kernel.Select(part.Len().Is(0).And(from.Le(last)), from, b.U32(nowhere)))
		done.BreakIf(part.Len().Minus(1).Ge(text.Len()))
		wanted := part.Byte(b.U32(0)).U64().Times(lowBits)
		b.For("word", from.Shr(3), last.Shr(3).Plus(1), func(i kernel.U32, _ *kernel.Label) {
			// Each zero byte gets a mark. So may a byte above one, which the comparison then rejects.
			apart := f.of(text.Bytes().Index(i, 8).U64()).Xor(wanted)
			marks := apart.Minus(lowBits).And(apart.Not()).Mask(highBits).Var()
			b.Loop("start", func(loop *kernel.Label) {
				loop.BreakIf(marks.Is(0))
				at := i.Shl(3).Add(marks.TrailingZeros().Shr(3))
				marks.Set(marks.And(marks.Minus(1)))
				b.Block("differs", func(differs *kernel.Label) {
					differs.BreakIf(at.Lt(from).Or(at.Gt(last)))
					leaveUnlessSame(b, text.Bytes().Index(at, 1), part, f, differs, e.Tick) // each start may compare all of part
					found.Set(at)
					done.Break()
				})
			})
		})
	})
	return found
}

func leaveUnlessSame(b *kernel.Builder, bytes kernel.Ptr, part value.Str, f fold, exit *kernel.Label, eachByte func()) {
	b.For("byte", b.U32(0), part.Len(), func(i kernel.U32, _ *kernel.Label) {
		eachByte()
		exit.BreakIf(f.of(bytes.Index(i, 1).U8().U64()).U32().Ne(part.Byte(i)))
	})
}

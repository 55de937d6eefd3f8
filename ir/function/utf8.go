package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// Every string is valid UTF-8, so nothing here checks it.

// startsRune holds for the bytes that are not the continuation of a code point.
func startsRune(c kernel.U32) kernel.Bool { return c.Mask(0xc0).IsNot(0x80) }

// runeWidth is the length of the code point that starts with this byte.
func runeWidth(first kernel.U32) kernel.U32 {
	return first.Shl(24).Not().LeadingZeros().Max(first.Like(1))
}

// decodeRune returns the code point at a byte position, and the position after it.
func decodeRune(e *value.Env, s value.Str, at kernel.U32) (r, next kernel.U32) {
	e.Routine("decode_rune", kernel.Refs{&s.Addr, &at}, kernel.Refs{&r, &next}, func(done *kernel.Label) {
		first := s.Byte(at)
		width := runeWidth(first)
		r.Set(first)
		next.Set(at.Add(width))
		done.BreakIf(width.Is(1))
		r.Set(first.And(e.B.U32(0x7f).ShiftRight(width)))
		e.B.For("byte", at.Plus(1), next, func(i kernel.U32, _ *kernel.Label) { r.Set(r.Shl(6).Or(s.Byte(i).Mask(0x3f))) })
	})
	return r, next
}

// eachRune runs body on the code points of s, each with the byte positions of its start and its end.
func eachRune(e *value.Env, s value.Str, body func(r, from, to kernel.U32)) {
	at, length := e.B.U32(0).Var(), s.Len()
	e.B.Loop("rune", func(loop *kernel.Label) {
		loop.BreakIf(at.Ge(length))
		r, next := decodeRune(e, s, at)
		body(r, at, next)
		at.Set(next)
	})
}

// rune appends a code point.
func (w writer) rune(r kernel.U32) {
	b := w.e.B
	b.IfElse(r.Below(0x80), func() { w.byte(r) }, func() {
		more := r.Above(0x7ff).U32().Add(r.Above(0xffff).U32()).Plus(1).Var()
		w.byte(b.U32(0xff80).ShiftRight(more).Or(r.ShiftRight(more.Times(6))))
		b.Loop("byte", func(loop *kernel.Label) {
			more.Set(more.Minus(1))
			w.byte(r.ShiftRight(more.Times(6)).Mask(0x3f).Plus(0x80))
			loop.BreakIf(more.Is(0))
		})
	})
}

// runeCount is the number of code points in s.
func runeCount(e *value.Env, s value.Str) (count kernel.U32) {
	e.Routine("count_runes", kernel.Refs{&s.Addr}, kernel.Refs{&count}, func(*kernel.Label) {
		// A word at a time: continuation bytes have the top bits 10, and padding has not.
		length := s.Len()
		count.Set(length)
		e.B.For("word", e.B.U32(0), length.Plus(7).Shr(3), func(i kernel.U32, _ *kernel.Label) {
			word := s.Bytes().Index(i, 8).U64()
			count.Set(count.Sub(word.And(word.Shl(1).Not()).Mask(0x8080808080808080).PopCount()))
		})
	})
	return count
}

// skipRunes returns the byte position that is count code points after from, or the end.
func skipRunes(e *value.Env, s value.Str, from kernel.U32, count kernel.U64) (at kernel.U32) {
	e.Routine("skip_runes", kernel.Refs{&s.Addr, &from, &count}, kernel.Refs{&at}, func(*kernel.Label) {
		length := s.Len()
		at.Set(from)
		e.B.For("rune", e.B.U32(0), count.Min(length.U64()).U32(), func(_ kernel.U32, loop *kernel.Label) {
			loop.BreakIf(at.Ge(length))
			at.Set(at.Add(runeWidth(s.Byte(at))))
		})
	})
	return at
}

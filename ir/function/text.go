package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var texts = family{
	"size_string":      func(c Call) value.Value { return value.Int(runeCount(c.Env, c.Args[0].Str()).I64()) },
	"add_string":       joinTexts,
	"reverse_string":   reverseText,
	"substring_string": substring,
	"right_string":     right,
	"replace_string":   replace,
	"split_string":     split,
	"trim_string":      trim(true, true),
	"ltrim_string":     trim(true, false),
	"rtrim_string":     trim(false, true),
	"trim_characters":  trim(true, true),
	"ltrim_characters": trim(true, false),
	"rtrim_characters": trim(false, true),
	"one_character": func(c Call) value.Value {
		c.FailIf(runeCount(c.Env, c.Args[0].Str()).IsNot(1), abi.FaultArgument, "`trim` takes one character; `bTrim` takes several")
		return c.Args[0]
	},
}

// makeText calls a routine whose body returns the address of a string.
func makeText(e *value.Env, name string, args kernel.Refs, body func() kernel.U64) value.Value {
	var s value.Str
	e.Routine(name, args, kernel.Refs{&s.Addr}, func(*kernel.Label) { s.Addr.Set(body()) })
	return s.Value()
}

// cut returns the bytes of s from one position up to another.
func cut(e *value.Env, s value.Str, from, to kernel.U32) value.Value {
	return makeText(e, "cut_text", kernel.Refs{&s.Addr, &from, &to}, func() kernel.U64 {
		part, length := s.Addr.Var(), to.Sub(from)
		e.B.If(length.Ne(s.Len()), func() {
			w := newWriter(e, length.U64())
			w.copy(s, from, to)
			part.Set(w.finish())
		})
		return part
	})
}

func joinTexts(c Call) value.Value {
	x, y := c.Args[0].Str(), c.Args[1].Str()
	return makeText(c.Env, "add_string", kernel.Refs{&x.Addr, &y.Addr}, func() kernel.U64 {
		w := newWriter(c.Env, x.Len().Add(y.Len()).U64())
		w.copy(x, c.B.U32(0), x.Len())
		w.copy(y, c.B.U32(0), y.Len())
		return w.finish()
	})
}

func reverseText(c Call) value.Value {
	s := c.Args[0].Str()
	return makeText(c.Env, "reverse_string", kernel.Refs{&s.Addr}, func() kernel.U64 {
		length := s.Len()
		w, end := newWriter(c.Env, length.U64()), length.Var()
		c.B.For("byte", c.B.U32(0), length, func(i kernel.U32, _ *kernel.Label) {
			at := length.Sub(i).Minus(1)
			c.B.If(startsRune(s.Byte(at)), func() {
				w.copy(s, at, end)
				end.Set(at)
			})
		})
		return w.finish()
	})
}

func substring(c Call) value.Value {
	s, start, length := c.Args[0].Str(), c.Args[1].Int(), c.Args[2].Int()
	c.FailIf(start.Below(0), abi.FaultArgument, "the start of a substring is negative")
	c.FailIf(length.Below(0), abi.FaultArgument, "the length of a substring is negative")
	from := skipRunes(c.Env, s, c.B.U32(0), start.U64())
	return cut(c.Env, s, from, skipRunes(c.Env, s, from, length.U64()))
}

func right(c Call) value.Value {
	s, length := c.Args[0].Str(), c.Args[1].Int()
	c.FailIf(length.Below(0), abi.FaultArgument, "the length of a substring is negative")
	before := runeCount(c.Env, s).I64().Sub(length).Max(c.B.I64(0))
	return cut(c.Env, s, skipRunes(c.Env, s, c.B.U32(0), before.U64()), s.Len())
}

func trim(start, end bool) implementation {
	return func(c Call) value.Value {
		s := c.Args[0].Str()
		from, to := unpadded(c.Env, s, c.Args[1:])
		if !start {
			from = c.B.U32(0)
		}
		if !end {
			to = s.Len()
		}
		return cut(c.Env, s, from, from.Max(to))
	}
}

// unpadded returns the start of the first code point that is no padding, and the end of the last. If there is none,
// those are the end and the start of s. Padding is white space, or the characters of a string if one is given.
func unpadded(e *value.Env, s value.Str, characters []value.Value) (from, to kernel.U32) {
	name, args, isPadding := "unpadded", kernel.Refs{&s.Addr}, isSpace
	if len(characters) > 0 {
		set := characters[0].Str()
		name, args, isPadding = "unpadded_by", append(args, &set.Addr), func(r kernel.U32) kernel.Bool {
			found := e.B.Bool(false).Var()
			e.Tick()
			eachRune(e, set, func(other, _, _ kernel.U32) { found.Set(found.Or(other.Eq(r))) })
			return found
		}
	}
	e.Routine(name, args, kernel.Refs{&from, &to}, func(*kernel.Label) {
		from.Set(s.Len())
		eachRune(e, s, func(r, start, end kernel.U32) {
			e.B.If(isPadding(r).Not(), func() {
				from.Set(from.Min(start))
				to.Set(end)
			})
		})
	})
	return from, to
}

// isSpace holds for Unicode's White_Space.
func isSpace(r kernel.U32) kernel.Bool {
	space := r.Is(' ').Or(r.Within('\t', '\r')).Var()
	r.Builder().If(r.Above(0x7f), func() {
		wide := r.Within(0x2000, 0x200a).Or(r.Within(0x2028, 0x2029))
		for _, other := range []uint32{0x85, 0xa0, 0x1680, 0x202f, 0x205f, 0x3000} {
			wide = wide.Or(r.Is(other))
		}
		space.Set(wide)
	})
	return space
}

// eachPart runs body on the stretches of s between the occurrences of a separator. The empty separator occurs
// before and after every code point.
func eachPart(e *value.Env, s, separator value.Str, body func(from, to kernel.U32, last kernel.Bool)) {
	b := e.B
	from, search := b.U32(0).Var(), b.U32(0).Var()
	b.Loop("part", func(loop *kernel.Label) {
		at := find(e, s, separator, search)
		body(from, at.Min(s.Len()), at.Is(nowhere))
		loop.BreakIf(at.Is(nowhere))
		from.Set(at.Add(separator.Len()))
		search.Set(from)
		b.If(separator.Len().Is(0), func() {
			search.Set(at.Plus(1))
			b.If(at.Lt(s.Len()), func() { search.Set(at.Add(runeWidth(s.Byte(at)))) })
		})
	})
}

func countParts(e *value.Env, s, separator value.Str) (count kernel.U32) {
	e.Routine("count_parts", kernel.Refs{&s.Addr, &separator.Addr}, kernel.Refs{&count}, func(*kernel.Label) {
		eachPart(e, s, separator, func(_, _ kernel.U32, _ kernel.Bool) { count.Set(count.Plus(1)) })
	})
	return count
}

func replace(c Call) value.Value {
	s, old, with := c.Args[0].Str(), c.Args[1].Str(), c.Args[2].Str()
	return makeText(c.Env, "replace_string", kernel.Refs{&s.Addr, &old.Addr, &with.Addr}, func() kernel.U64 {
		growth := with.Len().U64().Sub(old.Len().U64()).Mul(countParts(c.Env, s, old).Minus(1).U64())
		w := newWriter(c.Env, s.Len().U64().Add(growth))
		eachPart(c.Env, s, old, func(from, to kernel.U32, last kernel.Bool) {
			c.Tick()
			w.copy(s, from, to)
			c.B.If(last.Not(), func() { w.copy(with, c.B.U32(0), with.Len()) })
		})
		return w.finish()
	})
}

func split(c Call) value.Value {
	s, separator := c.Args[0].Str(), c.Args[1].Str()
	var parts value.Seq
	c.Routine("split_string", kernel.Refs{&s.Addr, &separator.Addr}, kernel.Refs{&parts.Addr}, func(*kernel.Label) {
		parts.Addr.Set(c.NewSeq(countParts(c.Env, s, separator).U64()).Addr)
		length := c.B.U32(0).Var()
		eachPart(c.Env, s, separator, func(from, to kernel.U32, _ kernel.Bool) {
			// Splitting into code points gives no empty parts at the ends.
			c.B.If(from.Ne(to).Or(separator.Len().IsNot(0)), func() {
				c.Put(parts, length, cut(c.Env, s, from, to))
				length.Set(length.Plus(1))
			})
		})
		parts.SetLen(length)
	})
	return c.typedAs(parts)
}

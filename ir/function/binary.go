package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var binaries = family{
	"uuid_string": func(c Call) value.Value {
		high, low, valid := parseUUID(c.Env, c.Args[0].Str())
		c.FailIf(valid.Not(), abi.FaultArgument, "a string is not a UUID")
		return formatUUID(c.Env, high, low)
	},
	"fold_uuid_string": func(c Call) value.Value {
		high, low, valid := parseUUID(c.Env, c.Args[0].Str())
		text := c.Args[0].Bits.Var()
		c.B.If(valid, func() { text.Set(formatUUID(c.Env, high, low).Bits) })
		return value.Str{Addr: text}.Value()
	},
	"fold_uuid_any": itself,
	"random_uuid": func(c Call) value.Value {
		const versionMask, version, variantMask, variant = 0xf << 12, 4 << 12, 3 << 62, 2 << 62
		high, low := entropy(c.B, 1), entropy(c.B, 2)
		return formatUUID(c.Env, high.Mask(^uint64(versionMask)).Plus(version), low.Mask(^uint64(variantMask)).Plus(variant))
	},
	"blob_string":    parseBlob,
	"to_string_blob": formatBlob,
	"size_blob":      func(c Call) value.Value { return value.Int(blobSize(c.Env, c.Args[0].Seq()).I64()) },
}

// hexValue is above 15 for a byte that is no hexadecimal digit.
func hexValue(c kernel.U32) kernel.U32 {
	letter := kernel.Select(capital(c).Within('A', 'F'), capital(c).Minus('A'-10), c.Like(16))
	return kernel.Select(c.Within('0', '9'), c.Minus('0'), letter)
}

// hexDigit takes the letter for ten.
func hexDigit(n kernel.U32, ten uint32) kernel.U32 {
	return n.Add(kernel.Select(n.Below(10), n.Like('0'), n.Like(ten-10)))
}

// startsGroup holds for the digits of a UUID that come after a dash.
func startsGroup(digit kernel.U32) kernel.Bool { return digit.Within(8, 20).And(digit.Mask(3).Is(0)) }

// parseUUID is abi.ParseUUID.
func parseUUID(e *value.Env, s value.Str) (high, low kernel.U64, valid kernel.Bool) {
	b := e.B
	e.Routine("parse_uuid", kernel.Refs{&s.Addr}, kernel.Refs{&high, &low, &valid}, func(done *kernel.Label) {
		r := newReader(e, s, b.U32(0))
		braced, dashed := r.accept('{'), s.Len().Above(35)
		b.For("digit", b.U32(0), b.U32(32), func(i kernel.U32, _ *kernel.Label) {
			b.If(dashed.And(startsGroup(i)), func() { done.BreakUnless(r.accept('-')) })
			digit := hexValue(r.next)
			done.BreakIf(digit.Above(15))
			high.Set(high.Shl(4).Or(low.Shr(60)))
			low.Set(low.Shl(4).Or(digit.U64()))
			r.skip()
		})
		done.BreakIf(braced.Xor(r.accept('}')))
		valid.Set(r.atEnd())
	})
	return high, low, valid
}

func formatUUID(e *value.Env, high, low kernel.U64) value.Value {
	b := e.B
	return makeText(e, "format_uuid", kernel.Refs{&high, &low}, func() kernel.U64 {
		w := newWriter(e, b.U64(36))
		b.For("digit", b.U32(0), b.U32(32), func(i kernel.U32, _ *kernel.Label) {
			b.If(startsGroup(i), func() { w.literal("-") })
			w.byte(hexDigit(kernel.Select(i.Below(16), high, low).ShiftRight(i.Not().Mask(15).Times(4)).U32().Mask(15), 'a'))
		})
		return w.finish()
	})
}

func blobWord(blob value.Seq, i kernel.U32) kernel.U64 { return blob.Item(i, abi.Of(abi.Int64)).Bits }

// byteShift is where a byte of a BLOB lies in its word.
func byteShift(at kernel.U32) kernel.U32 {
	return at.Like(3 + 8*(abi.BlobBytes-1)).Sub(at.Rem(at.Like(abi.BlobBytes)).Times(8))
}

func blobSize(e *value.Env, blob value.Seq) kernel.U64 {
	size, last := e.B.U64(0).Var(), blob.Len().Minus(1)
	e.B.If(blob.Len().IsNot(0), func() { size.Set(last.U64().Times(abi.BlobBytes).Add(blobWord(blob, last).Mask(7))) })
	return size
}

func parseBlob(c Call) value.Value {
	e, b, s := c.Env, c.B, c.Args[0].Str()
	var address kernel.U64
	e.Routine("parse_blob", kernel.Refs{&s.Addr}, kernel.Refs{&address}, func(*kernel.Label) {
		blob := e.NewSeq(s.Len().Over(abi.BlobBytes).Plus(1).U64())
		r, size, word := newReader(e, s, b.U32(0)), b.U32(0).Var(), b.U64(0).Var()
		b.Loop("byte", func(loop *kernel.Label) {
			loop.BreakIf(r.atEnd())
			next := r.next.Var()
			b.If(next.Is('\\'), func() {
				high, low := hexValue(r.peek(2)), hexValue(r.peek(3))
				e.FailIf(r.peek(1).IsNot('x').Or(high.Max(low).Above(15)), abi.FaultArgument, `a backslash in a BLOB must start a byte such as \xAB`)
				next.Set(high.Times(16).Add(low))
				r.seek(r.at.Plus(3))
			})
			r.skip()
			word.Set(kernel.Select(word.Mask(7).Is(abi.BlobBytes), b.U64(0), word).Add(next.U64().ShiftLeft(byteShift(size))).Plus(1))
			e.Put(blob, size.Over(abi.BlobBytes), value.Int(word.I64()))
			size.Set(size.Plus(1))
		})
		blob.SetLen(size.DivUp(b.U32(abi.BlobBytes)))
		address.Set(blob.Addr)
	})
	return value.Of(abi.Of(abi.Blob), address)
}

func formatBlob(c Call) value.Value {
	b, blob := c.B, c.Args[0].Seq()
	return makeText(c.Env, "format_blob", kernel.Refs{&blob.Addr}, func() kernel.U64 {
		size := blobSize(c.Env, blob)
		w := newWriter(c.Env, size.Times(uint64(len(`\xAB`))))
		b.For("byte", b.U32(0), size.U32(), func(i kernel.U32, _ *kernel.Label) {
			next := blobWord(blob, i.Over(abi.BlobBytes)).ShiftRight(byteShift(i)).U32().Mask(0xff)
			b.IfElse(next.Within(' ', '~').And(next.IsNot('\\')), func() { w.byte(next) }, func() {
				w.literal(`\x`)
				w.byte(hexDigit(next.Shr(4), 'A'))
				w.byte(hexDigit(next.Mask(15), 'A'))
			})
		})
		return w.finish()
	})
}

package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// A reader goes through a string byte by byte.
type reader struct {
	e    *value.Env
	text value.Str
	// at is a position, and next the byte there or endOfText. Both are variables.
	at, next kernel.U32
}

const endOfText = 0x100

func newReader(e *value.Env, text value.Str, at kernel.U32) reader {
	r := reader{e, text, e.B.U32(0).Var(), e.B.U32(0).Var()}
	r.seek(at)
	return r
}

func (r reader) seek(at kernel.U32) {
	r.at.Set(at)
	r.next.Set(r.peek(0))
}

// peek returns the byte that is so far ahead, or endOfText.
func (r reader) peek(ahead uint32) (c kernel.U32) {
	text, at := r.text, r.at.Plus(ahead)
	r.e.Routine("peek_byte", kernel.Refs{&text.Addr, &at}, kernel.Refs{&c}, func(*kernel.Label) {
		c.Set(c.Like(endOfText))
		r.e.B.If(at.Lt(text.Len()), func() { c.Set(text.Byte(at)) })
	})
	return c
}

func (r reader) skip() { r.seek(r.at.Plus(1)) }

func (r reader) atEnd() kernel.Bool { return r.next.Is(endOfText) }

func (r reader) atDigit() kernel.Bool { return r.next.Within('0', '9') }

// skipIf skips a byte where cond holds, and returns cond.
func (r reader) skipIf(cond kernel.Bool) kernel.Bool {
	r.seek(r.at.Add(cond.U32()))
	return cond
}

// accept skips c if it comes next.
func (r reader) accept(c uint32) kernel.Bool { return r.skipIf(r.next.Is(c)) }

// acceptLetter skips a capital letter, or its small form, if it comes next.
func (r reader) acceptLetter(c uint32) kernel.Bool { return r.skipIf(capital(r.next).Is(c)) }

// capital maps the small letters of ASCII to the capitals, and nothing else to a letter.
func capital(c kernel.U32) kernel.U32 { return c.Mask(^uint32('a' - 'A')) }

// sign skips a plus or a minus, and holds for the latter.
func (r reader) sign() (minus kernel.Bool) {
	minus = r.next.Is('-')
	r.skipIf(minus.Or(r.next.Is('+')))
	return minus
}

// number reads at most so many digits, which may be none. The value stops growing at the greatest INT64.
func (r reader) number(most uint32) (n kernel.I64, count kernel.U32) {
	b := r.e.B
	text, from, limit := r.text, r.at, b.U32(most)
	r.e.Routine("read_number", kernel.Refs{&text.Addr, &from, &limit}, kernel.Refs{&n, &count}, func(*kernel.Label) {
		const greatest = 1<<63 - 1
		b.For("digit", from, from.Add(limit).Min(text.Len()), func(i kernel.U32, loop *kernel.Label) {
			digit := text.Byte(i).Minus('0')
			loop.BreakIf(digit.Above(9))
			longer := n.Min(b.I64(greatest/10 + 1)).U64().Times(10).Add(digit.U64())
			n.Set(longer.Min(b.U64(greatest)).I64())
			count.Set(count.Plus(1))
		})
	})
	r.seek(r.at.Add(count))
	return n, count
}

// allDigits is a limit for number that no string reaches.
const allDigits = value.MaxLength

func negatedIf(minus kernel.Bool, n kernel.I64) kernel.I64 { return kernel.Select(minus, n.Neg(), n) }

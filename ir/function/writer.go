package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// A writer fills a new string, whose capacity its user has made large enough.
type writer struct {
	e      *value.Env
	text   value.Str
	length kernel.U32
}

func newWriter(e *value.Env, capacity kernel.U64) writer {
	return writer{e, e.NewStr(capacity), e.B.U32(0).Var()}
}

// finish returns the address of the string.
func (w writer) finish() kernel.U64 { return w.e.Seal(w.text, w.length).Bits }

func (w writer) byte(c kernel.U32) {
	w.text.Bytes().Index(w.length, 1).StoreU8(c)
	w.length.Set(w.length.Plus(1))
}

func (w writer) literal(text string) {
	at := w.text.Bytes().Index(w.length, 1)
	for i := range len(text) {
		at.Plus(i).StoreU8(w.e.B.U32(uint32(text[i])))
	}
	w.length.Set(w.length.Plus(uint32(len(text))))
}

// copy appends the bytes of s from one position up to another.
func (w writer) copy(s value.Str, from, to kernel.U32) {
	count := to.Sub(from)
	target, source := w.text.Bytes().Index(w.length, 1).Addr(), s.Bytes().Index(from, 1).Addr()
	w.e.Routine("copy_bytes", kernel.Refs{&target, &source, &count}, nil, func(*kernel.Label) {
		w.e.B.For("byte", w.e.B.U32(0), count, func(i kernel.U32, _ *kernel.Label) {
			value.At(target).Index(i, 1).StoreU8(value.At(source).Index(i, 1).U8())
		})
	})
	w.length.Set(w.length.Add(count))
}

// digits appends n in decimal, with leading zeros up to a width.
func (w writer) digits(n kernel.U64, width kernel.U32) {
	b := w.e.B
	target := w.text.Bytes().Index(w.length, 1).Addr()
	var count kernel.U32
	w.e.Routine("write_digits", kernel.Refs{&target, &n, &width}, kernel.Refs{&count}, func(*kernel.Label) {
		count.Set(digitCount(n).Max(width))
		rest := n.Var()
		b.For("digit", b.U32(0), count, func(i kernel.U32, _ *kernel.Label) {
			higher := rest.Over(10)
			value.At(target).Index(count.Sub(i).Minus(1), 1).StoreU8(rest.Sub(higher.Times(10)).U32().Plus('0'))
			rest.Set(higher)
		})
	})
	w.length.Set(w.length.Add(count))
}

// integer appends n in decimal, with its sign if that is minus.
func (w writer) integer(n kernel.I64) {
	w.e.B.If(n.Below(0), func() { w.literal("-") })
	w.digits(magnitude(n), w.e.B.U32(1))
}

func magnitude(n kernel.I64) kernel.U64 { return n.Max(n.Neg()).U64() }

// digitCount is the number of decimal digits of n, and 0 for 0.
func digitCount(n kernel.U64) kernel.U32 {
	b := n.Builder()
	count, rest := b.U32(0).Var(), n.Var()
	b.Loop("count_digits", func(loop *kernel.Label) {
		loop.BreakIf(rest.Is(0))
		rest.Set(rest.Over(10))
		count.Set(count.Plus(1))
	})
	return count
}

package value

import (
	"encoding/binary"
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Str is a string object.
type Str struct{ Addr kernel.U64 }

// Str reads the payload of a STRING.
func (v Value) Str() Str { return Str{v.Bits} }

// Value returns the string as a STRING.
func (s Str) Value() Value { return Of(abi.Of(abi.String), s.Addr) }

// Len is the length in bytes.
func (s Str) Len() kernel.U32 { return At(s.Addr).U32() }

// Hash is the abi.HashBytes of the bytes.
func (s Str) Hash() kernel.U32 { return At(s.Addr).Plus(4).U32() }

// Bytes points to the first byte.
func (s Str) Bytes() kernel.Ptr { return At(s.Addr).Plus(abi.ObjectHeader) }

// Byte reads a byte.
func (s Str) Byte(i kernel.U32) kernel.U32 { return s.Bytes().Index(i, 1).U8() }

func (s Str) word(i kernel.U32) kernel.Ptr { return s.Bytes().Index(i, 8) }

func words(bytes kernel.U32) kernel.U32 { return bytes.Plus(7).Shr(3) }

// Text returns a constant string.
func (e *Env) Text(text string) Str { return Str{e.B.Data("text", textObject(text)).Addr()} }

func textObject(text string) []byte {
	object := binary.LittleEndian.AppendUint32(nil, uint32(len(text)))
	object = binary.LittleEndian.AppendUint32(object, abi.HashBytes(text))
	return append(object, text...)
}

// MaxLength bounds the bytes of a string and the items of a sequence.
const MaxLength = math.MaxInt32

// NewStr allocates a string of at most so many bytes. Write them, then Seal it.
func (e *Env) NewStr(capacity kernel.U64) Str {
	e.FailIf(capacity.Above(MaxLength), abi.FaultLimit, "a string is too long")
	return Str{e.Alloc(capacity.RoundUp(abi.ObjectAlign).Plus(abi.ObjectHeader))}
}

// Seal completes a new string whose first length bytes are written.
func (e *Env) Seal(s Str, length kernel.U32) Value {
	b := e.B
	e.Routine("seal_string", kernel.Refs{&s.Addr, &length}, nil, func(*kernel.Label) {
		b.For("pad", length, length.RoundUp(abi.ObjectAlign), func(i kernel.U32, _ *kernel.Label) {
			s.Bytes().Index(i, 1).StoreU8(b.U32(0))
		})
		state := length.U64().Var()
		b.For("hash", b.U32(0), words(length), func(i kernel.U32, _ *kernel.Label) { state.Set(Mix(state, s.word(i).U64())) })
		At(s.Addr).Store(state.Shr(32).Shl(32).Or(length.U64()))
	})
	return s.Value()
}

// Mix is abi.Mix.
func Mix(state, word kernel.U64) kernel.U64 {
	state = state.Xor(word).Times(abi.HashMultiplier)
	return state.Xor(state.Shr(32)).Times(abi.HashMultiplier)
}

// HashWord is abi.HashWord.
func HashWord(word kernel.U64) kernel.U32 { return Mix(word.Like(0), word).Shr(32).U32() }

// SameText holds where two strings have the same bytes.
func (e *Env) SameText(x, y Str) kernel.Bool {
	// The header holds the length and the hash, so it alone tells nearly all strings apart.
	same := At(x.Addr).U64().Eq(At(y.Addr).U64()).Var()
	e.B.If(same.And(x.Addr.Ne(y.Addr)), func() { same.Set(e.CompareText(x, y).Is(0)) })
	return same
}

// CompareText is -1, 0 or 1 as x is before, equal to or after y in byte order, which is that of code points.
func (e *Env) CompareText(x, y Str) (order kernel.I32) {
	b := e.B
	e.Routine("compare_text", kernel.Refs{&x.Addr, &y.Addr}, kernel.Refs{&order}, func(done *kernel.Label) {
		xLength, yLength := x.Len(), y.Len()
		// Padding is zero, which sorts first, so whole words can be compared.
		b.For("word", b.U32(0), words(xLength.Min(yLength)), func(i kernel.U32, _ *kernel.Label) {
			xWord, yWord := x.word(i).U64(), y.word(i).U64()
			b.If(xWord.Ne(yWord), func() {
				shift := xWord.Xor(yWord).TrailingZeros().Mask(^uint32(7))
				order.Set(Sign(xWord.ShiftRight(shift).U32().Mask(0xff), yWord.ShiftRight(shift).U32().Mask(0xff)))
				done.Break()
			})
		})
		order.Set(Sign(xLength, yLength))
	})
	return order
}

// Sign is -1, 0 or 1 as x is less than, equal to or greater than y.
func Sign[T kernel.Integer](x, y kernel.Int[T]) kernel.I32 {
	return kernel.Select(x.Lt(y), x.Builder().I32(-1), x.Gt(y).U32().I32())
}

package value

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// IsWord reports whether a value is nothing but its payload, and whether it is null.
func (v Value) IsWord() bool { return isPlain(v, v) }

// OrderWords returns unsigned words, the most significant first, that order as Order does. The value must be IsWord.
func (v Value) OrderWords() []kernel.U64 {
	const sign = 1 << 63
	b, word := v.Bits.Builder(), v.Payload()
	if v.Kind() == abi.Double {
		// Adding zero turns -0 into 0. A negative float orders as its complement does.
		x := kernel.FromBits(word)
		word = kernel.Select(x.IsNaN(), b.F64(math.NaN()), x.Add(b.F64(0))).Bits()
		word = word.Xor(word.I64().Shr(63).U64().Shr(1))
	}
	if word = word.Xor(b.U64(sign)); v.Type.Nullable {
		return []kernel.U64{v.Null.U64(), word}
	}
	return []kernel.U64{word}
}

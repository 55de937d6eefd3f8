package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// fused has the calls that the optimizer makes of two, so that no string or list is made in between. The ID of each is
// the outer call's, "_of_", and the inner call's.
var fused = func() family {
	all := family{"index_list_of_split_string": piece}
	for id, search := range searchers {
		all[id+"_of_to_lower_string"] = searchChanged(search, toLower, 'A')
		all[id+"_of_to_upper_string"] = searchChanged(search, toUpper, 'a')
	}
	return all
}()

// searchChanged changes the case of an ASCII text as it reads it, and makes a copy only of another. In that copy no letter
// is left to change.
func searchChanged(search searcher, change implementation, from fold) implementation {
	return func(c Call) value.Value {
		text := value.Str{Addr: c.Args[0].Bits.Var()}
		c.B.If(hasHighBytes(c.Env, text), func() { text.Addr.Set(change(c).Bits) })
		return value.Bool(search(c.Env, text, c.Args[1].Str(), from))
	}
}

func hasHighBytes(e *value.Env, s value.Str) kernel.Bool {
	all := e.B.U64(0).Var()
	e.B.For("word", e.B.U32(0), s.Len().Plus(7).Shr(3), func(i kernel.U32, _ *kernel.Label) { all.Set(all.Or(s.Bytes().Index(i, 8).U64())) })
	return all.Mask(highBits).IsNot(0)
}

// piece is an item of what split gives for a separator that is not empty.
func piece(c Call) value.Value {
	b, s, separator := c.B, c.Args[0].Str(), c.Args[1].Str()
	left := c.Args[2].Int().Var()
	b.If(left.Below(0), func() { left.Set(left.Add(countParts(c.Env, s, separator).I64())) })
	start, end := b.U32(nowhere).Var(), b.U32(0).Var()
	b.Block("piece_found", func(found *kernel.Label) {
		eachPart(c.Env, s, separator, func(from, to kernel.U32, _ kernel.Bool) {
			b.If(left.Is(0), func() {
				start.Set(from)
				end.Set(to)
				found.Break()
			})
			left.Set(left.Minus(1))
		})
	})
	return c.Unless(start.Is(nowhere), c.Result, func() value.Value { return cut(c.Env, s, start, end) })
}

package function

import (
	"fmt"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var inspections = family{
	"kind":       func(c Call) value.Value { return value.Int(c.Args[0].Tag().I64()) },
	"value_type": valueType,
	"check_bound": func(c Call) value.Value {
		c.FailIf(c.Args[0].Bits.Above(math.MaxInt32), abi.FaultArgument, fmt.Sprint("the bound of a range is a whole number up to ", math.MaxInt32))
		return value.Bool(c.B.Bool(true))
	},
	"check_count": func(c Call) value.Value {
		c.FailIf(c.Args[0].Int().Below(1), abi.FaultArgument, "a selector takes at least one path")
		return value.Bool(c.B.Bool(true))
	},
}

// namedDepth is how deep valueType follows lists in lists.
const namedDepth = 4

// valueType finds the kinds that the values at each depth have, as sets of bits, and spells them from the outside in.
// The lists at one depth share a type, so one of them must have items of all the kinds that any has.
func valueType(c Call) value.Value {
	b, tag, bits := c.B, c.Args[0].Tag(), c.Args[0].Bits
	return makeText(c.Env, "value_type", kernel.Refs{&tag, &bits}, func() kernel.U64 {
		var kinds, fullest [namedDepth + 1]kernel.U32
		for depth := range kinds {
			kinds[depth], fullest[depth] = b.U32(0).Var(), b.U32(0).Var()
		}
		var survey func(v value.Value, depth int)
		survey = func(v value.Value, depth int) {
			if depth == namedDepth {
				c.FailIf(v.Is(abi.List), abi.FaultUnsupported, fmt.Sprintf("`valueType` of lists that nest more than %d deep", namedDepth))
				return
			}
			b.If(v.Is(abi.List), func() {
				own := b.U32(0).Var()
				c.Each(v.Seq(), typed.Anything, func(_ kernel.U32, item value.Value, _ *kernel.Label) {
					c.Tick()
					own.Set(own.Or(typeBit(c.Env, item.Tag())))
					survey(item, depth+1)
				})
				kinds[depth+1].Set(kinds[depth+1].Or(own))
				fullest[depth+1].Set(fullest[depth+1].Max(own))
			})
		}
		kinds[0].Set(typeBit(c.Env, tag))
		survey(value.Tagged(abi.Of(abi.Any), tag, bits), 0)
		inner := c.Text("NOTHING")
		for depth := namedDepth; depth >= 0; depth-- {
			if depth > 0 {
				c.FailIf(kinds[depth].Ne(fullest[depth]), abi.FaultUnsupported, "`valueType` of lists whose inner lists differ in their types")
			}
			inner = spellUnion(c.Env, kinds[depth], inner)
		}
		return inner.Addr
	})
}

// typeBit has a bit for each of builtin.NamedTypes, above one for null.
func typeBit(e *value.Env, tag kernel.U32) kernel.U32 {
	bit := tag.Like(1)
	for i, t := range builtin.NamedTypes {
		for _, kind := range t.Kinds {
			if e.Repertoire.Has(kind) {
				bit = kernel.Select(tag.Is(uint32(kind)), tag.Like(2<<i), bit)
			}
		}
	}
	return bit
}

// spellUnion names the union of the types in a set of bits, given the name of a list's items.
func spellUnion(e *value.Env, types kernel.U32, items value.Str) value.Str {
	const separator, notNull = " | ", " NOT NULL"
	b, room := e.B, len("<>")
	for _, t := range builtin.NamedTypes {
		room += len(separator + t.Name + notNull)
	}
	return makeText(e, "spell_union", kernel.Refs{&types, &items.Addr}, func() kernel.U64 {
		w := newWriter(e, items.Len().U64().Plus(uint64(room)))
		write := func(text string) { w.copy(e.Text(text), b.U32(0), b.U32(uint32(len(text)))) }
		b.If(types.Is(0), func() { write("NOTHING") })
		b.If(types.Is(1), func() { write("NULL") })
		for i, t := range builtin.NamedTypes {
			b.If(b.Bool(slices.ContainsFunc(t.Kinds, e.Repertoire.Has)).And(types.Mask(2<<i).IsNot(0)), func() {
				b.If(w.length.IsNot(0), func() { write(separator) })
				if write(t.Name); t.Name == "LIST" {
					w.literal("<")
					w.copy(items, b.U32(0), items.Len())
					w.literal(">")
				}
				b.If(types.Mask(1).Is(0), func() { write(notNull) })
			})
		}
		return w.finish()
	}).Str()
}

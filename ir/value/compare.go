package value

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The language relates values in three ways, which differ on null, NaN and values of different kinds.
type relation string

const (
	// equality is "=": null is unknown, and NaN differs from itself.
	equality relation = "equality"
	// comparison is "<": only like kinds compare.
	comparison relation = "comparison"
	// ordering is ORDER BY: a total order. Values that it does not tell apart are one group.
	ordering relation = "ordering"
)

// The outcomes of relating two values, besides -1, 0 and 1.
const (
	// unordered makes every comparison false, and unknown makes it null.
	unordered = 2
	unknown   = 3
)

// Equal is x = y.
func (e *Env) Equal(x, y Value) Value {
	if isPlain(x, y) && x.Kind() != abi.Double {
		return Bool(x.Bits.Eq(y.Bits)).OrNullIf(x.Null.Or(y.Null))
	}
	return e.Unless(x.Null.Or(y.Null), abi.Of(abi.Bool).OrNull(), func() Value {
		switch {
		case x.Kind() == abi.Double && y.Kind() == abi.Double:
			return Bool(x.Float().Eq(y.Float()))
		case x.Kind() == abi.String && y.Kind() == abi.String:
			return Bool(e.SameText(x.Str(), y.Str()))
		}
		outcome := e.relate(equality, x.Present(), y.Present())
		return Bool(outcome.Is(0)).OrNullIf(outcome.Is(unknown))
	})
}

// Less is x < y, or x <= y.
func (e *Env) Less(x, y Value, orEqual bool) Value {
	if isPlain(x, y) && x.Kind() != abi.Node && x.Kind() != abi.Rel {
		var less kernel.Bool
		switch {
		case x.Kind() == abi.Double && orEqual:
			less = x.Float().Le(y.Float())
		case x.Kind() == abi.Double:
			less = x.Float().Lt(y.Float())
		case orEqual:
			less = x.Int().Le(y.Int())
		default:
			less = x.Int().Lt(y.Int())
		}
		return Bool(less).OrNullIf(x.Null.Or(y.Null))
	}
	return e.Unless(x.Null.Or(y.Null), abi.Of(abi.Bool).OrNull(), func() Value {
		outcome := e.relate(comparison, x.Present(), y.Present())
		less := outcome.Below(0)
		if orEqual {
			less = outcome.Below(1)
		}
		return Bool(less).OrNullIf(outcome.Is(unknown))
	})
}

// Order is -1, 0 or 1 as x sorts before, with or after y.
func (e *Env) Order(x, y Value) kernel.I32 {
	either := x.Null.Or(y.Null)
	if either.IsFalse() {
		return e.relate(ordering, x, y)
	}
	order := x.Null.U32().Sub(y.Null.U32()).I32().Var()
	e.B.If(either.Not(), func() { order.Set(e.relate(ordering, x.Present(), y.Present())) })
	return order
}

// Alike holds where x and y belong to one group.
func (e *Env) Alike(x, y Value) kernel.Bool {
	switch {
	case isPlain(x, y) && x.Kind() != abi.Double:
		return x.Payload().Eq(y.Payload()).And(x.Null.Xor(y.Null).Not())
	case x.Kind() == abi.String && y.Kind() == abi.String:
		return e.Equal(x, y).IsTrue().Or(x.Null.And(y.Null))
	}
	return e.Order(x, y).Is(0)
}

// isPlain reports whether two values are of one kind whose payload says all.
func isPlain(x, y Value) bool {
	if x.Kind() != y.Kind() {
		return false
	}
	return x.Kind() > abi.Null && x.Kind() < abi.String || x.Kind() == abi.String && x.Interned && y.Interned
}

// relate takes two values that are not null.
func (e *Env) relate(r relation, x, y Value) kernel.I32 {
	scalar := func(v Value) bool { return v.Kind() <= abi.String }
	switch {
	case x.Kind() == abi.Null || y.Kind() == abi.Null:
		return e.B.I32(unknown)
	case isPlain(x, y) && x.Kind() == abi.String:
		return Sign(x.Bits, y.Bits)
	case x.Kind() == y.Kind() && x.Kind().IsComposite() && x.Kind() != abi.Blob:
		return e.relateComposites(x, y)
	case scalar(x) && scalar(y), x.Kind() != y.Kind() && x.Kind() != abi.Any && y.Kind() != abi.Any:
		return e.relateScalars(r, x, y)
	}
	return e.relateDeeply(r, e.Box(x), e.Box(y))
}

// relateScalars takes any two values but sequences of one kind, decimals aside. Static kinds leave only one of its cases.
func (e *Env) relateScalars(r relation, x, y Value) kernel.I32 {
	b := e.B
	outcome := b.I32(0).Var()
	b.Block("related", func(related *kernel.Label) {
		settled := false
		when := func(cond kernel.Bool, result func() kernel.I32) {
			if !settled {
				b.If(cond, func() {
					outcome.Set(result())
					related.BreakIf(b.Bool(!cond.IsTrue()))
				})
			}
			settled = settled || cond.IsTrue()
		}
		both := func(a, c abi.Kind) kernel.Bool { return x.Is(a).And(y.Is(c)) }
		constant := func(n int32) func() kernel.I32 { return func() kernel.I32 { return b.I32(n) } }
		if r != ordering {
			when(x.Null.Or(y.Null), constant(unknown))
		}
		if r == comparison {
			when(x.Is(abi.Node).Or(x.Is(abi.Rel)), constant(unknown))
		}
		when(both(abi.String, abi.String), func() kernel.I32 { return e.CompareText(x.Str(), y.Str()) })
		when(both(abi.Double, abi.Double), func() kernel.I32 { return relateFloats(r, x.Float(), y.Float()) })
		when(both(abi.Int64, abi.Double), func() kernel.I32 { return relateMixed(r, x.Int(), y.Float(), 1) })
		when(both(abi.Double, abi.Int64), func() kernel.I32 { return relateMixed(r, y.Int(), x.Float(), -1) })
		e.relateAcross(r, x, y, when)
		when(x.Tag().Eq(y.Tag()), func() kernel.I32 { return Sign(x.Payload().I64(), y.Payload().I64()) })
		when(b.Bool(r == equality), constant(unordered))
		when(b.Bool(r == comparison), constant(unknown))
		when(b.Bool(true), func() kernel.I32 { return Sign(e.kindRank(x.Tag()), e.kindRank(y.Tag())) })
	})
	return outcome
}

// kindOrder lists the kinds as ORDER BY sorts them.
var kindOrder = []abi.Kind{
	abi.Map, abi.Node, abi.Rel, abi.List, abi.Path, abi.Blob, abi.DateTime, abi.Timestamp, abi.LocalDateTime, abi.Date, abi.Time,
	abi.LocalTime, abi.Interval, abi.String, abi.Bool, abi.Int64, abi.Decimal, abi.Double, abi.Null,
}

// kindRank is the place of a kind in the ordering.
func (e *Env) kindRank(tag kernel.U32) kernel.U32 {
	if e.Repertoire.HasComposites() {
		ranks := make([]byte, len(kindOrder))
		for rank, kind := range kindOrder {
			ranks[kind] = byte(rank)
		}
		return e.B.Data("ranks", ranks).Index(tag, 1).U8()
	}
	// The basic kinds are few enough for a word.
	var ranks uint64
	for rank, kind := range slices.DeleteFunc(slices.Clone(kindOrder), abi.Kind.IsComposite) {
		ranks |= uint64(rank) << (4 * kind)
	}
	return e.B.U64(ranks).ShiftRight(tag.Times(4)).U32().Mask(15)
}

func relateFloats(r relation, x, y kernel.F64) kernel.I32 {
	b := x.Bits().Builder()
	withNaN := b.I32(unordered)
	if r == ordering {
		withNaN = x.IsNaN().U32().Sub(y.IsNaN().U32()).I32()
	}
	return kernel.Select(x.Lt(y), b.I32(-1), kernel.Select(x.Gt(y), b.I32(1), kernel.Select(x.Eq(y), b.I32(0), withNaN)))
}

// relateMixed relates an integer to a float exactly, which converting the integer would not. The sign is -1 if the
// float came first.
func relateMixed(r relation, x kernel.I64, y kernel.F64, sign int32) kernel.I32 {
	b := x.Builder()
	whole := y.I64()
	outcome := kernel.Select(x.Eq(whole), relateFloats(comparison, y.Trunc(), y), Sign(x, whole))
	outcome = kernel.Select(y.Lt(b.F64(math.MinInt64)), b.I32(1), outcome)
	outcome = kernel.Select(y.Ge(b.F64(-math.MinInt64)), b.I32(-1), outcome).Times(sign)
	withNaN := b.I32(unordered)
	if r == ordering {
		withNaN = b.I32(-sign)
	}
	return kernel.Select(y.IsNaN(), withNaN, outcome)
}

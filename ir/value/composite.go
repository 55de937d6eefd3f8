package value

import (
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A composite value is several words, which package abi lists. Wherever it is stored it is a sequence of those, so
// rows, lists and ANY need not know it. On its way from a column through functions to a comparison or an aggregate it
// stays unboxed, in registers, and what its column's type says of it stays a constant.

// unboxed has either the words of a composite value, or its cell in a packed column.
type unboxed struct {
	words  []kernel.I64
	packed *abi.Type
	cell   kernel.U64
	// digits bounds those of a decimal, or is 0.
	digits int
}

var wordCounts = map[abi.Kind]int{abi.LocalTime: 1, abi.Time: 2, abi.LocalDateTime: 2, abi.DateTime: 4, abi.Decimal: 3}

// Composite returns an unboxed value.
func Composite(kind abi.Kind, words ...kernel.I64) Value {
	v := Of(abi.Of(kind), words[0].Builder().U64(0))
	v.unboxed = &unboxed{words: words}
	return v
}

// packedValue returns the unboxed value of a cell, in a column whose type IsPacked.
func packedValue(t abi.Type, cell kernel.U64) Value {
	v := Of(t, cell.Like(0))
	v.unboxed = &unboxed{packed: &t, cell: cell}
	return v
}

// packedCell returns the cell that a value still is. Such cells order as signed words, unless they are UINT64.
func (v Value) packedCell() (cell kernel.U64, packed bool) {
	if v.unboxed == nil || v.unboxed.packed == nil {
		return cell, false
	}
	return v.unboxed.cell, true
}

// AsKey prepares a value for an operator that only orders values or tells them apart. One that is still a packed cell
// becomes an INT64 that does both alike, and any other is boxed. Restore turns such a key back into a boxed value.
func (e *Env) AsKey(v Value) (key Value, restore func(Value) Value) {
	cell, packed := v.packedCell()
	if !packed {
		return e.Box(v), func(key Value) Value { return key }
	}
	t := *v.unboxed.packed
	flip := e.B.Bool(t.Kind == abi.Uint64).U64().Shl(63)
	return Int(cell.Xor(flip).I64()).OrNullIf(v.Null), func(key Value) Value { return e.Box(packedValue(t, key.Bits.Xor(flip)).OrNullIf(key.Null)) }
}

// Holds is Is, but constant for a kind that is not in the repertoire.
func (e *Env) Holds(v Value, kind abi.Kind) kernel.Bool {
	if !e.Repertoire.Has(kind) {
		return e.B.Bool(false)
	}
	return v.Is(kind)
}

// Box returns v with its object, which it allocates if it must.
func (e *Env) Box(v Value) Value {
	if v.unboxed == nil {
		return v
	}
	address := e.Unless(v.Null, abi.Of(abi.Int64), func() Value {
		var items []Value
		for _, word := range e.Words(v, v.Kind()) {
			items = append(items, Int(word))
		}
		return Int(e.SeqOf(items...).Addr.I64())
	})
	v.Bits, v.unboxed = address.Bits, nil
	return v
}

// unlessUnboxed is Unless for a composite type. It leaves a value unboxed, and its constants constant.
func (e *Env) unlessUnboxed(skip kernel.Bool, t abi.Type, compute func() Value) (result Value) {
	b := e.B
	null, declarations := b.Bool(true).Var(), b.Reserve()
	carry := func(word kernel.U64) (variable kernel.U64) {
		if _, constant := word.Const(); constant {
			return word
		}
		b.In(declarations, func() { variable = b.U64(0).Var() })
		variable.Set(word)
		return variable
	}
	b.If(skip.Not(), func() {
		result = e.As(compute(), t.OrNull())
		null.Set(result.Null)
		if result.Bits = carry(result.Bits); result.unboxed == nil {
			return
		}
		carried := *result.unboxed
		if carried.words = nil; carried.packed != nil {
			carried.cell = carry(carried.cell)
		}
		for _, word := range result.unboxed.words {
			carried.words = append(carried.words, carry(word.U64()).I64())
		}
		result.unboxed = &carried
	})
	result.Null = null
	return result
}

// Words returns those of a value that is known to be of a composite kind, other than a BLOB.
func (e *Env) Words(v Value, kind abi.Kind) []kernel.I64 {
	b := e.B
	switch {
	case v.unboxed == nil:
		words := make([]kernel.I64, wordCounts[kind])
		for i := range words {
			words[i] = v.Seq().payload(b.U32(uint32(i))).U64().I64()
		}
		return words
	case v.unboxed.packed == nil:
		return v.unboxed.words
	}
	t, cell := v.unboxed.packed, v.unboxed.cell.I64()
	switch t.Kind {
	case abi.Uint64:
		return []kernel.I64{b.I64(0), cell, b.I64(0)}
	case abi.Decimal:
		return []kernel.I64{cell.Shr(63), cell, b.I64(int64(t.Scale))}
	case abi.DateTime:
		seconds, nanos := e.Instant(v, abi.DateTime)
		zone, _ := temporal.ParseZone(t.Zone) // the checker or the loader has read it before
		at := e.ZoneAt(Zone{b.I64(int64(zone.Offset)), b.I64(int64(zone.Number))}, seconds)
		return []kernel.I64{seconds, nanos, at.Offset, at.Number}
	default:
		return []kernel.I64{cell}
	}
}

// Instant returns the seconds from 1970 and the nanoseconds of a TIMESTAMP or a DATETIME. It needs no zone's rules.
func (e *Env) Instant(v Value, kind abi.Kind) (seconds, nanos kernel.I64) {
	count, packed := v.packedCell()
	switch {
	case packed && v.unboxed.packed.Unit == abi.Nanosecond:
		return FloorDivide(count.I64(), 1e9)
	case kind == abi.Timestamp:
		count = v.Bits
	case !packed:
		words := e.Words(v, kind)
		return words[0], words[1]
	}
	seconds, micros := FloorDivide(count.I64(), 1e6)
	return seconds, micros.Times(1000)
}

// FloorDivide divides by a positive constant, with a remainder that is never negative.
func FloorDivide(x kernel.I64, by int64) (quotient, remainder kernel.I64) {
	if n, ok := x.Const(); ok {
		sign := n >> 63
		quotient = x.Like((n^sign)/by ^ sign)
	} else {
		sign := x.Shr(63)
		quotient = x.Xor(sign).U64().Over(uint64(by)).I64().Xor(sign)
	}
	return quotient, x.Sub(quotient.Times(by))
}

// relateComposites takes two values of one composite kind, other than a BLOB, that are not null.
func (e *Env) relateComposites(x, y Value) kernel.I32 {
	xCell, xPacked := x.packedCell()
	yCell, yPacked := y.packedCell()
	switch {
	case xPacked && yPacked && x.unboxed.packed.Details == y.unboxed.packed.Details && x.unboxed.packed.Kind != abi.Uint64:
		return Sign(xCell.I64(), yCell.I64())
	case x.Kind() == abi.Decimal:
		return e.compareDecimals(e.DecimalOf(x, abi.Decimal), e.DecimalOf(y, abi.Decimal))
	default:
		return compareWords(e.Words(x, x.Kind()), e.Words(y, y.Kind()))
	}
}

func compareWords(x, y []kernel.I64) kernel.I32 {
	order := Sign(x[0], y[0])
	if len(x) == 1 {
		return order
	}
	return kernel.Select(order.Is(0), compareWords(x[1:], y[1:]), order)
}

// relateAcross adds the cases of relateScalars in which a composite value meets a kind that it can equal.
func (e *Env) relateAcross(r relation, x, y Value, when func(kernel.Bool, func() kernel.I32)) {
	b := e.B
	// either takes a case both ways round.
	either := func(composite, other abi.Kind, relate func(x, y Value) kernel.I32) {
		if !e.Repertoire.Has(composite) {
			return
		}
		when(x.Is(composite).And(y.Is(other)), func() kernel.I32 { return relate(x, y) })
		when(b.Bool(other != composite).And(y.Is(composite)).And(x.Is(other)), func() kernel.I32 {
			outcome := relate(y, x)
			return kernel.Select(outcome.Above(1), outcome, outcome.Neg())
		})
	}
	for _, kind := range []abi.Kind{abi.Decimal, abi.Int64} {
		either(abi.Decimal, kind, func(x, y Value) kernel.I32 {
			return e.compareDecimals(e.DecimalOf(x, abi.Decimal), e.DecimalOf(y, kind))
		})
	}
	either(abi.Decimal, abi.Double, func(x, y Value) kernel.I32 {
		// A whole decimal must relate as its integer does, or equality would not be transitive.
		d := e.DecimalOf(x, abi.Decimal)
		whole, exact := e.exactInteger(d)
		return kernel.Select(exact, relateMixed(r, whole, y.Float(), 1), relateFloats(r, e.decimalToFloat(d), y.Float()))
	})
	either(abi.DateTime, abi.Timestamp, func(x, y Value) kernel.I32 {
		seconds, nanos := e.Instant(y, abi.Timestamp)
		return compareWords(e.Words(x, abi.DateTime), []kernel.I64{seconds, nanos, b.I64(0), b.I64(0)})
	})
}

// hashDecimal gives the word that hashWord would for the integer or the float that a decimal equals.
func (e *Env) hashDecimal(v Value) kernel.U64 {
	d := e.DecimalOf(v, abi.Decimal)
	whole, exact := e.exactInteger(d)
	word := whole.U64().Var()
	e.B.If(exact.Not(), func() { word.Set(e.hashWord(Float(e.decimalToFloat(d)))) })
	return word
}

// simplify turns a variable of type ANY into a word that hashes alike, where it is composite and may equal one.
func (e *Env) simplify(x Value) {
	e.B.If(e.Holds(x, abi.Decimal), func() { e.Set(x, Int(e.hashDecimal(x).I64())) })
	e.B.If(e.Holds(x, abi.DateTime), func() {
		seconds, nanos := e.Instant(x, abi.DateTime)
		e.Set(x, Int(seconds.Times(1e6).Add(nanos.Over(1000))))
	})
}

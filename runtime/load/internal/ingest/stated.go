package ingest

import (
	"slices"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Text can only hint at a few types, which a set of kinds tracks. A format or a heading may state a more exact one,
// such as DECIMAL(9, 2) or a STRUCT. A guess keeps that beside its kinds, and the two meet only at the end.

// isExact reports whether a set of kinds cannot stand for a type other than a list.
func isExact(t *abi.Type) bool {
	return t.Kind == abi.Map || t.Kind.IsComposite() || t.Details != abi.Details{}
}

func (g *guess) state(t abi.Type) {
	if g.stated != nil {
		t = common(*g.stated, t)
	}
	g.stated = &t
}

// seeExact takes in a value that is not null, in a column whose stated type is exact.
func (g *guess) seeExact(v runtime.Value) {
	if v.Kind() == runtime.KindMap && !fits(v, g.stated) {
		g.stated = new(anyFor(*g.stated))
	}
	if v.Kind() != runtime.KindDecimal || g.ruledOut&canIntKey == 0 && !isInteger(v) {
		g.ruledOut |= canIntKey
	}
}

func isInteger(v runtime.Value) bool {
	const longestExponent = 100
	d := v.Decimal()
	return max(d.Exponent(), -d.Exponent()) < longestExponent && d.IsInteger() && d.BigInt().IsInt64()
}

// fits reports whether a value has no null among the items of a list, where only ANY can be declared to.
func fits(v runtime.Value, t *abi.Type) bool {
	switch {
	case t.Kind == abi.Any:
	case v.Kind() == runtime.KindList:
		return !slices.ContainsFunc(v.List(), func(item runtime.Value) bool { return item.IsNull() && t.Elem.Kind != abi.Any || !fits(item, t.Elem) })
	case v.Kind() == runtime.KindMap:
		for key, item := range v.Map() {
			if i := abi.Columns(t.Fields).Index(key); i >= 0 && !fits(item, &t.Fields[i].Type) || t.Elem != nil && !fits(item, t.Elem) {
				return false
			}
		}
	}
	return true
}

// seeUnstated takes in a value of a composite kind whose column does not say so: a large UINT64, bytes that are no text,
// or a member of a union. It reports whether the value is one of those.
func (g *guess) seeUnstated(v runtime.Value) bool {
	t := abi.Of(abi.Kind(v.Kind()))
	switch {
	case t.Kind == abi.Interval && v.Interval().Nanoseconds != 0:
		t.Unit = abi.Nanosecond
	case !t.Kind.IsComposite(), t.Kind == abi.Blob && utf8.Valid(v.Blob()):
		return false
	case t.Kind == abi.Decimal && v.Decimal().Exponent() == 0 && v.Decimal().BigInt().IsUint64():
		t.Kind = abi.Uint64
	}
	g.state(t)
	return true
}

// anyFor returns ANY or, if some of the types need it, VARIANT.
func anyFor(types ...abi.Type) abi.Type {
	return abi.Type{Kind: abi.Any, Nullable: true, Details: abi.Details{Variant: slices.ContainsFunc(types, abi.Type.IsExtended)}}
}

// common returns a type that holds the values of two.
func common(a, b abi.Type) abi.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	isInstant := func(t abi.Type) bool { return t.Kind == abi.Timestamp || t.Kind == abi.DateTime }
	switch {
	case a.String() == b.String(), b.Kind == abi.Uint64 && a.Kind == abi.Int64, b.Kind == abi.Blob && a.Kind == abi.String,
		isInstant(b) && a.Kind == abi.Date:
		return b
	case a.Kind == abi.String && b.Kind == abi.String:
		return abi.Of(abi.String)
	case a.Kind == abi.Interval && b.Kind == abi.Interval:
		return abi.Type{Kind: abi.Interval, Details: abi.Details{Unit: abi.Nanosecond}}
	case isInstant(a) && isInstant(b):
		return commonInstant(a, b)
	case a.Precision > 0 && b.Precision > 0:
		scale := max(a.Scale, b.Scale)
		if precision := max(a.Precision-a.Scale, b.Precision-b.Scale) + scale; precision <= abi.MaxPrecision {
			return abi.DecimalOf(precision, scale)
		}
		return abi.Of(abi.Decimal)
	case b.Kind.Wide() == abi.Decimal && (a.Kind == abi.Int64 || a.Kind == abi.Decimal):
		return abi.Of(abi.Decimal)
	default:
		return anyFor(a, b)
	}
}

func commonInstant(a, b abi.Type) abi.Type {
	unit, zones := abi.Microsecond, [2]string{a.Zone, b.Zone}
	for i, t := range []abi.Type{a, b} {
		if t.Unit == abi.Nanosecond {
			unit = abi.Nanosecond
		}
		if t.Kind == abi.Timestamp {
			zones[i] = abi.UTC
		}
	}
	if zones[0] != zones[1] || zones[0] == "" {
		return abi.Of(abi.DateTime)
	}
	return abi.TimestampOf(unit, zones[0])
}

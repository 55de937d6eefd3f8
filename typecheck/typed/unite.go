package typed

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Anything is the type that every value fits.
var Anything = abi.Of(abi.Any).OrNull()

// Wide returns t with every number in it of the kind in which it is computed, and without the limits
// that only a column or a parameter has.
func Wide(t abi.Type) abi.Type {
	t.Kind, t.Details = t.Kind.Wide(), wideDetails(t)
	if t.Elem != nil {
		t.Elem = new(Wide(*t.Elem))
	}
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		t.Fields[i].Type = Wide(f.Type)
	}
	return t
}

func wideDetails(t abi.Type) abi.Details {
	d := abi.Details{UUID: t.UUID, Variant: t.Variant}
	if t.Kind == abi.Interval {
		d.Unit = t.Unit
	}
	return d
}

// Unite returns the narrowest type that the values of both types fit. Integers and floats unite to ANY, not to
// DOUBLE, because 1 and 1.0 are different answers.
func Unite(a, b abi.Type) abi.Type {
	switch {
	case a.Kind == abi.Null:
		return b.OrNull()
	case b.Kind == abi.Null:
		return a.OrNull()
	}
	t := abi.Type{Kind: a.Kind, Nullable: a.Nullable || b.Nullable}
	switch {
	case a.Kind.Wide() != b.Kind.Wide():
		t.Kind = abi.Any
	case a.Kind != b.Kind:
		t.Kind = a.Kind.Wide()
	case a.Elem != nil && b.Elem != nil:
		t.Elem = new(Unite(*a.Elem, *b.Elem))
	case a.Kind == abi.Node || a.Kind == abi.Rel:
		t.Tables = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Tables, b.Tables))))
	case slices.EqualFunc(a.Fields, b.Fields, func(x, y abi.Field) bool { return x.Name == y.Name }):
		for i, f := range a.Fields {
			t.Fields = append(t.Fields, abi.Field{Name: f.Name, Type: Unite(f.Type, b.Fields[i].Type)})
		}
	}
	switch {
	case t.Kind == abi.Any, t.Kind == abi.Map && t.Elem == nil && len(t.Fields) == 0:
		t.Variant = a.IsExtended() || b.IsExtended()
	case a.Details == b.Details:
		t.Details = a.Details
	case t.Kind == abi.Interval:
		t.Unit = abi.Nanosecond
	}
	return t
}

// Widest returns the type of all values of a kind, null aside: what a value inside ANY is once its kind is known.
func Widest(schema *abi.Schema, kind abi.Kind) abi.Type {
	t := abi.Of(kind)
	tables := 0
	switch kind {
	case abi.List:
		return abi.ListOf(Anything)
	case abi.Node:
		tables = len(schema.Nodes)
	case abi.Rel:
		tables = len(schema.Rels)
	default:
	}
	for table := range tables {
		t.Tables = append(t.Tables, table)
	}
	return t
}

package batches

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var units = map[arrow.TimeUnit]abi.Unit{
	arrow.Second: abi.Second, arrow.Millisecond: abi.Millisecond, arrow.Microsecond: abi.Microsecond, arrow.Nanosecond: abi.Nanosecond,
}

// zoneOf takes a column without a zone to be in UTC.
func zoneOf(t *arrow.TimestampType) (temporal.Zone, error) {
	if strings.EqualFold(t.TimeZone, abi.UTC) {
		return temporal.Zone{}, nil
	}
	return temporal.ParseZone(cmp.Or(t.TimeZone, abi.UTC))
}

// IntervalType returns the type of durations with a unit.
func IntervalType(unit arrow.TimeUnit) abi.Type {
	t := abi.Of(abi.Interval)
	if unit == arrow.Nanosecond {
		t.Unit = abi.Nanosecond
	}
	return t
}

// statedType returns the type of a column's cells, or nil if that depends on their values. In a struct or a map nothing
// does: those take the type that holds any.
func statedType(t arrow.DataType, inStruct bool) *abi.Type {
	open := func(kind abi.Kind) *abi.Type {
		if !inStruct {
			return nil
		}
		return &abi.Type{Kind: kind, Details: abi.Details{Variant: arrow.IsUnion(t.ID())}}
	}
	kind := abi.String
	switch t := t.(type) {
	case *decodedType:
		return &t.typ
	case *arrow.NullType, arrow.UnionType:
		return open(abi.Any)
	case *arrow.Uint64Type:
		return open(abi.Uint64)
	case *arrow.BinaryType, *arrow.LargeBinaryType, *arrow.BinaryViewType, *arrow.FixedSizeBinaryType:
		return open(abi.Blob)
	case arrow.ExtensionType:
		return statedType(t.StorageType(), inStruct)
	case *arrow.DictionaryType:
		return statedType(t.ValueType, inStruct)
	case *arrow.RunEndEncodedType:
		return statedType(t.Encoded(), inStruct)
	case *arrow.MapType:
		return &abi.Type{Kind: abi.Map, Elem: new(fieldType(t.ItemField(), true).OrNull())}
	case *arrow.StructType:
		return structType(t)
	case *arrow.FixedSizeListType:
		return &abi.Type{Kind: abi.List, Elem: fieldType(t.ElemField(), inStruct), Details: abi.Details{Length: int(t.Len())}}
	case arrow.ListLikeType:
		return &abi.Type{Kind: abi.List, Elem: fieldType(t.ElemField(), inStruct)}
	case arrow.DecimalType:
		return new(decimalType(t))
	case *arrow.TimestampType:
		zone, _ := zoneOf(t) // its cells report that
		return new(abi.TimestampOf(units[t.Unit], zone.String()))
	case *arrow.DurationType:
		return new(IntervalType(t.Unit))
	case *arrow.MonthDayNanoIntervalType:
		return new(IntervalType(arrow.Nanosecond))
	case *arrow.BooleanType:
		kind = abi.Bool
	case *arrow.Date32Type, *arrow.Date64Type:
		kind = abi.Date
	case *arrow.Time32Type, *arrow.Time64Type:
		kind = abi.LocalTime
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType:
		kind = abi.Interval
	default:
		if arrow.IsInteger(t.ID()) {
			kind = abi.Int64
		} else if arrow.IsFloating(t.ID()) || t.ID() == arrow.FLOAT16 {
			kind = abi.Double
		}
	}
	return &abi.Type{Kind: kind}
}

func structType(t *arrow.StructType) *abi.Type {
	stated := &abi.Type{Kind: abi.Map}
	for _, field := range t.Fields() {
		stated.Fields = append(stated.Fields, abi.Field{Name: field.Name, Type: fieldType(field, true).OrNull()})
	}
	slices.SortFunc(stated.Fields, func(a, b abi.Field) int { return strings.Compare(a.Name, b.Name) })
	return stated
}

package runtime

import (
	"reflect"
	"time"

	"github.com/shopspring/decimal"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// ValueOf converts a Go value: nil, a boolean, number or string, a [time.Time] or [time.Duration], a
// [decimal.Decimal], a []byte, a UUID of [16]byte, one of this package's value types, or a pointer to, slice of or
// string-keyed map of those. A nil pointer is null, and a nil slice an empty list.
func ValueOf(v any) (Value, error) { return valueOf(v, 0) }

func valueOf(v any, depth int) (Value, error) {
	if depth > abi.MaxDepth {
		return Value{}, errTooDeep
	}
	r := reflect.ValueOf(v)
	if r.Kind() == reflect.Pointer {
		if r.IsNil() {
			return Value{}, nil
		}
		return valueOf(r.Elem().Interface(), depth+1)
	}
	switch v := v.(type) {
	case nil:
		return Value{}, nil
	case Value:
		return v, nil
	case Date:
		return DateValue(v), nil
	case time.Time:
		if temporal.IsTimestamp(v) {
			return TimestampValue(v), nil
		}
		return DateTimeValue(v), nil
	case time.Duration:
		words, _ := Interval{Nanoseconds: int64(v)}.words() // it cannot overflow
		return IntervalValue(Interval{Microseconds: words.Micros, Nanoseconds: words.Nanos}), nil
	case LocalTime:
		return LocalTimeValue(v), nil
	case Time:
		return TimeValue(v), nil
	case LocalDateTime:
		return LocalDateTimeValue(v), nil
	case decimal.Decimal:
		return DecimalValue(v), nil
	case []byte:
		return BlobValue(v), nil
	case Interval:
		return IntervalValue(v), nil
	case Node:
		return NodeValue(v), nil
	case Relationship:
		return RelationshipValue(v), nil
	case Path:
		return PathValue(v), nil
	case interface{ orNil() any }:
		return valueOf(v.orNil(), depth)
	default:
		return reflectedValue(r, depth)
	}
}

var uuidType = reflect.TypeFor[[16]byte]()

func reflectedValue(r reflect.Value, depth int) (_ Value, err error) {
	switch {
	case r.Kind() == reflect.Bool:
		return BoolValue(r.Bool()), nil
	case r.CanInt():
		return IntValue(r.Int()), nil
	case r.CanUint():
		return UintValue(r.Uint()), nil
	case r.CanFloat():
		return FloatValue(r.Float()), nil
	case r.Kind() == reflect.String:
		return StringValue(r.String()), nil
	case r.Kind() == reflect.Array && r.CanConvert(uuidType):
		return UUIDValue(r.Convert(uuidType).Interface().([16]byte)), nil
	case r.Kind() == reflect.Slice || r.Kind() == reflect.Array:
		items := make([]Value, r.Len())
		for i := range items {
			if items[i], err = valueOf(r.Index(i).Interface(), depth+1); err != nil {
				return Value{}, err
			}
		}
		return ListValue(items...), nil
	case r.Kind() == reflect.Map && r.Type().Key().Kind() == reflect.String:
		entries := make(map[string]Value, r.Len())
		for key, item := range r.Seq2() {
			if entries[key.String()], err = valueOf(item.Interface(), depth+1); err != nil {
				return Value{}, err
			}
		}
		return MapValue(entries), nil
	default:
		return Value{}, failure.New(ErrType, "a Go %v is no value of the query language", r.Type())
	}
}

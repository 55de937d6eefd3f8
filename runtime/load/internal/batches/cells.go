package batches

import (
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// statedType returns the type of a column's cells, or nil if that depends on their values.
func statedType(t arrow.DataType) *abi.Type {
	kind := abi.String
	switch t := t.(type) {
	case *decodedType:
		kind = t.kind
	case *arrow.NullType, *arrow.Uint64Type, arrow.DecimalType, *arrow.DurationType, *arrow.MonthDayNanoIntervalType,
		arrow.UnionType, arrow.ExtensionType:
		return nil
	case *arrow.DictionaryType:
		return statedType(t.ValueType)
	case *arrow.RunEndEncodedType:
		return statedType(t.Encoded())
	case *arrow.MapType, *arrow.StructType:
		kind = abi.Map
	case arrow.ListLikeType:
		return &abi.Type{Kind: abi.List, Elem: fieldType(t.ElemField())}
	case *arrow.BooleanType:
		kind = abi.Bool
	case *arrow.Date32Type, *arrow.Date64Type:
		kind = abi.Date
	case *arrow.TimestampType:
		kind = abi.Timestamp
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

// A cell returns the value in a row of one array. A string is a view of the array.
type cell func(row int) runtime.Value

func null(int) runtime.Value { return runtime.Value{} }

func cellsOf(a arrow.Array) cell {
	if a.DataType().ID() == arrow.NULL {
		return null
	}
	return orNull(a, validCells(a))
}

// orNull keeps from valid the rows of an array that are null.
func orNull(a arrow.Array, valid cell) cell {
	if a.NullN() == 0 {
		return valid
	}
	return func(row int) runtime.Value {
		if a.IsNull(row) {
			return runtime.Value{}
		}
		return valid(row)
	}
}

// validCells formats as text what the language has no type for, such as a time of day.
func validCells(a arrow.Array) cell {
	for _, family := range []func(arrow.Array) cell{numberCells, temporalCells, nestedCells} {
		if found := family(a); found != nil {
			return found
		}
	}
	switch a := a.(type) {
	case *array.Boolean:
		return each(a, runtime.BoolValue)
	case interface{ Value(int) string }:
		return each(a, runtime.StringValue)
	case interface{ Value(int) []byte }: // old writers mark no text as such
		return each(a, func(text []byte) runtime.Value { return runtime.StringValue(source.String(text)) })
	}
	return func(row int) runtime.Value { return runtime.StringValue(a.ValueStr(row)) }
}

func each[T any](a interface{ Value(int) T }, value func(T) runtime.Value) cell {
	return func(row int) runtime.Value { return value(a.Value(row)) }
}

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](values []T) cell {
	return func(row int) runtime.Value { return runtime.IntValue(int64(values[row])) }
}

func numberCells(a arrow.Array) cell {
	switch a := a.(type) {
	case *array.Int8:
		return integers(a.Values())
	case *array.Int16:
		return integers(a.Values())
	case *array.Int32:
		return integers(a.Values())
	case *array.Int64:
		return integers(a.Values())
	case *array.Uint8:
		return integers(a.Values())
	case *array.Uint16:
		return integers(a.Values())
	case *array.Uint32:
		return integers(a.Values())
	case *array.Uint64:
		return each(a, func(n uint64) runtime.Value {
			if n > math.MaxInt64 {
				return runtime.StringValue(strconv.FormatUint(n, 10))
			}
			return runtime.IntValue(int64(n))
		})
	case *array.Float16:
		return func(row int) runtime.Value { return runtime.FloatValue(half(a.Value(row))) }
	case *array.Float32:
		return each(a, runtime.FloatValue[float32])
	case *array.Float64:
		return each(a, runtime.FloatValue[float64])
	}
	if texts := decimalTexts(a); texts != nil {
		return func(row int) runtime.Value { return decimalValue(texts(row)) }
	}
	return nil
}

// half widens a float of 16 bits. arrow-go's Float32 is wrong for the subnormal ones.
func half(n float16.Num) float64 {
	const exponentBits, fractionBits, smallest = 0x7c00, 0x03ff, 0x1p-24
	wide := float64(n.Float32())
	if n.Uint16()&exponentBits == 0 {
		return math.Copysign(float64(n.Uint16()&fractionBits)*smallest, wide)
	}
	return wide
}

func temporalCells(a arrow.Array) cell {
	switch a := a.(type) {
	case *array.Date32:
		return each(a, func(d arrow.Date32) runtime.Value { return runtime.DateValue(runtime.Date(d)) })
	case *array.Date64:
		return each(a, func(d arrow.Date64) runtime.Value {
			return runtime.DateValue(runtime.DateOf(time.UnixMilli(int64(d)).UTC().Date()))
		})
	case *array.Timestamp:
		unit := a.DataType().(*arrow.TimestampType).Unit
		return each(a, func(t arrow.Timestamp) runtime.Value { return runtime.TimestampValue(t.ToTime(unit)) })
	case *array.Duration:
		unit := a.DataType().(*arrow.DurationType).Unit
		return each(a, func(d arrow.Duration) runtime.Value { return Duration(int64(d), unit) })
	case *array.MonthInterval:
		return each(a, func(m arrow.MonthInterval) runtime.Value {
			return runtime.IntervalValue(runtime.Interval{Months: int64(m)})
		})
	case *array.DayTimeInterval:
		return each(a, func(i arrow.DayTimeInterval) runtime.Value {
			return runtime.IntervalValue(runtime.Interval{Days: int64(i.Days), Microseconds: 1000 * int64(i.Milliseconds)})
		})
	case *array.MonthDayNanoInterval:
		return func(row int) runtime.Value {
			i := a.Value(row)
			if i.Nanoseconds%1000 != 0 {
				return runtime.StringValue(a.ValueStr(row))
			}
			return runtime.IntervalValue(runtime.Interval{Months: int64(i.Months), Days: int64(i.Days), Microseconds: i.Nanoseconds / 1000})
		}
	default:
		return nil
	}
}

// Duration returns an interval or, if microseconds cannot hold the count of units, its text.
func Duration(count int64, unit arrow.TimeUnit) runtime.Value {
	micros, exact := count/1000, count%1000 == 0
	if each := unit.Multiplier().Microseconds(); unit != arrow.Nanosecond {
		micros = count * each
		exact = micros/each == count
	}
	if !exact {
		return runtime.StringValue(strconv.FormatInt(count, 10) + unit.String())
	}
	return runtime.IntervalValue(runtime.Interval{Microseconds: micros})
}

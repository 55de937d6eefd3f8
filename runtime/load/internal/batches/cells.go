package batches

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/gfqlc/gfqlc/runtime"
)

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

// validCells formats as text what the language has no type for.
func validCells(a arrow.Array) cell {
	for _, family := range []func(arrow.Array) cell{numberCells, decimalCells, temporalCells, nestedCells} {
		if found := family(a); found != nil {
			return found
		}
	}
	switch a := a.(type) {
	case *array.Boolean:
		return each(a, runtime.BoolValue)
	case interface{ Value(int) string }:
		return each(a, runtime.StringValue)
	case interface{ Value(int) []byte }:
		return each(a, runtime.BlobValue)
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
		return each(a, runtime.UintValue[uint64])
	case *array.Float16:
		return func(row int) runtime.Value { return runtime.FloatValue(half(a.Value(row))) }
	case *array.Float32:
		return each(a, runtime.FloatValue[float32])
	case *array.Float64:
		return each(a, runtime.FloatValue[float64])
	default:
		return nil
	}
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
		return timestampCells(a)
	case *array.Time32:
		unit := a.DataType().(*arrow.Time32Type).Unit.Multiplier()
		return each(a, func(t arrow.Time32) runtime.Value {
			return runtime.LocalTimeValue(runtime.LocalTime(time.Duration(t) * unit))
		})
	case *array.Time64:
		unit := a.DataType().(*arrow.Time64Type).Unit.Multiplier()
		return each(a, func(t arrow.Time64) runtime.Value {
			return runtime.LocalTimeValue(runtime.LocalTime(time.Duration(t) * unit))
		})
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
			return runtime.IntervalValue(runtime.Interval{Months: int64(i.Months), Days: int64(i.Days), Nanoseconds: i.Nanoseconds})
		}
	default:
		return nil
	}
}

func timestampCells(a *array.Timestamp) cell {
	t := a.DataType().(*arrow.TimestampType)
	zone, err := zoneOf(t)
	if err != nil {
		return unsupported(err.Error())
	}
	if location := zone.Location(); location != time.UTC || t.Unit == arrow.Nanosecond {
		return each(a, func(at arrow.Timestamp) runtime.Value { return runtime.DateTimeValue(at.ToTime(t.Unit).In(location)) })
	}
	return each(a, func(at arrow.Timestamp) runtime.Value { return runtime.TimestampValue(at.ToTime(t.Unit)) })
}

// Duration returns the interval of a count of units. It refuses one that is too long, by way of [Guard].
func Duration(count int64, unit arrow.TimeUnit) runtime.Value {
	if unit == arrow.Nanosecond {
		return runtime.IntervalValue(runtime.Interval{Microseconds: count / 1000, Nanoseconds: count % 1000})
	}
	each := unit.Multiplier().Microseconds()
	if count*each/each != count {
		return unsupported("a duration of over 292,000 years")(0)
	}
	return runtime.IntervalValue(runtime.Interval{Microseconds: count * each})
}

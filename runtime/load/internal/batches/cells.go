package batches

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// statedType returns the type of a column's cells, or nil if that depends on their values.
func statedType(t arrow.DataType) *abi.Type {
	kind := abi.String
	switch t := t.(type) {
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
		return &abi.Type{Kind: abi.List, Elem: statedType(t.Elem())}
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
	valid := validCells(a)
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

// validCells spells as text what the language has no type for, such as a time of day or a UUID.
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
		return func(row int) runtime.Value { return runtime.FloatValue(a.Value(row).Float32()) }
	case *array.Float32:
		return each(a, runtime.FloatValue[float32])
	case *array.Float64:
		return each(a, runtime.FloatValue[float64])
	case *array.Decimal32:
		return decimals(a, func(row int) string { return strconv.FormatInt(int64(a.Value(row)), 10) })
	case *array.Decimal64:
		return decimals(a, func(row int) string { return strconv.FormatInt(int64(a.Value(row)), 10) })
	case *array.Decimal128:
		return decimals(a, func(row int) string { return a.Value(row).BigInt().String() })
	case *array.Decimal256:
		return decimals(a, func(row int) string { return a.Value(row).BigInt().String() })
	default:
		return nil
	}
}

// decimals goes from the unscaled digits, since arrow-go's own spelling passes through a float. A whole number
// of a scaled type stays exact, as an integer, if a float could not hold it.
func decimals(a arrow.Array, unscaled func(row int) string) cell {
	scale := int(a.DataType().(arrow.DecimalType).GetScale())
	return func(row int) runtime.Value {
		digits := unscaled(row)
		if scale == 0 {
			return source.Number(digits)
		}
		const floatDigits = 15
		if whole := len(digits) - scale; scale > 0 && whole > floatDigits && strings.Trim(digits[whole:], "0") == "" {
			return source.Number(digits[:whole])
		}
		return source.Number(digits + "e" + strconv.Itoa(-scale))
	}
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
		unit := a.DataType().(*arrow.DurationType).Unit.Multiplier()
		return func(row int) runtime.Value { return interval(a, row, runtime.Interval{}, int64(a.Value(row)), unit) }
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
			return interval(a, row, runtime.Interval{Months: int64(i.Months), Days: int64(i.Days)}, i.Nanoseconds, time.Nanosecond)
		}
	default:
		return nil
	}
}

// interval adds a count of units to an interval. If microseconds cannot hold it, the cell stays text.
func interval(a arrow.Array, row int, i runtime.Interval, count int64, unit time.Duration) runtime.Value {
	exact := count%1000 == 0
	if i.Microseconds = count / 1000; unit != time.Nanosecond {
		i.Microseconds = count * unit.Microseconds()
		exact = i.Microseconds/unit.Microseconds() == count
	}
	if !exact {
		return runtime.StringValue(a.ValueStr(row))
	}
	return runtime.IntervalValue(i)
}

func nestedCells(a arrow.Array) cell {
	switch a := a.(type) {
	case *array.Dictionary:
		values := cellsOf(a.Dictionary())
		return func(row int) runtime.Value { return values(a.GetValueIndex(row)) }
	case *array.RunEndEncoded:
		values := cellsOf(a.Values())
		return func(row int) runtime.Value { return values(a.GetPhysicalIndex(row)) }
	case array.ExtensionArray:
		if a.ExtensionType().ExtensionName() == "arrow.uuid" {
			return nil
		}
		return cellsOf(a.Storage())
	case *array.Map:
		return mapCells(a)
	case array.ListLike:
		items := cellsOf(a.ListValues())
		return func(row int) runtime.Value {
			start, end := a.ValueOffsets(row)
			var list []runtime.Value
			for at := start; at < end; at++ {
				list = append(list, items(int(at)))
			}
			return runtime.ListValue(list...)
		}
	case *array.Struct:
		return structCells(a)
	default:
		return nil
	}
}

func mapCells(a *array.Map) cell {
	keys, items := cellsOf(a.Keys()), cellsOf(a.Items())
	return func(row int) runtime.Value {
		start, end := a.ValueOffsets(row)
		entries := map[string]runtime.Value{}
		for at := int(start); at < int(end); at++ {
			key := source.Cell{Value: new(keys(at))}
			entries[source.String(key.Spelling())] = items(at)
		}
		return runtime.MapValue(entries)
	}
}

func structCells(a *array.Struct) cell {
	fields := map[string]cell{}
	for i, field := range a.DataType().(*arrow.StructType).Fields() {
		fields[field.Name] = cellsOf(a.Field(i))
	}
	return func(row int) runtime.Value {
		entries := make(map[string]runtime.Value, len(fields))
		for name, field := range fields {
			entries[name] = field(row)
		}
		return runtime.MapValue(entries)
	}
}

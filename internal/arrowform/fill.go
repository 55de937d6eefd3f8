package arrowform

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// exactTypes keep the width of a column's numbers, and hold any amount of text.
var exactTypes = map[string]arrow.DataType{
	"INT8": arrow.PrimitiveTypes.Int8, "INT16": arrow.PrimitiveTypes.Int16, "INT32": arrow.PrimitiveTypes.Int32,
	"FLOAT": arrow.PrimitiveTypes.Float32, "STRING": arrow.BinaryTypes.LargeString,
}

// Column returns the values of some rows as one array, and whether that has them as JSON.
func Column(t abi.Type, rows int, value func(row int) runtime.Value) (_ arrow.Array, isJSON bool, _ error) {
	spelled := t.NotNull().String()
	form := plain(exactTypes[spelled])
	if form.Type == nil {
		form = memoryTarget.Form(t, func(yield func(runtime.Value) bool) {
			for row := range rows {
				if v := value(row); !v.IsNull() && !yield(v) {
					return
				}
			}
		})
	}
	for item := form; len(item.parts) > 0; {
		if item = item.parts[0]; item.JSON { // one text for the whole list is easier to read back
			form = jsonForm
		}
	}
	builder := array.NewBuilder(memory.DefaultAllocator, form.Type)
	builder.Reserve(rows)
	var filled Filling
	for row := 0; row < rows && filled.Err == nil; row++ {
		if filled.Add(form, builder, value(row)); filled.Text > math.MaxInt32 {
			filled.Err = fmt.Errorf("%w: a column of type %s has more than 2 GiB of text", runtime.ErrLimit, spelled)
		}
	}
	return builder.NewArray(), form.JSON, filled.Err
}

// Filling is a batch on its way.
type Filling struct {
	// Text counts the bytes of its strings, and Err is its first error.
	Text int
	Err  error
}

// Add appends a value to a builder of its form.
func (f *Filling) Add(as Form, to array.Builder, v runtime.Value) {
	if v.IsNull() {
		to.AppendNull()
		return
	}
	switch to := to.(type) {
	case *array.BooleanBuilder:
		to.Append(v.Bool())
	case *array.Int64Builder:
		if v.Kind() == runtime.KindInterval {
			to.Append(duration(v.Interval(), as))
		} else {
			to.Append(v.Int())
		}
	case *array.DurationBuilder:
		to.Append(arrow.Duration(duration(v.Interval(), as)))
	case *array.Float64Builder:
		to.Append(v.Float())
	case *array.Date32Builder:
		if to.Append(arrow.Date32(v.Date())); runtime.Date(int32(v.Date())) != v.Date() {
			f.Err = fmt.Errorf("%w: the date %v is beyond those of Arrow", runtime.ErrOverflow, v)
		}
	case *array.TimestampBuilder:
		at, err := arrow.TimestampFromTime(clockOf(v), as.Type.(*arrow.TimestampType).Unit)
		f.Err = cmp.Or(f.Err, err)
		to.Append(at)
	case *array.Time64Builder:
		to.Append(arrow.Time64(v.LocalTime()))
	case *array.Uint64Builder:
		to.Append(v.Decimal().BigInt().Uint64())
	case *array.Decimal128Builder:
		to.Append(decimal128.FromBigInt(unscaled(v, as)))
	case *array.Decimal256Builder:
		to.Append(decimal256.FromBigInt(unscaled(v, as)))
	case *extensions.UUIDBuilder:
		id, _ := abi.ParseUUID(v.Text()) // a value of this type has been checked
		to.AppendBytes(id)
	case *array.BinaryBuilder:
		to.Append(v.Blob())
		f.Text += len(v.Blob())
	case *array.StructBuilder:
		to.Append(true)
		for i, part := range as.parts {
			f.Add(part, to.FieldBuilder(i), v.Map()[as.Type.(*arrow.StructType).Field(i).Name])
		}
	case *array.MapBuilder:
		to.Append(true)
		for _, key := range slices.Sorted(maps.Keys(v.Map())) {
			f.Add(plain(arrow.BinaryTypes.String), to.KeyBuilder(), runtime.StringValue(key))
			f.Add(as.parts[0], to.ItemBuilder(), v.Map()[key])
		}
	case array.ListLikeBuilder:
		to.Append(true)
		for _, item := range v.List() {
			f.Add(as.parts[0], to.ValueBuilder(), item)
		}
	case *array.LargeStringBuilder:
		to.Append(v.Text())
	case *array.Float32Builder:
		to.Append(float32(v.Float()))
	case *array.Int32Builder:
		to.Append(int32(v.Int()))
	case *array.Int16Builder:
		to.Append(int16(v.Int()))
	case *array.Int8Builder:
		to.Append(int8(v.Int()))
	case *array.StringBuilder:
		before := to.DataLen()
		switch {
		case as.JSON:
			to.BinaryBuilder.Append(v.PlainJSON())
		case v.Kind() == runtime.KindString:
			to.Append(v.Text())
		default:
			to.Append(v.String())
		}
		f.Text += to.DataLen() - before
	}
}

func unscaled(v runtime.Value, as Form) *big.Int {
	return v.Decimal().Shift(as.Type.(arrow.DecimalType).GetScale()).BigInt()
}

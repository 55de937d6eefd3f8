package batches

import (
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// arrayFormat returns the kind and the runtime.Array format of a type, or abi.Null.
func arrayFormat(t arrow.DataType) (abi.Kind, string) {
	if timestamp, ok := t.(*arrow.TimestampType); ok {
		return abi.Timestamp, "ts" + timestamp.Unit.String()[:1] + ":"
	}
	if d, ok := t.(*arrow.Decimal128Type); ok && decimalType(d).Precision > 0 {
		return abi.Decimal, fmt.Sprintf("d:%d,%d", d.Precision, d.Scale)
	}
	for _, plain := range plainTypes {
		if reflect.TypeOf(t) == reflect.TypeOf(plain.typ) {
			return plain.kind, plain.format
		}
	}
	return abi.Null, ""
}

var plainTypes = []struct {
	typ    arrow.DataType
	kind   abi.Kind
	format string
}{
	{&arrow.Int8Type{}, abi.Int64, "c"}, {&arrow.Int16Type{}, abi.Int64, "s"}, {&arrow.Int32Type{}, abi.Int64, "i"}, {&arrow.Int64Type{}, abi.Int64, "l"},
	{&arrow.Uint8Type{}, abi.Int64, "C"}, {&arrow.Uint16Type{}, abi.Int64, "S"}, {&arrow.Uint32Type{}, abi.Int64, "I"},
	{&arrow.Float32Type{}, abi.Float, "f"}, {&arrow.Float64Type{}, abi.Double, "g"}, {&arrow.BooleanType{}, abi.Bool, "b"},
	{&arrow.Date32Type{}, abi.Date, "tdD"}, {&arrow.StringType{}, abi.String, "u"}, {&arrow.LargeStringType{}, abi.String, "U"},
}

// ArrayKind implements source.Columnar.
func (r *runs) ArrayKind(column int) abi.Kind {
	if column >= r.Schema.NumFields() {
		return abi.Null
	}
	field := r.Schema.Field(column)
	kind, _ := arrayFormat(field.Type)
	// A field's metadata can give its cells another meaning.
	if stated := r.columns[column].Type; stated == nil || kind != abi.Timestamp && stated.Kind.Wide() != kind.Wide() || field.Metadata.FindKey("ARROW:extension:name") >= 0 {
		return abi.Null
	}
	return kind
}

// NextArrays implements source.Columnar.
func (r *runs) NextArrays() (next source.Arrays, err error) {
	if err = r.advance(); errors.Is(err, io.EOF) {
		return next, io.EOF
	} else if err == nil {
		next, err = r.arrays()
	}
	if err != nil {
		return next, &source.Error{Line: r.rows + 1, Err: err}
	}
	r.rows += next.Rows
	return next, nil
}

func (r *runs) arrays() (next source.Arrays, err error) {
	defer Guard(&err)
	next = source.Arrays{Rows: int(r.batch.NumRows()), Columns: make([]runtime.Array, len(r.cells))}
	next.EachValue = r.eachValue
	for i, field := range r.used {
		if r.Select == nil {
			i = field
		}
		a := r.batch.Column(i)
		if a.Len() < next.Rows || !arrow.TypeEqual(a.DataType(), r.Schema.Field(field).Type) {
			return next, errors.New("the data is damaged: a batch does not have the columns of its schema")
		}
		if !r.Lasting && next.Rows > 0 {
			if a, err = array.Concatenate([]arrow.Array{a}, memory.NewGoAllocator()); err != nil {
				return next, fmt.Errorf("the data is damaged: %w", err)
			}
		}
		next.Columns[field] = arrayOf(a, next.Rows)
	}
	return next, nil
}

func (r *runs) eachValue(column int, visit func(runtime.Value)) (err error) {
	defer Guard(&err)
	for row := range int(r.batch.NumRows()) {
		visit(r.cells[column](row))
	}
	return nil
}

func arrayOf(a arrow.Array, rows int) runtime.Array {
	buffers := a.Data().Buffers()
	buffer := func(i int) (b runtime.Buffer) {
		if buffers[i] != nil {
			b.Host = buffers[i].Bytes()
		}
		return b
	}
	_, format := arrayFormat(a.DataType())
	cells := runtime.Array{Format: format, Len: rows, Offset: a.Data().Offset(), Values: buffer(len(buffers) - 1)}
	if a.NullN() > 0 {
		cells.Valid = buffer(0)
	}
	if len(buffers) > 2 {
		cells.Offsets = buffer(1)
	}
	return cells
}

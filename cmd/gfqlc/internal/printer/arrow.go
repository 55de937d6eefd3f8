package printer

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Arrow writes an Arrow IPC file. A subgraph's nodes and edges share a table, as in [CSV].
func Arrow(w io.Writer, result *runtime.Result) error {
	return writeBatches(w, wholeGrid(result), func(out io.Writer, schema *arrow.Schema) (batchWriter, error) {
		return ipc.NewFileWriter(out, ipc.WithSchema(schema))
	})
}

// Parquet writes the table that [Arrow] does, compressed with Snappy.
func Parquet(w io.Writer, result *runtime.Result) error {
	return writeBatches(w, wholeGrid(result), func(out io.Writer, schema *arrow.Schema) (batchWriter, error) {
		properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))
		return pqarrow.NewFileWriter(schema, out, properties, pqarrow.DefaultWriterProps())
	})
}

type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// A batch ends at either bound. Arrow's offsets into a column's text have 32 bits.
const (
	batchRows = 1 << 17
	batchText = 1 << 28
)

func writeBatches(w io.Writer, g grid, open func(io.Writer, *arrow.Schema) (batchWriter, error)) error {
	forms, fields := make([]form, len(g.columns)), make([]arrow.Field, len(g.columns))
	for i, name := range g.columns {
		forms[i] = formOf(settledType(g, i))
		fields[i] = arrow.Field{Name: name, Type: forms[i].dataType, Nullable: true}
	}
	var out bytes.Buffer
	builder := array.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(fields, nil))
	writer, err := open(&out, builder.Schema())
	if err != nil {
		return err
	}
	for row := 0; row < g.rows; {
		var filled filling
		for end := min(g.rows, row+batchRows); row < end && filled.text < batchText; row++ {
			for i, f := range forms {
				filled.add(f, builder.Field(i), g.value(row, i))
			}
		}
		if filled.err != nil {
			return filled.err
		}
		if err := writer.Write(builder.NewRecordBatch()); err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return flush(w, &out)
}

// settledType returns a column's type. In place of ANY, alone or inside lists, it puts the type of the values there
// if they have only one.
func settledType(g grid, column int) string {
	spelled := strings.ReplaceAll(g.types[column], "?", "")
	lists, dynamic := strings.CutPrefix(spelled, abi.Any.String())
	if !dynamic {
		return spelled
	}
	kinds := map[runtime.Kind]bool{}
	for row := range g.rows {
		addKinds(kinds, g.value(row, column), strings.Count(lists, "[]"))
	}
	if len(kinds) == 1 {
		for kind := range kinds {
			return kind.String() + lists
		}
	}
	return spelled
}

// addKinds adds those of the values that lie so many lists deep.
func addKinds(kinds map[runtime.Kind]bool, v runtime.Value, depth int) {
	switch {
	case v.IsNull():
	case depth == 0:
		kinds[v.Kind()] = true
	default:
		for _, item := range v.List() {
			addKinds(kinds, item, depth-1)
		}
	}
}

// A form is how the values of one type are written.
type form struct {
	dataType arrow.DataType
	// json is set for what Arrow has no type for, and item for a list.
	json bool
	item *form
}

var dataTypes = map[abi.Kind]arrow.DataType{
	abi.Null: arrow.Null, abi.Bool: arrow.FixedWidthTypes.Boolean,
	abi.Int64: arrow.PrimitiveTypes.Int64, abi.Double: arrow.PrimitiveTypes.Float64,
	abi.Date: arrow.FixedWidthTypes.Date32, abi.Timestamp: arrow.FixedWidthTypes.Timestamp_us,
	abi.String: arrow.BinaryTypes.String,
	// Parquet's own interval has neither signs nor microseconds.
	abi.Interval: arrow.BinaryTypes.String,
}

func formOf(spelled string) form {
	if elem, list := strings.CutSuffix(spelled, "[]"); list {
		item := formOf(elem)
		return form{dataType: arrow.ListOf(item.dataType), item: &item}
	}
	var kind abi.Kind
	if kind.UnmarshalText([]byte(spelled)) != nil || dataTypes[kind.Wide()] == nil {
		return form{dataType: arrow.BinaryTypes.String, json: true}
	}
	return form{dataType: dataTypes[kind.Wide()]}
}

// A filling is a batch on its way.
type filling struct {
	text int
	err  error
}

func (f *filling) add(as form, to array.Builder, v runtime.Value) {
	if v.IsNull() {
		to.AppendNull()
		return
	}
	switch to := to.(type) {
	case *array.BooleanBuilder:
		to.Append(v.Bool())
	case *array.Int64Builder:
		to.Append(v.Int())
	case *array.Float64Builder:
		to.Append(v.Float())
	case *array.Date32Builder:
		if to.Append(arrow.Date32(v.Date())); runtime.Date(int32(v.Date())) != v.Date() {
			f.err = fmt.Errorf("%w: the date %v is beyond those of Arrow", runtime.ErrOverflow, v)
		}
	case *array.TimestampBuilder:
		to.Append(arrow.Timestamp(v.Timestamp().UnixMicro()))
	case *array.ListBuilder:
		to.Append(true)
		for _, item := range v.List() {
			f.add(*as.item, to.ValueBuilder(), item)
		}
	case *array.StringBuilder:
		before := to.DataLen()
		if as.json {
			to.BinaryBuilder.Append(v.PlainJSON())
		} else {
			to.Append(plain(v))
		}
		f.text += to.DataLen() - before
	}
}

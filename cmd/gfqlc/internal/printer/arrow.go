package printer

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/big"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/extensions"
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
		return pqarrow.NewFileWriter(schema, out, properties, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema())) // which has the zones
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
		forms[i] = formOf(strings.ReplaceAll(g.types[i], "?", ""), func(yield func(runtime.Value) bool) {
			for row := range g.rows {
				if v := g.value(row, i); !v.IsNull() && !yield(v) {
					return
				}
			}
		})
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
		at, err := arrow.TimestampFromTime(clockOf(v), as.dataType.(*arrow.TimestampType).Unit)
		f.err = cmp.Or(f.err, err)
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
		f.text += len(v.Blob())
	case array.ListLikeBuilder:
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

func unscaled(v runtime.Value, as form) *big.Int {
	return v.Decimal().Shift(as.dataType.(arrow.DecimalType).GetScale()).BigInt()
}

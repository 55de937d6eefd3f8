package printer

import (
	"bytes"
	"encoding/base64"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/gfqlc/gfqlc/internal/arrowform"
	"github.com/gfqlc/gfqlc/runtime"
)

// Arrow writes an Arrow IPC file. A subgraph's nodes and edges share a table, as in [CSV].
func Arrow(w io.Writer, result *runtime.Result) error {
	return writeBatches(w, wholeGrid(result), arrowform.IPC, func(out io.Writer, schema, _ *arrow.Schema) (batchWriter, error) {
		return ipc.NewFileWriter(out, ipc.WithSchema(schema))
	})
}

// Parquet writes the table that [Arrow] does, compressed with Snappy.
func Parquet(w io.Writer, result *runtime.Result) error {
	return writeBatches(w, wholeGrid(result), arrowform.Parquet, func(out io.Writer, schema, meant *arrow.Schema) (batchWriter, error) {
		properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))
		writer, err := pqarrow.NewFileWriter(schema, out, properties, pqarrow.DefaultWriterProps())
		if err != nil {
			return nil, err
		}
		// Readers take zones and durations from an Arrow schema in the footer, since Parquet has neither.
		stored := base64.StdEncoding.EncodeToString(flight.SerializeSchema(meant, memory.DefaultAllocator))
		return writer, writer.AppendKeyValueMetadata("ARROW:schema", stored)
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

// writeBatches gives open the schema of the batches, and that of the types which they stand for.
func writeBatches(w io.Writer, g grid, target arrowform.Target, open func(out io.Writer, schema, meant *arrow.Schema) (batchWriter, error)) error {
	forms := make([]arrowform.Form, len(g.columns))
	fields, meant := make([]arrow.Field, len(g.columns)), make([]arrow.Field, len(g.columns))
	for i, name := range g.columns {
		forms[i] = target.Form(g.types[i], func(yield func(runtime.Value) bool) {
			for row := range g.rows {
				if v := g.value(row, i); !v.IsNull() && !yield(v) {
					return
				}
			}
		})
		fields[i], meant[i] = forms[i].Fields(name)
	}
	var out bytes.Buffer
	builder := array.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(fields, nil))
	writer, err := open(&out, builder.Schema(), arrow.NewSchema(meant, nil))
	if err != nil {
		return err
	}
	for row := 0; row < g.rows; {
		var filled arrowform.Filling
		for end := min(g.rows, row+batchRows); row < end && filled.Text < batchText; row++ {
			for i, f := range forms {
				filled.Add(f, builder.Field(i), g.value(row, i))
			}
		}
		if filled.Err != nil {
			return filled.Err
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

package printer

import (
	"bytes"
	"io"
	"regexp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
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
	return writeBatches(w, wholeGrid(result), func(out io.Writer, schema *arrow.Schema) (batchWriter, error) {
		return ipc.NewFileWriter(out, ipc.WithSchema(schema))
	})
}

var fixedLength = regexp.MustCompile(`\[\d+\]`)

// Parquet writes the table that [Arrow] does, compressed with Snappy.
func Parquet(w io.Writer, result *runtime.Result) error {
	g := wholeGrid(result)
	g.types = slices.Clone(g.types)
	for i, t := range g.types { // pyarrow cannot read a null from Parquet as a list of fixed length
		g.types[i] = fixedLength.ReplaceAllString(t, "[]")
	}
	return writeBatches(w, g, func(out io.Writer, schema *arrow.Schema) (batchWriter, error) {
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
	forms, fields := make([]arrowform.Form, len(g.columns)), make([]arrow.Field, len(g.columns))
	for i, name := range g.columns {
		forms[i] = arrowform.Of(g.types[i], func(yield func(runtime.Value) bool) {
			for row := range g.rows {
				if v := g.value(row, i); !v.IsNull() && !yield(v) {
					return
				}
			}
		})
		fields[i] = arrow.Field{Name: name, Type: forms[i].Type, Nullable: true}
	}
	var out bytes.Buffer
	builder := array.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(fields, nil))
	writer, err := open(&out, builder.Schema())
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

// Package parquet lets package load read Parquet files. Import it for that effect alone:
//
//	import _ "github.com/gfqlc/gfqlc/runtime/load/parquet"
//
// A generated package does so if a COPY statement names such a file.
package parquet

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/load/internal/batches"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

func init() { source.Register(copyoption.Parquet, open) }

const batchRows = 1 << 14

func open(f *os.File, size int64) (_ *source.Table, err error) {
	defer batches.Guard(&err)
	if !source.EndsWith(f, size, "PAR1") {
		return nil, fmt.Errorf("%w, or is not Parquet: it lacks the footer", source.ErrCutShort)
	}
	allocator := batches.Allocator(size)
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled = true // a page at a time, not a row group
	reader, err := file.NewParquetReader(io.NewSectionReader(f, 0, size), file.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	if err := verifyStoredSchema(reader); err != nil {
		return nil, err
	}
	// Not Parallel, whose goroutines would panic beyond the reach of Guard.
	columns, err := pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{BatchSize: batchRows}, allocator)
	if err != nil {
		return nil, err
	}
	mended := mendedTypes(columns.Manifest, reader.MetaData().Schema)
	records, err := columns.GetRecordReader(context.Background(), nil, nil)
	if err != nil {
		return nil, err
	}
	fields := records.Schema().Fields()
	for i, t := range mended {
		fields[i].Type = t
	}
	pairs := reader.MetaData().KeyValueMetadata()
	schema := arrow.NewSchema(fields, new(arrow.NewMetadata(pairs.Keys(), pairs.Values())))
	next, left := batches.Records(records), reader.NumRows()
	return batches.Table(batches.Reader{
		Schema: schema,
		Next: func() (arrow.RecordBatch, error) {
			batch, err := next()
			if err == nil {
				left -= batch.NumRows()
				batch = retyped(batch, schema, mended)
			} else if errors.Is(err, io.EOF) && left != 0 {
				err = fmt.Errorf("the data is damaged: the footer counts %d rows", reader.NumRows())
			}
			return batch, err
		},
		Rows: reader.NumRows(),
	}), nil
}

// verifyStoredSchema checks the Arrow schema that a writer may have left in the footer.
func verifyStoredSchema(reader *file.Reader) error {
	stored := reader.MetaData().KeyValueMetadata().FindValue("ARROW:schema")
	if stored == nil {
		return nil
	}
	stream, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*stored, "="))
	if err != nil {
		return fmt.Errorf("the data is damaged: the stored schema: %w", err)
	}
	_, _, err = batches.VerifyStream(io.NewSectionReader(bytes.NewReader(stream), 0, int64(len(stream))))
	return err
}

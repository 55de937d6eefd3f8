// Package parquet lets package load read Parquet files. Import it for that effect alone:
//
//	import _ "github.com/gfqlc/gfqlc/runtime/load/parquet"
//
// A generated package does so if a COPY statement names such a file.
package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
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
	footer, err := file.NewParquetReader(io.NewSectionReader(f, 0, size), file.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	columns, schema, err := openColumns(footer, allocator)
	if err != nil {
		return nil, err
	}
	r := &reader{content: f, columns: columns}
	return batches.Table(batches.Reader{Schema: schema, Rows: footer.NumRows(), Select: r.selectFields, Next: r.next}), nil
}

// A reader decodes one row group after another.
type reader struct {
	content io.ReaderAt
	columns *pqarrow.FileReader
	// leaves are the Parquet columns that hold the selected fields.
	leaves []int
	// groups counts the row groups that have been opened. records reads the last, which has left rows to go.
	groups  int
	records array.RecordReader
	left    int64
	// rows counts those of the opened groups.
	rows int64
}

func (r *reader) selectFields(fields []int) {
	for _, i := range fields {
		r.leaves = appendLeaves(r.leaves, &r.columns.Manifest.Fields[i])
	}
}

func appendLeaves(leaves []int, field *pqarrow.SchemaField) []int {
	if field.IsLeaf() {
		return append(leaves, field.ColIndex)
	}
	for i := range field.Children {
		leaves = appendLeaves(leaves, &field.Children[i])
	}
	return leaves
}

var errRows = errors.New("the data is damaged: it does not have the rows that the footer counts")

func (r *reader) next() (arrow.RecordBatch, error) {
	for r.left == 0 {
		if err := r.openGroup(); err != nil {
			return nil, err
		}
	}
	if len(r.leaves) == 0 {
		rows := min(r.left, batchRows)
		r.left -= rows
		return array.NewRecordBatch(arrow.NewSchema(nil, nil), nil, rows), nil
	}
	batch, err := batches.Records(r.records)()
	if err == nil {
		r.left -= batch.NumRows()
	}
	if errors.Is(err, io.EOF) || r.left < 0 {
		return nil, errRows
	}
	return batch, err
}

func (r *reader) openGroup() (err error) {
	if r.records != nil {
		r.records.Release()
		r.records = nil
	}
	footer := r.columns.ParquetReader().MetaData()
	if r.groups == footer.NumRowGroups() {
		if r.rows != footer.NumRows {
			return errRows
		}
		return io.EOF
	}
	index, group := r.groups, footer.RowGroup(r.groups)
	r.groups, r.left, r.rows = index+1, group.NumRows(), r.rows+group.NumRows()
	if r.left == 0 || len(r.leaves) == 0 {
		return nil
	}
	for _, leaf := range r.leaves {
		chunk, err := group.ColumnChunk(leaf)
		if err == nil {
			err = verifyPages(r.content, chunk)
		}
		if err != nil {
			return fmt.Errorf("the data is damaged: column `%s`: %w", footer.Schema.ColumnRoot(leaf).Name(), err)
		}
	}
	r.records, err = r.columns.GetRecordReader(context.Background(), r.leaves, []int{index})
	return err
}

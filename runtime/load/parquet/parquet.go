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
	"runtime"
	"sync"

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
	r := &reader{content: f, columns: columns, stop: make(chan struct{})}
	return batches.Table(batches.Reader{
		Schema: schema, Rows: footer.NumRows(), Select: r.selectFields, Next: r.next, Lasting: true, Close: sync.OnceFunc(r.close),
	}), nil
}

// A reader decodes several row groups at once, and gives their batches in order.
type reader struct {
	content io.ReaderAt
	columns *pqarrow.FileReader
	// leaves are the Parquet columns that hold the selected fields.
	leaves []int
	// started counts the row groups that have had a goroutine, and rows the rows that have been handed on.
	started int
	rows    int64
	// ahead has the batches of each started group that has not been read to its end.
	ahead    []*decoder
	decoders sync.WaitGroup
	stop     chan struct{}
}

// A decoder is the goroutine of a row group. Once it has decoded bytesAhead, it hands each batch over in person.
type decoder struct{ early, late chan decoded }

func (d *decoder) receive() (next decoded, ok bool) {
	if next, ok = <-d.early; !ok {
		next, ok = <-d.late
	}
	return next, ok
}

type decoded struct {
	batch arrow.RecordBatch
	err   error
}

// bytesAhead bounds what a group may decode before its turn comes. It holds the million rows of a usual group of numbers.
const bytesAhead = 48 << 20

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
	footer := r.columns.ParquetReader().MetaData()
	for {
		for ; len(r.ahead) < runtime.GOMAXPROCS(0) && r.started < footer.NumRowGroups(); r.started++ {
			r.start(r.started)
		}
		if len(r.ahead) == 0 && r.rows != footer.NumRows {
			return nil, errRows
		} else if len(r.ahead) == 0 {
			return nil, io.EOF
		}
		next, ok := r.ahead[0].receive()
		if !ok {
			r.ahead = r.ahead[1:]
			continue
		}
		if next.err == nil {
			r.rows += next.batch.NumRows()
		}
		return next.batch, next.err
	}
}

func (r *reader) start(group int) {
	const mostBatches = 256
	d := &decoder{make(chan decoded, mostBatches), make(chan decoded)}
	r.ahead = append(r.ahead, d)
	r.decoders.Go(func() {
		out, room, endEarly := d.early, int64(bytesAhead), sync.OnceFunc(func() { close(d.early) })
		defer close(d.late)
		defer endEarly()
		send := func(next decoded) bool {
			if next.batch != nil {
				for _, column := range next.batch.Columns() {
					room -= int64(column.Data().SizeInBytes())
				}
			}
			if room < 0 {
				out = d.late
				endEarly()
			}
			select {
			case out <- next:
				return true
			case <-r.stop:
				return false
			}
		}
		if err := r.decode(group, send); err != nil {
			send(decoded{err: err})
		}
	})
}

func (r *reader) close() {
	close(r.stop)
	r.decoders.Wait()
}

func (r *reader) decode(index int, send func(decoded) bool) (err error) {
	defer batches.Guard(&err)
	footer := r.columns.ParquetReader().MetaData()
	group := footer.RowGroup(index)
	left := group.NumRows()
	next := func() (arrow.RecordBatch, error) {
		return array.NewRecordBatch(arrow.NewSchema(nil, nil), nil, min(left, batchRows)), nil
	}
	if left > 0 && len(r.leaves) > 0 {
		for _, leaf := range r.leaves {
			chunk, err := group.ColumnChunk(leaf)
			if err == nil {
				err = verifyPages(r.content, chunk)
			}
			if err != nil {
				return fmt.Errorf("the data is damaged: column `%s`: %w", footer.Schema.ColumnRoot(leaf).Name(), err)
			}
		}
		records, err := r.columns.GetRecordReader(context.Background(), r.leaves, []int{index})
		if err != nil {
			return err
		}
		defer records.Release()
		next = batches.Records(records)
	}
	for left > 0 {
		batch, err := next()
		if errors.Is(err, io.EOF) {
			return errRows
		} else if err != nil {
			return err
		}
		if left -= batch.NumRows(); left < 0 {
			break
		}
		batch.Retain() // for good, and the collector frees it
		if !send(decoded{batch: batch}) {
			return nil
		}
	}
	if left < 0 {
		return errRows
	}
	return nil
}

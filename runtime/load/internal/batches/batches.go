// Package batches gives Arrow record batches as rows, for Arrow in memory, Arrow files and Parquet.
package batches

import (
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// Reader is a series of batches with one schema.
type Reader struct {
	Schema *arrow.Schema
	// Rows is how many rows the metadata counts, or 0 if it does not say.
	Rows int64
	// Select, unless nil, is called before the first Next with the fields that are used. Batches then have only those.
	Select func(fields []int)
	// Next returns a batch that is valid until the next call, or io.EOF.
	Next func() (arrow.RecordBatch, error)
	// Lasting says that a batch is in Go's heap, and stays valid for good.
	Lasting bool
	// Close, unless nil, ends the reading.
	Close func()
}

// Records returns the Next of a record reader.
func Records(records array.RecordReader) func() (arrow.RecordBatch, error) {
	return func() (arrow.RecordBatch, error) {
		if records.Next() {
			return records.RecordBatch(), nil
		}
		if err := records.Err(); err != nil {
			return nil, err
		}
		return nil, io.EOF
	}
}

// Table returns the rows of a reader.
func Table(r Reader) *source.Table {
	table := new(source.Table)
	for _, field := range r.Schema.Fields() {
		table.Columns = append(table.Columns, source.Column{Name: field.Name, Type: fieldType(field, false)})
	}
	all := &runs{Reader: r, ranges: addIndex(table, r)}
	all.columns, table.Runs, table.Columnar = table.Columns, all, all
	return table
}

// runCells keeps the values that come of a run within a core's cache.
const runCells = 1 << 15

type runs struct {
	Reader
	// columns are the schema's fields, and then one for each of ranges.
	columns []source.Column
	ranges  []indexRange
	// used lists the fields that are decoded. It is nil until the first batch.
	used []int
	// batch is handed out up to the row at, and rows counts those handed out of all batches.
	batch    arrow.RecordBatch
	cells    []cell
	at, rows int
	// made lists every run, each of which retains its batch.
	made []*run
}

func (r *runs) Next(spent source.Run) (source.Run, error) {
	for r.batch == nil || r.at == int(r.batch.NumRows()) {
		if err := r.advance(); errors.Is(err, io.EOF) {
			return nil, io.EOF
		} else if err != nil {
			return nil, &source.Error{Line: r.rows + 1, Err: err}
		}
	}
	next, ok := spent.(*run)
	if ok {
		next.batch.Release()
	} else {
		next = &run{values: make([]runtime.Value, len(r.cells))}
		r.made = append(r.made, next)
	}
	rows := min(int(r.batch.NumRows())-r.at, 1+runCells/(1+len(r.cells)))
	r.batch.Retain()
	next.batch, next.cells, next.at, next.end, next.line = r.batch, r.cells, r.at, r.at+rows, r.rows+1
	r.at, r.rows = r.at+rows, r.rows+rows
	return next, nil
}

func (r *runs) advance() (err error) {
	defer Guard(&err)
	if r.used == nil {
		r.selectFields()
	}
	if r.batch, err = r.Reader.Next(); errors.Is(err, io.ErrUnexpectedEOF) {
		return source.ErrCutShort
	} else if err != nil {
		return err
	}
	if r.Select == nil && int(r.batch.NumCols()) != r.Schema.NumFields() || r.batch.NumRows() < 0 {
		return errors.New("a batch does not have the columns of its schema")
	}
	// Bounds checks and Guard stand in for array.ValidateRecord, which refuses columns of the null type.
	r.at, r.cells = 0, slices.Repeat([]cell{null}, r.Schema.NumFields())
	for i, field := range r.used {
		if r.Select == nil {
			i = field
		}
		r.cells[field] = fieldCells(r.Schema.Field(field), r.batch.Column(i))
	}
	for _, index := range r.ranges {
		r.cells = append(r.cells, index.cells(r.rows))
	}
	return nil
}

func (r *runs) selectFields() {
	r.used = []int{}
	for i := range r.Schema.NumFields() {
		if !r.columns[i].Unused {
			r.used = append(r.used, i)
		}
	}
	if r.Select != nil {
		r.Select(r.used)
	}
}

func (r *runs) Done() float64 {
	if r.Rows <= 0 {
		return 0
	}
	return min(1, float64(r.rows)/float64(r.Rows))
}

func (r *runs) Close() error {
	for _, made := range r.made {
		made.batch.Release()
	}
	if r.made = nil; r.Reader.Close != nil {
		r.Reader.Close()
	}
	return nil
}

type run struct {
	batch         arrow.RecordBatch
	cells         []cell
	at, end, line int
	values        []runtime.Value
}

func (r *run) Next(row *source.Row) error {
	if r.at == r.end {
		return io.EOF
	}
	row.Cells, row.Line = row.Cells[:0], r.line
	if err := r.read(row); err != nil {
		return &source.Error{Line: r.line, Column: len(row.Cells) + 1, Err: err}
	}
	r.at++
	r.line++
	return nil
}

func (r *run) read(row *source.Row) (err error) {
	defer Guard(&err)
	for i, column := range r.cells {
		var c source.Cell
		if r.values[i] = column(r.at); !r.values[i].IsNull() {
			c.Value = &r.values[i]
		}
		row.Cells = append(row.Cells, c)
	}
	return nil
}

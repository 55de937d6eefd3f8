// Package source gives a file of any format as named columns and runs of rows. It knows nothing of graphs,
// beyond that blanks and comments are usual in a list of edges.
package source

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
)

// The limits of every format.
const (
	maxColumns = 10_000
	// maxRowBytes keeps an unclosed quote from pulling a whole file into memory.
	maxRowBytes = 64 << 20
)

// Table is an open file. One that is empty has no columns.
type Table struct {
	Runs
	// Columnar is nil unless the format has arrays.
	Columnar Columnar
	Columns  []Column
	// Format is a value of the option format.
	Format string
	// Line is that of the header, or 0.
	Line int
	// Headless says that the file does not name its columns, which are then column1, column2 and so on.
	Headless bool
	// Delim is 0 unless the file is delimited text.
	Delim byte
	// Matrix has the rows and columns of a Matrix Market file, and is else zero.
	Matrix [2]int64
}

// Column is one column of a file.
type Column struct {
	Name string
	// Type is nil unless the format states one that fits every cell.
	Type *abi.Type
	// Sample has the column's first cells, trimmed, in a format of text.
	Sample []string
	// Index marks a level of the index that pandas saved with the table.
	Index bool
	// RowNumber marks an index of integers that has no name. It is no property unless the user names it.
	RowNumber bool
	// Unused may be set before the first run. The format is then free to give nulls and decode nothing.
	Unused bool
}

// Filled returns the cells of the sample that hold a value.
func (c *Column) Filled() []string {
	return slices.DeleteFunc(slices.Clone(c.Sample), func(cell string) bool { return cell == "" || parse.Missing(Bytes(cell)) })
}

// NamesData reports whether the name is a word above numbers or dates, and so is hardly a cell like them.
func (c Column) NamesData() bool {
	cells := c.Filled()
	return c.Name != "" && !parse.IsDatum(c.Name) && !parse.Missing(Bytes(c.Name)) && len(cells) > 0 &&
		!slices.ContainsFunc(cells, func(cell string) bool { return !parse.IsDatum(cell) })
}

// Runs cuts a file into runs of rows, which can then be read side by side. It is for one goroutine at a time.
type Runs interface {
	// Next returns the next run, or io.EOF. It takes over a run that the caller has done with, or nil.
	Next(spent Run) (Run, error)
	// Done returns the share of the file that has been handed out, or 0 if that is not known.
	Done() float64
	Close() error
}

// Run is some consecutive rows. Their text stays valid for as long as the run is not spent.
type Run interface {
	// Next fills in a row with a cell for each column, or returns io.EOF.
	Next(row *Row) error
}

// Row is one row. In a format without lines, Line counts rows from 1.
type Row struct {
	Cells []Cell
	Line  int
}

// Error is a mistake at a line and a column, which count from 1. Column may be 0.
type Error struct {
	Line, Column int
	Err          error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// ErrCutShort says that a file ends before its format lets it.
var ErrCutShort = errors.New("the file is cut short")

var errColumns = fmt.Errorf("%w: a file may have at most %d columns", runtime.ErrLimit, maxColumns)

// Unnamed returns the name that stands in for that of a column, by its index.
func Unnamed(column int) string { return "column" + strconv.Itoa(column+1) }

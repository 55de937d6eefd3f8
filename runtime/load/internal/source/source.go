// Package source gives a file of any format as named columns and runs of rows. It knows nothing of graphs,
// beyond that a list of edges may lack a header.
package source

import (
	"errors"
	"fmt"
	"strconv"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The limits of every format.
const (
	MaxColumns = 4096
	// maxRowBytes keeps an unclosed quote from pulling a whole file into memory.
	maxRowBytes = 64 << 20
)

// Table is an open file.
type Table struct {
	Runs
	Columns []Column
	// Format is a value of the option format.
	Format string
	// Line is that of the header, or 0.
	Line int
	// Headless says that the file does not name its columns, which are then column1, column2 and so on.
	Headless bool
	// Delim is 0 unless the file is delimited text.
	Delim byte
}

// Column is one column of a file.
type Column struct {
	Name string
	// Type is nil unless the format states one that fits every cell.
	Type *abi.Type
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

// Cell is one cell. The zero Cell is null.
type Cell struct {
	// Text may be nil beside a Value.
	Text []byte
	// Value is set by a format that has types, for a cell that is not null. It is valid until the next row.
	Value *runtime.Value
	// Quoted tells the empty string from null.
	Quoted bool
}

// Spelling returns the text of a cell of any format.
func (c *Cell) Spelling() []byte {
	switch {
	case c.Value == nil || c.Text != nil:
		return c.Text
	case c.Value.Kind() == runtime.KindString:
		return Bytes(c.Value.Text())
	default:
		return Bytes(c.Value.String())
	}
}

// Bytes returns a view of a string, which must not be written to.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// String returns a view of bytes, valid for as long as they do not change.
func String(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// Number returns the value of a number that a program wrote. One that no type can hold stays text.
func Number(text string) runtime.Value {
	n, err := strconv.ParseInt(text, 10, 64)
	if err == nil {
		return runtime.IntValue(n)
	}
	for _, c := range []byte(text) {
		if c != '.' && c|0x20 != 'e' {
			continue
		}
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return runtime.FloatValue(f)
		}
		break
	}
	return runtime.StringValue(text)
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

var errColumns = fmt.Errorf("%w: a file may have at most %d columns", runtime.ErrLimit, MaxColumns)

// Quote shows a cell in a message: escaped, and cut short if it is long.
func Quote(cell []byte) string {
	const most = 60
	if len(cell) > most {
		return fmt.Sprintf("%q...", cell[:most])
	}
	return fmt.Sprintf("%q", cell)
}

// Unnamed returns the name that stands in for that of a column, by its index.
func Unnamed(column int) string { return "column" + strconv.Itoa(column+1) }

package runtime

import (
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
	"github.com/gfqlc/gfqlc/runtime/internal/output"
)

// Result is the table that a call returned, read in place where the kernel wrote it. It is for one goroutine at
// a time, and must not be copied.
//
// The rows of a `:graph` query are in a form that only generated code relies on; see [Result.Subgraph].
type Result struct {
	table *output.Table // nil once closed
	owned *call.Result  // nil for a view of a batch
}

func (r *Result) open() *output.Table {
	if r.table == nil {
		panic(errResultClosed)
	}
	return r.table
}

// Len returns the number of rows.
func (r *Result) Len() int { return r.open().Rows }

// Columns returns the names of the columns.
func (r *Result) Columns() []string {
	names := make([]string, len(r.open().Fields))
	for i, field := range r.table.Fields {
		names[i] = field.Name
	}
	return names
}

// ColumnTypes returns the type of each column as source files write it, such as INT64 or STRING[]. Items that
// may be null have "?" after their type.
func (r *Result) ColumnTypes() []string { return spellTypes(r.Types()) }

// Types is [Result.ColumnTypes] in the compiler's form. It serves gfqlc's own writers, and that form may change.
func (r *Result) Types() []abi.Type {
	types := make([]abi.Type, len(r.open().Fields))
	for i, field := range r.table.Fields {
		types[i] = field.Type.NotNull()
	}
	return types
}

func spellTypes(types []abi.Type) []string {
	spelled := make([]string, len(types))
	for i, t := range types {
		spelled[i] = t.String()
	}
	return spelled
}

// Cell returns one cell. It panics if either index is out of range.
func (r *Result) Cell(row, column int) Cell {
	t := r.open()
	word, tag := t.Cell(row, column)
	return Cell{t, word, tag}
}

// Ints returns a copy of a column of integers. It panics if the column's type is another, or allows null.
func (r *Result) Ints(column int) []int64 { return copyColumn[int64](r, column, abi.Int64) }

// Floats is [Result.Ints] for floating-point numbers.
func (r *Result) Floats(column int) []float64 { return copyColumn[float64](r, column, abi.Double) }

func copyColumn[T int64 | float64](r *Result, column int, kind abi.Kind) []T {
	c := &r.open().Columns[column]
	if abi.HasTags(r.table.Fields[column].Type) {
		panic(misread{abi.Null, kind})
	} else if c.Tag != kind {
		panic(misread{c.Tag, kind})
	}
	return cloneWords[T](c.Payloads)
}

// Events returns what a profiled kernel has logged, in no order, and nil for any other. It serves gfqlc's own
// Query.Profile, and its form may change.
func (r *Result) Events() []abi.Event {
	if r.open(); r.owned == nil {
		return nil
	}
	return r.owned.Events
}

// Close hands the result's memory to later calls. The result and its cells must not be read afterwards, and the
// result panics with [ErrClosed] if it is; the strings and values that came from them stay valid. Closing twice does
// nothing.
func (r *Result) Close() {
	owned := r.owned
	if *r = (Result{}); owned != nil {
		owned.Close()
	}
}

package source

import (
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Columnar gives the rows of Runs as whole arrays, which spares a step for each cell. A caller takes one way or the other.
type Columnar interface {
	// ArrayKind returns the kind of a column's arrays, or abi.Null if it has none. Integers of any width are abi.Int64.
	ArrayKind(column int) abi.Kind
	// NextArrays returns the next rows, or io.EOF. Every column that is used must have arrays.
	NextArrays() (Arrays, error)
}

// Arrays is some consecutive rows.
type Arrays struct {
	Rows int
	// Columns has an array for each that is used, which stays as it is for good.
	Columns []runtime.Array
	// EachValue visits the cells of a column, until the next rows are asked for.
	EachValue func(column int, visit func(runtime.Value)) error
}

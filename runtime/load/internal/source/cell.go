package source

import (
	"fmt"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime"
)

// Cell is one cell. The zero Cell is null.
type Cell struct {
	// Text may be nil beside a Value.
	Text []byte
	// Value is set by a format that has types, for a cell that is not null. It is valid until the next row.
	Value *runtime.Value
	// Quoted tells the empty string from null.
	Quoted bool
	// Inexact says that Value is or holds a number that neither INT64 nor DOUBLE can keep.
	Inexact bool
}

// AsText returns the text of a cell of any format.
func (c *Cell) AsText() []byte {
	switch {
	case c.Value == nil || c.Text != nil:
		return c.Text
	case c.Value.Kind() == runtime.KindString:
		return Bytes(c.Value.Text())
	case c.Value.Kind() == runtime.KindBlob:
		return c.Value.Blob()
	default:
		return Bytes(c.Value.String())
	}
}

// Bytes returns a view of a string, which must not be written to.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// String returns a view of bytes, valid for as long as they do not change.
func String(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// Quote shows a cell in a message: escaped, and cut short if it is long.
func Quote(cell []byte) string {
	const most = 60
	if len(cell) > most {
		return fmt.Sprintf("%q...", cell[:most])
	}
	return fmt.Sprintf("%q", cell)
}

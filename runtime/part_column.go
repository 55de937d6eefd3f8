package runtime

import (
	"math"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Column gathers the cells of one property or endpoint in a [Part].
type Column struct {
	part   *Part
	name   string
	stored storage.Column
	// verbatim is the box of the values whose word is their cell with no check, or nil.
	verbatim *box
	// queue holds strings until there are enough to look up together.
	queue    layout.Queue
	encoder  encoder
	fallback fallback
	// err is the first bad cell's mistake, and errRow its row.
	err    error
	errRow int
}

func newColumn(p *Part, field abi.Field) *Column {
	c := &Column{part: p, name: field.Name}
	c.stored = storage.Column{Type: field.Type, Strings: new(layout.Strings), Blame: c.blame}
	c.encoder = encoder{objects: &c.stored.Objects, strings: c.stored.Strings}
	var err error
	if c.fallback, err = newFallback(field); p.err == nil {
		p.err = err
	}
	switch field.Type.Kind {
	case abi.Bool:
		c.verbatim = boolBox
	case abi.Int64:
		c.verbatim = intBox
	case abi.Timestamp:
		if field.Type.Unit == abi.Microsecond {
			c.verbatim = timestampBox
		}
	case abi.Double:
		c.verbatim = floatBox
	default:
	}
	return c
}

// newKey takes the set of the keys, if they are strings. Other goroutines use that too, so only the queue may.
func newKey(p *Part, field abi.Field, strings *layout.Strings) *Column {
	field.Type.Nullable = false
	c := newColumn(p, field)
	if c.stored.Key = true; strings != nil {
		c.stored.Strings = strings
	}
	if c.verbatim == floatBox {
		c.verbatim = nil
	}
	return c
}

// newEndpoint makes a column that takes nulls and integers of any width: those merely dangle.
func newEndpoint(p *Part, name string, nodes *abi.NodeTable, strings *layout.Strings) *Column {
	t := abi.Of(abi.Int64)
	if nodes.Key != abi.NoKey && nodes.Columns[nodes.Key].Type.Kind.Wide() != abi.Int64 && nodes.Columns[nodes.Key].Type.Kind != abi.Null {
		t = nodes.Columns[nodes.Key].Type
	}
	c := newKey(p, abi.Field{Name: name, Type: t}, strings)
	c.stored.Type.Nullable = true
	return c
}

// Append adds a cell, and keeps no reference to v's memory. The value must be of the column's type and in its
// range, except that a floating-point column takes integers too.
func (c *Column) Append(v Value) {
	switch {
	case v.box == c.verbatim && v.box != nil:
	case v.box == dateBox && c.stored.Type.Kind == abi.Date && int64(int32(v.word)) == int64(v.word):
	case v.box == stringBox && c.stored.Type.UUID:
		c.appendUUID(v.text)
		return
	case v.box == stringBox && c.stored.Type.Kind == abi.String && len(v.text) <= math.MaxInt32 && utf8.ValidString(v.text):
		c.queue.Append(&c.stored.Cells, c.stored.Strings, v.text)
		return
	default:
		v.word = c.convert(v)
	}
	c.stored.Cells.Words = append(c.stored.Cells.Words, v.word)
}

// appendUUID goes through the queue as any string does, since a key's set of strings is shared.
func (c *Column) appendUUID(text string) {
	text, err := canonicalUUID(text)
	if err != nil && c.err == nil {
		c.err, c.errRow = err, len(c.stored.Cells.Words)
	}
	c.queue.Append(&c.stored.Cells, c.stored.Strings, text)
}

func (c *Column) convert(v Value) uint64 {
	if v.IsNull() && c.stored.Type.Nullable {
		c.stored.Cells.SetNull(len(c.stored.Cells.Words))
		return 0
	}
	word, err := c.encode(v)
	if err != nil && c.err == nil {
		c.err, c.errRow = err, len(c.stored.Cells.Words)
	}
	return word
}

func (c *Column) encode(v Value) (uint64, error) {
	if v.IsNull() && c.stored.Key {
		return 0, failure.New(ErrType, "a key cannot be null")
	}
	if c.stored.Type.Kind == abi.Any {
		return c.encoder.list([]Value{v}, &c.stored.Type, -1) // the wrapper is no level of the value
	}
	if c.stored.Type.IsPacked() && !v.IsNull() {
		return pack(v, &c.stored.Type)
	}
	word, tag, err := c.encoder.encode(v, &c.stored.Type, 0)
	switch {
	case err != nil:
		return 0, err
	case tag == abi.Date && int64(int32(word)) != int64(word):
		return 0, failure.New(ErrOverflow, "%v does not fit in a DATE column", Date(word))
	case tag == abi.Double && c.stored.Key && math.IsNaN(math.Float64frombits(word)):
		return 0, failure.New(ErrArgument, "a key cannot be NaN")
	case tag == abi.Double && c.stored.Key && math.Float64frombits(word) == 0:
		return 0, nil // -0.0 and 0.0 are one key
	}
	return word, nil
}

// formatKey returns the cell of a key or an endpoint as a literal, for a message.
func formatKey(t abi.Type, word uint64, strings *layout.Strings) string {
	switch {
	case t.Kind == abi.String:
		return StringValue(strings.Text(uint32(word))).String()
	case t.IsPacked():
		return unpack(word, &t).String()
	default:
		return Cell{word: word, tag: t.Kind.Wide()}.Value().String()
	}
}

func (c *Column) blame(row int, err error) error {
	blamed := &DataError{Table: c.part.name, Column: c.name, Row: row, Err: err}
	if c.part.locate != nil {
		blamed.Position = c.part.locate(row, c)
	}
	return blamed
}

package storage

import (
	"cmp"
	"slices"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// Rows is what a graph is built from, or what a change puts into one. Building uses it up, and a change does not.
type Rows struct {
	Schema    *Schema
	Selection *Selection
	// Parts has the rows of each selected table, in order.
	Parts map[Table][]*Part
	// KeyStrings has a set for each node table whose keys are strings, and else nil. Its key and the endpoints that
	// refer to it share the set, so that each string is looked up once, and from then on is an integer.
	KeyStrings []*layout.Strings
	// Dictionary is nil unless the strings are in one already, of which every column's set is a view.
	Dictionary *layout.Dictionary
	// FormatKey returns a key as a message gives it, from its cell. The kind is Null for a missing one.
	FormatKey func(t abi.Type, cell uint64, strings *layout.Strings) string
}

// NewRows returns no rows yet, with every table selected.
func NewRows(schema *Schema, formatKey func(abi.Type, uint64, *layout.Strings) string) Rows {
	rows := Rows{Schema: schema, KeyStrings: make([]*layout.Strings, len(schema.Nodes)), FormatKey: formatKey}
	for t, table := range schema.Nodes {
		if table.Key != abi.NoKey && table.Columns[table.Key].Type.Kind == abi.String {
			rows.KeyStrings[t] = new(layout.Strings)
		}
	}
	return rows
}

// Part is a run of rows of one table, such as those of a file.
type Part struct {
	Len int
	// Columns are the table's. A part of relationships also has Source and Target, and a part of nodes has nil there.
	Columns        []*Column
	Source, Target *Column
	// ByRow says that the endpoints are rows of their tables, even of those that have a key.
	ByRow bool
	// SkipDangling drops a relationship whose endpoint is missing, where that would be an error. Build counts those in Skipped.
	SkipDangling bool
	Skipped      int
}

// Column is the cells of one property or endpoint in a Part.
type Column struct {
	Type abi.Type
	// Key is set for a key or an endpoint.
	Key bool
	// A cell is a value's payload, except that a string is its number in Strings and a sequence its offset in Objects.
	// Strings is the column's own, unless Key is set.
	Cells   layout.Cells
	Strings *layout.Strings
	Objects layout.Objects
	// Runs, if there are any, stand for the words of Cells, which has only the nulls.
	Runs []Run
	// Omitted leaves the column out of the graph.
	Omitted bool
	// unnumbered has the rows of a SERIAL column that were given no cell, and unnumberedFrom is the least that they get.
	unnumbered     layout.Bits
	unnumberedFrom uint64
	// base is the address that Objects has been given.
	base uint64
	// Blame adds to an error which cell is at fault.
	Blame func(row int, err error) error
}

// A Run is consecutive cells that are read only when they are needed, from a caller's array or from a file.
type Run struct {
	Len int
	// Read gives the cells from one on, in blocks of BlockRows. It may give anything for a null. Calls come side by side.
	Read func(words []uint64, first int) error
	// OnDevice, unless nil, has the same cells.
	OnDevice *DeviceCells
}

// DeviceCells is numbers in device memory.
type DeviceCells struct {
	Cells uint64
	// Kind gives their width, and tells floats from integers.
	Kind     abi.Kind
	Unsigned bool
	// Valid is 0, or the address of a bit for each that is not null, from FirstBit on.
	Valid    uint64
	FirstBit int
}

// Len returns the number of cells.
func (c *Column) Len() int {
	count := len(c.Cells.Words)
	for _, run := range c.Runs {
		count += run.Len
	}
	return count
}

func (c *Column) runs() []Run {
	if c.Runs != nil {
		return c.Runs
	}
	return []Run{{Len: len(c.Cells.Words), Read: func(words []uint64, first int) error {
		copy(words, c.Cells.Words[first:])
		return nil
	}}}
}

// clearNulls zeroes the nulls among the cells from a row on.
func (c *Column) clearNulls(words []uint64, row int) {
	for i := range min(len(words), 32*len(c.Cells.Nulls())-row) {
		if c.Cells.IsNull(row + i) {
			words[i] = 0
		}
	}
}

// complete turns the cells from a row on into what the device holds.
func (c *Column) complete(words []uint64, row int) {
	if c.Runs != nil {
		c.clearNulls(words, row)
	}
	if text := c.Type.Kind == abi.String; text || c.Type.HoldsObjects() {
		for i, word := range words {
			switch {
			case c.Cells.IsNull(row + i):
			case text:
				words[i] = c.Strings.Cell(word)
			default:
				words[i] = c.base + word
			}
		}
	}
}

// gather reads the runs into Cells.
func (c *Column) gather() error {
	if c.Runs == nil {
		return nil
	}
	var blocks []block
	row := 0
	for _, run := range c.Runs {
		blocks, row = appendBlocks(blocks, c, run, row, 0), row+run.Len
	}
	c.Cells.Grow(row)
	c.Cells.Words, c.Runs = c.Cells.Words[:row], nil
	errs := make([]error, len(blocks))
	crash.Each(len(blocks), func(i int) {
		for _, p := range blocks[i].pieces {
			words := c.Cells.Words[p.row:][:min(BlockRows, p.run.Len-p.first)]
			errs[i] = cmp.Or(errs[i], p.run.Read(words, p.first))
			c.clearNulls(words, p.row)
		}
	})
	return cmp.Or(errs...)
}

// columnsOf returns one property of each part.
func columnsOf(parts []*Part, index int) []*Column {
	columns := make([]*Column, len(parts))
	for i, p := range parts {
		columns[i] = p.Columns[index]
	}
	return columns
}

// all returns the part's columns with its endpoints.
func (p *Part) all() []*Column {
	return slices.DeleteFunc(append([]*Column{p.Source, p.Target}, p.Columns...), func(c *Column) bool { return c == nil })
}

// relParts returns the parts of all pairs of a relationship table.
func (rows *Rows) relParts(t int) (parts []*Part) {
	for pair := range rows.Schema.Rels[t].Pairs {
		parts = append(parts, rows.Parts[Table{t, pair}]...)
	}
	return parts
}

func countRows(parts []*Part) int {
	rows := 0
	for _, p := range parts {
		rows += p.Len
	}
	return rows
}

// partAt returns the part that holds a row of a table, and the row within it.
func partAt(parts []*Part, row int) (*Part, int) {
	for row >= parts[0].Len {
		parts, row = parts[1:], row-parts[0].Len
	}
	return parts[0], row
}

package storage

import (
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// Rows is what a graph is built from, in host memory. Building uses it up.
type Rows struct {
	Schema    *Schema
	Selection *Selection
	// Parts has the rows of each selected table, in order.
	Parts map[Table][]*Part
	// KeyStrings has a set for each node table whose keys are strings, and else nil. Its key and the endpoints that
	// refer to it share the set, so that each string is looked up once, and from then on is an integer.
	KeyStrings []*layout.Strings
	// FormatKey returns a key as a message gives it, from its cell. The kind is Null for a missing one.
	FormatKey func(kind abi.Kind, cell uint64, strings *layout.Strings) string
}

// NewRows returns no rows yet, with every table selected.
func NewRows(schema *Schema, formatKey func(abi.Kind, uint64, *layout.Strings) string) Rows {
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
	// Blame adds to an error which cell is at fault.
	Blame func(row int, err error) error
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

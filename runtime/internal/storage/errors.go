package storage

import (
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// The builder and the merge report the same mistakes in the same words.

var (
	errTooManyRels    = failure.New(failure.ErrLimit, "the graph has more than %d relationships", int64(abi.MaxRels))
	errTooManyStrings = failure.New(failure.ErrLimit, "the graph's distinct strings take more than %s", memory.FormatBytes(layout.MaxDictionary))
)

func errTooManyNodes(count int) error {
	return failure.New(failure.ErrLimit, "the graph has %d nodes, and the most is %d", count, abi.MaxNodes)
}

func errDuplicate(c *Column, row int, key string) error {
	return c.Blame(row, failure.New(failure.ErrDuplicateKey, "duplicate key %v", key))
}

func errSecond(verb string, table *abi.NodeTable, key string) error {
	return failure.New(failure.ErrMultiplicity, "a second relationship %s `%s` %v, and the table allows one", verb, table.Name, key)
}

func (rows *Rows) errDangling(c *Column, row, table int) error {
	nodes, what := &rows.Schema.Nodes[table], "key"
	if nodes.Key == abi.NoKey {
		what = "row"
	}
	return c.Blame(row, failure.New(failure.ErrDangling, "`%s` has no node with the %s %v", nodes.Name, what, rows.keyAt(c, row)))
}

// keyAt returns a cell of a key or an endpoint, as a message gives it.
func (rows *Rows) keyAt(c *Column, row int) string {
	if c.Cells.IsNull(row) || c.gather() != nil {
		return rows.FormatKey(abi.Of(abi.Null), 0, nil)
	}
	return rows.FormatKey(c.Type, c.Cells.Words[row], c.Strings)
}

// Package storage puts a graph's arrays into device memory, and knows where they are. Package abi describes the arrays,
// and package layout computes them. Nothing here runs a query.
package storage

import (
	"cmp"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// Device is what one operation on a graph needs of its device.
type Device interface {
	// Err says why the operation should stop, or is nil.
	Err() error
	Alloc(bytes int) (memory.Region, error)
	Upload(to driver.Addr, data []byte) error
	Download(data []byte, from driver.Addr) error
	Free(*memory.Region) error
}

// Graph is a graph in device memory. It never changes.
type Graph struct {
	*Catalog
	// selection has the tables that were loaded.
	selection *Selection
	// bindings has the value of every binding, under a key with no Name or Type.
	bindings map[abi.Binding]uint64
	arrays   []memory.Region
}

// Catalog is what the host needs to write a graph's parameters and read its results. It is all in Go's heap, so a
// result may keep it after the graph is freed.
type Catalog struct {
	Schema *Schema
	// Identity tells loaded graphs apart, even those of different processes. It is random, and never 0.
	Identity uint64
	// Dictionary is where the graph's strings are. Its Host is a copy, which the strings of results share.
	Dictionary memory.Region
	// Nodes and Rels number the elements by table, and Pairs the relationships of each table by pair.
	Nodes, Rels Numbering
	Pairs       []Numbering
}

// Numbering has the first number of each of some consecutive groups, and then the end of the last.
type Numbering []int

// Find returns the group that holds a number, or -1.
func (n Numbering) Find(number int64) int {
	return max(-1, slices.IndexFunc(n, func(first int) bool { return int64(first) > number })-1)
}

// End returns the number after the last.
func (n Numbering) End() int { return n[len(n)-1] }

// Bind returns the values of a query's bindings. It refuses a query of another schema, and one that would take a
// table that was left out for an empty one.
func (g *Graph) Bind(query *abi.Descriptor) ([]uint64, error) {
	var needed Selection
	if err := needed.Add(g.Schema, query); err != nil {
		return nil, err
	}
	for _, table := range needed.tables {
		if !g.selection.Has(table) {
			return nil, failure.New(failure.ErrNotLoaded, "query `%s` needs %s, which ForQueries left out", query.Name, table.describe(g.Schema))
		}
	}
	values := make([]uint64, len(query.Bindings))
	for i, b := range query.Bindings {
		var ok bool
		if values[i], ok = g.bindings[abi.Binding{Kind: b.Kind, Table: b.Table, Index: b.Index}]; !ok {
			return nil, errUnbound(query, b)
		}
	}
	return values, nil
}

// Free releases the arrays, which no kernel may be reading. It returns the first error.
func (g *Graph) Free(free func(*memory.Region) error) (first error) {
	for i := range g.arrays {
		first = cmp.Or(first, free(&g.arrays[i]))
	}
	return first
}

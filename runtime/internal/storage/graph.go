// Package storage puts a graph's arrays into device memory, and knows where they are. Package abi describes the arrays.
// Nothing here runs a query.
//
// A graph is made in one of two ways. A builder computes it on the host, with package layout. A merge runs kernels that
// put rows into another graph, which is how a graph is changed and, from an empty one, how a GPU builds a large one.
package storage

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// Device is what one operation on a graph needs of its device.
type Device interface {
	// Err says why the operation should stop, or is nil.
	Err() error
	// Alloc takes the memory that is kept for later calls if it must, and waits for running ones. TryAlloc does neither.
	Alloc(bytes int) (memory.Region, error)
	TryAlloc(bytes int, mapped bool) (memory.Region, error)
	Upload(to driver.Addr, data []byte) error
	Download(data []byte, from driver.Addr) error
	Workshop() *Workshop
	// Pause has a resident kernel make way for launches, or for loading kernels, until resume is called.
	Pause(loading bool) (resume func(), err error)
}

// Graph is a graph in device memory. It never changes.
type Graph struct {
	*Catalog
	// selection has the tables that were loaded.
	selection *Selection
	// bindings has the value of every binding, under a key with no Name or Type.
	bindings map[abi.Binding]uint64
	arrays

	shop *Workshop
	// changing is set once the graph has been changed, or if it came of a change. Its arrays then go to the pool.
	changing atomic.Bool
	garbage  garbage
}

// Catalog is what the host needs to write a graph's parameters and read its results. It is all in Go's heap, so a
// result may keep it after the graph is freed.
type Catalog struct {
	Schema *Schema
	// Identity tells loaded graphs apart, even those of different processes. It is random, and never 0.
	Identity uint64
	// Dictionary is where the graph's strings are. Strings is a copy, which the strings of results share.
	Dictionary memory.Region
	Strings    *layout.Dictionary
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

// span returns the numbers of a group.
func (n Numbering) span(group int) span { return span{n[group], n[group+1]} }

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
	if err := g.refuseOmitted("query `"+query.Name+"`", readBy(query)); err != nil {
		return nil, err
	}
	values := make([]uint64, len(query.Bindings))
	for i, b := range query.Bindings {
		var ok bool
		if values[i], ok = g.bindings[abi.Binding{Kind: b.Kind, Table: b.Table, Index: b.Index}]; !ok && b.Kind != abi.Clock {
			return nil, errUnbound(query, b)
		}
	}
	return values, nil
}

// publish completes a graph that a job has made, and takes a share in its arrays.
func (g *Graph) publish(shop *Workshop, changing bool) {
	g.shop, g.Identity = shop, rand.Uint64()|1
	g.each(func(a *array) { a.users.Add(1) })
	if g.bind(); changing {
		g.startChanging()
	}
}

func (g *Graph) startChanging() {
	if !g.changing.Swap(true) {
		_ = g.shop.countChanging(1) // frees nothing
	}
}

// Free releases the arrays that no other graph has, which no kernel may be reading. It returns the first error.
func (g *Graph) Free() (first error) {
	changing := g.changing.Load()
	g.each(func(a *array) {
		if a.users.Add(-1) == 0 {
			first = cmp.Or(first, g.shop.give(a.Region, changing))
		}
	})
	if changing {
		first = cmp.Or(first, g.shop.countChanging(-1))
	}
	return first
}

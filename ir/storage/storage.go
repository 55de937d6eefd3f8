// Package storage generates the device code that reads a loaded graph. It is the only such code that knows how tables,
// columns, adjacency, keys and the dictionary of strings are laid out. Package abi defines that layout, and the runtime
// builds it.
//
// Nodes are numbered through all their tables, and so are relationships. The code here works on those numbers and on raw
// words; package value, above it, gives them types. It is the compiler's own and no API.
package storage

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Graph is the loaded graph as one kernel sees it. Each number or array that it reads becomes an abi.Binding of that kernel.
type Graph struct {
	b      *kernel.Builder
	tasks  *task.Graph
	schema *abi.Schema
	// entry, if set, is the directory's entry for the column that is being read; see ThroughDirectory.
	entry *kernel.Ptr
}

// New returns the Graph for a kernel's tasks.
func New(tasks *task.Graph, schema *abi.Schema) *Graph {
	return &Graph{b: tasks.B, tasks: tasks, schema: schema}
}

// fact reads a number that describes the graph.
func (g *Graph) fact(kind abi.BindingKind, table int) kernel.U32 {
	return g.binding(abi.Binding{Kind: kind, Table: table}).U32()
}

// array points to one of the graph's arrays.
func (g *Graph) array(kind abi.BindingKind, table, index int) kernel.Ptr {
	switch {
	case g.entry == nil:
	case kind == abi.NodeColumn || kind == abi.RelColumn:
		return kernel.PtrTo(kernel.ReadOnly, g.entry.U64())
	case kind == abi.NodeValid || kind == abi.RelValid:
		return kernel.PtrTo(kernel.ReadOnly, g.entry.Plus(8).U64())
	}
	return kernel.PtrTo(kernel.ReadOnly, g.binding(abi.Binding{Kind: kind, Table: table, Index: index}).U64())
}

func (g *Graph) binding(fact abi.Binding) kernel.Ptr {
	name := string(fact.Kind)
	switch fact.Kind {
	case abi.NodeFirst, abi.NodeCount, abi.KeySlots, abi.KeyMask:
		name += " of " + g.schema.Nodes[fact.Table].Name
	case abi.RelFirst, abi.RelCount, abi.OutOffsets, abi.InOffsets:
		name += " of " + g.schema.Rels[fact.Table].Name
	case abi.NodeColumn, abi.NodeValid, abi.NodeIndexMask, abi.NodeIndexOffsets, abi.NodeIndexRows:
		table := g.schema.Nodes[fact.Table]
		name += " of " + table.Name + "." + table.Columns[fact.Index].Name
	case abi.RelColumn, abi.RelValid, abi.RelIndexMask, abi.RelIndexOffsets, abi.RelIndexRows:
		table := g.schema.Rels[fact.Table]
		name += " of " + table.Name + "." + table.Columns[fact.Index].Name
	}
	return g.tasks.Binding(fact).Named(name)
}

// ThroughDirectory runs read on a column of a wide table that is known only at run time. Whichever Column of the same type
// read asks for, it gets that one.
func (g *Graph) ThroughDirectory(kind abi.Kind, table int, column kernel.U32, read func()) {
	g.entry = new(g.array(byKind(kind, abi.NodeDirectory, abi.RelDirectory), table, 0).Index(column, 16))
	read()
	g.entry = nil
}

// byKind picks the binding for nodes or that for relationships.
func byKind(kind abi.Kind, ofNodes, ofRels abi.BindingKind) abi.BindingKind {
	if kind == abi.Rel {
		return ofRels
	}
	return ofNodes
}

package storage

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A table's elements have consecutive numbers. A kind below is abi.Node or abi.Rel, and a list of tables ascends.

// First returns the number of a table's first element.
func (g *Graph) First(kind abi.Kind, table int) kernel.U32 {
	return g.fact(byKind(kind, abi.NodeFirst, abi.RelFirst), table)
}

// Count returns the size of a table.
func (g *Graph) Count(kind abi.Kind, table int) kernel.U32 {
	return g.fact(byKind(kind, abi.NodeCount, abi.RelCount), table)
}

// InTable holds where an element belongs to a table.
func (g *Graph) InTable(kind abi.Kind, table int, element kernel.U32) kernel.Bool {
	return element.Sub(g.First(kind, table)).Lt(g.Count(kind, table))
}

// Span returns the range of numbers from the first of some tables to the end of the last.
func (g *Graph) Span(kind abi.Kind, tables []int) (first, count kernel.U32) {
	if len(tables) == 0 {
		return g.b.U32(0), g.b.U32(0)
	}
	last := tables[len(tables)-1]
	first = g.First(kind, tables[0])
	return first, g.First(kind, last).Add(g.Count(kind, last)).Sub(first)
}

// NodeTotal returns the number of nodes in the graph.
func (g *Graph) NodeTotal() kernel.U32 { return g.fact(abi.NodeTotal, 0) }

// NodeCount returns the number of nodes in some tables.
func (g *Graph) NodeCount(tables []int) kernel.U64 {
	count := g.b.U32(0)
	for _, table := range tables {
		count = count.Add(g.Count(abi.Node, table))
	}
	return count.U64()
}

// NodeAt returns the node that is i-th among those of some tables.
func (g *Graph) NodeAt(tables []int, i kernel.U32) kernel.U32 {
	node := i
	for n, table := range tables {
		first := g.First(abi.Node, table)
		if n == 0 {
			node = i.Add(first)
			continue
		}
		// Past the end of one table, skip the gap to the next.
		end := g.First(abi.Node, tables[n-1]).Add(g.Count(abi.Node, tables[n-1]))
		node = kernel.Select(node.Lt(end), node, node.Add(first.Sub(end)))
	}
	return node
}

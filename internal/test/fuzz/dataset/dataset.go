// Package dataset is a random schema with its graph, in the forms that a fuzzer needs: as text, in a builder, and smaller.
package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/runtime"
)

// Dataset is a graph that fits a schema. A node's first label is its table. Copies share their parts, which never change.
type Dataset struct {
	Schema Schema
	Graph  *reference.Graph
}

func (d Dataset) nodesOf(table Table) []*reference.Node {
	return lists.Filter(d.Graph.Nodes, func(n *reference.Node) bool { return n.Labels[0] == table.Name })
}

func (d Dataset) relsOf(table Table, p Pair) []*reference.Rel {
	return lists.Filter(d.Graph.Rels, func(r *reference.Rel) bool { return r.Type == table.Name && PairOf(r) == p })
}

// Fill adds the graph to a builder, in its order within each table and pair.
func (d Dataset) Fill(b *runtime.Builder) error {
	add := func(part *runtime.Part, properties reference.Map) {
		for name, v := range properties {
			part.Column(name).Append(ToRuntime(v))
		}
		part.EndRows(1)
	}
	for _, table := range d.Schema.Nodes {
		part := b.Nodes(table.Name)
		for _, n := range d.nodesOf(table) {
			add(part, n.Properties)
		}
	}
	for _, table := range d.Schema.Rels {
		for _, p := range table.Pairs {
			part := b.Relationships(table.Name, p.From, p.To)
			for _, r := range d.relsOf(table, p) {
				part.Source().Append(ToRuntime(r.From.Properties[Key]))
				part.Target().Append(ToRuntime(r.To.Properties[Key]))
				add(part, r.Properties)
			}
		}
	}
	return nil
}

// Script gives the graph as CREATE clauses.
func (d Dataset) Script() string {
	var text strings.Builder
	for i, n := range d.Graph.Nodes {
		fmt.Fprintf(&text, "CREATE (n%d:%s %s)\n", i, strings.Join(n.Labels, ":"), Literal(n.Properties))
	}
	for _, r := range d.Graph.Rels {
		from, to := slices.Index(d.Graph.Nodes, r.From), slices.Index(d.Graph.Nodes, r.To)
		fmt.Fprintf(&text, "CREATE (n%d)-[:%s %s]->(n%d)\n", from, r.Type, Literal(r.Properties), to)
	}
	return text.String()
}

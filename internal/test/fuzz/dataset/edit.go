package dataset

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// Subgraph keeps some nodes, and those of some relationships that lie between them.
func Subgraph(nodes []*reference.Node, rels []*reference.Rel) *reference.Graph {
	return &reference.Graph{Nodes: nodes, Rels: lists.Filter(rels, func(r *reference.Rel) bool {
		return slices.Contains(nodes, r.From) && slices.Contains(nodes, r.To)
	})}
}

// GraphEdits drop runs of nodes or relationships: all of them, then halves, and so on down to single ones.
func (d Dataset) GraphEdits() (edits []func(*Dataset)) {
	nodes, rels := d.Graph.Nodes, d.Graph.Rels
	for run := max(len(nodes), len(rels)); run > 0; run /= 2 {
		for at := 0; at < len(nodes); at += run {
			edits = append(edits, func(d *Dataset) { d.Graph = Subgraph(without(nodes, at, run), rels) })
		}
		for at := 0; at < len(rels); at += run {
			edits = append(edits, func(d *Dataset) { d.Graph = Subgraph(nodes, without(rels, at, run)) })
		}
	}
	return edits
}

func without[T any](items []T, at, count int) []T {
	return slices.Concat(items[:at], items[min(at+count, len(items)):])
}

// SchemaEdits drop a property from every table, or a table or a pair that holds nothing. The schema stays valid.
func (d Dataset) SchemaEdits() (edits []func(*Dataset)) {
	s := d.Schema
	names, joined := map[string]bool{}, map[string]bool{}
	for _, table := range slices.Concat(s.Nodes, s.Rels) {
		for _, c := range table.Columns {
			names[c.Name] = true
		}
		for _, p := range table.Pairs {
			joined[p.From], joined[p.To] = true, true
		}
	}
	delete(names, Key)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		edits = append(edits, func(d *Dataset) { d.dropProperty(name) })
	}
	for i, table := range s.Rels {
		for j, p := range table.Pairs {
			if len(d.relsOf(table, p)) > 0 {
				continue
			}
			edits = append(edits, func(d *Dataset) {
				d.Schema.Rels = slices.Clone(s.Rels)
				if d.Schema.Rels[i].Pairs = without(table.Pairs, j, 1); len(table.Pairs) == 1 {
					d.Schema.Rels = without(s.Rels, i, 1)
				}
			})
		}
	}
	for i, table := range s.Nodes {
		if !joined[table.Name] && len(d.nodesOf(table)) == 0 {
			edits = append(edits, func(d *Dataset) { d.Schema.Nodes = without(s.Nodes, i, 1) })
		}
	}
	return edits
}

func (d *Dataset) dropProperty(name string) {
	strip := func(table Table) Table {
		table.Columns = lists.Filter(table.Columns, func(c Column) bool { return c.Name != name })
		return table
	}
	d.Schema.Nodes, d.Schema.Rels = lists.Map(d.Schema.Nodes, strip), lists.Map(d.Schema.Rels, strip)
	rest := func(properties reference.Map) reference.Map {
		properties = maps.Clone(properties)
		delete(properties, name)
		return properties
	}
	copies := map[*reference.Node]*reference.Node{}
	nodes := lists.Map(d.Graph.Nodes, func(n *reference.Node) *reference.Node {
		copies[n] = &reference.Node{Labels: n.Labels, Properties: rest(n.Properties)}
		return copies[n]
	})
	d.Graph = &reference.Graph{Nodes: nodes, Rels: lists.Map(d.Graph.Rels, func(r *reference.Rel) *reference.Rel {
		return &reference.Rel{Type: r.Type, From: copies[r.From], To: copies[r.To], Properties: rest(r.Properties)}
	})}
}

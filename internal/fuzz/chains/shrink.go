package chains

import (
	"maps"
	"slices"
	"time"

	"github.com/gfqlc/gfqlc/internal/reference"
	oracle "github.com/gfqlc/gfqlc/internal/reference/chains"
)

// shrink drops parts of a trial for as long as it still fails.
func shrink(t trial, deadline time.Time, fails func(trial) bool) trial {
	for shrunk := true; shrunk; {
		shrunk = false
		for _, drop := range []func(trial, int) (trial, bool){dropQueryPart, dropEdges, dropNodes, dropTable, dropProperty} {
			for i := 0; time.Now().Before(deadline); {
				smaller, ok := drop(t, i)
				if !ok {
					break
				}
				if fails(smaller) {
					t, shrunk = smaller, true
				} else {
					i++
				}
			}
		}
	}
	return t
}

// dropQueryPart, like the others below, gives the trial without its ith part of some sort, if it has that many.
// Outer parts come first. A query that is meant to be wrong stays whole, as it could lose its flaw.
func dropQueryPart(t trial, i int) (trial, bool) {
	left := -i
	rewrite(t.query, func(v any) (any, bool) { left++; return v, true })
	if left <= 0 || t.expected == expectError || t.expected == expectRefusal {
		return t, false
	}
	t.query = rewrite(t.query, func(v any) (any, bool) { left--; return v, left != 0 }).(object)
	return t, true
}

// withoutRun drops the ith run of items: all of them, then each half, each quarter and so on.
func withoutRun[T any](items []T, i int) ([]T, bool) {
	for size := len(items); size > 0; size /= 2 {
		if runs := (len(items) + size - 1) / size; i >= runs {
			i -= runs
			continue
		}
		return slices.Concat(items[:i*size], items[min((i+1)*size, len(items)):]), true
	}
	return items, false
}

func dropEdges(t trial, i int) (trial, bool) {
	rels, ok := withoutRun(t.graph.Rels, i)
	t.graph = &reference.Graph{Nodes: t.graph.Nodes, Rels: rels}
	return t, ok
}

func dropNodes(t trial, i int) (trial, bool) {
	nodes, ok := withoutRun(t.graph.Nodes, i)
	t.graph = &reference.Graph{Nodes: nodes, Rels: keep(t.graph.Rels, func(r *reference.Rel) bool {
		return slices.Contains(nodes, r.From) && slices.Contains(nodes, r.To)
	})}
	return t, ok
}

// dropTable drops a table without rows, other than the first of its sort, and the pairs that name it. Every table of
// edges keeps a pair.
func dropTable(t trial, i int) (trial, bool) {
	empty := keep(slices.Concat(t.schema.nodes[1:], t.schema.edges[1:]), func(candidate table) bool {
		needs := func(edges table) bool {
			return !slices.ContainsFunc(edges.pairs, func(p pair) bool { return p.from != candidate.name && p.to != candidate.name })
		}
		return !slices.ContainsFunc(t.schema.edges, needs) &&
			!slices.ContainsFunc(t.graph.Nodes, func(n *reference.Node) bool { return n.Labels[0] == candidate.name }) &&
			!slices.ContainsFunc(t.graph.Rels, func(r *reference.Rel) bool { return r.Type == candidate.name })
	})
	if i >= len(empty) {
		return t, false
	}
	gone := empty[i].name
	t.schema = t.schema.edited(func(other table) table {
		other.pairs = keep(other.pairs, func(p pair) bool { return p.from != gone && p.to != gone })
		return other
	})
	stays := func(other table) bool { return other.name != gone }
	t.schema = schema{keep(t.schema.nodes, stays), keep(t.schema.edges, stays)}
	return t, true
}

func (s schema) edited(edit func(table) table) schema {
	return schema{convert(s.nodes, edit), convert(s.edges, edit)}
}

// dropProperty drops a property from all tables.
func dropProperty(t trial, i int) (trial, bool) {
	var names []string
	for _, table := range slices.Concat(t.schema.nodes, t.schema.edges) {
		names = append(names, convert(table.properties[1:], func(p property) string { return p.name })...)
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); i >= len(names) {
		return t, false
	}
	t.schema = t.schema.edited(func(table table) table {
		table.properties = keep(table.properties, func(p property) bool { return p.name != names[i] })
		return table
	})
	trimmed := func(row oracle.Row) oracle.Row {
		row = maps.Clone(row)
		delete(row, names[i])
		return row
	}
	copies := map[*reference.Node]*reference.Node{}
	nodes := convert(t.graph.Nodes, func(n *reference.Node) *reference.Node {
		copies[n] = &reference.Node{Labels: n.Labels, Properties: trimmed(n.Properties)}
		return copies[n]
	})
	t.graph = &reference.Graph{Nodes: nodes, Rels: convert(t.graph.Rels, func(r *reference.Rel) *reference.Rel {
		return &reference.Rel{Type: r.Type, From: copies[r.From], To: copies[r.To], Properties: trimmed(r.Properties)}
	})}
	return t, true
}

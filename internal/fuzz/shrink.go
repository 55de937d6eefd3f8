package fuzz

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/reference"
)

// An edit makes a trial smaller. It shares with the original whatever it does not change.
type edit func(*trial)

// shrink edits a trial for as long as it fails, or until a deadline. Editing the query and the data gets much
// further than shrinking the random draws, where most changes give another query altogether. An edit may make the
// query invalid, so fails must accept only the kind of failure that it began with.
func shrink(t trial, deadline time.Time, fails func(trial) bool) trial {
	for progress := true; progress; {
		progress = false
		for _, list := range []func(trial) []edit{queryEdits, graphEdits, schemaEdits} {
			for edits, i := list(t), 0; i < len(edits) && time.Now().Before(deadline); {
				smaller := t
				if edits[i](&smaller); fails(smaller) {
					t, edits, progress = smaller, list(smaller), true
				} else {
					i++
				}
			}
		}
	}
	return t
}

// graphEdits drop runs of nodes or relationships: all of them, then halves, and so on down to single ones.
func graphEdits(t trial) (edits []edit) {
	nodes, rels := t.graph.Nodes, t.graph.Rels
	for run := max(len(nodes), len(rels)); run > 0; run /= 2 {
		for at := 0; at < len(nodes); at += run {
			edits = append(edits, func(t *trial) { t.graph = subgraph(without(nodes, at, run), rels) })
		}
		for at := 0; at < len(rels); at += run {
			edits = append(edits, func(t *trial) { t.graph = subgraph(nodes, without(rels, at, run)) })
		}
	}
	return edits
}

func without[T any](items []T, at, count int) []T {
	return slices.Concat(items[:at], items[min(at+count, len(items)):])
}

// schemaEdits drop a property from every table, or a table or a pair that holds nothing.
func schemaEdits(t trial) (edits []edit) {
	s := t.schema
	names := map[string]bool{}
	for _, table := range slices.Concat(s.nodes, s.rels) {
		for _, c := range table.columns {
			names[c.name] = true
		}
	}
	delete(names, keyColumn)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		edits = append(edits, func(t *trial) { t.dropProperty(name) })
	}
	for i, table := range s.nodes {
		if !slices.ContainsFunc(t.graph.Nodes, func(n *reference.Node) bool { return n.Labels[0] == table.name }) {
			edits = append(edits, func(t *trial) { t.schema.nodes = without(s.nodes, i, 1) })
		}
	}
	for i, table := range s.rels {
		for j, p := range table.pairs {
			if slices.ContainsFunc(t.graph.Rels, func(r *reference.Rel) bool { return r.Type == table.name && pairOf(r) == p }) {
				continue
			}
			edits = append(edits, func(t *trial) {
				t.schema.rels = slices.Clone(s.rels)
				if t.schema.rels[i].pairs = without(table.pairs, j, 1); len(table.pairs) == 1 {
					t.schema.rels = without(s.rels, i, 1)
				}
			})
		}
	}
	return edits
}

func pairOf(r *reference.Rel) pair { return pair{r.From.Labels[0], r.To.Labels[0]} }

func (t *trial) dropProperty(name string) {
	strip := func(table table) table {
		table.columns = filter(table.columns, func(c column) bool { return c.name != name })
		return table
	}
	t.schema = schema{convert(t.schema.nodes, strip), convert(t.schema.rels, strip)}
	rest := func(properties reference.Map) reference.Map {
		properties = maps.Clone(properties)
		delete(properties, name)
		return properties
	}
	copies := map[*reference.Node]*reference.Node{}
	nodes := convert(t.graph.Nodes, func(n *reference.Node) *reference.Node {
		copies[n] = &reference.Node{Labels: n.Labels, Properties: rest(n.Properties)}
		return copies[n]
	})
	t.graph = &reference.Graph{Nodes: nodes, Rels: convert(t.graph.Rels, func(r *reference.Rel) *reference.Rel {
		return &reference.Rel{Type: r.Type, From: copies[r.From], To: copies[r.To], Properties: rest(r.Properties)}
	})}
}

// queryEdits drop a piece of syntax with the word or mark that ties it in, or replace an expression by a part of it.
func queryEdits(t trial) (edits []edit) {
	seen := map[string]bool{}
	add := func(query string) {
		if query = strings.ReplaceAll(strings.TrimSpace(query), "\n\n", "\n"); len(query) < len(t.query) && !seen[query] {
			seen[query] = true
			edits = append(edits, func(t *trial) { t.query = query })
		}
	}
	walk(t.query, func(n ast.Node, span source.Span) {
		before, after := t.query[:span.Start], t.query[span.End:]
		if _, isUnion := n.(*ast.Union); isUnion {
			add(before)
			add(after)
		}
		add(before + strings.TrimPrefix(after, "\n"))
		add(before + strings.TrimPrefix(after, ", "))
		add(before + strings.TrimPrefix(after, " = "))
		for _, lead := range []string{", ", ":", "|", " WHERE ", " ORDER BY ", " SKIP ", " LIMIT ", " ELSE "} {
			add(strings.TrimSuffix(before, lead) + after)
		}
		if _, isExpr := n.(ast.Expr); isExpr {
			for _, child := range children(n) {
				add(before + child.Span(span.File).Text() + after)
			}
			add(before + "1" + after)
			add(before + "true" + after)
		}
	})
	for _, word := range []string{"OPTIONAL ", "DISTINCT ", " DESC"} {
		add(strings.Replace(t.query, word, "", 1))
	}
	return edits
}

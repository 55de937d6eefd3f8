package abi

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Digest identifies all that a kernel may assume of a schema, which is everything but its COPY statements. That is
// more than the kernel binds: it also relies on no other table having a label, a property or a pair that it asks for.
func (s *Schema) Digest() string {
	// Each list is appended to nil, so that an empty one has a single form.
	tables := Schema{Nodes: append([]NodeTable(nil), s.Nodes...), Rels: append([]RelTable(nil), s.Rels...)}
	for i := range tables.Nodes {
		t := &tables.Nodes[i]
		t.Labels, t.Columns = append([]string(nil), t.Labels...), append(Columns(nil), t.Columns...)
	}
	for i := range tables.Rels {
		t := &tables.Rels[i]
		t.Pairs, t.Columns = append([]Pair(nil), t.Pairs...), append(Columns(nil), t.Columns...)
	}
	text, _ := json.Marshal(tables) // plain data
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

// Named returns the bindings with the Name and the Type that this schema gives them. Those stay empty for a fact
// about the whole graph, and for one that the schema lacks.
func (s *Schema) Named(bindings []Binding) []Binding {
	named := slices.Clone(bindings)
	for i := range named {
		named[i].Name, named[i].Type = s.describe(named[i])
	}
	return named
}

func (s *Schema) describe(b Binding) (name, typ string) {
	switch {
	case b.Kind.OfNodes() && within(b.Table, s.Nodes):
		switch table := &s.Nodes[b.Table]; b.Kind {
		case NodeColumn, NodeValid, NodeIndexMask, NodeIndexOffsets, NodeIndexRows:
			return table.Columns.describe(table.Name, b.Index)
		case KeySlots, KeyMask:
			return table.Columns.describe(table.Name, table.Key)
		default:
			return table.Name, "(:" + strings.Join(table.Labels, ":") + ")"
		}
	case b.Kind.OfRels() && within(b.Table, s.Rels):
		switch table := &s.Rels[b.Table]; {
		case slices.Contains([]BindingKind{RelColumn, RelValid, RelIndexMask, RelIndexOffsets, RelIndexRows}, b.Kind):
			return table.Columns.describe(table.Name, b.Index)
		case !b.Kind.OfPair():
			return table.Name, table.multiplicity()
		case within(b.Index, table.Pairs):
			pair := table.Pairs[b.Index]
			return table.Name, fmt.Sprintf("FROM %s TO %s, %s", s.Nodes[pair.From].Name, s.Nodes[pair.To].Name, table.multiplicity())
		}
	}
	return "", ""
}

func (c Columns) describe(table string, index int) (name, typ string) {
	if !within(index, c) {
		return "", ""
	}
	return table + "." + c[index].Name, c[index].Type.String()
}

func (t *RelTable) multiplicity() string {
	count := map[bool]string{false: "MANY", true: "ONE"}
	return count[t.OneSource] + "_" + count[t.OneTarget]
}

func within[T any](index int, items []T) bool { return index >= 0 && index < len(items) }

// OfNodes reports whether a binding's Table is an index into Schema.Nodes.
func (k BindingKind) OfNodes() bool {
	return slices.Contains([]BindingKind{NodeFirst, NodeCount, NodeColumn, NodeValid, NodeDirectory, KeySlots, KeyMask, NodeIndexMask, NodeIndexOffsets, NodeIndexRows}, k)
}

// OfRels reports whether a binding's Table is an index into Schema.Rels.
func (k BindingKind) OfRels() bool {
	return k.OfPair() || slices.Contains([]BindingKind{RelFirst, RelCount, RelColumn, RelValid, RelDirectory, RelIndexMask, RelIndexOffsets, RelIndexRows}, k)
}

// OfPair reports whether a binding's Index is that of a pair.
func (k BindingKind) OfPair() bool { return k == OutOffsets || k == InOffsets }

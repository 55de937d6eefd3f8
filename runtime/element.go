package runtime

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Node is a node whose table is known only at run time.
type Node struct {
	// ID tells the nodes of one loaded Graph apart, and means nothing in another.
	ID     int64
	Labels []string
	// Properties leaves out those that are null.
	Properties map[string]Value
	// graph is the identity of the graph that gave the node, so that another refuses it as a parameter. It is 0 in a
	// node that the caller made.
	graph uint64
}

// Relationship is a relationship whose table is known only at run time.
type Relationship struct {
	// ID is as for a Node. Relationships are numbered apart from nodes.
	ID   int64
	Type string
	// Properties leaves out those that are null.
	Properties map[string]Value
	graph      uint64
}

// Path is a walk through a graph.
type Path struct {
	Start Node
	Steps []Step
}

// Step follows one relationship to the next node of a [Path].
type Step struct {
	Relationship Relationship
	// Forward is set if the relationship points at Node.
	Forward bool
	Node    Node
}

// labelsOf returns those of a node's table, and then those in its columns.
func labelsOf(table *abi.NodeTable, properties map[string]Value) []string {
	labels := slices.Clone(table.Labels)
	add := func(label string) {
		if label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	for _, column := range table.LabelColumns {
		cell := properties[column]
		items := []Value{cell}
		if cell.Kind() == KindList {
			items = cell.List()
		}
		for _, item := range items {
			if item.Kind() == KindString {
				add(item.Text())
			} else if item.Kind() == KindBool && item.Bool() {
				add(abi.FlagLabel(column))
			}
		}
	}
	return labels
}

func typeOf(table *abi.RelTable, properties map[string]Value) string {
	if cell := properties[table.TypeColumn]; table.TypeColumn != "" && cell.Kind() == KindString && cell.Text() != "" {
		return cell.Text()
	}
	return table.Name
}

// Equal is as [Value.Equal].
func (n Node) Equal(m Node) bool {
	return n.ID == m.ID && slices.Equal(n.Labels, m.Labels) && maps.EqualFunc(n.Properties, m.Properties, Value.Equal)
}

// Equal is as [Value.Equal].
func (r Relationship) Equal(s Relationship) bool {
	return r.ID == s.ID && r.Type == s.Type && maps.EqualFunc(r.Properties, s.Properties, Value.Equal)
}

// Equal is as [Value.Equal].
func (p Path) Equal(q Path) bool {
	return p.Start.Equal(q.Start) && slices.EqualFunc(p.Steps, q.Steps, func(a, b Step) bool {
		return a.Forward == b.Forward && a.Relationship.Equal(b.Relationship) && a.Node.Equal(b.Node)
	})
}

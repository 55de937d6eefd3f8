package runtime

import (
	"maps"
	"slices"
)

// Node is a node whose table is known only at run time.
type Node struct {
	// ID tells the nodes of one loaded Graph apart, and means nothing in another. It is all that a parameter uses.
	ID     int64
	Labels []string
	// Properties leaves out those that are null.
	Properties map[string]Value
}

// Relationship is a relationship whose table is known only at run time.
type Relationship struct {
	// ID is as for a Node. Relationships are numbered apart from nodes.
	ID   int64
	Type string
	// Properties leaves out those that are null.
	Properties map[string]Value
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

func (n Node) equal(m Node) bool {
	return n.ID == m.ID && slices.Equal(n.Labels, m.Labels) && maps.EqualFunc(n.Properties, m.Properties, Value.Equal)
}

func (r Relationship) equal(s Relationship) bool {
	return r.ID == s.ID && r.Type == s.Type && maps.EqualFunc(r.Properties, s.Properties, Value.Equal)
}

func (p Path) equal(q Path) bool {
	return p.Start.equal(q.Start) && slices.EqualFunc(p.Steps, q.Steps, func(a, b Step) bool {
		return a.Forward == b.Forward && a.Relationship.equal(b.Relationship) && a.Node.equal(b.Node)
	})
}

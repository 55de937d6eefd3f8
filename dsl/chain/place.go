package chain

import "slices"

// FilterAt joins the filters of a place. Place i is the node before edge step i.
func (w *Walk) FilterAt(place int) (filter Filter) {
	for _, node := range w.Nodes[place] {
		filter = append(filter, node.Filter...)
	}
	return filter
}

// CountsArrivals reports whether a test at a place depends on which other nodes arrive there.
func (w *Walk) CountsArrivals(place int) bool {
	return slices.ContainsFunc(w.FilterAt(place), func(test Test) bool {
		_, ok := test.Predicate.(Duplicated)
		return ok
	})
}

// Symmetric reports whether the result depends only on the complete matches, and not on the end that they start from.
func (w *Walk) Symmetric() bool {
	for place := range w.Nodes {
		if w.CountsArrivals(place) {
			return false
		}
	}
	return !slices.ContainsFunc(w.Edges, func(e *Edge) bool { return e.NodeLabel != nil || e.NumbersEdges() })
}

// NumbersEdges reports whether the step needs to know at which of its moves an edge is taken.
func (e *Edge) NumbersEdges() bool {
	return e.EdgeLabel != nil || e.OutputMin != nil || e.OutputMax != nil
}

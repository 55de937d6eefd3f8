package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// traversal finds the matches of a walk without listing them. Place i is the node before edge step i.
//
// A state is a node with the values that a later comparison needs. The forward pass finds the states that each place
// can have, and the backward pass those of them from which the walk can be finished. Each set is made on first use.
type traversal struct {
	*chainer
	*chain.Walk
	in view
	// places and rels hold the tables that each place and each edge step can use.
	places, rels [][]int
	slots        []slot
	sets         map[setKey]*typed.Set
	// plain is made by uncompared.
	plain *traversal
}

type setKey struct {
	role string
	step int
}

func (t *chainer) newTraversal(g view, w *chain.Walk) *traversal {
	tr := &traversal{chainer: t, Walk: w, in: g, slots: slotsOf(w), sets: map[setKey]*typed.Set{}}
	tr.chooseTables()
	return tr
}

func (tr *traversal) cached(role string, step int, build func() *typed.Set) *typed.Set {
	key := setKey{role, step}
	if tr.sets[key] == nil {
		tr.sets[key] = build()
	}
	return tr.sets[key]
}

// uncompared returns a traversal whose forward pass, through a position, ignores `where`. That clause judges whole
// walks, so it has no say in which nodes enter a step.
func (tr *traversal) uncompared(through chain.Position) *traversal {
	if !slices.ContainsFunc(tr.Where, func(c chain.Comparison) bool { return max(c.Left.Position, c.Right.Position) <= through }) {
		return tr
	}
	if tr.plain == nil {
		walk := *tr.Walk
		walk.Where = nil
		tr.plain = &traversal{chainer: tr.chainer, Walk: &walk, in: tr.in, places: tr.places, rels: tr.rels, sets: map[setKey]*typed.Set{}}
	}
	return tr.plain
}

func (tr *traversal) last() int { return len(tr.Edges) }

// filterAt joins the filters of a place.
func (tr *traversal) filterAt(place int) (filter chain.Filter) {
	for _, node := range tr.Nodes[place] {
		filter = append(filter, node.Filter...)
	}
	return filter
}

// countsArrivals reports whether a test at a place depends on which other nodes arrive there.
func (tr *traversal) countsArrivals(place int) bool {
	return slices.ContainsFunc(tr.filterAt(place), func(test chain.Test) bool {
		_, ok := test.Predicate.(chain.Duplicated)
		return ok
	})
}

// symmetric reports whether the result depends only on the complete matches, and not on the end that they start from.
func (tr *traversal) symmetric() bool {
	for place := range tr.Nodes {
		if tr.countsArrivals(place) {
			return false
		}
	}
	return !slices.ContainsFunc(tr.Edges, func(e *chain.Edge) bool { return e.NodeLabel != nil || numbersEdges(e) })
}

func numbersEdges(e *chain.Edge) bool {
	return e.EdgeLabel != nil || e.OutputMin != nil || e.OutputMax != nil
}

func (tr *traversal) seeded(place int) bool {
	return slices.ContainsFunc(tr.filterAt(place), func(test chain.Test) bool { return tr.onKey(tr.in.nodes, test, tr.places[place]) })
}

// chooseTables narrows the tables as the passes narrow the states, and reports a step that can never be taken.
func (tr *traversal) chooseTables() {
	nodes := tr.in.nodes
	for place := range tr.Nodes {
		tables := tr.tablesFor(nodes, tr.filterAt(place), nodes.tables)
		if tr.countsArrivals(place) {
			tables = nodes.tables
		}
		tr.places = append(tr.places, tables)
	}
	for i, e := range tr.Edges {
		tr.rels = append(tr.rels, tr.tablesFor(tr.in.rels, e.Match, tr.in.rels.tables))
		tr.tablesFor(nodes, e.Source, nodes.tables)
		tr.tablesFor(nodes, e.Destination, nodes.tables)
		lefts, rels, rights := tr.fitStep(i)
		if len(lefts) == 0 && !tr.lenient && len(tr.rels[i]) > 0 && len(tr.places[i]) > 0 && len(tr.places[i+1]) > 0 {
			tr.reportImpossible(tr.pattern(i), tr.places[i], tr.places[i+1], len(tr.rels[i]) < len(tr.schema.Rels))
			continue
		}
		tr.rels[i], tr.places[i+1] = rels, rights
	}
	for i := tr.last() - 1; i >= 0 && tr.symmetric(); i-- {
		tr.places[i], tr.rels[i], _ = tr.fitStep(i)
	}
}

// pattern describes an edge step to fit. An upper bound of 0 is a way to match nothing, and no mistake.
func (tr *traversal) pattern(i int) *typed.RelPattern {
	e := tr.Edges[i]
	rel := relOver(e.Span, e.Direction, tr.rels[i])
	if e.Single() {
		return rel
	}
	const longest = 1 << 30
	rel.Range = &typed.Range{Min: int(min(e.Min, longest)), Max: typed.Unbounded}
	if e.Max != nil {
		if most, written := e.Max.Data.(int64); written && most > 0 {
			rel.Range.Max = int(min(most, longest))
		}
	}
	if e.Stays {
		rel.Range.Min = 0
	}
	return rel
}

func (tr *traversal) fitStep(i int) (lefts, rels, rights []int) {
	return tr.fit(tr.pattern(i), tr.places[i], tr.places[i+1])
}

package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// CheckedWalk is a walk with the tables that its steps can use. Place i is the node before edge step i.
type CheckedWalk struct {
	*chain.Walk
	// Places and Rels hold the tables of each place and of each edge step.
	Places, Rels [][]int

	checker    *ChainChecker
	nodeTables []int
}

// CheckWalk finds the tables of a walk over some nodes and relationships.
func (t *ChainChecker) CheckWalk(walk *chain.Walk, nodes, rels Elements) CheckedWalk {
	w := CheckedWalk{Walk: walk, checker: t, nodeTables: nodes.Tables}
	w.chooseTables(nodes, rels)
	return w
}

// WithinLimit reports whether a walk has few enough steps. If not, the query fails.
func (t *ChainChecker) WithinLimit(walk *chain.Walk) bool {
	if len(walk.Edges) > maxRels {
		t.exceed(errTooMany(walk.Span, "a chain has", maxRels, "edge steps"))
		return false
	}
	return true
}

// chooseTables narrows the tables as the passes narrow the states, and reports a step that can never be taken.
func (w *CheckedWalk) chooseTables(nodes, edges Elements) {
	t := w.checker
	for place := range w.Nodes {
		tables := t.TablesFor(nodes, w.FilterAt(place), nodes.Tables)
		if w.CountsArrivals(place) {
			tables = nodes.Tables
		}
		w.Places = append(w.Places, tables)
	}
	for i, e := range w.Edges {
		required := !e.Stays // a walk of zero hops meets none of the step's filters
		w.Rels = append(w.Rels, t.narrow(edges, e.Match, edges.Tables, required))
		t.narrow(nodes, e.Source, nodes.Tables, required)
		t.narrow(nodes, e.Destination, nodes.Tables, required)
		lefts, rels, rights := w.fitStep(i)
		if len(lefts) == 0 && !t.lenient && len(w.Rels[i]) > 0 && len(w.Places[i]) > 0 && len(w.Places[i+1]) > 0 {
			t.reportImpossible(w.Pattern(i), w.Places[i], w.Places[i+1], len(w.Rels[i]) < len(t.schema.Rels))
			continue
		}
		w.Rels[i], w.Places[i+1] = rels, rights
	}
	for i := len(w.Edges) - 1; i >= 0 && w.Symmetric(); i-- {
		w.Places[i], w.Rels[i], _ = w.fitStep(i)
	}
}

// Pattern describes an edge step, without its variables. An upper bound of 0 is a way to match nothing, and no mistake.
func (w *CheckedWalk) Pattern(i int) *typed.RelPattern {
	e := w.Edges[i]
	rel := relOver(e.Span, e.Direction, w.Rels[i])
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

func (w *CheckedWalk) fitStep(i int) (lefts, rels, rights []int) {
	return w.checker.fit(w.Pattern(i), w.Places[i], w.Places[i+1])
}

// Between returns the tables that the nodes within a range can be in.
func (w *CheckedWalk) Between(step int) []int {
	return intersect(w.nodeTables, w.checker.reach(hopsOf(w.checker.schema, w.Pattern(step)), w.Places[step], 0, typed.Unbounded))
}

// FitMove describes one move, without its variables, and narrows its tables and those of its ends to what can match.
func (t *ChainChecker) FitMove(at source.Span, direction chain.Direction, from, rels, to []int) (rel *typed.RelPattern, lefts, rights []int) {
	rel = relOver(at, direction, rels)
	lefts, rel.Tables, rights = t.fit(rel, from, to)
	return rel, lefts, rights
}

var arrows = map[chain.Direction]typed.Direction{
	chain.Forward: typed.Rightward, chain.Reverse: typed.Leftward, chain.Undirected: typed.Either,
}

// relOver is a pattern that is good enough for fit, which compares its ends.
func relOver(at source.Span, direction chain.Direction, tables []int) *typed.RelPattern {
	return &typed.RelPattern{Span: at, Left: &typed.Var{}, Right: &typed.Var{}, Direction: arrows[direction], Tables: tables}
}

package chains

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// arrivals gives the rows that come to a place, before its filters. A state may have several.
func (tr *traversal) arrivals(place int) *walker {
	if place == 0 {
		w := tr.newWalker(0)
		tr.lookUpNodes(w.flow, tr.in.nodes, nil, tr.Places[0])
		return w
	}
	step := place - 1
	e := tr.Edges[step]
	if e.Single() {
		w := tr.states(step)
		tr.step(w, step, tr.Places[place])
		return w
	}
	w := tr.readStates(step, tr.reached(step))
	if !e.Stays {
		w.require(w.count(), typed.OpEqual, w.Int(e.Min))
	}
	return w
}

// step makes one move of an edge step, to a node of some tables.
func (tr *traversal) step(w *walker, step int, ends []int) {
	e, nodes, rels := tr.Edges[step], tr.in.nodes, tr.in.rels
	w.At = e.Span
	w.Where(tr.conditions(nodes, e.Source, w.element, nil)...)
	w.move(e.Direction, tr.Rels[step], ends)
	w.Where(rels.holds(w.At, w.rel)...)
	w.Where(tr.conditions(rels, e.Match, w.rel, nil)...)
	if !tr.in.closed {
		w.Where(nodes.holds(w.At, w.element)...)
	}
	w.Where(tr.conditions(nodes, e.Destination, w.element, nil)...)
	tr.visit(w, chain.Position(2*step+1), w.rel)
}

// admit applies the filters of the first steps of a place.
func (tr *traversal) admit(w *walker, place, steps int) {
	for i, node := range tr.Nodes[place][:steps] {
		w.Where(tr.conditions(tr.in.nodes, node.Filter, w.element, func() *flow {
			plain := tr.uncompared(chain.Position(2*place - 1))
			entering := plain.arrivals(place)
			plain.admit(entering, place, i)
			return entering.flow
		})...)
	}
}

// enter turns arrivals into states.
func (tr *traversal) enter(w *walker, place int) *walker {
	tr.admit(w, place, len(tr.Nodes[place]))
	tr.visit(w, chain.Position(2*place), w.element)
	return w
}

// states gives the forward pass's states at a place. Only after a single move do they need a set of their own.
func (tr *traversal) states(place int) *walker {
	switch {
	case place == 0 && !tr.CountsArrivals(0):
		w := tr.newWalker(0)
		rest := tr.lookUpNodes(w.flow, tr.in.nodes, tr.FilterAt(0), tr.Places[0])
		w.Where(tr.conditions(tr.in.nodes, rest, w.element, nil)...)
		tr.visit(w, 0, w.element)
		return w
	case place > 0 && tr.Edges[place-1].Single():
		return tr.readStates(place, tr.forward(place))
	default:
		return tr.enter(tr.arrivals(place), place)
	}
}

func (tr *traversal) forward(place int) *typed.Set {
	return tr.cached("forward", place, func() *typed.Set {
		var w *walker
		if place == 0 {
			w = tr.states(0)
		} else {
			w = tr.enter(tr.arrivals(place), place)
		}
		return tr.stateSet("forward", place, nil, w.Branch(tr.state(w, place)...))
	})
}

// backward is the states at a place that lie on a complete match. It goes forward again from the states, and not back
// from the next place, so that it touches no more than the forward pass did.
func (tr *traversal) backward(place int) *typed.Set {
	if place == tr.last() {
		return tr.forward(place)
	}
	return tr.cached("backward", place, func() *typed.Set {
		w := tr.states(place)
		origin := tr.state(w, place)
		w.count, w.depth = func() *typed.Expr { return w.Int(0) }, func() *typed.Expr { return w.Int(0) }
		tr.stepOnward(w, place)
		branches := []typed.Branch{w.Branch(origin...)}
		if tr.Edges[place].Stays {
			w = tr.states(place)
			origin = tr.state(w, place)
			branches = append(branches, tr.finish(w, place+1).Branch(origin...))
		}
		return tr.stateSet("backward", place, nil, branches...)
	})
}

// finish keeps the arrivals at a place from which the walk can be completed.
func (tr *traversal) finish(w *walker, place int) *walker {
	if tr.enter(w, place); place < tr.last() {
		w.Where(typed.InSet(w.At, tr.backward(place), tr.state(w, place)...))
	}
	return w
}

// stepOnward makes those moves of an edge step that lie on a complete match.
func (tr *traversal) stepOnward(w *walker, step int) {
	if tr.Edges[step].Single() {
		tr.step(w, step, tr.Places[step+1])
		tr.finish(w, step+1)
	} else {
		tr.stepInRange(w, step)
		tr.retrace(w, step)
		tr.requireLive(w, step)
	}
}

// kept gives the moves of an edge step that lie on a complete match. The walker's depth is the number of the move.
func (tr *traversal) kept(step int) (w *walker) {
	switch {
	case !tr.Edges[step].Single():
		w = tr.readStates(step, tr.reached(step))
	case step > 0:
		w = tr.readStates(step, tr.backward(step))
	default:
		w = tr.states(0)
	}
	if tr.stepOnward(w, step); tr.Edges[step].Single() {
		w.depth = func() *typed.Expr { return w.Int(1) }
	}
	return w
}

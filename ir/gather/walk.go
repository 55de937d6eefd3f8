package gather

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A walk is some moves in a row, each of which is any of moves.
type walk struct {
	moves   []Move
	longest Bound
	// stays is set if it may end where it starts.
	stays bool
	// Each node that it arrives at passes via, and the last one end too.
	via, end tests
}

// movesAlong returns a move for each way in which some arms lead, from near over rel.
func (a *analysis) movesAlong(arms logical.Arms, conds []*typed.Expr, near, rel *typed.Var) (moves []Move) {
	for _, arm := range arms {
		moves = append(moves, Move{Backward: arm.Backward, tests: a.testsOn(conds, near, rel, nil)})
	}
	return moves
}

// add returns where a move from an origin arrives, and adds it to the frontier unless that has it.
func (o origin) add(m Move) Arrivals {
	m.tests = o.passing.with(slices.DeleteFunc(slices.Clone(m.tests), o.tests.has)...)
	i := slices.IndexFunc(o.Moves, func(old Move) bool { return old.Backward == m.Backward && old.tests.key() == m.tests.key() })
	if i < 0 {
		i, o.Moves = len(o.Moves), append(o.Moves, m)
	}
	return Arrivals{o.Frontier, i}
}

// leave makes moves from all origins.
func (os origins) leave(moves []Move) (all []Arrivals) {
	for _, o := range os {
		for _, m := range moves {
			all = withArrivals(all, o.add(m))
		}
	}
	return all
}

// frontier adds f, or returns an earlier one that is the same.
func (a *analysis) frontier(f *Frontier) origin {
	description := fmt.Sprintf("%s %q %q %s", a.source(f), f.tests.key(), f.Moves, f.Longest)
	if a.known[description] == nil {
		a.known[description], a.Frontiers = f, append(a.Frontiers, f)
	}
	return origin{Frontier: a.known[description]}
}

// travel gathers all walks from some origins. It returns the origins of their last nodes, and of all their nodes.
func (a *analysis) travel(from origins, w walk) (ends, all origins) {
	if all = from; w.stays {
		ends = from.where(w.end)
	}
	if w.longest.Most == 0 {
		return ends, all
	}
	arrivals := from.leave(w.moves)
	if len(arrivals) == 0 {
		return ends, all
	}
	if w.longest.Most != 1 {
		layers := &Frontier{From: arrivals, Longest: w.longest, tests: w.via}
		for _, own := range (origins{{Frontier: layers}}).leave(w.moves) {
			layers.Again = append(layers.Again, own.Move)
		}
		between := origins{a.frontier(layers)}
		if all = all.with(between...); w.longest == unbounded {
			return ends.with(between.where(w.end)...), all
		}
		arrivals = withArrivals(arrivals, between.leave(w.moves)...)
	}
	// The last layer is often the largest, so it is a frontier of its own, with the tests of the end.
	last := a.frontier(&Frontier{From: arrivals, tests: w.via.with(w.end...)})
	return ends.with(last), all.with(last)
}

// among returns the origins of a variable that a condition holds to be in a set, all of which has been gathered.
func (a *analysis) among(conds []*typed.Expr, v *typed.Var) (found origins, ok bool) {
	for _, cond := range conds {
		if cond.Op == typed.OpInSet && logical.IsVar(cond.Args[0], v) {
			return a.columnsOf(cond.Set)[0], true
		}
	}
	found, ok = a.retraced[v]
	return found, ok
}

// recursion gathers for a set that grows by one move from the node in its first column, and adds to its columns' origins.
func (a *analysis) recursion(set *logical.Set, columns []origins) {
	var conds []*typed.Expr
	var edges []logical.PatternEdge
	ops := set.Again.Ops()
	for _, op := range ops {
		if a.noteDefinitions(op); isMatch(op) {
			edges = append(edges, op.(*logical.Match).Edges...)
		}
		conds = append(conds, conditionsOf(op)...)
	}
	if len(edges) != 1 || edges[0].Left != set.Row[0] {
		panic("gather: a recursion is not one move from its first column")
	}
	e, extent := edges[0], set.Set.Again.Extent
	conds = conjuncts(conds...)
	all, gathered := a.among(conds, e.Rel)
	if all = all.with(columns[0]...); !gathered {
		w := walk{moves: a.movesAlong(e.Arms, conds, e.Left, e.Rel), longest: unbounded, via: a.testsOn(conds, e.Right, nil, nil)}
		for i := range w.moves {
			w.moves[i].tests = w.moves[i].tests.with(a.testsOn(conds, e.Left, nil, nil)...)
		}
		if extent != nil {
			w.longest, w.end = unbounded.within(extent.Moves, 1), a.testsOn(conjuncts(extent.Where...), extent.End, nil, nil)
		}
		_, all = a.travel(columns[0], w)
	}
	if extent != nil {
		for _, rel := range extent.Retraced {
			a.retraced[rel] = all
		}
	}
	// The move is gathered for all rounds. What is left is the subqueries of its conditions.
	a.retraced[e.Rel] = all
	s := new(scope)
	s.define(all, set.Row...)
	for i, os := range a.branch(*set.Again, s) {
		columns[i] = columns[i].with(os...)
	}
}

package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Within a range, a state also has a count of moves, which stops at the lower bound. Among the walks that reach a
// state, the shortest can go on in every way that the others can. So a set keeps only the least depth, which is that of
// the earliest round, and the upper bound adds no states: a move lies on a match if the depth of its arrival and the
// least number of moves from there to an end are within the bound together.

// between returns the tables that the nodes within a range can be in.
func (tr *traversal) between(step int) []int {
	return intersect(tr.in.nodes.tables, tr.reach(hopsOf(tr.schema, tr.pattern(step)), tr.places[step], 0, typed.Unbounded))
}

// recur lets a set of the states within a range grow by the row that next gives for each of its rows.
func (tr *traversal) recur(step int, name, measure string, start typed.Branch, next func(w *walker) []*typed.Expr) *typed.Set {
	w := tr.newWalker(step)
	tables := slices.Compact(slices.Sorted(slices.Values(slices.Concat(tr.between(step), start.Values[0].Type.Tables))))
	row := []*typed.Var{tr.newVar(w.at, "node", abi.Type{Kind: abi.Node, Tables: tables})}
	for _, value := range start.Values[1:] {
		row = append(row, tr.newVar(w.at, "", value.Type))
	}
	values := next(tr.resume(w, step, row))
	set := tr.stateSet(name, step, []string{"count", measure}, start) // only now, after the sets that next has used
	set.Columns[0].Type, set.Again = row[0].Type, &typed.Recursion{Row: row, Branch: w.branch(values...)}
	return set
}

// reached is the forward pass through a range.
func (tr *traversal) reached(step int) *typed.Set {
	return tr.cached("reached", step, func() *typed.Set {
		seeds := tr.states(step)
		return tr.recur(step, "reached", "depth", seeds.branch(tr.state(seeds, step, seeds.int(0), seeds.int(0))...), func(w *walker) []*typed.Expr {
			tr.stepInRange(w, step)
			return tr.state(w, step, w.count(), w.depth())
		})
	})
}

func (tr *traversal) stepInRange(w *walker, step int) {
	e, count, depth := tr.Edges[step], w.count, w.depth
	if e.Max != nil {
		w.require(depth(), typed.OpLess, tr.bound(e.Max))
	}
	tr.step(w, step, tr.between(step))
	w.count = func() *typed.Expr { return countAfter(w, e, count) }
	w.depth = func() *typed.Expr { return w.plusOne(depth()) }
}

func countAfter(w *walker, e *chain.Edge, count term) *typed.Expr {
	if e.Min == 1 {
		return w.int(1)
	}
	return w.cases(w.at, w.compare(typed.OpLess, w.at, count(), w.int(e.Min)), w.plusOne(count()), count())
}

func (t *chainer) bound(v *chain.Value) *typed.Expr { return t.need(t.literal(v), abi.Int64) }

// requireLive keeps the arrivals within a range that lie on a complete match.
func (tr *traversal) requireLive(w *walker, step int) {
	e, end := tr.Edges[step], step+1
	compared := slices.ContainsFunc(tr.Where, func(c chain.Comparison) bool { return int(max(c.Left.Position, c.Right.Position)) == 2*end })
	switch {
	case end == tr.last() && e.Min == 1 && len(tr.filterAt(end)) == 0 && !compared: // every arrival is an end
	case e.Max == nil:
		w.where(inSet(w.at, tr.live(step), tr.state(w, step, w.count())...))
	default:
		tr.requireWithin(w, step, tr.live(step), w.count())
	}
}

// requireWithin keeps the states that a set of the other pass has, at a distance that the upper bound leaves room for.
func (tr *traversal) requireWithin(w *walker, step int, other *typed.Set, count *typed.Expr) {
	distance := setValue(w.at, other, other.Keys, tr.state(w, step, count)...)
	w.require(tr.operate(w.at, "+", w.depth(), distance), typed.OpLessEqual, tr.bound(tr.Edges[step].Max))
}

// live is the backward pass through a range: the arrivals from which it can be finished, with the moves that remain.
func (tr *traversal) live(step int) *typed.Set {
	return tr.cached("live", step, func() *typed.Set {
		e, ends := tr.Edges[step], tr.readStates(step, tr.reached(step))
		ends.require(ends.count(), typed.OpEqual, ends.int(e.Min))
		state := tr.state(ends, step, ends.int(e.Min), ends.int(0))
		return tr.recur(step, "live", "remaining", tr.finish(ends, step+1).branch(state...), func(w *walker) []*typed.Expr {
			count, remaining := countBefore(w, e), w.depth
			w.move(e.Direction.Opposite(), tr.rels[step], tr.between(step))
			w.depth = func() *typed.Expr { return w.plusOne(remaining()) }
			if e.Max == nil {
				w.where(inSet(w.at, tr.reached(step), tr.state(w, step, count())...))
			} else {
				tr.requireWithin(w, step, tr.reached(step), count())
			}
			w.where(tr.in.rels.holds(w.at, w.rel)...)
			w.where(tr.conditions(tr.in.rels, e.Match, w.rel, nil)...)
			w.where(tr.conditions(tr.in.nodes, e.Source, w.element, nil)...)
			return tr.state(w, step, count(), w.depth())
		})
	})
}

// countBefore repeats a row for each count above zero that one more move would turn into the walker's.
func countBefore(w *walker, e *chain.Edge) term {
	if e.Min == 1 {
		return w.count
	}
	after := w.count
	back := w.unwind("back", operation(typed.OpList, w.at, abi.ListOf(abi.Of(abi.Int64)), w.int(0), w.int(1)))
	before := w.term(w.let("count", w.operate(w.at, "-", after(), w.use(back))))
	w.require(before(), typed.OpGreater, w.int(0))
	w.require(countAfter(w, e, before), typed.OpEqual, after())
	return before
}

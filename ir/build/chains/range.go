package chains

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

// recur lets a set of the states within a range grow by the row that next gives for each of its rows.
func (tr *traversal) recur(step int, name, measure string, start typed.Branch, next func(w *walker) []*typed.Expr) *typed.Set {
	w := tr.newWalker(step)
	tables := slices.Compact(slices.Sorted(slices.Values(slices.Concat(tr.Between(step), start.Values[0].Type.Tables))))
	row := []*typed.Var{tr.NewVar(w.At, "node", abi.Type{Kind: abi.Node, Tables: tables})}
	for _, value := range start.Values[1:] {
		row = append(row, tr.NewVar(w.At, "", value.Type))
	}
	values := next(tr.resume(w, step, row))
	set := tr.stateSet(name, step, []string{"count", measure}, start) // only now, after the sets that next has used
	set.Columns[0].Type, set.Again = row[0].Type, &typed.Recursion{Row: row, Branch: w.Branch(values...)}
	return set
}

// reached is the forward pass through a range.
func (tr *traversal) reached(step int) *typed.Set {
	return tr.cached("reached", step, func() *typed.Set {
		seeds := tr.states(step)
		set := tr.recur(step, "reached", "depth", seeds.Branch(tr.state(seeds, step, seeds.Int(0), seeds.Int(0))...), func(w *walker) []*typed.Expr {
			tr.stepInRange(w, step)
			return tr.state(w, step, w.count(), w.depth())
		})
		if tr.IsPartitioned() {
			set.Again.Extent = tr.extent(step)
		}
		return set
	})
}

func (tr *traversal) extent(step int) *typed.Extent {
	e, extent := tr.Edges[step], new(typed.Extent)
	if e.Max != nil {
		extent.Moves = tr.Bound(e.Max)
	}
	if !tr.CountsArrivals(step + 1) {
		extent.End = tr.NewVar(e.Span, "", abi.Type{Kind: abi.Node, Tables: tr.Places[step+1]})
		extent.Where = tr.conditions(tr.in.nodes, tr.FilterAt(step+1), extent.End, nil)
	}
	return extent
}

// retrace notes that the walker's last move is one of those of the forward pass through a range.
func (tr *traversal) retrace(w *walker, step int) {
	if tr.IsPartitioned() {
		extent := tr.reached(step).Again.Extent
		extent.Retraced = append(extent.Retraced, w.rel)
	}
}

func (tr *traversal) stepInRange(w *walker, step int) {
	e, count, depth := tr.Edges[step], w.count, w.depth
	if e.Max != nil {
		w.require(depth(), typed.OpLess, tr.Bound(e.Max))
	}
	tr.step(w, step, tr.Between(step))
	w.count = func() *typed.Expr { return countAfter(w, e, count) }
	w.depth = func() *typed.Expr { return w.plusOne(depth()) }
}

func countAfter(w *walker, e *chain.Edge, count typed.Term) *typed.Expr {
	if e.Min == 1 {
		return w.Int(1)
	}
	return w.Cases(w.At, w.Compare(typed.OpLess, w.At, count(), w.Int(e.Min)), w.plusOne(count()), count())
}

// requireLive keeps the arrivals within a range that lie on a complete match.
func (tr *traversal) requireLive(w *walker, step int) {
	e, end := tr.Edges[step], step+1
	compared := slices.ContainsFunc(tr.Where, func(c chain.Comparison) bool { return int(max(c.Left.Position, c.Right.Position)) == 2*end })
	switch {
	case end == tr.last() && e.Min == 1 && len(tr.FilterAt(end)) == 0 && !compared: // every arrival is an end
	case e.Max == nil:
		w.Where(typed.InSet(w.At, tr.live(step), tr.state(w, step, w.count())...))
	default:
		tr.requireWithin(w, step, tr.live(step), w.count())
	}
}

// requireWithin keeps the states that a set of the other pass has, at a distance that the upper bound leaves room for.
func (tr *traversal) requireWithin(w *walker, step int, other *typed.Set, count *typed.Expr) {
	distance := typed.SetValue(w.At, other, other.Keys, tr.state(w, step, count)...)
	w.require(tr.Operate(w.At, "+", w.depth(), distance), typed.OpLessEqual, tr.Bound(tr.Edges[step].Max))
}

// live is the backward pass through a range: the arrivals from which it can be finished, with the moves that remain.
func (tr *traversal) live(step int) *typed.Set {
	return tr.cached("live", step, func() *typed.Set {
		e, ends := tr.Edges[step], tr.readStates(step, tr.reached(step))
		ends.require(ends.count(), typed.OpEqual, ends.Int(e.Min))
		state := tr.state(ends, step, ends.Int(e.Min), ends.Int(0))
		return tr.recur(step, "live", "remaining", tr.finish(ends, step+1).Branch(state...), func(w *walker) []*typed.Expr {
			count, remaining := countBefore(w, e), w.depth
			w.move(e.Direction.Opposite(), tr.Rels[step], tr.Between(step))
			tr.retrace(w, step)
			w.depth = func() *typed.Expr { return w.plusOne(remaining()) }
			if e.Max == nil {
				w.Where(typed.InSet(w.At, tr.reached(step), tr.state(w, step, count())...))
			} else {
				tr.requireWithin(w, step, tr.reached(step), count())
			}
			w.Where(tr.in.rels.holds(w.At, w.rel)...)
			w.Where(tr.conditions(tr.in.rels, e.Match, w.rel, nil)...)
			w.Where(tr.conditions(tr.in.nodes, e.Source, w.element, nil)...)
			return tr.state(w, step, count(), w.depth())
		})
	})
}

// countBefore repeats a row for each count above zero that one more move would turn into the walker's.
func countBefore(w *walker, e *chain.Edge) typed.Term {
	if e.Min == 1 {
		return w.count
	}
	after := w.count
	back := w.Unwind("back", typed.Operation(typed.OpList, w.At, abi.ListOf(abi.Of(abi.Int64)), w.Int(0), w.Int(1)))
	before := w.Term(w.Let("count", w.Operate(w.At, "-", after(), w.Use(back))))
	w.require(before(), typed.OpGreater, w.Int(0))
	w.require(countAfter(w, e, before), typed.OpEqual, after())
	return before
}

package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// slot is a value that travels with a walk, from its position until the last one that it is compared at.
type slot struct {
	chain.StepColumn
	until chain.Position
}

func (s slot) is(column chain.StepColumn) bool {
	return s.Position == column.Position && s.Column.Text == column.Column.Text
}

func slotsOf(w *chain.Walk) (slots []slot) {
	for _, c := range w.Where {
		early, late := c.Left, c.Right
		if early.Position > late.Position {
			early, late = late, early
		}
		if i := slices.IndexFunc(slots, func(s slot) bool { return s.is(early) }); i >= 0 {
			slots[i].until = max(slots[i].until, late.Position)
		} else if early.Position < late.Position {
			slots = append(slots, slot{early, late.Position})
		}
	}
	return slots
}

// walker is a flow whose rows are states.
type walker struct {
	*flow
	// carried has the value of each slot that has been passed.
	carried []typed.Term
	// count and depth are set within a range. Count is the number of moves so far, but at most the lower bound, and
	// depth the least number with which the node is reached at that count.
	count, depth typed.Term
}

// newWalker takes its place in the source from the step after a place, or else the one before.
func (tr *traversal) newWalker(place int) *walker {
	at := tr.Span
	if tr.last() > 0 {
		at = tr.Edges[min(place, tr.last()-1)].Span
	}
	return &walker{flow: tr.newFlow(at), carried: make([]typed.Term, len(tr.slots))}
}

// slotsAfter lists the slots that a walk carries when it leaves a place.
func (tr *traversal) slotsAfter(place int) (open []int) {
	for i, s := range tr.slots {
		if position := chain.Position(2 * place); s.Position <= position && position < s.until {
			open = append(open, i)
		}
	}
	return open
}

// state gives the key of a walker's row in a set of the states at a place, followed by more values.
func (tr *traversal) state(w *walker, place int, more ...*typed.Expr) []*typed.Expr {
	values := []*typed.Expr{w.Use(w.element)}
	for _, i := range tr.slotsAfter(place) {
		values = append(values, w.carried[i]())
	}
	return append(values, more...)
}

// stateSet adds a set whose rows are what state gives. Of the further columns, all but the last belong to the key.
func (tr *traversal) stateSet(name string, place int, more []string, branches ...typed.Branch) *typed.Set {
	columns := []string{"node"}
	for _, i := range tr.slotsAfter(place) {
		columns = append(columns, tr.slots[i].Column.Text)
	}
	return tr.NewSet(tr.newWalker(place).At, name, append(columns, more...), len(columns)+max(len(more)-1, 0), branches...)
}

// resume makes a walker of the columns of a set of states.
func (tr *traversal) resume(w *walker, place int, columns []*typed.Var) *walker {
	w.element, columns = columns[0], columns[1:]
	for _, i := range tr.slotsAfter(place) {
		w.carried[i], columns = w.Term(columns[0]), columns[1:]
	}
	if len(columns) > 0 {
		w.count, w.depth = w.Term(columns[0]), w.Term(columns[1])
	}
	return w
}

func (tr *traversal) readStates(place int, set *typed.Set) *walker {
	w := tr.newWalker(place)
	return tr.resume(w, place, w.read(set))
}

// visit has a walker take the values that it needs from the element at a position, and make the comparisons that end there.
func (tr *traversal) visit(w *walker, position chain.Position, x *typed.Var) {
	s := tr.in.nodes
	if position%2 == 1 {
		s = tr.in.rels
	}
	value := func(column chain.StepColumn) *typed.Expr {
		if column.Position == position {
			return tr.WithoutNaN(tr.Cell(s.Elements, x, column.Column))
		}
		return w.carried[slices.IndexFunc(tr.slots, func(s slot) bool { return s.is(column) })]()
	}
	for _, c := range tr.Where {
		if max(c.Left.Position, c.Right.Position) == position {
			w.Where(tr.CompareSteps(c, value(c.Left), value(c.Right)))
		}
	}
	for i, s := range tr.slots {
		if s.Position == position {
			w.carried[i] = func() *typed.Expr { return value(s.StepColumn) }
		}
	}
}

package logical

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Verify reports the ways in which the query breaks the rules of the algebra. Any is a fault of the compiler.
func (q *Query) Verify() error {
	v := &verifier{sets: map[*typed.Set]bool{}}
	for _, set := range q.Sets {
		v.sets[set.Set] = true
	}
	for _, set := range q.Sets {
		for _, branch := range set.Branches {
			v.branch(branch, nil, len(set.Columns))
		}
		if set.Again != nil {
			v.branch(*set.Again, VarsOf(set.Row...), len(set.Columns))
		}
	}
	v.branch(q.Main, VarsOf(q.Params...), len(q.Checked.Columns))
	return errors.Join(v.broken...)
}

type verifier struct {
	// sets holds those that something fills.
	sets   map[*typed.Set]bool
	broken []error
}

func (v *verifier) require(holds bool, where any, format string, args ...any) {
	if !holds {
		v.broken = append(v.broken, fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...)))
	}
}

// branch takes the variables of the starting row, and the number of values that are expected.
func (v *verifier) branch(b Branch, outer Vars, values int) {
	for _, n := range b.Nodes() {
		visible, parts := n.Input.Columns.With(outer...), PartsOf(n.Op)
		v.require(visible.HasAll(n.Needs...), n.Op, "one of %s has no value", n.Needs)
		if _, regroups := n.Op.(*Group); !regroups {
			v.require(!visible.HasAny(n.Defines...), n.Op, "one of %s has a value already", n.Defines)
		}
		v.exprs(parts.Exprs, visible)
		v.exprs(parts.Inner, n.Columns.With(outer...).With(parts.Locals...))
		v.op(n, visible)
	}
	v.require(count[*Settle](b, nil) == count(b, func(r *Repeat) bool { return r.Paths.Ranked() }), b.Values, "ranked paths are not settled")
	visible := b.Columns.With(outer...)
	v.require(len(b.Values) == values, b.Values, "%d values are expected", values)
	v.require(visible.HasAll(b.Live()...), b.Values, "one of %s has no value", b.Live())
	v.exprs(b.Values, visible)
}

// count returns how many of a branch's operators are of a type and pass a test, which may be nil.
func count[T Op](b Branch, test func(T) bool) (n int) {
	for _, op := range b.Ops() {
		if op, ok := op.(T); ok && (test == nil || test(op)) {
			n++
		}
	}
	return n
}

func (v *verifier) op(n *Node, visible Vars) {
	switch op := n.Op.(type) {
	case *Apply:
		v.branch(op.Body, visible, len(op.Vars))
		last, _ := op.Body.Op.(*Group)
		v.require(op.Kind != Scalar || last != nil && len(last.Keys) == 0, op, "its body does not end in a group without keys")
	case *Fold:
		v.branch(op.Body, visible.With(op.Item, op.Total), 1)
	case *Join:
		v.branch(op.Build, nil, len(op.Keys))
	case *Union:
		v.require(n.Input.Op == nil, op, "it is not the first operator")
		for _, branch := range op.Branches {
			v.branch(branch, visible, len(op.Vars))
		}
	case *Read:
		v.require(v.sets[op.Set], op, "nothing fills the set")
	case *Hash:
		v.sets[op.Set] = true
	case *Repeat:
		searchable := op.Min <= 1 && len(op.Consecutive) == 0 && op.Period() == 1 && op.HasOneLimit()
		v.require(op.Paths == Trails || op.Paths.Ranked() || searchable, op, "a search cannot give these paths")
		v.require(op.Paths.Ranked() == (op.Ticket != nil), op, "only ranked paths have a ticket, and all of them do")
	case *Expand:
		v.require(!slices.Contains(op.Except, op.Rel), op, "it excepts its own relationship")
	}
}

func (v *verifier) exprs(exprs []*typed.Expr, visible Vars) {
	for _, e := range exprs {
		v.require(e.Set == nil || v.sets[e.Set], e, "nothing fills the set")
		v.require(e.Clauses == nil, e, "it is not planned")
		if sub := SubqueryOf(e); sub != nil {
			v.branch(sub.Branch, visible, len(sub.Values))
			v.require(slices.Equal(Free(e.Args...), sub.Free()), e, "its arguments are not the variables that it takes")
			v.require(sub.Columns.HasAll(sub.Weights...), e, "a weight has no value")
		}
		v.exprs(e.Args, visible.With(e.Locals...))
	}
}

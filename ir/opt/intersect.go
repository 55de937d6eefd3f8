package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// intersect finds a node that closes a cycle among the common neighbours of the nodes before it, and only then looks for
// its relationships. That leaves out only rows that a later Expand would drop, and lets each row start from its shortest list.
func (o *optimizer) intersect(b logical.Branch, c logical.Context) logical.Branch {
	rows, ops := o.Start(), b.Ops()
	for len(ops) > 0 {
		var sides []logical.Side
		op := ops[0]
		e, ok := op.(*logical.Expand)
		if ops = ops[1:]; ok && !e.Into && isSide(e) && c.IsBulk(rows) {
			sides = closingSides(e, ops)
		}
		if len(sides) == 0 {
			rows = rows.Then(op)
			continue
		}
		rows = rows.Then(&logical.Neighbours{At: e.At, To: e.To, Sides: slices.Insert(sides, 0, logical.Side{From: e.From, Arms: e.Arms})})
		for testsWithout(ops[0], e.Rel) {
			rows, ops = rows.Then(ops[0]), ops[1:]
		}
		into := copyOf(e)
		into.Into = true
		rows = rows.Then(into)
	}
	b.Node = rows
	return b
}

// testsWithout reports whether an operator is a filter that cannot fail, and does not need a variable.
func testsWithout(op logical.Op, v *typed.Var) bool {
	f, ok := op.(*logical.Filter)
	return ok && !logical.Free(f.Cond).Has(v) && !logical.MayFail(f.Cond)
}

func isSide(e *logical.Expand) bool {
	return len(e.Arms) > 0 && len(e.Arms) <= logical.MostSideArms && !e.Arms.ToOne() && !e.Arms.Reversed().ToOne()
}

// closingSides lists the relationships between an Expand's new node and earlier ones, among the next operators that only test rows.
func closingSides(e *logical.Expand, later []logical.Op) (sides []logical.Side) {
	for _, op := range later {
		into, ok := op.(*logical.Expand)
		switch {
		case is[*logical.Filter](op) && !isVolatile(op):
		case !ok || !into.Into:
			return sides
		case !isSide(into) || into.From == into.To:
		case into.To == e.To && into.From != e.From:
			sides = append(sides, logical.Side{From: into.From, Arms: into.Arms})
		case into.From == e.To && into.To != e.From:
			sides = append(sides, logical.Side{From: into.To, Arms: into.Arms.Reversed()})
		}
	}
	return sides
}

// nextGroup returns the Group that the rows go into, if nothing repeats them on the way.
func (w *backward) nextGroup() *logical.Group {
	for _, op := range slices.Backward(w.later) {
		if !is[*logical.Let](op) && !is[*logical.Filter](op) {
			g, _ := op.(*logical.Group)
			return g
		}
	}
	return nil
}

// variablesAmong returns the variables that are whole expressions.
func variablesAmong(exprs ...*typed.Expr) (vars logical.Vars) {
	for _, e := range exprs {
		if e != nil && e.Op == typed.OpVar {
			vars = vars.With(e.Var)
		}
	}
	return vars
}

func keysOf(g *logical.Group) []*typed.Expr {
	return logical.Each(g.Keys, func(key typed.Binding) *typed.Expr { return key.Expr })
}

// mergeParallel takes the parallel relationships between two nodes as one row, weighed by their number, if the next Group
// would put them together anyway. A node's list is sorted, so that takes no table, and it lets ungroup drop one.
func (w *backward) mergeParallel(op logical.Op) {
	e, ok := op.(*logical.Expand)
	g := w.nextGroup()
	if !ok || g == nil || e.Into || e.Count != nil || len(e.Except) > 0 || !isSide(e) || w.need.exact() || w.live.Has(e.Rel) || !w.input.Unique(e.From) {
		w.keep(op)
		return
	}
	told := keysOf(g)
	for _, a := range g.Aggregates {
		if a.Distinct && w.need.ignored {
			told = append(told, a.Arg)
		}
	}
	if vars := variablesAmong(told...); !vars.Has(e.To) || !vars.Has(e.From) && !w.input.Single() {
		w.keep(op)
		return
	}
	merged := &logical.Neighbours{At: e.At, To: e.To, Sides: []logical.Side{{From: e.From, Arms: e.Arms}}}
	if w.need.weights != nil {
		merged.Count = w.NewVar("parallel", logical.AnInt)
		w.weigh(merged.Count)
	}
	w.keep(merged)
}

// scanRels reads the relationships of a table straight through, if nothing asks which of the scanned nodes they leave.
func (w *backward) scanRels(op logical.Op) {
	e, expands := op.(*logical.Expand)
	scan, scanned := w.input.Op.(*logical.Scan)
	if expands && scanned && scan.Node == e.From && w.context.After(w.input.Input).Single && !w.live.Has(e.From) &&
		!e.Into && e.Count == nil && len(e.Except) == 0 && !e.Arms.Undirected() && !e.Arms.ToOne() {
		op, w.input = &logical.ScanRels{At: e.At, Rel: e.Rel, To: e.To, Arms: e.Arms.Between(scan.Tables.Indexes, e.Arms.Ends())}, w.input.Input
	}
	w.keep(op)
}

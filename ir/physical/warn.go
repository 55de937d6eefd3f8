package physical

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Warnings reports the steps whose work can grow far beyond the size of the graph.
func (p *Plan) Warnings() diag.List {
	w := &warner{Plan: p}
	for _, step := range p.steps {
		w.endlessRange(step)
	}
	for _, table := range p.Ahead {
		for _, branch := range table.Branches {
			w.branch(branch, false)
		}
	}
	w.branch(p.Main, false)
	return w.found.Sorted()
}

type warner struct {
	*Plan
	found diag.List
}

// endlessRange passes over a range that cannot branch and meet again, since that has at most one path between two
// nodes, and over one that the schema keeps from repeating a table, since that has a bound after all.
func (w *warner) endlessRange(step *Step) {
	s, ok := step.Op.(*logical.Repeat)
	if !ok || s.Paths != logical.Trails || step.Until != nil || s.Max != typed.Unbounded || s.Longest != nil || s.Arms.ToOne() || s.Arms.Reversed().ToOne() {
		return
	}
	if slices.ContainsFunc(s.Arms, func(a logical.Arm) bool { return slices.Contains(s.Arms.Closure([]int{a.To}), a.From) }) {
		w.found = append(w.found, diag.New(diag.EndlessRange, s.Span, "this range has no upper bound, and every path along it must be listed").
			WithHelp("give it a bound, as in `*..5`, or ask only for `DISTINCT` ends or for a `shortestPath`"))
	}
}

// branch looks for products. It takes whether the number of rows that arrive grows with the graph, and returns the same
// of the rows that leave.
func (w *warner) branch(b *Branch, outer bool) bool {
	many := outer
	for _, step := range b.Steps {
		parts := logical.PartsOf(step.Op)
		w.subqueries(slices.Concat(parts.Exprs, parts.Inner), many)
		switch op := step.Op.(type) {
		case *logical.Scan:
			if many {
				w.product(op)
			}
			many = true
		case *logical.Join:
			builtMany := w.branch(step.Bodies[0], false)
			if many && builtMany && len(op.Keys) == 0 {
				w.product(op)
			}
			many = many || builtMany
		case *logical.Expand:
			many = many || !op.Into && op.Count == nil && !op.Arms.ToOne()
		case *logical.ScanRels, *logical.Neighbours:
			many = true
		case *logical.Repeat:
			many = many || !op.Into
		case *logical.Algorithm:
			many = many || op.Rows != typed.AtMostOne
		case *logical.Apply:
			many = w.branch(step.Bodies[0], many)
		case *logical.Union:
			for _, branch := range step.Bodies {
				many = w.branch(branch, outer) || many
			}
		case *logical.Group:
			many = outer || many && len(op.Keys) > 0
		case *logical.Slice:
			many = outer || many && op.Limit == nil
		}
	}
	w.subqueries(b.Values, many)
	return many
}

func (w *warner) subqueries(exprs []*typed.Expr, many bool) {
	for _, e := range logical.Subqueries(exprs...) {
		w.branch(w.Subqueries[logical.SubqueryOf(e)], many)
	}
}

func (w *warner) product(op logical.Op) {
	w.found = append(w.found, diag.New(diag.CartesianProduct, op.Source(), "cartesian product: each match of this is paired with each row of the rest").
		WithHelp("join the two by a relationship, a shared variable or an equality"))
}

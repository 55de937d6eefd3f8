package plan

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Warnings reports the steps whose work can grow far beyond the size of the graph.
func (p *Plan) Warnings() diag.List {
	w := &warner{Plan: p}
	p.visitAll(visitor{Plan: p, onStep: w.endlessRange})
	for _, set := range p.Sets {
		for _, branch := range set.Branches {
			w.branch(branch, false)
		}
	}
	w.branch(&Branch{p.Steps, p.Columns}, false)
	return w.found.Sorted()
}

type warner struct {
	*Plan
	found diag.List
	// inSubquery is set where the steps are nested loops, so that an equality gives no hash join.
	inSubquery bool
}

// endlessRange passes over a range that cannot branch and meet again, since that has at most one path between two
// nodes, and over one that the schema keeps from repeating a table, since that has a bound after all.
func (w *warner) endlessRange(step Step) {
	s, ok := step.(*Walk)
	if !ok || s.Method != Trails || s.Max != typed.Unbounded || s.Arms.ToOne() || s.Arms.Reversed().ToOne() {
		return
	}
	if slices.ContainsFunc(s.Arms, func(a Arm) bool { return slices.Contains(s.Arms.closure(list(a.To)), a.From) }) {
		w.found = append(w.found, diag.New(diag.EndlessRange, s.Span, "this range has no upper bound, and every path along it must be listed").
			WithHelp("give it a bound, as in `*..5`, or ask only for `DISTINCT` ends or for a `shortestPath`"))
	}
}

// branch and steps look for products. They take whether the number of rows that arrive grows with the graph, and
// return the same of the rows that leave.
func (w *warner) branch(b *Branch, many bool) bool {
	many = w.steps(b.Steps, many)
	w.subqueries(pointers(b.Values), many)
	return many
}

func (w *warner) steps(steps []Step, outer bool) bool {
	many := outer
	for _, step := range steps {
		parts := step.parts()
		w.subqueries(slices.Concat(parts.exprs, parts.inner), many)
		switch s := step.(type) {
		case *Scan:
			if many {
				w.product(s)
			}
			many = true
		case *Join:
			builtMany := w.steps(s.Build, false)
			if many && builtMany && len(s.Keys) == 0 {
				w.product(s)
			}
			many = many || builtMany
		case *Expand:
			many = many || !s.Into && s.Count == nil && !s.Arms.ToOne()
		case *Walk:
			many = many || !s.Into
		case *Algorithm:
			many = true
		case *Optional:
			many = w.steps(s.Body, many)
		case *Union:
			for _, branch := range s.Branches {
				many = w.branch(branch, outer) || many
			}
		case *Group:
			many = outer || many && len(s.Keys) > 0
		case *Slice:
			many = outer || many && s.Limit == nil
		}
	}
	return many
}

func (w *warner) subqueries(exprs []**typed.Expr, many bool) {
	for _, e := range exprs {
		(*e).Walk(func(e *typed.Expr) bool {
			if isSubquery(e) {
				body, was := w.Subqueries[e.Int], w.inSubquery
				w.inSubquery = true
				w.branch(&Branch{body.Steps, list(body.Yield)}, many)
				w.inSubquery = was
			}
			return true
		})
	}
}

func (w *warner) product(step Step) {
	d := diag.New(diag.CartesianProduct, step.Source(), "cartesian product: each match of this is paired with each row of the rest").
		WithHelp("join the two by a relationship, a shared variable or an equality")
	if w.inSubquery {
		d.Help = "start the subquery from a variable of the row or from a key, or write it as a `MATCH` with an equality"
	}
	w.found = append(w.found, d)
}

package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A tracer follows expressions back to the columns of the frames.
type tracer struct {
	*checker
	known map[*typed.Var]typed.Lineage
	// ordered has the columns that are sorted by, or compared by order.
	ordered []typed.FrameColumn
}

// traceFrames fills in the lineage of a query's columns, and what it orders.
func (c *checker) traceFrames(query *typed.Query) {
	t := &tracer{checker: c, known: map[*typed.Var]typed.Lineage{}}
	t.clauses(query.Clauses)
	comparisons := func(e *typed.Expr) bool {
		if e.Op >= typed.OpLess && e.Op <= typed.OpGreaterEqual && e.Args[0].Type.Kind == e.Args[1].Type.Kind {
			t.order(e.Args...)
		}
		return true
	}
	typed.WalkClauses(query.Clauses, comparisons)
	for _, column := range query.Columns {
		query.Lineages = append(query.Lineages, t.trace(column.Expr))
	}
	query.Ordered = t.ordered
}

// through notes what an expression stands for, where its parts do not show that.
func (c *checker) through(e *typed.Expr, what string) *typed.Expr {
	if c.frames != nil {
		c.madeThrough[e] = what
	}
	return e
}

func (t *tracer) clauses(clauses []typed.Clause) {
	for _, clause := range clauses {
		switch c := clause.(type) {
		case *typed.Apply:
			t.clauses(c.Body)
		case *typed.Sort:
			for _, key := range c.Keys {
				t.order(key.Expr)
			}
		case *typed.Group:
			t.group(c)
		case *typed.Union:
			t.union(c)
		}
	}
}

func (t *tracer) group(g *typed.Group) {
	for _, key := range g.Keys {
		lineage := t.trace(key.Expr)
		lineage.Grouped = len(g.Aggregates) > 0
		t.known[key.Var] = lineage
	}
	for _, a := range g.Aggregates {
		lineage := typed.Lineage{Through: string(a.Func)}
		if a.Arg != nil {
			lineage.Reads = t.trace(a.Arg).Reads
		}
		if t.known[a.Var] = lineage; a.Func == typed.Min || a.Func == typed.Max {
			t.order(a.Arg)
		}
	}
}

func (t *tracer) union(u *typed.Union) {
	for _, branch := range u.Branches {
		t.clauses(branch.Clauses)
	}
	for i, v := range u.Vars {
		all := t.trace(u.Branches[0].Values[i])
		for _, branch := range u.Branches[1:] {
			own := t.trace(branch.Values[i])
			if own.Through != all.Through || !slices.Equal(own.Reads, all.Reads) {
				all = typed.Lineage{Through: typed.ThroughExpression, Reads: withColumns(all.Reads, own.Reads)}
			}
		}
		t.known[v] = all
	}
}

func (t *tracer) order(values ...*typed.Expr) {
	for _, e := range values {
		// What is computed from a column, such as its length, has an order of its own unless it is text.
		if lineage := t.trace(e); e.Type.Kind == abi.String || lineage.Through == "" {
			t.ordered = withColumns(t.ordered, lineage.Reads)
		}
	}
}

func withColumns(some, more []typed.FrameColumn) []typed.FrameColumn {
	for _, column := range more {
		if !slices.Contains(some, column) {
			some = append(slices.Clip(some), column)
		}
	}
	return some
}

func (t *tracer) trace(e *typed.Expr) typed.Lineage {
	switch {
	case t.withNaN[e] != nil:
		return t.trace(t.withNaN[e])
	case t.madeThrough[e] != "":
		return typed.Lineage{Through: t.madeThrough[e]}
	case e.Op == typed.OpCall && e.Text == "labels":
		return typed.Lineage{Through: typed.ThroughLabels}
	case e.Op == typed.OpProperty && t.isOfFrame(e.Args[0]):
		return typed.Lineage{Reads: []typed.FrameColumn{{OfEdges: e.Args[0].Type.Kind == abi.Rel, Name: e.Text}}}
	case e.Op == typed.OpVar:
		return t.variable(e.Var)
	}
	lineage := typed.Lineage{Through: typed.ThroughExpression}
	for _, arg := range e.Args {
		lineage.Reads = withColumns(lineage.Reads, t.trace(arg).Reads)
	}
	return lineage
}

func (t *tracer) variable(v *typed.Var) typed.Lineage {
	lineage, known := t.known[v]
	if known {
		return lineage
	}
	f := t.facts[v]
	if f.source != nil {
		lineage = t.trace(f.source)
	}
	if f.source == nil || f.item {
		lineage = typed.Lineage{Through: typed.ThroughExpression, Reads: lineage.Reads}
	}
	t.known[v] = lineage
	return lineage
}

package plan

import (
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// visitor meets every step and every expression, however nested. Either function may be nil.
type visitor struct {
	*Plan
	onStep func(Step)
	onExpr func(*typed.Expr)
}

func (v visitor) steps(steps []Step) {
	for _, step := range steps {
		if v.onStep != nil {
			v.onStep(step)
		}
		parts := step.parts()
		exprs := slices.Concat(parts.exprs, parts.inner)
		for _, b := range parts.bodies {
			v.steps(*b.steps)
			exprs = append(exprs, b.ends...)
		}
		for _, e := range exprs {
			v.expr(*e)
		}
	}
}

func (v visitor) expr(e *typed.Expr) {
	e.Walk(func(e *typed.Expr) bool {
		if v.onExpr != nil {
			v.onExpr(e)
		}
		if isSubquery(e) {
			v.steps(v.Subqueries[e.Int].Steps)
			v.expr(v.Subqueries[e.Int].Yield)
		}
		return true
	})
}

func (v visitor) branches(branches ...*Branch) {
	for _, b := range branches {
		if b == nil {
			continue
		}
		v.steps(b.Steps)
		for _, e := range b.Values {
			v.expr(e)
		}
	}
}

func (p *Plan) visitAll(v visitor) {
	for _, set := range p.Sets {
		v.branches(append(slices.Clip(set.Branches), set.Again)...)
	}
	v.branches(&Branch{p.Steps, p.Columns})
}

// Tables returns the node and relationship tables whose elements the plan can meet, parameters aside.
func (p *Plan) Tables() (nodes, rels []int) {
	add := func(arms Arms) {
		nodes, rels = slices.Concat(nodes, arms.Starts(), arms.Ends()), append(rels, arms.Tables()...)
	}
	p.visitAll(visitor{Plan: p, onStep: func(step Step) {
		switch s := step.(type) {
		case *Scan:
			nodes = append(nodes, s.Tables.Indexes...)
		case *Lookup:
			nodes = append(nodes, s.Tables.Indexes...)
		case *Expand:
			add(s.Arms)
		case *Walk:
			add(s.Arms)
		case *Algorithm:
			nodes = append(nodes, s.NodeTables...)
			add(s.Arms)
		}
	}})
	return sortedSet(nodes), sortedSet(rels)
}

package plan

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// subquery plans the body of an OpExists, OpCountRows or OpCollectRows.
func (p *planner) subquery(e *typed.Expr) *typed.Expr {
	body := &sequence{planner: p, nested: true, serial: true}
	body.clauses(e.Clauses)
	sub := &Subquery{}
	var need demand
	switch e.Op {
	case typed.OpExists:
		need.ignored = true
	case typed.OpCountRows:
		need.weights = &sub.Weights
	default:
		sub.Yield, sub.rank = p.expr(e.Args[0]), body.rank(typed.At{Span: e.Span})
	}
	sub.Steps = p.simplify(body.steps, VarsOf(sub.Yield, sub.rank), need, false)
	return p.addSubquery(e, sub)
}

func (p *planner) addSubquery(like *typed.Expr, sub *Subquery) *typed.Expr {
	sub.random, sub.mayFail = p.IsRandom(sub.Yield), p.mayFail(sub.Yield)
	visitor{Plan: p.Plan, onStep: func(step Step) {
		for _, e := range slices.Concat(step.parts().exprs, step.parts().inner) {
			sub.random, sub.mayFail = sub.random || p.IsRandom(*e), sub.mayFail || p.mayFail(*e)
		}
	}}.steps(sub.Steps)
	e := &typed.Expr{Op: like.Op, Type: like.Type, Span: like.Span, Int: int64(len(p.Subqueries))}
	for _, v := range Before(VarsOf(sub.Yield), sub.Steps...).Sorted() {
		e.Args = append(e.Args, ref(v))
	}
	p.Subqueries = append(p.Subqueries, sub)
	return e
}

// needsSteps reports whether e holds a subquery or a column function that will be hoisted, which disturbs the order of the rows.
func (p *Plan) needsSteps(e *typed.Expr) bool { return !p.isSerial(nil, e) }

// Loops reports whether a step's expressions loop over a subquery or a list.
func Loops(step Step) bool {
	return slices.ContainsFunc(step.parts().exprs, func(e **typed.Expr) bool {
		return contains(*e, func(e *typed.Expr) bool { return isSubquery(e) || len(e.Locals) > 0 && e.Op != typed.OpLet })
	})
}

// isSerial reports whether one lane can run the steps as nested loops.
func (p *Plan) isSerial(steps []Step, yield *typed.Expr) bool {
	serial := true
	check := func(step Step) {
		switch step.(type) {
		case *Walk, *Group, *Sort, *Slice, *Optional, *Join, *Union, *Algorithm:
			serial = false
		}
	}
	v := visitor{p, check, func(e *typed.Expr) { serial = serial && !isTransform(e) }}
	v.steps(steps)
	v.expr(yield)
	return serial
}

// hoistSubqueries turns the subqueries that one lane cannot run into steps of their own, ahead of the step that
// uses them. The expressions ends are evaluated after the last step.
func (p *planner) hoistSubqueries(steps []Step, ends []**typed.Expr) []Step {
	var result []Step
	hoist := func(exprs []**typed.Expr, own Vars) {
		for _, e := range exprs {
			*e = p.hoistFrom(*e, own, &result)
		}
	}
	for _, step := range steps {
		parts := step.parts()
		hoist(parts.exprs, nil)
		if slice, ok := step.(*Slice); ok && (contains(slice.Skip, isSubquery) || contains(slice.Limit, isSubquery)) {
			panic(diag.Unsupported(slice.Span, "a subquery in SKIP or LIMIT"))
		}
		hoist(parts.inner, Vars{}.With(parts.defines...))
		for _, b := range parts.bodies {
			*b.steps = p.hoistSubqueries(*b.steps, b.ends)
		}
		result = append(result, step)
	}
	hoist(ends, nil)
	return result
}

// hoistFrom appends to steps. The variables in own do not exist there.
func (p *planner) hoistFrom(e *typed.Expr, own Vars, steps *[]Step) *typed.Expr {
	return rewrite(e, func(e *typed.Expr) *typed.Expr {
		own = own.With(e.Locals...)
		if isTransform(e) {
			return p.hoistTransform(e, own, steps)
		}
		if !isSubquery(e) || p.isSerial(p.Subqueries[e.Int].Steps, p.Subqueries[e.Int].Yield) {
			return nil
		}
		if own.hasAny(e.FreeVars()...) {
			panic(diag.Unsupported(e.Span, "a subquery with a range or an aggregate that uses the variable of a comprehension"))
		}
		step, result := p.asOptional(e)
		*steps = append(*steps, p.hoistSubqueries([]Step{step}, nil)...)
		return result
	})
}

// asOptional returns a step that gives each row exactly one value, and the expression that reads it.
func (p *planner) asOptional(e *typed.Expr) (*Optional, *typed.Expr) {
	sub, at := p.Subqueries[e.Int], typed.At{Span: e.Span}
	total := &Aggregate{Aggregate: typed.Aggregate{Span: e.Span, Var: p.newVar("rows", e.Type), Func: typed.Count}}
	none := integer(0)
	switch e.Op {
	case typed.OpExists:
		none = &typed.Expr{Op: typed.OpBool, Type: e.Type}
		total.Var.Type = e.Type.OrNull()
		total.Func, total.Arg = typed.Max, &typed.Expr{Op: typed.OpBool, Type: e.Type, Int: 1}
	case typed.OpCollectRows:
		none = &typed.Expr{Op: typed.OpList, Type: e.Type}
		total.Func, total.Arg, total.Rank, total.KeepNulls = typed.Collect, sub.Yield, sub.rank, true
	default:
	}
	group := &Group{At: at, Weights: sub.Weights, Aggregates: []*Aggregate{total}}
	output := p.newVar("subquery", e.Type.OrNull())
	step := &Optional{at, append(slices.Clip(sub.Steps), group), []typed.Binding{{Var: output, Expr: ref(total.Var)}}}
	return step, &typed.Expr{Op: typed.OpCoalesce, Type: e.Type, Span: e.Span, Args: []*typed.Expr{ref(output), none}}
}

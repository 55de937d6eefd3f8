package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// demand is what later operators make of repeated rows. The zero demand needs each of them.
type demand struct {
	// ignored is set if only the distinct rows matter.
	ignored bool
	// weights is set if a count can stand for the repetitions. It points to the list that takes its variable.
	weights *[]*typed.Var
}

func (d demand) exact() bool { return !d.ignored && d.weights == nil }

// distinctOnly returns the demand for operators that cannot pass a count on.
func (d demand) distinctOnly() demand { return demand{ignored: d.ignored} }

// backward walks a branch from its end, knowing which variables and which repetitions the rest needs. The passes that
// use it drop what nothing uses, and count or search where listing is not needed.
type backward struct {
	*optimizer
	rule    rule
	context logical.Context
	live    logical.Vars
	need    demand
	// input is the plan before the current operator, and later holds the finished operators in reverse.
	input *logical.Node
	later []logical.Op
}

// A rule keeps what stands for an operator, last first, and may replace the input. The operator is its own to change.
type rule func(*backward, logical.Op)

func byDemand(r rule) func(*optimizer) *logical.Query {
	return func(o *optimizer) *logical.Query {
		return o.MapRoots(func(b logical.Branch, c logical.Context) logical.Branch {
			return (&backward{optimizer: o, rule: r}).branch(b, c, nil, demand{ignored: c.Fills})
		})
	}
}

// branch rewrites another branch by the same rule. Its values are needed, and so is what is in live.
func (w *backward) branch(b logical.Branch, c logical.Context, live logical.Vars, need demand) logical.Branch {
	inner := &backward{optimizer: w.optimizer, rule: w.rule, context: c, need: need, input: b.Node}
	if b.Values = logical.Each(b.Values, inner.subqueries); slices.ContainsFunc(b.Values, logical.IsVolatile) {
		inner.need = demand{}
	}
	for inner.live = live.With(b.Live()...); inner.input.Op != nil; {
		op := copyOf(inner.input.Op)
		if inner.input = inner.input.Input; isVolatile(op) {
			inner.need = demand{}
		}
		w.rule(inner, op)
	}
	slices.Reverse(inner.later)
	return b.With(inner.later)
}

func (w *backward) subqueries(e *typed.Expr) *typed.Expr {
	return logical.MapSubqueries(e, func(e *typed.Expr, sub *logical.Subquery) *typed.Expr {
		weights, need := slices.Clone(sub.Weights), demand{ignored: e.Op == typed.OpExists}
		if e.Op == typed.OpCountRows {
			need.weights = &weights
		}
		body := w.branch(sub.Branch, w.context.InExprAfter(w.input), sub.Live(), need)
		return logical.NewSubquery(e, body, weights...)
	})
}

// keep puts an operator before those that are finished, after rewriting what is nested in it.
func (w *backward) keep(op logical.Op) {
	at, need, live := &logical.Node{Op: op, Input: w.input}, w.need.distinctOnly(), logical.Vars(nil)
	switch op := op.(type) {
	case *logical.Join:
		live = w.live.Among(op.Build.Columns)
	case *logical.Apply:
		need.ignored = need.ignored && op.Kind != logical.Scalar
	}
	op = logical.Map(op, logical.Mapping{Expr: w.subqueries, Inner: w.subqueries, Body: func(body logical.Branch) logical.Branch {
		return w.branch(body, w.context.Bodies(at), live, need)
	}})
	w.later, w.live = append(w.later, op), w.Start().Then(op).Before(w.live)
	switch op := op.(type) {
	case *logical.Group:
		w.need = demandOf(op)
	case *logical.Slice:
		w.need = demand{ignored: op.Witness}
	case *logical.Algorithm:
		w.need = demand{}
	}
}

func demandOf(g *logical.Group) demand {
	need := demand{ignored: true}
	for _, a := range g.Aggregates {
		switch {
		case a.Distinct || a.Func == typed.Min || a.Func == typed.Max:
		case a.Func == typed.Count || a.Func == typed.Sum || a.Func == typed.Avg:
			need = demand{weights: &g.Weights}
		default:
			return demand{}
		}
	}
	if isVolatile(g) {
		return demand{}
	}
	g.Weights = slices.Clip(g.Weights)
	return need
}

// weigh has later operators take a row as count rows.
func (w *backward) weigh(count *typed.Var) {
	if w.need.weights != nil {
		*w.need.weights = append(*w.need.weights, count)
	}
}

func (w *backward) ifLive(v *typed.Var) *typed.Var {
	if w.live.Has(v) {
		return v
	}
	return nil
}

// dropUnused leaves out what defines only variables that nothing reads, as long as it drops no row, and repeats none that
// would be missed. That can only spare an error.
func (w *backward) dropUnused(op logical.Op) {
	unused := !w.live.HasAny(logical.PartsOf(op).Defines...)
	switch op := op.(type) {
	case *logical.Let, *logical.Sort, *logical.Transform, *logical.Fold:
		if unused {
			return
		}
	case *logical.Hash:
		if !w.live.Has(op.List) {
			return
		}
	case *logical.Group:
		op.Aggregates = slices.DeleteFunc(op.Aggregates, func(a logical.Aggregate) bool { return !w.live.Has(a.Var) })
	case *logical.Repeat:
		op.Rels, op.Hops = w.ifLive(op.Rels), w.ifLive(op.Hops)
	case *logical.Apply:
		if unused && (op.Kind == logical.Scalar || op.Kind == logical.Optional && w.need.ignored) {
			return
		}
		vars, values := op.Vars, op.Body.Values
		op.Vars, op.Body.Values = nil, nil
		for i, v := range vars {
			if w.live.Has(v) {
				op.Vars, op.Body.Values = append(op.Vars, v), append(op.Body.Values, values[i])
			}
		}
	}
	w.keep(op)
}

package opt

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// applySubqueries takes out of expressions what one lane cannot evaluate: a subquery with a range or an aggregate
// becomes an Apply, and a column function a Transform. An Apply runs only for the rows in which its value would have
// been asked for, since the conditions around it become its guard.
func (o *optimizer) applySubqueries() *logical.Query {
	return o.MapBranches(func(b logical.Branch, c logical.Context) logical.Branch {
		h := &hoister{optimizer: o, context: c, rows: o.Start()}
		unguarded := func(e *typed.Expr) *typed.Expr { return h.expr(e, nil) }
		for _, op := range b.Ops() {
			parts := logical.PartsOf(op)
			inner := func(e *typed.Expr) *typed.Expr {
				return h.around(e, nil, logical.VarsOf(parts.Defines...).With(parts.Locals...))
			}
			mapping := logical.Mapping{Expr: unguarded, Inner: inner}
			if lookup, ok := op.(*logical.Lookup); ok && logical.MayFail(lookup.Key) {
				mapping.Expr = nil // its failure is the lookup's to handle, and one lane can evaluate it
			}
			h.add(logical.Map(op, mapping))
		}
		b.Values = logical.Each(b.Values, unguarded)
		b.Node = h.rows
		return b
	})
}

// hoister appends the operators that expressions need to the rows in which they are evaluated. In its methods a guard
// is a BOOL that is true in the rows that evaluate the expression, or nil for all rows.
type hoister struct {
	*optimizer
	context logical.Context
	rows    *logical.Node
}

func (h *hoister) add(op logical.Op) { h.rows = h.rows.Then(op) }

// laneWork is the estimated work above which a subquery of a single row is worth the whole device.
const laneWork = 5000

// holds reports whether e has something to take out.
func (h *hoister) holds(e *typed.Expr) bool {
	if logical.NeedsOps(e) {
		return true
	}
	if sub := logical.SubqueryOf(e); sub != nil {
		return !h.context.InExpr && h.context.After(h.rows).Single && sub.Work > laneWork
	}
	return len(e.Locals) == 0 && e.Op != typed.OpTry && slices.ContainsFunc(e.Args, h.holds)
}

func (h *hoister) expr(e *typed.Expr, guard *typed.Var) *typed.Expr {
	if !h.holds(e) {
		return e
	}
	switch e.Op {
	case typed.OpExists, typed.OpCountRows, typed.OpCollectRows:
		return h.apply(e, guard)
	case typed.OpCase, typed.OpCoalesce, typed.OpAnd, typed.OpOr:
		return h.choice(e, guard)
	case typed.OpLet:
		h.add(logical.NewLet(e.Locals[0], guarded(guard, h.expr(e.Args[0], guard))))
		return h.expr(e.Args[1], guard)
	case typed.OpComprehension, typed.OpAll, typed.OpAnyOf, typed.OpNone, typed.OpSingle, typed.OpReduce:
		return h.loop(e, guard)
	case typed.OpRepetitions:
		return h.loop(h.asComprehension(e), guard)
	default:
	}
	e = logical.WithArgs(e, logical.Each(e.Args, func(arg *typed.Expr) *typed.Expr { return h.expr(arg, guard) })...)
	if !logical.IsTransform(e) {
		return e
	}
	if h.Params != nil {
		panic(diag.Unsupported(e.Span, "a batch of a query with a column function"))
	}
	args := logical.Each(e.Args, func(arg *typed.Expr) *typed.Expr { return guarded(guard, arg) })
	transform := &logical.Transform{At: typed.At{Span: e.Span}, Function: e.Function, Args: args, Var: h.NewVar(e.Function.Name, orNullIf(guard, e.Type))}
	h.add(transform)
	return logical.Ref(transform.Var)
}

// guarded is e in the rows of a guard, and null in the others.
func guarded(guard *typed.Var, e *typed.Expr) *typed.Expr {
	if guard == nil || logical.IsCheap(e) {
		return e
	}
	return logical.If(logical.Ref(guard), e, logical.Null())
}

func orNullIf(guard *typed.Var, t abi.Type) abi.Type {
	t.Nullable = t.Nullable || guard != nil
	return t
}

// keep evaluates e once, in the rows of a guard, and returns what reads the value.
func (h *hoister) keep(name string, e *typed.Expr, guard *typed.Var) *typed.Expr {
	if e = h.expr(e, guard); logical.IsCheap(e) {
		return e
	}
	v := h.NewVar(name, orNullIf(guard, e.Type))
	h.add(logical.NewLet(v, guarded(guard, e)))
	return logical.Ref(v)
}

// where returns the guard for the rows of another in which a condition is true or, if wanted is false, is not.
func (h *hoister) where(guard *typed.Var, cond *typed.Expr, wanted bool) *typed.Var {
	test := logical.If(cond, logical.Bool(wanted), logical.Bool(!wanted))
	if guard != nil {
		test = logical.If(logical.Ref(guard), test, logical.Bool(false))
	}
	v := h.NewVar("guard", logical.ABool)
	h.add(logical.NewLet(v, test))
	return v
}

// choice takes an operation that evaluates its arguments in turn, until one settles it.
func (h *hoister) choice(e *typed.Expr, guard *typed.Var) *typed.Expr {
	args, last := slices.Clone(e.Args), len(e.Args)-1
	for !h.holds(args[last]) {
		last--
	}
	for i := 0; i <= last; i++ {
		if i == last {
			args[i] = h.expr(args[i], guard)
			break
		}
		args[i] = h.keep("operand", args[i], guard)
		settles := args[i]
		switch e.Op {
		case typed.OpCase:
			if i++; h.holds(args[i]) {
				args[i] = h.expr(args[i], h.where(guard, settles, true))
			}
		case typed.OpCoalesce:
			settles = logical.Not(logical.Condition(typed.OpIsNull, e.Span, settles))
		case typed.OpAnd:
			settles = logical.Not(settles)
		default:
		}
		if i < last {
			guard = h.where(guard, settles, false)
		}
	}
	return logical.WithArgs(e, args...)
}

// loop takes a comprehension, a quantifier or reduce. What the first two evaluate for each item becomes a subquery over
// the items.
func (h *hoister) loop(e *typed.Expr, guard *typed.Var) *typed.Expr {
	args := slices.Clone(e.Args)
	if !slices.ContainsFunc(args[1:], logical.NeedsOps) {
		args[0] = h.expr(args[0], guard)
		return logical.WithArgs(e, args...)
	}
	args[0] = h.keep("list", args[0], guard)
	isNull := logical.Condition(typed.OpIsNull, e.Span, args[0])
	transforms := slices.ContainsFunc(args[1:], func(arg *typed.Expr) bool { return logical.Contains(arg, logical.IsTransform) })
	if e.Op == typed.OpReduce && !transforms && !runsAhead(args[2], logical.VarsOf(e.Locals...)) {
		return h.fold(e, args[0], guard)
	}
	if e.Op == typed.OpReduce || transforms {
		hasItems := logical.Condition(typed.OpAnyOf, e.Span, args[0], logical.Bool(true))
		hasItems.Locals = []*typed.Var{h.NewVar("item", e.Locals[0].Type)}
		for i := 1; i < len(args); i++ {
			reached := h.where(guard, hasItems, true)
			if e.Op == typed.OpReduce && i == 1 {
				reached = h.where(guard, isNull, false)
			}
			args[i] = h.around(args[i], reached, logical.VarsOf(e.Locals...))
		}
		return logical.WithArgs(e, args...)
	}

	items := h.Start().Then(&logical.Unwind{At: typed.At{Span: e.Span}, List: args[0], Item: e.Locals[0], Index: h.NewVar("index", logical.AnInt)})
	value := args[len(args)-1]
	if e.Op == typed.OpComprehension && !isLiteral(args[1], true) {
		items = items.Then(logical.NewFilter(args[1]))
	}
	like := &typed.Expr{Op: typed.OpCollectRows, Type: abi.ListOf(value.Type), Span: e.Span}
	values := h.apply(logical.NewSubquery(like, logical.Branch{Node: items, Values: []*typed.Expr{value}}), guard)
	if e.Op != typed.OpComprehension {
		outcome := h.NewVar("outcome", value.Type)
		values = logical.WithArgs(e, values, logical.Ref(outcome))
		values.Locals = []*typed.Var{outcome}
	}
	if !args[0].Type.Nullable {
		return values
	}
	return logical.If(isNull, logical.Null(), values)
}

// asComprehension lists the elements of each repetition first, and then evaluates the expression on them.
func (h *hoister) asComprehension(e *typed.Expr) *typed.Expr {
	record := &typed.Expr{Op: typed.OpMap, Type: abi.Of(abi.Map), Span: e.Span, Args: logical.Each(e.Locals, logical.Ref)}
	for i, v := range e.Locals {
		record.Names = append(record.Names, fmt.Sprintf("%04d", i))
		record.Type.Fields = append(record.Type.Fields, abi.Field{Name: record.Names[i], Type: v.Type})
	}
	records := *e
	records.Args, records.Type = []*typed.Expr{e.Args[0], e.Args[1], record}, abi.ListOf(record.Type)
	// The variables of the part stand in two places now, so the first list gets its own.
	records.Locals = logical.Each(e.Locals, func(v *typed.Var) *typed.Var { return h.NewVar(v.Name, v.Type) })
	record.Args = logical.Each(records.Locals, logical.Ref)
	item, value := h.NewVar("repetition", record.Type), e.Args[2]
	for i, v := range e.Locals {
		field := &typed.Expr{Op: typed.OpProperty, Type: v.Type, Span: e.Span, Text: record.Names[i], Args: []*typed.Expr{logical.Ref(item)}}
		value = logical.Bind(v, field, value)
	}
	return &typed.Expr{Op: typed.OpComprehension, Type: e.Type, Span: e.Span, Locals: []*typed.Var{item}, Args: []*typed.Expr{&records, logical.Bool(true), value}}
}

// fold takes a reduce whose step must run as operators for each item. The list has been evaluated.
func (h *hoister) fold(e, list *typed.Expr, guard *typed.Var) *typed.Expr {
	isNull := logical.Condition(typed.OpIsNull, e.Span, list)
	start := h.keep("start", e.Args[1], h.where(guard, isNull, false))
	if guard != nil {
		list = logical.If(logical.Ref(guard), list, logical.Null())
	}
	next := h.NewVar("next", e.Args[2].Type)
	fold := &logical.Fold{
		At: typed.At{Span: e.Span}, List: list, Start: start, Item: e.Locals[0], Total: e.Locals[1], Var: h.NewVar("total", e.Type.OrNull()),
		Body: logical.Branch{Node: h.Start().Then(logical.NewLet(next, e.Args[2])), Values: []*typed.Expr{logical.Ref(next)}},
	}
	h.add(fold)
	return logical.If(isNull, logical.Null(), logical.Ref(fold.Var))
}

// runsAhead reports whether the subqueries of an expression with variables of its own can all run once for the row: none
// uses those variables, or may fail behind a condition on them.
func runsAhead(e *typed.Expr, own logical.Vars) bool {
	if !logical.NeedsOps(e) || !own.HasAny(logical.Free(e)...) {
		return true
	}
	return e.Plan == nil && !slices.ContainsFunc(e.Args, func(arg *typed.Expr) bool {
		return logical.NeedsOps(arg) && logical.MayFail(arg) && isLazy(e) && arg != e.Args[0] || !runsAhead(arg, own.With(e.Locals...))
	})
}

// around is expr where e is evaluated many times for a row, with variables that the row does not have.
func (h *hoister) around(e *typed.Expr, guard *typed.Var, own logical.Vars) *typed.Expr {
	switch {
	case !logical.NeedsOps(e):
		return e
	case !own.HasAny(logical.Free(e)...):
		return h.expr(e, guard)
	case logical.IsTransform(e):
		panic(diag.Unsupported(e.Span, "a column function of the variable of a comprehension or a range"))
	case !runsAhead(e, own):
		panic(diag.Unsupported(e.Span, "a subquery with a range or an aggregate, in a loop that also calls a column function"))
	}
	return logical.WithArgs(e, logical.Each(e.Args, func(arg *typed.Expr) *typed.Expr { return h.around(arg, guard, own.With(e.Locals...)) })...)
}

func isLazy(e *typed.Expr) bool {
	return e.Op != typed.OpLet && len(e.Locals) > 0 || slices.Contains([]typed.Op{typed.OpCase, typed.OpCoalesce, typed.OpAnd, typed.OpOr}, e.Op)
}

func (h *hoister) apply(e *typed.Expr, guard *typed.Var) *typed.Expr {
	apply := scalarApply(h.Catalog, e, guard)
	h.add(apply)
	return logical.Ref(apply.Vars[0])
}

// scalarApply returns the Apply that gives each row the value of a subquery.
func scalarApply(catalog *logical.Catalog, e *typed.Expr, guard *typed.Var) *logical.Apply {
	sub, at := logical.SubqueryOf(e), typed.At{Span: e.Span}
	total := logical.Aggregate{Aggregate: typed.Aggregate{Span: e.Span, Var: catalog.NewVar("rows", logical.AnInt), Func: typed.Count}}
	rows, value := sub.Node, logical.Ref(total.Var)
	switch e.Op {
	case typed.OpExists:
		rows = rows.Then(&logical.Slice{At: at, Limit: logical.Int(1), Witness: true})
		value = logical.Condition(typed.OpGreater, e.Span, value, logical.Int(0))
	case typed.OpCollectRows:
		total.Func, total.Arg, total.KeepNulls = typed.Collect, sub.Values[0], true
		total.Var.Type = e.Type
	default:
	}
	value.Type = e.Type
	rows = rows.Then(&logical.Group{At: at, Aggregates: []logical.Aggregate{total}})
	return &logical.Apply{
		At: at, Kind: logical.Scalar, Guard: guard,
		Body: logical.Branch{Node: rows, Values: []*typed.Expr{value}}, Vars: []*typed.Var{catalog.NewVar("subquery", e.Type)},
	}
}

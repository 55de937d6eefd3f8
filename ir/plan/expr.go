package plan

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var (
	anInt      = abi.Of(abi.Int64)
	aCondition = abi.Of(abi.Bool).OrNull()
)

func ref(v *typed.Var) *typed.Expr { return &typed.Expr{Op: typed.OpVar, Type: v.Type, Var: v} }

func integer(n int64) *typed.Expr { return &typed.Expr{Op: typed.OpInt, Type: anInt, Int: n} }

func condition(op typed.Op, span source.Span, args ...*typed.Expr) *typed.Expr {
	return &typed.Expr{Op: op, Type: aCondition, Span: span, Args: args}
}

// forAll is all(item IN list WHERE cond).
func forAll(item *typed.Var, list, cond *typed.Expr) *typed.Expr {
	e := condition(typed.OpAll, cond.Span, list, cond)
	e.Locals = []*typed.Var{item}
	return e
}

// sum adds two numbers of hops, which cannot overflow.
func sum(x, y *typed.Expr) *typed.Expr {
	add := typed.Overload{ID: "add_int", Params: []abi.Kind{abi.Int64, abi.Int64}, Result: anInt}
	return &typed.Expr{Op: typed.OpCall, Type: anInt, Text: "+", Args: []*typed.Expr{x, y}, Overloads: []typed.Overload{add}}
}

// IsCall reports whether e applies the overload with this ID, and can apply no other.
func IsCall(e *typed.Expr, id string) bool {
	return e.Op == typed.OpCall && len(e.Overloads) == 1 && e.Overloads[0].ID == id
}

func isVar(e *typed.Expr, v *typed.Var) bool { return e.Op == typed.OpVar && e.Var == v }

func isSubquery(e *typed.Expr) bool {
	return e.Op == typed.OpExists || e.Op == typed.OpCountRows || e.Op == typed.OpCollectRows
}

func contains(e *typed.Expr, test func(*typed.Expr) bool) (found bool) {
	e.Walk(func(e *typed.Expr) bool {
		found = found || test(e)
		return !found
	})
	return found
}

// rewrite returns a copy of e in which replace has had its say on each part, from the top down. It returns nil
// to leave a part as it is.
func rewrite(e *typed.Expr, replace func(*typed.Expr) *typed.Expr) *typed.Expr {
	if e == nil {
		return nil
	}
	if replaced := replace(e); replaced != nil {
		return replaced
	}
	copied := *e
	copied.Args = make([]*typed.Expr, len(e.Args))
	for i, arg := range e.Args {
		copied.Args[i] = rewrite(arg, replace)
	}
	return &copied
}

// bind returns e with value standing for v. It does not reach into e, so it is right for subqueries too.
func bind(v *typed.Var, value, e *typed.Expr) *typed.Expr {
	return &typed.Expr{Op: typed.OpLet, Type: e.Type, Span: e.Span, Locals: []*typed.Var{v}, Args: []*typed.Expr{value, e}}
}

// expr returns the plan's form of an expression of the query.
func (p *planner) expr(e *typed.Expr) *typed.Expr {
	return rewrite(e, func(e *typed.Expr) *typed.Expr {
		switch {
		case e.Op == typed.OpVar:
			return p.inlined[e.Var]
		case e.Op == typed.OpParam && p.options.Batch:
			param := ref(p.Params[e.Int])
			param.Span = e.Span
			return param
		case isSubquery(e):
			return p.subquery(e)
		case e.Op == typed.OpCall:
			call := *e
			call.Args = p.exprs(e.Args)
			return p.shortenCall(&call)
		}
		return nil
	})
}

func (p *planner) exprs(list []*typed.Expr) []*typed.Expr {
	planned := make([]*typed.Expr, len(list))
	for i, e := range list {
		planned[i] = p.expr(e)
	}
	return planned
}

// shortenCall answers questions about a path from its parts, so that the path need not be built.
func (p *planner) shortenCall(call *typed.Expr) *typed.Expr {
	if len(call.Args) != 1 || call.Args[0].Op != typed.OpVar {
		return call
	}
	v := call.Args[0].Var
	path := p.paths[v]
	switch {
	case IsCall(call, "size_list") && p.hops[v] != nil:
		return ref(p.hops[v])
	case IsCall(call, "relationships_path") && path != nil && len(path.Args) == 3 && p.hops[path.Args[1].Var] != nil:
		return path.Args[1]
	case IsCall(call, "length_path") && path != nil:
		var terms []*typed.Expr
		for i := 1; i < len(path.Args); i += 2 {
			if hops := p.hops[path.Args[i].Var]; hops != nil {
				terms = append(terms, ref(hops))
			}
		}
		if fixed := len(path.Args)/2 - len(terms); fixed > 0 || len(terms) == 0 {
			terms = append(terms, integer(int64(fixed)))
		}
		for _, term := range terms[1:] {
			terms[0] = sum(terms[0], term)
		}
		return terms[0]
	}
	return call
}

// isCheap reports whether evaluating e again costs no more than carrying its value along.
func isCheap(e *typed.Expr) bool {
	switch e.Op {
	case typed.OpNull, typed.OpBool, typed.OpInt, typed.OpFloat, typed.OpString, typed.OpVar, typed.OpParam:
		return true
	case typed.OpProperty:
		of := e.Args[0]
		return of.Op == typed.OpVar && (of.Type.Kind == abi.Node || of.Type.Kind == abi.Rel)
	default:
		return false
	}
}

// IsRandom reports whether e may differ from one evaluation to the next, or with the other rows. What a subquery holds counts.
func (p *Plan) IsRandom(e *typed.Expr) bool {
	return contains(e, func(e *typed.Expr) bool {
		return isSubquery(e) && p.Subqueries[e.Int].random || e.IsVolatile() || isTransform(e)
	})
}

// mayFail reports whether e could fail for a row that an earlier test or join would have dropped. Such an
// expression is not moved ahead of those.
func (p *Plan) mayFail(e *typed.Expr) bool {
	return contains(e, func(e *typed.Expr) bool {
		dynamic := slices.ContainsFunc(e.Args, func(arg *typed.Expr) bool { return arg.Type.Kind == abi.Any })
		switch {
		case isSubquery(e):
			return p.Subqueries[e.Int].mayFail
		case e.Op == typed.OpCall:
			return e.CallFails()
		default:
			return e.Op == typed.OpCast || e.Op == typed.OpExtern || dynamic && (e.Op == typed.OpProperty || e.Op == typed.OpHasLabels)
		}
	})
}

// conjuncts splits a condition at its ANDs.
func conjuncts(e *typed.Expr) []*typed.Expr {
	if e.Op == typed.OpAnd {
		return append(conjuncts(e.Args[0]), conjuncts(e.Args[1])...)
	}
	return []*typed.Expr{e}
}

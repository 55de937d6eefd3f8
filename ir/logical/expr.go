package logical

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// The types of what the optimizer computes.
var (
	AnInt      = abi.Of(abi.Int64)
	ABool      = abi.Of(abi.Bool)
	ACondition = ABool.OrNull()
)

// MaxUnrolledIn is the longest written list that IN tests item by item, without building it.
const MaxUnrolledIn = 16

// Ref reads a variable.
func Ref(v *typed.Var) *typed.Expr { return &typed.Expr{Op: typed.OpVar, Type: v.Type, Var: v} }

// Int is an integer.
func Int(n int) *typed.Expr { return &typed.Expr{Op: typed.OpInt, Type: AnInt, Int: int64(n)} }

// Bool is true or false.
func Bool(value bool) *typed.Expr {
	e := &typed.Expr{Op: typed.OpBool, Type: ABool}
	if value {
		e.Int = 1
	}
	return e
}

// Null is null.
func Null() *typed.Expr { return &typed.Expr{Op: typed.OpNull, Type: abi.Of(abi.Null).OrNull()} }

// Condition applies an operation that gives a BOOL or null.
func Condition(op typed.Op, span source.Span, args ...*typed.Expr) *typed.Expr {
	return &typed.Expr{Op: op, Type: ACondition, Span: span, Args: args}
}

// Not negates a condition.
func Not(cond *typed.Expr) *typed.Expr { return Condition(typed.OpNot, cond.Span, cond) }

// If is then where cond is true, and otherwise elsewhere.
func If(cond, then, otherwise *typed.Expr) *typed.Expr {
	return &typed.Expr{Op: typed.OpCase, Type: typed.Unite(then.Type, otherwise.Type), Span: then.Span, Args: []*typed.Expr{cond, then, otherwise}}
}

// Try is e, or fallback where e fails.
func Try(e, fallback *typed.Expr) *typed.Expr {
	return &typed.Expr{Op: typed.OpTry, Type: typed.Unite(e.Type, fallback.Type), Span: e.Span, Args: []*typed.Expr{e, fallback}}
}

// Bind is e with value standing for v. It does not reach into e, so it is right for subqueries too.
func Bind(v *typed.Var, value, e *typed.Expr) *typed.Expr {
	return &typed.Expr{Op: typed.OpLet, Type: e.Type, Span: e.Span, Locals: []*typed.Var{v}, Args: []*typed.Expr{value, e}}
}

// NewLet defines a variable.
func NewLet(v *typed.Var, e *typed.Expr) *Let {
	return &Let{typed.At{Span: e.Span}, typed.Binding{Var: v, Expr: e}}
}

// NewFilter tests a condition.
func NewFilter(cond *typed.Expr) *Filter { return &Filter{At: typed.At{Span: cond.Span}, Cond: cond} }

// SmallSum adds two integers that are known not to overflow.
func SmallSum(x, y *typed.Expr) *typed.Expr { return smallArithmetic("add_int", "+", x, y) }

func smallArithmetic(id, operator string, x, y *typed.Expr) *typed.Expr {
	overload := typed.Overload{ID: id, Params: []abi.Kind{abi.Int64, abi.Int64}, Result: AnInt}
	return &typed.Expr{Op: typed.OpCall, Type: AnInt, Text: operator, Args: []*typed.Expr{x, y}, Overloads: []typed.Overload{overload}}
}

// PackRanks makes one rank that orders rows by major and then by minor, which has that many bits. Both must fit in 63.
func PackRanks(major, minor *typed.Expr, bits int) *typed.Expr {
	return SmallSum(smallArithmetic("multiply_int", "*", major, Int(1<<bits)), minor)
}

// MajorRank returns the first of the ranks that PackRanks has joined.
func MajorRank(rank *typed.Expr) *typed.Expr {
	for rank.Op == typed.OpCall {
		rank = rank.Args[0]
	}
	return rank
}

// IsCall reports whether e applies the overload with this ID, and can apply no other.
func IsCall(e *typed.Expr, id string) bool {
	return e.Op == typed.OpCall && len(e.Overloads) == 1 && e.Overloads[0].ID == id
}

// IsVar reports whether e reads v.
func IsVar(e *typed.Expr, v *typed.Var) bool { return e.Op == typed.OpVar && e.Var == v }

// IsElement reports whether a type is that of a node or a relationship.
func IsElement(t abi.Type) bool { return t.Kind == abi.Node || t.Kind == abi.Rel }

// IsTransform reports whether e calls a column function.
func IsTransform(e *typed.Expr) bool { return e.Op == typed.OpExtern && e.Function.Column }

// Contains reports whether a part of e, which may be nil, passes a test. It does not look into subqueries.
func Contains(e *typed.Expr, test func(*typed.Expr) bool) (found bool) {
	e.Walk(func(e *typed.Expr) bool {
		found = found || test(e)
		return !found
	})
	return found
}

// Rewrite returns e after replace has had its say on each part, from the top down. It returns nil to go on below a part.
func Rewrite(e *typed.Expr, replace func(*typed.Expr) *typed.Expr) *typed.Expr {
	if e == nil {
		return nil
	}
	if replaced := replace(e); replaced != nil {
		return replaced
	}
	return WithArgs(e, Each(e.Args, func(arg *typed.Expr) *typed.Expr { return Rewrite(arg, replace) })...)
}

// WithArgs returns e with other arguments.
func WithArgs(e *typed.Expr, args ...*typed.Expr) *typed.Expr {
	if slices.Equal(args, e.Args) {
		return e
	}
	copied := *e
	copied.Args = args
	return &copied
}

// Operands splits a condition at an operation, AND or OR.
func Operands(op typed.Op, e *typed.Expr) (operands []*typed.Expr) {
	e.Walk(func(e *typed.Expr) bool {
		if e.Op != op {
			operands = append(operands, e)
		}
		return e.Op == op
	})
	return operands
}

// IsCheap reports whether evaluating e again costs no more than carrying its value along.
func IsCheap(e *typed.Expr) bool {
	switch e.Op {
	case typed.OpNull, typed.OpBool, typed.OpInt, typed.OpFloat, typed.OpString, typed.OpVar, typed.OpParam:
		return true
	case typed.OpProperty:
		return e.Args[0].Op == typed.OpVar && IsElement(e.Args[0].Type)
	default:
		return e.IsLiteral()
	}
}

// IsConstant reports whether e is the same in every row, and needs nothing but the parameters.
func IsConstant(e *typed.Expr) bool {
	return len(Free(e)) == 0 && !IsVolatile(e) &&
		!Contains(e, func(e *typed.Expr) bool { return e.Plan != nil || e.Set != nil || e.Function != nil })
}

// IsVolatile reports whether e may differ from one evaluation to the next, or with the other rows.
func IsVolatile(e *typed.Expr) bool {
	return Contains(e, func(e *typed.Expr) bool {
		sub := SubqueryOf(e)
		return sub != nil && sub.volatile || e.IsVolatile() || IsTransform(e)
	})
}

// MayFail reports whether evaluating e can fail the query. Running out of memory does not count.
func MayFail(e *typed.Expr) bool {
	if e == nil {
		return false
	}
	dynamic := len(e.Args) > 0 && e.Args[0].Type.Kind == abi.Any
	switch sub := SubqueryOf(e); {
	case sub != nil:
		return sub.fails
	case e.Op == typed.OpTry:
		return MayFail(e.Args[1])
	case e.Op == typed.OpCall && e.CallFails(), e.Op == typed.OpCast, e.Op == typed.OpExtern,
		dynamic && (e.Op == typed.OpProperty || e.Op == typed.OpHasLabels):
		return true
	}
	return slices.ContainsFunc(e.Args, MayFail)
}

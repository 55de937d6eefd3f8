package typed

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Invalid is the kind of an operand that has a mistake, which has been reported, or that depends on a parameter
// whose type is not known yet. Whatever uses such an operand is invalid in turn, and reports nothing.
// A query that has passed the checker holds none.
const Invalid abi.Kind = 255

// Use is the value of a variable.
func Use(at source.Span, v *Var) *Expr {
	return &Expr{Op: OpVar, Span: at, Type: v.Type, Var: v}
}

// Constant makes a literal of a bool, an int64, a float64 or a string, and null of anything else.
func Constant(at source.Span, value any) *Expr {
	switch value := value.(type) {
	case bool:
		e := &Expr{Op: OpBool, Span: at, Type: Truth(false)}
		if value {
			e.Int = 1
		}
		return e
	case int64:
		return Integer(at, value)
	case float64:
		return &Expr{Op: OpFloat, Span: at, Type: abi.Of(abi.Double), Float: value}
	case string:
		return &Expr{Op: OpString, Span: at, Type: abi.Of(abi.String), Text: value}
	default:
		return &Expr{Op: OpNull, Span: at, Type: abi.Of(abi.Null)}
	}
}

// Integer makes an INT64 literal.
func Integer(at source.Span, n int64) *Expr {
	return &Expr{Op: OpInt, Span: at, Type: abi.Of(abi.Int64), Int: n}
}

// Operation makes an expression of type t, or an invalid one if an argument is invalid.
func Operation(op Op, at source.Span, t abi.Type, args ...*Expr) *Expr {
	if slices.ContainsFunc(args, func(e *Expr) bool { return e.Type.Kind == Invalid }) {
		t = abi.Of(Invalid)
	}
	return &Expr{Op: op, Span: at, Type: t, Args: args}
}

// Logic makes a condition that is null only if an argument is.
func Logic(op Op, at source.Span, args ...*Expr) *Expr {
	return Operation(op, at, Truth(slices.ContainsFunc(args, func(e *Expr) bool { return e.Type.Nullable })), args...)
}

// Truth is the type of a condition.
func Truth(nullable bool) abi.Type { return abi.Type{Kind: abi.Bool, Nullable: nullable} }

// IsNull tests that e is null.
func IsNull(at source.Span, e *Expr) *Expr {
	return Operation(OpIsNull, at, Truth(false), e)
}

// NotNull tests that e is not null.
func NotNull(at source.Span, e *Expr) *Expr { return Logic(OpNot, at, IsNull(at, e)) }

// Connect joins two conditions by AND or OR. The left one may be nil, so that a loop can start from none.
func Connect(op Op, at source.Span, left, right *Expr) *Expr {
	if left == nil {
		return right
	}
	return Logic(op, at, left, right)
}

// LetIn is body, with a local that stands for the value of an expression.
func LetIn(local Binding, body *Expr) *Expr {
	e := Operation(OpLet, body.Span, body.Type, local.Expr, body)
	e.Locals = []*Var{local.Var}
	return e
}

// InSet tests whether a set has a row with the given keys.
func InSet(at source.Span, set *Set, keys ...*Expr) *Expr {
	e := Operation(OpInSet, at, Truth(false), keys...)
	e.Set = set
	return e
}

// SetValue is a column of the row with the given keys, or null if there is none.
func SetValue(at source.Span, set *Set, column int, keys ...*Expr) *Expr {
	e := Operation(OpSetValue, at, set.Columns[column].Type.OrNull(), keys...)
	e.Set, e.Int = set, int64(column)
	return e
}

// Filters gives a clause for each condition.
func Filters(conds ...*Expr) []Clause {
	clauses := make([]Clause, len(conds))
	for i, cond := range conds {
		clauses[i] = &Filter{At: At{Span: cond.Span}, Cond: cond}
	}
	return clauses
}

// A Term makes an expression anew for each use, since expressions are trees.
type Term func() *Expr

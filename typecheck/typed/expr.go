package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Expr is an expression. Op says which of the other fields it uses.
//
// Widening is implicit: a value fits any place whose type adds null, adds tables, widens a number within its
// class, forgets a map's keys or is ANY, at any depth. Narrowing is an OpCast.
type Expr struct {
	Op   Op
	Type abi.Type
	Span source.Span
	Args []*Expr

	Var   *Var
	Int   int64
	Float float64
	Text  string
	Names []string
	// Locals are the variables that the expression itself defines.
	Locals    []*Var
	Overloads []Overload
	Clauses   []Clause
	Set       *Set
	Function  *Function
	// Plan takes the place of Clauses once a subquery is planned. Args are then the variables that it takes from outside.
	Plan fmt.Stringer
}

// Op is the operation of an Expr.
type Op uint8

// The operations. A condition has the kind Bool or Null.
const (
	OpNull   Op = iota
	OpBool      // Int is 0 or 1
	OpInt       // Int
	OpFloat     // Float
	OpString    // Text
	OpList      // the items Args
	OpMap       // the keys Names, sorted and distinct, with the values Args
	OpVar       // Var
	OpParam     // Query.Params[Int], named Text

	// OpCast narrows Args[0] from ANY to Type. Null passes; a value of another kind fails at run time. What is
	// inside the value stays ANY, and a node or relationship may be of any table.
	OpCast
	// OpProperty is the key Text of Args[0]: a node, a relationship, a map, null, or one of those inside ANY.
	// The fields of temporal values are calls, which Overloads lists if Args[0] is ANY.
	OpProperty
	// OpHasLabels tests that Args[0] has all of Names: a node as labels, a relationship as its type. It may be ANY.
	// Without Names it tests for any label at all.
	OpHasLabels

	OpNot // of one condition
	OpAnd // of two conditions, like the next two. A long chain of one of them is a balanced tree.
	OpOr
	OpXor
	OpIsNull

	// The comparisons take two values of any types.

	OpEqual
	OpNotEqual
	OpLess
	OpLessEqual
	OpGreater
	OpGreaterEqual
	// OpIn looks for Args[0] in Args[1], a list or null.
	OpIn

	// OpCase has the Args condition, value, condition, value .. and a last value for when none holds.
	OpCase
	// OpCoalesce is the first of Args that is not null.
	OpCoalesce
	// OpLet is Args[1] with Locals[0] standing for Args[0], which is evaluated once.
	OpLet
	// OpCall applies the built-in function or operator named Text to Args: the first of Overloads that takes them.
	// It is null if an argument is null. If no overload takes a value inside ANY, it fails at run time.
	OpCall

	// The next operations run Locals[0] over Args[0], a list or null, and are null if that is null.

	OpComprehension // the values Args[2] where the condition Args[1] holds
	OpAll           // the quantifiers, over the condition Args[1]
	OpAnyOf
	OpNone
	OpSingle
	OpReduce // Locals[1] starts as Args[1], and becomes Args[2] at each item

	// OpPath joins Args: a node, then for each step a relationship or a list of them, and the node where it ends.
	OpPath
	// OpRepetitions lists Args[2] for each repetition of a Part along the relationships Args[1], which start at the node
	// Args[0]. Locals are the part's Elements.
	OpRepetitions

	// The next operations run Clauses from the current row.

	OpExists
	OpCountRows
	OpCollectRows // the list of Args[0], evaluated in each of those rows: a pattern comprehension

	// OpInSet tests whether Set has a row with the keys Args. It is never null.
	OpInSet
	// OpSetValue is column Int of that row, or null if there is none.
	OpSetValue
	// OpExtern applies Function to Args, which have its kinds, wide, or an INT64 for a float. It is null if one is null.
	OpExtern

	// Only the optimizer makes the next operations.

	// OpTry is Args[0] or, if evaluating that fails, Args[1].
	OpTry
	// OpInHashed is OpIn for a list whose items are the last column of Set. If the set has two columns, the first tells
	// its lists apart. Args[1] is absent for a list that is written out.
	OpInHashed
)

// Overload is one meaning of a built-in.
type Overload struct {
	// ID names the implementation, such as "add_int". Lowering defines each exactly once.
	ID string
	// Params are the kinds that it takes, one for each argument. Any takes every kind, and Double also takes an
	// Int64 or a Decimal, converted.
	Params []abi.Kind
	// Result is its type for these arguments, given that none of them is null.
	Result abi.Type
	// Fails says that it can fail the query for these arguments, and Volatile that two evaluations may differ.
	Fails, Volatile bool
}

// IsVolatile reports whether e itself is a call whose evaluations may differ.
func (e *Expr) IsVolatile() bool {
	return slices.ContainsFunc(e.Overloads, func(o Overload) bool { return o.Volatile })
}

// IsLiteral reports whether e is a call that stands for a constant, which the compiler reads from its one argument.
func (e *Expr) IsLiteral() bool {
	return e.Op == OpCall && len(e.Overloads) == 1 && strings.HasSuffix(e.Overloads[0].ID, "_literal")
}

// CallFails reports whether the call e can fail, its arguments aside: in one of its overloads, or because none takes
// a value inside ANY.
func (e *Expr) CallFails() bool {
	for i, kind := range e.Overloads[len(e.Overloads)-1].Params {
		if kind != abi.Any && e.Args[i].Type.Kind == abi.Any {
			return true
		}
	}
	return slices.ContainsFunc(e.Overloads, func(o Overload) bool { return o.Fails })
}

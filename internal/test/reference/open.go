package reference

import (
	"errors"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// The language leaves some things open, and an engine that settles them otherwise is not wrong. An open value
// carries such a freedom for as long as nothing depends on it.

// Bag is a list of fixed values in any order.
type Bag []Value

// Rounded is a float whose last digits depend on how it is computed.
type Rounded float64

// OneOf is any of two or more values: a shortest path, the 1 or the 1.0 of a group, or what a LIMIT left of a tie.
type OneOf []Value

func bagOf(items []Value) Value {
	if len(lists.Partition(items, identity)) < 2 {
		return List(items)
	}
	return Bag(items)
}

// oneOf takes at least one choice.
func oneOf(choices []Value) Value {
	if len(choices) == 1 {
		return choices[0]
	}
	var distinct OneOf
	for _, same := range lists.Partition(choices, identity) {
		distinct = append(distinct, same[0])
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	return distinct
}

// fix settles an open value in one of the allowed ways, after which the answer is only one of several.
func (in *interpreter) fix(v Value) Value {
	switch v := v.(type) {
	case Bag:
		in.arbitrary = true
		return List(v)
	case Rounded:
		in.arbitrary = true
		return float64(v)
	case OneOf:
		in.arbitrary = true
		return in.fix(v[0])
	}
	return v
}

// lift applies f to each choice of a OneOf, or else to v. The choices often agree, as on the length of a path.
func (in *interpreter) lift(v Value, f func(Value) Value) Value {
	choices, ok := v.(OneOf)
	if !ok {
		return f(v)
	}
	results := make([]Value, len(choices))
	for i, choice := range choices {
		in.step()
		err := catch(func() { results[i] = in.lift(choice, f) })
		if errors.Is(err, ErrFault) {
			in.arbitrary = true // another choice might not fail
			return in.lift(choices[0], f)
		} else if err != nil {
			panic(bailout{err})
		}
	}
	return oneOf(results)
}

// lift2 is lift for a function of two fixed values.
func (in *interpreter) lift2(x, y Value, f func(x, y Value) Value) Value {
	return in.lift(x, func(x Value) Value {
		return in.lift(y, func(y Value) Value { return f(in.fix(x), in.fix(y)) })
	})
}

// fixClass is fix for a use that cannot tell the values of a group apart.
func (in *interpreter) fixClass(v Value) Value {
	if choices, ok := v.(OneOf); ok && len(lists.Partition(choices, class)) == 1 {
		return in.fixClass(choices[0])
	}
	return in.fix(v)
}

func (in *interpreter) isNull(v Value) Value {
	return in.lift(v, func(v Value) Value { return v == nil })
}

// openList settles a choice among lists, which may turn out to be null. It leaves their order open.
func (in *interpreter) openList(e ast.Expr, r *row) Value {
	v := in.open(e, r)
	if _, isChoice := v.(OneOf); isChoice {
		return in.fix(v)
	}
	return v
}

// items returns the items of a list, and whether their order means anything.
func (in *interpreter) items(v Value) (items List, ordered bool) {
	if bag, ok := v.(Bag); ok {
		return List(bag), false
	}
	return as[List](in.fix(v)), true
}

// Package builtin is the one table of the language's functions, operators and temporal fields: their overloads,
// their help and an example of each. It is the compiler's own and no API.
package builtin

import (
	"slices"
	"strings"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Form is how a built-in is written.
type Form uint8

// The forms.
const (
	Call      Form = iota // name(arguments)
	Aggregate             // a call over the rows of a group
	Operator
	Field    // value.name
	Internal // never written: the checker spells other things with it
)

// Function is a built-in. One without overloads is rewritten by the checker into others, or is an aggregate.
type Function struct {
	Name string
	// Aliases are further names for it.
	Aliases []string
	Form    Form
	Help    string
	// Example is an expression that is true when it follows ExampleQuery on ExampleGraph.
	Example string
	// Defaults are the values of the last arguments, where a call leaves them out.
	Defaults []int64
	// Overloads are tried in order.
	Overloads []Overload
}

// The setting of the examples.
const (
	ExampleGraph = "CREATE (:Person {name: 'Ada'})-[:KNOWS {since: 1833}]->(:Person {name: 'Charles'})"
	ExampleQuery = "MATCH p = (n:Person)-[r:KNOWS]->(m:Person) RETURN "
)

// Overload is one meaning of a built-in. It never sees a null argument.
type Overload struct {
	// ID names the implementation. Overloads with the same ID are the same, NullID aside.
	ID string
	// Params are the kinds that it takes. Any takes every kind, and Double also takes an Int64 or a Decimal, converted.
	Params []abi.Kind
	// Result gives its type, for arguments that have the kinds of Params and are not null.
	Result Typing
	// Fails says that some arguments make it fail the query, as by an overflow. A result that is too long to hold
	// does not count: that is a lack of room, like any other.
	Fails bool
	// Unless, if it is set, recognizes arguments with which it cannot fail after all.
	Unless func(args []*typed.Expr) bool
	// Volatile says that two evaluations with the same arguments may differ.
	Volatile bool
	// ForNanos says that it is only for queries whose intervals may have nanoseconds.
	ForNanos bool
	// Opens says that it may read any property of its first argument.
	Opens bool
}

// Suits reports whether a query with this repertoire can have a use for the overload.
func (o Overload) Suits(r *typed.Repertoire) bool {
	return (r.Nanos || !o.ForNanos) && !slices.ContainsFunc(o.Params, func(kind abi.Kind) bool { return !r.Has(kind) })
}

// For returns the overload as a call with these arguments holds it.
func (o Overload) For(args []*typed.Expr, result abi.Type) typed.Overload {
	fails := o.Fails && (o.Unless == nil || !o.Unless(args))
	return typed.Overload{ID: o.ID, Params: o.Params, Result: result, Fails: fails, Volatile: o.Volatile}
}

// Typing computes the type of a result.
type Typing func(schema *abi.Schema, args []abi.Type) abi.Type

// NullID is the overload that takes whatever the others do not, and gives null.
const NullID = "null"

// ToEnd is a length or a position that is past the end of every list and string.
const ToEnd = 1 << 32

// All returns the table. The caller must not change it.
func All() []*Function { return table }

var table = slices.Concat(operators, scalars, aggregates, lists, elements, inspections, texts, numbers, binaries, temporals, temporalInternals, literals(), fields, ofChains)

// Overloads returns what a back end must implement: each overload once, by ID.
func Overloads() []Overload {
	var all []Overload
	for _, f := range table {
		all = append(all, f.Overloads...)
	}
	slices.SortStableFunc(all, func(a, b Overload) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(all, func(a, b Overload) bool { return a.ID == b.ID })
}

type key struct {
	form Form
	name string
}

var index = sync.OnceValue(func() map[key]*Function {
	byKey := make(map[key]*Function, len(table))
	for _, f := range table {
		byKey[key{f.Form, strings.ToLower(f.Name)}] = f
		for _, alias := range f.Aliases {
			byKey[key{f.Form, strings.ToLower(alias)}] = f
		}
	}
	return byKey
})

// Lookup returns the built-in of a form by its name in any case, or nil.
func Lookup(form Form, name string) *Function { return index()[key{form, strings.ToLower(name)}] }

// Names lists the built-ins of the given forms.
func Names(forms ...Form) []string {
	var names []string
	for _, f := range table {
		if slices.Contains(forms, f.Form) {
			names = append(names, f.Name)
		}
	}
	return names
}

// A declaration is on or failing.
type declaration func(id string, result Typing, params ...abi.Kind) Overload

// on declares an overload that cannot fail.
func on(id string, result Typing, params ...abi.Kind) Overload {
	return Overload{ID: id, Params: params, Result: result}
}

// opening declares an overload that Opens.
func opening(id string, result Typing, params ...abi.Kind) Overload {
	return Overload{ID: id, Params: params, Result: result, Opens: true}
}

// failing declares an overload that can fail.
func failing(id string, result Typing, params ...abi.Kind) Overload {
	return Overload{ID: id, Params: params, Result: result, Fails: true}
}

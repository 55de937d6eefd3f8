// Package function generates the built-in functions and operators, one implementation for each overload that the
// checker's table declares. It is the compiler's own and no API.
package function

import (
	"maps"

	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Call is one use of an overload.
type Call struct {
	*value.Env
	// Args have the kinds that the overload takes, and are not null. Where it takes Any, they have their own type.
	Args []value.Value
	// Exprs are the arguments as written, so that a literal can be prepared for ahead of time.
	Exprs  []*typed.Expr
	Result abi.Type
}

// An implementation returns a value that fits the call's Result.
type implementation func(Call) value.Value

// family maps the IDs of overloads to their implementations.
type family map[string]implementation

var implementations = join(
	arithmetic, roundings, powers, trigonometry, conversions,
	searches, texts, cases, patterns, characterClasses,
	lists, mapFunctions, paths, elements, inspections, cycleGuards,
	instants, intervals, dateFields, timeFields, zoneFields, intervalFields, temporalFormats, temporalParsers,
	moments, differences, decimals, decimalConversions, binaries, literals,
)

func join(families ...family) family {
	all := family{}
	for _, f := range families {
		maps.Copy(all, f)
	}
	return all
}

// Apply generates a call. It reports false if there is no such overload.
func Apply(id string, call Call) (value.Value, bool) {
	implement, ok := implementations[id]
	if !ok {
		implement, ok = fused[id]
	}
	if !ok {
		return value.Value{}, false
	}
	return implement(call), true
}

// itself is the implementation of a conversion that has nothing to do.
func itself(c Call) value.Value { return c.Args[0] }

// swapped is an implementation with its two arguments the other way round.
func swapped(implement implementation) implementation {
	return func(c Call) value.Value {
		c.Args = []value.Value{c.Args[1], c.Args[0]}
		return implement(c)
	}
}

// typedAs gives an object the type of the call's result.
func (c Call) typedAs(s value.Seq) value.Value { return value.Of(c.Result, s.Addr) }

// Package valuetype gives static types to values that are known before a query is compiled.
package valuetype

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Of returns the narrowest type that holds a value. Graph elements are ANY, since a value does not say its table.
func Of(value runtime.Value) abi.Type {
	switch value.Kind() {
	case runtime.KindList:
		return abi.ListOf(OfAll(value.List()))
	case runtime.KindMap:
		t, entries := abi.Of(abi.Map), value.Map()
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			t.Fields = append(t.Fields, abi.Field{Name: key, Type: Of(entries[key])})
		}
		return t
	case runtime.KindNode, runtime.KindRelationship, runtime.KindPath:
		return abi.Of(abi.Any)
	case runtime.KindInterval:
		if value.Interval().Nanoseconds%1000 != 0 {
			return abi.Type{Kind: abi.Interval, Details: abi.Details{Unit: abi.Nanosecond}}
		}
		return abi.Of(abi.Interval)
	default:
		return abi.Of(abi.Kind(value.Kind()))
	}
}

// OfAll returns the narrowest type that holds all of some values.
func OfAll(values []runtime.Value) abi.Type {
	if len(values) == 0 {
		return abi.Of(abi.Null)
	}
	t, last := Of(values[0]), values[0].Kind()
	for _, value := range values[1:] {
		kind := value.Kind()
		if kind != last || kind == runtime.KindList || kind == runtime.KindMap || kind == runtime.KindInterval { // else the kind is the type
			t, last = typed.Unite(t, Of(value)), kind
		}
	}
	return t
}

// OfEach returns the type of each value.
func OfEach(values map[string]runtime.Value) map[string]abi.Type {
	types := make(map[string]abi.Type, len(values))
	for name, value := range values {
		types[name] = Of(value)
	}
	return types
}

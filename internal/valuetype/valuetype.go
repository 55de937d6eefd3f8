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
		items := value.List()
		if len(items) == 0 {
			return abi.ListOf(abi.Of(abi.Null))
		}
		elem := Of(items[0])
		for _, item := range items[1:] {
			elem = typed.Unite(elem, Of(item))
		}
		return abi.ListOf(elem)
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

// OfEach returns the type of each value.
func OfEach(values map[string]runtime.Value) map[string]abi.Type {
	types := make(map[string]abi.Type, len(values))
	for name, value := range values {
		types[name] = Of(value)
	}
	return types
}

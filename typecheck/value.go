package typecheck

import (
	"maps"
	"slices"
	"time"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// TypeOf returns the type of a value from dsl.ParseLiteral or dsl.ParseScript.
func TypeOf(value any) abi.Type {
	switch value := value.(type) {
	case bool:
		return abi.Of(abi.Bool)
	case int64:
		return abi.Of(abi.Int64)
	case float64:
		return abi.Of(abi.Double)
	case string:
		return abi.Of(abi.String)
	case runtime.Date:
		return abi.Of(abi.Date)
	case time.Time:
		return abi.Of(abi.Timestamp)
	case runtime.Interval:
		return abi.Of(abi.Interval)
	case []any:
		if len(value) == 0 {
			return abi.ListOf(abi.Of(abi.Null))
		}
		t := TypeOf(value[0])
		for _, item := range value[1:] {
			t = typed.Unite(t, TypeOf(item))
		}
		return abi.ListOf(t)
	case map[string]any:
		t := abi.Of(abi.Map)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			t.Fields = append(t.Fields, abi.Field{Name: key, Type: TypeOf(value[key])})
		}
		return t
	default:
		return abi.Of(abi.Null)
	}
}

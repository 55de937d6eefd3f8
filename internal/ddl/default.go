package ddl

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// declaration spells the type of a column, with its default.
func declaration(column abi.Field) string {
	var value runtime.Value
	switch {
	case column.Serial:
		return "SERIAL"
	case value.UnmarshalJSON([]byte(column.Default)) == nil:
		return typeName(column.Type) + " DEFAULT " + defaultText(value)
	default:
		return typeName(column.Type)
	}
}

// defaultText writes as a string what has no literal of its own. The column's type says how that is read.
func defaultText(v runtime.Value) string {
	var items []string
	switch v.Kind() {
	case runtime.KindNull, runtime.KindBool, runtime.KindInt, runtime.KindFloat, runtime.KindString:
		return v.String()
	case runtime.KindList:
		for _, item := range v.List() {
			items = append(items, defaultText(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case runtime.KindMap:
		for _, key := range slices.Sorted(maps.Keys(v.Map())) {
			items = append(items, Identifier(key)+": "+defaultText(v.Map()[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	default:
		return literal(v.String())
	}
}

package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// typeOrder is the order of the types in a union.
var typeOrder = []string{"BOOLEAN", "STRING", "INTEGER", "FLOAT", "DATE", "NODE", "RELATIONSHIP", "MAP", "LIST", "PATH"}

// simpleType names the type of a value, without that of a list's items.
func simpleType(v Value) string {
	switch v.(type) {
	case bool:
		return "BOOLEAN"
	case string:
		return "STRING"
	case int64:
		return "INTEGER"
	case float64, Rounded:
		return "FLOAT"
	case Date:
		return "DATE"
	case *Node:
		return "NODE"
	case *Rel:
		return "RELATIONSHIP"
	case Map:
		return "MAP"
	case List, Bag:
		return "LIST"
	case Path:
		return "PATH"
	}
	return "NULL"
}

func itemsOf(v Value) []Value {
	if bag, ok := v.(Bag); ok {
		return bag
	}
	list, _ := v.(List)
	return list
}

func hasType(v Value, t *ast.ValueType) bool {
	switch {
	case t.Name == "NOTHING", v == nil && t.NotNull:
		return false
	case t.Name == "ANY":
		return t.Of == nil || slices.ContainsFunc(t.Of, func(t *ast.ValueType) bool { return hasType(v, t) })
	case v == nil:
		return true
	case t.Name == "PROPERTY VALUE":
		values := []Value{v}
		if simpleType(v) == "LIST" {
			values = itemsOf(v)
		}
		return !slices.ContainsFunc(values, func(item Value) bool {
			return simpleType(item) != simpleType(values[0]) || !slices.Contains(typeOrder[:slices.Index(typeOrder, "NODE")], simpleType(item))
		})
	}
	return simpleType(v) == t.Name && !slices.ContainsFunc(itemsOf(v), func(item Value) bool { return !hasType(item, t.Of[0]) })
}

// typeName names the most precise type that all of some values have. It takes their lists to be alike.
func typeName(values []Value) string {
	nullable := slices.ContainsFunc(values, func(v Value) bool { return v == nil })
	var names []string
	for _, name := range typeOrder {
		if !slices.ContainsFunc(values, func(v Value) bool { return simpleType(v) == name }) {
			continue
		}
		if name == "LIST" {
			var items []Value
			for _, v := range values {
				items = append(items, itemsOf(v)...)
			}
			name += "<" + typeName(items) + ">"
		}
		if !nullable {
			name += " NOT NULL"
		}
		names = append(names, name)
	}
	switch {
	case names != nil:
		return strings.Join(names, " | ")
	case nullable:
		return "NULL"
	}
	return "NOTHING"
}

// elementID is the engine's to choose, so a query may only compare two of them.
func elementID(_ *interpreter, args []Value) Value { return fmt.Sprintf("%p", args[0]) }

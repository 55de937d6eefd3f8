package arrowform

import (
	"iter"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// inside yields what open finds in each of some values, but no null.
func inside(values iter.Seq[runtime.Value], open func(runtime.Value) []runtime.Value) iter.Seq[runtime.Value] {
	return func(yield func(runtime.Value) bool) {
		for v := range values {
			for _, part := range open(v) {
				if !part.IsNull() && !yield(part) {
					return
				}
			}
		}
	}
}

// around returns the form of the type that wrap makes of one field.
func around(name string, part Form, wrap func(arrow.Field) arrow.DataType) Form {
	field, meant := part.Fields(name)
	return Form{Type: wrap(field), Meant: wrap(meant), parts: []Form{part}}
}

func (to Target) listForm(t abi.Type, lists iter.Seq[runtime.Value]) Form {
	name := "item"
	if to == Parquet { // which fixes the name; and pyarrow cannot read a null from it as a list of fixed length
		name, t.Length = "element", 0
	}
	return around(name, to.Form(*t.Elem, inside(lists, runtime.Value.List)), func(item arrow.Field) arrow.DataType {
		if t.Length > 0 {
			return arrow.FixedSizeListOfField(int32(t.Length), item)
		}
		return arrow.ListOfField(item)
	})
}

func (to Target) mapForm(t abi.Type, values iter.Seq[runtime.Value]) Form {
	items := inside(values, func(v runtime.Value) []runtime.Value { return slices.Collect(maps.Values(v.Map())) })
	return around("value", to.Form(*t.Elem, items), func(item arrow.Field) arrow.DataType {
		return arrow.MapOfFields(arrow.Field{Name: "key", Type: arrow.BinaryTypes.String}, item)
	})
}

func (to Target) structForm(t abi.Type, values iter.Seq[runtime.Value]) Form {
	parts, fields, meant := make([]Form, len(t.Fields)), make([]arrow.Field, len(t.Fields)), make([]arrow.Field, len(t.Fields))
	for i, field := range t.Fields {
		parts[i] = to.Form(field.Type, inside(values, func(v runtime.Value) []runtime.Value { return []runtime.Value{v.Map()[field.Name]} }))
		fields[i], meant[i] = parts[i].Fields(field.Name)
	}
	return Form{Type: arrow.StructOf(fields...), Meant: arrow.StructOf(meant...), parts: parts}
}

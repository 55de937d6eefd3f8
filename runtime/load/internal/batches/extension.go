package batches

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Arrow's canonical extensions whose values are not those of their storage. They go by name, since arrow-go's
// package of them would link Parquet into every program that reads Arrow.
const (
	bool8Extension   = "arrow.bool8"
	uuidExtension    = "arrow.uuid"
	variantExtension = "arrow.parquet.variant"
)

// extensionOf returns the name of a field's extension, which stays in the metadata if the program has not registered it.
func extensionOf(f arrow.Field) string {
	if t, ok := f.Type.(arrow.ExtensionType); ok {
		return t.ExtensionName()
	}
	name, _ := f.Metadata.GetValue("ARROW:extension:name")
	return name
}

func fieldType(f arrow.Field, inStruct bool) *abi.Type {
	switch extensionOf(f) {
	case bool8Extension:
		return &abi.Type{Kind: abi.Bool}
	case uuidExtension:
		return &abi.Type{Kind: abi.String, Details: abi.Details{UUID: true}}
	default:
		return statedType(f.Type, inStruct)
	}
}

func fieldCells(f arrow.Field, a arrow.Array) cell {
	stored := cellsOf(a)
	var decode func(runtime.Value) runtime.Value
	switch extensionOf(f) {
	case bool8Extension:
		decode = func(v runtime.Value) runtime.Value { return runtime.BoolValue(v.Int() != 0) }
	case uuidExtension:
		decode = func(v runtime.Value) runtime.Value { return runtime.UUIDValue([16]byte(v.Blob())) }
	case variantExtension, "parquet.variant": // its name before it was canonical
		return unsupported("a VARIANT; write it as JSON text or as a struct")
	default:
		return stored
	}
	return func(row int) runtime.Value {
		v := stored(row)
		if v.IsNull() {
			return v
		}
		return decode(v)
	}
}

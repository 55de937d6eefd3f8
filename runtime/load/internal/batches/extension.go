package batches

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gfqlc/gfqlc/internal/temporal"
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

// textType returns the temporal type of a field that gfqlc has written as text.
func textType(f arrow.Field) (t abi.Type, ok bool) {
	name, _ := f.Metadata.GetValue(temporal.TextTypeKey)
	t, ok = abi.TypeNamed(name)
	return t, ok && (t.Kind.IsTemporal() || t.Kind == abi.Interval) &&
		(f.Type.ID() == arrow.STRING || f.Type.ID() == arrow.LARGE_STRING)
}

func fieldType(f arrow.Field, inStruct bool) *abi.Type {
	if t, ok := textType(f); ok {
		return &t
	}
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
		t, ok := textType(f)
		if !ok {
			return stored
		}
		decode = func(text runtime.Value) runtime.Value {
			if v, err := runtime.ParseValue(runtime.Kind(t.Kind), text.Text()); err == nil {
				return v
			}
			return text // which its column refuses
		}
	}
	return func(row int) runtime.Value {
		v := stored(row)
		if v.IsNull() {
			return v
		}
		return decode(v)
	}
}

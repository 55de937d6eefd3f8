package batches

import (
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Decoded returns a type for cells of a type that Arrow holds as another. A is the array of the storage type.
func Decoded[A arrow.Array](storage arrow.DataType, t abi.Type, decode func(a A, row int) runtime.Value) arrow.DataType {
	return &decodedType{arrow.ExtensionBase{Storage: storage}, t, func(stored arrow.Array) cell {
		a := stored.(A)
		return func(row int) runtime.Value { return decode(a, row) }
	}}
}

// A decodedType is an extension type that is never registered or written.
type decodedType struct {
	arrow.ExtensionBase
	typ   abi.Type
	cells func(storage arrow.Array) cell
}

type decodedArray struct{ array.ExtensionArrayBase }

func (*decodedType) ArrayType() reflect.Type                          { return reflect.TypeFor[decodedArray]() }
func (*decodedType) ExtensionName() string                            { return "gfqlc.decoded" }
func (*decodedType) Serialize() string                                { return "" }
func (t *decodedType) ExtensionEquals(other arrow.ExtensionType) bool { return other == t }

func (t *decodedType) Deserialize(arrow.DataType, string) (arrow.ExtensionType, error) { return t, nil }

package batches

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var narrowKinds = map[arrow.Type]abi.Kind{
	arrow.NULL: abi.Null, arrow.INT8: abi.Int8, arrow.INT16: abi.Int16, arrow.INT32: abi.Int32, arrow.FLOAT32: abi.Float,
}

// TypeOf returns a type that holds every value of a field, without a look at those.
func TypeOf(field arrow.Field) abi.Type {
	if kind, ok := narrowKinds[field.Type.ID()]; ok && extensionOf(field) == "" {
		return abi.Of(kind)
	}
	t := fieldType(field, true)
	for list := t; list.Kind == abi.List; list = list.Elem {
		list.Elem = new(list.Elem.OrNull())
	}
	return *t
}

// ArrayOf returns a view of an array, if a [runtime.Array] can have its type.
func ArrayOf(field arrow.Field, a arrow.Array) (view runtime.Array, ok bool) {
	if coded, ok := a.(*array.Dictionary); ok {
		values, valuesOK := ArrayOf(field, coded.Dictionary())
		view, ok = ArrayOf(field, coded.Indices())
		view.Dictionary = &values
		return view, ok && valuesOK && values.Dictionary == nil
	}
	kind, _ := arrayFormat(a.DataType())
	if kind == abi.Null || extensionOf(field) != "" || (kind == abi.Timestamp || kind == abi.String) && TypeOf(field).Kind != kind {
		return view, false
	}
	return arrayOf(a, a.Len()), true
}

// Each visits the values of an array.
func Each(field arrow.Field, a arrow.Array, visit func(runtime.Value)) (err error) {
	defer Guard(&err)
	value := fieldCells(field, a)
	for row := range a.Len() {
		visit(value(row))
	}
	return nil
}

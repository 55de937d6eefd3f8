package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/batches"
)

// TypeOf returns the narrowest type that holds every value which a field can have. Like [ArrayOf] and [Each], it serves
// the C library, and its form may change.
func TypeOf(field arrow.Field) abi.Type { return batches.TypeOf(field) }

// ArrayOf returns a view of an array for [runtime.Column.Fill], if that takes its type.
func ArrayOf(field arrow.Field, a arrow.Array) (view runtime.Array, ok bool) {
	return batches.ArrayOf(field, a)
}

// Each visits the values of an array of any type. A string is a view of the array.
func Each(field arrow.Field, a arrow.Array, visit func(runtime.Value)) error {
	return batches.Each(field, a, visit)
}

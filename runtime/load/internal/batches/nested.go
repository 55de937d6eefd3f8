package batches

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

func nestedCells(a arrow.Array) cell {
	switch a := a.(type) {
	case *array.Dictionary:
		values := cellsOf(a.Dictionary())
		return func(row int) runtime.Value { return values(a.GetValueIndex(row)) }
	case *array.RunEndEncoded:
		values := cellsOf(a.Values())
		return func(row int) runtime.Value { return values(a.GetPhysicalIndex(row)) }
	case array.ExtensionArray:
		if t, ok := a.ExtensionType().(*decodedType); ok {
			return t.cells(a.Storage())
		}
		return cellsOf(a.Storage())
	case array.Union:
		return unionCells(a)
	case *array.Map:
		return mapCells(a)
	case array.ListLike:
		return listCells(a, fieldCells(a.DataType().(arrow.ListLikeType).ElemField(), a.ListValues()))
	case *array.Struct:
		return structCells(a)
	default:
		return nil
	}
}

func listCells(a array.ListLike, items cell) cell {
	return func(row int) runtime.Value {
		start, end := a.ValueOffsets(row)
		var list []runtime.Value
		for at := start; at < end; at++ {
			list = append(list, items(int(at)))
		}
		return runtime.ListValue(list...)
	}
}

func mapCells(a *array.Map) cell {
	t := a.DataType().(*arrow.MapType)
	keys, items := fieldCells(t.KeyField(), a.Keys()), fieldCells(t.ItemField(), a.Items())
	return func(row int) runtime.Value {
		start, end := a.ValueOffsets(row)
		entries := map[string]runtime.Value{}
		for at := int(start); at < int(end); at++ {
			key := source.Cell{Value: new(keys(at))}
			entries[source.String(key.AsText())] = items(at)
		}
		return runtime.MapValue(entries)
	}
}

func structCells(a *array.Struct) cell {
	fields := map[string]cell{}
	for i, field := range a.DataType().(*arrow.StructType).Fields() {
		if fields[field.Name] != nil {
			return unsupported(fmt.Sprintf("a struct with two fields named `%s`", field.Name))
		}
		fields[field.Name] = fieldCells(field, a.Field(i))
	}
	return func(row int) runtime.Value {
		entries := make(map[string]runtime.Value, len(fields))
		for name, field := range fields {
			entries[name] = field(row)
		}
		return runtime.MapValue(entries)
	}
}

// unionCells gives each row the value of the member that it has.
func unionCells(a array.Union) cell {
	members := make([]cell, a.NumFields())
	for i := range members {
		members[i] = fieldCells(a.UnionType().Fields()[i], a.Field(i))
	}
	if dense, ok := a.(*array.DenseUnion); ok {
		return func(row int) runtime.Value { return members[a.ChildID(row)](int(dense.ValueOffset(row))) }
	}
	return func(row int) runtime.Value { return members[a.ChildID(row)](row) }
}

// unsupported refuses each cell, by way of [Guard].
func unsupported(what string) cell {
	return func(int) runtime.Value { panic(fmt.Errorf("%w: %s", runtime.ErrUnsupported, what)) }
}

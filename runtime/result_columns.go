package runtime

import (
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// ColumnTypes returns the type of each column as source files spell it, such as INT64 or STRING[]. Items that
// may be null have "?" after their type.
func (r *Result) ColumnTypes() []string {
	types := make([]string, len(r.open().fields))
	for i, field := range r.out.fields {
		types[i] = field.Type.NotNull().String()
	}
	return types
}

// ColumnTypes is as [Result.ColumnTypes]. A property whose type differs between tables is ANY.
func (f *Frame) ColumnTypes() []string {
	types := make([]string, len(f.columns))
	for i, c := range f.columns {
		switch {
		case c.fields != nil:
			types[i] = f.propertyType(c.fields)
		case c.tableName != nil:
			types[i] = abi.String.String()
		default:
			types[i] = f.out.fields[c.cells].Type.NotNull().String()
		}
	}
	return types
}

func (f *Frame) propertyType(fields map[int]int) (common string) {
	for table, field := range fields {
		var columns abi.Columns
		if f.elements == abi.SubgraphNode {
			columns = f.out.schema.Nodes[table].Columns
		} else {
			columns = f.out.schema.Rels[table].Columns
		}
		spelled := columns[field].Type.NotNull().String()
		if common != "" && spelled != common {
			return abi.Any.String()
		}
		common = spelled
	}
	return common
}

// Ints returns a copy of a column of integers. It panics if the column's type is another, or allows null.
func (r *Result) Ints(column int) []int64 { return copyColumn[int64](r, column, abi.Int64) }

// Floats is [Result.Ints] for floating-point numbers.
func (r *Result) Floats(column int) []float64 { return copyColumn[float64](r, column, abi.Double) }

func copyColumn[T int64 | float64](r *Result, column int, kind abi.Kind) []T {
	c := &r.open().columns[column]
	if abi.HasTags(r.out.fields[column].Type) {
		panic(misread{abi.Null, kind})
	} else if c.tag != kind {
		panic(misread{c.tag, kind})
	}
	return append([]T{}, unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(c.payloads))), len(c.payloads))...)
}

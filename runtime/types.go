package runtime

import "github.com/gfqlc/gfqlc/runtime/abi"

// ColumnTypes returns the type of each column as source files spell it, such as INT64 or STRING[]. Items that
// may be null have "?" after their type.
func (r *Result) ColumnTypes() []string {
	types := make([]string, len(r.out.fields))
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
		case c.typeName:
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

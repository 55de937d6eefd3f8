package printer

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// grid is a table to print, wherever its cells are.
type grid struct {
	columns []string
	types   []abi.Type
	rows    int
	value   func(row, column int) runtime.Value
}

func resultGrid(result *runtime.Result) grid {
	return grid{result.Columns(), result.Types(), result.Len(), func(row, column int) runtime.Value { return result.Cell(row, column).Value() }}
}

func frameGrid(frame *runtime.Frame) grid {
	return grid{frame.Columns(), frame.Types(), frame.Len(), frame.Value}
}

// wholeGrid is for a format with one header, in which a subgraph's nodes and edges share a table.
func wholeGrid(result *runtime.Result) grid {
	if nodes, edges, ok := result.Subgraph(); ok {
		return stack(frameGrid(nodes), frameGrid(edges))
	}
	return resultGrid(result)
}

// project returns the named columns, with null for one that g lacks. The names of g's must be distinct.
func (g grid) project(columns []string) grid {
	from, types := make([]int, len(columns)), slices.Repeat([]abi.Type{abi.Of(abi.Null)}, len(columns))
	for i, name := range columns {
		if from[i] = slices.Index(g.columns, name); from[i] >= 0 {
			types[i] = g.types[from[i]]
		}
	}
	return grid{columns, types, g.rows, func(row, column int) runtime.Value {
		if from[column] < 0 {
			return runtime.Value{}
		}
		return g.value(row, from[column])
	}}
}

func (g grid) withoutNullColumns() grid {
	var kept []string
	for column, name := range g.columns {
		for row := range g.rows {
			if !g.value(row, column).IsNull() {
				kept = append(kept, name)
				break
			}
		}
	}
	return g.project(kept)
}

// stack puts a subgraph's edges below its nodes, after a column that tells them apart.
func stack(nodes, edges grid) grid {
	columns := slices.Clone(nodes.columns)
	for _, name := range edges.columns {
		if !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	nodes, edges = nodes.project(columns), edges.project(columns)
	types := []abi.Type{abi.Of(abi.String)}
	for i, common := range nodes.types {
		if other := edges.types[i]; common.Kind == abi.Null {
			common = other
		} else if other.Kind != abi.Null && common.String() != other.String() {
			common = abi.Of(abi.Any)
		}
		types = append(types, common)
	}
	return grid{slices.Concat([]string{"$element"}, columns), types, nodes.rows + edges.rows, func(row, column int) runtime.Value {
		part, element := nodes, "node"
		if row >= nodes.rows {
			part, element, row = edges, "edge", row-nodes.rows
		}
		if column == 0 {
			return runtime.StringValue(element)
		}
		return part.value(row, column-1)
	}}
}

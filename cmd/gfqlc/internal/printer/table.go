package printer

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/runtime"
)

// Table writes aligned columns under a header. A column of numbers is set to the right.
//
// A subgraph is two such tables, each under its count. They leave out the columns that are null in every row,
// which in a large schema are most.
func Table(w io.Writer, result *runtime.Result) error {
	var out bytes.Buffer
	if nodes, edges, ok := result.Subgraph(); ok {
		writeElements(&out, "node", frameGrid(nodes))
		out.WriteByte('\n')
		writeElements(&out, "edge", frameGrid(edges))
	} else {
		writeTable(&out, resultGrid(result))
	}
	return flush(w, &out)
}

func writeElements(out *bytes.Buffer, noun string, g grid) {
	if g.rows != 1 {
		noun += "s"
	}
	fmt.Fprintln(out, g.rows, noun)
	if g = g.withoutNullColumns(); len(g.columns) > 0 {
		writeTable(out, g)
	}
}

func writeTable(out *bytes.Buffer, g grid) {
	columns := make([]tableColumn, len(g.columns))
	for i := range columns {
		columns[i] = newTableColumn(g, i)
	}
	for line := range g.rows + 2 {
		// Padding is written only before a later cell, so that no line ends in it.
		owed := 0
		for _, column := range columns {
			cell := column.cells[line]
			padding := column.width - utf8.RuneCountInString(cell)
			if column.numeric {
				owed, padding = owed+padding, 0
			}
			out.WriteString(strings.Repeat(" ", owed) + cell)
			owed = padding + 2
		}
		out.WriteByte('\n')
	}
}

type tableColumn struct {
	// cells are the name, a rule, and the values.
	cells   []string
	width   int
	numeric bool
}

func newTableColumn(g grid, index int) tableColumn {
	column := tableColumn{cells: []string{escape(g.columns[index]), ""}}
	var numbers, others bool
	for row := range g.rows {
		value := g.value(row, index)
		column.cells = append(column.cells, escape(plain(value)))
		number := value.Kind() == runtime.KindInt || value.Kind() == runtime.KindFloat || value.Kind() == runtime.KindDecimal
		numbers, others = numbers || number, others || !number && !value.IsNull()
	}
	for _, cell := range column.cells {
		column.width = max(column.width, utf8.RuneCountInString(cell))
	}
	column.cells[1], column.numeric = strings.Repeat("-", column.width), numbers && !others
	return column
}

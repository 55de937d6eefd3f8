package printer

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/runtime"
)

// Table writes aligned columns under a header. A column of numbers is set to the right.
func Table(w io.Writer, result *runtime.Result) error {
	names := result.Columns()
	columns := make([]tableColumn, len(names))
	for i, name := range names {
		columns[i] = newTableColumn(name, result, i)
	}
	var out bytes.Buffer
	for line := range result.Len() + 2 {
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
	return flush(w, &out)
}

type tableColumn struct {
	// cells are the name, a rule, and the values.
	cells   []string
	width   int
	numeric bool
}

func newTableColumn(name string, result *runtime.Result, index int) tableColumn {
	column := tableColumn{cells: []string{escape(name), ""}}
	var numbers, others bool
	for row := range result.Len() {
		value := result.Cell(row, index).Value()
		column.cells = append(column.cells, escape(plain(value)))
		number := value.Kind() == runtime.KindInt || value.Kind() == runtime.KindFloat
		numbers, others = numbers || number, others || !number && !value.IsNull()
	}
	for _, cell := range column.cells {
		column.width = max(column.width, utf8.RuneCountInString(cell))
	}
	column.cells[1], column.numeric = strings.Repeat("-", column.width), numbers && !others
	return column
}

package ingest

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// A reader is one goroutine's place in a file.
type reader struct {
	*file
	row source.Row
	// done is the share of the file up to the end of the current run, or 0 if that is not known.
	done float64
	// scratch is for labelText.
	scratch []byte
}

// errorf returns an error in the current row.
func (r *reader) errorf(column int, format string, args ...any) error {
	return fmt.Errorf("%v: %w", r.position(column), fmt.Errorf(format, args...))
}

func (r *reader) position(column int) runtime.Position {
	return runtime.Position{File: r.path, Line: r.row.Line, Column: column + 1}
}

func (r *reader) quote(column int) string { return source.Quote(r.row.Cells[column].AsText()) }

// A lastRow is the line of one, or 0, and whether it looks like totals.
type lastRow struct {
	line   int
	totals bool
}

func (r *reader) visitAll(run source.Run, visit func() error) (last lastRow, _ error) {
	nulls, totals := r.options.NullStrings, r.options.Totals
	watch, skip := r.Format == copyoption.CSV && totals != "keep", totals == "skip"
	for {
		if err := run.Next(&r.row); err != nil {
			if errors.Is(err, io.EOF) {
				return last, nil
			}
			return last, r.place(err)
		}
		if nulls != nil {
			r.clear(nulls)
		}
		found := watch && (len(r.row.Cells[0].Text) == 0 || r.row.Cells[0].Text[0] > '9') && r.isTotals()
		if found && skip {
			continue
		}
		last = lastRow{r.row.Line, found}
		if err := visit(); err != nil && found {
			return last, r.errTotals(last.line)
		} else if err != nil {
			return last, err
		}
	}
}

// clear makes null of the cells that have one of some texts.
func (r *reader) clear(texts []string) {
	for i := range r.row.Cells {
		c := &r.row.Cells[i]
		if (c.Value == nil || c.Text != nil || c.Value.Kind() == runtime.KindString) && slices.Contains(texts, source.String(parse.Trim(c.AsText()))) {
			*c = source.Cell{}
		}
	}
}

var totalsWords = []string{"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt"}

// isTotals reports whether the row has a word such as Total, and after that only numbers.
func (r *reader) isTotals() bool {
	cells := r.row.Cells
	for len(cells) > 1 && len(cells[0].Text) == 0 {
		cells = cells[1:]
	}
	if first := cells[0].Text; len(first) == 0 || first[0]|0x20 != 't' && first[0]|0x20 != 's' && first[0]|0x20 != 'g' {
		return false
	}
	word, _, _ := strings.Cut(source.String(cells[0].Text), "(")
	word = strings.TrimRight(word, ": ")
	if !slices.ContainsFunc(totalsWords, func(total string) bool { return len(word) == len(total) && strings.EqualFold(word, total) }) {
		return false
	}
	numbers := slices.DeleteFunc(slices.Clone(cells[1:]), func(c source.Cell) bool { return len(parse.Trim(c.Text)) == 0 })
	return len(numbers) > 0 && !slices.ContainsFunc(numbers, func(c source.Cell) bool { return !parse.IsDatum(source.String(parse.Trim(c.Text))) })
}

func (f *file) errTotals(line int) error {
	return f.place(&source.Error{Line: line, Column: 1, Err: fmt.Errorf(
		"the row looks like totals, not data; say skip or keep, as with %s", copyoption.Advice("totals", "skip"))})
}

package ingest

import (
	"errors"
	"fmt"
	"io"
	"slices"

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

// A lastRow is the line of one, or 0, and whether it has the label of totals, or may be sums without one.
type lastRow struct {
	line         int
	totals, sums bool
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
		sums := watch && r.sumsLine != nil && r.mayBeSums()
		if skip && (found || sums && r.sumsLine() == r.row.Line) {
			continue
		}
		last = lastRow{r.row.Line, found, sums}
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

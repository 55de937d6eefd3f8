package ingest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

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

// mayBeSums reports, at a glance, whether the row has an empty first cell and after that only numbers.
func (r *reader) mayBeSums() (numbers bool) {
	for i := range r.row.Cells {
		if text := parse.Trim(r.row.Cells[i].Text); len(text) > 0 {
			if numbers = i > 0 && parse.Digits(text[len(text)-1:]) == 1; !numbers {
				return false
			}
		}
	}
	return numbers
}

// watchSums has a pass look for totals without a label, which only a key would otherwise tell from data. sumsLine reads
// the file again, and gives the last row's line if half of its numbers are the sums of their columns, or else 0.
func (f *file) watchSums() {
	f.sumsLine = sync.OnceValue(func() (line int) {
		const rounding = 1e-3 // a spreadsheet adds more digits than it shows
		sums, terms := make([]float64, len(f.header)), make([]int, len(f.header))
		f.reread(f.part, func(r *reader) {
			balance := 0
			for i := range r.row.Cells {
				text := parse.Trim(r.row.Cells[i].Text)
				if len(text) == 0 {
					continue
				}
				v, err := r.float(parse.PlainMinus(text), 64)
				if err != nil || v.Float() == 0 || math.IsNaN(v.Float()) {
					continue
				}
				if balance--; terms[i] > 1 && math.Abs(sums[i]/v.Float()-1) < rounding {
					balance += 2
					line = r.row.Line
				}
				sums[i], terms[i] = sums[i]+v.Float(), terms[i]+1
			}
			if balance < 0 || line != r.row.Line {
				line = 0
			}
		})
		return line
	})
}

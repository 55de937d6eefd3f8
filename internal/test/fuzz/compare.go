package fuzz

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/runtime"
)

// tolerance is the relative error that a rounded float may have, and the absolute error of one below 1.
const tolerance = 1e-9

// difference says how rows depart from every answer that want allows. It is empty if they do not. Values are
// compared by their text, so two elements with the same labels or type and the same properties are one.
func difference(want *reference.Result, got [][]runtime.Value) string {
	if rows := len(slices.Concat(want.Ties...)); rows != len(got) {
		return fmt.Sprintf("got %d rows, want %d", len(got), rows)
	}
	at := 0
	for _, tie := range want.Ties {
		if missing := unmatched(tie, got[at:at+len(tie)]); missing != nil {
			return fmt.Sprintf("rows %d to %d lack %s", at+1, at+len(tie), describeRow(missing))
		}
		at += len(tie)
	}
	return ""
}

// unmatched pairs each wanted row with a row that it admits, and returns one that is left without.
func unmatched(want [][]reference.Value, got [][]runtime.Value) []reference.Value {
	// Rows can be partners only if they are equal in the columns that have no open value.
	var open []int
	for column := range want[0] {
		if slices.ContainsFunc(want, func(row []reference.Value) bool { return isOpen(row[column]) }) {
			open = append(open, column)
		}
	}
	key := func(cell func(int) runtime.Value) (text string) {
		for column := range want[0] {
			if !slices.Contains(open, column) {
				text += cell(column).String() + "\n"
			}
		}
		return text
	}
	buckets := map[string]*pairing{}
	for _, row := range got {
		k := key(func(column int) runtime.Value { return row[column] })
		if buckets[k] == nil {
			buckets[k] = &pairing{}
		}
		buckets[k].add(lists.Map(open, func(column int) cell { return cell{row[column], row[column].String()} }))
	}
	for _, row := range want {
		bucket := buckets[key(func(column int) runtime.Value { return dataset.ToRuntime(row[column]) })]
		tests := lists.Map(open, func(column int) test { return testFor(row[column]) })
		if bucket == nil || !bucket.place(tests, map[int]bool{}) {
			return row
		}
	}
	return nil
}

// A pairing is a bipartite matching of wanted rows, as the tests of their cells, to the rows that came.
type pairing struct {
	rows     [][]cell
	partners [][]test
	// free lists the rows without a partner.
	free []int
}

type cell struct {
	value runtime.Value
	text  string
}

type test func(cell) bool

func (p *pairing) add(row []cell) {
	p.free, p.rows, p.partners = append(p.free, len(p.rows)), append(p.rows, row), append(p.partners, nil)
}

// place finds a partner for a wanted row, if need be by moving other wanted rows to other partners.
func (p *pairing) place(tests []test, moved map[int]bool) bool {
	admits := func(row int) bool {
		return slices.EqualFunc(tests, p.rows[row], func(passes test, c cell) bool { return passes(c) })
	}
	if i := slices.IndexFunc(p.free, admits); i >= 0 {
		p.partners[p.free[i]] = tests
		p.free = slices.Delete(p.free, i, i+1)
		return true
	}
	for row := range p.rows {
		if !moved[row] && admits(row) {
			if moved[row] = true; p.place(p.partners[row], moved) {
				p.partners[row] = tests
				return true
			}
		}
	}
	return false
}

func isOpen(v reference.Value) bool {
	switch v.(type) {
	case reference.Bag, reference.Rounded, reference.OneOf:
		return true
	}
	return false
}

func testFor(want reference.Value) test {
	switch want := want.(type) {
	case reference.OneOf:
		tests := lists.Map(want, testFor)
		return func(c cell) bool { return slices.ContainsFunc(tests, func(passes test) bool { return passes(c) }) }
	case reference.Bag:
		items := sortedTexts(lists.Map(want, dataset.ToRuntime))
		return func(c cell) bool {
			return c.value.Kind() == runtime.KindList && slices.Equal(items, sortedTexts(c.value.List()))
		}
	case reference.Rounded:
		return func(c cell) bool { return c.value.Kind() == runtime.KindFloat && near(float64(want), c.value.Float()) }
	}
	text := dataset.ToRuntime(want).String()
	return func(c cell) bool { return c.text == text }
}

func near(want, got float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return fmt.Sprint(want) == fmt.Sprint(got)
	}
	return math.Abs(want-got) <= tolerance*max(1, math.Abs(want))
}

func sortedTexts(values []runtime.Value) []string {
	return slices.Sorted(slices.Values(lists.Map(values, runtime.Value.String)))
}

func describeRow(row []reference.Value) string { return strings.Join(lists.Map(row, describe), " | ") }

func describe(v reference.Value) string {
	switch v := v.(type) {
	case reference.OneOf:
		return "one of " + strings.Join(lists.Map(v, describe), " or ")
	case reference.Bag:
		return describe(reference.List(v)) + " in any order"
	case reference.Rounded:
		return "about " + describe(float64(v))
	}
	return dataset.ToRuntime(v).String()
}

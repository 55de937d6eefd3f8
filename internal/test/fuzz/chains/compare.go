package chains

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	oracle "github.com/gfqlc/gfqlc/internal/test/reference/chains"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/runtime"
)

// difference says how an answer departs from all that want allows. It is empty if it does not.
func difference(want oracle.Result, got *querytest.Table) string {
	whole := func(rows []oracle.Row) *oracle.Table {
		return &oracle.Table{Ties: []oracle.Tie{{Rows: rows, Count: len(rows)}}}
	}
	switch {
	case (want.Table == nil) != (got.Nodes != nil):
		return "one answer is rows, and the other a subgraph"
	case want.Table != nil:
		return tableDifference("rows", want.Table, got)
	}
	return cmp.Or(tableDifference("nodes", whole(want.Nodes), got.Nodes), tableDifference("edges", whole(want.Edges), got.Edges))
}

func tableDifference(what string, want *oracle.Table, got *querytest.Table) string {
	if want.Columns != nil && !slices.Equal(got.Columns, want.Columns) {
		return fmt.Sprintf("got the columns %q, want %q", got.Columns, want.Columns)
	}
	bags, count := map[string]bool{}, 0
	var wantLines []string
	for _, tie := range want.Ties {
		count, wantLines = count+tie.Count, append(wantLines, lists.Map(tie.Rows, line)...)
		for _, row := range tie.Rows {
			for name, v := range row {
				if _, ok := v.(reference.Bag); ok {
					bags[name] = true
				}
			}
		}
	}
	gotLines := lists.Map(got.Rows, func(cells []runtime.Value) string {
		row := oracle.Row{}
		for i, name := range got.Columns {
			if want.Columns == nil && strings.HasPrefix(name, "$") {
				continue // gfqlc's own addition to a subgraph, which GFQL lacks
			}
			row[name] = fromRuntime(cells[i])
			if list, ok := row[name].(reference.List); ok && bags[name] {
				row[name] = reference.Bag(list)
			}
		}
		return line(row)
	})
	describe := func(problem string) string { return campaign.Mismatch(problem, gotLines, wantLines) }
	if count != len(gotLines) {
		return describe(fmt.Sprintf("got %d %s, want %d", len(gotLines), what, count))
	}
	rest := gotLines
	for _, tie := range want.Ties {
		allowed := map[string]int{}
		for _, row := range tie.Rows {
			allowed[line(row)]++
		}
		for _, text := range rest[:tie.Count] {
			if allowed[text]--; allowed[text] < 0 {
				return describe(fmt.Sprintf("among the %s, this is wrong or out of place: %s", what, text))
			}
		}
		rest = rest[tie.Count:]
	}
	return ""
}

// line spells the cells that are not null, by name.
func line(row oracle.Row) string {
	var cells []string
	for _, name := range slices.Sorted(maps.Keys(row)) {
		if text := oracle.Spell(row[name]); text != oracle.Spell(nil) {
			cells = append(cells, name+": "+text)
		}
	}
	return "{" + commas(cells) + "}"
}

func fromRuntime(v runtime.Value) reference.Value {
	if v.IsNull() {
		return nil
	}
	switch v.Kind() {
	case runtime.KindBool:
		return v.Bool()
	case runtime.KindInt:
		return v.Int()
	case runtime.KindFloat:
		return v.Float()
	case runtime.KindString:
		return v.Text()
	case runtime.KindDate:
		return reference.Date(v.Date())
	case runtime.KindTimestamp:
		return v.Timestamp()
	case runtime.KindList:
		return reference.List(lists.Map(v.List(), fromRuntime))
	default:
		return v // which no wanted value is spelled like
	}
}

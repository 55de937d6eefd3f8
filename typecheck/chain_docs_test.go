package typecheck_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/dsl/diag/diagtest"
	"github.com/gfqlc/gfqlc/internal/querytest"
	"github.com/gfqlc/gfqlc/internal/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func TestChainPage(t *testing.T) {
	page, device := diagtest.Read(t, "../docs/gfql.md").Text, testdevice.Open(t, testdevice.Options{}).Device
	find := func(text, pattern string) [][]string {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
		if len(found) == 0 {
			t.Fatalf("the page has no %s", pattern)
		}
		return found
	}
	spell := func(table *querytest.Table) string {
		return strings.Join(append([]string{strings.Join(table.Columns, " | ")}, table.SortedLines()...), "\n")
	}
	c := querytest.Case{Schema: find(page, "(?s)```cypher schema\n(.*?)```")[0][1], Data: find(page, "(?s)```cypher data\n(.*?)```")[0][1]}
	for _, example := range find(page, "(?s)```cypher\n(.*?)\n```\n(?:```text\n(.*?)\n```)?") {
		c.Query = example[1]
		var got string
		var table *querytest.Table
		query, err := c.Compile()
		if err == nil && example[2] != "" {
			table, err = query.Run(t.Context(), device)
		}
		switch {
		case err != nil:
			got, _, _ = strings.Cut(err.Error(), "\n")
		case table == nil:
		case table.Nodes != nil:
			got = spell(table.Nodes) + "\n\n" + spell(table.Edges)
		default:
			got = spell(table)
		}
		if diff := cmp.Diff(example[2], got); diff != "" {
			t.Errorf("%s\n%s", c.Query, diff)
		}
	}
	for _, example := range find(find(page, "(?s)### Not supported.*?###")[0][0], "(?m)\\| `([^`]+)` \\|$") {
		c.Query = "CHAIN " + example[1]
		if _, err := c.Compile(); !errors.Is(err, runtime.ErrUnsupported) {
			t.Errorf("%s gives %v", c.Query, err)
		}
	}
}

package gfqlc_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/golden"
	"github.com/gfqlc/gfqlc/internal/querytest"
	"github.com/gfqlc/gfqlc/internal/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
)

const languagePage = "docs/language.md"

func fenced(page, tag string) string {
	return regexp.MustCompile("(?s)```cypher " + tag + "\n(.*?)```").FindStringSubmatch(page)[1]
}

// TestLanguageExamples runs each query that the page gives a result for, and compiles the others.
func TestLanguageExamples(t *testing.T) {
	page, device := golden.Read(t, languagePage), testdevice.Open(t, testdevice.Options{})
	examples := regexp.MustCompile("(?s)```cypher\n(.*?)\n```\n(?:```text\n(.*?)\n```)?").FindAllStringSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		c, want := querytest.Case{Schema: fenced(page, "schema"), Data: fenced(page, "data"), Query: example[1]}, example[2]
		if want == "" {
			if _, err := c.Compile(); err != nil {
				t.Error(err)
			}
			continue
		}
		var got string
		switch table, err := c.Run(t.Context(), device.Device); {
		case err != nil:
			got, _, _ = strings.Cut(err.Error(), "\n")
		case table.Nodes != nil:
			got = fmt.Sprintf("%d nodes, %d edges", len(table.Nodes.Rows), len(table.Edges.Rows))
		default:
			got = strings.Join(table.Columns, " | ") + "\n" + strings.Join(table.Lines(), "\n")
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s\n%s", c.Query, diff)
		}
	}
}

func TestLanguageRefusesWhatItLists(t *testing.T) {
	page := golden.Read(t, languagePage)
	_, section, _ := strings.Cut(page, "\n## Unsupported\n")
	examples := regexp.MustCompile("(?m)\\| `([^`]+)` \\|$").FindAllStringSubmatch(section, -1)
	if len(examples) == 0 {
		t.Fatal("the page lists nothing")
	}
	for _, example := range examples {
		_, err := gfqlc.Compile([]gfqlc.Source{{Name: "q.gfql", Text: fenced(page, "schema") + example[1]}}, gfqlc.Options{})
		if !errors.Is(err, runtime.ErrUnsupported) {
			t.Errorf("%s gives %v", example[1], err)
		}
	}
}

// TestLanguageListsTheBuiltIns fills the page's tables when run with -update.
func TestLanguageListsTheBuiltIns(t *testing.T) {
	page := golden.Read(t, languagePage)
	for heading, form := range map[string]builtin.Form{
		"Operators": builtin.Operator, "Functions": builtin.Call, "Aggregates": builtin.Aggregate, "Fields of temporal values": builtin.Field,
	} {
		var table strings.Builder
		fmt.Fprintf(&table, "### %s\n\n| Name | Meaning | Example |\n|---|---|---|\n", heading)
		for _, f := range builtin.All() {
			if f.Form == form {
				names := strings.Join(append([]string{f.Name}, f.Aliases...), "`, `")
				fmt.Fprintf(&table, "| `%s` | %s | `%s` |\n", names, f.Help, strings.ReplaceAll(f.Example, "|", `\|`))
			}
		}
		old := regexp.MustCompile("### " + heading + "\n\n(\\|.*\n)+")
		if !old.MatchString(page) {
			t.Errorf("the page has no table of %s", heading)
		}
		page = old.ReplaceAllLiteralString(page, table.String())
	}
	golden.Check(t, languagePage, page)
}

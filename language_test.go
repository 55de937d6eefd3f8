package gfqlc_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
)

const languagePage = "docs/language.md"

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

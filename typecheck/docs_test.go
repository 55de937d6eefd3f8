package typecheck

import (
	"errors"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/diag/diagtest"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// TestEveryCodeIsDocumented runs the first example under each heading, which must give that code and no other.
func TestEveryCodeIsDocumented(t *testing.T) {
	page := diagtest.Read(t, "../docs/diagnostics.md").Text
	schema := &source.File{Name: "schema", Text: regexp.MustCompile("(?s)```cypher\n(.*?)```").FindStringSubmatch(page)[1]}
	var documented []string
	for _, m := range regexp.MustCompile("(?s)\n### (G\\d{4})[^#]*?```cypher ?(\\w*)\n(.*?)\n```").FindAllStringSubmatch(page, -1) {
		code, example := m[1], &source.File{Name: m[1], Text: m[3]}
		documented = append(documented, code)
		var diags diag.List
		switch m[2] {
		case "warning":
			continue // they come from the plan, so the root package runs these
		case "value":
			_, err := dsl.ParseLiteral(example.Text)
			errors.As(err, &diags)
		case "script":
			_, diags = dsl.ParseScript(example)
		default:
			_, diags = compile(Options{}, schema, example)
		}
		if len(diags) != 1 || diags[0].Code != diag.Code(code) {
			t.Errorf("the example of %s gives\n%v", code, diags)
		}
	}
	declared := regexp.MustCompile(`G\d{4}`).FindAllString(diagtest.Read(t, "../dsl/diag/code.go").Text, -1)
	slices.Sort(declared)
	if diff := cmp.Diff(declared, documented); diff != "" {
		t.Errorf("declared (-) and documented (+) codes differ:\n%s", diff)
	}
}

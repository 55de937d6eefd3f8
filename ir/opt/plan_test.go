package opt_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/runtime"
)

// Each file in testdata holds cases with blank lines between them: comments, a query, a rule, and the query's plan
// or its refusal. The flag -update rewrites what follows the rule. It leaves alone the comments that say what the
// case is about, so a rewrite that stops applying still fails:
//
//	// has: TEXT     the plan contains TEXT, after that of the has before
//	// lacks: TEXT   it does not contain TEXT
//	// as written    the query is planned without rewrites
//	// without: PASS it is planned without that pass
//	// knowing: JSON it is planned with these statistics
const rule = "\n----\n"

func TestPlans(t *testing.T) {
	schema := golden.Read(t, "testdata/schema.gfql")
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			cases := strings.Split(strings.TrimSpace(golden.Read(t, path)), "\n\n")
			for i, c := range cases {
				input, _, _ := strings.Cut(c+"\n", rule)
				input = strings.TrimSpace(input)
				cases[i] = input + rule + strings.TrimSpace(explain(t, schema, input))
			}
			golden.Check(t, path, strings.Join(cases, "\n\n")+"\n")
		})
	}
}

// explain returns the plan or the refusal of a case, and tests the claims in its comments.
func explain(t *testing.T, schema, input string) string {
	t.Helper()
	var query string
	var has, lacks []string
	var options gfqlc.Options
	for line := range strings.SplitSeq(input, "\n") {
		if text, ok := strings.CutPrefix(line, "// has: "); ok {
			has = append(has, text)
		} else if text, ok := strings.CutPrefix(line, "// lacks: "); ok {
			lacks = append(lacks, text)
		} else if text, ok := strings.CutPrefix(line, "// knowing: "); ok {
			options.Statistics = text
		} else if text, ok := strings.CutPrefix(line, "// without: "); ok {
			options.SkipPasses = append(options.SkipPasses, text)
		} else if line == "// as written" {
			options.NoRewrites = true
		} else if !strings.HasPrefix(line, "//") {
			query += line + "\n"
		}
	}
	var output string
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: "schema", Text: schema}, {Name: "query", Text: query}}, options)
	switch {
	case err == nil:
		output = program.Queries()[0].Explain(gfqlc.StagePlan)
	case errors.Is(err, runtime.ErrUnsupported):
		output = err.Error()
	default:
		t.Fatal(err)
	}

	if len(has) == 0 {
		t.Errorf("the case needs a `has` comment:\n%s", input)
	}
	rest := output
	for _, text := range has {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Errorf("%q is missing, or too early:\n%s%s%s", text, input, rule, output)
			break
		}
	}
	for _, text := range lacks {
		if strings.Contains(output, text) {
			t.Errorf("%q is there:\n%s%s%s", text, input, rule, output)
		}
	}
	return output
}

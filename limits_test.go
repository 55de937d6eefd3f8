package gfqlc_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime"
)

const limitsSchema = `
CREATE NODE TABLE P(id INT64 PRIMARY KEY, name STRING, age INT64, v ANY, ns INT64[], at TIMESTAMP);
CREATE REL TABLE K(FROM P TO P, w DOUBLE);`

func compileText(name, text string) (*gfqlc.Program, error) {
	return gfqlc.Compile([]gfqlc.Source{{Name: "schema.gfql", Text: limitsSchema}, {Name: name, Text: text}}, gfqlc.Options{})
}

// series repeats a text, with its number in place of each #.
func series(n int, text, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

func nested(n int, before, inside, after string) string {
	return strings.Repeat(before, n) + inside + strings.Repeat(after, n)
}

func TestLimitsAreNamedAndDocumented(t *testing.T) {
	page, err := os.ReadFile("docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ row, want, text string }{
		{"a source file, a data script or a function's PTX | 16 MiB", "larger than 16 MiB", strings.Repeat(" ", 16<<20+1)},
		{"tokens in a statement | 500,000", "500000 tokens", strings.Repeat(",", 500_001)},
		{"prefix operators | 200", "deeper than 200", "RETURN " + nested(201, "(", "1", ")")},
		{"queries | 2,000", "2000 queries", strings.Repeat("RETURN 1;", 2001)},
		{"functions | 256", "256 functions", series(257, "CREATE FUNCTION f#() RETURNS DOUBLE FROM 'ir/extern/testdata/written.ptx'", ";")},
		{"tables | 2,000", "2000 tables", series(2000, "CREATE NODE TABLE T#(id INT64)", ";")},
		{"pairs | 10,000", "10000 `FROM .. TO` pairs", "CREATE REL TABLE R(" + series(10_000, "FROM P TO P", ",") + ")"},
		{"columns of a table | 10,000", "10000 columns", "CREATE NODE TABLE T(" + series(10_001, "c# BOOL", ",") + ")"},
		{"labels of a table | 1,000", "1000 labels", "CREATE NODE TABLE T(id INT64) LABELS (" + series(1001, "L#", ",") + ")"},
		{"list type | 32", "32 deep", "CREATE NODE TABLE T(x INT64" + strings.Repeat("[]", 33) + ")"},
		{"`UNION` | 1,000", "1000 clauses", series(501, "RETURN # AS n", " UNION ")},
		{"depth of an expression | 2,000", "2000 operators", "RETURN " + series(130_000, "1", "+")},
		{"pattern elements | 5,000", "5000 variables", "MATCH " + series(5001, "()", ",") + " RETURN 1"},
		{"one `MATCH` | 256", "256 relationships", "MATCH " + series(258, "()", "-->") + " RETURN 1"},
		{"to check a query | 1,000,000", "checking the query", "WITH " + series(1000, "1 AS v#", ",") + strings.Repeat(" WITH *", 300) + " RETURN 1"},
		{"to plan a query | 50,000,000", "planning the query", "MATCH " + series(4900, "()", ",") + " RETURN 1"},
		{"nesting of a chain | 200", "200 deep", nested(201, "[", "", "]")},
		{"in one list | 1,000", "1000 steps", "CHAIN " + series(1001, "n()", ",")},
		{"edge steps of a traversal | 256", "256 edge steps", "CHAIN " + series(257, "e()", ",")},
		{"lists them | 400", "400 tasks", "CHAIN " + series(60, "n({age: #}), e()", ",")},
		{"instructions of a kernel | 500,000", "500000 instructions", "MATCH (a) RETURN " + series(1900, "a.v", "+")},
		{"a column that it names | 30 KiB", "30 KiB", "MATCH (a) RETURN " + series(2000, "a.age = $p# AS c#", ",")},
		{"a literal | 16,384", "16384 words", "MATCH (a) RETURN a.name =~ '" + strings.Repeat("a{1000}", 17) + "'"},
	} {
		name := "query.gfql"
		if strings.HasPrefix(c.text, "[") {
			name += ".json"
		}
		_, err := compileText(name, c.text)
		if text := fmt.Sprint(err); !strings.Contains(text, string(diag.LimitExceeded)) || !strings.Contains(text, c.want) || !strings.Contains(text, name+":") {
			t.Errorf("want a limit of %s, got %.300s", c.want, text)
		}
		if !strings.Contains(string(page), c.row) {
			t.Errorf("the page on limits lacks %q", c.row)
		}
	}
}

func TestLargeQueriesCompile(t *testing.T) {
	for _, text := range []string{
		"RETURN " + nested(50, "(", "1", ")"),
		"MATCH (a)" + strings.Repeat("--()", 60) + " RETURN a.id",
		"MATCH (a) RETURN CASE " + series(500, "WHEN a.name = '#' THEN #", " ") + " END",
		"MATCH (a) WHERE a.age IN [" + series(20_000, "#", ",") + "] RETURN a.id",
		"MATCH (a) WHERE " + series(10_000, "a.id = #", " OR ") + " RETURN a.id",
		series(50, "MATCH (a) RETURN a.id + # AS n", " UNION "),
		"MATCH (a) WHERE " + nested(50, "EXISTS { MATCH (a)--() WHERE ", "true", "}") + " RETURN 1",
		"CHAIN " + series(15, "n({age: gt(#)}), e(hops=2)", ","),
	} {
		if _, err := compileText("query.gfql", text); err != nil {
			t.Errorf("%.60s: %.300s", text, err)
		}
	}
}

func TestDeepNestingIsRefusedCheaply(t *testing.T) {
	for name, text := range map[string]string{
		"parentheses.gfql": "RETURN " + nested(100_000, "(", "1", ")"),
		"unclosed.gfql":    "MATCH " + strings.Repeat("(", 100_000),
		"chain.gfql":       "CHAIN " + nested(100_000, "(", "n()", ")"),
		"string.gfql":      "CHAIN where_rows(expr='" + nested(100_000, "(", "1", ")") + "')",
		"lists.gfql.json":  nested(100_000, "[", "", "]"),
	} {
		var before, after goruntime.MemStats
		goruntime.ReadMemStats(&before)
		start := time.Now()
		_, err := compileText(name, text)
		took := time.Since(start)
		goruntime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, runtime.ErrUnsupported) || took > time.Second || bytes > 200e6 {
			t.Errorf("%s took %v and %d bytes, and gave %.200s", name, took, bytes, err)
		}
	}
}

func TestReportsAreBounded(t *testing.T) {
	for _, text := range []string{"RETURN [" + series(1000, "x#", ",") + "]", series(1000, "RETURN x#", ";"), series(1000, "COPY T# FROM 'a'", ";")} {
		_, err := compileText("query.gfql", text)
		if list, _ := errors.AsType[diag.List](err); len(list) != 100 {
			t.Errorf("%.30s gave %d reports", text, len(list))
		}
	}
}

func TestHugeFileIsNotReadWhole(t *testing.T) {
	name := filepath.Join(t.TempDir(), "huge.gfql")
	if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, 64<<20)); err != nil {
		t.Fatal(err)
	}
	sources, err := gfqlc.ReadSources(name)
	if err != nil || len(sources[0].Text) != 16<<20+1 {
		t.Fatalf("reading gave %v, or the wrong length", err)
	}
	_, err = compileText("f.gfql", "CREATE FUNCTION f() RETURNS DOUBLE FROM "+literal(name))
	if !strings.Contains(fmt.Sprint(err), "more than 16 MiB") {
		t.Errorf("as PTX it gave %.200s", err)
	}
}

func TestResidentKernelHasTheSameLimit(t *testing.T) {
	program, err := compileText("query.gfql", series(2, "// name: Q#\nMATCH (a) RETURN "+series(900, "a.v", "+"), ";\n"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := program.GoPackage("p"); !errors.Is(err, runtime.ErrLimit) || !strings.Contains(err.Error(), "choose fewer queries") {
		t.Errorf("got %v", err)
	}
}

package dsl

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/diag/diagtest"
	"github.com/gfqlc/gfqlc/dsl/source"
)

func parse(text string) (*ast.File, diag.List) { return Parse(&source.File{Name: "test", Text: text}) }

func mustParse(t *testing.T, text string) *ast.File {
	t.Helper()
	file, diags := parse(text)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return file
}

func TestDiagnostics(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.gfql")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file := diagtest.Read(t, path)
			tree, diags := Parse(file)
			diagtest.Check(t, file, diags)
			if kept := len(tree.Queries) + len(tree.Tables) + len(tree.Copies); kept > 0 {
				t.Errorf("kept %d broken statements", kept)
			}
		})
	}
}

// These mistakes leave no room for a comment beside them.
func TestMistakesInsideText(t *testing.T) {
	for text, want := range map[string]string{
		"RETURN 'abc":                          "G0002 '",
		"RETURN 'abc\\":                        "G0002 '",
		"RETURN `abc":                          "G0002 `",
		"RETURN 1 /* abc":                      "G0002 /*",
		"RETURN 'a\xffb'":                      "G0003 'a\xffb'",
		`RETURN 'a\db'`:                        `G0005 \d`,
		`RETURN '\uD800'`:                      `G0005 \uD800`,
		"// name: two words\nRETURN 1":         "G0006 // name: two words",
		"// name: A :some\nRETURN 1":           "G0006 some",
		"// name: A\n// name: B\nRETURN 1":     "G0006 name: B",
		"// param: x INT64\r\nRETURN $x":       "G0006 // param: x INT64",
		"// param: $x INT64 'MAYBE\nRETURN $x": "G0006 // param: $x INT64 'MAYBE",
	} {
		if _, diags := parse(text); len(diags) != 1 || string(diags[0].Code)+" "+diags[0].Span.Text() != want {
			t.Errorf("%q gave\n%v\nwant %s", text, diags, want)
		}
	}
}

// shape spells the operators of an expression with parentheses, and anything else by its type or its text.
func shape(file *source.File, e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Binary:
		return "(" + shape(file, e.X) + " " + e.Op.Text + " " + shape(file, e.Y) + ")"
	case *ast.Unary:
		return "(" + e.Op.Text + " " + shape(file, e.X) + ")"
	case *ast.IsNull:
		return "(" + shape(file, e.X) + " IS NULL)"
	case *ast.Comparison:
		text := shape(file, e.Operands[0])
		for i, op := range e.Ops {
			text += " " + op.Text + " " + shape(file, e.Operands[i+1])
		}
		return "(" + text + ")"
	case *ast.Literal, *ast.Variable, *ast.Paren:
		return e.Span(file).Text()
	default:
		return strings.TrimPrefix(fmt.Sprintf("%T", e), "*ast.")
	}
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"a or b xor c and not d = e":     "(a OR (b XOR (c AND (NOT (d = e)))))",
		"a < b <= c is null":             "(a < b <= (c IS NULL))",
		"a + b in c + d":                 "((a + b) IN (c + d))",
		"a starts with b = c":            "((a STARTS WITH b) = c)",
		"a - b - c * d % e":              "((a - b) - ((c * d) % e))",
		"-a ^ -2 ^ c":                    "(((- a) ^ -2) ^ c)",
		"-a.b[0]":                        "(- Index)",
		"a-1":                            "(a - 1)",
		"a[1..2]":                        "Slice",
		"(a)--(b)":                       "Pattern",
		"(a)<-[:R {x: [1]}]-()":          "Pattern",
		"(a) - (b)":                      "((a) - (b))",
		"(a)<-(b)":                       "((a) < (- (b)))",
		"(a)-[1][0]":                     "((a) - Index)",
		"(a:B)":                          "(a:B)",
		"(a {.b})":                       "(a {.b})",
		"[x IN xs]":                      "Comprehension",
		"[x IN xs WHERE x:A | x]":        "Comprehension",
		"[x IN xs, 2]":                   "List",
		"[null IN xs]":                   "List",
		"[p = (a)-->() WHERE a:A | p]":   "PatternComprehension",
		"[p = (a)]":                      "List",
		"count { (a)-->() } + count(*)":  "(Subquery + Call)",
		"count + end":                    "(count + end)",
		"match.return + date.truncate()": "(Property + Call)",
		"a:MATCH|WITH and $limit":        "(HasLabels AND Param)",
	} {
		file := mustParse(t, "RETURN "+text)
		e := file.Queries[0].Clauses[0].(*ast.Return).Projection.Items[0].Expr
		if got := shape(file.Source, e); got != want || e.Span(file.Source).Text() != text {
			t.Errorf("%s is %s over %q, want %s", text, got, e.Span(file.Source).Text(), want)
		}
	}
}

func TestComments(t *testing.T) {
	file := mustParse(t, "\uFEFF// Licence.\r\n\r\n// name: First :one\r\n// First is first.\r\n// param: $`a b` DATE[] null\r\n//\r\n"+
		"//   Indented.\r\nreturn $`a b`; // trailing\r\n\r\n// Apart.\r\n\r\n// Near.\r\nRETURN 2 // inside\r\n;;")
	first, second := file.Queries[0], file.Queries[1]
	got := []any{first.Header.Name.String(), first.Header.Mode.String(), first.Doc, first.Params[0].Name(), first.Params[0].Nullable, second.Doc}
	if diff := cmp.Diff([]any{"First", "one", "First is first.\n\n  Indented.", "a b", true, "Near."}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNesting(t *testing.T) {
	for _, form := range [][2]string{
		{"(", ")"}, {"[", "]"}, {"{a: ", "}"}, {"f(", ")"}, {"NOT ", ""}, {"+", ""}, {"CASE WHEN ", " THEN 1 END"},
		{"[x IN ", "]"}, {"(a {b: ", "})-->()"}, {"(a {b: ", "})"}, {"EXISTS { RETURN ", "}"},
	} {
		nest := func(depth int) string {
			return "RETURN " + strings.Repeat(form[0], depth) + "1" + strings.Repeat(form[1], depth)
		}
		mustParse(t, nest(50))
		if _, diags := parse(nest(100_000)); len(diags) != 1 || diags[0].Code != diag.LimitExceeded {
			t.Errorf("100,000 of %s gave %v", form[0], diags)
		}
	}
}

func TestReportsAreBounded(t *testing.T) {
	if _, diags := parse(strings.Repeat("# RETURN ,;", 10_000)); len(diags) != maxReports {
		t.Errorf("got %d diagnostics", len(diags))
	}
}

func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.gfql")
	for _, path := range paths {
		for statement := range strings.SplitSeq(diagtest.Read(f, path).Text, "\n") {
			f.Add(statement)
		}
	}
	f.Add("// name: A :one\n// param: $x STRUCT(a INT64)[]\nMATCH p = shortestPath((a)-[*..2]-(b)) RETURN [x IN nodes(p) | x {.*}]")
	f.Add("CREATE (a:A {d: date({year: 1}), i: duration('P1D'), s: '\\u00e9'})-[:R]->(a)")
	f.Fuzz(func(t *testing.T, text string) {
		file := &source.File{Name: "fuzz", Text: text}
		_, diags := Parse(file)
		for _, d := range diags {
			if d.Span.File != file || d.Span.Start > d.Span.End || d.Span.End > len(text) || !strings.Contains(d.Error(), string(d.Code)) {
				t.Errorf("malformed diagnostic %#v", d)
			}
		}
		if value, diags := ParseValue(file); (value == nil) == (len(diags) == 0) {
			t.Errorf("got %v and %v", value, diags)
		}
	})
}

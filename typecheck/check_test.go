package typecheck

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/diag/diagtest"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// BuildChain is set by the external tests, which alone can import a package that imports this one.
var BuildChain ChainBuilder

func compile(options Options, sources ...*source.File) ([]*typed.Query, diag.List) {
	var files []*ast.File
	var diags diag.List
	for _, text := range sources {
		file, found := dsl.Parse(text)
		files, diags = append(files, file), append(diags, found...)
	}
	schema, inSchema := Schema(files)
	functions, inFunctions := Functions(files, func(name string) ([]byte, error) {
		if filepath.Base(name) != "present.ptx" {
			return nil, fs.ErrNotExist
		}
		return nil, nil
	})
	options.Functions, options.BuildChain = functions, BuildChain
	queries, inQueries := Queries(files, schema, options)
	return queries, slices.Concat(diags, inSchema, inFunctions, inQueries)
}

// check compiles a text with the schema of the tests.
func check(t testing.TB, options Options, text string) ([]*typed.Query, diag.List) {
	return compile(options, diagtest.Read(t, "testdata/schema.gfql"), &source.File{Name: "test", Text: text})
}

func mustCheck(t *testing.T, options Options, text string) *typed.Query {
	t.Helper()
	queries, diags := check(t, options, text)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	verify(t, queries[0])
	return queries[0]
}

// verify tests what the later stages rely on.
func verify(t *testing.T, q *typed.Query) {
	t.Helper()
	clauses := slices.Clone(q.Clauses)
	for _, column := range q.Columns {
		clauses = append(clauses, &typed.Filter{Cond: column.Expr})
	}
	if free := typed.FreeVars(clauses); len(free) > 0 {
		t.Errorf("%v are not defined in\n%s", free, q)
	}
	seen := map[*typed.Expr]bool{}
	typed.WalkClauses(clauses, func(e *typed.Expr) bool {
		switch {
		case seen[e]:
			t.Errorf("%s is shared", e)
		case strings.Contains(e.Type.String(), typed.Invalid.String()), e.Type.Kind == abi.Null && !e.Type.Nullable:
			t.Errorf("%s has the type %#v", e, e.Type)
		case e.Span.File == nil, e.Op == typed.OpCall && len(e.Overloads) == 0, e.Op == typed.OpVar && e.Var.ID >= q.Vars:
			t.Errorf("%s is incomplete", e)
		}
		seen[e] = true
		return true
	})
}

func TestErrors(t *testing.T) {
	paths, _ := filepath.Glob("testdata/errors/*.gfql")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file := diagtest.Read(t, path)
			_, diags := compile(Options{}, diagtest.Read(t, "testdata/schema.gfql"), file)
			diagtest.Check(t, file, diags)
		})
	}
}

func TestGolden(t *testing.T) {
	paths, _ := filepath.Glob("testdata/golden/*.gfql")
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".gfql")
		t.Run(filepath.Base(name), func(t *testing.T) {
			queries, diags := check(t, Options{Lenient: filepath.Base(name) == "lenient"}, diagtest.Read(t, path).Text)
			if len(diags) > 0 {
				t.Fatal(diags)
			}
			var dumps []string
			for _, q := range queries {
				verify(t, q)
				dumps = append(dumps, q.String())
			}
			golden.Check(t, name+".txt", strings.Join(dumps, "\n"))
		})
	}
}

func TestSchema(t *testing.T) {
	schema := mustCheck(t, Options{}, "RETURN 1").Schema
	text := abi.Of(abi.String)
	got := []any{schema.Nodes[2], schema.Rels[1], schema.Nodes[0].Columns[4].Type, schema.Copies}
	want := []any{
		abi.NodeTable{Name: "Comment", Labels: []string{"Comment", "Message"}, Columns: abi.Columns{
			{Name: "id", Type: abi.Of(abi.Int64)}, {Name: "text", Type: text}, {Name: "rank", Type: text},
		}},
		abi.RelTable{Name: "WROTE", Pairs: []abi.Pair{{From: 0, To: 1}, {From: 0, To: 2}}, OneSource: true},
		abi.ListOf(text).OrNull(),
		[]abi.Copy{
			{Table: "Person", File: "people.csv", Delim: "|", ListDelim: ";", Header: new(false)},
			{Table: "WROTE", File: "wrote.csv", From: "Person", To: "Post", Source: "author", Target: "post", Dangling: "skip", Header: new(true)},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLostTableGivesOneReport(t *testing.T) {
	_, diags := check(t, Options{}, "CREATE NODE TABLE T(id); CREATE REL TABLE R(FROM T TO T); COPY T FROM 'a'; MATCH (t:T) RETURN t.id")
	if len(diags) != 1 {
		t.Error(diags)
	}
}

func TestLimits(t *testing.T) {
	for name, text := range map[string]string{
		"operators":     "RETURN 1" + strings.Repeat(" + 1", 200_000),
		"comparisons":   "RETURN 1" + strings.Repeat(" < 1", 100_000),
		"variables":     "WITH 1 AS x" + strings.Repeat(" WITH x + 1 AS x", maxVars) + " RETURN x",
		"relationships": "MATCH ()" + strings.Repeat("--()", maxRels+1) + " RETURN 1",
		"attempts":      "RETURN " + strings.Repeat("reduce(t = null, x IN [1] | [t, ", 40) + "1" + strings.Repeat("])", 40),
	} {
		if _, diags := check(t, Options{}, text); len(diags) != 1 || diags[0].Code != diag.LimitExceeded {
			t.Errorf("%s gave %v", name, diags)
		}
	}
	doubling := mustCheck(t, Options{}, "WITH 1 AS x"+strings.Repeat(" WITH {a: x, b: x} AS x", 100)+" RETURN x")
	if size := len(doubling.Columns[0].Expr.Type.String()); size > 20_000 {
		t.Errorf("the type takes %d bytes to spell", size)
	}
}

func FuzzCheck(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*/*.gfql")
	comments := strings.NewReplacer("/*", "\n//", "*/", "\n")
	for _, path := range paths {
		for statement := range strings.SplitSeq(comments.Replace(diagtest.Read(f, path).Text), ";\n") {
			f.Add(statement, false)
		}
	}
	schema := diagtest.Read(f, "testdata/schema.gfql")
	f.Fuzz(func(t *testing.T, text string, lenient bool) {
		queries, diags := compile(Options{Lenient: lenient}, schema, &source.File{Name: "fuzz", Text: text})
		if len(diags) > 0 {
			if strings.Contains(diags.Error(), typed.Invalid.String()) && !strings.Contains(text, typed.Invalid.String()) {
				t.Errorf("a mistake was reported twice:\n%v", diags)
			}
			return
		}
		for _, q := range queries {
			verify(t, q)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	schema, queries := diagtest.Read(b, "testdata/schema.gfql"), diagtest.Read(b, "testdata/golden/projection.gfql")
	for b.Loop() {
		if _, diags := compile(Options{}, schema, queries); len(diags) > 0 {
			b.Fatal(diags)
		}
	}
}

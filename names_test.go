package gfqlc_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// escapes try to leave a comment, a string or a folder. Where one succeeds, the word "intruder" is code.
var escapes = []string{
	"a\nintruder()", "b\rintruder()", "c\u2028intruder()", "d*/ intruder() /*", `e"+intruder()+"`, "f`+intruder()+`", "g\\\nintruder;",
	"h\n//go:generate intruder", "i\n+build intruder", "j\x00\x1b\ufeff\u202e", "../../k", `C:\l`, "%s%!m", "n\n#include \"intruder\"",
}

// awkwardNames are Go's words, the generator's own, or the same as another after conversion.
var awkwardNames = []string{
	"type", "func", "nil", "init", "_", "1", "runtime", "error", "String", "Graph", "Tables", "Load", "Source", "first_name", "firstName",
	"FirstName", "né", "NÉ", "ǆ", "名前", "😀", strings.Repeat("長", 100),
}

func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}

// hostileSources use each name for a table, a label, a column, a file, a variable, a parameter and a key.
func hostileSources() []gfqlc.Source {
	var schema strings.Builder
	var columns, items []string
	for _, name := range slices.Concat(escapes, awkwardNames) {
		q := quoted(name)
		columns = append(columns, q+" STRING")
		items = append(items, fmt.Sprintf("{%s: n.%[1]s = $%[1]s, text: %s} AS %[1]s", q, literal(name)))
		fmt.Fprintf(&schema, "CREATE NODE TABLE %s(%[1]s INT64 PRIMARY KEY) LABELS (%s);\n", q, quoted(name+"!"))
		fmt.Fprintf(&schema, "CREATE REL TABLE %s(FROM %s TO %[2]s, %[2]s BOOL);\n", quoted(name+"?"), q)
		fmt.Fprintf(&schema, "COPY %s FROM %s;\n", q, literal(name))
	}
	fmt.Fprintf(&schema, "CREATE NODE TABLE Wide(%s);\n", strings.Join(columns, ", "))
	const comments = "//go:generate intruder\n// +build intruder\n//line intruder.go:1\n// */ intruder() \\\n"
	queries := "// name: func\n" + comments + "MATCH (n:Wide) RETURN " + strings.Join(items, ", ") + ";\n"
	for i, name := range escapes {
		if i%5 == 0 {
			queries += fmt.Sprintf("// name: Step%d :graph\nCHAIN n({%s: true}, name=%s), e();\n", i, literal("label__"+name), literal(escapes[i+1]))
		}
	}
	for _, name := range []string{strings.Repeat("長", 100) + "a", strings.Repeat("長", 100) + "b"} {
		queries += fmt.Sprintf("// name: %s\nRETURN 1;\n", name)
	}
	const count = `{"type": "Call", "function": "count_table"}`
	return []gfqlc.Source{
		{Name: "schema.gfql", Text: schema.String()}, {Name: escapes[0], Text: queries},
		{Name: escapes[0] + ".gfql.json", Text: count}, {Name: `..\..\up.gfql.json`, Text: count},
	}
}

var (
	plainFileName = regexp.MustCompile(`^[a-z0-9_]{1,100}\.gen\.(go|ptx|json)$`)
	ptxComment    = regexp.MustCompile(`(?m)//[ -~]*[ -\[\]-~]$`)          // a backslash at its end could join lines
	ptxFile       = regexp.MustCompile(`(?m)^\.file \d+ "[ !#-\[\]-~]*"$`) // a string that nothing ends or continues
	goDirective   = regexp.MustCompile(`^//(go:|line |export |\s*\+build)`)
)

func TestNoNameBecomesCode(t *testing.T) {
	program, err := gfqlc.Compile(hostileSources(), gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	files, err := program.GoPackage("hostile")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	vet := []string{"vet"}
	for name, content := range files {
		if !plainFileName.MatchString(name) {
			t.Fatalf("a file is named %q", name)
		}
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		switch filepath.Ext(name) {
		case ".go":
			checkGo(t, name, content)
			vet = append(vet, filepath.Join(dir, name))
		case ".ptx":
			for line := range strings.Lines(ptxComment.ReplaceAllString(ptxFile.ReplaceAllString(string(content), ""), "")) {
				if strings.Contains(line, "intruder;") || strings.Contains(line, "intruder(") || strings.ContainsAny(line, "#\\\r\x00\u2028") {
					t.Errorf("%s has the line %q", name, line)
				}
			}
		}
	}
	if output, err := exec.CommandContext(t.Context(), "go", vet...).CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, output)
	}
}

func checkGo(t *testing.T, name string, content []byte) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	ast.Inspect(file, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && id.Name == "intruder" {
			t.Errorf("%s has the intruder as an identifier", name)
		}
		return true
	})
	for _, group := range file.Comments {
		for _, comment := range group.List {
			embedded, embeds := strings.CutPrefix(comment.Text, "//go:embed ")
			if goDirective.MatchString(comment.Text) && (!embeds || !plainFileName.MatchString(embedded)) {
				t.Errorf("%s has the directive %s", name, comment.Text)
			}
		}
	}
}

// An inferred schema takes its names from the data, and the device refuses PTX that is not sound.
func TestNamesFromDataComeBack(t *testing.T) {
	var properties, want []string
	for _, name := range escapes {
		properties = append(properties, quoted(name)+": "+literal(name))
	}
	label, all := quoted(escapes[0]), "{"+strings.Join(properties, ", ")+"}"
	table, err := querytest.Case{
		Data:  "CREATE (:" + label + " " + all + ")",
		Query: "MATCH (n:" + label + " " + all + ") UNWIND keys(n) AS key WITH * WHERE n[key] = key RETURN key",
	}.Run(t.Context(), testdevice.Open(t, testdevice.Options{}).Device)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range escapes {
		want = append(want, runtime.StringValue(name).String())
	}
	if slices.Sort(want); !slices.Equal(table.SortedLines(), want) {
		t.Errorf("got %q, want %q", table.SortedLines(), want)
	}
}

func TestSourcesAsEditorsSaveThem(t *testing.T) {
	// Every capital is part of a keyword, a type or a function.
	const statements = `CREATE NODE TABLE IF NOT EXISTS p(id INT64 PRIMARY KEY, s STRING NOT NULL, ds DATE[]) LABELS (l);
CREATE REL TABLE k(FROM p TO p, ONE_MANY);
COPY p FROM 'p.csv' (HEADER = FALSE);

// name: first :one
// first is first.
// param: $x INT64 NULL
MATCH (a:p)-[:k*1..2]->(b) WHERE a.s STARTS WITH 'a' AND NOT b.id IN [$x] OR b.ds IS NOT NULL
OPTIONAL MATCH (b)<--(c) WHERE EXISTS { (c)-->() } XOR ANY(d IN c.ds WHERE TRUE)
UNWIND RANGE(1, 2) AS i
WITH DISTINCT i, CASE WHEN i > 1 THEN TOUPPER(c.s) ELSE NULL END AS t ORDER BY i DESC SKIP 1 LIMIT 2
RETURN COUNT(t) AS n UNION ALL CALL algo.wcc() YIELD component RETURN 1 AS n;

// name: second
GRAPH g = CHAIN n({id: 1}),
  e_forward()
USE g MATCH (a) RETURN a.id AS id;
`
	const json = "{\"type\": \"Node\",\n\"filter_dict\": {\"id\": 1}}\n"
	generate := func(statements string, save func(string) string) map[string][]byte {
		program, err := gfqlc.Compile([]gfqlc.Source{{Name: "a.gfql", Text: save(statements)}, {Name: "b.gfql.json", Text: save(json)}},
			gfqlc.Options{Resident: []string{}})
		if err != nil {
			t.Fatal(err)
		}
		files, err := program.GoPackage("p")
		if err != nil {
			t.Fatal(err)
		}
		return files
	}
	asIs := func(text string) string { return text }
	want := generate(statements, asIs)
	for name, got := range generate(statements, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }) {
		if string(got) != string(want[name]) {
			t.Errorf("%s differs with a byte-order mark and CRLF", name)
		}
	}
	for name, got := range generate(strings.ToLower(statements), asIs) {
		if ptxComment.ReplaceAllString(string(got), "") != ptxComment.ReplaceAllString(string(want[name]), "") {
			t.Errorf("%s differs in lower case", name)
		}
	}
	_, err := gfqlc.Compile([]gfqlc.Source{{Name: "a", Text: "\ufeffRETURN x;\r\nRETURN é + y"}}, gfqlc.Options{})
	if text := fmt.Sprint(err); !strings.Contains(text, "a:1:8") || !strings.Contains(text, "a:2:12") || strings.ContainsAny(text, "\r\ufeff") {
		t.Errorf("the report is %q", text)
	}
}

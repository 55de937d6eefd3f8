package gobind_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/codegen/gobind"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var update = flag.Bool("update", false, "rewrite the golden packages")

func generate(t *testing.T, p gobind.Package) map[string]string {
	t.Helper()
	files, err := gobind.Generate(p)
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for name, content := range files {
		contents[name] = string(content)
	}
	return contents
}

// The golden files are packages of this module, so they are compiled, and run_test.go calls them.
func TestGolden(t *testing.T) {
	bare := gobind.Package{Name: "bare", Schema: &abi.Schema{}}
	for _, p := range []gobind.Package{library(), awkward(), bare} {
		dir, got := filepath.Join("internal", p.Name), generate(t, p)
		if *update {
			rewrite(t, dir, got)
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]string{}
		for _, entry := range entries {
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil || !gobind.Generated(entry.Name()) {
				t.Fatalf("%s is unreadable or not known as generated: %v", entry.Name(), err)
			}
			want[entry.Name()] = string(content)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s is stale; run with -update:\n%s", dir, diff)
		}
	}
	if output, err := exec.CommandContext(t.Context(), "go", "vet", "./internal/...").CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, output)
	}
}

func rewrite(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoTextBecomesCode(t *testing.T) {
	for name, content := range generate(t, awkward()) {
		if !filepath.IsLocal(name) || filepath.Base(name) != name {
			t.Errorf("a file is named %q", name)
		}
		if filepath.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && (id.Name == "init" || id.Name == "panic") {
				t.Errorf("%s has the identifier %s", name, id.Name)
			}
			return true
		})
		for line := range strings.Lines(content) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "//go:") && !strings.HasPrefix(line, "//go:embed ") {
				t.Errorf("%s has the directive %s", name, line)
			}
		}
	}
}

func TestClashesAreRefused(t *testing.T) {
	for _, c := range []struct {
		pkg     string
		queries []string
		want    string
	}{
		{"func", nil, `"func" cannot be the name`},
		{"my-graph", nil, `"my-graph" cannot be the name`},
		{"p", []string{"top_ten", "TopTen"}, "query `TopTen` needs the method TopTen, which query `top_ten` uses already"},
		{"p", []string{"Top", "TopSeq"}, "the method TopSeq"},
		{"p", []string{"TopOnDevice", "Top"}, "the method TopOnDevice"},
		{"p", []string{"TopBatch", "Top"}, "the method TopBatch"},
		{"p", []string{"close"}, "the method Close"},
	} {
		p := gobind.Package{Name: c.pkg, Schema: &abi.Schema{}}
		for _, name := range c.queries {
			p.Queries = append(p.Queries, query(name, "", false, nil, nil))
		}
		if _, err := gobind.Generate(p); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want one that says %s", err, c.want)
		}
	}
}

func TestSubgraphColumnsGiveWay(t *testing.T) {
	files := must(gobind.Generate(gobind.Package{
		Name:   "p",
		Schema: &abi.Schema{Nodes: []abi.NodeTable{{Name: "Columns", Key: abi.NoKey}}},
		Queries: []gobind.Query{
			subgraph("Top", []int{0}, nil, abi.Subgraph{}), query("TopColumns", "", true, nil, nil),
		},
	}))
	for _, want := range []string{
		") TopColumns(ctx context.Context) (TopColumnsRow, error)",
		"Columns []TopColumns ",
		") TopGraphColumns(ctx context.Context) (TopGraphColumns, error)",
		"Columns TopColumnsColumns2 ",
	} {
		if code := string(files["queries.gen.go"]); !strings.Contains(code, want) {
			t.Errorf("no %q in\n%s", want, code)
		}
	}
}

func TestFilesDifferInMoreThanCase(t *testing.T) {
	p := gobind.Package{Name: "p", Schema: &abi.Schema{}}
	for _, name := range []string{"IC1", "Ic1"} {
		p.Queries = append(p.Queries, query(name, "", true, nil, nil))
	}
	folded := map[string]bool{}
	for name := range generate(t, p) {
		folded[strings.ToLower(name)] = true
	}
	if len(folded) != 3+2*len(p.Queries) {
		t.Errorf("the files are %v", folded)
	}
}

func TestOwnFilesAreNotGenerated(t *testing.T) {
	for _, name := range []string{
		"score.ptx", "query_a.ptx", "batch_a.ptx", "mine.gen.ptx", "other.gen.go", "query_a.gfql.json", "graph.go",
		"query_a.gen.cubin", "query_a.mine.gen.cubin", "query_a.sm_90.cubin", "mine.sm_90.gen.cubin",
	} {
		if gobind.Generated(name) {
			t.Errorf("%s would be removed as stale", name)
		}
	}
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/ddl"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The files that init writes for the user to keep and edit.
const (
	schemaFile   = "schema.gfql"
	queriesFile  = "queries.gfql"
	generateFile = "generate.go"
	testFile     = "queries_test.go"
)

const toolPath = "github.com/gfqlc/gfqlc/cmd/gfqlc"

// A starterQuery takes $limit, and has counts in descending order in the column countColumn.
type starterQuery struct{ name, text string }

const (
	firstLimit  = 3
	countColumn = 1
)

func firstQuery(schema *abi.Schema) starterQuery {
	if len(schema.Rels) == 0 {
		return starterQuery{"Census", `// name: Census :many
// Census counts the nodes that have each set of labels.
MATCH (n)
RETURN labels(n) AS labels, count(*) AS count ORDER BY count DESC LIMIT $limit;
`}
	}
	rel, labels := schema.Rels[0], ""
	if len(rel.Pairs) == 1 {
		for _, label := range schema.Nodes[rel.Pairs[0].From].Labels {
			labels += ":" + ddl.Identifier(label)
		}
	}
	return starterQuery{"Busiest", fmt.Sprintf(`// name: Busiest :many
// Busiest lists the nodes that the most relationships leave.
MATCH (n%s)-[:%s]->()
RETURN n AS node, count(*) AS count ORDER BY count DESC LIMIT $limit;
`, labels, ddl.Identifier(rel.Name))}
}

func generateLine(pkg string) []byte {
	return fmt.Appendf(nil, "package %s\n\n//go:generate go tool gfqlc generate\n", pkg)
}

func (q starterQuery) test(pkg string, counts []int64) []byte {
	return fmt.Appendf(nil, `package %[1]s

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/runtime"
)

func Test%[2]s(t *testing.T) {
	device, err := runtime.Open() // a GPU if there is one, else the CPU
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	graph, err := Load(t.Context(), device, ".")
	if err != nil {
		t.Fatal(err)
	}

	rows, err := graph.%[2]s(t.Context(), %[2]sParams{Limit: %[3]d})
	if err != nil {
		t.Fatal(err)
	}
	var counts []int64
	for _, row := range rows {
		t.Logf("%%+v", row)
		counts = append(counts, row.Count)
	}
	// These are the counts that the data had when the package was started.
	if want := %#[4]v; !slices.Equal(counts, want) {
		t.Errorf("the counts are %%v, want %%v", counts, want)
	}
}
`, pkg, q.name, firstLimit, append([]int64{}, counts...))
}

func printNextSteps(dir, pkg, query string) error {
	var steps []string
	next := "Next"
	goMod, found := findGoMod(dir)
	if filepath.Clean(dir) != "." {
		steps = append(steps, "cd "+shellWord(dir))
	}
	if !found {
		next = "There is no go.mod yet. Next, with a module path of your own"
		steps = append(steps, "go mod init example.com/"+pkg)
	}
	if !slices.Contains(strings.Fields(goMod), toolPath) {
		steps = append(steps, "go get -tool "+toolPath)
	}
	_, err := fmt.Fprintf(os.Stderr, `Started the package %s:
  %-16s the tables, and where their data is
  %-16s a first query, %s
  %-16s the go:generate line
  %-16s a test that loads the data and calls the query
  *.gen.*          generated code, to commit with the rest

%s:
  %s

After a change to a .gfql file, run go generate.
`, pkg, schemaFile, queriesFile, query, generateFile, testFile, next, strings.Join(append(steps, "go test -v"), "\n  "))
	return err
}

func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t\n\"'`$&|;<>()[]{}*?#~!") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// findGoMod returns the text of the go.mod that a folder falls under.
func findGoMod(dir string) (text string, found bool) {
	dir, err := filepath.Abs(dir)
	for below := ""; err == nil && dir != below; below, dir = dir, filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			return string(text), true
		}
	}
	return "", false
}

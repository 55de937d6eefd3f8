package gfqlc_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func ptxOfOldest(t *testing.T, file string) string {
	t.Helper()
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: "schema.gfql", Text: crowdSchema}, {Name: file, Text: `// name: Oldest :many
MATCH (a:P {name: $name})-[:K]->(b)
WHERE b.age * 12345 > 0
RETURN b.name AS name ORDER BY b.age`}}, gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program.Queries()[0].PTX()
}

func TestPTXReadsFromTopToBottom(t *testing.T) {
	ptx := ptxOfOldest(t, "oldest.gfql")
	rest := ptx
	for _, part := range []string{
		"// Query Oldest:", "//   WHERE b.age * 12345 > 0", "// Parameters:\n//   $name STRING", "// Tasks:",
		`.file 1 "oldest.gfql"`, "// LIBRARY", "// COORDINATOR", "// WORKERS", "// filter ", "// ENTRY", ".entry query_Oldest",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or too early:\n%s", part, ptx)
		}
	}
	before, _, _ := strings.Cut(ptx, ", 12345;")
	if places := regexp.MustCompile(`\.loc \d+ \d+`).FindAllString(before, -1); places[len(places)-1] != ".loc 1 3" {
		t.Errorf("the product on line 3 comes under %q", places[len(places)-1])
	}
	if strings.Contains(ptx, "log an event") {
		t.Error("a kernel that is not profiled keeps a log")
	}
}

func TestFileNamesCannotBecomeCode(t *testing.T) {
	for _, file := range []string{`a";trap;".gfql`, "a\ntrap;.gfql", `C:\queries\`, "a//b/*;.gfql", "名前.gfql", "\x00", ""} {
		ptx := ptxOfOldest(t, file)
		if regexp.MustCompile(`(?m)^\s*trap`).MatchString(ptx) || !regexp.MustCompile(`(?m)^\.file 1 "[^"\\\n]*"$`).MatchString(ptx) {
			t.Errorf("%q leaves its string", file)
		}
		if _, err := testdevice.Driver(t, simt.Options{}).Load(ptx, "query_Oldest"); err != nil {
			t.Errorf("%q: %v", file, err)
		}
		t.Run("ptxas", func(t *testing.T) { kerneltest.Assemble(t, ptx) })
	}
}

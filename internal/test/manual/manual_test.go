package manual

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/runtime"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// goCommand stands in for go where a page uses that to start gfqlc. Any other use would take too long here.
const goCommand = `#!/bin/sh
case "$1 $2" in
"tool gfqlc" | "run ./cmd/gfqlc") shift 2; exec gfqlc "$@" ;;
*) echo "only the slow tests run go $1" >&2; exit 1 ;;
esac
`

// install puts gfqlc on the PATH, and sets it to the CPU device.
func install(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the manual's commands are for a Unix shell")
	}
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, "./cmd/gfqlc")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// The test cache sees the files that this process opens, and not those that the build has read.
	for _, path := range glob(t, "cmd/gfqlc/*.go") {
		golden.Read(t, path)
	}
	check(os.WriteFile(filepath.Join(bin, "go"), []byte(goCommand), 0o755))
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("GFQLC_DEVICE", "cpu")
}

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s gives %q, %v", pattern, paths, err)
	}
	return paths
}

// TestPages follows each page in a folder of its own, which starts with a copy of the examples.
func TestPages(t *testing.T) {
	t.Chdir("../../..")
	install(t)
	for _, page := range append(glob(t, "docs/*.md"), "README.md") {
		if page = filepath.ToSlash(page); page == Tutorial || page == Contributing {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "page") // a name that a Go package can have
			check(os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("examples")))
			Follow(t, page, dir)
		})
	}
}

// TestSlowPages shows at once what would stop the slow tests: a block that is not marked, or a diff without its place.
func TestSlowPages(t *testing.T) {
	t.Chdir("../../..")
	for _, page := range []string{Tutorial, Contributing} {
		examples := mustRead(t, page)
		if !slices.ContainsFunc(examples, func(e example) bool { return e.kind == commands && e.output != nil }) {
			t.Errorf("%s shows no output", page)
		}
		for _, e := range examples {
			if e.kind != patch {
				continue
			}
			if err := applyPatch(e.text, func(string, string) error { return nil }); err != nil {
				t.Errorf("%s: %v", e.place, err)
			}
		}
	}
}

func mustRead(t *testing.T, page string) []example {
	examples, err := read(page)
	if err != nil {
		t.Fatal(err)
	}
	return examples
}

func TestEveryCodeHasAnExample(t *testing.T) {
	t.Chdir("../../..")
	var shown []string
	for _, e := range mustRead(t, "docs/diagnostics.md") {
		if code := codeHeading.FindString(e.heading); code != "" && slices.Contains([]kind{statements, dataScript, literal}, e.kind) {
			shown = append(shown, code)
		}
	}
	declared := regexp.MustCompile(`G\d{4}`).FindAllString(golden.Read(t, "dsl/diag/code.go"), -1)
	slices.Sort(declared)
	if diff := cmp.Diff(declared, slices.Compact(shown)); diff != "" {
		t.Errorf("declared (-) and documented (+) codes differ:\n%s", diff)
	}
}

// TestTablesOfTheUnsupported compiles the example that ends each row.
func TestTablesOfTheUnsupported(t *testing.T) {
	t.Chdir("../../..")
	for _, c := range []struct{ page, heading, prefix string }{
		{"docs/language.md", "## Unsupported", ""},
		{"docs/gfql.md", "### Not supported", "CHAIN "},
	} {
		examples := mustRead(t, c.page)
		r := reader{schema: examples[slices.IndexFunc(examples, func(e example) bool { return e.kind == schema })].text}
		_, section, _ := strings.Cut(golden.Read(t, c.page), "\n"+c.heading+"\n")
		section, _, _ = strings.Cut(section, "\n#")
		rows := regexp.MustCompile("(?m)\\| `([^`]+)` \\|$").FindAllStringSubmatch(section, -1)
		if len(rows) == 0 {
			t.Errorf("%s lists nothing under %s", c.page, c.heading)
		}
		for _, row := range rows {
			if _, err := r.compile(c.prefix + strings.ReplaceAll(row[1], `\|`, "|")); !errors.Is(err, runtime.ErrUnsupported) {
				t.Errorf("%s: %s gives %v", c.page, row[1], err)
			}
		}
	}
}

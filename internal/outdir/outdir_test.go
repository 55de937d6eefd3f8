package outdir

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type folder = map[string]string

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, files folder) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		succeed(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func expect(t *testing.T, dir string, want folder) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	succeed(t, err)
	got := folder{}
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // a folder shows as an empty file
		got[entry.Name()] = string(text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func update(dir string, files folder) error {
	contents := map[string][]byte{}
	for name, text := range files {
		contents[name] = []byte(text)
	}
	changes, err := Compare(dir, contents)
	if err != nil {
		return err
	}
	return changes.Apply()
}

var (
	first  = folder{"graph.gen.go": mark + "1", "schema.gen.json": "1", "query_a.gen.ptx": mark + "1", "query_a.gen.json": "1"}
	second = folder{"graph.gen.go": mark + "2", "schema.gen.json": "2", "query_b.gen.ptx": mark + "2", "query_b.gen.json": "2"}
)

func TestOnlyOwnFilesChange(t *testing.T) {
	others := folder{"main.go": mark, "queries.gen.go": "mine", "query_c.gen.ptx": "mine", "query_c.gen.json": "mine", "batch_d.gen.json": "mine"}
	dir := create(t, others)
	succeed(t, update(dir, first))
	succeed(t, os.Remove(filepath.Join(dir, "graph.gen.go")))
	succeed(t, update(dir, second))
	maps.Copy(others, second)
	expect(t, dir, others)
}

func TestFilesOfOthersAreNotReplaced(t *testing.T) {
	for name := range first {
		mine := folder{name: "mine"}
		dir := create(t, mine)
		if err := update(dir, first); err == nil || !strings.Contains(err.Error(), name+" was not written by gfqlc") {
			t.Errorf("%s gave %v", name, err)
		}
		expect(t, dir, mine)
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	for name := range first {
		outside, dir := create(t, first), create(t, first)
		succeed(t, os.Remove(filepath.Join(dir, name)))
		if err := os.Symlink(filepath.Join(outside, name), filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
		changed := maps.Clone(first)
		changed[name] += "more"
		if update(dir, changed) == nil {
			t.Errorf("the link %s was replaced", name)
		}
		expect(t, outside, first)
	}
}

// A second name for the old file shows that it is replaced as a whole, and never written to.
func TestFilesAreReplacedAtomically(t *testing.T) {
	dir, kept := create(t, first), t.TempDir()
	succeed(t, os.Link(filepath.Join(dir, "graph.gen.go"), filepath.Join(kept, "old")))
	succeed(t, update(dir, second))
	expect(t, dir, second)
	expect(t, kept, folder{"old": first["graph.gen.go"]})
}

func TestFailedWriteChangesNothing(t *testing.T) {
	dir, unwritable := create(t, first), maps.Clone(second)
	unwritable["query_"+strings.Repeat("z", 300)+".gen.ptx"] = mark
	if update(dir, unwritable) == nil {
		t.Error("the long name was written")
	}
	expect(t, dir, first)
}

package bindings

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/golden"
)

func TestPackagesAreCurrent(t *testing.T) {
	docs, err := filepath.Glob("../../../*/*/doc.go")
	if err != nil {
		t.Fatal(err)
	}
	found := 0
	for _, doc := range docs {
		if !strings.Contains(golden.Read(t, doc), "internal/tools/bindings/generate") {
			continue
		}
		found++
		changes, err := Compare(filepath.Dir(doc))
		if err != nil {
			t.Fatal(err)
		}
		if len(changes.Write)+len(changes.Remove) > 0 {
			t.Errorf("in %s, stale: %v, left over: %v; run `go generate ./...`", filepath.Dir(doc), changes.Write, changes.Remove)
		}
	}
	if found == 0 {
		t.Error("no package uses this generator")
	}
}

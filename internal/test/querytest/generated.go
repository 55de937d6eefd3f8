package querytest

import (
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/outdir"
)

// CheckGenerated requires the working folder to hold the package that its sources give.
func CheckGenerated(t *testing.T, name string, options gfqlc.Options) {
	t.Helper()
	sources, err := gfqlc.ReadSources(".")
	if err != nil {
		t.Fatal(err)
	}
	program, err := gfqlc.Compile(sources, options)
	if err != nil {
		t.Fatal(err)
	}
	files, err := program.GoPackage(name)
	if err != nil {
		t.Fatal(err)
	}
	changes, err := outdir.Compare(".", files)
	if err != nil {
		t.Fatal(err)
	}
	if len(changes.Write)+len(changes.Remove) > 0 {
		t.Errorf("in package %s, stale: %v, left over: %v; run `go generate ./...`", name, changes.Write, changes.Remove)
	}
}

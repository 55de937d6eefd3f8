package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommittedKernelsAreCurrent(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	committed, _ := filepath.Glob("../../../runtime/internal/storage/kernels/*.ptx") // the pattern is well formed
	if len(committed) != len(files) {
		t.Errorf("%d kernels are committed, and there are %d", len(committed), len(files))
	}
	for _, path := range committed {
		text, err := os.ReadFile(path)
		if err != nil || strings.ReplaceAll(string(text), "\r\n", "\n") != files[filepath.Base(path)] {
			t.Errorf("%s is stale: run `go generate ./runtime/...` (%v)", filepath.Base(path), err)
		}
	}
}

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestStartedPackagePassesItsTest(t *testing.T) {
	// The folder must be in this module. Its name keeps it out of ./... for tests that run meanwhile.
	dir, err := os.MkdirTemp(".", "_started")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	edges := filepath.Join(dir, "knows.csv")
	if err := os.WriteFile(edges, []byte("src,dst\n1,2\n1,3\n2,3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	start := initCommand{fileFlags{Edges: []string{edges}}, packageFlags{Output: dir}}
	if err := start.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "go", "test", "-v", "./"+dir).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: TestBusiest") {
		t.Errorf("go test: %v\n%s", err, out)
	}
}

func TestCreateAllLeavesNothingAfterAFailure(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "b"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := createAll(dir, map[string][]byte{"a": nil, "b": nil}); !errors.Is(err, os.ErrExist) {
		t.Errorf("the error is %v, want one for the file that exists", err)
	}
	entries, _ := os.ReadDir(dir)
	if kept, _ := os.ReadFile(filepath.Join(dir, "b")); len(entries) != 1 || string(kept) != "mine" {
		t.Errorf("the folder has %v, and %q in the old file", entries, kept)
	}
}

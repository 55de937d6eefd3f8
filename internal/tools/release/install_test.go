package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/internal/test/manual"
)

// TestTutorial is also the test of installing: the page gets gfqlc as a tool of a new module.
func TestTutorial(t *testing.T) {
	// `go tool` ignores -trimpath, so it can share dependencies only with a plain build.
	atRoot(t, "'-gcflags=github.com/gfqlc/gfqlc/...=-N -l -dwarf=false'")
	dir, commit := t.TempDir(), publish(t)
	// The project's checksums stand in for the checksum database.
	if err := copyFile(filepath.Join(dir, "go.sum"), "go.sum"); err != nil {
		t.Fatal(err)
	}
	manual.Follow(t, manual.Tutorial, dir)
	if got := run(t, dir, "go", "version", "-m", "friends"); !strings.Contains(got, "CGO_ENABLED=0") || !strings.Contains(got, commit) {
		t.Errorf("the program was not built from commit %s without cgo:\n%s", commit, got)
	}
}

// publish commits the working tree to a new repository, and has the go command fetch this module from there.
// It returns the commit as a version spells it.
func publish(t *testing.T) string {
	repository, module := copyTree(t), run(t, ".", "go", "list", "-m")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "gitconfig"))
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	for _, args := range [][]string{
		{"config", "--global", "url.file://" + repository + ".insteadOf", "https://" + module},
		{"config", "--global", "user.name", "test"},
		{"config", "--global", "user.email", "test@example.com"},
		{"init"}, {"add", "."}, {"commit", "-m", "Publish"},
	} {
		run(t, repository, "git", args...)
	}
	t.Setenv("GONOPROXY", module)
	t.Setenv("GONOSUMDB", module)

	// With a module cache of its own, it would compile every dependency again.
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -modcacherw")
	commit, cache := run(t, repository, "git", "rev-parse", "HEAD")[:12], run(t, ".", "go", "env", "GOMODCACHE")
	t.Cleanup(func() { forget(t, cache, module, commit) })
	return commit
}

// forget takes a commit out of the module cache, with the list and the clone that mention it.
func forget(t *testing.T, cache, module, commit string) {
	glob := func(pattern string) []string {
		paths, err := filepath.Glob(filepath.Join(cache, pattern))
		if err != nil {
			t.Error(err)
		}
		return paths
	}
	downloads := "cache/download/" + module + "/@v/"
	paths := append(glob(module+"@*-"+commit), glob(downloads+"*-"+commit+".*")...)
	paths = append(paths, glob(downloads+"list")...)
	for _, info := range glob("cache/vcs/*.info") {
		if strings.HasSuffix(golden.Read(t, info), "https://"+module) {
			paths = append(paths, info, strings.TrimSuffix(info, ".info"))
		}
	}
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			t.Error(err)
		}
	}
}

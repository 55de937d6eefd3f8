package main

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/manual"
)

func TestContributing(t *testing.T) {
	atRoot(t, quickly)
	t.Setenv("CGO_ENABLED", "0") // as in a release, whose packages it shares
	manual.Follow(t, manual.Contributing, copyTree(t))
}

// copyTree returns a copy of the working tree, without what git ignores.
func copyTree(t *testing.T) string {
	dir := t.TempDir()
	names := run(t, ".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		// A file that is deleted but not yet committed is still listed.
		if err := copyFile(filepath.Join(dir, name), name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
	}
	return dir
}

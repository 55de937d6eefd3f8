package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/golden"
)

func TestContributing(t *testing.T) {
	atRoot(t)
	t.Setenv("CGO_ENABLED", "0") // as in a release, whose packages it shares
	follow(t, "docs/contributing.md", copyTree(t))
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

var fenced = regexp.MustCompile("(?s)```(\\w*) ?(\\S*)\n(.*?\n)```\n(?:```text\n(.*?)\n```\n)?")

// follow does in dir what a page says. A block with a name after its language is a file, and a diff is applied.
// A block of sh is run, and must print the block of text that follows it at once, if there is one.
func follow(t *testing.T, page, dir string) {
	compared := false
	for _, block := range fenced.FindAllStringSubmatch(golden.Read(t, page), -1) {
		switch language, name, text, want := block[1], block[2], block[3], block[4]; {
		case name != "":
			write(t, filepath.Join(dir, name), text)
		case language == "diff":
			for _, hunk := range strings.Split(text, "--- ")[1:] {
				name, lines, _ := strings.Cut(hunk, "\n")
				apply(t, filepath.Join(dir, name), lines)
			}
		case language == "sh":
			got := run(t, dir, "sh", "-ec", text)
			if diff := cmp.Diff(want, got); want != "" && diff != "" {
				t.Errorf("%s%s", text, diff)
			}
			compared = compared || want != ""
		default:
			t.Errorf("this block is not a file, a diff or a command:\n%s", text)
		}
	}
	if !compared {
		t.Errorf("%s shows no output", page)
	}
}

// apply adds the lines that start with a plus, at the one place that has the others.
func apply(t *testing.T, path, hunk string) {
	before, after := "\n", "\n"
	for line := range strings.Lines(hunk) {
		if after += line[1:]; line[0] != '+' {
			before += line[1:]
		}
	}
	text := golden.Read(t, path)
	if n := strings.Count(text, before); n != 1 {
		t.Fatalf("%s has this %d times:%s", path, n, before)
	}
	write(t, path, strings.Replace(text, before, after, 1))
}

func write(t *testing.T, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

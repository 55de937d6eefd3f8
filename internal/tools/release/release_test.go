package main

import (
	"archive/zip"
	"crypto/sha256"
	"debug/elf"
	"flag"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/golden"
)

var slow = flag.Bool("slow", false, "install gfqlc, and build it for other platforms")

// With -trimpath, copies of the tree share what is compiled. Optimizing would only add to the time.
const quickly = "-trimpath '-gcflags=all=-N -l -dwarf=false'"

// atRoot starts a slow test in the root of the repository, with more flags for the go command.
func atRoot(t *testing.T, flags string) {
	if !*slow {
		t.Skip("this takes minutes from a cold cache; run with -slow")
	}
	t.Chdir("../../..")
	t.Setenv("GOFLAGS", run(t, ".", "go", "env", "GOFLAGS")+" "+flags)
}

// run returns the standard output of a command that must succeed.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimRight(string(out), "\n")
}

func TestArchiveRunsWithoutGo(t *testing.T) {
	atRoot(t, quickly)
	out, name := t.TempDir(), "gfqlc_"+runtime.GOOS+"_"+runtime.GOARCH
	t.Setenv("CGO_ENABLED", "0") // the builder then shares what it builds
	archive := run(t, ".", "go", "run", "./internal/tools/release", "-o", out, runtime.GOOS+"/"+runtime.GOARCH)
	want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(golden.Read(t, archive))), filepath.Base(archive))
	if got := golden.Read(t, filepath.Join(out, "SHA256SUMS")); got != want {
		t.Errorf("the checksums are %q, want %q", got, want)
	}
	run(t, out, "tar", "-xf", archive)

	t.Setenv("PATH", "")
	dir := filepath.Join(out, name)
	gfqlc := filepath.Join(dir, "gfqlc")
	got := run(t, dir, gfqlc, strings.Fields("run examples/social --data examples/social/data --query Circle --param id=1 --param limit=2 --format csv")...)
	if want := "name,born\nBruno,1992-11-02\nChiyo,1979-07-30"; got != want {
		t.Errorf("the query gives %q, want %q", got, want)
	}
	run(t, filepath.Join(dir, "examples", "social"), gfqlc, "generate")
	for _, file := range []string{"queries.gen.go", "query_circle.gen.ptx"} {
		if file = filepath.Join("examples", "social", file); golden.Read(t, filepath.Join(dir, file)) != golden.Read(t, file) {
			t.Errorf("the released command generates another %s", file)
		}
	}
}

// TestOtherPlatforms takes one architecture of each system, since each costs a build of every dependency.
func TestOtherPlatforms(t *testing.T) {
	atRoot(t, quickly)
	for _, other := range []target{{"linux", "arm64"}, {"darwin", "arm64"}, {"windows", "amd64"}} {
		t.Run(other.os+"_"+other.arch, func(t *testing.T) {
			if _, err := other.run("build", "./..."); err != nil {
				t.Fatal(err)
			}
			out := t.TempDir()
			if err := release(out, []string{other.os + "/" + other.arch}); err != nil {
				t.Fatal(err)
			}
			if other.os == "windows" {
				checkZip(t, filepath.Join(out, "gfqlc_windows_amd64.zip"))
			}
		})
	}
}

func checkZip(t *testing.T, path string) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	for _, name := range []string{"gfqlc.exe", "LICENSE", "docs/tutorial.md", "licenses/github.com/apache/arrow-go/v18/NOTICE.txt"} {
		if content, err := fs.ReadFile(archive, "gfqlc_windows_amd64/"+name); len(content) == 0 {
			t.Errorf("%s is empty: %v", name, err)
		}
	}
}

func TestBuildWithoutCUDAIsStatic(t *testing.T) {
	atRoot(t, quickly)
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has programs without a loader")
	}
	t.Setenv("CGO_ENABLED", "0")
	gfqlc := filepath.Join(t.TempDir(), "gfqlc")
	run(t, ".", "go", "build", "-tags", "nocuda", "-o", gfqlc, "./cmd/gfqlc")
	program, err := elf.Open(gfqlc)
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	if program.Section(".interp") != nil {
		t.Error("the program needs a loader")
	}
	if got := run(t, ".", gfqlc, "run", "--device", "auto", "--format", "csv", "-e", "RETURN 6 * 7 AS n"); got != "n\n42" {
		t.Errorf("the query gives %q", got)
	}
}

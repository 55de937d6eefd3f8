// Command release builds an archive of gfqlc for each platform, and a list of their checksums. It runs in the root of
// the repository:
//
//	go run ./internal/tools/release [-o DIR] [OS/ARCH...]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

const command = "./cmd/gfqlc"

func main() {
	log.SetFlags(0)
	out := flag.String("o", "dist", "the `folder` to write to")
	flag.Parse()
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = platforms
	}
	if err := release(*out, chosen); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(out string, platforms []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		if goos == "" || goarch == "" {
			return fmt.Errorf("%q is not OS/ARCH", platform)
		}
		name, archive, err := target{goos, goarch}.archive()
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

type target struct{ os, arch string }

// run runs the go command for the target, and returns its output.
func (t target) run(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (t target) archive() (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	name = "gfqlc_" + t.os + "_" + t.arch
	if err := t.fill(filepath.Join(stage, name)); err != nil {
		return "", nil, err
	}
	if t.os == "windows" {
		archive, err = zipped(os.DirFS(stage))
		return name + ".zip", archive, err
	}
	archive, err = tarred(os.DirFS(stage))
	return name + ".tar.gz", archive, err
}

// fill writes the command, the manual, the example that the README runs, and the licences.
func (t target) fill(dir string) error {
	if _, err := t.run("build", "-trimpath", "-ldflags=-s -w", "-o", dir+string(filepath.Separator), command); err != nil {
		return err
	}
	if err := copyMatches(dir, ".", "README.md", "CHANGELOG.md", "LICENSE", "docs/*.*", "examples/social/*.gfql", "examples/social/data/*"); err != nil {
		return err
	}
	modules, err := t.run("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", command)
	if err != nil {
		return err
	}
	goroot, err := t.run("env", "GOROOT")
	if err != nil {
		return err
	}
	// A module is listed once for each of its packages.
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(modules + "\ngo " + goroot))) {
		module, from, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := copyMatches(filepath.Join(dir, "licenses", module), from, "LICEN[CS]E*", "[Ll]icense*", "COPYING*", "NOTICE*"); err != nil {
			return err
		}
	}
	return nil
}

// Package bindings keeps generated PTX out of this repository. A package that it writes has the Go code that
// `gfqlc generate` would, except that it embeds its sources, and compiles its kernels when the program starts.
package bindings

import (
	"bytes"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/outdir"
)

// Compile returns the files that `gfqlc generate` would write for some embedded sources, by their names.
func Compile(sources fs.FS) map[string][]byte {
	files, _, err := generate(sources, "p")
	if err != nil {
		panic(fmt.Sprintf("%v\nmend the sources, and run `go generate ./...`", err))
	}
	return files
}

// generate also returns the names of the files that it read.
func generate(folder fs.FS, pkg string) (files map[string][]byte, read []string, err error) {
	readFile := func(name string) ([]byte, error) {
		read = append(read, name)
		return fs.ReadFile(folder, name)
	}
	names, _ := fs.Glob(folder, "*.gfql") // the pattern is sound
	var sources []gfqlc.Source
	for _, name := range names {
		text, err := readFile(name)
		if err != nil {
			return nil, nil, err
		}
		sources = append(sources, gfqlc.Source{Name: name, Text: string(text)})
	}
	program, err := gfqlc.Compile(sources, gfqlc.Options{ReadFile: readFile})
	if err != nil {
		return nil, nil, err
	}
	files, err = program.GoPackage(pkg)
	return files, slices.Compact(slices.Sorted(slices.Values(read))), err
}

var embedded = regexp.MustCompile(`//go:embed (\S+)\n(\s*(?:var )?\w+) string`)

// Compare finds how a folder differs from the Go code of its sources.
func Compare(dir string) (*outdir.Changes, error) {
	pkg, err := outdir.PackageName(dir)
	if err != nil {
		return nil, err
	}
	files, read, err := generate(os.DirFS(dir), pkg)
	if err != nil {
		return nil, err
	}
	code := map[string][]byte{}
	for name, text := range files {
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		text = embedded.ReplaceAll(text, []byte(`$2 = string(compiled["$1"])`))
		imports := ""
		if name == "graph.gen.go" {
			imports = "\t\"embed\"\n"
			const runtime = "\t\"github.com/gfqlc/gfqlc/runtime\"\n"
			text = bytes.Replace(text, []byte(runtime), []byte("\t\"github.com/gfqlc/gfqlc/internal/tools/bindings\"\n"+runtime), 1)
			text = fmt.Appendf(text, "\n//go:embed %s\nvar sources embed.FS\n\nvar compiled = bindings.Compile(sources)\n", strings.Join(read, " "))
		}
		if code[name], err = format.Source(bytes.Replace(text, []byte("\t_ \"embed\"\n"), []byte(imports), 1)); err != nil {
			return nil, err
		}
	}
	return outdir.Compare(dir, code)
}

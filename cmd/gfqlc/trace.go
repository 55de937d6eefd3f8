package main

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// traceStart is how every trace begins.
const traceStart = `{"displayTimeUnit":"ns","traceEvents":[`

// checkTrace lets --trace replace only an earlier trace, or an empty file such as mktemp makes, and neither if it is
// an input. Going by the content too protects every file that matters, however a query comes to read it.
func checkTrace(path string, in *input) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // nothing is there to lose, and writing will report a bad path
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	switch start, err := io.ReadAll(io.LimitReader(file, int64(len(traceStart)))); {
	case err != nil:
		return err
	case len(start) > 0 && string(start) != traceStart:
		return usagef("--trace would overwrite `%s`, which is no earlier trace; name another file", path)
	case slices.ContainsFunc(in.paths(), func(input string) bool { return covers(input, info) }):
		return usagef("--trace would overwrite `%s`, which is an input; name another file", path)
	}
	return nil
}

// paths returns the files, folders and patterns of the sources and the data.
func (in *input) paths() []string {
	paths := slices.Clone(in.sourceNames)
	for _, file := range slices.Concat(in.data.files.nodes, in.data.files.edges) {
		paths = append(paths, file.Path)
	}
	var schema abi.Schema
	_ = json.Unmarshal([]byte(in.program.Schema()), &schema) // the compiler has just written it
	for _, statement := range schema.Copies {
		if !filepath.IsAbs(statement.File) {
			statement.File = filepath.Join(cmp.Or(in.data.dir, in.program.DataDir()), statement.File)
		}
		paths = append(paths, statement.File)
	}
	return paths
}

// covers reports whether a file, a folder or a pattern takes in a given file.
func covers(path string, target os.FileInfo) (found bool) {
	matches, _ := filepath.Glob(path) // what is no pattern is tried as it is
	for _, root := range append(matches, path) {
		_ = filepath.WalkDir(root, func(name string, _ os.DirEntry, _ error) error {
			info, err := os.Stat(name)
			found = found || err == nil && os.SameFile(info, target)
			return nil
		})
	}
	return found
}

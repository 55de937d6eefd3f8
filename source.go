package gfqlc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Source is a file of statements or, if its name ends in .json, one query in GFQL JSON that is named after it.
type Source struct {
	// Name stands for the file in reports, and in the line information of its kernels.
	Name string
	Text string
	// SchemaOnly leaves out the file's queries.
	SchemaOnly bool
}

var sourceSuffixes = []string{".gfql", ".cypher", ".gfql.json"}

// ReadSources reads files and folders. A folder stands for its *.gfql, *.cypher and *.gfql.json files, in order
// of name and without hidden ones. A file that is named twice is read once.
func ReadSources(paths ...string) ([]Source, error) {
	var sources []Source
	for _, path := range paths {
		names, err := sourceFiles(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if slices.ContainsFunc(sources, func(s Source) bool { return s.Name == name }) {
				continue
			}
			text, err := readBounded(name)
			if err != nil {
				return nil, err
			}
			sources = append(sources, Source{Name: name, Text: string(text)})
		}
	}
	return sources, nil
}

// readBounded stops a byte past the largest source, which is enough to have the file refused.
func readBounded(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, dsl.MaxSourceBytes+1))
}

func sourceFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{filepath.Clean(path)}, nil // reading it gives the error
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		isSource := slices.ContainsFunc(sourceSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
		if isSource && !entry.IsDir() && !strings.HasPrefix(name, ".") {
			names = append(names, filepath.Join(path, name))
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the folder `%s` has no .gfql or .cypher file", path)
	}
	return names, nil
}

func parse(sources []Source) (files []*ast.File, diags diag.List) {
	for _, s := range sources {
		file, found := dsl.Parse(&source.File{Name: s.Name, Text: s.Text})
		if s.SchemaOnly {
			file.Queries = nil
		}
		files, diags = append(files, file), append(diags, found...)
	}
	return files, diags
}

func declaresTables(files []*ast.File) bool {
	return slices.ContainsFunc(files, func(f *ast.File) bool { return len(f.Tables) > 0 || f.LostTable })
}

func infer(inferSchema func() (string, error)) (*abi.Schema, error) {
	text, err := inferSchema()
	if err != nil {
		return nil, err
	}
	// The runtime checks what the compiler relies on, such as that keys and pairs are in range.
	if _, err := runtime.NewBuilder(text); err != nil {
		return nil, err
	}
	schema := new(abi.Schema)
	return schema, json.Unmarshal([]byte(text), schema)
}

func dataDir(files []*ast.File) string {
	for _, file := range files {
		if len(file.Copies) > 0 {
			return filepath.Dir(file.Source.Name)
		}
	}
	return "."
}

// keepQuery drops all queries but the named one, unless the name is empty.
func keepQuery(files []*ast.File, name string) error {
	if name == "" {
		return nil
	}
	var names []string
	for _, file := range files {
		file.Queries = slices.DeleteFunc(file.Queries, func(q *ast.Query) bool {
			if q.Header == nil {
				return true
			}
			names = append(names, q.Header.Name.String())
			return q.Header.Name.String() != name
		})
	}
	switch {
	case slices.Contains(names, name):
		return nil
	case len(names) == 0:
		return fmt.Errorf("%w `%s`: the sources have no named query", ErrUnknownQuery, name)
	default:
		return fmt.Errorf("%w `%s`: the sources have %s", ErrUnknownQuery, name, strings.Join(names, ", "))
	}
}

// ErrUnknownQuery says that [Options.Query] or [Options.Resident] has a name that no query has.
var ErrUnknownQuery = errors.New("unknown query")

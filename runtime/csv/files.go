package csv

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Files names the files of a graph, in place of COPY statements. Each has a header.
type Files struct {
	Nodes []NodeFile
	Edges []EdgeFile
	// SkipDangling drops each relationship that has an unlisted endpoint, which is otherwise an error.
	SkipDangling bool
}

// NodeFile is a file of nodes.
type NodeFile struct {
	Path string
	// Label, unless empty, is given to every node, besides those in a ~label or :LABEL column.
	Label string
}

// EdgeFile is a file of relationships.
type EdgeFile struct {
	Path string
	// Type is for a file without a ~label or :TYPE column.
	Type string
	// From and To are the labels of the endpoints. Where they are empty, the header or the keys decide.
	From, To string
}

func (f *Files) copyOf(table string, file EdgeFile) abi.Copy {
	c := abi.Copy{Table: table, File: file.Path, From: file.From, To: file.To}
	if f.SkipDangling {
		c.Dangling = "skip"
	}
	return c
}

// Assign returns a schema with its COPY statements replaced by ones that load the files. Schemas are in the
// form that [runtime.NewBuilder] takes. A file goes to the table of its label or type, to those in its label
// column, or to the only table that there is.
func Assign(schema string, files Files) (string, error) {
	var s abi.Schema
	if err := json.Unmarshal([]byte(schema), &s); err != nil {
		return "", fmt.Errorf("reading the schema: %w", err)
	}
	s.Copies = nil
	for _, file := range files.Nodes {
		err := readAhead(file.Path, func(r *reader) error {
			var names []string
			for _, table := range s.Nodes {
				if file.Label == "" || table.Name == file.Label || r.labelled() && slices.Contains(table.Labels, file.Label) {
					names = append(names, table.Name)
					s.Copies = append(s.Copies, abi.Copy{Table: table.Name, File: file.Path})
				}
			}
			return r.checkChoice(names, "node", file.Label, "--nodes Label=FILE")
		})
		if err != nil {
			return "", err
		}
	}
	for _, file := range files.Edges {
		err := readAhead(file.Path, func(r *reader) error {
			var names []string
			for _, table := range s.Rels {
				if file.Type == "" || table.Name == file.Type {
					names = append(names, table.Name)
					s.Copies = append(s.Copies, files.copyOf(table.Name, file))
				}
			}
			return r.checkChoice(names, "relationship", file.Type, "--edges TYPE=FILE")
		})
		if err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(s)
	return string(text), err
}

func (r *reader) labelled() bool { return r.header.withRole(roleLabel) >= 0 }

func (r *reader) checkChoice(tables []string, kind, name, flag string) error {
	if len(tables) == 0 {
		return r.fileError(fmt.Errorf("the schema has no %s table `%s`", kind, cmp.Or(name, "*")))
	}
	if len(tables) > 1 && !r.labelled() {
		return r.fileError(fmt.Errorf("the file could be for `%s` or `%s`; say which with %s", tables[0], tables[1], flag))
	}
	return nil
}

// readAhead is read for a file that Load will read again, which a pipe would not survive.
func readAhead(path string, use func(*reader) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file, so it cannot be read twice", path)
	}
	return read(path, format{}, use)
}

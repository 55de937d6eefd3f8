package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Assign returns a schema whose statements load some files, which are given as to [Infer].
func Assign(ctx context.Context, text string, nodes, edges []abi.Copy) (*abi.Schema, error) {
	schema, err := parseSchema(text)
	if err != nil {
		return nil, err
	}
	inputs, err := looseInputs(ctx, nodes, edges)
	if err != nil {
		return nil, err
	}
	schema.Copies = nil
	for i, in := range inputs {
		tables := nodeTablesFor
		if i >= len(nodes) {
			// Only a label column matters here. With its table's properties to go by, loading judges the first line.
			tables, in.edges = relTablesFor, func([]string) bool { return true }
		}
		err := in.read(ctx, in.parts[0], func(f *file) error {
			names, err := tables(schema, f)
			for _, name := range names {
				c := *in.options
				c.Table = name
				schema.Copies = append(schema.Copies, c)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return schema, nil
}

func nodeTablesFor(schema *abi.Schema, f *file) (names []string, err error) {
	label := f.options.Table
	for _, table := range schema.Nodes {
		if label == "" || table.Name == label || f.labelled() && slices.Contains(table.Labels, label) {
			names = append(names, table.Name)
		}
	}
	return names, f.checkChoice(names, "node", "--nodes Label=FILE")
}

func relTablesFor(schema *abi.Schema, f *file) (names []string, err error) {
	for _, table := range schema.Rels {
		if f.options.Table == "" || table.Name == f.options.Table {
			names = append(names, table.Name)
		}
	}
	return names, f.checkChoice(names, "relationship", "--edges TYPE=FILE")
}

func (f *file) labelled() bool { return f.header.withRole(roleLabel) >= 0 }

func (f *file) checkChoice(tables []string, kind, flag string) error {
	if len(tables) == 0 {
		return f.place(fmt.Errorf("the schema has no %s table `%s`", kind, cmp.Or(f.options.Table, "*")))
	}
	if len(tables) > 1 && !f.labelled() {
		return f.place(fmt.Errorf("the file could be for `%s` or `%s`; say which with %s", tables[0], tables[1], flag))
	}
	return nil
}

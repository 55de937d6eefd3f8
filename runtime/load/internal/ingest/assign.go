package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Assign returns a schema in which statements that load some files replace those of their tables.
func Assign(ctx context.Context, text string, nodes, edges []Loose) (string, error) {
	schema, err := parseSchema(text)
	if err != nil {
		return "", err
	}
	inputs, err := looseInputs(ctx, nodes, edges)
	if err != nil {
		return "", err
	}
	var added []abi.Copy
	for _, in := range inputs {
		c := *in.options
		// Only label columns matter here. With its table's properties to go by, loading judges the first row.
		in.options.Header, c.Loose = cmp.Or(c.Header, new(true)), true
		tables, err := in.tablesIn(schema)
		if err != nil {
			return "", err
		}
		for _, c.Table = range tables {
			schema.Copies = slices.DeleteFunc(schema.Copies, func(old abi.Copy) bool { return old.Table == c.Table })
			added = append(added, c)
		}
	}
	schema.Copies = append(schema.Copies, added...)
	return schemaText(schema, nil)
}

// tablesIn returns the tables that an input's rows belong to.
func (in *input) tablesIn(schema *abi.Schema) (tables []string, _ error) {
	label, kind, flag := in.options.Table, "node", "--nodes Label=FILE"
	var named, possible []string
	consider := func(name string, labels []string) {
		if label == "" || name == label {
			named = append(named, name)
		}
		if label == "" || name == label || slices.Contains(labels, label) {
			possible = append(possible, name)
		}
	}
	if in.edges {
		kind, flag = "relationship", "--edges TYPE=FILE"
		for _, table := range schema.Rels {
			consider(table.Name, nil)
		}
	} else {
		for _, table := range schema.Nodes {
			consider(table.Name, table.Labels)
		}
	}
	if len(named) == 1 {
		tables = named
	}
	err := in.readAll(func(f *file) error {
		switch s := (&survey{file: f}); {
		case len(f.labels) > 0 && len(possible) > 0:
			f.decodeOnly(nil)
			err := s.run(nil)
			for _, g := range s.groups {
				table, unfit := f.tableFor(schema, possible, g.labels, g.line)
				if err = cmp.Or(err, unfit); !slices.Contains(tables, table) {
					tables = append(tables, table)
				}
			}
			return err
		case len(named) == 0:
			return f.place(fmt.Errorf("the schema has no %s table `%s`", kind, cmp.Or(label, "*")))
		case len(named) > 1 && !f.empty():
			return f.place(fmt.Errorf("the file could be for `%s` or `%s`; say which with %s", named[0], named[1], flag))
		}
		return nil
	})
	return tables, err
}

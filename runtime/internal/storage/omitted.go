package storage

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// newGraph returns a graph that has no array yet, and lacks the columns that any part omits.
func (rows *Rows) newGraph() *Graph {
	g := &Graph{Catalog: &Catalog{Schema: rows.Schema}, selection: rows.Selection}
	newTable := func(fields abi.Columns, parts []*Part, pairs int) table {
		t := table{columns: make([]column, len(fields)), out: make([]*array, pairs), in: make([]*array, pairs)}
		for i := range fields {
			t.columns[i].omitted = slices.ContainsFunc(parts, func(p *Part) bool { return p.Columns[i].Omitted })
		}
		return t
	}
	for t, table := range rows.Schema.Nodes {
		g.nodes = append(g.nodes, newTable(table.Columns, rows.Parts[NodeTable(t)], 0))
	}
	for t, table := range rows.Schema.Rels {
		g.rels = append(g.rels, newTable(table.Columns, rows.relParts(t), len(table.Pairs)))
	}
	return g
}

// refuseOmitted fails if the graph lacks a column that is needed.
func (g *Graph) refuseOmitted(who string, needed func(cells abi.BindingKind, table, column int) bool) error {
	check := func(cells abi.BindingKind, t int, name string, fields abi.Columns, columns []column) error {
		for i := range columns {
			if columns[i].omitted && needed(cells, t, i) {
				return failure.New(failure.ErrNotLoaded, "%s needs `%s` of `%s`, which was omitted", who, fields[i].Name, name)
			}
		}
		return nil
	}
	for t, table := range g.Schema.Nodes {
		if err := check(abi.NodeColumn, t, table.Name, table.Columns, g.nodes[t].columns); err != nil {
			return err
		}
	}
	for t, table := range g.Schema.Rels {
		if err := check(abi.RelColumn, t, table.Name, table.Columns, g.rels[t].columns); err != nil {
			return err
		}
	}
	return nil
}

func everyColumn(abi.BindingKind, int, int) bool { return true }

// readBy returns the test of whether a query reads a column.
func readBy(query *abi.Descriptor) func(abi.BindingKind, int, int) bool {
	return func(cells abi.BindingKind, table, column int) bool {
		return slices.ContainsFunc(query.Bindings, func(b abi.Binding) bool {
			reads := b.Kind == abi.NodeDirectory || b.Kind == abi.RelDirectory || b.Index == column && (nodeColumns.has(b.Kind) || relColumns.has(b.Kind))
			return reads && b.Kind.OfNodes() == cells.OfNodes() && b.Table == table
		})
	}
}

package typecheck

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// index checks CREATE INDEX. To repeat one is harmless, and a primary key that can be looked up has one already.
func (b *schemaBuilder) index(syntax *ast.TableIndex) {
	var columns abi.Columns
	table, key := syntax.Table.String(), abi.NoKey
	if t := slices.IndexFunc(b.schema.Nodes, func(t abi.NodeTable) bool { return t.Name == table }); t >= 0 {
		columns, key = b.schema.Nodes[t].Columns, b.schema.Nodes[t].Key
	} else if t := slices.IndexFunc(b.schema.Rels, func(t abi.RelTable) bool { return t.Name == table }); t >= 0 {
		columns = b.schema.Rels[t].Columns
	} else {
		if !b.lostTable {
			b.report(errUnknownTable(b.span(syntax.Table), "table", table, slices.Collect(maps.Keys(b.places))))
		}
		return
	}
	name, at := syntax.Columns[0].String(), b.span(syntax.Columns[0])
	switch i := columns.Index(name); {
	case len(syntax.Columns) > 1:
		b.report(diag.Unsupported(b.span(syntax.Columns[1]), "an index on several columns").
			WithHelp("index the column with the most distinct values; conditions on the others filter its rows"))
	case i < 0:
		names := make([]string, len(columns))
		for i, column := range columns {
			names[i] = column.Name
		}
		b.report(diag.New(diag.UnknownProperty, at, "`%s` has no column `%s`", table, name).Suggest(name, names))
	case columns[i].Type.HoldsObjects():
		b.report(diag.Unsupported(at, fmt.Sprintf("an index on a column of type %v", columns[i].Type.NotNull())))
	case i != key || columns[i].Type.Kind.Wide() != abi.Int64 && columns[i].Type.Kind != abi.String:
		columns[i].Indexed = true
	}
}

// indexTemporalKeys gives an index to each key that is a time of day, or an instant with a zone or nanoseconds. A lookup
// by key cannot find those, and one by index can.
func (b *schemaBuilder) indexTemporalKeys() {
	for _, table := range b.schema.Nodes {
		if table.Key != abi.NoKey && table.Columns[table.Key].Type.IsPacked() && table.Columns[table.Key].Type.Kind.IsTemporal() {
			table.Columns[table.Key].Indexed = true
		}
	}
}

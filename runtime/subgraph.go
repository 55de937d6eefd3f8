package runtime

import (
	"bytes"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/output"
)

// Subgraph returns the nodes and the edges of a `:graph` query's result. For any other result ok is false.
//
// The nodes have the column `type`, which is the name of a node's table; then every property of the schema's node
// tables, null where a table lacks it; then the columns that the query adds. The edges are alike, with the keys of
// their endpoints as `src` and `dst` after `type`. If one table joins several node tables at an end, `$src_type` or
// `$dst_type` says which that key is from.
//
// An added column replaces a property of its name. Where either takes the name `src` or `dst`, the key is under `$src`
// or `$dst`, and so is `type` under `$type` if there are several tables.
func (r *Result) Subgraph() (nodes, edges *Frame, ok bool) {
	out := r.open()
	if out.Subgraph == nil {
		return nil, nil, false
	}
	nodes, edges = newFrame(out, abi.SubgraphNode, len(out.Schema.Nodes)), newFrame(out, abi.SubgraphRel, len(out.Schema.Rels))
	for i, table := range out.Schema.Nodes {
		nodes.addTable(i, table.Name, table.Columns)
	}
	edges.addEndpoints()
	for i, table := range out.Schema.Rels {
		edges.addTable(i, table.Name, table.Columns)
	}
	for i, field := range out.Subgraph.NodeColumns {
		nodes.add(frameColumn{name: field.Name, cells: abi.SubgraphAdded + i})
	}
	for i, field := range out.Subgraph.RelColumns {
		edges.add(frameColumn{name: field.Name, cells: abi.SubgraphAdded + len(out.Subgraph.NodeColumns) + i})
	}
	return nodes, edges, true
}

// Frame is the nodes or the edges of a subgraph as one table, in no set order. It is a view of an open [Result].
type Frame struct {
	out *output.Table
	// elements is the result's column that holds them, and rows has the rows where that is not null.
	elements int
	rows     []int
	tables   []string
	columns  []frameColumn
}

// frameColumn is a property if fields is set, else the name of a table if tableName is, else a column of the result.
type frameColumn struct {
	name string
	// fields has the property's position in each table that has it.
	fields    map[int]int
	tableName func(element Cell) string
	cells     int
	// kept is set if the column takes a $ before its name, rather than be hidden.
	kept bool
}

func newFrame(out *output.Table, elements, tables int) *Frame {
	f := &Frame{out: out, elements: elements}
	f.add(frameColumn{name: "type", tableName: func(c Cell) string { return f.tables[c.Table()] }, kept: tables > 1})
	for row := range out.Rows {
		if !cellAt(out, row, elements).IsNull() {
			f.rows = append(f.rows, row)
		}
	}
	return f
}

func (f *Frame) addEndpoints() {
	f.add(frameColumn{name: "src", cells: abi.SubgraphSource, kept: true})
	f.add(frameColumn{name: "dst", cells: abi.SubgraphTarget, kept: true})
	var sources, targets bool
	for _, table := range f.out.Schema.Rels {
		for _, pair := range table.Pairs {
			sources, targets = sources || pair.From != table.Pairs[0].From, targets || pair.To != table.Pairs[0].To
		}
	}
	if sources {
		f.add(frameColumn{name: "$src_type", tableName: Cell.SourceTable, kept: true})
	}
	if targets {
		f.add(frameColumn{name: "$dst_type", tableName: Cell.TargetTable, kept: true})
	}
}

// add appends a column, which hides any of its name that is not kept.
func (f *Frame) add(column frameColumn) {
	named := func(name string) int {
		return slices.IndexFunc(f.columns, func(c frameColumn) bool { return c.name == name })
	}
	if at := named(column.name); at >= 0 && f.columns[at].kept {
		free := column.name
		for named(free) >= 0 {
			free = "$" + free
		}
		f.columns[at].name = free
	}
	f.columns = slices.DeleteFunc(f.columns, func(c frameColumn) bool { return c.name == column.name })
	f.columns = append(f.columns, column)
}

func (f *Frame) addTable(table int, name string, properties abi.Columns) {
	f.tables = append(f.tables, name)
	for i, property := range properties {
		at := slices.IndexFunc(f.columns, func(c frameColumn) bool { return c.name == property.Name && c.fields != nil })
		if at < 0 {
			f.add(frameColumn{name: property.Name, fields: map[int]int{table: i}})
		} else {
			f.columns[at].fields[table] = i
		}
	}
}

// Len returns the number of rows.
func (f *Frame) Len() int { return len(f.rows) }

// Columns returns the names of the columns.
func (f *Frame) Columns() []string {
	names := make([]string, len(f.columns))
	for i, column := range f.columns {
		names[i] = column.name
	}
	return names
}

// ColumnTypes is as [Result.ColumnTypes]. A property whose type differs between tables is ANY.
func (f *Frame) ColumnTypes() []string { return spellTypes(f.Types()) }

// Types is as [Result.Types].
func (f *Frame) Types() []abi.Type {
	types := make([]abi.Type, len(f.columns))
	for i, c := range f.columns {
		switch {
		case c.fields != nil:
			types[i] = f.propertyType(c.fields)
		case c.tableName != nil:
			types[i] = abi.Of(abi.String)
		default:
			types[i] = f.out.Fields[c.cells].Type.NotNull()
		}
	}
	return types
}

func (f *Frame) propertyType(fields map[int]int) abi.Type {
	var common *abi.Type
	for table, field := range fields {
		var columns abi.Columns
		if f.elements == abi.SubgraphNode {
			columns = f.out.Schema.Nodes[table].Columns
		} else {
			columns = f.out.Schema.Rels[table].Columns
		}
		t := columns[field].Type.NotNull()
		if common != nil && t.String() != common.String() {
			return abi.Of(abi.Any)
		}
		common = &t
	}
	return *common
}

// Value returns a copy of one cell. It panics if either index is out of range.
func (f *Frame) Value(row, column int) Value {
	element := cellAt(f.out, f.rows[row], f.elements)
	switch c := &f.columns[column]; {
	case c.fields != nil:
		if field, ok := c.fields[element.Table()]; ok {
			return element.Field(field).Value()
		}
		return Value{}
	case c.tableName != nil:
		return StringValue(c.tableName(element))
	default:
		return cellAt(f.out, f.rows[row], c.cells).Value()
	}
}

// CountByTable counts the nodes or the relationships in some rows of a column, by [Cell.Table]. Counts has an item
// for each table of that kind.
func (r *Result) CountByTable(column, from, to int, counts []int) {
	out := r.open()
	if tags := out.Columns[column].Tags; len(counts) == 1 && tags != nil {
		counts[0] += to - from - bytes.Count(tags[from:to], []byte{byte(abi.Null)})
		return
	}
	for row := from; row < to; row++ {
		if c := cellAt(out, row, column); !c.IsNull() {
			counts[c.Table()]++
		}
	}
}

// ByTable returns a view of the rows for each table that the nodes or the relationships in a column can be in, in the
// schema's order. A view has the result's columns and then the table's properties; one that holds only integers or
// only floats there has that type. Each view can have its own goroutine, and is valid while the result is open.
func (r *Result) ByTable(column int) []Result {
	tables := r.open().ByTable(column)
	views := make([]Result, len(tables))
	for i, table := range tables {
		views[i].table = table
	}
	return views
}

package gobind

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// part is one slice of a subgraph's struct: the elements of one table.
type part struct {
	// elements is the column of the result that holds them.
	elements, table int
	// slice is the field of the subgraph's struct, and item the struct that it holds.
	slice field
	item  *record
	// cells has the cell of each of item's fields, and names their names.
	cells []*jen.Statement
	names *nameSet
	// columns has the column of each field in the table's view from Result.ByTable.
	columns []int
}

// add appends a field under the first free name.
func (p *part) add(f field, cell *jen.Statement, column int, otherNames ...string) {
	f.name = p.names.pick(append([]string{f.name}, otherNames...)...)
	p.item.fields, p.cells = append(p.item.fields, f), append(p.cells, cell)
	p.columns = append(p.columns, column)
}

// parts makes a part for each table that can appear in a column of elements. Its added columns start at first.
func (g *generator) parts(q *query, elements int, tables []*record, added []abi.Field, first int) []*part {
	extras := g.fieldsOf(added, q.name, output)
	var all []*part
	for _, table := range q.Descriptor.Columns[elements].Type.Tables {
		r := tables[table]
		item := &record{name: g.globals.pick(q.name+r.name, q.name+"Graph"+r.name)}
		item.doc = fmt.Sprintf("%s is an element of %s in the subgraph of %s.", item.name, printable(r.table), q.name)
		slice := field{source: r.table, name: r.name, typ: &goType{elem: &goType{record: item}}}
		p := &part{elements: elements, table: table, slice: slice, item: item, names: newNameSet()}
		for i, property := range r.fields {
			if abi.Columns(added).Index(property.source) < 0 {
				p.add(property, jen.Id("c").Dot("Field").Call(jen.Lit(i)), len(q.Descriptor.Columns)+i)
			}
		}
		for i, extra := range extras {
			p.add(extra, rowCell(first+i), first+i)
		}
		if elements == abi.SubgraphRel {
			g.addEndpoints(p)
		}
		all = append(all, p)
	}
	return all
}

// addEndpoints puts the endpoints' keys first. They are named last, as in edgeRecord, so that they give way.
func (g *generator) addEndpoints(p *part) {
	others, keys := len(p.item.fields), newNameSet()
	for _, f := range p.item.fields {
		keys.pick(f.source)
	}
	var from, to []int
	for _, pair := range g.Schema.Rels[p.table].Pairs {
		from, to = append(from, pair.From), append(to, pair.To)
	}
	end := func(key, name string, tables []int, column int) {
		if t := g.keyType(tables); t.Kind != abi.Null {
			p.add(field{source: keys.pick(key, key+"Key"), name: name, typ: g.typeOf(t, name, output)}, rowCell(column), column, name+"Key")
		}
		if slices.Min(tables) != slices.Max(tables) { // the key alone would not say which node it is
			tableName := &goType{plain: &plain{name: "string", accessor: name + "Table"}}
			p.add(field{source: keys.pick(key + "Table"), name: name + "Table", typ: tableName}, jen.Id("c"), abi.SubgraphRel)
		}
	}
	end("source", "Source", from, abi.SubgraphSource)
	end("target", "Target", to, abi.SubgraphTarget)
	p.item.fields = slices.Concat(p.item.fields[others:], p.item.fields[:others])
	p.cells = slices.Concat(p.cells[others:], p.cells[:others])
	p.columns = slices.Concat(p.columns[others:], p.columns[:others])
}

// keyType returns the type of the key of a node that is in one of some tables. In a table without a key, the
// property id stands in for it, or else null.
func (g *generator) keyType(tables []int) abi.Type {
	var t abi.Type
	for _, i := range tables {
		table := g.Schema.Nodes[i]
		column := table.Key
		if column == abi.NoKey {
			column = table.Columns.Index("id")
			t.Nullable = t.Nullable || column < 0 || table.Columns[column].Type.Nullable
		}
		if column < 0 {
			continue
		}
		key := table.Columns[column].Type
		switch kind := key.Kind; {
		case kind == abi.Null:
		case kind == abi.List || kind == abi.Map:
			t.Kind = abi.Any
		case t.Kind == abi.Null || t.Kind == kind:
			t.Kind, t.UUID = kind, key.UUID && (t.UUID || t.Kind == abi.Null)
		case t.Kind.Wide() == kind.Wide():
			t.Kind = kind.Wide()
		default:
			t.Kind, t.UUID = abi.Any, false
		}
	}
	return t
}

func (g *generator) writeSubgraph(f *jen.File, q *query) {
	name, added := q.name+"Graph", q.Descriptor.Subgraph
	nodes := g.parts(q, abi.SubgraphNode, g.nodes, added.NodeColumns, abi.SubgraphAdded)
	edges := g.parts(q, abi.SubgraphRel, g.rels, added.RelColumns, abi.SubgraphAdded+len(added.NodeColumns))
	all := slices.Concat(nodes, edges)
	q.parts = all

	fields := make([]field, len(all))
	for i, p := range all {
		fields[i] = p.slice
	}
	declareStruct(f, name, fmt.Sprintf("%s is the subgraph of %s, a slice a table, each in no set order.", name, q.name), fields)
	for _, p := range all {
		declareStruct(f, p.item.name, p.item.doc, p.item.fields)
	}

	q.method(f, "", q.doc()).Params(q.result(), jen.Error()).BlockFunc(func(body *jen.Group) {
		body.Add(g.call(q, jen.Return(jen.Id(name).Values(), jen.Err())))
		body.Var().Id("sub").Id(name)
		if len(all) > 0 {
			body.Id("collect"+name).Call(jen.Op("&").Id("sub"), jen.Id("result"), jen.Lit(0), rowCount())
		}
		body.Return(jen.Id("sub"), jen.Nil())
	})
	f.Line()
	if len(q.params) > 0 {
		g.writeSubgraphBatch(f, q, fields)
		g.writeBatchCall(f, q)
	}
	if len(all) > 0 {
		row := jen.Id("row")
		f.Func().Id("collect"+name).
			Params(jen.Id("sub").Op("*").Id(name), jen.Id("result").Op("*").Add(rt("Result")), jen.List(jen.Id("from"), jen.Id("to")).Int()).
			BlockFunc(func(body *jen.Group) {
				makeRoom(body, "nodes", abi.SubgraphNode, len(g.nodes), nodes)
				makeRoom(body, "edges", abi.SubgraphRel, len(g.rels), edges)
				body.For(row.Clone().Op(":=").Id("from"), row.Clone().Op("<").Id("to"), row.Clone().Op("++")).
					Block(g.collect(abi.SubgraphNode, nodes), g.collect(abi.SubgraphRel, edges))
			})
		f.Line()
	}
}

// makeRoom grows the slices of one sort of element.
func makeRoom(body *jen.Group, counts string, elements, tables int, parts []*part) {
	if len(parts) == 0 {
		return
	}
	body.Var().Id(counts).Index(jen.Lit(tables)).Int()
	body.Id("result").Dot("CountByTable").Call(jen.Lit(elements), jen.Id("from"), jen.Id("to"), jen.Id(counts).Index(jen.Empty(), jen.Empty()))
	for _, p := range parts {
		slice := jen.Id("sub").Dot(p.slice.name)
		body.Add(slice.Clone().Op("=").Qual("slices", "Grow").Call(slice, jen.Id(counts).Index(jen.Lit(p.table))))
	}
}

// collect returns the statement that appends a row's element, if it is in the given column, to its table's slice.
func (g *generator) collect(elements int, parts []*part) *jen.Statement {
	if len(parts) == 0 {
		return jen.Null()
	}
	appendTo := func(p *part) *jen.Statement {
		item := literal(p.item.name, p.item.fields, func(i int) *jen.Statement { return g.read(p.item.fields[i].typ, p.cells[i]) })
		return jen.Id("sub").Dot(p.slice.name).Op("=").Append(jen.Id("sub").Dot(p.slice.name), item)
	}
	var body *jen.Statement
	if len(parts) == 1 {
		body = appendTo(parts[0])
	} else {
		body = jen.Switch(jen.Id("c").Dot("Table").Call()).BlockFunc(func(cases *jen.Group) {
			for _, p := range parts {
				cases.Case(jen.Lit(p.table)).Block(appendTo(p))
			}
		})
	}
	return jen.If(jen.Id("c").Op(":=").Add(rowCell(elements)), jen.Op("!").Id("c").Dot("IsNull").Call()).Block(body)
}

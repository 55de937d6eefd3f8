package gobind

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// nameTables makes a record for each table. Their names come before those of any map.
func (g *generator) nameTables() {
	for _, table := range g.Schema.Nodes {
		r := &record{name: g.globals.pick(exported(table.Name), exported(table.Name)+"Node"), table: table.Name}
		r.doc = fmt.Sprintf("%s is a node of the table %s.", r.name, printable(table.Name))
		g.nodes = append(g.nodes, r)
	}
	for _, table := range g.Schema.Rels {
		r := &record{name: g.globals.pick(exported(table.Name), exported(table.Name)+"Rel"), table: table.Name}
		r.doc = fmt.Sprintf("%s holds the properties of a relationship of the table %s.", r.name, printable(table.Name))
		g.rels = append(g.rels, r)
	}
	g.records = slices.Concat(g.nodes, g.rels)
	for i, r := range g.nodes {
		r.fields = g.fieldsOf(g.Schema.Nodes[i].Columns, r.name, input)
	}
	for i, r := range g.rels {
		r.fields = g.fieldsOf(g.Schema.Rels[i].Columns, r.name, input)
	}
}

// slice is one field of Tables: the rows of a node table, or of one pair of a relationship table.
type slice struct {
	name string
	row  *record
	// tables is the name of the table and, for relationships, those of the endpoints' tables.
	tables []string
	// ends is the number of endpoints at the start of row.fields.
	ends int
}

// part returns the call on a runtime.Builder that makes the slice's part.
func (s slice) part() *jen.Statement {
	if s.ends == 0 {
		return jen.Id("Nodes").Call(jen.Lit(s.tables[0]))
	}
	return jen.Id("Relationships").Call(jen.Lit(s.tables[0]), jen.Lit(s.tables[1]), jen.Lit(s.tables[2]))
}

func (g *generator) slices() []slice {
	var all []slice
	names := newNameSet()
	for i, r := range g.nodes {
		all = append(all, slice{name: names.pick(r.name), row: r, tables: []string{g.Schema.Nodes[i].Name}})
	}
	for i, table := range g.Schema.Rels {
		for _, pair := range table.Pairs {
			name := g.rels[i].name
			if len(table.Pairs) > 1 {
				name = g.nodes[pair.From].name + name + g.nodes[pair.To].name
			}
			from, to := g.Schema.Nodes[pair.From].Name, g.Schema.Nodes[pair.To].Name
			all = append(all, slice{
				name: names.pick(name), row: g.edgeRecord(name, i, pair), ends: 2,
				tables: []string{table.Name, from, to},
			})
		}
	}
	return all
}

// rowIndex is the type of an endpoint in a table without a key.
var rowIndex = &plain{name: "int", constructor: "IntValue"}

// edgeRecord makes the struct for the rows of one pair: two endpoints, then the table's properties.
func (g *generator) edgeRecord(name string, table int, pair abi.Pair) *record {
	properties := g.rels[table].fields
	names, keys := newNameSet(), newNameSet()
	for _, property := range properties {
		names.pick(property.name)
		keys.pick(property.source)
	}
	end := func(key, name string, nodes int) (field, string) {
		f := field{source: keys.pick(key, key+"Key"), name: names.pick(name, name+"Key"), typ: g.nodeKeyType(nodes)}
		if key := g.Schema.Nodes[nodes].Key; key != abi.NoKey {
			return f, fmt.Sprintf("%s refers to %s.%s", f.name, g.nodes[nodes].name, g.nodes[nodes].fields[key].name)
		}
		return f, fmt.Sprintf("%s is an index into Tables.%s", f.name, g.nodes[nodes].name)
	}
	source, sourceDoc := end("source", "Source", pair.From)
	target, targetDoc := end("target", "Target", pair.To)
	r := &record{name: g.globals.pick(name + "Edge"), fields: append([]field{source, target}, properties...)}
	r.doc = fmt.Sprintf("%s is a relationship of the table %s, to load.\n%s, and %s.",
		r.name, printable(g.Schema.Rels[table].Name), sourceDoc, targetDoc)
	g.records = append(g.records, r)
	return r
}

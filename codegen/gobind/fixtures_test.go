package gobind_test

import (
	"slices"

	"github.com/gfqlc/gfqlc/codegen/gobind"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var (
	integer = abi.Of(abi.Int64)
	text    = abi.Of(abi.String)
)

func field(name string, t abi.Type) abi.Field { return abi.Field{Name: name, Type: t} }

func element(kind abi.Kind, tables ...int) abi.Type { return abi.Type{Kind: kind, Tables: tables} }

func mapOf(fields ...abi.Field) abi.Type { return abi.Type{Kind: abi.Map, Fields: fields} }

func query(name, doc string, one bool, params, columns []abi.Field, bindings ...abi.Binding) gobind.Query {
	return gobind.Query{File: "queries.gfql", Line: 1, Doc: doc, One: one, NoBatch: "the test gives it none", PTX: "// The fake driver ignores this.\n", Descriptor: &abi.Descriptor{
		Version: abi.Version, Name: name, Entry: name, Params: params, Columns: columns, Bindings: bindings,
	}}
}

// batched gives a query a batch kernel.
func batched(q gobind.Query) gobind.Query {
	d := *q.Descriptor
	d.Batch, d.Entry, d.Params, d.Columns = true, d.Entry+"Batch", nil, append(slices.Clone(d.Columns), field("set", integer))
	for _, param := range q.Descriptor.Params {
		d.Params = append(d.Params, field(param.Name, abi.ListOf(param.Type)))
	}
	d.Faults = []abi.Fault{{Kind: abi.FaultOverflow, Message: "too large"}}
	q.Batch = &gobind.Batch{Descriptor: &d, PTX: q.PTX}
	return q
}

// subgraph returns a query whose elements come from the given tables.
func subgraph(name string, nodes, rels []int, added abi.Subgraph, params ...abi.Field) gobind.Query {
	key := abi.Of(abi.Any).OrNull()
	columns := []abi.Field{
		field("node", element(abi.Node, nodes...).OrNull()), field("rel", element(abi.Rel, rels...).OrNull()), field("src", key), field("dst", key),
	}
	for _, column := range slices.Concat(added.NodeColumns, added.RelColumns) {
		columns = append(columns, field(column.Name, column.Type.OrNull()))
	}
	q := query(name, "", false, params, columns)
	q.Descriptor.Subgraph = &added
	return q
}

// stamped ties the descriptors of a package to its schema.
func stamped(p gobind.Package) gobind.Package {
	for _, q := range p.Queries {
		if q.Descriptor.Schema = p.Schema.Digest(); q.Batch != nil {
			q.Batch.Descriptor.Schema = q.Descriptor.Schema
		}
	}
	return p
}

// library is an ordinary package that uses every type.
func library() gobind.Package {
	everything := []abi.Field{
		field("flag", abi.Of(abi.Bool)), field("tiny", abi.Of(abi.Int8).OrNull()), field("ratio", abi.Of(abi.Float)),
		field("exact", abi.Of(abi.Double)), field("at", abi.Of(abi.Timestamp)), field("span", abi.Of(abi.Interval).OrNull()),
		field("grid", abi.ListOf(abi.ListOf(abi.Of(abi.Int32).OrNull()))), field("anything", abi.Of(abi.Any).OrNull()),
		field("mixed", abi.ListOf(abi.Of(abi.Any).OrNull())), field("extras", abi.Of(abi.Map).OrNull()),
		field("point", mapOf(field("label", text.OrNull()), field("x", integer))),
		field("decimal", abi.Of(abi.Decimal)), field("uuid", abi.Type{Kind: abi.String, Details: abi.Details{UUID: true}}), field("bytes", abi.Of(abi.Blob).OrNull()),
		field("hash", abi.Of(abi.Uint64)), field("zoned", abi.Of(abi.DateTime)), field("opens", abi.ListOf(abi.Of(abi.LocalTime))),
		field("stock", abi.Type{Kind: abi.Map, Elem: new(abi.Of(abi.Uint8).OrNull())}),
	}
	return stamped(gobind.Package{
		Name: "library",
		Schema: &abi.Schema{
			Nodes: []abi.NodeTable{
				{Name: "Author", Labels: []string{"Author"}, Columns: abi.Columns{
					field("id", integer), field("name", text), field("born", abi.Of(abi.Date).OrNull()),
				}},
				{Name: "Book", Labels: []string{"Book"}, Columns: abi.Columns{field("isbn", text), field("tags", abi.ListOf(text).OrNull())}},
				{Name: "Shelf", Labels: []string{"Shelf"}, Key: abi.NoKey},
			},
			Rels: []abi.RelTable{
				{Name: "WROTE", Pairs: []abi.Pair{{From: 0, To: 1}}, Columns: abi.Columns{field("year", abi.Of(abi.Int16))}},
				{Name: "IS_NEAR", Pairs: []abi.Pair{{From: 1, To: 1}, {From: 1, To: 2}}},
			},
			Copies: []abi.Copy{{Table: "Author", File: "authors.csv"}, {Table: "Book", File: "books.csv"}},
		},
		Queries: []gobind.Query{
			batched(query("Titles", "Titles lists an author's books.\n\nThe newest come first.", false,
				[]abi.Field{field("authorId", integer), field("limit", integer)},
				[]abi.Field{field("b.isbn", text), field("year", abi.Of(abi.Int16).OrNull()), field("tags", abi.ListOf(text).OrNull())})),
			batched(query("Sales", "", true, []abi.Field{field("id", integer)}, []abi.Field{field("count", integer)})),
			query("CountAuthors", "", true, nil, []abi.Field{field("count(*)", integer)}, abi.Binding{Kind: abi.NodeCount}),
			batched(query("Echo", "Returns its parameters.", true, everything, everything)),
			query("Walk", "", true, []abi.Field{field("from", element(abi.Node, 0))}, []abi.Field{
				field("a", element(abi.Node, 0).OrNull()), field("w", abi.ListOf(element(abi.Rel, 0))),
				field("n", element(abi.Node, 0, 1)), field("p", abi.Of(abi.Path)),
			}),
			query("Grids", "", false, []abi.Field{field("rows", integer)},
				[]abi.Field{field("grid", abi.ListOf(abi.ListOf(integer.OrNull()).OrNull()))}),
			query("Prices", "", false, nil, []abi.Field{field("year", abi.Of(abi.Int16)), field("close", abi.Of(abi.Float).OrNull())}),
			subgraph("Near", []int{0, 1}, nil, abi.Subgraph{}, field("authors", integer)),
			subgraph("Around", []int{0, 1, 2}, []int{0, 1}, abi.Subgraph{
				NodeColumns: []abi.Field{field("name", abi.Of(abi.Bool))}, RelColumns: []abi.Field{field("hop", integer.OrNull())},
			}),
		},
	})
}

// awkward has names that are keywords, clash, are not ASCII, or try to be code.
func awkward() gobind.Package {
	const hostile = "x`\"}\n*/ func init() { panic(1) } /*\r\uFEFF\x00"
	var fields []abi.Field
	for _, name := range []string{"type", "first_name", "firstName", "FirstName2", "名前", "größe", "1st", "", "-", "a,b", "source", hostile} {
		fields = append(fields, field(name, integer))
	}
	nodes := []abi.NodeTable{{Name: hostile, Columns: fields}}
	for _, name := range []string{"Graph", "graph", "func", "RangeRow", ""} {
		nodes = append(nodes, abi.NodeTable{Name: name, Key: abi.NoKey})
	}
	nodes[2].Columns = abi.Columns{{Name: "line", Type: integer, Serial: true}}
	return gobind.Package{
		Name:   "awkward",
		Schema: &abi.Schema{Nodes: nodes, Rels: []abi.RelTable{{Name: "FUNC", Pairs: []abi.Pair{{From: 0, To: 1}}, Columns: fields[9:11]}}},
		Queries: []gobind.Query{
			query("range", hostile+"\n+build ignore\n//go:generate false", false, fields[:3],
				[]abi.Field{field("row", mapOf(field(hostile, abi.Of(abi.Null)))), field("row", element(abi.Node, 1))}),
			query("../名前", "", true, nil, nil),
			subgraph("Graph", []int{1}, []int{0}, abi.Subgraph{RelColumns: []abi.Field{field("Source", mapOf(field("x", integer)))}}),
			subgraph("nothing", nil, nil, abi.Subgraph{}, fields[0]),
		},
	}
}

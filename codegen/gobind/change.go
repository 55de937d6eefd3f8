package gobind

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// changeNames are picked after the names of tables and queries, which keep theirs.
type changeNames struct{ open, save, apply, changes, keys, live, newLive string }

// writeChanges writes what saves, opens and changes a graph.
func (g *generator) writeChanges(f *jen.File, all []slice, queries []*query) {
	n := changeNames{
		open: g.globals.pick("Open", "OpenGraph"), save: g.methods.pick("Save", "SaveGraph"), apply: g.methods.pick("Apply", "ApplyChanges"),
		changes: g.globals.pick("Changes", "GraphChanges"), keys: g.globals.pick("Keys", "GraphKeys"), live: g.globals.pick("Live", "LiveGraph"),
	}
	n.newLive = g.globals.pick("New" + n.live)
	options, path := jen.Id("options").Op("...").Add(rt("BuildOption")), jen.Id("path").String()
	graph := func(call jen.Code) []jen.Code {
		return []jen.Code{jen.List(jen.Id("graph"), jen.Err()).Op(":=").Add(call), returnOnError(jen.Nil()), jen.Return(wrapGraph(), jen.Nil())}
	}
	f.Add(comment(n.open+" opens a graph that "+n.save+" wrote. The schema may have gained tables and nullable columns since.")).
		Func().Id(n.open).Params(contextParam(), jen.Id("device").Op("*").Add(rt("Device")), path, options).Params(jen.Op("*").Id("Graph"), jen.Error()).
		Block(graph(rt("OpenGraph").Call(jen.Id("ctx"), jen.Id("device"), jen.Id("path"), jen.Id("graphSchema"), jen.Id("options").Op("...")))...)
	f.Line()
	f.Add(comment(n.save+" writes the graph to one file. If it fails, a file that was at the path is still whole.")).
		Func().Params(receiver()).Id(n.save).Params(contextParam(), path).Error().
		Block(jen.Return(jen.Id("g").Dot("graph").Dot("Save").Call(jen.Id("ctx"), jen.Id("path"))))
	f.Line()
	f.Add(comment(n.apply+" returns a new graph with some changes, which last only once it is saved.\nThis graph stays as it is until it is closed.")).
		Func().Params(receiver()).Id(n.apply).Params(contextParam(), jen.Id("changes").Id(n.changes), options).Params(jen.Op("*").Id("Graph"), jen.Error()).
		Block(graph(applyTo(jen.Id("g").Dot("graph")))...)
	f.Line()
	writeLive(f, n, options)
	f.Add(comment(n.changes+" says what to delete from a graph, and what to put into it after that.")).Type().Id(n.changes).Struct(
		comment("Put has nodes, which replace those with their keys, and relationships, which are added.").Id("Put").Id("Tables"),
		comment("Delete has keys. A node takes its relationships along.").Id("Delete").Id(n.keys),
		comment("DeleteSelected has calls of queries, all of whose nodes and relationships are deleted.").Id("DeleteSelected").Index().Add(rt("Selection")),
	)
	f.Line()
	g.writeKeys(f, n, all)
	for _, q := range queries {
		g.writeSelect(f, q)
	}
}

func wrapGraph() jen.Code { return jen.Op("&").Id("Graph").Values(jen.Id("graph").Op(":").Id("graph")) }

// applyTo calls Apply of a runtime.Graph or a runtime.Live.
func applyTo(target *jen.Statement) jen.Code {
	change := target.Clone().Dot("NewChange").Call(jen.Id("options").Op("..."))
	return target.Clone().Dot("Apply").Call(jen.Id("ctx"), jen.Id("changes").Dot("fill").Call(change))
}

func writeLive(f *jen.File, n changeNames, options jen.Code) {
	method := func(name, doc string, params ...jen.Code) *jen.Statement {
		f.Line()
		return f.Add(comment(name + " " + doc)).Func().Params(jen.Id("l").Op("*").Id(n.live)).Id(name).Params(params...).Error()
	}
	f.Add(comment(n.live + " holds the current version of a graph that changes. It is safe for concurrent use; see runtime.Live.")).
		Type().Id(n.live).Struct(jen.Id("live").Op("*").Add(rt("Live")))
	f.Line()
	f.Add(comment(n.newLive + " takes over a graph as the first version.")).Func().Id(n.newLive).Params(receiver()).Op("*").Id(n.live).
		Block(jen.Return(jen.Op("&").Id(n.live).Values(jen.Id("live").Op(":").Add(rt("NewLive")).Call(jen.Id("g").Dot("graph")))))
	read := jen.Func().Params(jen.Id("graph").Op("*").Add(rt("Graph"))).Error().Block(jen.Return(jen.Id("read").Call(wrapGraph())))
	method("View", "calls read with the current version, which stays open until that returns.", jen.Id("read").Func().Params(jen.Op("*").Id("Graph")).Error()).
		Block(jen.Return(jen.Id("l").Dot("live").Dot("View").Call(read)))
	method("Apply", "makes changes, together with those of concurrent calls, and returns once every later View sees them.",
		contextParam(), jen.Id("changes").Id(n.changes), options).Block(jen.Return(applyTo(jen.Id("l").Dot("live"))))
	method("Close", "releases the graph once its views have ended. It saves nothing.").Block(jen.Return(jen.Id("l").Dot("live").Dot("Close").Call()))
	f.Line()
}

// writeKeys writes the keys of each slice of Tables, and the method that turns changes into a runtime.Change.
func (g *generator) writeKeys(f *jen.File, n changeNames, all []slice) {
	var fields, fills, adds []jen.Code
	change := func() *jen.Statement { return jen.Id("change") }
	for t, s := range all {
		keys, put := jen.Id("c").Dot("Delete").Dot(s.name), jen.Id("c").Dot("Put").Dot(s.name)
		var typ *goType
		var fill jen.Code
		if s.ends == 0 {
			typ = g.nodeKeyType(t)
			write := jen.Func().Params(jen.Id("key").Add(typ.code())).Add(rt("Value")).Block(jen.Return(g.write(typ, jen.Id("key"))))
			fill = helper("DeleteNodes").Call(change(), jen.Lit(s.tables[0]), keys, write)
		} else {
			r := &record{name: g.globals.pick(s.name + "Key"), fields: s.row.fields[:s.ends]}
			r.doc = fmt.Sprintf("%s stands for all relationships of the table %s from one node to another.", r.name, printable(s.tables[0]))
			g.records, typ = append(g.records, r), &goType{record: r}
			end := func(i int) jen.Code { return g.write(r.fields[i].typ, jen.Id("key").Dot(r.fields[i].name)) }
			write := jen.Func().Params(jen.Id("key").Add(typ.code())).Params(jen.List(jen.Id("source"), jen.Id("target")).Add(rt("Value"))).
				Block(jen.Return(end(0), end(1)))
			fill = helper("DeleteRelationships").Call(change(), jen.Lit(s.tables[0]), jen.Lit(s.tables[1]), jen.Lit(s.tables[2]), keys, write)
		}
		fields, fills = append(fields, jen.Id(s.name).Index().Add(typ.code())), append(fills, fill)
		adds = append(adds, jen.If(jen.Len(put).Op(">").Lit(0)).Block(jen.Id("add"+s.name).Call(change().Dot("Put").Op(".").Add(s.part()), put)))
	}
	f.Add(comment(n.keys + " names nodes and relationships. A node without a key goes by its row. Keys that the graph lacks are ignored.")).
		Type().Id(n.keys).Struct(fields...)
	f.Line()
	selected := change().Dot("DeleteSelected").Call(jen.Id("c").Dot("DeleteSelected").Op("..."))
	f.Func().Params(jen.Id("c").Op("*").Id(n.changes)).Id("fill").Params(change().Op("*").Add(rt("Change"))).Op("*").Add(rt("Change")).
		Block(slices.Concat(fills, []jen.Code{selected}, adds, []jen.Code{jen.Return(change())})...)
	f.Line()
}

func (g *generator) nodeKeyType(table int) *goType {
	if key := g.Schema.Nodes[table].Key; key != abi.NoKey {
		return g.nodes[table].fields[key].typ.notNull()
	}
	return &goType{plain: rowIndex}
}

// writeSelect writes the selection of a query that returns only nodes and relationships.
func (g *generator) writeSelect(f *jen.File, q *query) {
	if q.Descriptor.Subgraph != nil || slices.ContainsFunc(q.Descriptor.Columns, func(c abi.Field) bool { return !isElements(c.Type) }) {
		return
	}
	name, fields := g.globals.pick("Select"+q.name), []jen.Code{jen.Id("Query").Op(":").Id(q.name + "Query")}
	if len(q.params) > 0 {
		fields = append(fields, jen.Id("Args").Op(":").Index().Add(rt("Value")).ValuesFunc(func(args *jen.Group) {
			for _, param := range q.params {
				args.Add(g.write(param.typ, jen.Id("p").Dot(param.name)))
			}
		}))
	}
	f.Add(comment(fmt.Sprintf("%s stands for all that %s returns, for a change to delete.", name, q.name))).
		Func().Id(name).Params(q.methodParams()[1:]...).Add(rt("Selection")).Block(jen.Return(rt("Selection").Values(fields...)))
	f.Line()
}

func isElements(t abi.Type) bool {
	return t.Kind == abi.Node || t.Kind == abi.Rel || t.Kind == abi.Path || t.Kind == abi.List && t.Elem != nil && isElements(*t.Elem)
}

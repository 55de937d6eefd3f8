package gobind

import (
	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/internal/copyoption"
)

func (g *generator) writeGraph(f *jen.File, queries []*query) {
	all := g.slices()
	f.Comment("//go:embed " + schemaFile).Line().Var().Id("graphSchema").String()
	f.Line()
	f.Add(comment("Graph is a graph on a device, with a method for each query. It is safe for concurrent use.")).
		Type().Id("Graph").Struct(jen.Id("graph").Op("*").Add(rt("Graph")))
	f.Line()
	if len(g.Schema.Copies) > 0 {
		load := jen.Qual(loadPath, "Files").Call(jen.Id("ctx"), jen.Id("b"), jen.Id("dir"))
		writeConstructor(f, "Load", "Load builds a graph from the files that the COPY statements name, relative to dir.",
			jen.Id("dir").String(), fillOrFail(load))
	}
	for i := range g.Schema.Copies {
		// Other formats are large, so only the programs that read them link them.
		if format := copyoption.Linked(&g.Schema.Copies[i]); format != "" && (format != copyoption.Arrow || !g.Arrow) {
			f.Anon(loadPath + "/" + format)
		}
	}
	if g.Arrow {
		writeFromArrow(f, all)
	}
	var adds []jen.Code
	for _, s := range all {
		adds = append(adds, jen.Id("add"+s.name).Call(jen.Id("b").Op(".").Add(s.part()), jen.Id("tables").Dot(s.name)))
	}
	writeConstructor(f, "New", "New builds a graph from rows in memory, and keeps no reference to them.",
		jen.Id("tables").Id("Tables"), adds...)
	f.Add(comment("Close releases the graph once its running queries have ended.")).
		Func().Params(receiver()).Id("Close").Params().Error().Block(jen.Return(jen.Id("g").Dot("graph").Dot("Close").Call()))
	f.Line()
	untyped := g.methods.pick("Runtime", "RuntimeGraph")
	f.Add(comment(untyped + " returns the same graph, for queries that are compiled at run time.")).
		Func().Params(receiver()).Id(untyped).Params().Op("*").Add(rt("Graph")).Block(jen.Return(jen.Id("g").Dot("graph")))
	f.Line()
	f.Add(comment("Tables holds the rows of a graph, for New.")).Type().Id("Tables").StructFunc(func(fields *jen.Group) {
		for _, s := range all {
			fields.Id(s.name).Index().Add((&goType{record: s.row}).code())
		}
	})
	f.Line()
	for _, s := range all {
		g.writeAdd(f, s)
	}
	g.writeChanges(f, all, queries)
}

func fillOrFail(call jen.Code) jen.Code {
	return jen.If(jen.Err().Op(":=").Add(call), jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Nil(), jen.Err()))
}

func writeFromArrow(f *jen.File, all []slice) {
	inputs := jen.Id("inputs").Op(":=").Index().Qual(arrowPath, "Table").CustomFunc(lines, func(items *jen.Group) {
		for _, s := range all {
			items.ValuesFunc(func(fields *jen.Group) {
				for i, name := range s.tables {
					fields.Id([]string{"Name", "From", "To"}[i]).Op(":").Lit(name)
				}
				fields.Id("Records").Op(":").Id("tables").Dot(s.name)
			})
		}
	})
	writeConstructor(f, "FromArrow", "FromArrow builds a graph from Arrow records, and keeps no reference to them.",
		jen.Id("tables").Id("ArrowTables"), inputs,
		fillOrFail(jen.Qual(arrowPath, "Load").Call(jen.Id("ctx"), jen.Id("b"), jen.Id("inputs").Op("..."))))
	f.Add(comment("ArrowTables holds the rows of a graph, for FromArrow. Columns are matched as those of a file are.")).
		Type().Id("ArrowTables").StructFunc(func(fields *jen.Group) {
		for _, s := range all {
			fields.Id(s.name).Qual(arrayPath, "RecordReader")
		}
	})
	f.Line()
}

func receiver() *jen.Statement { return jen.Id("g").Op("*").Id("Graph") }

func contextParam() *jen.Statement { return jen.Id("ctx").Qual("context", "Context") }

// writeConstructor writes a function that has fill put rows into the builder b.
func writeConstructor(f *jen.File, name, doc string, param jen.Code, fill ...jen.Code) {
	f.Add(comment(doc)).Func().Id(name).
		Params(contextParam(), jen.Id("device").Op("*").Add(rt("Device")), param, jen.Id("options").Op("...").Add(rt("BuildOption"))).
		Params(jen.Op("*").Id("Graph"), jen.Error()).
		BlockFunc(func(body *jen.Group) {
			body.List(jen.Id("b"), jen.Err()).Op(":=").Add(rt("NewBuilder")).Call(jen.Id("graphSchema"), jen.Id("options").Op("..."))
			body.Add(returnOnError(jen.Nil()))
			for _, statement := range fill {
				body.Add(statement)
			}
			body.List(jen.Id("graph"), jen.Err()).Op(":=").Id("b").Dot("Build").Call(jen.Id("ctx"), jen.Id("device"))
			body.Add(returnOnError(jen.Nil()))
			body.Return(wrapGraph(), jen.Nil())
		})
	f.Line()
}

// writeAdd writes the function that appends a slice to its part.
func (g *generator) writeAdd(f *jen.File, s slice) {
	part := func(method string, args ...jen.Code) *jen.Statement { return jen.Id("part").Dot(method).Call(args...) }
	f.Func().Id("add"+s.name).Params(jen.Id("part").Op("*").Add(rt("Part")), jen.Id("rows").Index().Id(s.row.name)).
		Block(jen.Id("part").Dot("AppendRows").CustomFunc(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, func(args *jen.Group) {
			args.Len(jen.Id("rows"))
			for i, field := range s.row.fields {
				column := part("Column", jen.Lit(field.source))
				if i < s.ends {
					column = part([]string{"Source", "Target"}[i])
				}
				cell := g.write(field.typ, jen.Id("rows").Index(jen.Id("i")).Dot(field.name))
				args.Add(column).Dot("From").Call(closure(jen.Id("i").Int(), rt("Value"), cell))
			}
		}))
	f.Line()
}

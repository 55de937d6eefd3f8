package gobind

import (
	"fmt"

	"github.com/dave/jennifer/jen"
)

// writeSubgraphColumns writes the columnar form of a subgraph. It must follow all queries, so that its names give way
// to every name that comes from the sources.
func (g *generator) writeSubgraphColumns(f *jen.File, q *query) {
	method, name := g.methods.pick(q.name+"Columns", q.name+"GraphColumns"), g.globals.pick(q.name+"Columns", q.name+"GraphColumns")
	tables := make([]field, len(q.parts))
	for i, p := range q.parts {
		r := &record{name: g.globals.pick(p.item.name + "Columns"), fields: sliceFields(p.item.fields)}
		tables[i] = field{source: p.slice.source, name: p.slice.name, typ: &goType{record: r}}
	}
	declareStruct(f, name, fmt.Sprintf("%s is the subgraph of %s, a struct of columns a table.", name, q.name), tables)
	for i, p := range q.parts {
		r := tables[i].typ.record
		declareStruct(f, r.name, fmt.Sprintf("%s has a slice for each field of %s, all in one order.", r.name, p.item.name), r.fields)
	}

	f.Add(comment(fmt.Sprintf("%s is %s by columns.", method, q.name))).
		Func().Params(receiver()).Id(method).Params(q.methodParams()...).Params(jen.Id(name), jen.Error()).
		BlockFunc(func(body *jen.Group) {
			body.Add(g.call(q, jen.Return(jen.Id(name).Values(), jen.Err())))
			body.Var().Id("sub").Id(name)
			g.fillColumns(body, q)
			body.Return(jen.Id("sub"), jen.Nil())
		})
	f.Line()
}

// fillColumns writes the statements that fill sub from result.
func (g *generator) fillColumns(body *jen.Group, q *query) {
	var jobs []jen.Code
	for elements, views := range []string{"nodes", "edges"} { // by their columns in a subgraph's rows
		before, position := len(jobs), 0
		for _, p := range q.parts {
			if p.elements == elements {
				jobs = append(jobs, g.columnJobs(p, jen.Op("&").Id(views).Index(jen.Lit(position)))...)
				position++
			}
		}
		if len(jobs) > before {
			body.Id(views).Op(":=").Id("result").Dot("ByTable").Call(jen.Lit(elements))
		}
	}
	if len(jobs) > 0 {
		body.Add(helper("Fill")).Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, jobs...)
	}
}

// columnJobs returns a job for each column of a table that is copied whole, and one for all the others: reading
// strings changes the view.
func (g *generator) columnJobs(p *part, view *jen.Statement) (jobs []jen.Code) {
	job := func(statements ...jen.Code) {
		read := jen.Func().Params(jen.Id("result").Op("*").Add(rt("Result"))).Block(statements...)
		jobs = append(jobs, helper("Job").Values(jen.Id("View").Op(":").Add(view), jen.Id("Read").Op(":").Add(read)))
	}
	var decoded []jen.Code
	for i, f := range p.item.fields {
		assign := jen.Id("sub").Dot(p.slice.name).Dot(f.name).Op("=").Add(g.readColumn(f.typ, p.columns[i]))
		if f.typ.copiedWhole() {
			job(assign)
		} else {
			decoded = append(decoded, assign)
		}
	}
	if len(decoded) > 0 {
		job(decoded...)
	}
	return jobs
}

package gobind

import "github.com/dave/jennifer/jen"

// writeQuerier declares the interface for mocks. It leaves out a query's other forms, so that a mock stays short.
func writeQuerier(f *jen.File, queries []*query) {
	f.Add(comment("Querier has the main method of each query, so that a test can put a mock in the place of a Graph.")).
		Type().Id("Querier").InterfaceFunc(func(methods *jen.Group) {
		for _, q := range queries {
			methods.Id(q.name).Params(q.methodParams()...).Params(q.result(), jen.Error())
		}
	})
	f.Line()
	f.Var().Id("_").Id("Querier").Op("=").Parens(jen.Op("*").Id("Graph")).Parens(jen.Nil())
	f.Line()
}

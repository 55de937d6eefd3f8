package gobind

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Batch is a query's kernel for many sets of parameters.
type Batch struct {
	Descriptor *abi.Descriptor
	PTX        string
}

// writeBatchCall writes the kernel's variables, and the method that the forms of a batch start with.
func (g *generator) writeBatchCall(f *jen.File, q *query) {
	callee := q.name + "Query"
	if q.Batch != nil {
		kernel := g.embedKernel(f, batchPrefix+q.stem, q.Batch.Descriptor, q.Batch.PTX, "batchDescriptorOf"+q.name, "batchKernelOf"+q.name)
		callee = "batchOf" + q.name
		f.Var().Id(callee).Op("=").Add(q.newQuery(kernel))
		f.Line()
	}
	fill := jen.Func().Params(jen.Id("args").Index().Add(rt("BatchArg"))).BlockFunc(func(body *jen.Group) {
		var stores []jen.Code
		for i, param := range q.params {
			arg, value := jen.Id("args").Index(jen.Lit(i)), jen.Id("sets").Index(jen.Id("i")).Dot(param.name)
			if t := param.typ; t.plain == plains[abi.Int64] && !t.nullable {
				ints := "all" + param.name
				body.Id(ints).Op(":=").Add(arg).Dot("Ints").Call()
				stores = append(stores, jen.Id(ints).Index(jen.Id("i")).Op("=").Add(value))
			} else {
				stores = append(stores, arg.Dot("Set").Call(jen.Id("i"), g.write(t, value)))
			}
		}
		body.For(jen.Id("i").Op(":=").Range().Id("sets")).Block(stores...)
	})
	f.Func().Params(receiver()).Id("call"+q.name+"Batch").Params(q.batchParams()...).Params(jen.Op("*").Add(rt("BatchResult")), jen.Error()).Block(
		jen.Return(jen.Id("g").Dot("graph").Dot("CallBatch").Call(jen.Id("ctx"), jen.Id(callee), jen.Len(jen.Id("sets")), fill)),
	)
	f.Line()
}

func (q *query) batchParams() []jen.Code {
	return []jen.Code{contextParam(), jen.Id("sets").Index().Id(q.name + "Params")}
}

// batchMethod starts a method of Graph that takes many sets of the query's parameters.
func (q *query) batchMethod(f *jen.File, suffix, doc string) *jen.Statement {
	if q.Batch == nil {
		doc += "\n\nIt makes one call a set, since the query has no batch kernel:\n" + q.NoBatch + "."
	}
	return f.Add(comment(doc)).Func().Params(receiver()).Id(q.name + suffix).Params(q.batchParams()...)
}

// batchDoc returns the comment of the main batch method, given what it returns for a set, and for one that fails.
func (q *query) batchDoc(each, failed string) string {
	launch := ""
	if q.Batch != nil {
		launch = ", in one launch"
	}
	return fmt.Sprintf("%sBatch is %[1]s for many sets of parameters%s. It returns %s for each set.\n"+
		"If some fail, they have %s, and the error is a *runtime.BatchError.", q.name, launch, each, failed)
}

// openBatch returns the statements that leave the rows of a batch in result, and the error of its sets in err.
// If the whole batch fails, they return the zeros and its error.
func (q *query) openBatch(zeros ...jen.Code) *jen.Statement {
	rows := jen.List(jen.Id("result"), jen.Id("offsets"), jen.Err()).Op(":=").Id("batch").Dot("Rows").Call()
	if q.One {
		rows = jen.List(jen.Id("result"), jen.Err()).Op(":=").Id("batch").Dot("FirstRows").Call()
	}
	return q.startBatch(zeros...).Line().Add(rows)
}

func (q *query) startBatch(zeros ...jen.Code) *jen.Statement {
	return jen.List(jen.Id("batch"), jen.Err()).Op(":=").Id("g").Dot("call"+q.name+"Batch").Call(jen.Id("ctx"), jen.Id("sets")).Line().
		Add(returnOnError(zeros...)).Line().
		Defer().Id("batch").Dot("Close").Call()
}

func (g *generator) writeOneBatch(f *jen.File, q *query) {
	doc := q.batchDoc("the first row", "the zero row") + "\nA set without a row fails with runtime.ErrNoRows."
	q.batchMethod(f, "Batch", doc).Params(jen.Index().Add(q.row()), jen.Error()).Block(
		q.openBatch(jen.Nil()),
		q.readRows(),
		jen.Return(helper("Spread").Call(jen.Id("rows"), jen.Err()), jen.Err()),
	)
	f.Line()

	name := q.name + "Columns"
	declareStruct(f, name, fmt.Sprintf("%s holds the rows of %sBatch, a slice a column.", name, q.name), sliceFields(q.columns))
	columns := literal(name, q.columns, func(i int) *jen.Statement {
		return helper("Spread").Call(g.readColumn(q.columns[i].typ, i), jen.Err())
	})
	doc = fmt.Sprintf("%sBatchColumns is %[1]sBatch by columns, each with an item for each set.", q.name)
	q.batchMethod(f, "BatchColumns", doc).Params(jen.Id(name), jen.Error()).Block(
		q.openBatch(jen.Id(name).Values()),
		jen.Return(columns, jen.Err()),
	)
	f.Line()
}

func (g *generator) writeManyBatch(f *jen.File, q *query) {
	q.batchMethod(f, "Batch", q.batchDoc("the rows", "none")).Params(jen.Index().Index().Add(q.row()), jen.Error()).Block(
		q.openBatch(jen.Nil()),
		q.readRows(),
		jen.Return(helper("Split").Call(jen.Id("rows"), jen.Id("offsets")), jen.Err()),
	)
	f.Line()

	name := q.name + "Columns"
	columns := literal(name, q.columns, func(i int) *jen.Statement { return g.readColumn(q.columns[i].typ, i) })
	doc := fmt.Sprintf("%sBatchColumns is %[1]sBatch by columns. The rows of set i go from offsets[i] up to offsets[i+1].", q.name)
	q.batchMethod(f, "BatchColumns", doc).Params(jen.Id("columns").Id(name), jen.Id("offsets").Index().Int(), jen.Err().Error()).Block(
		q.openBatch(jen.Id(name).Values(), jen.Nil()),
		jen.Return(columns, jen.Id("offsets"), jen.Err()),
	)
	f.Line()
}

// writeSubgraphBatch collects the elements of all sets in one struct, and then cuts each set's slices from that.
func (g *generator) writeSubgraphBatch(f *jen.File, q *query, fields []field) {
	name, subs := q.name+"Graph", jen.Id("subs").Index(jen.Id("i"))
	doc := q.batchDoc("a subgraph", "an empty one")
	q.batchMethod(f, "Batch", doc).Params(jen.Index().Id(name), jen.Error()).BlockFunc(func(body *jen.Group) {
		if len(fields) == 0 {
			body.Add(q.startBatch(jen.Nil()))
			body.List(jen.Id("_"), jen.Id("_"), jen.Err()).Op("=").Id("batch").Dot("Rows").Call()
			body.Return(jen.Make(jen.Index().Id(name), jen.Len(jen.Id("sets"))), jen.Err())
			return
		}
		body.Add(q.openBatch(jen.Nil()))
		body.Id("subs").Op(":=").Make(jen.Index().Id(name), jen.Len(jen.Id("sets")))
		body.Var().List(jen.Id("all"), jen.Id("before")).Id(name)
		body.For(jen.Id("i").Op(":=").Range().Id("subs")).Block(
			jen.Id("collect"+name).Call(jen.Op("&").Id("all"), jen.Id("result"),
				jen.Id("offsets").Index(jen.Id("i")), jen.Id("offsets").Index(jen.Id("i").Op("+").Lit(1))),
			subs.Clone().Op("=").Id("all"),
		)
		body.For(jen.List(jen.Id("i"), jen.Id("after")).Op(":=").Range().Id("subs")).Block(
			subs.Clone().Op("=").Add(literal(name, fields, func(i int) *jen.Statement {
				length := func(of string) jen.Code { return jen.Len(jen.Id(of).Dot(fields[i].name)) }
				return helper("Cut").Call(jen.Id("all").Dot(fields[i].name), length("before"), length("after"))
			})),
			jen.Id("before").Op("=").Id("after"),
		)
		body.Return(jen.Id("subs"), jen.Err())
	})
	f.Line()
}

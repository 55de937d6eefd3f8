package gobind

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"
)

// query is a Query with its Go names. Its types and variables are name with a suffix.
type query struct {
	Query
	name string
	// stem is the name of its embedded files, without their prefixes and suffixes.
	stem            string
	params, columns []field
	// parts has the tables of a subgraph.
	parts []*part
}

// reservedMethods are Close, and the names that go vet ties to another signature.
var reservedMethods = []string{
	"Close", "GobDecode", "GobEncode", "MarshalJSON", "MarshalXML", "ReadByte", "ReadRune",
	"UnmarshalJSON", "UnmarshalXML", "UnreadByte", "UnreadRune", "WriteByte",
}

// nameQueries refuses a clash where tables and fields get a number: a query's name is there to be called, and
// its author is free to change it.
func (g *generator) nameQueries() ([]*query, error) {
	owners := map[string]string{}
	for _, method := range reservedMethods {
		owners["the method "+method] = "Go or gfqlc"
	}
	stems := newNameSet()
	var queries []*query
	for _, source := range g.Queries {
		q := &query{Query: source, name: methodName(source.Descriptor.Name)}
		methods, globals := q.suffixes()
		for _, suffix := range methods {
			claim := "the method " + q.name + suffix
			if owner, taken := owners[claim]; taken {
				return nil, fmt.Errorf("query `%s` needs %s, which %s uses already: rename the query",
					source.Descriptor.Name, claim, owner)
			}
			owners[claim] = fmt.Sprintf("query `%s`", source.Descriptor.Name)
			g.methods.pick(q.name + suffix)
		}
		for _, suffix := range globals {
			g.globals.pick(q.name + suffix) // free, since no suffix ends another and the names differ
		}
		q.stem = stems.pick(fileStem(q.name))
		queries = append(queries, q)
	}
	return queries, nil
}

// suffixes returns what the query's methods, and its types and variables, add to its name. A name is kept for a
// form that the query's columns or parameters rule out, so that a change to them brings no clash.
func (q *query) suffixes() (methods, globals []string) {
	switch {
	case q.Descriptor.Subgraph != nil:
		return []string{"", "Batch"}, []string{"Query", "Params", "Graph"}
	case q.One:
		return []string{"", "Batch", "BatchColumns"}, []string{"Query", "Params", "Row", "Columns"}
	default:
		return []string{"", "Seq", "Columns", "OnDevice", "Batch", "BatchColumns"}, []string{"Query", "Params", "Row", "Columns", "OnDevice"}
	}
}

func (g *generator) writeQuery(f *jen.File, q *query) {
	q.params = g.fieldsOf(q.Descriptor.Params, q.name, input)

	kernel := g.embedKernel(f, queryPrefix+q.stem, q.Descriptor, q.PTX, "descriptorOf"+q.name, "kernelOf"+q.name)
	f.Add(comment(fmt.Sprintf("%sQuery stands for %[1]s in runtime.ForQueries.", q.name))).
		Var().Id(q.name + "Query").Op("=").Add(q.newQuery(kernel))
	f.Line()
	if len(q.params) > 0 {
		declareStruct(f, q.name+"Params", fmt.Sprintf("%sParams are the parameters of %[1]s.", q.name), q.params)
	}
	if q.Descriptor.Subgraph != nil {
		g.writeSubgraph(f, q)
	} else {
		g.writeRows(f, q)
	}
}

func (q *query) newQuery(kernel []jen.Code) *jen.Statement {
	return rt("NewQueryAt").Call(append(kernel, jen.Lit(q.File), jen.Lit(q.Line))...)
}

// doc returns the comment of the query's main method, which Go wants to start with the method's name.
func (q *query) doc() string {
	text := strings.TrimSpace(q.Doc)
	if rest, ok := strings.CutPrefix(text, q.Descriptor.Name+" "); ok {
		text = q.name + " " + rest
	} else if !strings.HasPrefix(text, q.name+" ") {
		text = strings.TrimSpace(q.name + " runs the query of that name.\n\n" + text)
	}
	if q.One {
		text += "\n\nIt returns the first row, or runtime.ErrNoRows."
	}
	return text
}

// method starts a method of Graph that takes the query's parameters.
func (q *query) method(f *jen.File, suffix, doc string) *jen.Statement {
	return f.Add(comment(doc)).Func().Params(receiver()).Id(q.name + suffix).Params(q.methodParams()...)
}

func (q *query) methodParams() []jen.Code {
	if len(q.Descriptor.Params) == 0 {
		return []jen.Code{contextParam()}
	}
	return []jen.Code{contextParam(), jen.Id("p").Id(q.name + "Params")}
}

// result returns the type that the query's main method gives.
func (q *query) result() *jen.Statement {
	switch {
	case q.Descriptor.Subgraph != nil:
		return jen.Id(q.name + "Graph")
	case q.One:
		return q.row()
	default:
		return jen.Index().Add(q.row())
	}
}

// call is start for a result that is closed when the function returns.
func (g *generator) call(q *query, failed ...jen.Code) *jen.Statement {
	return g.start(q, "Call", failed...).Line().Defer().Id("result").Dot("Close").Call()
}

// start returns the statements that have a method of runtime.Graph leave an open result in result, or else run failed.
func (g *generator) start(q *query, method string, failed ...jen.Code) *jen.Statement {
	args := []jen.Code{jen.Id("ctx"), jen.Id(q.name + "Query")}
	for _, param := range q.params {
		arg := g.write(param.typ, jen.Id("p").Dot(param.name))
		if len(q.params) > 2 {
			arg = jen.Line().Add(arg)
		}
		args = append(args, arg)
	}
	return jen.List(jen.Id("result"), jen.Err()).Op(":=").Id("g").Dot("graph").Dot(method).Call(args...).Line().
		If(jen.Err().Op("!=").Nil()).Block(failed...)
}

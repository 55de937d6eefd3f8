package gobind

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// sliceFields returns a field with a slice for each column.
func sliceFields(columns []field) []field {
	fields := make([]field, len(columns))
	for i, column := range columns {
		fields[i] = field{source: column.source, name: column.name, typ: &goType{elem: column.typ}}
	}
	return fields
}

// copiedWhole reports whether a column of the type has the same bytes in a result as in Go.
func (t *goType) copiedWhole() bool {
	return !t.nullable && (t.plain == plains[abi.Int64] || t.plain == plains[abi.Double])
}

// readColumn returns a column of result as a slice.
func (g *generator) readColumn(t *goType, i int) *jen.Statement {
	decode := "DecodeColumn"
	switch {
	case t.nullable:
		t, decode = t.notNull(), "DecodeNullColumn"
	case t.copiedWhole():
		return jen.Id("result").Dot(t.plain.accessor + "s").Call(jen.Lit(i))
	}
	return helper(decode).Call(jen.Id("result"), jen.Lit(i), g.sharingReader(t, i, 0))
}

func (g *generator) writeColumns(f *jen.File, q *query) {
	name := q.name + "Columns"
	declareStruct(f, name, fmt.Sprintf("%s holds the rows of %s, a slice a column.", name, q.name), sliceFields(q.columns))
	columns := literal(name, q.columns, func(i int) *jen.Statement { return g.readColumn(q.columns[i].typ, i) })
	q.method(f, "Columns", fmt.Sprintf("%s is %s by columns.", name, q.name)).Params(jen.Id(name), jen.Error()).Block(
		g.call(q, jen.Return(jen.Id(name).Values(), jen.Err())),
		jen.Return(columns, jen.Nil()),
	)
	f.Line()
}

// sharingReader is reader for the values that lie depth lists deep in a column. The lists of each depth share one array.
func (g *generator) sharingReader(t *goType, column, depth int) *jen.Statement {
	switch {
	case t.elem == nil:
		return g.reader(t)
	case t.nullable:
		return helper("OrNull").Call(g.sharingReader(t.notNull(), column, depth))
	default:
		return helper("SharedLists").Call(jen.Id("result"), jen.Lit(column), jen.Lit(depth), g.sharingReader(t.elem, column, depth+1))
	}
}

package gobind

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// canStayOnDevice reports whether runtime.Graph.CallOnDevice takes the query.
func (q *query) canStayOnDevice() bool {
	return len(q.columns) > 0 && !slices.ContainsFunc(q.Descriptor.Columns, func(c abi.Field) bool { return !c.Type.Kind.CanStayOnDevice() })
}

// writeOnDevice gives numbers their wide types, so that a column's type does not belie its memory.
func (g *generator) writeOnDevice(f *jen.File, q *query) {
	name, names := q.name+"OnDevice", newNameSet("Close")
	fields := make([]field, len(q.columns))
	for i, column := range q.columns {
		wide := &goType{nullable: column.typ.nullable, plain: plains[q.Descriptor.Columns[i].Type.Kind.Wide()]}
		fields[i] = field{name: names.pick(column.name, column.name+"Column"), typ: wide}
	}
	f.Add(comment(fmt.Sprintf("%s holds the rows of %s in device memory, by columns.", name, q.name))).
		Type().Id(name).StructFunc(func(s *jen.Group) {
		for _, field := range fields {
			s.Id(field.name).Add(rt("DeviceColumn")).Types(field.typ.code())
		}
		s.Line().Id("result").Op("*").Add(rt("DeviceResult"))
	})
	f.Line()
	f.Add(comment("Close hands the columns' memory to later calls. Work that reads it must have ended.")).
		Func().Params(jen.Id("r").Op("*").Id(name)).Id("Close").Params().Block(jen.Id("r").Dot("result").Dot("Close").Call())
	f.Line()
	columns := literal(name, append(fields, field{name: "result"}), func(i int) *jen.Statement {
		if i == len(fields) {
			return jen.Id("result")
		}
		return rt("NewDeviceColumn").Call(jen.Id("result"), jen.Lit(i), g.reader(fields[i].typ))
	})
	doc := fmt.Sprintf("%s is %s with no copy to the host. The caller must close its result.", name, q.name)
	q.method(f, "OnDevice", doc).Params(jen.Op("*").Id(name), jen.Error()).Block(
		g.start(q, "CallOnDevice", jen.Return(jen.Nil(), jen.Err())),
		jen.Return(jen.Op("&").Add(columns), jen.Nil()),
	)
	f.Line()
}

package gobind

import (
	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// record is a struct for a node, a relationship or a map. Only the parts that some code uses are written.
type record struct {
	name, doc string
	// table is the name of the table that the struct stands for, if any.
	table  string
	fields []field
	// named, read and written say that code refers to the type, to its reader and to its writer.
	named, read, written bool
}

// field is a field of a generated struct.
type field struct {
	// source is the name in the query or the schema.
	source, name string
	typ          *goType
}

func (g *generator) fieldsOf(sources []abi.Field, owner string, dir direction) []field {
	names, fields := newNameSet(), make([]field, len(sources))
	for i, source := range sources {
		name := names.pick(exported(source.Name))
		if source.Serial { // a row that leaves it out is numbered
			source.Type = source.Type.OrNull()
		}
		fields[i] = field{source: source.Name, name: name, typ: g.typeOf(source.Type, owner+name, dir)}
	}
	return fields
}

// declareStruct declares a struct whose JSON keys are the source's names, where encoding/json allows them.
func declareStruct(f *jen.File, name, doc string, fields []field) {
	keys, tags := newNameSet(), make([]string, len(fields))
	for i, field := range fields {
		if validTag(field.source) && !keys.taken[field.source] {
			tags[i] = keys.pick(field.source)
		}
	}
	// The others go by their Go names. Of two fields with one key, encoding/json would drop one.
	for i, field := range fields {
		if tags[i] == "" && keys.taken[field.name] {
			tags[i] = keys.pick(field.name)
		} else if tags[i] == "" {
			keys.pick(field.name)
		}
	}
	f.Add(comment(doc)).Type().Id(name).StructFunc(func(s *jen.Group) {
		for i, field := range fields {
			if line := s.Id(field.name).Add(field.typ.code()); tags[i] != "" {
				line.Tag(map[string]string{"json": tags[i]})
			}
		}
	})
	f.Line()
}

// literal returns a struct literal with its fields in order.
func literal(name string, fields []field, value func(i int) *jen.Statement) *jen.Statement {
	return jen.Id(name).CustomFunc(lines, func(items *jen.Group) {
		for i, field := range fields {
			items.Id(field.name).Op(":").Add(value(i))
		}
	})
}

// writeRecords writes what is still owed of each record. Writing one can create a debt to any other.
func (g *generator) writeRecords(f *jen.File) {
	type debt struct {
		record *record
		part   int
	}
	paid := map[debt]bool{}
	for before := -1; before < len(paid); {
		before = len(paid)
		for _, r := range g.records {
			for part, owed := range []struct {
				due   bool
				write func(*jen.File, *record)
			}{
				{r.named || r.read || r.written, func(f *jen.File, r *record) { declareStruct(f, r.name, r.doc, r.fields) }},
				{r.read, g.writeReader},
				{r.written, g.writeWriter},
			} {
				if owed.due && !paid[debt{r, part}] {
					paid[debt{r, part}] = true
					owed.write(f, r)
				}
			}
		}
	}
}

func (g *generator) writeReader(f *jen.File, r *record) {
	param := rt("Cell")
	if len(r.fields) > 0 {
		param = jen.Id("c").Add(param)
	}
	f.Func().Id("read" + r.name).Params(param).Id(r.name).Block(
		jen.Return(literal(r.name, r.fields, func(i int) *jen.Statement {
			return g.read(r.fields[i].typ, jen.Id("c").Dot("Field").Call(jen.Lit(i)))
		})),
	)
	f.Line()
}

func (g *generator) writeWriter(f *jen.File, r *record) {
	entries := jen.Map(jen.String()).Add(rt("Value")).CustomFunc(lines, func(items *jen.Group) {
		for _, field := range r.fields {
			items.Lit(field.source).Op(":").Add(g.write(field.typ, jen.Id("v").Dot(field.name)))
		}
	})
	f.Func().Id("write" + r.name).Params(jen.Id("v").Id(r.name)).Add(rt("Value")).Block(
		jen.Return(rt("MapValue").Call(entries)),
	)
	f.Line()
}

package gobind

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// goType is how values of one static type appear in Go. Exactly one of plain, record, elem and values is set.
type goType struct {
	// nullable wraps the rest in runtime.Null.
	nullable bool
	plain    *plain
	record   *record
	// elem is the item type of a slice.
	elem *goType
	// values is the value type of a map from strings.
	values *goType
}

// plain is a type that the runtime reads and writes itself.
type plain struct {
	// path and name identify the type. A predeclared one has no path.
	path, name string
	// accessor is the method of runtime.Cell, and constructor the function that makes a runtime.Value, if any.
	accessor, constructor string
	// narrow is set if the accessor returns a wider type.
	narrow bool
	// assigns is set if the accessor and the constructor have a type that is only assignable to and from this one.
	assigns bool
}

var (
	dynamic = &plain{path: runtimePath, name: "Value", accessor: "Value"}
	// openMap is a map whose keys are unknown. It has no accessor of its own.
	openMap = &plain{constructor: "MapValue"}
	uuid    = &plain{path: "github.com/google/uuid", name: "UUID", accessor: "UUID", constructor: "UUIDValue", assigns: true}
)

var plains = map[abi.Kind]*plain{
	abi.Null:          dynamic,
	abi.Any:           dynamic,
	abi.Map:           openMap,
	abi.Bool:          {name: "bool", accessor: "Bool", constructor: "BoolValue"},
	abi.Int8:          {name: "int8", accessor: "Int", constructor: "IntValue", narrow: true},
	abi.Int16:         {name: "int16", accessor: "Int", constructor: "IntValue", narrow: true},
	abi.Int32:         {name: "int32", accessor: "Int", constructor: "IntValue", narrow: true},
	abi.Int64:         {name: "int64", accessor: "Int", constructor: "IntValue"},
	abi.Uint8:         {name: "uint8", accessor: "Int", constructor: "UintValue", narrow: true},
	abi.Uint16:        {name: "uint16", accessor: "Int", constructor: "UintValue", narrow: true},
	abi.Uint32:        {name: "uint32", accessor: "Int", constructor: "UintValue", narrow: true},
	abi.Uint64:        {name: "uint64", accessor: "Uint", constructor: "UintValue"},
	abi.Decimal:       {path: "github.com/shopspring/decimal", name: "Decimal", accessor: "Decimal", constructor: "DecimalValue"},
	abi.Blob:          {name: "[]byte", accessor: "Blob", constructor: "BlobValue"},
	abi.DateTime:      {path: "time", name: "Time", accessor: "DateTime", constructor: "DateTimeValue"},
	abi.LocalTime:     {path: runtimePath, name: "LocalTime", accessor: "LocalTime", constructor: "LocalTimeValue"},
	abi.Time:          {path: runtimePath, name: "Time", accessor: "Time", constructor: "TimeValue"},
	abi.LocalDateTime: {path: runtimePath, name: "LocalDateTime", accessor: "LocalDateTime", constructor: "LocalDateTimeValue"},
	abi.Float:         {name: "float32", accessor: "Float", constructor: "FloatValue", narrow: true},
	abi.Double:        {name: "float64", accessor: "Float", constructor: "FloatValue"},
	abi.String:        {name: "string", accessor: "Text", constructor: "StringValue"},
	abi.Timestamp:     {path: "time", name: "Time", accessor: "Timestamp", constructor: "TimestampValue"},
	abi.Date:          {path: runtimePath, name: "Date", accessor: "Date", constructor: "DateValue"},
	abi.Interval:      {path: runtimePath, name: "Interval", accessor: "Interval", constructor: "IntervalValue"},
	abi.Node:          {path: runtimePath, name: "Node", accessor: "Node", constructor: "NodeValue"},
	abi.Rel:           {path: runtimePath, name: "Relationship", accessor: "Relationship", constructor: "RelationshipValue"},
	abi.Path:          {path: runtimePath, name: "Path", accessor: "Path", constructor: "PathValue"},
}

// direction says whether a type is that of a result. Only there can a table's struct stand for a node or a
// relationship, since the struct does not say which one it is.
type direction bool

const (
	input  direction = false
	output direction = true
)

// typeOf chooses the Go type. A struct that it makes for a map is named after hint.
func (g *generator) typeOf(t abi.Type, hint string, dir direction) *goType {
	settled := dir == output && len(t.Tables) == 1
	switch {
	case t.Kind == abi.List && t.Elem == nil:
		return &goType{nullable: t.Nullable, elem: &goType{plain: dynamic}}
	case t.Kind == abi.List:
		return &goType{nullable: t.Nullable, elem: g.typeOf(*t.Elem, hint, dir)}
	case t.Kind == abi.Node && settled:
		return &goType{nullable: t.Nullable, record: g.nodes[t.Tables[0]]}
	case t.Kind == abi.Rel && settled:
		return &goType{nullable: t.Nullable, record: g.rels[t.Tables[0]]}
	case t.Kind == abi.Map && len(t.Fields) > 0:
		r := &record{name: g.globals.pick(hint, hint+"Map")}
		r.doc = fmt.Sprintf("%s is a map with known keys.", r.name)
		g.records = append(g.records, r)
		r.fields = g.fieldsOf(t.Fields, r.name, dir)
		return &goType{nullable: t.Nullable, record: r}
	case t.Kind == abi.Map && t.Elem != nil:
		return &goType{nullable: t.Nullable, values: g.typeOf(*t.Elem, hint, dir)}
	case t.UUID:
		return &goType{nullable: t.Nullable, plain: uuid}
	default:
		return &goType{nullable: t.Nullable && plains[t.Kind] != dynamic, plain: plains[t.Kind]}
	}
}

func (t *goType) notNull() *goType {
	return &goType{plain: t.plain, record: t.record, elem: t.elem, values: t.values}
}

// code returns the type as Go source.
func (t *goType) code() *jen.Statement {
	switch {
	case t.nullable:
		return rt("Null").Types(t.notNull().code())
	case t.elem != nil:
		return jen.Index().Add(t.elem.code())
	case t.values != nil:
		return jen.Map(jen.String()).Add(t.values.code())
	case t.record != nil:
		t.record.named = true
		return jen.Id(t.record.name)
	case t.plain == openMap:
		return jen.Map(jen.String()).Add(rt("Value"))
	case t.plain.path != "":
		return jen.Qual(t.plain.path, t.plain.name)
	default:
		return jen.Id(t.plain.name)
	}
}

// read returns the Go value of a runtime.Cell.
func (g *generator) read(t *goType, cell *jen.Statement) *jen.Statement {
	switch {
	case t.nullable:
		return helper("DecodeNull").Call(cell, g.reader(t.notNull()))
	case t.elem != nil:
		return helper("DecodeList").Call(cell, g.reader(t.elem))
	case t.values != nil:
		return helper("DecodeMap").Call(cell, g.reader(t.values))
	case t.record != nil:
		return g.reader(t).Call(cell)
	case t.plain == openMap:
		return cell.Dot("Value").Call().Dot("Map").Call()
	case t.plain.narrow || t.plain.assigns:
		return t.code().Call(cell.Dot(t.plain.accessor).Call())
	default:
		return cell.Dot(t.plain.accessor).Call()
	}
}

// reader returns read as a function.
func (g *generator) reader(t *goType) *jen.Statement {
	switch {
	case !t.nullable && t.record != nil:
		t.record.read = true
		return jen.Id("read" + t.record.name)
	case !t.nullable && t.plain != nil && t.plain != openMap && !t.plain.narrow && !t.plain.assigns:
		return rt("Cell").Dot(t.plain.accessor)
	default:
		return closure(jen.Id("c").Add(rt("Cell")), t.code(), g.read(t, jen.Id("c")))
	}
}

// write returns the runtime.Value of a Go value.
func (g *generator) write(t *goType, value *jen.Statement) *jen.Statement {
	switch {
	case t.nullable:
		return helper("EncodeNull").Call(value, g.writer(t.notNull()))
	case t.elem != nil && t.elem.plain == dynamic:
		return rt("ListValue").Call(value.Op("..."))
	case t.elem != nil:
		return helper("EncodeList").Call(value, g.writer(t.elem))
	case t.values != nil:
		return helper("EncodeMap").Call(value, g.writer(t.values))
	case t.plain == dynamic:
		return value
	case t.plain != nil:
		return rt(t.plain.constructor).Call(value)
	default:
		return g.writer(t).Call(value)
	}
}

// writer returns write as a function.
func (g *generator) writer(t *goType) *jen.Statement {
	switch {
	case !t.nullable && t.record != nil:
		t.record.written = true
		return jen.Id("write" + t.record.name)
	case !t.nullable && t.plain != nil && t.plain != dynamic && !t.plain.assigns:
		return rt(t.plain.constructor)
	default:
		return closure(jen.Id("v").Add(t.code()), rt("Value"), g.write(t, jen.Id("v")))
	}
}

// closure returns a function literal of one expression, on one line.
func closure(param, result, body jen.Code) *jen.Statement {
	return jen.Func().Params(param).Add(result).Values(jen.Return(body))
}

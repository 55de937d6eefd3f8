package fuzz

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

type kind uint8

const (
	kindInt kind = iota
	kindFloat
	kindString
	kindBool
	kindDate
	kindList
	kindMap
	kindNode
	kindRel
	kindPath
)

func (k kind) isScalar() bool { return k < kindList }

// A valueType is what the generator knows about an expression. Any value may be null.
type valueType struct {
	kind kind
	// item is the type of a list's items.
	item *valueType
	// mixed is set if values of other kinds may occur too.
	mixed bool
	// extreme is set for numbers that arithmetic could fail on or round.
	extreme bool
	// open is set if the language does not fix the value: an unordered list, a rounded float, a shortest path.
	open bool

	// Strict checking refuses what fits none of the tables that an element can come from. The generator does not
	// work out that set. It keeps one member of it, a witness, and writes only what fits the witness.

	// node is the witness of a node or of a path's nodes, and rel of a relationship or of a path's relationships.
	node, rel string
	// pinned is set if the witness is the only table.
	pinned bool
}

func listType(item valueType) valueType { return valueType{kind: kindList, item: &item} }

// sortable reports whether the language fixes the order of the values.
func (t valueType) sortable() bool {
	return !t.open && (t.kind.isScalar() || t.kind == kindList && t.item.sortable())
}

// tame reports whether the values are all of one kind, and any operation of that kind is safe on them.
func (t valueType) tame() bool {
	return !t.mixed && !t.extreme && !t.open && (t.item == nil || t.item.tame())
}

// A term is an expression that needs no parentheses around it.
type term struct {
	text string
	valueType
	// samples are values that the term has somewhere in the graph, if it is a property.
	samples []reference.Value
}

func (t term) String() string { return t.text }

func termf(t valueType, format string, args ...any) term {
	return term{text: fmt.Sprintf(format, args...), valueType: t}
}

// propertiesOf lists the properties of a node or a relationship, with only their names as text.
func (g *generator) propertiesOf(t valueType) []term {
	tables, witness := g.schema.Nodes, t.node
	if t.kind == kindRel {
		tables, witness = g.schema.Rels, t.rel
	}
	return lists.Map(tableNamed(tables, witness).Columns, func(c dataset.Column) term {
		p := term{text: c.Name, valueType: typeOf(c), samples: g.samples[[2]string{witness, c.Name}]}
		p.mixed = !t.pinned && slices.ContainsFunc(tables, func(other dataset.Table) bool {
			return slices.ContainsFunc(other.Columns, func(o dataset.Column) bool { return o.Name == c.Name && typeOf(o).kind != p.kind })
		})
		return p
	})
}

// partsOf lists the short expressions that take a value apart.
func (g *generator) partsOf(v term) (parts []term) {
	switch v.kind {
	case kindNode, kindRel:
		for _, p := range g.propertiesOf(v.valueType) {
			p.text = v.text + "." + p.text
			parts = append(parts, p)
		}
		if v.kind == kindRel {
			parts = append(parts, term{"type(" + v.text + ")", valueType{kind: kindString}, []reference.Value{v.rel}})
		}
	case kindPath:
		parts = append(parts, termf(valueType{kind: kindInt}, "length(%s)", v))
		if !v.open {
			parts = append(parts, termf(listType(valueType{kind: kindNode, node: v.node}), "nodes(%s)", v))
		}
		if !v.open && v.rel != "" {
			parts = append(parts, termf(listType(valueType{kind: kindRel, rel: v.rel}), "relationships(%s)", v))
		}
	case kindList:
		parts = append(parts, termf(valueType{kind: kindInt}, "size(%s)", v))
	case kindMap:
		parts = append(parts, termf(*v.item, "%s.first", v))
	default:
	}
	return parts
}

// atoms lists the variables in scope, and their parts, that pass a test. It leans to the latest variable, so that
// a loop or a subquery tends to use its own.
func (g *generator) atoms(keep func(valueType) bool) []term {
	var all []term
	for _, v := range slices.Backward(g.scope) {
		all = append(all, lists.Filter(append(g.partsOf(v), v), func(t term) bool { return keep(t.valueType) })...)
		if len(all) > 0 && g.Chance(35) {
			break
		}
	}
	return all
}

func (g *generator) variables(k kind) []term {
	return lists.Filter(g.scope, func(v term) bool { return v.kind == k })
}

// declare adds a variable to the scope.
func (g *generator) declare(t valueType) term {
	v := term{text: g.fresh(t.kind), valueType: t}
	g.scope = append(g.scope, v)
	return v
}

func (g *generator) fresh(k kind) string {
	g.names++
	return fmt.Sprintf("%c%d", "ifsbdlmarp"[k], g.names)
}

// nest starts a scope, which the function that it returns ends.
func (g *generator) nest() func() {
	outer := slices.Clone(g.scope)
	return func() { g.scope = outer }
}

// A parameter has a value, and a declared type unless that is to be inferred.
type parameter struct {
	name, declared string
	value          reference.Value
}

var kindNames = map[kind]string{kindInt: "INT64", kindFloat: "DOUBLE", kindString: "STRING", kindBool: "BOOL", kindDate: "DATE"}

// constant gives a literal or a parameter.
func (g *generator) constant(t valueType, v reference.Value) term {
	t.mixed = false
	if !g.Chance(25) {
		return term{text: dataset.Literal(v), valueType: t}
	}
	declared := kindNames[t.kind]
	if t.kind == kindList {
		declared = kindNames[t.item.kind] + "[]"
	}
	if g.Chance(12) {
		if declared += " NULL"; g.Chance(40) {
			v = nil
		}
	}
	return term{text: g.parameter(declared, v), valueType: t}
}

func (g *generator) parameter(declared string, v reference.Value) string {
	name := fmt.Sprint("q", len(g.params))
	g.params = append(g.params, parameter{name, declared, v})
	return "$" + name
}

// sample draws a value that a term is likely to have.
func (g *generator) sample(t term) reference.Value {
	if len(t.samples) > 0 && g.Chance(90) {
		return pick(g.dice, t.samples)
	}
	return g.datum(t.valueType, 5)
}

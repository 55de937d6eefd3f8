package fuzz

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// condition gives a test that binds more tightly than AND.
func (g *generator) condition(depth int) string {
	nodes, rels := g.variables(kindNode), g.variables(kindRel)
	below := func() string { return g.condition(depth - 1) }
	deep := depth > 0
	return choose(g.dice, []option[string]{
		{40, func() string { return g.comparison(g.simple()) }},
		{when(deep, 10), func() string { return g.comparison(g.scalar(g.scalarKind(), depth)) }},
		{when(deep, 3), func() string { return g.comparison(g.list(g.scalarKind(), 0, false)) }},
		{when(deep, 2), func() string { return g.comparison(g.mixed(depth)) }},
		{8, func() string { return fmt.Sprintf("%s IS %sNULL", g.value(0), g.maybe(65, "NOT ")) }},
		{8, func() string { return g.membership(g.simple(), depth) }},
		g.apply(4, 0, "%s "+g.word("STARTS WITH", "ENDS WITH", "CONTAINS")+" %s", kindString, kindString),
		g.apply(2, 0, "%s", kindBool),
		g.apply(2, 0, "-1 "+g.word("<", "<=")+" %s "+g.word("<", "<=")+" %s", kindInt, kindInt),
		{when(len(nodes) > 1, 8), func() string { return g.identity(nodes) }},
		{when(len(rels) > 1, 3), func() string { return g.identity(rels) }},
		{when(len(nodes) > 0, 4), func() string {
			n := pick(g.dice, nodes)
			return n.text + ":" + pick(g.dice, append([]string{n.node}, g.nodeTable(n.node).Labels...))
		}},
		{when(len(nodes) > 0, 2), func() string {
			return fmt.Sprintf("(%s:%s)", pick(g.dice, nodes), g.labelsFitting(pick(g.dice, g.schema.Nodes), g.schema.Nodes, 2))
		}},
		{when(len(nodes) > 1, 1), func() string {
			return fmt.Sprintf("elementId(%s) = elementId(%s)", pick(g.dice, nodes), pick(g.dice, slices.Concat(nodes, rels)))
		}},
		{3, func() string {
			return fmt.Sprintf("(%s %s %s)", g.value(depth), g.word("IS ::", "IS NOT ::", "::", "IS TYPED"), g.typeName(2))
		}},
		{when(deep, 14), func() string {
			return fmt.Sprintf("(%s %s %s)", below(), g.word("OR", "OR", "OR", "AND", "XOR"), below())
		}},
		{when(deep, 5), func() string { return "NOT (" + below() + ")" }},
		{when(deep, 6), func() string {
			return g.quantify(g.word("all", "any", "none", "single"), g.anyList(depth-1, true), depth-1)
		}},
		{when(deep && g.mayNest(), 12), func() string { return g.maybe(40, "NOT ") + "EXISTS { " + g.subquery() + " }" }},
		{when(deep && g.mayNest(), 4), func() string {
			return fmt.Sprintf("COUNT { %s } %s", g.subquery(), g.word("> 1", "= 0", "> 0", "<= 2"))
		}},
		{when(g.lenient, 5), func() string { return fmt.Sprintf("%s %s %s", g.simple(), g.word("=", "<>", "<"), g.simple()) }},
		{when(g.lenient && len(nodes) > 0, 5), func() string { return pick(g.dice, nodes).text + g.word(".absent IS NULL", ":Absent", ".n > 0") }},
	})
}

// typeName gives the type of a type predicate.
func (g *generator) typeName(depth int) string {
	name := choose(g.dice, []option[string]{
		{8, func() string {
			return g.word("INTEGER", "INT", "FLOAT", "STRING", "BOOLEAN", "DATE", "NODE", "EDGE", "MAP", "PATH", "ANY", "NULL", "NOTHING", "PROPERTY VALUE")
		}},
		{when(depth > 0, 3), func() string { return "LIST<" + g.typeName(depth-1) + ">" }},
		{when(depth > 0, 2), func() string { return "ANY<" + g.typeName(depth-1) + " | " + g.typeName(0) + ">" }},
	})
	return name + g.maybe(30, " NOT NULL")
}

// predicate is a condition for the top of a WHERE, where a bare pattern may stand.
func (g *generator) predicate() string {
	if !g.mayNest() || !g.Chance(10) {
		return g.condition(pick(g.dice, []int{0, 0, 1, 1, 1, 2}))
	}
	g.subqueries++
	pattern := g.chain(shape{steps: g.Between(1, 2), attached: 100, closed: 35, ranges: 25, anonymous: 100})
	if pattern.steps == 0 {
		return g.condition(0)
	}
	return g.maybe(40, "NOT ") + pattern.text
}

func (g *generator) comparison(left term) string {
	right, op := g.counterpart(left), g.word("=", "=", "<>", "!=", "<", "<=", "<=", ">", ">=", ">=")
	if g.Chance(15) {
		left, right = right, left
	}
	return fmt.Sprintf("%s %s %s", left, op, right)
}

// counterpart gives something to compare a scalar or a list of them with.
func (g *generator) counterpart(t term) term {
	others := lists.Filter(g.atoms(func(other valueType) bool {
		return other.kind.isScalar() && !other.open && (other.kind == t.kind || max(other.kind, t.kind) <= kindFloat)
	}), func(other term) bool { return other.text != t.text })
	if len(others) > 0 && g.Chance(35) {
		return pick(g.dice, others)
	}
	return g.constant(t.valueType, g.sample(t))
}

func (g *generator) membership(t term, depth int) string {
	list := g.list(t.kind, depth, true)
	if g.Chance(50) {
		list = g.samplesOf(t)
	}
	return t.text + " IN " + list.text
}

// samplesOf gives a constant list of values that a term is likely to have, some perhaps twice.
func (g *generator) samplesOf(t term) term {
	item := t.valueType
	item.mixed = false
	return g.constant(listType(item), reference.List(lists.Make(g.Between(1, 5), func() reference.Value { return g.sample(t) })))
}

// identity compares two nodes or two relationships.
func (g *generator) identity(elements []term) string {
	a := pick(g.dice, elements)
	b := pick(g.dice, lists.Filter(elements, func(b term) bool { return b.text != a.text }))
	return fmt.Sprintf("%s %s %s", a, g.word("<>", "<>", "="), b)
}

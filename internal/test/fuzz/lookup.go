package fuzz

import (
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// The themes here aim at conditions that a planner turns into lookups, or into a choice of tables.

// member looks for values in a list that was collected, and may have gained nulls and values of other kinds.
func (g *generator) member() projection {
	g.emit("MATCH " + g.chain(shape{steps: g.Below(2)}).text + g.where(50))
	item := g.simple()
	if nodes := g.variables(kindNode); len(nodes) > 0 && g.Chance(20) {
		item = pick(g.dice, nodes)
	} else if g.Chance(20) {
		item = g.mixed(1)
	}
	list := g.fresh(kindList)
	g.emit(fmt.Sprintf("WITH collect(%s%s) AS %s", g.maybe(30, "DISTINCT "), item, list))
	g.scope = nil
	if g.Chance(45) {
		// UNWIND keeps the list in no order, where + would have to settle on one.
		each, part := g.fresh(kindInt), g.word("[null]", "[1.0, 'a']", "[2, null, true]", "[0.0 / 0.0, [1], -0.0]")
		list = fmt.Sprintf("COLLECT { UNWIND %s AS %s RETURN %[2]s UNION ALL UNWIND %[3]s AS %[2]s RETURN %[2]s }", list, each, part)
		name := g.fresh(kindList)
		g.emit("WITH " + list + " AS " + name)
		list = name
	}
	node, text := g.newNode(g.connectedTable(), 0)
	if g.Chance(30) {
		text += ", " + g.chain(shape{steps: 1, attached: 100}).text
	}
	sought := node
	if item.kind != kindNode {
		sought = g.peerOf(item)
	}
	test := termf(valueType{kind: kindBool}, "(%s IN %s)", sought, list)
	if g.Chance(40) {
		g.emit("MATCH " + text)
		g.project("WITH", projection{keys: []term{node, test}})
		return projection{keys: g.scope}
	}
	g.emit("MATCH " + text + g.where(15, g.maybe(30, "NOT ")+test.text))
	g.emit("WITH " + commas(lists.Map(g.scope, term.String)))
	return g.projection()
}

// peerOf gives a scalar that can equal another, most often a property.
func (g *generator) peerOf(t term) term {
	peers := g.atoms(func(other valueType) bool {
		return !other.open && (other.kind == t.kind || max(other.kind, t.kind) <= kindFloat)
	})
	if len(peers) == 0 || g.Chance(10) {
		return g.scalar(t.kind, 1)
	}
	return pick(g.dice, peers)
}

// eitherLabel joins tests of labels by OR, and sometimes a test that holds in any table too.
func (g *generator) eitherLabel() projection {
	node := g.declare(valueType{kind: kindNode, node: g.connectedTable()})
	text := "(" + node.text + ")"
	tests := lists.Make(g.Between(2, 3), func() string {
		table := pick(g.dice, g.schema.Nodes)
		test := node.text + ":" + pick(g.dice, append([]string{table.Name}, table.Labels...))
		return choose(g.dice, []option[string]{
			{12, func() string { return test }},
			{2, func() string { return test + " AND " + g.condition(0) }},
			{1, func() string { return "NOT " + test }},
			{1, func() string { return g.condition(0) }},
		})
	})
	if g.Chance(40) {
		text += ", " + g.chain(shape{steps: 1, attached: 100, ranges: 15}).text
	}
	g.emit(g.maybe(10, "OPTIONAL ") + "MATCH " + text + g.where(15, "("+strings.Join(tests, " OR ")+")"))
	return g.projection()
}

// lateKey tests a node's key well after its pattern: past a computed WITH, a grouping or a range.
func (g *generator) lateKey() projection {
	g.emit("MATCH " + g.chain(shape{steps: g.Between(0, 2), ranges: 35}).text + g.where(15))
	node := pick(g.dice, g.variables(kindNode))
	switch g.Below(5) {
	case 0:
		g.project("WITH", projection{keys: []term{node, g.value(1)}})
	case 1:
		g.project("WITH", projection{keys: []term{node, g.fixedValue(0)}[:g.Between(1, 2)], totals: []term{g.aggregate()}})
	case 2: // a test must not pass a LIMIT
		g.project("WITH", projection{keys: []term{node}, distinct: g.Chance(50), sorted: 100, limited: 70})
	default:
		text := "(" + node.text + ")"
		if g.Chance(50) {
			text = fmt.Sprintf("(%s {%s: %s})", node, dataset.Key, only(g, func() string { return g.keyOf(node) }))
			g.emit("MATCH " + text)
		} else {
			g.emit(g.maybe(15, "OPTIONAL ") + "MATCH " + text + " WHERE " + g.keyTest(node))
		}
		return g.projection()
	}
	g.emit("WITH * WHERE " + g.keyTest(g.scope[0]))
	return g.projection()
}

// keyTest asks for one key or several, in one of the ways that a lookup can serve.
func (g *generator) keyTest(node term) string {
	key := g.propertiesOf(node.valueType)[0]
	key.text = node.text + "." + key.text
	equal := func() string { return key.text + " = " + g.keyOf(node) }
	return choose(g.dice, []option[string]{
		{6, equal},
		{2, func() string { return key.text + " IN " + g.samplesOf(key).text }},
		{3, func() string { return strings.Join(lists.Make(pick(g.dice, []int{2, 3, 20}), equal), " OR ") }},
		{when(key.kind == kindInt, 3), func() string {
			return fmt.Sprintf("%s = toInteger(%s)", key, g.parameter("STRING", fmt.Sprint(g.sample(key))))
		}},
	})
}

package fuzz

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// source starts a search from one node, a few or many. It gives the node and how to write it in the search's pattern.
func (g *generator) source() (term, string) {
	bound := lists.Filter(g.variables(kindNode), func(v term) bool { return len(g.moves(v.node)) > 0 })
	if len(bound) > 0 && g.Chance(70) {
		v := pick(g.dice, bound)
		return v, "(" + v.text + ")"
	}
	v, text := g.newNode(g.connectedTable(), 50)
	if g.Chance(70) {
		return v, text
	}
	g.emit("MATCH " + text + g.where(40))
	return v, "(" + v.text + ")"
}

// target ends a search: anywhere, at a given key, at a node of an earlier clause, or back at its source.
func (g *generator) target(from term, table string, anchored int) (term, string) {
	if from.node == table && g.Chance(5) {
		return from, "(" + from.text + ")"
	}
	v, text := g.loneNode(table, anchored)
	if g.Chance(80) {
		return v, text
	}
	g.emit("MATCH " + text)
	return v, "(" + v.text + ")"
}

// loneNode is newNode for a pattern that uses no variable, and so may stand before those in scope.
func (g *generator) loneNode(table string, anchored int) (term, string) {
	outer := g.scope
	g.scope = nil
	v, text := g.newNode(table, anchored)
	g.scope = slices.Concat(outer, g.scope)
	return v, text
}

// apart sometimes keeps a search from ending where it started.
func (g *generator) apart(a, b term) string {
	if a.text == b.text {
		return ""
	}
	return g.maybe(35, g.word(b.text+" <> "+a.text, a.text+" <> "+b.text, "NOT "+a.text+" = "+b.text))
}

// everyPart tests each item of a list of nodes or relationships. The test seldom uses other variables.
func (g *generator) everyPart(word, list string, item valueType) string {
	defer g.nest()()
	if g.Chance(75) {
		g.scope = nil
	}
	v := g.declare(item)
	test := g.comparison(only(g, g.simple, v))
	if g.Chance(25) {
		test = g.condition(1)
	}
	return fmt.Sprintf("%s(%s IN %s WHERE %s)", word, v, list, test)
}

// reach asks only where a range ends, and not by how many paths.
func (g *generator) reach() projection {
	a, start := g.source()
	h := only(g, func() hop { return g.hop(a.node, g.span(), nil) })
	b, end := g.target(a, h.to, 15)
	pattern, conditions := start+h.text("")+end, []string{g.apart(a, b)}
	if g.Chance(15) {
		p := g.fresh(kindPath)
		pattern, conditions = p+" = "+pattern, append(conditions, g.everyPart("all", "relationships("+p+")", *h.item))
	}
	if g.Chance(15) {
		pattern += g.word(", ", "\nMATCH ") + g.chain(shape{steps: 1, attached: 100}).text
		conditions = conditions[:1]
	}
	g.emit(g.maybe(8, "OPTIONAL ") + "MATCH " + pattern + g.where(20, conditions...))

	p := projection{keys: []term{a}[:g.Below(2)], sorted: 20, limited: 50}
	ofEnd := only(g, g.simple, b)
	switch g.Below(6) {
	case 0, 1:
		p.distinct, p.keys = true, append(p.keys, pick(g.dice, []term{b, b, ofEnd}))
	case 2, 3:
		p.totals = []term{termf(valueType{kind: kindInt}, "count(DISTINCT %s)", pick(g.dice, []term{b, b, ofEnd}))}
	case 4:
		p.totals = []term{termf(ofEnd.valueType, "%s(%s)", g.word("min", "max"), ofEnd)}
	default:
		p.totals = []term{termf(valueType{kind: kindList, item: &b.valueType, open: true}, "collect(DISTINCT %s)", b)}
	}
	if len(p.totals) > 0 && g.Chance(10) {
		p.totals = append(p.totals, g.aggregate())
	}
	return p
}

// reachable asks whether a range matches at all.
func (g *generator) reachable() projection {
	a, text := g.newNode(g.connectedTable(), 20)
	h := g.hop(a.node, g.span(), nil)
	var inner string
	if g.Chance(40) {
		b, end := g.loneNode(h.to, 50)
		text += ", " + end
		inner = fmt.Sprintf("(%s)%s(%s)", a, h.text(""), b)
	} else {
		leave := g.nest()
		b, end := g.newNode(h.to, 25)
		inner = fmt.Sprintf("(%s)%s%s%s", a, h.text(""), end, g.where(40, g.apart(a, b)))
		leave()
	}
	test := termf(valueType{kind: kindBool}, "EXISTS { %s }", inner)
	if g.Chance(40) {
		g.emit("MATCH " + text)
		return projection{keys: []term{a, test}}
	}
	g.emit("MATCH " + text + g.where(10, g.maybe(30, "NOT ")+test.text))
	return g.projection()
}

func (g *generator) shortest() projection {
	a, start := g.source()
	length := span{g.word("*", "*", "*0..", "*1..", "*..2", "*..4", "*0..3", "*1..1"), 1}
	h := only(g, func() hop { return g.hop(a.node, length, nil) })
	b, end := g.target(a, h.to, 50)
	function := g.word("shortestPath", "shortestPath", "allShortestPaths")
	pattern := fmt.Sprintf("%s(%s%s%s)", function, start, h.text(""), end)
	if g.Chance(12) {
		pattern += ", " + g.chain(shape{steps: 1, attached: 100}).text
	}
	// These conditions leave the path to a search.
	p := term{text: g.fresh(kindPath), valueType: valueType{kind: kindPath, node: a.node, rel: h.rel, open: function == "shortestPath"}}
	conditions := []string{g.apart(a, b), g.maybe(12, fmt.Sprintf("length(%s) %s %d", p, g.word("<", "<="), g.Between(1, 3)))}
	if g.Chance(30) {
		conditions = append(conditions, g.everyPart(g.word("all", "all", "none"), "relationships("+p.text+")", *h.item))
	}
	if g.Chance(8) {
		conditions = append(conditions, g.everyPart(g.word("all", "none"), "nodes("+p.text+")", valueType{kind: kindNode, node: a.node}))
	}
	g.emit(g.maybe(15, "OPTIONAL ") + "MATCH " + p.text + " = " + pattern + g.where(12, conditions...))
	g.scope = append(g.scope, p)
	if g.Chance(35) {
		return g.projection()
	}
	shown := pick(g.dice, append(g.partsOf(p), p))
	return projection{keys: []term{a, b, shown}[g.Below(3):], sorted: 20, limited: 50}
}

// trail tests every edge of a path, or each against the one before it.
func (g *generator) trail() projection {
	a, start := g.source()
	h := only(g, func() hop { return g.hop(a.node, g.span(), nil) })
	b, end := g.target(a, h.to, 15)
	var pattern, rels, nodes string
	if g.Chance(50) {
		rels = g.declare(h.valueType).text
		pattern = start + h.text(rels) + end
	} else {
		p := g.declare(valueType{kind: kindPath, node: a.node, rel: h.rel})
		pattern, rels, nodes = p.text+" = "+start+h.text("")+end, "relationships("+p.text+")", "nodes("+p.text+")"
		if len(g.moves(b.node)) > 0 && g.Chance(20) {
			pattern += only(g, func() hop { return g.hop(b.node, pick(g.dice, []span{{}, {"*0..2", 1}}), nil) }).text("") + "()"
		}
	}
	timed := len(tableNamed(g.schema.Rels, h.rel).Columns) > 0
	conditions := lists.Make(pick(g.dice, []int{1, 1, 2}), func() string {
		return choose(g.dice, []option[string]{
			{6, func() string { return g.everyPart(g.word("all", "all", "all", "none", "any"), rels, *h.item) }},
			{when(timed, 7), func() string { return g.rising(rels) }},
			{when(nodes != "", 2), func() string {
				return g.everyPart(g.word("all", "none"), nodes, valueType{kind: kindNode, node: a.node})
			}},
		})
	})
	g.emit(g.maybe(8, "OPTIONAL ") + "MATCH " + pattern + g.where(15, conditions...))
	return g.projection()
}

// rising compares the times of neighbouring relationships, in the ways that people spell that and in near misses.
func (g *generator) rising(rels string) string {
	i, first := g.fresh(kindInt), g.Below(2)
	earlier, later := i, i+" + 1"
	if first == 1 {
		earlier, later = i+" - 1", i
	}
	short := 2 - first
	switch g.Below(8) {
	case 0:
		first += g.Between(-1, 1)
	case 1:
		short += g.Between(-1, 1)
	}
	test := g.word("%s %s %s", "%s %s %s", "%[3]s %[2]s %[1]s", "%[3]s - %[1]s %[2]s 1")
	timeAt := func(index string) string { return rels + "[" + index + "]." + timeColumn }
	test = fmt.Sprintf(test, timeAt(earlier), g.word("<", "<", "<=", ">", "<>"), timeAt(later))
	return fmt.Sprintf("all(%s IN range(%d, size(%s) - %d) WHERE %s)", i, first, rels, short, test)
}

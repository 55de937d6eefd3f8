package fuzz

import (
	"fmt"
	"strings"
)

// mayNest reports whether a pattern may start here. The limit keeps kernels small.
func (g *generator) mayNest() bool { return g.subqueries < 2 && len(g.variables(kindNode)) > 0 }

// subquery gives the inside of EXISTS or COUNT.
func (g *generator) subquery() string {
	defer g.nest()()
	g.subqueries++
	pattern := g.chain(shape{steps: g.Between(1, 2), attached: 90, closed: 20, ranges: 25})
	text := pattern.text + g.where(45)
	return choose(g.dice, []option[string]{
		{10, func() string { return text }},
		{6, func() string { return "MATCH " + text }},
		{8, func() string { return "MATCH " + text + g.laterClauses() + " RETURN 1 AS one" }},
		{2, func() string {
			return fmt.Sprintf("MATCH %s RETURN DISTINCT %s AS %s", text, g.simple(), g.fresh(kindInt))
		}},
		{1, func() string { return fmt.Sprintf("MATCH %s RETURN 1 AS one %s", text, g.word("LIMIT 2", "SKIP 1")) }},
		{1, func() string {
			return fmt.Sprintf("MATCH %s WITH count(*) AS %s WHERE %[2]s > 1 RETURN 1 AS one", text, g.fresh(kindInt))
		}},
	})
}

// laterClauses goes on from the MATCH of a subquery.
func (g *generator) laterClauses() string {
	outer := g.clauses
	g.clauses = nil
	for range pick(g.dice, []int{1, 1, 2}) {
		g.clause()
	}
	text := " " + strings.Join(g.clauses, " ")
	g.clauses = outer
	return text
}

func (g *generator) collectSubquery(k kind) term {
	defer g.nest()()
	g.subqueries++
	body := g.chain(shape{steps: g.Between(1, 2), attached: 95, ranges: 15}).text + g.where(25)
	if g.Chance(30) {
		body += g.laterClauses()
	}
	return termf(listType(valueType{kind: k}), "COLLECT { MATCH %s RETURN %s%s AS %s ORDER BY %[4]s%[5]s }",
		body, g.maybe(25, "DISTINCT "), g.scalar(k, 0), g.fresh(k), g.maybe(40, " DESC"))
}

// nested returns what a subquery gives for each row, where a condition would show much less of it.
func (g *generator) nested() projection {
	node, text := g.newNode(g.connectedTable(), 10)
	if g.Chance(30) {
		text += ", " + g.chain(shape{steps: 1, attached: 100}).text
	}
	g.emit("MATCH " + text)
	result := choose(g.dice, []option[term]{
		{3, func() term { return termf(valueType{kind: kindInt}, "COUNT { %s }", g.subquery()) }},
		{2, func() term { return termf(valueType{kind: kindBool}, "EXISTS { %s }", g.subquery()) }},
		{2, func() term { return g.collectSubquery(g.scalarKind()) }},
		{2, func() term { return g.patternComprehension(g.scalarKind()) }},
	})
	return projection{keys: []term{node, result}, sorted: 25, limited: 50}
}

package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// called has a CALL of a subquery: at the start, after one row or many, or after rows that have an order.
func (g *generator) called() projection {
	if g.Chance(88) {
		g.emit("MATCH " + g.chain(shape{steps: pick(g.dice, []int{0, 0, 0, 1}), anchored: 25}).text + g.where(15))
	}
	switch at := g.Below(100); {
	case at < 10:
		g.unwind(g.anyList(0, false))
	case at < 30 && len(g.scope) > 0:
		g.order()
	}
	if g.call(); g.Chance(15) {
		g.call()
	}
	if g.Chance(40) {
		return projection{keys: g.scope, cut: g.Chance(10)}
	}
	return g.projection()
}

// order writes ORDER BY, SKIP and LIMIT as a clause.
func (g *generator) order() {
	var text string
	if keys := g.sortKeys(g.scope); len(keys) > 0 {
		text = "ORDER BY " + commas(keys) + g.maybe(30, " DESC")
	}
	if text == "" || g.Chance(35) {
		text += g.maybe(20, " OFFSET 1") + " LIMIT " + g.rowCount(1, 2, 3, 10, 100)
	}
	g.emit(strings.TrimSpace(text))
}

// call writes a CALL, and adds what it returns to the scope.
func (g *generator) call() {
	outer, clauses, risky := g.scope, g.clauses, g.risky
	g.subqueries++
	imported := lists.Filter(outer, func(term) bool { return g.Chance(85) })
	names := commas(lists.Map(imported, term.String))
	head, importing := "CALL ("+names+") {", ""
	switch {
	case g.Chance(35):
		if head = "CALL {"; names != "" {
			importing = "WITH " + names
		}
	case len(imported) == len(outer) && g.Chance(20):
		head = "CALL (*) {"
	}
	begin := func() {
		if g.scope = slices.Clone(imported); importing != "" {
			g.emit(importing)
		}
	}

	// One that takes nothing from the row may run although no row arrives.
	g.clauses, g.risky = nil, risky && g.Chance(30) && len(imported) > 0
	if g.Chance(22) {
		g.calledUnion(begin)
	} else {
		begin()
		g.calledBody()
	}
	body := strings.Join(g.clauses, " ")
	g.scope, g.clauses, g.risky = slices.Concat(outer, g.scope), clauses, risky
	g.emit(fmt.Sprintf("%s%s %s }", g.maybe(25, "OPTIONAL "), head, body))
}

func (g *generator) calledBody() {
	if g.Chance(75) {
		g.emit("MATCH " + g.chain(shape{steps: pick(g.dice, []int{1, 1, 1, 2}), attached: 90, ranges: 12}).text + g.where(30))
	} else {
		g.clause()
	}
	if g.Chance(20) {
		g.clause()
	}
	p := g.projection()
	if g.Chance(45) {
		p = projection{keys: lists.Make(g.Between(1, 2), g.simple), sorted: 100, limited: 80}
		if nodes := g.variables(kindNode); len(nodes) > 0 && g.Chance(40) {
			p.keys = append(p.keys, nodes[len(nodes)-1])
		}
	}
	p.renamed = true
	g.project("RETURN", p)
}

func (g *generator) calledUnion(begin func()) {
	keyword, k := g.word("UNION", "UNION ALL"), g.scalarKind()
	column := term{text: g.fresh(k), valueType: valueType{kind: k}}
	for i := range pick(g.dice, []int{2, 2, 3}) {
		if i > 0 {
			g.emit(keyword)
		}
		if begin(); g.Chance(85) {
			g.clause()
		}
		g.emit(fmt.Sprintf("RETURN %s AS %s%s", g.scalar(k, g.Below(2)), column, g.maybe(30, " ORDER BY "+column.text+" LIMIT 2")))
	}
	g.scope = []term{column}
}

// folded has a reduce whose step holds a subquery that uses the item, the total or both.
func (g *generator) folded() projection {
	return g.asking(func() term {
		list, integer := g.anyList(0, false), valueType{kind: kindInt}
		if nodes := g.variables(kindNode); g.Chance(50) {
			node := pick(g.dice, nodes)
			list = termf(listType(node.valueType), "[%s, %[1]s]", node)
		}
		defer g.nest()()
		total, item := g.declare(integer), g.declare(*list.item)
		answer := g.inquiry(func() string { return g.maybe(50, fmt.Sprintf("%s %% 3 <> %s", total, g.scalar(kindInt, 0))) })
		return termf(integer, "reduce(%s = 0, %s IN %s | %[1]s + CASE WHEN %[4]s THEN 2 ELSE 1 END)", total, item, list, g.testOf(answer))
	})
}

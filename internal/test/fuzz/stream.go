package fuzz

import (
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// The themes here aim at work that can stop early, or that need not list every path.

// unsorted cuts off the matches of several hops and ranges, in whatever order they come.
func (g *generator) unsorted() projection {
	g.emit("MATCH " + g.chain(shape{steps: g.Between(2, 4), anchored: 15, closed: 10, ranges: 30}).text + g.where(25))
	keys := lists.Make(g.Between(1, 2), func() term { return g.fixedValue(0) })
	cut := projection{keys: keys, distinct: g.Chance(35), cut: true}
	if g.Chance(65) {
		return cut
	}
	g.project("WITH", cut)
	return projection{totals: []term{termf(valueType{kind: kindInt}, "count(*)")}}
}

// farEnds asks where a range of two or more relationships ends.
func (g *generator) farEnds() projection {
	a, start := g.source()
	length := pick(g.dice, []span{{"*2", 2}, {"*2..3", 2}, {"*2..4", 2}, {"*2..", 2}, {"*3", 3}, {"*3..4", 3}, {"*3..", 3}, {"*4..5", 4}})
	h := only(g, func() hop { return g.hop(a.node, length, nil) })
	b, end := g.target(a, h.to, 5)
	g.emit("MATCH " + start + h.text("") + end + g.where(15, g.apart(a, b)))
	keys := []term{a}[:g.Below(2)]
	if g.Chance(35) {
		return projection{keys: keys, totals: []term{termf(valueType{kind: kindInt}, "count(DISTINCT %s)", b)}}
	}
	return projection{keys: append(keys, b), distinct: true, cut: g.Chance(20)}
}

// between knows both ends of a range, by their keys or from earlier clauses.
func (g *generator) between() projection {
	a, start := g.newNode(g.connectedTable(), 70)
	h := only(g, func() hop { return g.hop(a.node, g.span(), nil) })
	b, end := g.loneNode(h.to, 70)
	if g.Chance(60) {
		g.emit("MATCH " + start + ", " + end + g.maybe(30, "\nWITH *"))
		start, end = "("+a.text+")", "("+b.text+")"
	}
	name := ""
	if g.Chance(40) {
		name = g.declare(h.valueType).text
	}
	g.emit(g.maybe(15, "OPTIONAL ") + "MATCH " + start + h.text(name) + end + g.where(15))
	if g.Chance(40) {
		return g.tally()
	}
	return g.projection()
}

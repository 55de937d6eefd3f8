package fuzz

import (
	"fmt"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// Each theme here and in path.go aims at a rewrite of the planner. It also strays from what the rewrite allows,
// since knowing when not to apply is the harder half of one.

// newNode declares a node, and gives its pattern too.
func (g *generator) newNode(table string, anchored int) (term, string) {
	v, text := g.node(table, anchored, 0)
	g.scope = append(g.scope, v)
	return v, text
}

// only gives what f makes of a scope that holds just some variables.
func only[T any](g *generator, f func() T, variables ...term) T {
	defer g.nest()()
	g.scope = variables
	return f()
}

func (g *generator) lookup() projection {
	table := g.connectedTable()
	key := g.propertiesOf(valueType{kind: kindNode, node: table, pinned: true})[0]
	wanted := choose(g.dice, []option[string]{
		{3, func() string { return "= " + g.keyOf(term{valueType: valueType{kind: kindNode, node: table}}) }},
		{2, func() string { return "IN " + g.samplesOf(key).text }},
		{2, func() string { return "= " + g.unwind(g.samplesOf(key)).text }},
	})
	v, text := g.newNode(table, 0)
	if g.Chance(60) {
		text += ", " + g.chain(shape{steps: g.Between(1, 2), attached: 100, ranges: 10}).text
	}
	g.emit(g.maybe(15, "OPTIONAL ") + "MATCH " + text + g.where(25, fmt.Sprintf("%s.%s %s", v, dataset.Key, wanted)))
	return g.projection()
}

// join equates values of two patterns that share no variable.
func (g *generator) join() projection {
	first := g.chain(shape{steps: g.Below(2)})
	left := g.scope
	g.scope = nil
	second := g.chain(shape{steps: g.Below(2)})
	equalities := lists.Make(pick(g.dice, []int{1, 1, 1, 2}), func() string {
		a := only(g, g.simple, left...)
		others := g.atoms(func(t valueType) bool { return t.kind == a.kind || max(t.kind, a.kind) <= kindFloat })
		if len(others) == 0 || g.Chance(15) {
			return fmt.Sprintf("%s = %s", g.scalar(a.kind, 1), a)
		}
		return fmt.Sprintf("%s = %s", a, pick(g.dice, others))
	})
	g.scope = append(g.scope, left...)
	between := g.word(", ", ", ", "\nMATCH ", "\nOPTIONAL MATCH ")
	g.emit("MATCH " + first.text + between + second.text + g.where(25, equalities...))
	return g.projection()
}

func (g *generator) cycle() projection {
	text := g.chain(shape{steps: g.Between(1, 3), anchored: 10, closed: 50}).text
	for range pick(g.dice, []int{1, 1, 2}) {
		text += g.word(", ", ", ", "\nMATCH ") + g.chain(shape{steps: g.Between(1, 2), attached: 100, closed: 100}).text
	}
	g.emit("MATCH " + text + g.where(30))
	if g.Chance(50) {
		return g.tally()
	}
	return g.projection()
}

// factorized counts and sums over chains and stars.
func (g *generator) factorized() projection {
	text := g.chain(shape{steps: g.Between(1, 4), anchored: 10, ranges: 4}).text
	for range pick(g.dice, []int{0, 0, 1, 2}) {
		text += g.word(", ", ", ", "\nMATCH ") + g.chain(shape{steps: g.Between(1, 2), attached: 95, anonymous: 30}).text
	}
	var local []string
	for _, v := range g.scope {
		if g.Chance(12) {
			local = append(local, only(g, g.predicate, v))
		}
	}
	g.emit("MATCH " + text + g.where(15, local...))
	return g.tally()
}

// tally gives aggregates that need only the number of ways to complete a row, with keys from one variable.
func (g *generator) tally() projection {
	p := projection{sorted: 20, limited: 50}
	integer := valueType{kind: kindInt}
	if len(g.scope) > 0 && g.Chance(55) {
		p.keys = append(p.keys, only(g, func() term { return g.fixedValue(0) }, pick(g.dice, g.scope)))
	}
	p.totals = lists.Make(pick(g.dice, []int{1, 1, 2}), func() term {
		return choose(g.dice, []option[term]{
			{8, func() term { return termf(integer, "count(*)") }},
			{3, func() term { return termf(integer, "count(%s)", g.value(0)) }},
			{4, func() term { return termf(integer, "sum(%s)", g.scalar(kindInt, 0)) }},
			{3, g.aggregate},
		})
	})
	return p
}

// countedOptional uses the variables of an OPTIONAL MATCH for nothing but counting.
func (g *generator) countedOptional() projection {
	g.emit("MATCH " + g.chain(shape{steps: g.Below(2)}).text + g.where(20))
	p := projection{keys: lists.Make(g.Below(2), func() term { return g.fixedValue(0) }), sorted: 30, limited: 60}
	if nodes := g.variables(kindNode); len(nodes) > 0 && g.Chance(60) {
		p.keys = append(p.keys, pick(g.dice, nodes))
	}
	for range pick(g.dice, []int{1, 1, 2}) {
		outer := len(g.scope)
		g.emit("OPTIONAL MATCH " + g.chain(shape{steps: g.Between(1, 2), attached: 100, closed: 10, ranges: 8}).text + g.where(30))
		counted := "*"
		if len(g.scope) > outer && g.Chance(75) {
			counted = g.maybe(20, "DISTINCT ") + pick(g.dice, g.scope[outer:]).text
		}
		p.totals = append(p.totals, termf(valueType{kind: kindInt}, "count(%s)", counted))
	}
	return p
}

func (g *generator) top() projection {
	g.emit("MATCH " + g.chain(shape{steps: g.Below(3)}).text + g.where(20))
	p := g.projection()
	p.keys = append(p.keys, g.simple())
	p.sorted, p.limited = 100, 100
	return p
}

// orderedCollect relies on the order of a WITH lasting until a collect.
func (g *generator) orderedCollect() projection {
	g.emit("MATCH " + g.chain(shape{steps: g.Below(3)}).text + g.where(20))
	g.project("WITH", projection{keys: lists.Make(g.Between(1, 3), g.simple), distinct: g.Chance(30), sorted: 100, limited: 25})
	switch g.Below(6) {
	case 0:
		g.unwind(g.anyList(0, false))
	case 1:
		g.emit("WITH *" + g.where(100))
	}
	if g.Chance(15) {
		return projection{keys: g.scope}
	}
	item := g.simple()
	list := termf(listType(item.valueType), "collect(%s%s)", g.maybe(20, "DISTINCT "), item)
	if g.Chance(25) {
		list = termf(item.valueType, g.word("head(%s)", "%s[-1]"), list)
	}
	return projection{keys: lists.Make(g.Below(2), g.simple), totals: []term{list}}
}

// deviation measures the spread of numbers that are large and close together, as timestamps are.
func (g *generator) deviation() projection {
	g.emit("MATCH " + g.chain(shape{steps: g.Below(3)}).text + g.where(15))
	number := g.scalar(pick(g.dice, []kind{kindInt, kindInt, kindFloat}), 0)
	spread := termf(valueType{kind: kindFloat, open: true}, "%s(%s%s + %s)",
		g.word("stDev", "stDevP"), g.maybe(15, "DISTINCT "), g.word("1700000000123", "-40000000000", "1000000000000.5", "900000000000000"), number)
	return projection{keys: lists.Make(g.Below(2), g.simple), totals: []term{spread}}
}

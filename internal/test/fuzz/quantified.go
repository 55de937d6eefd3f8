package fuzz

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// The themes here aim at quantified patterns, and at the choice among paths.

func (g *generator) quantifier() string {
	if g.Chance(12) {
		return fmt.Sprintf("{%s,%s}", g.word("0", "1", g.parameter("", int64(g.Below(3)))), g.parameter("", int64(g.Below(4))))
	}
	return g.word("+", "+", "+", "*", "*", "{1,2}", "{1,3}", "{,2}", "{0,1}", "{1}", "{1,}", "{1,5}")
}

// part draws a pattern that repeats, from a table that has moves. It gives the witnesses of a relationship and of the node
// after it, and leaves declaring its group variables to the caller.
func (g *generator) part(from string) (text, rel, to string, groups []term) {
	defer g.nest()()
	if g.Chance(30) {
		length := pick(g.dice, []span{{"", 1}, {"", 1}, {"", 1}, {"", 2}})
		h := only(g, func() hop { return g.hop(from, length, nil) })
		single := term{valueType: h.valueType}
		if g.Chance(60) {
			single = g.declare(h.valueType)
			groups = append(groups, term{text: single.text, valueType: listType(h.valueType)})
			h.detail += g.maybe(60, " WHERE "+g.condition(0))
		}
		quantifier := g.quantifier()
		if length.witness == 2 {
			quantifier = g.word("{2}", "{2,}", "{2,3}", "{2,4}")
		}
		return h.text(single.text) + quantifier, h.rel, h.to, groups
	}

	var singles []term
	node := func(table string) string {
		var v term
		text := only(g, func() (text string) { v, text = g.node(table, 0, 25); return text })
		singles = append(singles, v)
		return text
	}
	text, to = node(from), from
	for legs := pick(g.dice, []int{1, 1, 1, 2, 2, 3}); legs > 0; legs-- {
		h := only(g, func() hop { return g.hop(to, span{}, []term{{valueType: valueType{node: from}}}[:when(legs == 1, 1)]) })
		single := term{text: g.maybe(60, g.fresh(kindRel)), valueType: h.valueType}
		text, rel, to, singles = text+h.text(single.text), h.rel, h.to, append(singles, single)
		if first := singles[0]; first.node == to && first.text != "" && g.Chance(6) {
			text += "(" + first.text + ")"
		} else {
			text += node(to)
		}
	}
	singles = lists.Filter(singles, func(v term) bool { return v.text != "" })
	if g.Chance(70) {
		g.scope = nil
	}
	g.scope = slices.Concat(g.scope, singles)
	groups = lists.Map(singles, func(v term) term { return term{text: v.text, valueType: listType(v.valueType)} })
	return " (" + text + g.where(when(len(singles) > 0, 55)) + ")" + g.quantifier() + " ", rel, to, groups
}

// A route is a path pattern with a part that repeats.
type route struct {
	text     string
	from, to term
	rel      string
	groups   []term
	// inner are the variables that are not those of its ends.
	inner []term
}

// route declares only the variables of the ends. A percentage of routes have other steps beside their first part.
func (g *generator) route(longer int) route {
	a, start := g.source()
	r, at := route{text: start, from: a}, a.node
	kinds := []string{"part"}
	if g.Chance(longer) {
		kinds = pick(g.dice, [][]string{{"part", "hop"}, {"hop", "part"}, {"part", "part"}, {"range", "part"}, {"hop", "hop"}, {"hop"}, {"range"}})
	}
	for i, kind := range kinds {
		if i > 0 {
			var v term
			r.text += only(g, func() (text string) { v, text = g.node(at, 0, 50); return text })
			r.inner = append(r.inner, lists.Filter([]term{v}, func(v term) bool { return v.text != "" })...)
		}
		if kind == "part" {
			text, rel, to, groups := g.part(at)
			r.text, r.rel, at, r.groups = r.text+text, rel, to, append(r.groups, groups...)
			continue
		}
		var length span
		if kind == "range" {
			length = g.span()
		}
		h := only(g, func() hop { return g.hop(at, length, nil) })
		r.text, r.rel, at = r.text+h.text(""), h.rel, h.to
	}
	var end string
	r.to, end = g.target(a, at, 30)
	r.text, r.inner = r.text+end, append(r.inner, r.groups...)
	return r
}

func (g *generator) quantified() projection {
	r := g.route(25)
	g.scope = append(g.scope, r.inner...)
	conditions := []string{g.apart(r.from, r.to)}
	if len(r.groups) > 0 && g.Chance(25) {
		group := pick(g.dice, r.groups)
		conditions = append(conditions, g.everyPart(g.word("all", "all", "none", "any"), group.text, *group.item))
	}
	if g.Chance(25) {
		r.text = g.declare(valueType{kind: kindPath, node: r.from.node, rel: r.rel}).text + " = " + r.text
	}
	if g.Chance(10) {
		r.text += ", " + g.chain(shape{steps: 1, attached: 100}).text
	}
	g.emit(g.maybe(10, "OPTIONAL ") + "MATCH " + r.text + g.where(15, conditions...))
	switch at := g.Below(100); {
	case at < 30:
		return projection{keys: []term{r.from, r.to}[g.Below(2):], distinct: true}
	case at < 60:
		return projection{keys: append([]term{r.to}, r.groups...)}
	}
	return g.projection()
}

// pathTest gives a condition on a whole path.
func (g *generator) pathTest(p term) string {
	rels, nodes := "relationships("+p.text+")", "nodes("+p.text+")"
	rel, node := valueType{kind: kindRel, rel: p.rel}, valueType{kind: kindNode, node: p.node}
	return choose(g.dice, []option[string]{
		{4, func() string {
			return fmt.Sprintf("length(%s) %s", p, g.word("> 1", ">= 2", "% 2 = 0", "= 2", "<> 1", "<= 2", "< 4"))
		}},
		{4, func() string { return g.everyPart(g.word("all", "any", "none", "single"), rels, rel) }},
		{3, func() string { return g.everyPart(g.word("all", "any", "none"), nodes, node) }},
		{when(len(tableNamed(g.schema.Rels, p.rel).Columns) > 0, 2), func() string { return g.rising(rels) }},
		{2, func() string {
			defer g.nest()()
			if g.Chance(60) {
				g.scope = nil
			}
			v := g.declare(node)
			return fmt.Sprintf("%s(%s IN %s WHERE %s)", g.word("all", "all", "any"), v, nodes, g.testOf(g.inquiry(func() string { return "" })))
		}},
	})
}

func (g *generator) selected() projection {
	r := g.route(35)
	count := g.word("1", "2", "2", "3", g.parameter("", int64(g.Between(1, 3))))
	selector := g.word("ANY SHORTEST", "SHORTEST 1", "SHORTEST "+count, "SHORTEST "+count+" PATHS", "ANY", "ANY "+count)
	p := term{text: g.fresh(kindPath), valueType: valueType{kind: kindPath, node: r.from.node, rel: r.rel, open: true}}
	if g.Chance(50) {
		selector, p.open = g.word("ALL SHORTEST", "ALL SHORTEST", "SHORTEST GROUP", "SHORTEST "+count+" GROUPS", "SHORTEST 2 GROUPS", "ALL"), false
	}
	text := fmt.Sprintf("%s = %s %s", p, selector, r.text)
	if g.Chance(25) {
		text = fmt.Sprintf("%s (%s = %s WHERE %s)", selector, p, r.text, g.pathTest(p))
	}
	conditions := []string{g.apart(r.from, r.to)}
	if !p.open {
		g.scope = append(g.scope, r.inner...)
		conditions = append(conditions, g.maybe(15, g.pathTest(p)))
	}
	g.emit(g.maybe(12, "OPTIONAL ") + "MATCH " + text + g.where(15, conditions...))
	return g.showing(p, r.from, r.to)
}

// showing declares a path, and mostly returns it or a part of it, with its ends.
func (g *generator) showing(p, from, to term) projection {
	if g.scope = append(g.scope, p); g.Chance(25) {
		return g.projection()
	}
	return projection{keys: []term{from, to, pick(g.dice, append(g.partsOf(p), p))}[g.Below(3):], sorted: 15, limited: 50}
}

// steered has shortestPath or allShortestPaths with any bounds and conditions.
func (g *generator) steered() projection {
	a, start := g.source()
	h := only(g, func() hop { return g.hop(a.node, g.span(), nil) })
	b, end := g.target(a, h.to, 40)
	function := g.word("shortestPath", "allShortestPaths")
	pattern := fmt.Sprintf("%s(%s%s%s)", function, start, h.text(""), end)
	if g.Chance(15) {
		pattern += ", " + g.chain(shape{steps: 1, attached: 100}).text
	}
	p := term{text: g.fresh(kindPath), valueType: valueType{kind: kindPath, node: a.node, rel: h.rel, open: function == "shortestPath"}}
	conditions := lists.Make(pick(g.dice, []int{0, 1, 1, 1, 2}), func() string { return g.pathTest(p) })
	g.emit(g.maybe(12, "OPTIONAL ") + "MATCH " + p.text + " = " + pattern + g.where(10, conditions...))
	return g.showing(p, a, b)
}

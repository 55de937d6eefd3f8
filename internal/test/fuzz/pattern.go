package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A shape says what kind of chain is wanted. All but steps are percentages.
type shape struct {
	steps int
	// attached is how often the chain starts at a variable in scope, and closed how often it ends at one.
	attached, closed int
	// anchored is how often the first node has its key given.
	anchored int
	// ranges is how often a step has a range, and named how often the path has a variable.
	ranges, named int
	// anonymous is how often an element has no variable, beyond the usual.
	anonymous int
}

// A chain is a path pattern.
type chain struct {
	text  string
	steps int
}

func (c chain) String() string { return c.text }

// A move is one step in the schema.
type move struct {
	rel, to string
	forward bool
}

func (g *generator) moves(from string) (moves []move) {
	for _, t := range g.schema.Rels {
		for _, p := range t.Pairs {
			if p.From == from {
				moves = append(moves, move{t.Name, p.To, true})
			}
			if p.To == from {
				moves = append(moves, move{t.Name, p.From, false})
			}
		}
	}
	return moves
}

// connectedTable gives a node table that has moves.
func (g *generator) connectedTable() string {
	p := pick(g.dice, pick(g.dice, g.schema.Rels).Pairs)
	return g.word(p.From, p.To)
}

// chain draws a pattern by a walk through the schema, which is its witness. It declares the new variables last, so
// that only later patterns and conditions use them.
func (g *generator) chain(s shape) chain {
	var text string
	var at term
	var fresh []term
	bound := g.variables(kindNode)
	if len(bound) > 0 && g.Chance(s.attached) {
		at = pick(g.dice, bound)
		text = "(" + at.text + g.maybe(8, ":"+at.node) + ")"
	} else {
		table := g.connectedTable()
		if s.steps == 0 {
			table = pick(g.dice, g.schema.Nodes).Name
		}
		at, text = g.node(table, s.anchored, s.anonymous)
		fresh = append(fresh, at)
	}
	path, steps := valueType{kind: kindPath, node: at.node}, 0
	for ; steps < s.steps && len(g.moves(at.node)) > 0; steps++ {
		var length span
		if g.Chance(s.ranges) {
			length = g.span()
		}
		var ends []term
		if steps == s.steps-1 && g.Chance(s.closed) {
			ends = lists.Filter(slices.Concat(bound, fresh), func(v term) bool { return v.kind == kindNode && v.text != "" })
		}
		h := g.hop(at.node, length, ends)
		rel := term{valueType: h.valueType}
		if !g.Chance(s.anonymous) && g.Chance(40) {
			rel.text = g.fresh(rel.kind)
		}
		text, path.rel = text+h.text(rel.text), h.rel
		if ends = lists.Filter(ends, func(v term) bool { return v.node == h.to }); len(ends) > 0 {
			at = pick(g.dice, ends)
			text, fresh = text+"("+at.text+")", append(fresh, rel)
			continue
		}
		var end string
		at, end = g.node(h.to, 3, max(s.anonymous, 15))
		text, fresh = text+end, append(fresh, rel, at)
	}
	g.scope = append(g.scope, lists.Filter(fresh, func(v term) bool { return v.text != "" })...)
	if g.Chance(s.named) {
		text = g.declare(path).text + " = " + text
	}
	return chain{text, steps}
}

// node draws a new node pattern, and leaves declaring its variable to the caller.
func (g *generator) node(table string, anchored, anonymous int) (v term, text string) {
	v.valueType = valueType{kind: kindNode, node: table}
	if !g.Chance(anonymous) {
		v.text = g.fresh(kindNode)
	}
	labels := g.nodeTable(table).Labels
	label := choose(g.dice, []option[string]{
		{8, func() string { return "" }},
		{10, func() string { v.pinned = g.pins(); return ":" + table }},
		{when(len(labels) > 0, 5), func() string { return ":" + pick(g.dice, labels) }},
		{when(len(labels) > 0, 1), func() string { return ":" + strings.Join(labels, ":") + g.maybe(50, ":"+table) }},
		{1, func() string { return ":" + table + "|" + pick(g.dice, g.schema.Nodes).Name }},
		{2, func() string {
			return g.word(":", ":", " IS ") + g.labelsFitting(g.nodeTable(table), g.schema.Nodes, 2)
		}},
		{when(g.lenient, 1), func() string { return ":" + table + ":" + g.word("Absent", "X", "B") }},
	})
	if g.Chance(anchored) {
		return v, fmt.Sprintf("(%s%s {%s: %s})", v, label, dataset.Key, g.keyOf(v))
	}
	if v.text != "" && g.Chance(4) {
		return v, fmt.Sprintf("(%s%s WHERE %s)", v, label, only(g, func() string { return g.condition(0) }, v))
	}
	return v, "(" + v.text + label + g.propertyMap(v.valueType, 6) + ")"
}

// labelsFitting gives a label expression that the elements of one of some tables pass.
func (g *generator) labelsFitting(table dataset.Table, tables []dataset.Table, depth int) string {
	others := lists.Filter(tables, func(t dataset.Table) bool { return t.Name != table.Name })
	fitting := func() string { return g.labelsFitting(table, tables, depth-1) }
	return choose(g.dice, []option[string]{
		{3, func() string { return pick(g.dice, append([]string{table.Name}, table.Labels...)) }},
		{1, func() string { return "%" }},
		{when(table.Has(reference.FlagColumn), 3), func() string { return g.word("Flag", "!Flag") }},
		{when(len(others) > 0, 4), func() string { return "!" + pick(g.dice, others).Name }},
		{when(depth > 0, 3), func() string { return "(" + fitting() + "&" + fitting() + ")" }},
		{when(depth > 0, 3), func() string { return "(" + g.maybe(50, "!") + pick(g.dice, tables).Name + "|" + fitting() + ")" }},
		{when(depth > 0, 1), func() string { return "!(!" + fitting() + ")" }},
	})
}

// keyOf gives a key that a node is likely to have.
func (g *generator) keyOf(node term) string {
	key := g.propertiesOf(node.valueType)[0]
	outer := g.atoms(func(t valueType) bool {
		return !t.open && (t.kind == key.kind || t.kind == kindFloat && key.kind == kindInt)
	})
	return choose(g.dice, []option[string]{
		{10, func() string { return g.constant(key.valueType, g.sample(key)).text }},
		{when(!key.mixed && !g.lenient, 5), func() string { return g.parameter("", g.sample(key)) }},
		{when(len(outer) > 0, 6), func() string { return pick(g.dice, outer).text }},
		{when(key.kind == kindInt, 1), func() string { return g.word("1.0", "0.5", "0.0") }},
	})
}

func (g *generator) propertyMap(element valueType, percent int) string {
	properties := g.propertiesOf(element)
	if len(properties) == 0 || !g.Chance(percent) {
		return ""
	}
	p := pick(g.dice, properties)
	return fmt.Sprintf(" {%s: %s}", p, g.counterpart(p))
}

// A span is the range of a relationship pattern. The zero span is a single relationship.
type span struct {
	text string
	// witness is a length within the range, and not 0.
	witness int
}

func (g *generator) span() span {
	if g.lenient && g.Chance(10) {
		return span{g.word("*0", "*2..1", "*..0"), 1} // these have no witness
	}
	if g.Chance(8) {
		most := g.parameter("", int64(g.Between(1, 4)))
		return span{g.word("*1..", "*0..", "*..", "*", "*"+g.parameter("", int64(g.Below(3)))+"..") + most, 1}
	}
	return pick(g.dice, []span{
		{"*", 1}, {"*0..", 1}, {"*1..", 1}, {"*2..", 2}, {"*0..1", 1}, {"*0..2", 1}, {"*1..2", 1}, {"*1..2", 2}, {"*..3", 1},
		{"*1..3", 2}, {"*2", 2}, {"*2..3", 2}, {"*2..4", 2}, {"*3", 3}, {"*1", 1}, {"*1..5", 1}, {"*0..4", 1},
	})
}

// A hop is a relationship pattern. Its valueType is that of its variable.
type hop struct {
	valueType
	// rel and to are the witnesses of a relationship and of the node after the hop.
	rel, to             string
	left, detail, right string
}

func (h hop) text(name string) string {
	if name+h.detail == "" {
		return h.left + h.right
	}
	return h.left + "[" + name + h.detail + "]" + h.right
}

// hop draws a relationship pattern from a table that has moves. It tries to end at the table of one of some nodes.
func (g *generator) hop(from string, length span, towards []term) hop {
	moves := g.moves(from)
	if closing := lists.Filter(moves, func(m move) bool {
		return slices.ContainsFunc(towards, func(v term) bool { return v.node == m.to })
	}); len(closing) > 0 {
		moves = closing
	}
	first := pick(g.dice, moves)
	either, last, types := g.Chance(28), first, []string{first.rel}
	for range length.witness - 1 {
		onward := lists.Filter(g.moves(last.to), func(m move) bool { return either || m.forward == first.forward })
		if len(onward) == 0 {
			either, onward = true, g.moves(last.to)
		}
		last = pick(g.dice, onward)
		types = append(types, last.rel)
	}
	if g.Chance(20) {
		types = append(types, pick(g.dice, g.schema.Rels).Name)
	}
	types = slices.Compact(slices.Sorted(slices.Values(types)))

	h := hop{valueType: valueType{kind: kindRel, rel: first.rel, node: first.to}, rel: first.rel, to: last.to, left: "-", right: "-"}
	if first.forward {
		h.node = from
	}
	if g.Chance(70) {
		h.detail, h.pinned = ":"+strings.Join(types, "|"), len(types) == 1 && g.pins()
	} else if len(types) == 1 && g.Chance(15) {
		h.detail = ":" + g.labelsFitting(tableNamed(g.schema.Rels, first.rel), g.schema.Rels, 1)
	}
	switch {
	case either:
	case first.forward != (g.lenient && g.Chance(10)):
		h.right = "->"
	default:
		h.left = "<-"
	}
	h.detail += length.text + g.propertyMap(h.valueType, 5)
	if length.text != "" {
		h.valueType = listType(h.valueType)
	}
	return h
}

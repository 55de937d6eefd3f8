package fuzz

import (
	"fmt"

	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// anyList gives a list of anything. Open allows one whose order the language does not fix.
func (g *generator) anyList(depth int, open bool) term {
	atoms := g.atoms(func(t valueType) bool { return t.kind == kindList && (open || !t.open) })
	return choose(g.dice, []option[term]{
		{when(len(atoms) > 0, 12), func() term { return pick(g.dice, atoms) }},
		{10, func() term { return g.list(g.scalarKind(), depth, open) }},
		{1, func() term {
			item := g.fixedValue(depth - 1)
			return termf(listType(item.valueType), "[%s%s]", item, g.word("", ", null", ", "+item.text))
		}},
		{1, func() term {
			items := lists.Make(g.Between(1, 5), func() string { return g.word("1", "1.0", "2", "2.5", "'a'", "true", "null", "[1]", "[1.0]") })
			return termf(listType(valueType{kind: kindInt, mixed: true}), "[2, %s]", commas(items))
		}},
	})
}

// list gives a list of tame scalars of one kind.
func (g *generator) list(k kind, depth int, open bool) term {
	t := listType(valueType{kind: k})
	atoms := g.atoms(func(t valueType) bool {
		return t.kind == kindList && t.item.kind == k && t.item.tame() && (open || !t.open)
	})
	below := func() term { return g.list(k, depth-1, false) }
	deep := depth > 0
	return choose(g.dice, []option[term]{
		{when(len(atoms) > 0, 20), func() term { return pick(g.dice, atoms) }},
		{6, func() term { return g.constant(t, g.datum(t, 6)) }},
		{8, func() term {
			items := lists.Make(g.Between(1, 4), func() string { return g.scalar(k, 0).text })
			return termf(t, "[%s%s]", commas(items), g.maybe(15, ", null"))
		}},
		{when(k == kindInt, 6), func() term {
			if g.Chance(25) {
				return termf(t, "range(%d, 0, -2)", g.Below(80))
			}
			return termf(t, "range(%d, %s %% 4)", g.Between(-1, 1), g.scalar(kindInt, 0))
		}},
		{when(k == kindString, 2), func() term { return termf(t, "split(%s, %s)", g.scalar(k, 0), g.word("','", "'a'", "' '")) }},
		{when(deep, 12), func() term { return g.comprehension(k, depth-1, open) }},
		{when(deep && open && g.mayNest(), 14), func() term { return g.patternComprehension(k) }},
		{when(deep && g.mayNest(), 3), func() term { return g.collectSubquery(k) }},
		{when(deep, 3), func() term { return termf(t, "(%s + %s)", below(), below()) }},
		{when(deep, 2), func() term { return termf(t, "(%s + %s)", below(), g.scalar(k, 0)) }},
		{when(deep, 3), func() term { return termf(t, g.word("tail(%s)", "reverse(%s)", "%s[1..]", "%s[..-1]"), below()) }},
		{when(deep, 2), func() term { return termf(t, "%s[%s..%s]", below(), g.scalar(kindInt, 0), g.scalar(kindInt, 0)) }},
	})
}

func (g *generator) comprehension(k kind, depth int, open bool) term {
	list := g.anyList(depth, open)
	defer g.nest()()
	item := g.declare(*list.item)
	t := listType(valueType{kind: k})
	t.open = list.open
	return termf(t, "[%s IN %s%s | %s]", item, list, g.guard(40, depth), g.scalar(k, depth))
}

func (g *generator) patternComprehension(k kind) term {
	defer g.nest()()
	g.subqueries++
	t := listType(valueType{kind: k})
	t.open = true
	pattern := g.chain(shape{steps: g.Between(1, 2), attached: 100, ranges: 15, named: 15})
	if pattern.steps == 0 {
		return g.constant(t, g.datum(t, 6))
	}
	return termf(t, "[%s%s | %s]", pattern, g.guard(35, 0), g.scalar(k, 0))
}

// guard gives the WHERE of a comprehension, in a percentage of cases.
func (g *generator) guard(percent, depth int) string {
	if !g.Chance(percent) {
		return ""
	}
	return " WHERE (" + g.condition(depth) + ")"
}

// quantify tests the items of a list with all, any, none or single.
func (g *generator) quantify(word string, list term, depth int) string {
	defer g.nest()()
	item := g.declare(*list.item)
	return fmt.Sprintf("%s(%s IN %s WHERE %s)", word, item, list, g.condition(depth))
}

package fuzz

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// The themes here aim at subqueries that a planner turns into joins.

// correlated has a subquery that a range or an equality ties to the row.
func (g *generator) correlated() projection {
	return g.asking(func() term { return g.inquiry(func() string { return "" }) })
}

// deep has a subquery in the condition of another, and sometimes a third in that.
func (g *generator) deep() projection {
	var within func(levels int) term
	within = func(levels int) term {
		return g.inquiry(func() string {
			if levels == 0 {
				return ""
			}
			return g.testOf(within(levels - 1))
		})
	}
	return g.asking(func() term { return within(pick(g.dice, []int{1, 1, 1, 2})) })
}

// guarded has a subquery that divides by a value of the row, where CASE or coalesce keeps zero from it. It must not fail.
func (g *generator) guarded() projection {
	return g.asking(func() term {
		divisor := g.scalar(kindInt, 0)
		if integers := g.atoms(func(t valueType) bool { return t.kind == kindInt && t.tame() }); len(integers) > 0 {
			divisor = termf(divisor.valueType, g.word("%s", "(%s %% 2)"), pick(g.dice, integers))
		}
		answer := g.inquiry(func() string { return fmt.Sprintf("12 / %s <> %s", divisor, g.scalar(kindInt, 0)) })
		if g.Chance(20) {
			answer = termf(listType(divisor.valueType), "COLLECT { UNWIND [4, 6] AS %s RETURN %s(%[1]s / %[3]s) AS total }",
				g.fresh(kindInt), g.word("sum", "max", "count"), divisor)
		}
		otherwise := map[kind]string{kindBool: "false", kindInt: "-1", kindList: "[-1]"}[answer.kind]
		return termf(answer.valueType, g.word(
			"CASE WHEN %[1]s <> 0 THEN %[2]s END",
			"CASE WHEN %s = 0 THEN %[3]s ELSE %[2]s END",
			"CASE %s WHEN 0 THEN %[3]s ELSE %[2]s END",
			"coalesce(CASE WHEN %s = 0 THEN %[3]s END, %[2]s)",
		), divisor, answer, otherwise)
	})
}

// asking matches a node, and then returns or tests what ask gives for each row.
func (g *generator) asking(ask func() term) projection {
	node, text := g.newNode(g.connectedTable(), 8)
	if g.Chance(30) {
		// The answer may be the key of a join with another pattern.
		answer := ask()
		other, more := g.loneNode(g.connectedTable(), 0)
		test := g.testOf(answer)
		if answer.kind == kindInt {
			test = fmt.Sprintf("%s = %s", answer, only(g, func() term { return g.peerOf(answer) }, other))
		}
		g.emit("MATCH " + more + g.word(", ", "\nMATCH ") + text + g.where(10, test))
		return g.tally()
	}
	if g.Chance(25) {
		text += g.word(", ", "\nOPTIONAL MATCH ") + g.chain(shape{steps: 1, attached: 100}).text
	}
	g.emit("MATCH " + text)
	answer := ask()
	if g.Chance(55) {
		return projection{keys: []term{node, answer}, sorted: 20, limited: 50}
	}
	g.emit("WITH * WHERE " + g.testOf(answer))
	if g.Chance(40) {
		return g.tally()
	}
	return projection{keys: []term{node}, distinct: g.Chance(20)}
}

// testOf makes a condition of what inquiry gives.
func (g *generator) testOf(answer term) string {
	switch answer.kind {
	case kindBool:
		return g.maybe(35, "NOT ") + answer.text
	case kindList:
		return fmt.Sprintf(g.word("size(%s) > 0", "size(%s) <> 1", "1 IN %s"), answer)
	default:
		return answer.text + g.word(" > 0", " = 0", " > 1", " <= 2")
	}
}

// inquiry gives a subquery of any form: a condition, an integer or a list of integers. Further may give one more
// condition for it, in its scope.
func (g *generator) inquiry(further func() string) term {
	defer g.nest()()
	g.subqueries++
	pattern, tie := g.tiedPattern()
	where := g.where(20, tie, further())
	match, item := "MATCH "+pattern.text+where, g.scalar(kindInt, 0)
	truth, integer := valueType{kind: kindBool}, valueType{kind: kindInt}
	bag := valueType{kind: kindList, item: &integer, open: true}
	total := func() string {
		return fmt.Sprintf(g.word("count(%s)", "count(DISTINCT %s)", "min(%s)", "max(%s)", "sum(%s)"), item)
	}
	return choose(g.dice, []option[term]{
		{8, func() term { return termf(truth, "EXISTS { %s }", match) }},
		{6, func() term { return termf(integer, "COUNT { %s }", match) }},
		{2, func() term {
			return termf(integer, "COUNT { %s RETURN DISTINCT %s AS %s }", match, item, g.fresh(kindInt))
		}},
		{2, func() term {
			return termf(integer, "COUNT { %s RETURN %s AS %s, count(*) AS %s }", match, item, g.fresh(kindInt), g.fresh(kindInt))
		}},
		{3, func() term {
			return termf(truth, "EXISTS { %s WITH %s AS %s WHERE %[3]s %[4]s RETURN 1 AS one }", match, total(), g.fresh(kindInt), g.word("> 1", "= 0", "IS NULL"))
		}},
		{3, func() term {
			return termf(integer, "COLLECT { %s RETURN %s AS %s }[0]", match, total(), g.fresh(kindInt))
		}},
		{3, func() term {
			return termf(listType(integer), "COLLECT { %s RETURN %s AS %s ORDER BY %[3]s%[4]s }", match, item, g.fresh(kindInt), g.maybe(50, " LIMIT 2"))
		}},
		{when(pattern.steps > 0, 4), func() term { return termf(bag, "[%s%s | %s]", pattern, where, item) }},
		{when(where == "" && pattern.anonymous, 30), func() term { return termf(truth, "exists(%s)", pattern) }},
	})
}

// A tiedChain is anonymous if it defines no variable, and so can stand as a condition.
type tiedChain struct {
	chain
	anonymous bool
}

// tiedPattern gives a pattern that starts at a node of the row, or else one that an equality or a later MATCH may tie
// to the row.
func (g *generator) tiedPattern() (pattern tiedChain, equality string) {
	outer := g.scope
	starts := lists.Filter(g.variables(kindNode), func(v term) bool { return len(g.moves(v.node)) > 0 })
	switch {
	case len(starts) > 0 && g.Chance(25):
		a := pick(g.dice, starts)
		h := g.hop(a.node, g.span(), nil)
		_, end := g.node(h.to, 70, 100)
		return tiedChain{chain{"(" + a.text + ")" + h.text("") + end, 1}, true}, ""
	case len(starts) > 0 && g.Chance(55):
		return tiedChain{chain: g.chain(shape{steps: g.Between(1, 2), attached: 100, closed: 15, ranges: 55})}, ""
	}
	g.scope = nil
	pattern.chain = g.chain(shape{steps: g.Below(2), ranges: 35, anonymous: 15})
	inner := g.simple()
	g.scope = slices.Concat(outer, g.scope)
	switch {
	case g.Chance(20): // only a subquery further in may use the row
		return pattern, ""
	case g.Chance(30): // the tie comes late, so this is no pattern for a comprehension
		late := only(g, func() chain { return g.chain(shape{steps: g.Below(2), attached: 100}) }, outer...)
		return tiedChain{chain: chain{text: pattern.text + " MATCH " + late.text}}, ""
	}
	return pattern, fmt.Sprintf("%s = %s", inner, only(g, func() term { return g.peerOf(inner) }, outer...))
}

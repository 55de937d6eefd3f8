package fuzz

import (
	"fmt"

	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

func (g *generator) scalarKind() kind {
	return pick(g.dice, []kind{kindInt, kindInt, kindInt, kindInt, kindString, kindString, kindFloat, kindFloat, kindBool, kindDate})
}

// value gives an expression of any type, with at most depth levels of operators.
func (g *generator) value(depth int) term {
	atoms := g.atoms(func(valueType) bool { return true })
	elements := lists.Filter(g.scope, func(v term) bool { return v.kind == kindNode || v.kind == kindRel })
	return choose(g.dice, []option[term]{
		{when(len(atoms) > 0, 50), func() term { return pick(g.dice, atoms) }},
		{when(len(g.scope) > 0, 10), func() term { return pick(g.dice, g.scope) }},
		{25, func() term { return g.scalar(g.scalarKind(), depth) }},
		{when(depth > 0, 8), func() term { return g.anyList(depth, true) }},
		{when(depth > 0, 4), func() term { return g.mixed(depth) }},
		{when(depth > 0, 2), func() term {
			first := g.fixedValue(depth - 1)
			return termf(valueType{kind: kindMap, item: &first.valueType}, "{first: %s, another: %s}", first, g.fixedValue(0))
		}},
		{when(depth > 0 && len(elements) > 0, 3), func() term { return g.contents(pick(g.dice, elements)) }},
		{when(depth > 0, 2), func() term {
			list := g.anyList(depth-1, false)
			return termf(*list.item, g.word("head(%s)", "last(%s)", "%s[1]"), list)
		}},
		{when(depth > 0, 1), func() term {
			format := g.word("exp(%s %% 4)", "log(%s)", "sin(%s)", "(%s ^ 2)")
			return termf(valueType{kind: kindFloat, open: true}, format, g.scalar(kindFloat, 0))
		}},
	})
}

// fixedValue gives a value that can be compared, grouped and put inside another.
func (g *generator) fixedValue(depth int) term {
	if t := g.value(depth); !t.open {
		return t
	}
	return g.scalar(kindInt, depth)
}

// simple gives a scalar that need not be tame, most often a property.
func (g *generator) simple() term {
	if atoms := g.atoms(func(t valueType) bool { return t.kind.isScalar() && !t.open }); len(atoms) > 0 && g.Chance(85) {
		return pick(g.dice, atoms)
	}
	return g.scalar(g.scalarKind(), 1)
}

// contents looks at an element as a whole.
func (g *generator) contents(element term) term {
	names := valueType{kind: kindList, item: &valueType{kind: kindString}, open: true}
	properties := g.propertiesOf(element.valueType)
	return choose(g.dice, []option[term]{
		{1, func() term { return termf(names, "keys(%s)", element) }},
		{when(element.kind == kindNode, 1), func() term { return termf(names, "labels(%s)", element) }},
		{when(element.kind == kindRel && element.node != "", 2), func() term {
			return termf(valueType{kind: kindNode, node: element.node}, "startNode(%s)", element)
		}},
		{when(len(properties) > 0, 2), func() term {
			p := pick(g.dice, properties)
			return termf(valueType{kind: kindMap, item: &p.valueType}, "%s {%s, first: %s.%s}", element, g.word(".*", "."+p.text), element, p)
		}},
	})
}

// mixed gives a value of the type ANY. It is often an integer in one row and a float in the next.
func (g *generator) mixed(depth int) term {
	first := g.scalar(pick(g.dice, []kind{kindInt, kindInt, kindFloat, kindString}), depth-1)
	second := g.scalar(pick(g.dice, []kind{kindFloat, kindFloat, kindInt, kindString, kindBool}), depth-1)
	t := valueType{kind: first.kind, mixed: true}
	if g.Chance(40) {
		return termf(t, "coalesce(%s, %s)", first, second)
	}
	return termf(t, "CASE WHEN %s THEN %s ELSE %s END", g.condition(depth-1), first, second)
}

// scalar gives a tame expression of one kind.
func (g *generator) scalar(k kind, depth int) term {
	t := valueType{kind: k}
	atoms := g.atoms(func(t valueType) bool { return t.kind == k && t.tame() })
	below := func() term { return g.scalar(k, depth-1) }
	deep := depth > 0
	return choose(g.dice, []option[term]{
		{when(len(atoms) > 0, 40), func() term { return pick(g.dice, atoms) }},
		{8, func() term { return g.constant(t, g.datum(t, 8)) }},
		{when(deep && k != kindDate, 50), func() term { return term{text: g.operation(k, depth-1), valueType: t} }},
		{when(deep, 5), func() term { return termf(t, "coalesce(%s, %s)", below(), below()) }},
		{when(deep, 5), func() term {
			return termf(t, "CASE WHEN %s THEN %s%s END", g.condition(depth-1), below(), g.otherwise(k))
		}},
		{when(deep, 2), func() term {
			subject := g.simple()
			return termf(t, "CASE %s WHEN %s THEN %s WHEN %s THEN %s%s END",
				subject, g.whens(subject), below(), g.whens(subject), g.scalar(k, 0), g.otherwise(k))
		}},
		{when(deep, 3), func() term { return termf(t, "%s[%s]", g.list(k, depth-1, false), g.scalar(kindInt, 0)) }},
		{when(deep, 1), func() term { return termf(t, "nullIf(%s, %s)", below(), g.scalar(k, 0)) }},
		{when(deep && k <= kindString, 3), func() term { return g.reduce(t, depth-1) }},
	})
}

// whens gives what follows the WHEN of a CASE with a subject.
func (g *generator) whens(subject term) string {
	return commas(lists.Make(pick(g.dice, []int{1, 1, 2}), func() string {
		if g.Chance(15) {
			return g.word("IS NULL", "IS NOT NULL", "IS TYPED "+g.typeName(0))
		}
		return g.word("", "", "", "= ", "< ", ">= ", "<> ") + g.counterpart(subject).text
	}))
}

func (g *generator) otherwise(k kind) string {
	if g.Chance(30) {
		return ""
	}
	return " ELSE " + g.scalar(k, 0).text
}

func (g *generator) reduce(t valueType, depth int) term {
	list, start, total := g.anyList(depth, false), g.scalar(t.kind, 0), g.fresh(t.kind)
	defer g.nest()()
	item := g.declare(*list.item)
	return termf(t, "reduce(%s = %s, %s IN %s | %s + %s)", total, start, item, list, total, g.scalar(t.kind, 0))
}

// operation applies an operator or a function whose result is of a kind, to operands of a depth.
func (g *generator) operation(k kind, depth int) string {
	switch k {
	case kindInt:
		return g.intOperation(depth)
	case kindFloat:
		return g.floatOperation(depth)
	case kindString:
		return g.stringOperation(depth)
	default:
		return "(" + g.condition(depth) + ")"
	}
}

// apply is the option of filling a format with operands of some kinds.
func (g *generator) apply(weight, depth int, format string, kinds ...kind) option[string] {
	return option[string]{weight, func() string {
		return fmt.Sprintf(format, lists.Map(kinds, func(k kind) any { return g.scalar(k, depth) })...)
	}}
}

func (g *generator) intOperation(depth int) string {
	return choose(g.dice, []option[string]{
		g.apply(8, depth, "(%s + %s)", kindInt, kindInt),
		g.apply(5, depth, "(%s - %s)", kindInt, kindInt),
		g.apply(4, depth, "(%s * "+g.word("2", "-3")+")", kindInt),
		g.apply(6, depth, "(%s "+g.word("/ 2", "/ -2", "%% 2", "%% 3")+")", kindInt),
		g.apply(2, 0, "CASE WHEN %[2]s <> 0 THEN %[1]s / %[2]s END", kindInt, kindInt), // must not fail
		g.apply(3, depth, g.word("abs(%s)", "sign(%s)", "(-(%s))"), kindInt),
		g.apply(3, depth, g.word("size(%s)", "toInteger(%s)"), kindString),
		g.apply(1, depth, g.word("%s.year", "%s.month", "%s.day"), kindDate),
		{4, func() string { return "size(" + g.anyList(depth, true).text + ")" }},
		{when(g.mayNest(), 6), func() string { return "COUNT { " + g.subquery() + " }" }},
		{when(g.mayNest(), 2), func() string {
			g.subqueries++
			if pattern := g.chain(shape{steps: 1, attached: 100, ranges: 20, anonymous: 100}); pattern.steps > 0 {
				return "size(" + pattern.text + ")"
			}
			return "0"
		}},
		{when(g.risky, 30), g.fallibleOperation},
	})
}

func (g *generator) fallibleOperation() string {
	g.fallible = true
	wild := g.atoms(func(t valueType) bool { return t.kind == kindInt && t.extreme && (!t.mixed || !g.lenient) })
	return choose(g.dice, []option[string]{
		g.apply(3, 0, "(%s "+g.word("/", "%%", "*")+" %s)", kindInt, kindInt),
		g.apply(1, 0, "(%s + 9223372036854775805)", kindInt),
		g.apply(1, 1, "toInteger(%s)", kindFloat),
		{when(len(wild) > 0, 3), func() string {
			return fmt.Sprintf("sign(%s %s %s)", pick(g.dice, wild), g.word("+", "-", "*", "/"), g.scalar(kindInt, 0))
		}},
	})
}

func (g *generator) floatOperation(depth int) string {
	number := pick(g.dice, []kind{kindFloat, kindInt})
	return choose(g.dice, []option[string]{
		g.apply(6, depth, "(%s "+g.word("+", "-", "*")+" %s)", kindFloat, number),
		g.apply(2, depth, "(%s "+g.word("/ 2.0", "/ 3.0", "%% 1.5")+")", number),
		g.apply(1, depth, g.word("toFloat(%s)", "sqrt(abs(%s))"), number),
		g.apply(2, depth, g.word("abs", "floor", "ceil", "round")+"(%s)", kindFloat),
	})
}

func (g *generator) stringOperation(depth int) string {
	return choose(g.dice, []option[string]{
		g.apply(5, depth, "(%s "+g.word("+", "+", "||")+" %s)", kindString, kindString),
		g.apply(1, depth, g.word("bTrim", "lTrim", "rTrim")+"(%s, %s)", kindString, kindString),
		g.apply(1, depth, "trim("+g.word("", "BOTH ", "LEADING ", "TRAILING ")+g.word("'a' ", "'é' ")+"FROM %s)", kindString),
		{2, func() string {
			return "valueType(" + pick(g.dice, []term{g.simple(), g.list(g.scalarKind(), 0, true), g.mixed(1)}).text + ")"
		}},
		g.apply(4, depth, g.word("toUpper", "toLower", "trim", "lTrim", "rTrim", "reverse")+"(%s)", kindString),
		g.apply(3, depth, g.word("left(%s, 1)", "right(%s, 2)", "substring(%s, 1)", "substring(%s, 1, 2)"), kindString),
		g.apply(1, depth, "replace(%s, "+g.word("'a'", "'ab'", "'é'")+", %s)", kindString, kindString),
		g.apply(3, 0, "toString(%s)", g.scalarKind()),
	})
}

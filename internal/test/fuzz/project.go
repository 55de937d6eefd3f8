package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A projection is the content of a WITH or a RETURN.
type projection struct {
	distinct     bool
	keys, totals []term
	// sorted and limited are how often it has ORDER BY, and then SKIP or LIMIT, in percent.
	sorted, limited int
	// cut asks for SKIP or LIMIT, even without ORDER BY.
	cut bool
	// renamed gives every column a new name.
	renamed bool
}

func (g *generator) projection() projection {
	p := projection{sorted: 35, limited: 55}
	switch at := g.Below(100); {
	case at < 45:
		p.keys = lists.Make(g.Between(1, 3), func() term { return g.value(g.Between(0, 2)) })
	case at < 60:
		p.distinct, p.keys = true, lists.Make(g.Between(1, 2), func() term { return g.fixedValue(g.Below(2)) })
	default:
		p.keys = lists.Make(g.Below(3), func() term { return g.fixedValue(g.Below(2)) })
		p.totals = lists.Make(g.Between(1, 3), g.aggregate)
	}
	return p
}

func (g *generator) aggregate() term {
	integer, rounded := valueType{kind: kindInt}, valueType{kind: kindFloat, open: true}
	distinct := g.maybe(22, "DISTINCT ")
	number := func() term { return g.scalar(pick(g.dice, []kind{kindInt, kindInt, kindFloat}), g.Below(2)) }
	// A lenient pattern may rule out its own witness. That can leave a mixed property with no number among its types,
	// and a sum of it is then a compile error.
	wild := g.atoms(func(t valueType) bool {
		return t.kind == kindInt && (t.extreme || t.mixed) && !t.open && (!t.mixed || !g.lenient)
	})
	return choose(g.dice, []option[term]{
		{14, func() term { return termf(integer, "count(*)") }},
		{12, func() term { return termf(integer, "count(%s%s)", g.maybe(50, "DISTINCT "), g.fixedValue(0)) }},
		{12, func() term {
			arg := number()
			return termf(arg.valueType, "sum(%s%s)", distinct, arg)
		}},
		{12, func() term {
			arg := g.sortable()
			return termf(arg.valueType, "%s(%s)", g.word("min", "max"), arg)
		}},
		{5, func() term { return termf(valueType{kind: kindFloat}, "avg(%s%s)", distinct, number()) }},
		{10, func() term {
			arg := g.fixedValue(g.Below(2))
			return termf(valueType{kind: kindList, item: &arg.valueType, open: true}, "collect(%s%s)", distinct, arg)
		}},
		{2, func() term { return termf(rounded, "%s(%s%s)", g.word("stDev", "stDevP"), distinct, number()) }},
		{2, func() term { return termf(rounded, "percentileCont(%s, %s)", number(), g.fraction()) }},
		{2, func() term {
			arg := number()
			return termf(arg.valueType, "percentileDisc(%s, %s)", arg, g.fraction())
		}},
		{3, func() term {
			format := g.word("(count(*) + count(%s))", "size(collect(%s))", "(max(%s) - count(*))", "coalesce(min(%s), -7)")
			return termf(integer, format, g.scalar(kindInt, 0))
		}},
		{when(g.risky && len(wild) > 0, 30), func() term {
			g.fallible = true
			return termf(rounded, "sum(%s)", pick(g.dice, wild))
		}},
	})
}

func (g *generator) fraction() string { return g.word("0.0", "0.25", "0.5", "0.75", "1.0") }

func (g *generator) sortable() term {
	if t := g.value(g.Below(2)); t.sortable() {
		return t
	}
	return g.simple()
}

// project writes a WITH or a RETURN, whose columns become the scope.
func (g *generator) project(keyword string, p projection) {
	var items []string
	var columns []term
	for _, t := range slices.Concat(p.keys, p.totals) {
		named := func(v term) bool { return v.text == t.text }
		if !slices.ContainsFunc(g.scope, named) || slices.ContainsFunc(columns, named) || p.renamed || g.Chance(15) {
			alias := g.fresh(t.kind)
			items, t.text = append(items, t.text+" AS "+alias), alias
		} else {
			items = append(items, t.text)
		}
		columns = append(columns, t)
	}
	text := keyword + " "
	if p.distinct {
		text += "DISTINCT "
	}
	text += commas(items)

	var keys []string
	if g.Chance(p.sorted) {
		if !p.distinct && len(p.totals) == 0 && g.Chance(35) {
			keys = append(keys, g.sortable().text) // of the earlier variables
		}
		keys = append(keys, g.sortKeys(columns)...)
	}
	if len(keys) > 0 {
		text += " ORDER BY " + commas(lists.Map(keys, func(key string) string { return key + g.maybe(40, " DESC") }))
	}
	if p.cut || len(keys) > 0 && g.Chance(p.limited) || g.Chance(3) {
		if g.Chance(25) {
			text += " SKIP " + g.rowCount(0, 1, 1, 2, 35)
		}
		if g.Chance(90) {
			text += " LIMIT " + g.rowCount(0, 1, 1, 2, 2, 3, 3, 5, 10, 40, 100)
		}
	}
	g.scope = columns
	if keyword == "WITH" {
		text += g.where(25)
	}
	g.emit(text)
}

// sortKeys most often gives enough keys to order the rows totally, in which a node goes by its key.
func (g *generator) sortKeys(columns []term) (keys []string) {
	for _, c := range columns {
		at := g.Below(len(keys) + 1)
		switch {
		case g.Chance(10):
		case c.sortable():
			keys = slices.Insert(keys, at, c.text)
		case c.kind == kindNode:
			keys = slices.Insert(keys, at, c.text+"."+dataset.Key)
		}
	}
	return keys
}

func (g *generator) rowCount(choices ...int64) string {
	n := pick(g.dice, choices)
	if g.Chance(25) {
		return g.parameter("", n)
	}
	return fmt.Sprint(n)
}

// where gives a WHERE of the required conditions and, in a percentage of cases, of random ones too.
func (g *generator) where(percent int, required ...string) string {
	conditions := lists.Filter(required, func(c string) bool { return c != "" })
	for more := g.Chance(percent); more; more = g.Chance(22) {
		at := g.Below(len(conditions) + 1)
		conditions = slices.Insert(conditions, at, g.predicate())
	}
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

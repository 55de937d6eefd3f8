package fuzz

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A generator writes one well-typed query for a graph.
type generator struct {
	dice
	schema dataset.Schema
	// samples holds the values in each column, by table and column name.
	samples map[[2]string][]reference.Value
	// lenient allows what only lenient checking accepts.
	lenient bool
	// risky allows expressions that can fail, and fallible says that there is one.
	risky, fallible bool

	scope      []term
	clauses    []string
	params     []parameter
	names      int
	subqueries int
}

func columnSamples(graph *reference.Graph) map[[2]string][]reference.Value {
	samples := map[[2]string][]reference.Value{}
	add := func(table string, properties reference.Map) {
		for name, v := range properties {
			samples[[2]string{table, name}] = append(samples[[2]string{table, name}], v)
		}
	}
	for _, n := range graph.Nodes {
		add(n.Labels[0], n.Properties)
	}
	for _, r := range graph.Rels {
		add(r.Type, r.Properties)
	}
	return samples
}

func (g *generator) emit(clause string) { g.clauses = append(g.clauses, clause) }

// A theme writes some clauses, and gives the projection that should follow them.
type theme struct {
	name   string
	weight int
	write  func(*generator) projection
}

var themes = []theme{
	{"clauses", 26, (*generator).freeClauses},
	{"nested", 7, (*generator).nested},
	{"values", 7, (*generator).values},
	{"lookup", 5, (*generator).lookup},
	{"join", 7, (*generator).join},
	{"cycle", 7, (*generator).cycle},
	{"factorized", 12, (*generator).factorized},
	{"counted", 5, (*generator).countedOptional},
	{"top", 4, (*generator).top},
	{"collect", 4, (*generator).orderedCollect},
	{"reach", 12, (*generator).reach},
	{"exists", 4, (*generator).reachable},
	{"shortest", 11, (*generator).shortest},
	{"trail", 7, (*generator).trail},
	{"correlated", 12, (*generator).correlated},
	{"deep", 8, (*generator).deep},
	{"guarded", 8, (*generator).guarded},
	{"deviation", 2, (*generator).deviation},
	{"member", 7, (*generator).member},
	{"unsorted", 7, (*generator).unsorted},
	{"ends", 5, (*generator).farEnds},
	{"between", 5, (*generator).between},
	{"labels", 3, (*generator).eitherLabel},
	{"keyed", 7, (*generator).lateKey},
	{"clique", 5, (*generator).clique},
	{"square", 4, (*generator).square},
	{"pairs", 5, (*generator).pairs},
	{"searched", 2, (*generator).searched},
	{"call", 22, (*generator).called},
	{"quantified", 22, (*generator).quantified},
	{"selector", 26, (*generator).selected},
	{"steered", 12, (*generator).steered},
	{"fold", 5, (*generator).folded},
}

// query writes a whole query around a theme.
func (g *generator) query(t theme) string {
	if g.Chance(5) {
		g.union(t)
		return strings.Join(g.clauses, "\n")
	}
	if g.Chance(12) {
		g.clause()
	}
	p := t.write(g)
	if g.Chance(20) {
		g.project("WITH", p)
		if g.Chance(60) {
			g.clause()
		}
		p = g.projection()
	}
	if len(g.scope) > 0 && g.Chance(2) {
		g.emit("RETURN *")
	} else {
		g.project("RETURN", p)
	}
	return strings.Join(g.clauses, "\n")
}

func (g *generator) union(t theme) {
	keyword, kinds := g.word("UNION", "UNION ALL"), lists.Make(g.Between(1, 2), g.scalarKind)
	for i := range pick(g.dice, []int{2, 2, 2, 3}) {
		if g.scope = nil; i == 0 {
			g.project("WITH", t.write(g))
		} else {
			g.emit(keyword)
			g.clause()
		}
		var items []string
		for j, k := range kinds {
			item := g.scalar(k, g.Below(2))
			if g.Chance(30) {
				item = g.fixedValue(0)
			}
			items = append(items, item.text+" AS "+[]string{"first", "second"}[j])
		}
		g.emit("RETURN " + commas(items))
	}
}

// clause writes any clause but RETURN.
func (g *generator) clause() {
	started := len(g.scope) > 0
	switch at := g.Below(100); {
	case at < 12:
		g.unwind(g.anyList(g.Below(2), true))
	case at < 40 && started:
		p := g.projection()
		if len(p.totals) == 0 || g.Chance(50) {
			p.keys = slices.Concat(lists.Filter(g.scope, func(v term) bool { return !v.open && g.Chance(50) }), p.keys)
		}
		g.project("WITH", p)
	case at < 42 && started:
		value := g.value(1)
		g.emit("WITH *, " + value.text + " AS " + g.declare(value.valueType).text + g.where(30))
	case at < 45 && started:
		g.order()
	case at < 49 && started && g.subqueries < 2:
		g.call()
	case at < 67 && started, at < 15:
		g.match("OPTIONAL MATCH")
	default:
		g.match("MATCH")
	}
}

func (g *generator) match(keyword string) {
	patterns := lists.Make(pick(g.dice, []int{1, 1, 1, 1, 2}), func() string {
		steps := pick(g.dice, []int{0, 1, 1, 1, 1, 2, 2, 3})
		return g.chain(shape{steps: steps, attached: 80, closed: 15, anchored: 15, ranges: 15, named: 12}).text
	})
	g.emit(keyword + " " + commas(patterns) + g.where(50))
}

func (g *generator) unwind(list term) term {
	item := g.declare(*list.item)
	g.emit("UNWIND " + list.text + " AS " + item.text)
	return item
}

func (g *generator) freeClauses() projection {
	for range pick(g.dice, []int{1, 1, 2, 2, 3, 4}) {
		g.clause()
	}
	return g.projection()
}

// values gives few rows and deep expressions.
func (g *generator) values() projection {
	if g.Chance(50) {
		g.unwind(g.anyList(1, true))
	} else {
		g.emit("MATCH " + g.chain(shape{steps: g.Below(2)}).text)
	}
	p := projection{keys: lists.Make(g.Between(1, 3), func() term { return g.value(3) }), sorted: 15}
	if g.Chance(20) {
		// This cannot fail unless a rewrite moves it before its filter.
		divisor := g.scalar(kindInt, 0)
		g.emit("WITH * WHERE " + divisor.text + " <> 0")
		p.keys = append(p.keys, termf(divisor.valueType, "(12 / %s)", divisor))
	}
	return p
}

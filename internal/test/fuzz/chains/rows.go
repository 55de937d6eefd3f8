package chains

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A pipeline is the row calls so far, with the columns that they leave.
type pipeline struct {
	*generator
	calls   []any
	columns columns
}

// rows draws calls on the nodes or the edges of a graph, which w may have had a part in.
func (g *generator) rows(s shape, w walk) []any {
	table, from, flags := "nodes", s.nodes, w.nodeFlags
	if g.Chance(35) {
		table, from, flags = "edges", s.edges, w.edgeFlags
	}
	if table == "nodes" && len(flags) == 0 && len(w.edgeFlags) > 0 { // that would be a row for each match
		table, from, flags = "edges", s.edges, w.edgeFlags
	}
	var source any
	if len(flags) > 0 && (table == "nodes" || g.Chance(60)) {
		source = pick(g.dice, flags...)
	}
	if g.Chance(7) {
		return []any{call("count_table", "table", table, "source", source, "alias", g.fresh("c"))}
	}
	p := &pipeline{g, []any{call("rows", "table", table, "source", source)}, from}
	return p.more(g.Between(0, 4))
}

// matchRows draws calls on the matches of a walk. It soon gives the columns names without a dot.
func (g *generator) matchRows(w walk) []any {
	p := &pipeline{g, []any{call("rows", "table", g.maybe(50, "nodes"))}, w.addressed}
	if g.Chance(25) {
		p.where()
	}
	if g.Chance(15) {
		p.order()
	}
	if g.Chance(12) {
		return append(p.calls, call("count_table", "alias", g.fresh("c")))
	}
	p.project(false)
	return p.more(g.Between(0, 2))
}

func (p *pipeline) more(calls int) []any {
	for range calls {
		pick(p.dice, p.where, p.where, p.order, p.page, p.distinct, p.unwind, p.group, p.group, p.group,
			func() { p.project(false) }, func() { p.project(p.Chance(60)) })()
	}
	// Only the last call may fail, since nothing obliges an engine to work out a column that it drops.
	if ints := p.columns.of(func(k kind) bool { return k == kindInt }); len(ints) > 0 && p.Chance(4) {
		p.add("select", "items", []any{[]any{p.fresh("c"), "7 " + pick(p.dice, "/ ", "% ") + pick(p.dice, ints...).name}})
	}
	return p.calls
}

func (p *pipeline) add(function string, keysAndValues ...any) {
	p.calls = append(p.calls, call(function, keysAndValues...))
}

func (p *pipeline) where() {
	if p.Chance(65) {
		p.add("where_rows", "expr", p.expr(kindBool, 2), "filter_dict", p.maybe(15, p.filter(p.columns)))
	} else {
		p.add("where_rows", "filter_dict", p.filter(p.columns))
	}
}

func (p *pipeline) project(extend bool) {
	var items []any
	var out columns
	if extend {
		out = p.columns
	}
	for _, c := range shuffled(p.dice, p.columns)[:min(p.Between(1, 4), len(p.columns))] {
		name, expr := p.fresh("c"), c.name
		switch {
		case p.Chance(40):
			c = column{kind: pick(p.dice, kindInt, kindInt, kindNumber, kindString, kindBool, kindList)}
			expr = p.expr(c.kind, 2)
		case !extend && !strings.Contains(c.name, ".") && p.Chance(60):
			items, out = append(items, c.name), out.with(c)
			continue
		}
		items, out = append(items, []any{name, expr}), out.with(column{name, c.kind, c.samples})
	}
	if p.columns = out; extend {
		p.add("with_", "items", items, "extend", true)
	} else {
		p.add(pick(p.dice, "select", "select", "return_", "with_"), "items", items)
	}
}

func (p *pipeline) order() { p.orderBy(p.Between(1, 2)) }

func (p *pipeline) orderBy(count int) {
	sortable := shuffled(p.dice, p.columns.of(kind.isScalar))
	exprs := lists.Map(sortable[:min(count, len(sortable))], func(c column) string { return c.name })
	if len(exprs) == 0 || p.Chance(20) {
		exprs = slices.Insert(exprs, 0, p.expr(pick(p.dice, kindInt, kindString), 1))
	}
	p.add("order_by", "keys", lists.Map(exprs, func(expr string) any { return []any{expr, pick(p.dice, "asc", "desc")} }))
}

func (p *pipeline) page() {
	if p.Chance(85) {
		p.orderBy(pick(p.dice, 1, 4, 8))
	}
	skips := p.Chance(45)
	if skips {
		p.add("skip", "value", p.count(p.Below(4)))
	}
	if !skips || p.Chance(60) {
		p.add("limit", "value", p.count(pick(p.dice, 0, 1, 2, 3, 5, 8, 50)))
	}
}

func (p *pipeline) distinct() {
	if p.Chance(60) {
		p.project(false)
	} else { // the name of a table is no column of a whole row
		p.columns = lists.Filter(p.columns, func(c column) bool { return c.name != "type" || len(p.columns) == 1 })
	}
	// Whether two collected lists are equal depends on their order.
	if !slices.ContainsFunc(p.columns, func(c column) bool { return c.kind == kindOpaque }) {
		p.add("distinct")
	}
}

func (p *pipeline) unwind() {
	name := "value"
	if p.Chance(70) || slices.ContainsFunc(p.columns, func(c column) bool { return c.name == name }) {
		name = p.fresh("c")
		p.add("unwind", "expr", p.expr(kindList, 1), "as_", name)
	} else {
		p.add("unwind", "expr", p.expr(kindList, 1))
	}
	p.columns = p.columns.with(column{name: name, kind: kindInt})
}

func (p *pipeline) group() {
	scalars := p.columns.of(kind.isScalar)
	if len(scalars) == 0 {
		return
	}
	out := shuffled(p.dice, scalars)[:min(pick(p.dice, 1, 1, 2), len(scalars))]
	keys := lists.Map(out, func(c column) any { return c.name })
	aggregations := lists.Make(p.Between(1, 3), func() any {
		name, c := p.fresh("c"), pick(p.dice, scalars...)
		function, result := pick(p.dice, "count", "count_distinct", "sum", "min", "max", "avg", "mean", "collect", "collect", "collect_distinct"), kindInt
		if summed := function == "sum" || function == "avg" || function == "mean"; p.Chance(15) || summed && !c.kind.isNumber() {
			c.kind = pick(p.dice, kindInt, kindNumber)
			c.name = p.expr(c.kind, 1)
		}
		switch function {
		case "sum", "min", "max":
			result = c.kind
		case "avg", "mean", "collect", "collect_distinct": // a mean is not exact enough to go on with
			result = kindOpaque
		}
		if out = append(out, column{name: name, kind: result}); function == "count" && p.Chance(50) {
			return []any{name, function}
		}
		return []any{name, function, c.name}
	})
	p.columns = out
	p.add("group_by", "keys", keys, "aggregations", aggregations)
}

// forms lists the expressions of each kind. A letter in braces is an operand: an integer, a number, a string, a
// boolean or a list.
var forms = map[kind][]string{
	kindInt: {
		"({i} + {i})", "({i} - {i})", "({i} * 3)", "({i} / 2)", "({i} / -2)", "({i} % 3)", "({i} % -2)", "abs({i})", "coalesce({i}, {i})",
		"size({s})", "size({l})", "CASE WHEN {b} THEN {i} ELSE {i} END", "CASE WHEN {b} THEN {i} END",
	},
	kindNumber: {"({n} + {n})", "({n} - {i})", "({n} * 0.5)", "({n} / 2.0)", "abs({n})", "coalesce({n}, 0.25)"},
	kindString: {"toLower({s})", "toUpper({s})", "coalesce({s}, {s})", "({s} + {s})", "CASE {i} WHEN 1 THEN {s} ELSE {s} END"},
	kindBool: {
		"({n} < {n})", "({n} >= {i})", "({i} = {n})", "({i} <> {i})", "({i} != {i})", "({i} <= {i})", "({s} > {s})", "({s} = {s})",
		"({b} AND {b})", "({b} OR {b})", "({b} OR {b})", "(NOT {b})", "({n} IS NULL)", "({n} IS NOT NULL)", "({s} IS NOT NULL)",
		"({i} IN {l})", "({s} IN ['a', 'Ab', null])", "({s} CONTAINS {s})", "({s} STARTS WITH {s})", "({s} ENDS WITH {s})",
	},
	kindList: {"[{i}, {i}]", "[{i}]", "[{i}, {i}, 1]"},
}

var operandKinds = map[byte]kind{'i': kindInt, 'n': kindNumber, 's': kindString, 'b': kindBool, 'l': kindList}

func (p *pipeline) expr(k kind, depth int) string {
	fitting := p.columns.of(func(other kind) bool { return other == k || k == kindNumber && other.isNumber() })
	if depth <= 0 || p.Chance(20) {
		switch {
		case len(fitting) > 0 && p.Chance(75):
			return pick(p.dice, fitting...).name
		case k == kindInt && p.Chance(15):
			return "$" + p.declaredParameter()
		case k == kindInt || k == kindNumber:
			return fmt.Sprint(p.Below(4))
		case k == kindString:
			return "'" + pick(p.dice, texts[:9]...) + "'"
		}
	}
	parts := strings.Split(pick(p.dice, forms[k]...), "{")
	for i, part := range parts[1:] {
		parts[i+1] = p.expr(operandKinds[part[0]], depth-1) + part[len("i}"):]
	}
	return strings.Join(parts, "")
}

// declaredParameter names a new integer parameter whose use need not settle its type.
func (g *generator) declaredParameter() string {
	g.params = append(g.params, parameter{g.fresh("p"), g.datum(kindInt), string(kindInt)})
	return g.params[len(g.params)-1].name
}

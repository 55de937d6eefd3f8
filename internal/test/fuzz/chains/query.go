package chains

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	oracle "github.com/gfqlc/gfqlc/internal/test/reference/chains"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

type (
	object = oracle.Object
	field  = oracle.Field
)

// fields makes an object of keys and values, without the values that are nil.
func fields(keysAndValues ...any) object {
	o := object{}
	for entry := range slices.Chunk(keysAndValues, 2) {
		if entry[1] != nil {
			o = append(o, field{Key: entry[0].(string), Value: entry[1]})
		}
	}
	return o
}

func tagged(tag string, keysAndValues ...any) object {
	return append(fields("type", tag), fields(keysAndValues...)...)
}

func call(function string, keysAndValues ...any) object {
	return tagged("Call", "function", function, "params", fields(keysAndValues...))
}

// A theme is what a query is mostly about.
type theme string

const (
	themeFilters  theme = "filters"
	themeWalks    theme = "walks"
	themeRanges   theme = "ranges"
	themeLabels   theme = "labels"
	themeWhere    theme = "where"
	themeLet      theme = "let"
	themeCalls    theme = "calls"
	themeRows     theme = "rows"
	themeMatches  theme = "matches"
	themeMistakes theme = "mistakes"
	themeDamage   theme = "damage"
)

var themes = []theme{
	themeFilters, themeWalks, themeRanges, themeLabels, themeWhere, themeLet, themeCalls, themeRows, themeMatches, themeMistakes, themeDamage,
}

// A generator draws one query.
type generator struct {
	dice
	theme   theme
	schema  dataset.Schema
	input   shape
	lenient bool
	params  []parameter
	names   int
	// onEdges is set within a filter of edges, which have no first and last.
	onEdges bool
}

type parameter struct {
	name  string
	value reference.Value
	// declared is its type in a `// param:` comment, or empty.
	declared string
}

// often is chance, with a larger percentage under one theme.
func (g *generator) often(under theme, there, elsewhere int) bool {
	if g.theme == under {
		return g.Chance(there)
	}
	return g.Chance(elsewhere)
}

// fresh gives a name that nothing has yet.
func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) parameter(v reference.Value, k kind) object {
	p := parameter{name: g.fresh("p"), value: v}
	if k != kindHuge && g.Chance(30) {
		p.declared = string(k)
	}
	g.params = append(g.params, p)
	return tagged("Param", "name", p.name)
}

func (g *generator) orParameter(v any, k kind) any {
	if g.Chance(15) {
		return g.parameter(v, k)
	}
	return v
}

func (g *generator) count(n int) any { return g.orParameter(int64(n), kindInt) }

func (g *generator) query() object {
	rows := g.theme == themeMatches || g.often(themeRows, 100, 10)
	if g.often(themeLet, 100, 5) {
		let, _ := g.let(nil, rows)
		return let
	}
	chain, _ := g.chain(g.input, true, rows)
	return chain
}

// chain draws a Chain on a graph, and gives the shape of its last graph.
func (g *generator) chain(s shape, allowWhere, rows bool) (object, shape) {
	var steps []any
	calls := func() {
		for g.often(themeCalls, 50, 5) && len(steps) < 8 {
			var step object
			step, s = g.graphCall(s)
			steps = append(steps, step)
		}
	}
	calls()
	perMatch := rows && g.often(themeMatches, 100, 10)
	var w walk
	if perMatch || !g.often(themeCalls, 30, 2) {
		w = g.walk(s, allowWhere, perMatch)
		steps, s = append(steps, w.steps...), w.shape
	}
	if perMatch {
		steps = append(steps, g.matchRows(w)...)
	} else if calls(); rows {
		steps = append(steps, g.rows(s, w)...)
	}
	chain := tagged("Chain", "chain", append([]any{}, steps...))
	if len(w.where) > 0 {
		chain = append(chain, fields("where", w.where)...)
	}
	return chain, s
}

func (g *generator) graphCall(s shape) (object, shape) {
	// adds names a new column of counts, or leaves it its usual name.
	adds := func(usual string) (name any) {
		if g.Chance(50) {
			usual = g.fresh("d")
			name = usual
		}
		s.nodes = s.nodes.with(column{name: usual, kind: kindInt})
		return name
	}
	keys := func() any {
		count := g.Between(0, min(len(s.nodes[0].samples)+2, 30))
		if list := lists.Make(count, func() any { return g.sample(s.nodes[0]) }); g.Chance(75) {
			return list
		}
		return g.parameter(reference.List(lists.Make(count, func() any { return g.sample(s.nodes[0]) })), s.nodes[0].kind+"[]")
	}
	var step object
	switch roll, keyed := g.Below(100), s.nodes[0].kind.isScalar(); {
	case roll < 15:
		step = call("get_degrees", "col", adds("degree"), "degree_in", adds("degree_in"), "degree_out", adds("degree_out"))
	case roll < 22:
		step = call("get_indegrees", "col", adds("degree_in"))
	case roll < 29:
		step = call("get_outdegrees", "col", adds("degree_out"))
	case roll < 37:
		step = call("get_topological_levels", "level_col", adds("level"), "allow_cycles", g.maybe(50, g.Chance(30)), "remove_self_loops", g.maybe(20, g.Chance(50)))
	case roll < 43:
		step = call("prune_self_edges")
	case roll < 45:
		step = call("materialize_nodes")
	case roll < 59 && keyed:
		step = call(pick(g.dice, "keep_nodes", "drop_nodes"), "nodes", keys())
	case roll < 70 && keyed:
		params := fields("nodes", g.maybe(80, keys()), "direction", g.maybe(80, g.direction()),
			pick(g.dice, "hops", "max_hops"), g.maybe(70, g.count(g.Between(1, 3))))
		step = tagged("Call", "function", "hop", "params", append(params, g.moveFilters(s)...))
	case roll < 85:
		step = call("filter_nodes_by_dict", "filter_dict", g.nodeFilter(s))
	default:
		step = call("filter_edges_by_dict", "filter_dict", g.edgeFilter(s))
	}
	return step, s
}

type binding struct {
	name string
	shape
}

// let draws bindings in an order in which they could run, and writes them in another. Outer is nil at the top.
func (g *generator) let(outer []binding, rows bool) (object, shape) {
	names := shuffled(g.dice, []string{"g", "h", "i", "j", "k"})[:g.Between(1, 4)]
	visible := append([]binding{}, lists.Filter(outer, func(b binding) bool { return !slices.Contains(names, b.name) })...)
	var bindings object
	for i, name := range names {
		var op object
		var s shape
		switch givesRows := rows && i == len(names)-1; {
		case len(visible) > 0 && g.Chance(55):
			from := pick(g.dice, visible...)
			op, s = g.chain(from.shape, false, givesRows)
			op = tagged("Ref", "ref", from.name, "chain", op.Get("chain"))
		case len(visible) > 0 && !givesRows && g.Chance(8):
			from := pick(g.dice, visible...)
			op, s = tagged("Ref", "ref", from.name, "chain", []any{}), from.shape
		case outer == nil && g.Chance(20):
			op, s = g.let(visible, givesRows)
		default:
			op, s = g.chain(g.input, true, givesRows)
			if steps := op.Get("chain").([]any); len(steps) == 1 && op.Get("where") == nil {
				op = steps[0].(object)
			}
		}
		bindings, visible = append(bindings, field{Key: name, Value: op}), append(visible, binding{name, s})
	}
	bindings = shuffled(g.dice, bindings)
	let, value := tagged("Let", "bindings", bindings), oracle.LastRun(bindings)
	if last := names[len(names)-1]; rows && value != last {
		let, value = append(let, fields("output", last)...), last
	} else if !rows && g.Chance(15) {
		value = pick(g.dice, names...)
		let = append(let, fields("output", value)...)
	}
	return let, visible[slices.IndexFunc(visible, func(b binding) bool { return b.name == value })].shape
}

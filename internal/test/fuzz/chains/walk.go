package chains

import "github.com/gfqlc/gfqlc/internal/test/reference/lists"

// A walk is a run of Node and Edge steps.
type walk struct {
	steps, where []any
	// shape is that of its subgraph.
	shape shape
	// addressed holds the columns of the named steps that have one element in a match, as in `a.n`.
	addressed columns
	// nodeFlags and edgeFlags are the names of its steps.
	nodeFlags, edgeFlags []string
}

func (g *generator) walk(s shape, allowWhere, perMatch bool) walk {
	w := walk{shape: s}
	comparing := allowWhere && (g.often(themeWhere, 100, 8) || g.theme == themeLet && g.Chance(25))
	naming := pick(g.dice, 0, 30, 70)
	if comparing || perMatch {
		naming = 75
	}
	address := func(name string, from columns) {
		for _, c := range from {
			w.addressed = append(w.addressed, column{name + "." + c.name, c.kind, c.samples})
		}
	}
	node := func(filtering int, named bool) {
		step := tagged("Node")
		if g.Chance(filtering) {
			step = append(step, fields("filter_dict", g.nodeFilter(s))...)
		}
		if named {
			name := g.fresh("a")
			step, w.nodeFlags = append(step, fields("name", name)...), append(w.nodeFlags, name)
			w.shape.nodes = w.shape.nodes.with(column{name: name, kind: kindBool})
			address(name, s.nodes)
		}
		w.steps = append(w.steps, step)
	}
	edges := pick(g.dice, 0, 1, 1, 1, 1, 2, 2, 2, 3)
	if g.often(themeFilters, 65, 0) {
		edges = 0
	}
	for i := range edges + 1 {
		if i > 0 {
			step, single := g.edge(s, &w.shape, perMatch)
			if g.Chance(naming) {
				name := g.fresh("e")
				step, w.edgeFlags = append(step, fields("name", name)...), append(w.edgeFlags, name)
				w.shape.edges = w.shape.edges.with(column{name: name, kind: kindBool})
				if single {
					address(name, s.edges)
				}
			}
			w.steps = append(w.steps, step)
		}
		switch needsName := perMatch && i == edges && len(w.addressed) == 0; {
		case edges == 0:
			node(90, needsName || g.Chance(naming))
		case needsName || g.Chance(88):
			node([]int{70, 35}[min(i, 1)], needsName || g.Chance(naming))
		}
		if g.Chance(8) {
			node(50, g.Chance(naming))
		}
	}
	if comparing && len(w.addressed) > 0 {
		w.where = lists.Make(pick(g.dice, 1, 1, 1, 2, 2, 3), func() any { return g.comparison(w.addressed.of(kind.isScalar)) })
	}
	return w
}

func (g *generator) comparison(from columns) object {
	left := pick(g.dice, from...)
	numeric := func(k kind) bool { return k.isNumber() || k == kindHuge }
	alike := from.of(func(k kind) bool { return k == left.kind || numeric(k) && numeric(left.kind) })
	if len(alike) > 1 {
		alike = lists.Filter(alike, func(c column) bool { return c.name != left.name })
	}
	return fields(pick(g.dice, "eq", "neq", "lt", "le", "gt", "ge"), fields("left", left.name, "right", pick(g.dice, alike...).name))
}

func (g *generator) direction() string {
	return pick(g.dice, "forward", "forward", "reverse", "undirected")
}

// edge draws a step on a graph of shape s, and adds its labels to out.
func (g *generator) edge(s shape, out *shape, perMatch bool) (step object, single bool) {
	step = append(tagged("Edge", "direction", g.direction()), g.moveFilters(s)...)
	single = !g.often(themeRanges, 90, 35) && !g.often(themeLabels, 80, 0)
	if single {
		step = append(step, fields("hops", g.maybe(30, int64(1)))...)
	} else {
		step = append(step, g.hopRange()...)
	}
	if perMatch {
		return step, single
	}
	if g.often(themeLabels, 55, 4) {
		name := g.fresh("nh")
		step = append(step, fields("label_node_hops", name, "label_seeds", g.maybe(50, g.Chance(80)))...)
		out.nodes = out.nodes.with(column{name: name, kind: kindInt})
	}
	if g.often(themeLabels, 55, 4) {
		name := g.fresh("eh")
		step, out.edges = append(step, fields("label_edge_hops", name)...), out.edges.with(column{name: name, kind: kindInt})
	}
	if g.often(themeLabels, 35, 2) {
		least := pick(g.dice, 0, 1, 1, 2, 2, 3)
		step = append(step, fields("output_min_hops", g.maybe(70, g.count(least)), "output_max_hops", g.maybe(60, g.count(least+g.Below(3))))...)
	}
	return step, single
}

func (g *generator) moveFilters(s shape) (filters object) {
	if g.often(themeFilters, 80, 25) {
		filters = fields("edge_match", g.edgeFilter(s))
	}
	for _, key := range []string{"source_node_match", "destination_node_match"} {
		if g.Chance(12) {
			filters = append(filters, fields(key, g.nodeFilter(s))...)
		}
	}
	return filters
}

func (g *generator) hopRange() object {
	least := pick(g.dice, 0, 0, 1, 2, 2, 2, 3, 3, 4, 5, 9)
	most := least + pick(g.dice, 0, 0, 1, 1, 2, 4, 40)
	lower := fields("min_hops", int64(least), "include_zero_hop_seed", g.maybe(10, g.Chance(50)))
	if least == 0 { // without the flag, GFQL's engines disagree
		lower = fields("min_hops", int64(0), "include_zero_hop_seed", true)
	}
	switch roll := g.Below(100); {
	case roll < 12:
		return fields("hops", g.count(g.Between(1, 4)))
	case roll < 22:
		return fields("max_hops", g.count(pick(g.dice, 0, 1, 2, 2, 3, 3, 5)), "hops", g.maybe(30, int64(g.Between(1, 4))))
	case roll < 36:
		return fields("to_fixed_point", true, "hops", g.maybe(30, int64(g.Between(1, 2))))
	case roll < 46:
		return lower
	case roll < 56:
		return append(lower, fields("to_fixed_point", true)...)
	case roll < 66:
		return append(lower, fields("hops", g.count(max(most, 1)))...)
	}
	return append(lower, fields("max_hops", g.count(most), "to_fixed_point", g.maybe(10, false))...)
}

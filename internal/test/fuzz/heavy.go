package fuzz

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// The themes here aim at the operators for many rows: cliques, pairs of paths, parallel relationships, and sorts by radix.

// motif declares some nodes of one table, and gives what joins two of them, mostly in the same way. It gives no
// nodes if no table leads to itself.
func (g *generator) motif(size int) (nodes []term, join func(x, y int) string) {
	looped := lists.Filter(g.schema.Nodes, func(t dataset.Table) bool {
		return slices.ContainsFunc(g.moves(t.Name), func(m move) bool { return m.to == t.Name })
	})
	if len(looped) == 0 {
		return nil, nil
	}
	table := pick(g.dice, looped).Name
	nodes = lists.Make(size, func() term { return g.declare(valueType{kind: kindNode, node: table, pinned: true}) })
	draw := func() hop { return only(g, func() hop { return g.hop(table, span{}, nodes) }) }
	usual := draw()
	if g.Chance(70) {
		usual.left, usual.right = "-", "-"
	}
	return nodes, func(x, y int) string {
		h, name := usual, ""
		if g.Chance(4) {
			h = draw()
		}
		if g.Chance(6) {
			name = g.declare(h.valueType).text
		}
		return fmt.Sprintf("(%s:%s)%s(%s:%s)", nodes[x], table, h.text(name), nodes[y], table)
	}
}

// inOrder orders some pairs of nodes by one property, mostly their key. It may leave a pair out.
func (g *generator) inOrder(nodes []term, pairs ...[2]int) (conds []string) {
	property := dataset.Key
	if g.Chance(30) {
		property = g.word(lists.Map(lists.Filter(g.nodeTable(nodes[0].node).Columns, func(c dataset.Column) bool {
			return slices.Contains([]string{dataset.Key, "n", "x", "s", "odd", "day"}, c.Name)
		}), func(c dataset.Column) string { return c.Name })...)
	}
	for _, pair := range pairs {
		if g.Chance(94) {
			conds = append(conds, fmt.Sprintf(g.word("%[1]s.%[3]s < %[2]s.%[3]s", "%[2]s.%[3]s > %[1]s.%[3]s"), nodes[pair[0]], nodes[pair[1]], property))
		}
	}
	return conds
}

func (g *generator) countOrList() projection {
	switch {
	case g.Chance(40):
		return projection{totals: []term{termf(valueType{kind: kindInt}, "count(*)")}}
	case g.Chance(50):
		return g.tally()
	}
	return g.projection()
}

func (g *generator) clique() projection {
	nodes, join := g.motif(pick(g.dice, []int{3, 3, 3, 4}))
	if nodes == nil {
		return g.cycle()
	}
	var edges []string
	var order [][2]int
	for y := 1; y < len(nodes); y++ {
		for x := range y {
			edges = append(edges, join(x, y))
		}
		order = append(order, [2]int{y - 1, y})
	}
	g.emit("MATCH " + commas(edges) + g.where(15, g.inOrder(nodes, order...)...))
	return g.countOrList()
}

func (g *generator) square() projection {
	nodes, join := g.motif(4)
	if nodes == nil {
		return g.cycle()
	}
	edges := []string{join(0, 1), join(1, 2), join(0, 3), join(3, 2)}
	conds := g.inOrder(nodes, [2]int{1, 3}, pick(g.dice, [][2]int{{0, 1}, {0, 1}, {3, 2}, {1, 0}}), pick(g.dice, [][2]int{{0, 2}, {2, 0}}))
	g.emit("MATCH " + commas(edges) + g.where(10, conds...))
	return g.countOrList()
}

// pairs groups by the ends of a relationship, or by one with the distinct others.
func (g *generator) pairs() projection {
	a, start := g.newNode(g.connectedTable(), 5)
	h := only(g, func() hop { return g.hop(a.node, span{}, nil) })
	b, end := g.newNode(h.to, 0)
	g.emit("MATCH " + start + h.text("") + end + g.where(15))
	if g.Chance(50) {
		a, b = b, a
	}
	key := func(node term) term {
		if !node.pinned || g.Chance(30) {
			return node
		}
		return termf(g.propertiesOf(node.valueType)[0].valueType, "%s.%s", node, dataset.Key)
	}
	p := g.tally()
	if p.keys = []term{key(a)}; g.Chance(50) {
		p.keys = append(p.keys, key(b))
	} else if g.Chance(70) {
		p.totals = append(p.totals[1:], termf(valueType{kind: kindInt}, "count(DISTINCT %s)", b))
	}
	return p
}

// searched tests and cuts strings in the ways that need no copy.
func (g *generator) searched() projection {
	g.emit("MATCH " + g.chain(shape{steps: g.Below(2)}).text)
	text := func() term { return g.scalar(kindString, g.Below(2)) }
	test := termf(valueType{kind: kindBool}, "(%s(%s) %s %s)", g.word("toLower", "toUpper"), text(), g.word("CONTAINS", "STARTS WITH", "ENDS WITH"), text())
	piece := termf(valueType{kind: kindString}, "split(%s, %s)[%d]", text(), g.word("','", "'a'", "' '", "'e '"), g.Between(-3, 3))
	return projection{keys: []term{test, piece}, sorted: 50, limited: 20}
}

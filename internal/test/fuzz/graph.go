package fuzz

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// Values come from small pools, so that equalities, groups and ties are common.
var (
	texts      = []string{"a", "b", "ab", "", "ba", "Ab", "née", "a b", " b ", "12", "a,b", "a longer text, past one word"}
	hugeInts   = []int64{math.MaxInt64, math.MinInt64, 1 << 53, 1<<53 + 1, 1 << 32, -1 << 31, 0, 1}
	oddFloats  = []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0, 0.1, 1 << 53, 1 << 63}
	graphSizes = rapid.IntRange(40, 200)
)

// datum draws a value that is not null. Spread is about the number of different ones.
func (d dice) datum(t valueType, spread int) reference.Value {
	switch {
	case t.kind == kindInt && t.extreme:
		return pick(d, hugeInts)
	case t.kind == kindInt:
		return int64(d.Between(-1, spread-2))
	case t.kind == kindFloat && t.extreme:
		return pick(d, oddFloats)
	case t.kind == kindFloat:
		return float64(d.Between(-2, 2*spread-4)) / 2
	case t.kind == kindString:
		return pick(d, texts[:min(spread+1, len(texts))])
	case t.kind == kindBool:
		return d.Chance(50)
	case t.kind == kindDate:
		return reference.Date(400*d.Between(-1, spread-2) + 58)
	}
	return reference.List(lists.Make(d.Below(4), func() reference.Value { return d.datum(*t.item, spread) }))
}

func (d dice) properties(columns []dataset.Column, spread int) reference.Map {
	properties := reference.Map{}
	for _, c := range columns {
		if !c.Nullable || d.Chance(80) {
			properties[c.Name] = d.datum(typeOf(c), spread)
		}
	}
	return properties
}

// graph fills a schema with about size nodes. A node's first label is its table.
func (d dice) graph(s dataset.Schema, size int) *reference.Graph {
	g := &reference.Graph{}
	spread := pick(d, []int{3, 5, 5, 12, max(5, min(size, 100))})
	nodes := map[string][]*reference.Node{}
	for _, t := range s.Nodes {
		count := when(d.Chance(95), d.Between(1+size/(2*len(s.Nodes)), 1+3*size/(2*len(s.Nodes))))
		stride := pick(d, []int{1, 1, 1, -3, 1000})
		for i := range count {
			n := &reference.Node{Labels: append([]string{t.Name}, t.Labels...), Properties: d.withLabels(d.properties(t.Columns[1:], spread))}
			n.Properties[dataset.Key] = key(t.Columns[0], i, stride)
			at := d.Below(i + 1)
			nodes[t.Name] = slices.Insert(nodes[t.Name], at, n)
		}
		g.Nodes = append(g.Nodes, nodes[t.Name]...)
	}
	pairs := 0
	for _, t := range s.Rels {
		pairs += len(t.Pairs)
	}
	for _, t := range s.Rels {
		left, entered := map[*reference.Node]bool{}, map[*reference.Node]bool{}
		for _, p := range t.Pairs {
			count := when(d.Chance(94), d.Between(1+size/pairs, 2+3*size/pairs))
			for _, ends := range d.edges(nodes[p.From], nodes[p.To], count) {
				from, to := ends[0], ends[1]
				if left[from] && strings.HasSuffix(t.Multiplicity, "ONE") || entered[to] && strings.HasPrefix(t.Multiplicity, "ONE") {
					continue
				}
				left[from], entered[to] = true, true
				g.Rels = append(g.Rels, &reference.Rel{Type: t.Name, From: from, To: to, Properties: d.withLabels(d.properties(t.Columns, spread))})
			}
		}
	}
	return g
}

// withLabels redraws the text in the columns of labels and types.
func (d dice) withLabels(properties reference.Map) reference.Map {
	for _, column := range []string{reference.LabelsColumn, reference.TypeColumn} {
		switch v := properties[column].(type) {
		case string:
			properties[column] = d.storedLabel(column)
		case reference.List:
			for i := range v {
				v[i] = d.storedLabel(column)
			}
		}
	}
	return properties
}

func key(c dataset.Column, i, stride int) reference.Value {
	switch {
	case c.Declared != "STRING":
		return int64(i * stride)
	case i < len(texts):
		return texts[i]
	}
	return fmt.Sprint("k", i)
}

// edges lays up to count edges in one of several shapes. Parallel edges and self-loops come by chance.
func (d dice) edges(from, to []*reference.Node, count int) (edges [][2]*reference.Node) {
	if len(from) == 0 || len(to) == 0 {
		return nil
	}
	shape := d.word("random", "random", "random", "out of a hub", "into a hub", "ring", "tree")
	if shape == "ring" || shape == "tree" {
		count = min(count, max(len(from), len(to))+2)
	}
	for i := range count {
		a, b := d.Below(len(from)), d.Below(len(to))
		switch {
		case d.Chance(6) && i > 0:
			edges = append(edges, pick(d, edges))
			continue
		case d.Chance(4):
			b = a
		case shape == "out of a hub" && d.Chance(70):
			a = 0
		case shape == "into a hub" && d.Chance(70):
			b = 0
		case shape == "ring":
			a, b = i, i+1
		case shape == "tree":
			a, b = i/3, i+1
		}
		edges = append(edges, [2]*reference.Node{from[a%len(from)], to[b%len(to)]})
	}
	return edges
}

// thinned drops a third of the relationships or, once they are few, of the nodes.
func thinned(g *reference.Graph) *reference.Graph {
	if len(g.Rels) > len(g.Nodes)/2 {
		return dataset.Subgraph(g.Nodes, twoThirds(g.Rels))
	}
	return dataset.Subgraph(twoThirds(g.Nodes), g.Rels)
}

func twoThirds[T any](items []T) (kept []T) {
	for i, item := range items {
		if i%3 != 0 {
			kept = append(kept, item)
		}
	}
	return kept
}

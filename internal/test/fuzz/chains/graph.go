package chains

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// edgeKey tells edges apart, as a key does nodes.
const edgeKey = "eid"

// catalog lists the properties, with how often a table has one and the types that it may have there. The first
// table of either sort has all of the first two, for mistakes to be made with.
var catalog = []struct {
	name    string
	percent int
	types   []string
}{
	{"n", 80, []string{"INT64", "INT64", "INT32", "INT16", "INT8"}},
	{"s", 70, []string{"STRING"}},
	{"x", 45, []string{"DOUBLE", "DOUBLE", "FLOAT"}},
	{"ok", 30, []string{"BOOL"}},
	{"day", 30, []string{"DATE"}},
	{"ts", 40, []string{"TIMESTAMP"}},
	{"m", 25, []string{"INT64", "DOUBLE"}},
	{"ns", 20, []string{"INT64[]"}},
	{"huge", 10, []string{"INT64"}},
}

// Values come from small pools, so that equalities, groups and ties are common.
var (
	texts = []string{
		"a", "b", "ab", "", "Ab", "AB", "ba", "née", "NÉE", "Éa Ab", " ", "12", "a1", "A1b", "²", "½", "٣", "a.b", "a\nb", "it's",
		"Ab-Ab", "\t ", "日本", "a longer text, past one word",
	}
	hugeInts = []int64{math.MaxInt64, math.MinInt64, 1 << 53, 1<<53 + 1, 1 << 32, -1 << 31, 0, 1}
	days     = []string{"2024-01-01", "2024-02-29", "2024-03-31", "2023-12-31", "2023-02-28", "2024-02-28", "2024-07-01", "1969-12-31", "1900-02-28", "2000-06-30", "2023-05-01", "2023-06-15"}
	clocks   = []time.Duration{0, 0, 12 * time.Hour, 23*time.Hour + 30*time.Minute, 24*time.Hour - time.Microsecond, 4*time.Hour + 250*time.Millisecond}
)

func (d dice) schema() (s dataset.Schema) {
	keyTypes := pick(d, []string{"INT64"}, []string{"INT64"}, []string{"INT64"}, []string{"STRING"}, []string{"INT64", "STRING"})
	for i, name := range []string{"A", "B", "C"}[:pick(d, 1, 1, 2, 2, 3)] {
		key := dataset.Column{Name: dataset.Key, Declared: pick(d, keyTypes...)}
		labels := lists.Filter([]string{"X", "Y"}, func(string) bool { return d.Chance(35) })
		s.Nodes = append(s.Nodes, dataset.Table{Name: name, Columns: d.properties(key, i == 0), Labels: labels})
	}
	for i, name := range []string{"R", "S", "T"}[:pick(d, 1, 1, 2, 3)] {
		t := dataset.Table{Name: name, Columns: d.properties(dataset.Column{Name: edgeKey, Declared: "INT64"}, i == 0)}
		for range pick(d, 1, 2, 3, 4) {
			if p := (dataset.Pair{From: pick(d, s.Nodes...).Name, To: pick(d, s.Nodes...).Name}); !slices.Contains(t.Pairs, p) {
				t.Pairs = append(t.Pairs, p)
			}
		}
		s.Rels = append(s.Rels, t)
	}
	return s
}

func (d dice) properties(key dataset.Column, first bool) []dataset.Column {
	properties := []dataset.Column{key}
	for i, entry := range catalog {
		if first && i < 2 || d.Chance(entry.percent) {
			properties = append(properties, dataset.Column{Name: entry.name, Declared: pick(d, entry.types...), Nullable: d.Chance(65)})
		}
	}
	return properties
}

func commas(parts []string) string { return strings.Join(parts, ", ") }

func kindOf(p dataset.Column) kind {
	if p.Name == "huge" {
		return kindHuge
	}
	return map[string]kind{
		"INT64": kindInt, "INT32": kindInt, "INT16": kindInt, "INT8": kindInt, "DOUBLE": kindFloat, "FLOAT": kindFloat,
		"STRING": kindString, "BOOL": kindBool, "DATE": kindDate, "TIMESTAMP": kindTimestamp, "INT64[]": kindList,
	}[p.Declared]
}

// datum draws a value that is not null. Floats are quarters, so that their sums are exact in any order.
func (d dice) datum(k kind) reference.Value {
	switch k {
	case kindInt:
		return int64(d.Between(-1, 4))
	case kindHuge:
		return pick(d, hugeInts...)
	case kindFloat, kindNumber:
		return float64(pick(d, -4, -1, 0, 2, 4, 4, 7, 8, 12)) / 4
	case kindString:
		return pick(d, texts[:pick(d, 3, 7, len(texts))]...)
	case kindBool:
		return d.Chance(60)
	case kindDate:
		midnight, _ := time.Parse(time.DateOnly, pick(d, days...))
		return reference.DateOf(midnight)
	case kindTimestamp:
		return d.datum(kindDate).(reference.Date).Time().Add(pick(d, clocks...))
	}
	return reference.List(lists.Make(d.Below(4), func() reference.Value { return d.datum(kindInt) }))
}

func (d dice) row(t dataset.Table, key reference.Value) reference.Map {
	row := reference.Map{t.Columns[0].Name: key}
	for _, p := range t.Columns[1:] {
		if p.Name == "x" && d.Chance(4) {
			row[p.Name] = math.NaN()
		} else if !p.Nullable || d.Chance(80) {
			row[p.Name] = d.datum(kindOf(p))
		}
	}
	return row
}

// graph fills a schema with about size nodes, in table order. Tables may share keys.
func (d dice) graph(s dataset.Schema, size int) *reference.Graph {
	g, nodes := &reference.Graph{}, map[string][]*reference.Node{}
	for _, t := range s.Nodes {
		stride, offset := pick(d, 1, 1, -3, 1000), pick(d, 0, len(g.Nodes))
		for i := range d.count(size / len(s.Nodes)) {
			var key reference.Value = int64((offset + i) * stride)
			if t.Columns[0].Declared == "STRING" {
				key = fmt.Sprint("k", key)
			}
			nodes[t.Name] = append(nodes[t.Name], &reference.Node{Labels: append([]string{t.Name}, t.Labels...), Properties: d.row(t, key)})
		}
		g.Nodes = append(g.Nodes, shuffled(d, nodes[t.Name])...)
	}
	acyclic := d.Chance(15)
	for _, t := range s.Rels {
		for _, p := range t.Pairs {
			for _, ends := range d.edges(nodes[p.From], nodes[p.To], d.count(2*size/len(s.Rels)/len(t.Pairs))) {
				if !acyclic || slices.Index(g.Nodes, ends[0]) <= slices.Index(g.Nodes, ends[1]) {
					g.Rels = append(g.Rels, &reference.Rel{Type: t.Name, From: ends[0], To: ends[1], Properties: d.row(t, int64(len(g.Rels)))})
				}
			}
		}
	}
	return g
}

// count draws the size of a table, which now and then is empty.
func (d dice) count(usual int) int {
	if d.Chance(3) {
		return 0
	}
	return d.Between(1+usual/2, 1+3*usual/2)
}

// edges lays up to count edges in one of several shapes. Rings whose lengths differ make lower bounds hard.
func (d dice) edges(from, to []*reference.Node, count int) (edges [][2]*reference.Node) {
	if len(from) == 0 || len(to) == 0 {
		return nil
	}
	shape, ring := pick(d, "random", "random", "out of a hub", "into a hub", "ring", "small rings", "tree"), d.Between(2, 5)
	if shape == "ring" || shape == "small rings" || shape == "tree" {
		count = min(count, max(len(from), len(to))+2)
	}
	for i := range count {
		a, b := d.Below(len(from)), d.Below(len(to))
		switch {
		case d.Chance(6) && i > 0:
			edges = append(edges, pick(d, edges...))
			continue
		case d.Chance(5):
			b = a
		case d.Chance(10):
		case shape == "out of a hub" && d.Chance(70):
			a = 0
		case shape == "into a hub" && d.Chance(70):
			b = 0
		case shape == "ring":
			a, b = i, i+1
		case shape == "small rings":
			a, b = i, i-i%ring+(i+1)%ring
		case shape == "tree":
			a, b = i/3, i+1
		}
		edges = append(edges, [2]*reference.Node{from[a%len(from)], to[b%len(to)]})
	}
	return edges
}

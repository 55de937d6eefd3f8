package runtime_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

var changedGraphs = flag.Uint64("graphs", 48, "how many random graphs to change")

// Each graph must match its model after every change, and so must the one before it. In the end it must equal a graph that
// the host builds afresh from its rows.
func TestChangesMatchTheModel(t *testing.T) {
	devices := []*testdevice.Device{testdevice.Open(t, testdevice.Options{}), testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}})}
	for seed := range *changedGraphs {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			size, device := sizes[seed%6], devices[0]
			if seed%5 == 0 && size < 700 {
				device = devices[1]
			}
			m, b := drawGraph(t, seed, size)
			g := build(t, b, device)
			for range 6 {
				before, c := m.clone(), g.NewChange()
				m.drawChange(c, size)
				next := apply(t, g, c)
				checkGraph(t, before, g, device)
				if err := g.Close(); err != nil {
					t.Fatal(err)
				}
				g = next
				checkGraph(t, m, g, device)
			}
			path := save(t, g)
			fresh := open(t, devices[0], path, "")
			checkGraph(t, m, fresh, devices[0])
			if !bytes.Equal(readFile(t, path), readFile(t, save(t, fresh))) {
				t.Error("the graph that was built afresh is saved otherwise")
			}
		})
	}
}

func apply(t testing.TB, g *runtime.Graph, c *runtime.Change) *runtime.Graph {
	t.Helper()
	next, err := g.Apply(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = next.Close() })
	return next
}

func save(t testing.TB, g *runtime.Graph) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved.graph")
	if err := g.Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, device *testdevice.Device, path, schema string) *runtime.Graph {
	t.Helper()
	g, err := runtime.OpenGraph(t.Context(), device.Device, path, schema)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.Close() })
	return g
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (m *model) clone() *model {
	c := &model{schema: m.schema}
	for _, rows := range m.nodes {
		c.nodes = append(c.nodes, slices.Clone(rows))
	}
	for t, pairs := range m.edges {
		c.edges = append(c.edges, nil)
		for _, edges := range pairs {
			c.edges[t] = append(c.edges[t], slices.Clone(edges))
		}
	}
	return c
}

// eachPair visits about half of the pairs, so that some stay untouched.
func (m *model) eachPair(visit func(table abi.RelTable, pair abi.Pair, edges *[]edge)) {
	for t, table := range m.schema.Rels {
		for i, pair := range table.Pairs {
			if m.IntN(2) == 0 {
				visit(table, pair, &m.edges[t][i])
			}
		}
	}
}

// drawChange changes the model, and says the same in c.
func (m *model) drawChange(c *runtime.Change, size int) {
	if m.IntN(2) == 0 {
		m.eachPair(func(table abi.RelTable, pair abi.Pair, edges *[]edge) { m.deleteEdges(c, table, pair, edges) })
	}
	var gone [][]bool
	for t := range m.schema.Nodes {
		gone = append(gone, m.deleteNodes(c, t))
	}
	for t := range m.schema.Nodes {
		m.dropNodes(t, gone[t])
		if m.IntN(2) == 0 {
			m.putNodes(c, t, m.IntN(size))
		}
	}
	m.eachPair(func(table abi.RelTable, pair abi.Pair, edges *[]edge) {
		*edges = append(*edges, m.drawEdges(c.Put, table, pair, m.numbers, max(1, size>>m.IntN(8)))...)
	})
}

func (m *model) deleteEdges(c *runtime.Change, table abi.RelTable, pair abi.Pair, edges *[]edge) {
	from, to := m.schema.Nodes[pair.From], m.schema.Nodes[pair.To]
	p := c.DeleteRelationships(table.Name, from.Name, to.Name)
	unknown, _ := key(from, -1<<40)
	p.Source().Append(unknown)
	p.EndRows(1)
	for range min(len(*edges), 5) {
		if len(*edges) == 0 {
			return
		}
		e := (*edges)[m.IntN(len(*edges))]
		source, _ := key(from, m.numbers[pair.From][e.source])
		target, _ := key(to, m.numbers[pair.To][e.target])
		p.Source().Append(source)
		p.Target().Append(target)
		p.EndRows(1)
		*edges = slices.DeleteFunc(*edges, func(other edge) bool { return other.source == e.source && other.target == e.target })
	}
}

func (m *model) deleteNodes(c *runtime.Change, t int) (gone []bool) {
	table, share := m.schema.Nodes[t], []float64{0, 0, 0, 0, 0.02, 0.3, 0.3, 1}[m.IntN(8)]
	p := c.DeleteNodes(table.Name)
	for _, n := range append([]int{-1 << 40}, m.numbers[t]...) {
		if gone = append(gone, m.Float64() < share); gone[len(gone)-1] {
			v, _ := key(table, n)
			p.Key().Append(v)
			p.EndRows(1)
		}
	}
	return gone[1:]
}

// dropNodes takes nodes out of the model, with their edges.
func (m *model) dropNodes(t int, gone []bool) {
	rows, kept := make([]int, len(gone)), 0
	for row := range gone {
		if rows[row] = -1; gone[row] {
			continue
		}
		m.nodes[t][kept], m.numbers[t][kept] = m.nodes[t][row], m.numbers[t][row]
		if m.schema.Nodes[t].Key == abi.NoKey {
			m.numbers[t][kept] = kept
		}
		rows[row], kept = kept, kept+1
	}
	m.nodes[t], m.numbers[t] = m.nodes[t][:kept], m.numbers[t][:kept]
	for r, table := range m.schema.Rels {
		for i, pair := range table.Pairs {
			edges := m.edges[r][i]
			for j := range edges {
				if pair.From == t {
					edges[j].source = rows[edges[j].source]
				}
				if pair.To == t {
					edges[j].target = rows[edges[j].target]
				}
			}
			m.edges[r][i] = slices.DeleteFunc(edges, func(e edge) bool { return min(e.source, e.target) < 0 })
		}
	}
}

// putNodes adds nodes whose keys go on counting up or else are scattered, and may be those of nodes to replace.
func (m *model) putNodes(c *runtime.Change, t, count int) {
	table, counting := m.schema.Nodes[t], m.IntN(3) == 0
	p := c.Put.Nodes(table.Name)
	for _, n := range m.Perm(2 * count)[:count] {
		if table.Key == abi.NoKey || counting {
			n = slices.Max(append([]int{-1}, m.numbers[t]...)) + 1
		}
		if cells, row := m.node(p, table, n), slices.Index(m.numbers[t], n); row >= 0 {
			m.nodes[t][row] = cells
		} else {
			m.nodes[t], m.numbers[t] = append(m.nodes[t], cells), append(m.numbers[t], n)
		}
	}
}

package lower_test

import (
	"fmt"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// within lists the nodes up to a distance.
func within(distances map[int]int, most int) (want rows) {
	for id, distance := range distances {
		if distance <= most {
			want.add(id)
		}
	}
	return want
}

// ladder has two nodes on each level, and edges from both to both of the next.
func ladder(levels int) graph {
	g := graph{nodes: 2 * levels}
	for id := range g.nodes - 2 {
		next := id/2*2 + 2
		g.edges = append(g.edges, edge{from: id, to: next}, edge{from: id, to: next + 1})
	}
	return g
}

func clique(nodes int) graph {
	g := graph{nodes: nodes}
	for a := range nodes {
		for b := range a {
			g.edges = append(g.edges, edge{from: a, to: b}, edge{from: b, to: a})
		}
	}
	return g
}

func TestADeepSearchIsOneLaunch(t *testing.T) {
	const levels = 600
	g := ladder(levels)
	cases := []struct {
		name, query, planned string
		want                 int
	}{
		{"bfs", "MATCH (:N {id: 0})-[:E*]->(b) RETURN count(DISTINCT b)", "reach (", g.nodes - 2},
		{"one end", "MATCH p = shortestPath((:N {id: 0})-[:E*]->(:N)) RETURN max(length(p))", "shortest path", levels - 1},
		{"both ends", fmt.Sprintf("MATCH p = shortestPath((:N {id: 0})-[:E*]->(:N {id: %d})) RETURN length(p)", g.nodes-1), "both ends", levels - 1},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			q := g.compile(t, c.query, c.planned)
			kerneltest.BothWays(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
				loaded := q.on(t, device)
				loaded.gives(t, oneRow(c.want)) // the first call loads the kernel and makes a workspace
				device.Driver.Take()
				loaded.gives(t, oneRow(c.want))
				if calls := device.Driver.Take(); calls != (testdevice.Calls{Launches: 1}) {
					t.Errorf("the driver saw %+v, want one launch", calls)
				}
				stats := device.Last()
				if small := c.name == "bfs" && stats.Posted == 0; small != (stats.Solo+stats.Posted < levels/2) {
					t.Errorf("the device ran %+v, want a task for each level, unless the coordinator does the search", stats)
				}
			})
		})
	}
}

func TestAHubLeavesTheCoordinator(t *testing.T) {
	const spokes = 50_000
	g, sum := graph{nodes: spokes + 1}, 0
	for id := 1; id <= spokes; id++ {
		g.edges, sum = append(g.edges, edge{0, id, id % 7}), sum+id%7*id
	}
	device := testdevice.Open(t, testdevice.Options{})
	q := g.compile(t, "MATCH (:N {id: $id})-[e:E]->(b) RETURN sum(e.w * b.id)").on(t, device)
	if q.gives(t, oneRow(sum), 0); device.Last().Posted != 1 {
		t.Errorf("from the hub: got %+v, want its edges posted", device.Last())
	}
	if q.gives(t, oneRow(0), 1); device.Last().Posted != 0 {
		t.Errorf("from a leaf: got %+v, want nothing posted", device.Last())
	}
}

// TestBFSPulls has a level with far more edges than the graph has nodes. Tasks are posted above a known size,
// which pushing those edges would pass, and looking at each node does not.
func TestBFSPulls(t *testing.T) {
	const layer, threads, solo = 100, 64, 8
	g := graph{nodes: 3*layer + 1}
	for a := 1; a <= layer; a++ {
		g.edges = append(g.edges, edge{0, a, 1})
		for b := layer + 1; b <= 2*layer; b++ {
			// A node whose number 5 divides has only edges that the query refuses.
			g.edges = append(g.edges, edge{a, b, min(b%5, (a+b)%3)})
		}
		// The last layer must not be found in the same level as the one before.
		g.edges = append(g.edges, edge{a + layer, a + 2*layer, 1})
	}
	distances := g.distances(0, func(e edge) bool { return e.w > 0 })
	for _, hops := range []int{2, 3} {
		text := fmt.Sprintf("MATCH (:N {id: 0})-[es:E*0..%d]->(b) WHERE all(e IN es WHERE e.w > 0) WITH DISTINCT b RETURN b.id", hops)
		q := g.compile(t, text, "reach (", "pruning by")
		device := testdevice.Open(t, testdevice.Options{Threads: threads, Solo: new(solo)})
		if q.on(t, device).gives(t, within(distances, hops)); device.Last().Posted != 0 {
			t.Errorf("got %+v, so the %d edges were pushed", device.Last(), layer*layer)
		}
		kerneltest.EveryWay(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
			q.on(t, device).gives(t, within(distances, hops))
		})
	}
}

// TestBlockBFSEndsAnywhere puts what stops a blockBFS at the end of a long path: the bound on its hops, a node with many
// edges, and a level with many nodes.
func TestBlockBFSEndsAnywhere(t *testing.T) {
	const path, spokes, branches = 150, 40, 12
	g := graph{nodes: path + 1}
	grow := func(from int) int {
		g.edges = append(g.edges, edge{from, g.nodes, g.nodes % 50})
		g.nodes++
		return g.nodes - 1
	}
	for id := range path {
		g.edges = append(g.edges, edge{id, id + 1, 1})
	}
	for range spokes {
		grow(grow(70))
	}
	for range branches {
		for first := grow(path); len(g.outgoing()[first]) < branches; {
			second := grow(first)
			for range branches {
				grow(grow(second))
			}
		}
	}
	both := graph{nodes: g.nodes}
	for _, e := range g.edges {
		both.edges = append(both.edges, e, edge{e.to, e.from, e.w})
	}
	for _, c := range []struct {
		pattern string
		g       graph
		start   int
		hops    int
	}{{"-[es:E*0..]->", g, 0, g.nodes}, {"-[es:E*0..65]->", g, 0, 65}, {"-[es:E*0..153]->", g, 0, 153}, {"-[es:E*0..60]-", both, 100, 60}} {
		text := fmt.Sprintf("MATCH (:N {id: %d})%s(b) WHERE all(e IN es WHERE e.w > 0) WITH DISTINCT b RETURN b.id", c.start, c.pattern)
		q, want := g.compile(t, text, "reach ("), within(c.g.distances(c.start, func(e edge) bool { return e.w > 0 }), c.hops)
		test := func(t *testing.T, device *testdevice.Device) { q.on(t, device).gives(t, want) }
		kerneltest.Checked(t, testdevice.Options{}, test)
		test(t, testdevice.Open(t, testdevice.Options{Threads: 96, Solo: new(64)}))
	}
}

// Marks are never cleared, so each call finds those of the calls before it.
func TestSearchesInARow(t *testing.T) {
	test := func(g graph) kerneltest.Test {
		q := g.compile(t, "MATCH (:N {id: $id})-[:E*0..4]->(b) WITH DISTINCT b RETURN b.id", "reach (")
		return func(t *testing.T, device *testdevice.Device) {
			loaded := q.on(t, device)
			for _, start := range []int{0, 1, 0, 77} {
				loaded.gives(t, within(g.distances(start, anyEdge), 4), start)
			}
			loaded.gives(t, nil, -1)
		}
	}
	kerneltest.BothWays(t, testdevice.Options{}, test(randomGraph(10_000, 120_000)))
	kerneltest.Checked(t, testdevice.Options{}, test(randomGraph(200, 1200)))
}

func TestShortestPathsFromBothEnds(t *testing.T) {
	g := randomGraph(300, 500)
	var want rows
	for a := range 8 {
		for b, distance := range g.distances(a, anyEdge) {
			if b >= 280 {
				want.add(a, b, distance, true)
			}
		}
	}
	q := g.compile(t, `UNWIND range(0, 7) AS i UNWIND range(280, 299) AS j
		MATCH p = shortestPath((a:N {id: i})-[es:E*]->(b:N {id: j}))
		RETURN i, j, length(p), all(k IN range(0, size(es) - 1) WHERE startNode(es[k]) = nodes(p)[k] AND endNode(es[k]) = nodes(p)[k + 1])`,
		"from both ends")
	if len(want) == 0 || len(want) == 8*20 {
		t.Fatalf("%d pairs are connected, and the test needs both kinds", len(want))
	}
	kerneltest.EveryWay(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) { q.on(t, device).gives(t, want) })
}

// The trails of this clique are far too many to list, in any time or memory.
func TestReachabilityInAClique(t *testing.T) {
	const nodes = 12
	for text, want := range map[string]int{
		"MATCH (:N {id: 0})-[:E*]->(b) RETURN count(DISTINCT b)":                           nodes,
		"MATCH (:N {id: 0})-[:E*]-(b) RETURN count(DISTINCT b)":                            nodes,
		"MATCH (a:N {id: 0})-[:E*]-(b) WHERE a <> b RETURN count(DISTINCT b)":              nodes - 1,
		"MATCH (a:N)-[:E*]->(b) WITH DISTINCT a, b RETURN count(*)":                        nodes * nodes,
		"MATCH (a:N) WHERE EXISTS { MATCH (a)-[:E*]->(:N {name: 'n31'}) } RETURN count(*)": nodes,
	} {
		q := clique(nodes).compile(t, text)
		kerneltest.BothWays(t, testdevice.Options{MemoryLimit: 16 << 20}, func(t *testing.T, device *testdevice.Device) {
			q.on(t, device).gives(t, oneRow(want))
			if stats := device.Last(); stats.Solo+stats.Posted > 30 || stats.Reruns > 0 {
				t.Errorf("%s\ngot %+v, want a search of two levels", text, stats)
			}
		})
	}
}

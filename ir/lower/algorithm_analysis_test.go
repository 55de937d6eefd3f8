package lower_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// analyses take longer than the other algorithms, and so see fewer and smaller graphs.
var analyses = []algorithmCase{
	{
		"scc", "CALL algo.scc({OPTIONS}) YIELD node, component RETURN node.n, component, id(node)",
		func(_ world, s seen) judge { return leastNodesAre(s.strongComponents()) },
	},
	{
		"betweenness", "CALL algo.betweenness({OPTIONS}) YIELD node, score RETURN node.n, score",
		func(_ world, s seen) judge {
			return numbersAre(s.betweenness(s.nodes, map[bool]float64{false: 1, true: 0.5}[s.undirected]))
		},
	},
	{
		"weighted pagerank", "CALL algo.pagerank({OPTIONS, weight: 'w', iterations: 3}) YIELD node, score RETURN node.n, score",
		func(_ world, s seen) judge { return numbersAre(s.pageRank(s.nodes, 0.85, 3, -1)) },
	},
	{
		"katz", "CALL algo.katz({OPTIONS, weight: 'w', alpha: 0.01, beta: 2, iterations: 4}) YIELD node, score RETURN node.n, score",
		func(_ world, s seen) judge { return numbersAre(s.katz(0.01, 2, 4)) },
	},
	{
		"eigenvector", "CALL algo.eigenvector({OPTIONS, iterations: 4}) YIELD node, score RETURN node.n, score",
		func(_ world, s seen) judge { return numbersAre(s.unweighted().eigenvector(4)) },
	},
	{
		"hits", "CALL algo.hits({OPTIONS, weight: 'w', iterations: 3}) YIELD node, hub, authority RETURN node.n, hub + 3 * authority",
		func(_ world, s seen) judge {
			hubs, authorities := s.hits(3)
			for node := range hubs {
				hubs[node] += 3 * authorities[node]
			}
			return numbersAre(hubs)
		},
	},
	{"louvain", "CALL algo.louvain({OPTIONS, weight: 'w', resolution: 1.25}) YIELD node, community, modularity RETURN node.n, community, id(node), modularity", judgeCommunities},
	{
		"cheapest", "MATCH (s), (t) WHERE s.n % 31 = 1 AND t.n % 17 = 2 CALL algo.cheapest(s, t, {OPTIONS, weight: 'w'}) YIELD path, cost " +
			"RETURN s.n, t.n, cost, [x IN nodes(path) | x.n], [r IN relationships(path) | [startNode(r).n, endNode(r).n, r.w * 1.0]]", judgePaths,
	},
	{
		"sample", "MATCH (s) WHERE s.n % 31 = 1 CALL algo.sample(s, {OPTIONS, fanout: [40, 3, 2], seed: s.n}) YIELD hop, source, relationship AS r, target " +
			"RETURN s.n, hop, source.n, target.n, id(r), [startNode(r).n, endNode(r).n, r.w * 1.0]", judgeSamples,
	},
}

func judgeCommunities(_ world, s seen) judge {
	s.arcs = s.rels
	floor := s.modularity(s.louvain(1.25), 1.25)
	return func(t *testing.T, got [][]runtime.Value) {
		t.Helper()
		communities, within := map[int]int{}, seen{nodes: s.nodes}
		for _, row := range got {
			communities[int(row[0].Int())] = int(row[1].Int())
		}
		for _, a := range s.arcs {
			if communities[a.from] == communities[a.to] {
				within.arcs = append(within.arcs, a)
			}
		}
		leastNodesAre(within.components())(t, got) // so each is connected, and has the number of its least node
		want := s.modularity(communities, 1.25)
		for _, row := range got {
			if math.Abs(row[3].Float()-want) > 1e-12 || want < floor-0.02 {
				t.Fatalf("got the modularity %v for a partition of %v, where the plain method gives %v", row[3], want, floor)
			}
		}
	}
}

// leads reports whether a relationship, as a list of its ends and weight, is seen and leads from one node to another.
func (s seen) leads(rel runtime.Value, from, to int) bool {
	a := arc{int(rel.List()[0].Int()), int(rel.List()[1].Int()), rel.List()[2].Float()}
	return slices.Contains(s.rels, a) && (a.from == from && a.to == to || s.undirected && a.from == to && a.to == from)
}

func judgePaths(w world, s seen) judge {
	want := map[[2]int]float64{}
	for start := 1; start < w.nodes; start += 31 {
		for node, distance := range s.shortestDistances(start) {
			if node%17 == 2 {
				want[[2]int{start, node}] = distance
			}
		}
	}
	return func(t *testing.T, got [][]runtime.Value) {
		t.Helper()
		for _, row := range got {
			ends, nodes, sum, visited := [2]int{int(row[0].Int()), int(row[1].Int())}, row[3].List(), 0.0, map[int64]bool{row[0].Int(): true}
			for i, rel := range row[4].List() {
				if !s.leads(rel, int(nodes[i].Int()), int(nodes[i+1].Int())) || visited[nodes[i+1].Int()] {
					t.Fatalf("the row %v has no simple path", row)
				}
				sum, visited[nodes[i+1].Int()] = sum+rel.List()[2].Float(), true
			}
			cost, reached := want[ends]
			if !reached || sum != row[2].Float() || math.Abs(sum-cost) > 1e-12 || !nodes[0].Equal(row[0]) || !nodes[len(nodes)-1].Equal(row[1]) {
				t.Fatalf("got the row %v, want the cost %v (reached at all: %t)", row, cost, reached)
			}
		}
		if len(got) != len(want) {
			t.Fatalf("got %d paths, want %d", len(got), len(want))
		}
	}
}

func judgeSamples(w world, s seen) judge {
	type draw struct{ start, hop, source int }
	degrees := map[int]int{}
	for _, a := range s.arcs {
		degrees[a.from]++
	}
	return func(t *testing.T, got [][]runtime.Value) {
		t.Helper()
		drawn, due := map[draw][]int64{}, map[draw]bool{}
		for start := 1; start < w.nodes; start += 31 {
			due[draw{start, 1, start}] = true
		}
		for _, row := range got {
			d, target := draw{int(row[0].Int()), int(row[1].Int()), int(row[2].Int())}, int(row[3].Int())
			if !s.leads(row[5], d.source, target) || slices.Contains(drawn[d], row[4].Int()) {
				t.Fatalf("the row %v has a relationship that is not the source's, or one for the second time", row)
			}
			drawn[d], due[draw{d.start, d.hop + 1, target}] = append(drawn[d], row[4].Int()), true
		}
		rows := 0
		for d := range due {
			want := min([]int{40, 3, 2, 0}[d.hop-1], degrees[d.source])
			if rows += want; len(drawn[d]) != want {
				t.Fatalf("%+v drew %d, want %d", d, len(drawn[d]), want)
			}
		}
		if len(got) != rows {
			t.Fatalf("got %d rows, want %d", len(got), rows)
		}
	}
}

func TestAnalysesAgreeWithNaiveOnes(t *testing.T) {
	eachOf(t, analyses, randomWorld(260, 1400, 30), []lens{lenses[0], lenses[7]}, with(testdevice.Options{}))
	eachOf(t, analyses, randomWorld(600, 520, 200), []lens{lenses[1], lenses[4]}, with(testdevice.Options{Blocks: 3, Threads: 96}))
	eachOf(t, analyses, randomWorld(100, 300, 20), lenses[5:7], with(cramped))
}

func TestAnalysesHaveNoRaces(t *testing.T) {
	checked := testdevice.Options{CPU: simt.Options{Check: true, Seed: 1, Processors: 3}, Solo: new(0)}
	eachOf(t, analyses, randomWorld(48, 300, 12), lenses[:1], with(checked))
	eachOf(t, analyses, world{}, lenses[:1], with(checked))
}

// roads is a square grid with links both ways.
func roads(side int, weight func(from, to int) int) (g graph, s seen) {
	g.nodes = side * side
	for node := range g.nodes {
		s.nodes = append(s.nodes, node)
		for _, to := range []int{node - side, node - 1, node + 1, node + side} {
			if to >= 0 && to < g.nodes && (to%side == node%side || to/side == node/side) {
				g.edges, s.arcs = append(g.edges, edge{node, to, weight(node, to)}), append(s.arcs, arc{node, to, float64(weight(node, to))})
			}
		}
	}
	return g, s
}

// Warps walk here, and a tenth of the weights are zero.
func TestSearchesOfARoadMap(t *testing.T) {
	g, s := roads(24, func(from, to int) int { return (from*7919 + to*104729) % 1009 % 10 })
	var distances, costs rows
	for node, distance := range s.shortestDistances(0) {
		if distances.add(node, int(distance), true); node%100 == 75 {
			costs.add(node, int(distance), int(distance))
		}
	}
	all := g.compile(t, "MATCH (s:N {id: 0}) CALL algo.sssp(s, {weight: 'w'}) YIELD node, distance, parent "+
		"RETURN node.id, toInteger(distance), node = s OR EXISTS { (parent)-->(node) }")
	some := g.compile(t, "MATCH (s:N {id: 0}), (t:N) WHERE t.id % 100 = 75 CALL algo.cheapest(s, t, {weight: 'w'}) YIELD path, cost "+
		"RETURN t.id, toInteger(cost), reduce(sum = 0, r IN relationships(path) | sum + r.w)")
	for _, options := range []testdevice.Options{{Blocks: 8, Threads: 256}, {CPU: simt.Options{Check: true, Seed: 2}, Blocks: 4, Threads: 128, Solo: new(0)}} {
		device := testdevice.Open(t, options)
		all.on(t, device).gives(t, distances)
		some.on(t, device).gives(t, costs)
	}
}

func TestCheapestCostsWhatItTouches(t *testing.T) {
	g, _ := roads(100, func(_, _ int) int { return 1 })
	device := testdevice.Open(t, testdevice.Options{})
	g.compile(t, "MATCH (s:N {id: 5050}), (t:N {id: 5151}) CALL algo.cheapest(s, t, {weight: 'w'}) YIELD cost RETURN cost").on(t, device).gives(t, rows{"2.0"})
	if last := device.Last(); last.Solo+last.Posted > 16 {
		t.Errorf("the call took %d small tasks and %d large ones", last.Solo, last.Posted)
	}
}

// Each pair of nodes is a component, and leads to the next.
func TestStrongComponentsOfALongChainTakeFewTasks(t *testing.T) {
	g := graph{nodes: 4000}
	for id := range g.nodes - 1 {
		if g.edges = append(g.edges, edge{id, id + 1, 1}); id%2 == 0 {
			g.edges = append(g.edges, edge{id + 1, id, 1})
		}
	}
	device := testdevice.Open(t, testdevice.Options{})
	g.compile(t, "CALL algo.scc() YIELD node, component WHERE component = node.id - node.id % 2 RETURN count(*)").on(t, device).gives(t, oneRow(4000))
	if last := device.Last(); last.Solo+last.Posted > 1000 {
		t.Errorf("the call took %d tasks", last.Solo+last.Posted)
	}
}

// A row of diamonds doubles the number of shortest paths at each, to more than a float can count from 1.
func TestBetweennessCountsManyPaths(t *testing.T) {
	const diamonds = 1100
	g := graph{nodes: 3 * diamonds}
	for joint := 0; joint < g.nodes; joint += 3 {
		next := (joint + 3) % g.nodes
		g.edges = append(g.edges, edge{joint, joint + 1, 1}, edge{joint, joint + 2, 1}, edge{joint + 1, next, 1}, edge{joint + 2, next, 1})
	}
	// The row is a ring, and a source's dependencies add up to the inner nodes of its shortest paths.
	total := func(source int) (inner int) {
		for _, distance := range g.distances(source, anyEdge) {
			inner += max(distance-1, 0)
		}
		return inner
	}
	query := fmt.Sprintf("CALL algo.betweenness({samples: 1}) YIELD score RETURN toInteger(round(sum(score) / %d)) IN [%d, %d]", g.nodes, total(0), total(1))
	g.compile(t, query).on(t, testdevice.Open(t, testdevice.Options{})).gives(t, rows{"true"})
}

func TestTheSameSeedGivesTheSameResult(t *testing.T) {
	g := randomGraph(200, 900)
	for _, query := range []string{
		"CALL algo.louvain({weight: 'w', seed: $seed}) YIELD node, community, modularity RETURN node.id, community, modularity",
		"CALL algo.betweenness({samples: 40, seed: $seed}) YIELD node, score RETURN node.id, score",
		"MATCH (s:N) CALL algo.sample(s, {fanout: [2, 2], seed: $seed}) YIELD hop, relationship RETURN s.id, hop, id(relationship)",
	} {
		q := g.compile(t, query)
		first := q.on(t, testdevice.Open(t, testdevice.Options{}))
		want := first.lines(t, []int{7})
		q.on(t, testdevice.Open(t, testdevice.Options{Blocks: 5, Threads: 64, Solo: new(0)})).gives(t, want, 7)
		if slices.Equal(slices.Sorted(slices.Values(first.lines(t, []int{8}))), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s\ngives the same for another seed", query)
		}
	}
}

// isUniform applies Pearson's test to the counts of so many equally likely outcomes, five deviations either way.
func isUniform(t *testing.T, q loaded, outcomes int) {
	t.Helper()
	table, err := q.call(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var draws, squares float64
	for _, row := range table.Rows {
		count := float64(row[1].Int())
		draws, squares = draws+count, squares+count*count
	}
	chi, freedom := squares*float64(outcomes)/draws-draws, float64(outcomes-1)
	if len(table.Rows) != outcomes || math.Abs(chi-freedom) > 5*math.Sqrt(2*freedom) {
		t.Errorf("%s\ngave %d of %d outcomes, with a chi-square of %.1f", q.text, len(table.Rows), outcomes, chi)
	}
}

func TestSamplesAreUniform(t *testing.T) {
	star := graph{nodes: 101}
	for id := 1; id <= 100; id++ {
		star.edges = append(star.edges, edge{0, id, id % 14})
		if id <= 7 {
			star.edges = append(star.edges, edge{1, id + 1, 0})
		}
	}
	device := testdevice.Open(t, testdevice.Options{})
	draw := func(start, fanout int) string {
		return fmt.Sprintf("UNWIND range(1, 3500) AS seed MATCH (s:N {id: %d}) CALL algo.sample(s, {fanout: [%d], seed: seed}) YIELD target ", start, fanout)
	}
	const sets = "WITH seed, sum(2 ^ target.id) AS drawn RETURN drawn, count(*)"
	// Each relationship is as likely as any other, and so is each set of three out of seven, also where most are not seen.
	isUniform(t, star.compile(t, draw(0, 1)+"RETURN target.id, count(*)").on(t, device), 100)
	isUniform(t, star.compile(t, draw(1, 3)+sets).on(t, device), 35)
	isUniform(t, star.compile(t, "GRAPH g = GRAPH { MATCH (:N {id: 0})-[:E {w: 5}]->() } USE g "+draw(0, 3)+
		"WITH seed, sum(2 ^ (target.id / 14)) AS drawn RETURN drawn, count(*)").on(t, device), 35)
}

func TestAnalysesCanBeCancelled(t *testing.T) {
	// The arguments of the first call make little work, and those of the second a great deal.
	g, _ := roads(120, func(_, _ int) int { return 1 })
	for _, call := range []string{"hits({iterations: $n})", "betweenness({samples: $n})"} {
		device := testdevice.Open(t, testdevice.Options{})
		q := g.compile(t, "CALL algo."+call+" YIELD node RETURN count(*)").on(t, device)
		q.gives(t, oneRow(g.nodes), 32)
		kerneltest.Cancels(t, device, func(ctx context.Context) error {
			_, err := q.call(ctx, math.MaxInt64)
			return err
		})
	}
}

// The costs of the two routes differ only in their last bits, and the search meets on both in one round.
func TestCheapestTellsCloseCostsApart(t *testing.T) {
	g := graph{nodes: 4, edges: []edge{{0, 1, 1 << 40}, {1, 3, 1<<40 + 1}, {0, 2, 1 << 40}, {2, 3, 1 << 40}}}
	g.compile(t, "MATCH (s:N {id: 0}), (t:N {id: 3}) CALL algo.cheapest(s, t, {weight: 'w'}) YIELD path RETURN nodes(path)[1].id").
		on(t, testdevice.Open(t, testdevice.Options{})).gives(t, oneRow(2))
}

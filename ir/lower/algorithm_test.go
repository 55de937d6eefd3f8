package lower_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A judge checks the rows of one algorithm on one view.
type judge func(t *testing.T, got [][]runtime.Value)

type algorithmCase struct {
	// query has OPTIONS where those of the lens go.
	name, query string
	judge       func(world, seen) judge
}

var algorithms = []algorithmCase{
	{
		"pagerank", "CALL algo.pagerank({OPTIONS, iterations: 4}) YIELD node, score RETURN node.n, score",
		func(_ world, s seen) judge { return numbersAre(s.unweighted().pageRank(s.nodes, 0.85, 4, -1)) },
	},
	{
		"personalized", "MATCH (s) WHERE s.n % 9 < 2 WITH collect(s) AS some " +
			"CALL algo.pagerank({OPTIONS, sources: some + some, damping: 0.5, tolerance: 0.01}) YIELD node, score RETURN node.n, score",
		func(_ world, s seen) judge {
			return numbersAre(s.unweighted().pageRank(slices.DeleteFunc(slices.Clone(s.nodes), func(n int) bool { return n%9 >= 2 }), 0.5, 1000, 0.01))
		},
	},
	{"wcc", "CALL algo.wcc({OPTIONS}) YIELD node, component RETURN node.n, component, id(node)", judgeComponents},
	{"cdlp", "CALL algo.cdlp({OPTIONS, iterations: 3}) YIELD node, label RETURN node.n, label", judgeLabels},
	{
		"lcc", "CALL algo.lcc({OPTIONS}) YIELD node, coefficient RETURN node.n, coefficient",
		func(_ world, s seen) judge { return numbersAre(s.clustering()) },
	},
	{
		"kcore", "CALL algo.kcore({OPTIONS}) YIELD node, core RETURN node.n, toFloat(core)",
		func(_ world, s seen) judge { return numbersAre(s.cores()) },
	},
	{
		"sssp", "MATCH (s) WHERE s.n % 97 = 3 CALL algo.sssp(s, {OPTIONS, weight: 'w'}) YIELD node, distance, parent " +
			"RETURN node.n, distance, parent.n, s.n", judgeDistances,
	},
}

func numbersAre(want map[int]float64) judge {
	return func(t *testing.T, got [][]runtime.Value) {
		t.Helper()
		nodes := map[int64]bool{}
		for _, row := range got {
			nodes[row[0].Int()] = true
			if number, ok := want[int(row[0].Int())]; !ok || !(math.Abs(row[1].Float()-number) <= 1e-12*number) {
				t.Fatalf("got the row %v, want %v (wanted at all: %t)", row, number, ok)
			}
		}
		if len(got) != len(want) || len(nodes) != len(want) {
			t.Fatalf("got %d rows for %d nodes, want %d", len(got), len(nodes), len(want))
		}
	}
}

func judgeComponents(_ world, s seen) judge { return leastNodesAre(s.components()) }

// leastNodesAre judges rows of a node, the id() of the least in its component, and its own id().
func leastNodesAre(want map[int]float64) judge {
	judge := numbersAre(want)
	return func(t *testing.T, got [][]runtime.Value) {
		t.Helper()
		nodeOf := map[int64]int64{}
		for _, row := range got {
			nodeOf[row[2].Int()] = row[0].Int()
		}
		for _, row := range got {
			row[1] = runtime.FloatValue(float64(nodeOf[row[1].Int()]))
		}
		judge(t, got)
	}
}

func judgeLabels(w world, s seen) judge {
	// Strings sort before numbers.
	format := func(key runtime.Value) string {
		if key.Kind() == runtime.KindString {
			return "a" + key.Text()
		}
		return fmt.Sprint("b", key.Int()+5e6)
	}
	want := propagate(s, func(node int) string { return format(w.key(node)) }, 3)
	return func(t *testing.T, got [][]runtime.Value) {
		t.Helper()
		for _, row := range got {
			if label := want[int(row[0].Int())]; format(row[1]) != label {
				t.Fatalf("got the row %v, want the label %q", row, label)
			}
		}
		if len(got) != len(want) {
			t.Fatalf("got %d rows, want %d", len(got), len(want))
		}
	}
}

func judgeDistances(w world, s seen) judge {
	want, weights := map[int]map[int]float64{}, map[[2]int][]float64{}
	for start := 3; start < w.nodes; start += 97 {
		want[start] = s.shortestDistances(start)
	}
	for _, a := range s.arcs {
		weights[[2]int{a.from, a.to}] = append(weights[[2]int{a.from, a.to}], a.weight)
	}
	return func(t *testing.T, got [][]runtime.Value) {
		t.Helper()
		for start, distances := range want {
			own := slices.DeleteFunc(slices.Clone(got), func(row []runtime.Value) bool { return int(row[3].Int()) != start })
			numbersAre(distances)(t, own)
			parents := map[int]int{}
			for _, row := range own {
				node := int(row[0].Int())
				if row[2].IsNull() != (node == start) {
					t.Fatalf("got the row %v, but only the start has no parent", row)
				}
				if node == start {
					continue
				}
				parents[node] = int(row[2].Int())
				if !slices.ContainsFunc(weights[[2]int{parents[node], node}], func(w float64) bool { return distances[parents[node]]+w == distances[node] }) {
					t.Fatalf("in the row %v, the parent is on no shortest path", row)
				}
			}
			for node := range parents {
				for steps := 0; node != start; node, steps = parents[node], steps+1 {
					if steps > len(parents) {
						t.Fatalf("from %d, the parents make a cycle through %d", start, node)
					}
				}
			}
		}
	}
}

// eachAlgorithm has on run every algorithm on a world, through some lenses.
func eachAlgorithm(t *testing.T, w world, lenses []lens, on func(*testing.T, kerneltest.Test)) {
	t.Helper()
	eachOf(t, algorithms, w, lenses, on)
}

func eachOf(t *testing.T, cases []algorithmCase, w world, lenses []lens, on func(*testing.T, kerneltest.Test)) {
	t.Helper()
	for _, l := range lenses {
		for _, a := range cases {
			if l.name == "no relationships" && (strings.Contains(a.query, "'w'") || strings.Contains(a.query, "r.w")) {
				continue // no table has the weight, which is an error
			}
			t.Run(l.name+"/"+a.name, func(t *testing.T) {
				q, judge := w.compile(t, l.prelude()+strings.Replace(a.query, "OPTIONS", l.options(), 1)), a.judge(w, w.through(l))
				on(t, func(t *testing.T, device *testdevice.Device) {
					table, err := q.on(t, device).call(t.Context())
					if err != nil {
						t.Fatal(err)
					}
					judge(t, table.Rows)
				})
			})
		}
	}
}

func with(options testdevice.Options) func(*testing.T, kerneltest.Test) {
	return func(t *testing.T, test kerneltest.Test) { test(t, testdevice.Open(t, options)) }
}

func TestAlgorithmsAgreeWithNaiveOnes(t *testing.T) {
	eachAlgorithm(t, randomWorld(800, 6000, 70), lenses, func(t *testing.T, test kerneltest.Test) {
		kerneltest.BothWays(t, testdevice.Options{}, test)
	})
}

func TestAlgorithmsOnASparseGraph(t *testing.T) {
	eachAlgorithm(t, randomWorld(3000, 2500, 900), lenses[:3], with(testdevice.Options{Blocks: 5, Threads: 96}))
}

func TestAlgorithmsOnAnEmptyGraph(t *testing.T) {
	eachAlgorithm(t, world{}, lenses[:1], with(testdevice.Options{CPU: simt.Options{Check: true}}))
}

func TestAlgorithmsHaveNoRaces(t *testing.T) {
	checked := testdevice.Options{CPU: simt.Options{Check: true, Seed: 1, Processors: 3}, Solo: new(0)}
	eachAlgorithm(t, randomWorld(120, 1500, 30), []lens{lenses[0], lenses[7]}, with(checked))
	// Here the distances start in a hash table.
	eachAlgorithm(t, randomWorld(500, 600, 200), lenses[1:2], with(checked))
}

func TestAlgorithmsGrowTheArena(t *testing.T) {
	eachAlgorithm(t, randomWorld(200, 900, 20), []lens{lenses[6]}, with(cramped))
}

// diamond has the relationships 0→1, 0→2, 1→3 and 2→3, and leaves node 4 alone.
var diamond = graph{nodes: 5, edges: []edge{{0, 1, 1}, {0, 2, 5}, {1, 3, 9}, {2, 3, 1}}}

func TestAlgorithmsAmongOtherClauses(t *testing.T) {
	cases := []struct{ query, want string }{
		{"MATCH (s:N {id: 9}) CALL algo.sssp(s) YIELD node RETURN count(*)", "0"},
		{"OPTIONAL MATCH (s:N {id: 9}) CALL algo.sssp(s) YIELD node RETURN count(*)", "0"},
		{"MATCH (s:N {id: 0}) CALL algo.sssp(s) YIELD distance RETURN sum(distance)", "4.0"},
		{"MATCH (s:N {id: 0}) CALL algo.sssp(s, {weight: 'w'}) YIELD node, parent WHERE node.id = 3 RETURN parent.id", "2"},
		{"UNWIND [7, 8] AS i MATCH (s:N {id: 2}) CALL algo.sssp(s, {weight: 'w'}) YIELD distance RETURN sum(i * distance)", "15.0"},
		{"MATCH (s:N) RETURN sum(COUNT { CALL algo.sssp(s) YIELD node RETURN node })", "10"},
		{"WITH 3 AS k WHERE k < 0 CALL algo.pagerank({iterations: k}) YIELD node RETURN count(*)", "0"},
		{"WITH 3 AS k WHERE k < 0 CALL algo.cdlp({iterations: k}) YIELD node RETURN count(*)", "0"},
		{"MATCH (n:N) WITH count(*) - 5 AS k CALL algo.cdlp({iterations: k}) YIELD label RETURN sum(label + k)", "10"},
		{"MATCH (n:N {id: 9}) WITH collect(n) AS none CALL algo.pagerank({sources: none}) YIELD node RETURN count(*)", "0"},
		{"CALL algo.pagerank({sources: null}) YIELD node RETURN count(*)", "0"},
		{"CALL algo.sssp(null) YIELD node RETURN count(*)", "0"},
		{"MATCH (n:N {id: 3}) WITH collect(n) + [null] AS ns CALL algo.pagerank({sources: ns}) YIELD score RETURN max(score)", "1.0"},
		{"CALL algo.pagerank({iterations: 0}) YIELD score RETURN min(score), max(score)", "0.2 | 0.2"},
		{"CALL algo.pagerank() YIELD node, score RETURN node.id, abs(score - 3.4225 / 8.2725) < 1e-5 ORDER BY score DESC LIMIT 1", "3 | true"},
		{"MATCH (s:N {id: 0}), (t:N) CALL algo.cheapest(s, t, {weight: 'w'}) YIELD path, cost RETURN count(*), sum(cost), sum(length(path))", "4 | 12.0 | 4"},
		{"MATCH (s:N {id: 0}) CALL algo.cheapest(s, null) YIELD cost RETURN count(*)", "0"},
		{"MATCH (s:N) RETURN sum(COUNT { MATCH (t:N) CALL algo.cheapest(s, t) YIELD cost RETURN cost })", "10"},
		{"GRAPH g = GRAPH { MATCH (s:N {id: 0}), (t:N {id: 3}) CALL algo.cheapest(s, t, {weight: 'w'}) YIELD path } USE g MATCH ()-[r]->() RETURN sum(r.w)", "6"},
		{"UNWIND [[], [0, 1], [9], [1, 1, 1]] AS fanout MATCH (s:N {id: 0}) CALL algo.sample(s, {fanout: fanout}) YIELD hop RETURN count(*), sum(hop)", "4 | 5"},
		{"WITH 3 AS k WHERE k < 0 CALL algo.louvain({seed: k}) YIELD node CALL algo.betweenness({samples: 2}) YIELD score RETURN count(*)", "0"},
		{"UNWIND [0, 99, 1] AS r CALL algo.louvain({resolution: r}) YIELD community WITH r, count(DISTINCT community) AS n RETURN sum(r * n)", "498"},
		{"UNWIND [1, 2] AS k WITH k WHERE k < 0 CALL algo.hits({iterations: k}) YIELD node RETURN count(*)", "0"},
		{"MATCH (s:N) CALL algo.pagerank({sources: [s]}) YIELD node, score WHERE score > 0 RETURN count(*)", "10"},
		{"UNWIND [5, 6] AS k RETURN sum(COUNT { CALL algo.betweenness({samples: k}) YIELD score WHERE score = 0.5 RETURN score })", "4"},
		{"UNWIND range(1, 1000000) AS k CALL algo.katz({iterations: k}) YIELD node WITH node LIMIT 7 RETURN count(*)", "7"},
		{"CALL algo.betweenness({samples: 99}) YIELD score RETURN sum(score)", "1.0"},
		{"CALL algo.katz({alpha: 0.5}) YIELD score RETURN round(max(score) / min(score), 9)", "2.5"},
		{"CALL algo.eigenvector({undirected: true}) YIELD score RETURN round(max(score), 5)", "0.5"},
		{"CALL algo.hits() YIELD hub, authority RETURN round(sum(hub), 9), round(max(authority), 9)", "1.0 | 0.5"},
		{"MATCH (a:N) CALL algo.kcore() YIELD node, core WHERE node = a RETURN sum(core)", "8"},
		{"CALL algo.wcc() YIELD node AS a, component CALL algo.lcc() YIELD node WHERE node = a RETURN count(DISTINCT component)", "2"},
	}
	device := testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}})
	for _, c := range cases {
		diamond.compile(t, c.query).on(t, device).gives(t, rows{c.want})
	}
}

func TestAlgorithmFaults(t *testing.T) {
	const search = "MATCH (s {id: 1}) CALL algo.sssp(s, {weight: 'w'}) YIELD node RETURN node"
	weighing := func(weight string) string {
		return "CREATE ({id: 1})-[:E {w: 1.0}]->({id: 2})-[:E " + weight + "]->({id: 3})"
	}
	cases := []struct {
		data, query string
		class       error
		message     string
	}{
		{weighing("{w: -0.5}"), search, runtime.ErrArgument, "a weight must not be negative or NaN"},
		{weighing(""), search, runtime.ErrArgument, "a weight must not be null"},
		{weighing("{w: 'far'}"), search, runtime.ErrType, "a weight must be a number"},
		{
			"CREATE (:A {id: 1})-[:E]->(b:A {id: 2})-[:E]->(:A {id: 3})-[:E]->(b)", "CALL algo.pagerank({damping: 1})",
			runtime.ErrArgument, "has not converged",
		},
		{weighing("{w: -1}"), "CALL algo.louvain({weight: 'w'})", runtime.ErrArgument, "a weight must not be negative or NaN"},
		{weighing("{w: 'far'}"), "CALL algo.hits({weight: 'w'})", runtime.ErrType, "a weight must be a number"},
		{weighing(""), "CALL algo.pagerank({weight: 'w'})", runtime.ErrArgument, "a weight must not be null"},
		{weighing(""), "MATCH (s {id: 1}), (t {id: 3}) CALL algo.cheapest(s, t, {weight: 'w'}) YIELD cost RETURN cost", runtime.ErrArgument, "a weight must not be null"},
		{weighing(""), "CALL algo.katz({alpha: 2, undirected: true})", runtime.ErrArgument, "`algo.katz` has not converged"},
		{weighing(""), "CALL algo.louvain({resolution: 1.0 / 0.0})", runtime.ErrArgument, "`resolution` must be finite"},
		{weighing(""), "CALL algo.betweenness({samples: 0})", runtime.ErrArgument, "`samples` must be at least 1"},
		{weighing(""), "MATCH (s) CALL algo.sample(s, {fanout: [2, -1]}) YIELD hop RETURN hop", runtime.ErrArgument, "an item of `fanout` must not be negative"},
		{weighing(""), "MATCH (s) CALL algo.sample(s, {fanout: null}) YIELD hop RETURN hop", runtime.ErrArgument, "`fanout` must not be null"},
		{weighing(""), "CALL algo.pagerank({damping: 1.5})", runtime.ErrArgument, "`damping` must not be above 1"},
		{weighing(""), "CALL algo.pagerank({damping: -1})", runtime.ErrArgument, "`damping` must not be negative or NaN"},
		{weighing(""), "CALL algo.pagerank({tolerance: 0.0 / 0.0})", runtime.ErrArgument, "`tolerance` must not be negative or NaN"},
		{weighing(""), "CALL algo.pagerank({iterations: null})", runtime.ErrArgument, "`iterations` must not be null"},
		{weighing(""), "CALL algo.pagerank({iterations: -1})", runtime.ErrArgument, "`iterations` must not be negative"},
	}
	device := testdevice.Open(t, testdevice.Options{})
	for _, c := range cases {
		_, err := querytest.Case{Data: c.data, Query: c.query}.Run(t.Context(), device.Device)
		if !errors.Is(err, c.class) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s\non %s: got %v, want %q of the class %q", c.query, c.data, err, c.message, c.class)
		}
	}
}

// The scores of the pair swing to and fro, and take 2,700 iterations to settle.
func TestPageRankGoesOnUntilItConverges(t *testing.T) {
	g := graph{nodes: 3, edges: []edge{{0, 1, 1}, {1, 2, 1}, {2, 1, 1}}}
	const exact = "(1 + 2 * 0.995) / (3 * (1 + 0.995))"
	device := testdevice.Open(t, testdevice.Options{})
	g.compile(t, "CALL algo.pagerank({damping: 0.995}) YIELD score RETURN abs(max(score) - "+exact+") < 1e-6").on(t, device).gives(t, rows{"true"})
	g.compile(t, "CALL algo.pagerank({tolerance: 0}) YIELD score RETURN round(sum(score), 9)").on(t, device).gives(t, rows{"1.0"})
}

func TestLabelsNeedDistinctKeys(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{}).Device
	c := querytest.Case{
		Schema: "CREATE NODE TABLE A(id INT64 PRIMARY KEY); CREATE NODE TABLE B(id INT64 PRIMARY KEY);",
		Data:   "CREATE (:A {id: 1}), (:B {id: 1}), (:B {id: 2})", Query: "CALL algo.cdlp() YIELD label RETURN count(DISTINCT label)",
	}
	if _, err := c.Run(t.Context(), device); !errors.Is(err, runtime.ErrUnsupported) || !strings.Contains(err.Error(), "same key") {
		t.Errorf("got %v, want a refusal of the shared key", err)
	}
	c.Query = "GRAPH g = GRAPH { MATCH (n) WHERE n:A OR n.id = 2 } USE g " + c.Query
	if got := c.Must(t, device).Lines(); !slices.Equal(got, []string{"2"}) {
		t.Errorf("without the second node, got %q labels", got)
	}
}

// Every record of the registry has its code.
func TestAlgorithmsAssemble(t *testing.T) {
	for _, p := range typed.Procedures {
		options := map[bool]string{true: "weight: 'w'"}[p.Weighted]
		if slices.Contains(p.Options, typed.Fanout) {
			options = "fanout: [2]"
		}
		last := p.Outputs[len(p.Outputs)-1].Name
		query := fmt.Sprintf("MATCH (s:N {id: 0}) CALL algo.%s(%s{%s}) YIELD %s RETURN count(%[4]s)", p.Name, strings.Repeat("s, ", len(p.Ends)), options, last)
		// Assembling is slow, and these have little code that others lack.
		if q := diamond.compile(t, query); !slices.Contains([]string{"bfs", "eigenvector", "katz", "sssp"}, p.Name) {
			kerneltest.Assemble(t, q.PTX())
		}
	}
}

// A place for each start and node would take 4 GB.
func TestSmallSearchesCostWhatTheyTouch(t *testing.T) {
	g := graph{nodes: 16000}
	for id := range g.nodes {
		if id%4 != 3 {
			g.edges = append(g.edges, edge{id, id + 1, 2})
		}
	}
	q := g.compile(t, "MATCH (s:N) CALL algo.sssp(s, {weight: 'w'}) YIELD distance, parent RETURN count(*), count(parent), sum(distance)")
	q.on(t, testdevice.Open(t, testdevice.Options{MemoryLimit: 64 << 20})).gives(t, rows{"40000 | 24000 | 80000.0"})
}

func TestComponentsOfALongPathTakeFewTasks(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	ladder(5000).compile(t, "CALL algo.wcc() YIELD component RETURN count(*), max(component)").on(t, device).gives(t, oneRow(10000, 0))
	if last := device.Last(); last.Solo+last.Posted > 20 {
		t.Errorf("the call took %d tasks", last.Solo+last.Posted)
	}
}

func TestEndlessIterationsCanBeCancelled(t *testing.T) {
	// The labels of two nodes change places for ever.
	pair := graph{nodes: 2, edges: []edge{{0, 1, 1}}}
	for _, name := range []string{"pagerank", "cdlp"} {
		device := testdevice.Open(t, testdevice.Options{})
		q := pair.compile(t, "CALL algo."+name+"({iterations: $n}) YIELD node RETURN count(*)").on(t, device)
		q.gives(t, oneRow(2), 3)
		kerneltest.Cancels(t, device, func(ctx context.Context) error {
			_, err := q.call(ctx, math.MaxInt64)
			return err
		})
	}
}

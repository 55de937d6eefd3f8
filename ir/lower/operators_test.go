package lower_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// An operator is a query with a computation of its rows in plain Go.
type operator struct {
	name, query string
	planned     []string
	ordered     bool
	expect      func(g graph) rows
}

var operators = []operator{
	{name: "few groups", query: groupQuery("n.id % 3"), expect: groupBy(func(id int) any { return id % 3 })},
	{name: "a group for each row", query: groupQuery("n.id"), expect: groupBy(func(id int) any { return id })},
	{name: "a null group", query: groupQuery("n.x"), expect: groupBy(func(id int) any { return orNull(x(id)) })},
	{name: "groups of strings", query: groupQuery("n.name + '!'"), expect: groupBy(func(id int) any { return name(id) + "!" })},
	{name: "no key", query: "MATCH (n:N) RETURN " + aggregates, expect: func(g graph) rows {
		return oneRow(aggregate(ids(g))...)
	}},
	{name: "sort", query: sortQuery, planned: []string{"sort by"}, ordered: true, expect: sorted},
	{name: "top-k", query: sortQuery + " SKIP 30 LIMIT 35", planned: []string{"top-k"}, ordered: true, expect: func(g graph) rows {
		return sorted(g)[30:65]
	}},
	{
		name: "hash join", query: "MATCH (a:N), (b:N) WHERE a.x = b.x AND a.id < 200 RETURN a.id, b.id",
		planned: []string{"hash join"}, expect: joinOnX,
	},
	{
		name: "optional", query: "MATCH (a:N) OPTIONAL MATCH (a)-[e:E]->(b) WHERE e.w < 10 RETURN a.id, b.id",
		planned: []string{"optional"}, expect: lightEdges,
	},
	{
		name: "factorized count", query: "MATCH (:N)-[:E]->(b) MATCH (b)-[:E]->(c) MATCH (c)-[:E]->(d) MATCH (d)-[:E]->() RETURN count(*)",
		planned: []string{"merge rows", "count ("}, expect: walksOfFour,
	},
	{
		name: "triangles", query: "MATCH (a:N)-[:E]->(b)-[:E]->(c)-[:E]->(a) RETURN a.id, b.id, c.id",
		planned: []string{"intersect"}, expect: triangles,
	},
	{
		name: "rising trails", planned: []string{"pruning by", "pruning neighbours by"}, expect: risingTrails,
		query: `MATCH (a:N)-[es:E*1..4]->(b) WHERE a.id < 40 AND all(e IN es WHERE e.w > 5)
			AND all(i IN range(0, size(es) - 2) WHERE es[i].w < es[i + 1].w) RETURN a.id, b.id, size(es)`,
	},
	{
		name: "a search for each row", planned: []string{"reach from each row"}, expect: reachedFromEach,
		query: "MATCH (a:N)-[:E*0..3]->(b) WHERE a.id < 40 RETURN a.id, count(DISTINCT b)",
	},
}

func TestOperators(t *testing.T) {
	small, large := randomGraph(150, 400), randomGraph(5000, 20_000)
	// A hub, with parallel edges and a self-loop.
	for i := range 3000 {
		large.edges = append(large.edges, edge{39, i * i % large.nodes, i % 100})
	}
	large.edges = append(large.edges, edge{39, 39, 50})
	for _, op := range operators {
		t.Run(op.name, func(t *testing.T) {
			kerneltest.BothWays(t, testdevice.Options{}, op.test(t, large))
			sample := op.test(t, small)
			kerneltest.Checked(t, testdevice.Options{}, sample)
			t.Run("cramped", func(t *testing.T) { kerneltest.BothWays(t, cramped, sample) })
		})
	}
}

func (op operator) test(t *testing.T, g graph) kerneltest.Test {
	q, want := g.compile(t, op.query, op.planned...), op.expect(g)
	if len(want) == 0 {
		t.Fatal("the graph gives no rows to compare")
	}
	return func(t *testing.T, device *testdevice.Device) {
		if op.ordered {
			q.on(t, device).givesInOrder(t, want)
		} else {
			q.on(t, device).gives(t, want)
		}
	}
}

func TestEveryLaunchShape(t *testing.T) {
	g := randomGraph(3000, 9000)
	distances, degrees := g.distances(1, anyEdge), map[string]int{}
	for _, e := range g.edges {
		if _, reached := distances[e.from]; reached {
			degrees[name(e.to)]++
		}
	}
	var want rows
	for key, degree := range degrees {
		want.add(key, degree)
	}
	if slices.Sort(want); len(want) == 0 {
		t.Fatal("the start reaches nothing")
	}
	q := g.compile(t, "MATCH (:N {id: 1})-[:E*0..]->(a) WITH DISTINCT a MATCH (a)-[:E]->(b) RETURN b.name, count(*) ORDER BY b.name")
	kerneltest.EveryShape(t, func(t *testing.T, device *testdevice.Device) { q.on(t, device).givesInOrder(t, want) })
}

func TestBranchesOfAUnionShareAWave(t *testing.T) {
	g := randomGraph(2000, 0)
	q := g.compile(t, "MATCH (n:N) WHERE n.x > 0 RETURN n.id AS id UNION ALL MATCH (n:N) WHERE n.name = 'n5' RETURN n.id AS id")
	if tasks := q.Explain(gfqlc.StageTasks); !strings.Contains(tasks, "\n| task1_") {
		t.Errorf("the second branch waits for the first:\n%s", tasks)
	}
	var want rows
	for id := range g.nodes {
		if value, ok := x(id); ok && value > 0 {
			want.add(id)
		}
		if name(id) == "n5" {
			want.add(id)
		}
	}
	kerneltest.EveryWay(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) { q.on(t, device).gives(t, want) })
}

func TestSortWithEveryLimit(t *testing.T) {
	for _, nodes := range []int{0, 1, 2, 32, 33, 65} {
		g := graph{nodes: nodes}
		q, want := g.compile(t, sortQuery+" SKIP $skip LIMIT $limit", "top-k"), sorted(g)
		t.Run(fmt.Sprint(nodes), func(t *testing.T) {
			kerneltest.BothWays(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
				loaded := q.on(t, device)
				for _, skip := range []int{0, 1, 32, math.MaxInt64} {
					rest := want[min(skip, nodes):]
					for _, limit := range []int{0, 1, 31, 32, 33, math.MaxInt64} {
						loaded.givesInOrder(t, rest[:min(limit, len(rest))], skip, limit)
					}
				}
			})
		})
	}
}

func ids(g graph) []int {
	all := make([]int, g.nodes)
	for id := range all {
		all[id] = id
	}
	return all
}

const aggregates = "count(*), count(n.x), count(DISTINCT n.x), sum(n.x), min(n.x), max(n.name), size(collect(n.x))"

func aggregate(group []int) []any {
	var values []int
	var least any
	sum, last := 0, ""
	for _, id := range group {
		if value, ok := x(id); ok {
			values, sum = append(values, value), sum+value
		}
		last = max(last, name(id))
	}
	if len(values) > 0 {
		least = slices.Min(values)
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	return []any{len(group), len(values), len(distinct), sum, least, last, len(values)}
}

func groupQuery(key string) string { return "MATCH (n:N) RETURN " + key + ", " + aggregates }

func groupBy(key func(id int) any) func(graph) rows {
	return func(g graph) (want rows) {
		groups := map[any][]int{}
		for id := range g.nodes {
			groups[key(id)] = append(groups[key(id)], id)
		}
		for key, group := range groups {
			want.add(append([]any{key}, aggregate(group)...)...)
		}
		return want
	}
}

const sortQuery = "MATCH (n:N) RETURN n.id ORDER BY n.x DESC, n.name, n.id"

func sorted(g graph) (want rows) {
	nullLargest := func(id int) int {
		if value, ok := x(id); ok {
			return value
		}
		return math.MaxInt
	}
	order := ids(g)
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(nullLargest(b), nullLargest(a)), cmp.Compare(name(a), name(b)))
	})
	for _, id := range order {
		want.add(id)
	}
	return want
}

func joinOnX(g graph) (want rows) {
	for a := range min(g.nodes, 200) {
		for b := range g.nodes {
			if left := orNull(x(a)); left != nil && left == orNull(x(b)) {
				want.add(a, b)
			}
		}
	}
	return want
}

func lightEdges(g graph) (want rows) {
	for a, edges := range g.outgoing() {
		before := len(want)
		for _, e := range edges {
			if e.w < 10 {
				want.add(a, e.to)
			}
		}
		if len(want) == before {
			want.add(a, nil)
		}
	}
	return want
}

func walksOfFour(g graph) rows {
	walks, total := slices.Repeat([]int{1}, g.nodes), 0
	for range 4 {
		longer := make([]int, g.nodes)
		total = 0
		for _, e := range g.edges {
			longer[e.to] += walks[e.from]
			total += walks[e.from]
		}
		walks = longer
	}
	return oneRow(total)
}

func triangles(g graph) (want rows) {
	leaving := make([][]int, g.nodes)
	for i, e := range g.edges {
		leaving[e.from] = append(leaving[e.from], i)
	}
	for i, first := range g.edges {
		for _, j := range leaving[first.to] {
			for _, k := range leaving[g.edges[j].to] {
				if g.edges[k].to == first.from && i != j && j != k && k != i {
					want.add(first.from, first.to, g.edges[j].to)
				}
			}
		}
	}
	return want
}

// risingTrails need not look for a repeated edge, since its weight would not rise.
func risingTrails(g graph) (want rows) {
	out := g.outgoing()
	var extend func(start, at, above, length int)
	extend = func(start, at, above, length int) {
		for _, e := range out[at] {
			if e.w > above && length < 4 {
				want.add(start, e.to, length+1)
				extend(start, e.to, e.w, length+1)
			}
		}
	}
	for start := range 40 {
		extend(start, start, 5, 0)
	}
	return want
}

func reachedFromEach(g graph) (want rows) {
	for start := range 40 {
		want.add(start, len(within(g.distances(start, anyEdge), 3)))
	}
	return want
}

// Comparing mixed values takes the lanes of a warp apart between the barriers of a sort. Only hardware can fail
// to bring them together, and it need not the first time.
func TestASortWithDivergentLanes(t *testing.T) {
	const nodes = 3000
	q := graph{nodes: nodes}.compile(t, `MATCH (n:N)
		WITH CASE n.id % 4 WHEN 0 THEN n.name WHEN 1 THEN n.x > 0 WHEN 2 THEN [n.x] END AS key, n.id AS id
		ORDER BY key DESC, id LIMIT 2 RETURN id`)
	var want rows
	want.add(3)
	want.add(7)
	calls := 2
	if testdevice.OnGPU() {
		calls = 500
	}
	kerneltest.BothWays(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
		loaded := q.on(t, device)
		for range calls {
			loaded.givesInOrder(t, want)
		}
	})
}

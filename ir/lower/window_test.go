package lower_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// Each of these ends its windows in another way. The fuzzer holds the answers of whole inputs to the reference.
var windowed = map[string]string{
	"rows":            "MATCH (a)-->(b)-->(c) WHERE a.id < $n RETURN a.id, c.id",
	"made strings":    "MATCH (a)-->(b)-->(c) WHERE a.id < $n RETURN toUpper(b.name + c.name) AS s, [a.name + '!', [c.id]] AS l, count(*)",
	"boxed extremes":  "MATCH (a)-->(b)-->(c) WHERE a.id < $n RETURN a.id % 3, max(b.name + c.name), min([c.x, b.id])",
	"distinct values": "MATCH (a)-->(b)-->(c) WHERE a.id < $n RETURN count(DISTINCT c.name + b.name), size(collect(toString(c.id)))",
	"top-k":           "MATCH (a)-[x]->(b)-[y]->(c) WHERE a.id < $n RETURN c.name + a.name AS s, x.w + y.w AS w ORDER BY s DESC, w LIMIT 7",
	"optional":        "MATCH (a)-->(b) WHERE a.id < $n OPTIONAL MATCH (b)-[x]->()-[y]->(c) WHERE x.w + y.w < 30 RETURN a.id, b.id, c.id",
	"subqueries": "MATCH (a)-->(b) WHERE a.id < $n RETURN a.id, b.id, size([(b)-[*1..2]->(c) | c.name + 'x']), " +
		"EXISTS { (b)-[*2..6]->(a) }, COUNT { MATCH (b)-->()-->(c) RETURN DISTINCT c LIMIT 3 }",
	"union": "MATCH (a)-->()-->(c) WHERE a.id < $n RETURN c.name + '1' AS s UNION ALL RETURN 'one' AS s " +
		"UNION ALL MATCH (a)-[*1..2]->(c) WHERE a.id < $n RETURN a.name + c.name AS s",
	"trails":            "MATCH p = (a)-[*0..3]-(b) WHERE a.id < $n RETURN length(p), count(*), sum(reduce(w = 0, r IN relationships(p) | w + r.w))",
	"cycles":            "MATCH p = (a)-[*1..6]->(a) WHERE a.id < $n RETURN a.id, length(p), count(*)",
	"shortest paths":    "MATCH p = allShortestPaths((a)-[*]->(b)) WHERE a.id < $n RETURN a.id, max(length(p)), count(*)",
	"far ends":          "MATCH (a)-[*2..7]->(b) WHERE a.id < $n RETURN a.id, count(DISTINCT b)",
	"ordered lists":     "MATCH (a) WHERE a.id < $n WITH a ORDER BY a.id UNWIND range(1, 3) AS i RETURN collect(a.id * 10 + i)",
	"join":              "MATCH (a)-->()-->(c), (d)-->(e)-->() WHERE a.id < $n AND d.name + '' = c.name + '' RETURN a.id, count(e)",
	"limit in order":    "MATCH (a) WITH a ORDER BY a.id DESC MATCH (a)-->()-->(c) WHERE c.id < 5 * $n RETURN a.id LIMIT 20",
	"distinct in order": "UNWIND range(40 * $n, 1, -1) AS i UNWIND [2, 0, 1] AS j WITH DISTINCT i / 7 * 3 + j AS k LIMIT 11 RETURN collect(k)",
	"top-k of a scan":   "MATCH (a)-[x]->(b) WHERE a.id < $n RETURN x.w, a.id, b.id ORDER BY x.w DESC, a.id, b.id LIMIT 4",
	"limit":             "MATCH (a)-->()-->()-->(c) WHERE a.id < $n WITH c SKIP 5 LIMIT 9 RETURN count(c)",
}

func TestWindowsChangeNoAnswer(t *testing.T) {
	g := randomGraph(40, 100)
	whole := testdevice.Open(t, testdevice.Options{})
	for name, text := range windowed {
		t.Run(name, func(t *testing.T) {
			q := g.compile(t, text)
			want := q.on(t, whole).lines(t, []int{6})
			if len(want) == 0 {
				t.Fatal("the query has no rows")
			}
			kerneltest.Windowed(t, 7, func(t *testing.T, device *testdevice.Device) { q.on(t, device).gives(t, want, 6) })
			resident := testdevice.Open(t, testdevice.Options{Window: 7, Resident: &runtime.Resident{}})
			q.on(t, resident).gives(t, want, 6)
		})
	}
}

func TestBatchesWorkAcrossWindows(t *testing.T) {
	g := randomGraph(40, 100)
	whole, small := testdevice.Open(t, testdevice.Options{}), testdevice.Open(t, testdevice.Options{Window: 7})
	sets := []map[string]runtime.Value{{"n": runtime.IntValue(5)}, {"n": runtime.IntValue(0)}, {"n": runtime.IntValue(3)}}
	for name, text := range windowed {
		t.Run(name, func(t *testing.T) {
			q := g.compile(t, text)
			if _, err := q.BatchPTX(); err != nil {
				t.Fatal(err)
			}
			batch, err := q.CallBatch(t.Context(), q.on(t, small).graph, sets)
			if err != nil {
				t.Fatal(err)
			}
			defer batch.Close()
			for i, set := range sets {
				q.compareSet(t, batch, i, q.on(t, whole).lines(t, []int{int(set["n"].Int())}))
			}
		})
	}
}

func (q query) compareSet(t *testing.T, batch *runtime.BatchResult, set int, want []string) {
	t.Helper()
	result, err := batch.Set(set)
	if err != nil {
		t.Fatal(err)
	}
	got := querytest.Copy(result).Lines()
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%s\nset %d has %q, want %q", q.text, set, got, want)
	}
}

// complete has a relationship from each node to each other.
func complete(nodes int) graph {
	g := graph{nodes: nodes}
	for i := range nodes * nodes {
		if from, to := i/nodes, i%nodes; from != to {
			g.edges = append(g.edges, edge{from, to, (from + to) % 10})
		}
	}
	return g
}

// Listing the rows of any of these would take years.
func TestWorkStopsOnceThereIsEnough(t *testing.T) {
	const hops = "-->()-->()-->()-->()-->()-->()-->()-->()-->"
	g := complete(60)
	for text, want := range map[string]any{
		"MATCH (a)" + hops + "(b) WITH a, b LIMIT 10 RETURN count(a.id + b.id)":                                                     10,
		"MATCH (a)" + hops + "(b) WITH DISTINCT b.id % 4 AS k LIMIT 4 RETURN sum(k)":                                                6,
		"MATCH (a) OPTIONAL MATCH (a)" + hops + "(b) WITH b LIMIT 3 RETURN count(b)":                                                3,
		"MATCH p = (a {id: 0})-[*12..]->(a) WITH p LIMIT 2 RETURN count(p)":                                                         2,
		"MATCH (a) RETURN sum(COUNT { MATCH (a)-[*3..]->(b) RETURN b LIMIT 2 })":                                                    120,
		"MATCH (a) WHERE EXISTS { (a)-[*2..]->(a) } RETURN count(*)":                                                                60,
		"MATCH ({id: 0})-[*2..]->(b) RETURN count(DISTINCT b)":                                                                      60,
		"UNWIND range(2000000000, 1, -1) AS i UNWIND [3, 1] AS j WITH DISTINCT i / 5000 * 10 + j AS k SKIP 2 LIMIT 3 RETURN sum(k)": 3999993 + 3999991 + 3999983,
		"MATCH (a) WHERE (a)-[*3..]-({id: 7}) RETURN count(*)":                                                                      60,
		"UNWIND range(1, 2000000000) AS i UNWIND [1, 2] AS j WITH i, j WHERE i % 7 = j WITH i LIMIT 3 RETURN sum(i)":                1 + 2 + 8,
	} {
		device := testdevice.Open(t, testdevice.Options{MemoryLimit: 32 << 20})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		if got, err := g.compile(t, text).on(t, device).call(ctx); err != nil || !slices.Equal(got.Lines(), oneRow(want)) {
			t.Errorf("%s\ngot %v and %v, want %v", text, got, err, want)
		}
		cancel()
	}
}

func TestALimitStopsEachSetOfABatch(t *testing.T) {
	q := complete(60).compile(t, "MATCH ({id: $id})-[*9..]->(b) WITH b LIMIT $n RETURN count(b)")
	var sets []map[string]runtime.Value
	for n := range 5 {
		sets = append(sets, map[string]runtime.Value{"id": runtime.IntValue(n), "n": runtime.IntValue(n)})
	}
	batch, err := q.CallBatch(t.Context(), q.on(t, testdevice.Open(t, testdevice.Options{})).graph, sets)
	if err != nil {
		t.Fatal(err)
	}
	defer batch.Close()
	for n := range sets {
		q.compareSet(t, batch, n, oneRow(n))
	}
}

// The rows of these take several times the limit.
func TestMemoryFollowsTheState(t *testing.T) {
	const n, limit = 30, 2 << 20
	const paths, walks = n * (n - 1) * (n - 1), "MATCH (a)-[x]->(b)-[y]->(c) UNWIND range(1, 8) AS i "
	g := complete(n)
	for text, want := range map[string]any{
		walks + "WITH a, c, i WHERE toUpper(a.name + c.name) <> toString(i) RETURN count(*)":                                  8 * paths,
		walks + "WITH toString(i) + toString(x.w) AS k, count(*) AS rows RETURN sum(rows)":                                    8 * paths,
		walks + "RETURN x.w + y.w + i AS s ORDER BY s DESC, toString(c.id) LIMIT 1":                                           26,
		walks + "RETURN toInteger(stDevP(1700000000123 + 4 * (i % 2)))":                                                       2,
		"UNWIND range(1, 400000) AS x RETURN x ORDER BY -x LIMIT 1":                                                           400000,
		"UNWIND range(1, 600) AS x UNWIND range(1, 600) AS y WITH (x + y) % 2 AS k, count(*) AS rows RETURN k + rows LIMIT 1": 180000,
		"MATCH (a) WITH a, [(a)-[*2]->(c) | c.name + 'x'] AS l RETURN sum(size(l))":                                           paths,
		"MATCH (a)-[*3]->(b) RETURN count(*)":                                                                                 paths*(n-1) - n*(n-1),
		"MATCH ()-[x]->()-->()-[z]->() RETURN x.w < z.w AS k UNION RETURN null AS k UNION RETURN true AS k":                   nil,
	} {
		rows := g.compile(t, text).on(t, testdevice.Open(t, testdevice.Options{MemoryLimit: limit})).lines(t, nil)
		if !slices.Contains(rows, oneRow(want)[0]) || len(rows) > 3 {
			t.Errorf("%s\ngot %q, want %v", text, rows, want)
		}
	}
}

func TestAMemoryErrorNamesTheStepAndItsNeed(t *testing.T) {
	const limit = 2 << 20
	const matches = "MATCH (a)-[x]->(b)-[y]->()-[z]->(d) WHERE x.w <= z.w\n"
	g := complete(24)
	for _, c := range []struct{ step, rest string }{
		{"the sort", "WITH a, d ORDER BY y.w SKIP 1 RETURN sum(a.id + d.id)"},
		{"the grouping", "WITH a, b, z, count(*) AS n RETURN max(n)"},
		{"the result", "RETURN a.id, d.id"},
	} {
		q := g.compile(t, matches+c.rest)
		_, err := q.on(t, testdevice.Open(t, testdevice.Options{MemoryLimit: limit})).call(t.Context())
		short, ok := errors.AsType[*runtime.MemoryError](err)
		if !ok || short.Limit != limit || !strings.HasPrefix(short.Step, c.step+" at query.gfql:2:") || !strings.Contains(err.Error(), short.Step) {
			t.Fatalf("%s\ngot %v, want a lack of memory in %s", q.text, err, c.step)
		}
		need := max(short.Need, short.Estimate)
		if _, err := q.on(t, testdevice.Open(t, testdevice.Options{MemoryLimit: need + need/2})).call(t.Context()); err != nil {
			t.Errorf("%s\nneeds %d bytes, but fails with half as much again: %v", q.text, need, err)
		}
		if _, err := q.on(t, testdevice.Open(t, testdevice.Options{MemoryLimit: need / 3})).call(t.Context()); err == nil {
			t.Errorf("%s\nneeds %d bytes, but runs with a third", q.text, need)
		}
	}
}

func TestCancellationBetweenWindows(t *testing.T) {
	q := complete(60).compile(t, "MATCH (a)-[x]->()-->()-->()-->()-->()-[z]->() WHERE a.id < $n AND x.w < z.w RETURN count(*)")
	kerneltest.BothWays(t, testdevice.Options{Window: 4096}, func(t *testing.T, device *testdevice.Device) {
		loaded := q.on(t, device)
		loaded.gives(t, oneRow(0), 0)
		kerneltest.Cancels(t, device, func(ctx context.Context) error {
			_, err := loaded.call(ctx, 60)
			return err
		})
		loaded.gives(t, oneRow(0), 0)
	})
}

func TestDeviationOfLargeValues(t *testing.T) {
	const n = 20_000
	for arg, want := range map[string]string{
		"1700000000123":                                  "0.0 | 0.0",
		"1.7e12 + 0.1":                                   "0.0 | 0.0",
		"9007199254740993 + 2 * (i % 2)":                 "1.000025 | 1.0",
		"CASE i WHEN 1 THEN 0 ELSE 1000000000 END":       "7071067.811865 | 7070891.03296",
		"CASE i % 2 WHEN 0 THEN 1e9 ELSE 1000000001 END": "0.500013 | 0.5",
	} {
		q := graph{}.compile(t, fmt.Sprintf("UNWIND range(1, %d) AS i WITH %s AS x RETURN round(stDev(x), 6), round(stDevP(x), 6)", n, arg))
		kerneltest.BothWays(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) { q.on(t, device).gives(t, rows{want}) })
	}
}

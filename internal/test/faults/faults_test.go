// Package faults tests what happens when calls are stopped, memory runs out, things are closed and processes die,
// with compiled queries on the device that GFQLC_DEVICE names. Its test binary needs no other file.
package faults

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// Each node of the graph leads to every other, and all carry the graph's version.
const (
	nodes  = 24
	source = `
CREATE NODE TABLE N(id INT64 PRIMARY KEY, version INT64 NOT NULL);
CREATE REL TABLE E(FROM N TO N);

// name: Versions
MATCH ({id: $n})-->(b) RETURN sum(b.version);

// name: Text
// param: $n INT64
RETURN 'n' + toString($n);

// name: Rows
UNWIND range(1, $n) AS i UNWIND range(1, $n) AS j RETURN max((i * j) % (i + j));

// name: Lane
RETURN reduce(s = 0, i IN range(1, $n) | reduce(t = s, j IN range(1, $n) | (t + i * j) % 1000));

// name: Subquery
MATCH (a) WHERE EXISTS { (a)-->(b)-->(c)-->(d)-->(e)-->(f)-->(g)-->(h)-->(i) WHERE a.id + i.id >= $n } RETURN count(*);

// name: Search
WITH reduce(s = 'a', i IN range(1, $n) | s + s) AS s RETURN size(split(s, left(s, size(s) / 2) + 'b'));

// name: Long
WITH reduce(s = 'a', i IN range(1, $n) | s + s) AS s RETURN size([i IN range(1, size(s) * size(s) / 4) WHERE size(s) > i OR s < s]);

// name: Rounds
CALL algo.pagerank({iterations: $n}) YIELD score RETURN toInteger(round(sum(score)));

// name: Arena
UNWIND range(1, $n) AS i UNWIND range(1, $n) AS j RETURN count(DISTINCT i * $n + j);

// name: Heap
RETURN size(reduce(s = 'x', i IN range(1, $n) | s + s));

// name: Output
UNWIND range(1, $n) AS i UNWIND range(1, $n) AS j RETURN i * j;`
)

var program = sync.OnceValue(func() *gfqlc.Program {
	p, err := gfqlc.Compile([]gfqlc.Source{{Name: "faults.gfql", Text: source}}, gfqlc.Options{})
	if err != nil {
		panic(err)
	}
	return p
})

// A mode is the way in which calls reach the device.
type mode string

const (
	launched mode = "launched"
	resident mode = "resident"
)

func inBothModes(t *testing.T, test func(*testing.T, mode)) {
	for _, m := range []mode{launched, resident} {
		t.Run(string(m), func(t *testing.T) { test(t, m) })
	}
}

func (m mode) open(t *testing.T, memoryLimit int64) *testdevice.Device {
	t.Helper()
	options := testdevice.Options{MemoryLimit: memoryLimit, CPU: simt.Options{Processors: 3}}
	if m == resident {
		options.Resident = &runtime.Resident{Coordinators: 2}
	}
	return testdevice.Open(t, options)
}

// graph is one version of the graph.
type graph struct {
	*runtime.Graph
	version int64
}

func load(ctx context.Context, device *runtime.Device, version int64) (graph, error) {
	b, err := runtime.NewBuilder(program().Schema())
	if err != nil {
		return graph{}, err
	}
	all, edges := b.Nodes("N"), b.Relationships("E", "N", "N")
	for from := range nodes {
		all.Column("id").Append(runtime.IntValue(from))
		all.Column("version").Append(runtime.IntValue(version))
		for step := 1; step < nodes; step++ {
			edges.Source().Append(runtime.IntValue(from))
			edges.Target().Append(runtime.IntValue((from + step) % nodes))
		}
	}
	all.EndRows(nodes)
	edges.EndRows(nodes * (nodes - 1))
	built, err := b.Build(ctx, device)
	return graph{built, version}, err
}

func mustLoad(t *testing.T, device *testdevice.Device) graph {
	t.Helper()
	g, err := load(t.Context(), device.Device, 1)
	succeed(t, err)
	return g
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func query(name string) *runtime.Query {
	queries := program().Queries()
	return queries[slices.IndexFunc(queries, func(q *gfqlc.Query) bool { return q.Name() == name })].Runtime()
}

// A workload is a query with a small argument, whose answer is known, and with one that no device can see through.
type workload struct {
	query             string
	small, want, huge int64
}

// endless has a query for each kind of long loop. None needs much memory.
var endless = []workload{
	{"Rows", 3, 3, 1_000_000},
	{"Lane", 3, 36, 1_000_000},
	{"Subquery", 0, nodes, 1000},
	{"Search", 2, 1, 16},
	{"Long", 2, 3, 13},
	{"Rounds", 2, 1, 2_000_000_000},
}

func (g graph) call(ctx context.Context, name string, n int64) (int64, error) {
	result, err := g.Call(ctx, query(name), runtime.IntValue(n))
	if err != nil {
		return 0, err
	}
	defer result.Close()
	return result.Cell(0, 0).Int(), nil
}

// answers makes the small call of a workload, and fails unless the answer is right.
func (g graph) answers(ctx context.Context, w workload) error {
	got, err := g.call(ctx, w.query, w.small)
	if err == nil && got != w.want {
		return fmt.Errorf("%s gave %d, want %d", w.query, got, w.want)
	}
	return err
}

// isSound is answers for a query that tells the versions of the graph apart.
func (g graph) isSound(ctx context.Context) error {
	return g.answers(ctx, workload{query: "Versions", small: g.version % nodes, want: g.version * (nodes - 1)})
}

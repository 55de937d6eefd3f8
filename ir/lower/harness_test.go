package lower_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

const schema = `
CREATE NODE TABLE N(id INT64 PRIMARY KEY, x INT64, name STRING NOT NULL);
CREATE REL TABLE E(FROM N TO N, w INT64 NOT NULL);`

// graph is what both the device and a test's own computation read. Its nodes have the ids from 0 up.
type graph struct {
	nodes int
	edges []edge
}

type edge struct{ from, to, w int }

// x is a node's property, with many ties and some nulls.
func x(id int) (value int, ok bool) { return id*7919%1009 - 500, id%11 != 3 }

func name(id int) string { return fmt.Sprint("n", id*31%97) }

func randomGraph(nodes, edges int) graph {
	g, random := graph{nodes: nodes}, rand.New(rand.NewPCG(uint64(nodes), uint64(edges)))
	for range edges {
		g.edges = append(g.edges, edge{random.IntN(nodes), random.IntN(nodes), random.IntN(100)})
	}
	return g
}

func (g graph) outgoing() [][]edge {
	out := make([][]edge, g.nodes)
	for _, e := range g.edges {
		out[e.from] = append(out[e.from], e)
	}
	return out
}

// distances returns the length of a shortest path to each node that has one.
func (g graph) distances(start int, follow func(edge) bool) map[int]int {
	out, distance := g.outgoing(), map[int]int{start: 0}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, e := range out[queue[0]] {
			if _, seen := distance[e.to]; !seen && follow(e) {
				distance[e.to] = distance[e.from] + 1
				queue = append(queue, e.to)
			}
		}
	}
	return distance
}

func anyEdge(edge) bool { return true }

func (g graph) fill(b *runtime.Builder) error {
	nodes, edges := b.Nodes("N"), b.Relationships("E", "N", "N")
	for id := range g.nodes {
		nodes.Column("id").Append(runtime.IntValue(id))
		nodes.Column("name").Append(runtime.StringValue(name(id)))
		if value, ok := x(id); ok {
			nodes.Column("x").Append(runtime.IntValue(value))
		}
		nodes.EndRows(1)
	}
	for _, e := range g.edges {
		edges.Source().Append(runtime.IntValue(e.from))
		edges.Target().Append(runtime.IntValue(e.to))
		edges.Column("w").Append(runtime.IntValue(e.w))
		edges.EndRows(1)
	}
	return nil
}

// query is compiled for one graph.
type query struct {
	*querytest.Compiled
	text string
}

// compile requires the plan to contain some texts, so that a test keeps reaching the code that it is about.
func (g graph) compile(t *testing.T, text string, planned ...string) query {
	t.Helper()
	compiled, err := querytest.Case{Schema: schema, Fill: g.fill, Query: text}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range planned {
		if plan := compiled.Explain(gfqlc.StagePlan); !strings.Contains(plan, want) {
			t.Fatalf("the plan lacks %q:\n%s\n%s", want, text, plan)
		}
	}
	return query{compiled, text}
}

// loaded is a query with its graph on a device.
type loaded struct {
	query
	graph *runtime.Graph
}

func (q query) on(t *testing.T, device *testdevice.Device) loaded {
	t.Helper()
	graph, err := q.Load(t.Context(), device.Device)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { graph.Close() })
	return loaded{q, graph}
}

// call takes the parameters in order of first use.
func (q loaded) call(ctx context.Context, args ...int) (*querytest.Table, error) {
	values := make([]runtime.Value, len(args))
	for i, arg := range args {
		values[i] = runtime.IntValue(arg)
	}
	result, err := q.graph.Call(ctx, q.Runtime(), values...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return querytest.Copy(result), nil
}

func (q loaded) lines(t *testing.T, args []int) []string {
	t.Helper()
	table, err := q.call(t.Context(), args...)
	if err != nil {
		t.Fatalf("%s\nwith %v: %v", q.text, args, err)
	}
	return table.Lines()
}

// gives requires these rows in any order.
func (q loaded) gives(t *testing.T, want rows, args ...int) {
	t.Helper()
	q.compare(t, slices.Sorted(slices.Values(q.lines(t, args))), slices.Sorted(slices.Values(want)), args)
}

func (q loaded) givesInOrder(t *testing.T, want rows, args ...int) {
	t.Helper()
	q.compare(t, q.lines(t, args), want, args)
}

func (q loaded) compare(t *testing.T, got, want []string, args []int) {
	t.Helper()
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	if same < max(len(got), len(want)) {
		t.Fatalf("%s\nwith %v: got %d rows, want %d; from row %d on\n got %q\nwant %q",
			q.text, args, len(got), len(want), same, got[same:min(same+3, len(got))], want[same:min(same+3, len(want))])
	}
}

// rows is a result as querytest formats it.
type rows []string

// add takes integers, strings and nil.
func (r *rows) add(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		switch cell := cell.(type) {
		case nil:
			texts[i] = "null"
		case string:
			texts[i] = "'" + cell + "'"
		default:
			texts[i] = fmt.Sprint(cell)
		}
	}
	*r = append(*r, strings.Join(texts, " | "))
}

func oneRow(cells ...any) (r rows) {
	r.add(cells...)
	return r
}

func orNull(value int, ok bool) any {
	if !ok {
		return nil
	}
	return value
}

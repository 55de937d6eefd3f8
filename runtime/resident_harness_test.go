package runtime_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// The graph of these queries is a ring in which node n leads to n+1 and n+2, so every answer follows from the
// argument, and one that went to the wrong caller shows.
const (
	ringNodes  = 600
	ringSource = `
CREATE NODE TABLE N(id INT64 PRIMARY KEY);
CREATE REL TABLE E(FROM N TO N);

// name: Next
MATCH ({id: $n})-->(b) RETURN b.id ORDER BY b.id;

// name: Near
MATCH ({id: $n})-[*1..4]->(b) RETURN sum(DISTINCT b.id);

// name: Above
MATCH (a)-->(b) WHERE a.id >= $n RETURN count(b.id + 1);

// name: Label
// param: $text STRING
RETURN $text + '!' AS text;

// name: Share
RETURN 600 / $n AS share;

// name: Endless
UNWIND range(1, $n) AS i UNWIND range(1, $n) AS j WITH i + j AS k WHERE k < 0 RETURN count(*);`
)

// ring is that graph on a device, with the queries.
type ring struct {
	*testdevice.Device
	program *gfqlc.Program
	graph   *runtime.Graph
}

// openRing leaves the CPU device two blocks for workers.
func openRing(t *testing.T, config runtime.Resident, options testdevice.Options) *ring {
	t.Helper()
	options.Resident = &config
	options.CPU = simt.Options{Processors: config.Coordinators + 2, Check: options.CPU.Check, Seed: options.CPU.Seed}
	return (&ring{Device: testdevice.Open(t, options)}).anotherPackage(t)
}

// anotherPackage compiles the queries anew, and loads a graph for them on the same device.
func (r *ring) anotherPackage(t *testing.T) *ring {
	t.Helper()
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: "ring.gfql", Text: ringSource}}, gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	other := &ring{Device: r.Device, program: program}
	if other.graph, err = other.load(t.Context()); err != nil {
		t.Fatal(err)
	}
	return other
}

func (r *ring) load(ctx context.Context) (*runtime.Graph, error) {
	b, err := runtime.NewBuilder(r.program.Schema())
	if err != nil {
		return nil, err
	}
	nodes, edges := b.Nodes("N"), b.Relationships("E", "N", "N")
	for n := range ringNodes {
		nodes.Column("id").Append(runtime.IntValue(n))
		for step := 1; step <= 2; step++ {
			edges.Source().Append(runtime.IntValue(n))
			edges.Target().Append(runtime.IntValue((n + step) % ringNodes))
		}
	}
	nodes.EndRows(ringNodes)
	edges.EndRows(2 * ringNodes)
	return b.Build(ctx, r.Device.Device)
}

func (r *ring) query(name string) *runtime.Query {
	queries := r.program.Queries()
	return queries[slices.IndexFunc(queries, func(q *gfqlc.Query) bool { return q.Name() == name })].Runtime()
}

func (r *ring) call(ctx context.Context, name string, arg runtime.Value) (string, error) {
	result, err := r.graph.Call(ctx, r.query(name), arg)
	if err != nil {
		return "", err
	}
	defer result.Close()
	rows := make([]string, result.Len())
	for i := range rows {
		rows[i] = result.Cell(i, 0).Value().String()
	}
	return strings.Join(rows, " "), nil
}

// ringKinds is the number of queries that check knows.
const ringKinds = 4

// check makes one of several calls for a node, and returns an error unless the answer is right.
func (r *ring) check(ctx context.Context, kind, n int) error {
	name, arg, want := "", runtime.IntValue(n), ""
	switch kind % ringKinds {
	case 0:
		a, b := (n+1)%ringNodes, (n+2)%ringNodes
		name, want = "Next", fmt.Sprint(min(a, b), max(a, b))
	case 1:
		sum := 0
		for step := 1; step <= 8; step++ {
			sum += (n + step) % ringNodes
		}
		name, want = "Near", fmt.Sprint(sum)
	case 2:
		name, want = "Above", fmt.Sprint(2*(ringNodes-n))
	case 3:
		text := strings.Repeat(fmt.Sprint(n), n%50)
		name, arg, want = "Label", runtime.StringValue(text), "'"+text+"!'"
	}
	got, err := r.call(ctx, name, arg)
	if err == nil && got != want {
		err = fmt.Errorf("%s for %d gave %s, want %s", name, n, got, want)
	}
	return err
}

func (r *ring) checkAll(t *testing.T, n int) {
	t.Helper()
	for kind := range ringKinds {
		if err := r.check(t.Context(), kind, n); err != nil {
			t.Fatal(err)
		}
	}
}

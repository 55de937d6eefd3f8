package lower_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func TestFaults(t *testing.T) {
	g := ladder(350)
	// Each query fails with the argument bad, in the expression after the caret, and gives want with good.
	cases := []struct {
		name, query     string
		class           error
		bad, good, want int
	}{
		{"overflow in one row", "MATCH (n:N)\nRETURN max(^n.id + $n)", runtime.ErrOverflow, math.MaxInt64 - 698, 1, 700},
		{"overflow of a sum", "MATCH (n:N)\nRETURN ^sum(n.id * 0 + $n)", runtime.ErrOverflow, math.MaxInt64 / 699, 1, 700},
		{"division in a filter", "MATCH (n:N)\n  WHERE ^7 / (n.id - $n) = 7\nRETURN n.id", runtime.ErrDivisionByZero, 650, -1, 0},
		{"division in a sort key", "MATCH (n:N) RETURN n.id ORDER BY ^700 % (n.id - $n), n.id LIMIT 1", runtime.ErrDivisionByZero, 5, -1, 0},
		{"division in the output", "MATCH (n:N {id: 9}) RETURN ^n.id / $n", runtime.ErrDivisionByZero, 0, 3, 3},
		{"division in the coordinator", "MATCH (n:N) RETURN count(*) LIMIT ^1 / $n", runtime.ErrDivisionByZero, 0, 1, 700},
		{
			"division deep in a search", "MATCH p = shortestPath((:N {id: 0})-[:E*]->(:N {id: 40}))\n" +
				"WHERE all(n IN nodes(p) WHERE ^1 / (n.id - $n) < 2) RETURN length(p)", runtime.ErrDivisionByZero, 20, -1, 20,
		},
		{
			"a wrong type inside ANY", "MATCH (n:N) WITH CASE n.id WHEN $n + 0 THEN n.name ELSE n.id END AS v\nRETURN max(^v * 2)",
			runtime.ErrType, 699, -1, 1398,
		},
		{"a negative limit", "MATCH (n:N) RETURN count(*) LIMIT ^$n", runtime.ErrArgument, -1, 1, 700},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			before, after, _ := strings.Cut(c.query, "^")
			at := runtime.Position{File: "query.gfql", Line: 1 + strings.Count(before, "\n"), Column: len(before) - strings.LastIndex(before, "\n")}
			q := g.compile(t, before+after)
			kerneltest.EveryWay(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
				loaded := q.on(t, device)
				_, err := loaded.call(t.Context(), c.bad)
				if fault, ok := errors.AsType[*runtime.Fault](err); !ok || !errors.Is(err, c.class) || fault.Position != at {
					t.Errorf("got %v, want a fault of the class %q at %s", err, c.class, at)
				}
				loaded.gives(t, oneRow(c.want), c.good)
			})
		})
	}
}

// roomy spares a call its reruns, between which the host would see a cancellation that the kernel missed.
var roomy = testdevice.Options{Arena: 64 << 20, Heap: 1 << 20}

func TestCancellation(t *testing.T) {
	const list = "WITH range(1, $n) AS l "
	// Each query runs very long with the argument large, in little memory, and gives want with 2.
	cases := []struct {
		name, query        string
		nodes, large, want int
	}{
		{"a long task", "MATCH (a:N) WHERE a.id < $n MATCH (b:N) WHERE (a.id + 1) % (b.id + 1) = 0 RETURN count(*)", 200_000, 200_000, 3},
		{"loops in one lane", list + "RETURN reduce(s = 0, i IN l | reduce(t = s, j IN l | reduce(u = t, k IN l | u + 1)))", 0, 3000, 8},
		{"loops in all lanes", list + "MATCH (n:N) WHERE any(i IN l WHERE any(j IN l WHERE i + j + n.id = 0)) RETURN count(*)", 3000, 20_000, 0},
		{"a subquery", list + "RETURN COUNT { UNWIND l AS i UNWIND l AS j MATCH (b:N) WHERE b.id + i + j = 4 }", 3000, 3000, 4},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			q := graph{nodes: c.nodes}.compile(t, c.query)
			kerneltest.BothWays(t, roomy, func(t *testing.T, device *testdevice.Device) {
				loaded := q.on(t, device)
				loaded.gives(t, oneRow(c.want), 2)
				kerneltest.Cancels(t, device, func(ctx context.Context) error {
					_, err := loaded.call(ctx, c.large)
					return err
				})
				loaded.gives(t, oneRow(c.want), 2)
			})
		})
	}
}

// A trail round a ring takes a wave of small tasks for each step, and each step checks all those before it.
func TestCancellationOfALoopOfTasks(t *testing.T) {
	const ring = 100_000
	g := graph{nodes: ring + 1}
	for id := range ring {
		g.edges = append(g.edges, edge{from: id, to: (id + 1) % ring})
	}
	q := g.compile(t, "MATCH (:N {id: $id})-[:E*]->() RETURN count(*)", "list trails")
	kerneltest.BothWays(t, roomy, func(t *testing.T, device *testdevice.Device) {
		loaded := q.on(t, device)
		loaded.gives(t, oneRow(0), ring)
		kerneltest.Cancels(t, device, func(ctx context.Context) error {
			_, err := loaded.call(ctx, 0)
			return err
		})
		loaded.gives(t, oneRow(0), ring)
	})
}

func TestTooManyTasksAreRefused(t *testing.T) {
	text := "MATCH (n:N)" + strings.Repeat(" WITH n ORDER BY n.x LIMIT 9", 250) + " RETURN n.id"
	if _, err := (querytest.Case{Schema: schema, Query: text}).Compile(); err == nil || !strings.Contains(err.Error(), "a query needs more than") {
		t.Errorf("got %.200v, want the limit on tasks", err)
	}
}

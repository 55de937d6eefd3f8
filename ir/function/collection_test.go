package function_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

var (
	intLists  = domainOf(rapid.SliceOfN(rapid.Int64(), 0, 9), []int64{1, 2, 3}, nil)
	positions = domainOf(rapid.Int64Range(-10, 10), 0, -1, 3, -4, 1<<32, math.MaxInt64, math.MinInt64)
)

func fromStart(position int64, list []int64) int64 {
	if position < 0 {
		return position + int64(len(list))
	}
	return position
}

func item(list []int64, position int64) any {
	if at := fromStart(position, list); at >= 0 && at < int64(len(list)) {
		return list[at]
	}
	return nil
}

func TestLists(t *testing.T) {
	check(t, "[a[b], head(a), last(a), size(a)]", func(a []int64, b int64) []any {
		return []any{item(a, b), item(a, 0), item(a, -1), len(a)}
	}, intLists, positions)
	check(t, "a[b..c]", func(a []int64, b, c int64) []int64 {
		clamp := func(position int64) int64 { return min(max(fromStart(position, a), 0), int64(len(a))) }
		return a[clamp(b):max(clamp(b), clamp(c))]
	}, intLists, positions, positions)
	check(t, "reverse(0 + a + b + 1)", func(a, b []int64) []int64 {
		joined := slices.Concat([]int64{0}, a, b, []int64{1})
		slices.Reverse(joined)
		return joined
	}, intLists, intLists)
}

func TestRange(t *testing.T) {
	const most, least = math.MaxInt64, math.MinInt64
	checkTable(t, "range(a, b, c)", [][]any{
		{1, 8, 3, []int{1, 4, 7}}, {3, 1, -1, []int{3, 2, 1}}, {1, 1, -5, []int{1}}, {1, 0, 2, []int{}}, {0, 1, -1, []int{}},
		{least, most, most, []int{least, -1, most - 1}}, {most, least, least, []int{most, -1}},
		{0, 1, 0, runtime.ErrArgument}, {least, most, 1, runtime.ErrLimit},
	})
}

func TestMapsElementsAndPaths(t *testing.T) {
	const graph = "CREATE (:A:B {z: 1, y: 'why'})-[:R {w: 0.5}]->(:C {x: [1, 2]})<-[:S]-(:C {v: true})"
	device := testdevice.Open(t, testdevice.Options{})
	for query, want := range map[string][]string{
		"MATCH (n) RETURN labels(n), keys(n), properties(n)": {
			"['A', 'B'] | ['y', 'z'] | {y: 'why', z: 1}", "['C'] | ['v'] | {v: true}", "['C'] | ['x'] | {x: [1, 2]}",
		},
		"MATCH ()-[r]->() RETURN type(r), keys(r), properties(r), keys(startNode(r)), keys(endNode(r))": {
			"'R' | ['w'] | {w: 0.5} | ['y', 'z'] | ['x']", "'S' | [] | {} | ['v'] | ['x']",
		},
		"MATCH (n) RETURN [k IN ['v', 'x', 'y', 'q'] | n[k]]": {
			"[null, [1, 2], null, null]", "[null, null, 'why', null]", "[true, null, null, null]",
		},
		"MATCH (n:A) RETURN n {.*, a: 0, y: null, zz: 2}":                    {"{a: 0, y: null, z: 1, zz: 2}"},
		"WITH {b: 1, a: null} AS m RETURN keys(m), [k IN ['b', 'c'] | m[k]]": {"['a', 'b'] | [1, null]"},
		"MATCH (n) RETURN count(DISTINCT id(n))":                             {"3"},
		"MATCH p = (:A)-[*0..2]-() RETURN length(p), size(nodes(p)), [r IN relationships(p) | type(r)]": {
			"0 | 1 | []", "1 | 2 | ['R']", "2 | 3 | ['R', 'S']",
		},
	} {
		if got := (querytest.Case{Data: graph, Query: query}).Must(t, device.Device).SortedLines(); !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", query, got, want)
		}
	}
}

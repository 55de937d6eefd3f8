package lower_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// trailLengths lists for each node the lengths of the trails to it, in rising order.
func (g graph) trailLengths(start, most int) map[int][]int {
	lengths, used := map[int][]int{}, make([]bool, len(g.edges))
	var walk func(at, length int)
	walk = func(at, length int) {
		for i, e := range g.edges {
			if e.from == at && !used[i] && length < most {
				used[i], lengths[e.to] = true, append(lengths[e.to], length+1)
				walk(e.to, length+1)
				used[i] = false
			}
		}
	}
	walk(start, 0)
	for _, each := range lengths {
		slices.Sort(each)
	}
	return lengths
}

func TestSelectorsKeepTheShortestOfAllTrails(t *testing.T) {
	g := randomGraph(60, 200)
	var few, groups, even rows
	for end, lengths := range g.trailLengths(1, 6) {
		distinct := slices.Compact(slices.Clone(lengths))
		for i, length := range lengths {
			if i < 3 {
				few.add(end, length)
			}
			if slices.Index(distinct, length) < 2 {
				groups.add(end, length)
			}
		}
		if i := slices.IndexFunc(lengths, func(length int) bool { return length%2 == 0 }); i >= 0 {
			even.add(end, lengths[i])
		}
	}
	for selection, want := range map[string]rows{
		"SHORTEST 3 (:N {id: 1})-[:E]->{1,6}(b)":                            few,
		"SHORTEST 2 GROUPS (:N {id: 1})-[:E]->{1,6}(b)":                     groups,
		"shortestPath((:N {id: 1})-[:E*1..6]->(b)) WHERE length(p) % 2 = 0": slices.DeleteFunc(even, func(row string) bool { return row[:4] == "1 | " }),
	} {
		q := g.compile(t, "MATCH p = "+selection+" RETURN b.id, length(p)", "rank ")
		for _, options := range []testdevice.Options{{}, {Window: 64}} {
			q.on(t, testdevice.Open(t, options)).gives(t, want)
		}
	}
}

// A ladder has 2^39 shortest paths from end to end, and a clique's trails are beyond counting.
func TestSelectorsDoNotListAllTrails(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	ladder(41).compile(t, "MATCH p = SHORTEST 2 (:N {id: 0})-[:E]->+(:N {id: 80}) RETURN length(p)").on(t, device).gives(t, rows{"40", "40"})

	g := clique(20)
	g.nodes, g.edges = 21, append(g.edges, edge{from: 20, to: 0})
	g.compile(t, "MATCH p = ANY SHORTEST (:N {id: 20})-[:E]-+(b) RETURN count(*), max(length(p))").on(t, device).gives(t, oneRow(20, 2))
	g.compile(t, "MATCH p = SHORTEST 2 (:N {id: 0})-[:E]->+(:N {id: 20}) RETURN count(*)").on(t, device).gives(t, oneRow(0))
}

func TestASubqueryLimitsEachRow(t *testing.T) {
	g := randomGraph(500, 4000)
	var want rows
	for id, out := range g.outgoing() {
		slices.SortFunc(out, func(a, b edge) int { return cmp.Or(b.w-a.w, a.to-b.to) })
		for _, e := range out[:min(len(out), 3)] {
			want.add(id, e.w, e.to)
		}
	}
	q := g.compile(t, `MATCH (a) WITH a ORDER BY a.id
		CALL (a) { MATCH (a)-[e]->(b) RETURN e.w AS w, b.id AS b ORDER BY w DESC, b LIMIT 3 } RETURN a.id, w, b`, "call as")
	for _, options := range []testdevice.Options{{}, {Window: 64}} {
		q.on(t, testdevice.Open(t, options)).givesInOrder(t, want)
	}
}

package main

import (
	goruntime "runtime"
	"slices"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/bench/search"
	"github.com/gfqlc/gfqlc/internal/crash"
)

// This file has the host's answers to the heavy queries on the R-MAT graphs, which have no loops or parallel edges.

// sumOverVertices adds up a count for each vertex on all cores. The count gets a zero for each vertex, and leaves them so.
func sumOverVertices[M any](n int, count func(v int, marks []M) int64) int64 {
	var total, next atomic.Int64
	crash.Each(goruntime.GOMAXPROCS(0), func(int) {
		marks := make([]M, n)
		for v := int(next.Add(1)) - 1; v < n; v = int(next.Add(1)) - 1 {
			total.Add(count(v, marks))
		}
	})
	return total.Load()
}

func bothWays(n int, edges []search.LinkEdge) adjacency {
	reversed := mapped(edges, func(e search.LinkEdge) search.LinkEdge { return search.LinkEdge{Source: e.Target, Target: e.Source} })
	return newAdjacency(n, slices.Concat(edges, reversed), false)
}

// countCliques counts the cliques of a size. It turns each edge to its end of higher degree, which keeps all lists short.
func countCliques(n int, edges []search.LinkEdge, size uint8) int64 {
	degrees := make([]int, n)
	for _, e := range edges {
		degrees[e.Source]++
		degrees[e.Target]++
	}
	up := newAdjacency(n, mapped(edges, func(e search.LinkEdge) search.LinkEdge {
		if a, b := degrees[e.Source], degrees[e.Target]; a > b || a == b && e.Source > e.Target {
			e.Source, e.Target = e.Target, e.Source
		}
		return e
	}), false)
	// A vertex's mark is how many of the clique's first members all lead to it.
	var grow func(v int, before uint8, marks []uint8) int64
	grow = func(v int, before uint8, marks []uint8) (cliques int64) {
		if before+2 == size {
			return countOf(up.of(v), func(w uint32) bool { return marks[w] == before })
		}
		common := slices.DeleteFunc(slices.Clone(up.of(v)), func(w uint32) bool { return marks[w] != before })
		for _, w := range common {
			marks[w]++
		}
		for _, w := range common {
			cliques += grow(int(w), before+1, marks)
		}
		for _, w := range common {
			marks[w]--
		}
		return cliques
	}
	return sumOverVertices(n, func(v int, marks []uint8) int64 { return grow(v, 0, marks) })
}

func (k *bank) triangles(s *summer) { s.add(countCliques(len(k.Page), k.links, 3)) }

func (k *bank) cliques(s *summer) { s.add(countCliques(len(k.Phone), k.calls, 4)) }

// twoStepsFrom visits each vertex two steps from v with its number of paths, among the vertices from least up.
func (a adjacency) twoStepsFrom(v int, least uint32, paths []int64, visit func(end uint32, paths int64)) {
	var ends []uint32
	for _, middle := range a.of(v) {
		if middle < least {
			continue
		}
		for _, end := range a.of(int(middle)) {
			if end >= least {
				if paths[end]++; paths[end] == 1 {
					ends = append(ends, end)
				}
			}
		}
	}
	for _, end := range ends {
		visit(end, paths[end])
		paths[end] = 0
	}
}

func (k *bank) commonNeighbours(s *summer) {
	a, paths, best := bothWays(len(k.Phone), k.calls), make([]int64, len(k.Phone)), podium{places: 10}
	for v, phone := range k.Phone {
		a.twoStepsFrom(v, 0, paths, func(w uint32, shared int64) {
			if phone.ID < k.Phone[w].ID {
				best.offer(shared, phone.ID, k.Phone[w].ID)
			}
		})
	}
	best.addTo(s, 3)
}

// squares counts each as two paths from its first corner to the opposite one.
func (k *bank) squares(s *summer) {
	a := bothWays(len(k.Phone), k.calls)
	s.add(sumOverVertices(len(k.Phone), func(v int, paths []int64) (squares int64) {
		a.twoStepsFrom(v, uint32(v+1), paths, func(_ uint32, n int64) { squares += n * (n - 1) / 2 })
		return squares
	}))
}

// risingCycles counts the directed cycles of a length in which each call is later than the one before.
func (k *bank) risingCycles(length int) int64 {
	type call struct{ other, second int64 }
	made, taken := make([][]call, len(k.Phone)), make([][]call, len(k.Phone))
	for i, e := range k.calls {
		second := k.Called[i].Began.Unix()
		made[e.Source], taken[e.Target] = append(made[e.Source], call{e.Target, second}), append(taken[e.Target], call{e.Source, second})
	}
	// closing has when each phone called the start, or 0.
	var follow func(last call, left int, closing []int64) int64
	follow = func(last call, left int, closing []int64) (cycles int64) {
		for _, next := range made[last.other] {
			switch {
			case next.second <= last.second:
			case left > 2:
				cycles += follow(next, left-1, closing)
			case next.second < closing[next.other]:
				cycles++
			}
		}
		return cycles
	}
	return sumOverVertices(len(k.Phone), func(v int, closing []int64) int64 {
		for _, c := range taken[v] {
			closing[c.other] = c.second
		}
		cycles := follow(call{other: int64(v)}, length, closing)
		for _, c := range taken[v] {
			closing[c.other] = 0
		}
		return cycles
	})
}

func (k *bank) risingTriangles(s *summer) { s.add(k.risingCycles(3)) }

func (k *bank) risingSquares(s *summer) { s.add(k.risingCycles(4)) }

package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gfqlc/gfqlc/bench/analysis"
	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// hostComponents is Tarjan's algorithm, with a stack of its own in place of recursion.
func hostComponents(out adjacency) (answer analysis.ComponentsRow) {
	const done = math.MaxUint32
	type call struct{ vertex, next, entered uint32 }
	var (
		low   = make([]uint32, out.vertices())
		open  []uint32
		calls []call
	)
	enter := func(v uint32) {
		open = append(open, v)
		low[v], calls = uint32(len(open)), append(calls, call{v, out.offsets[v], uint32(len(open))})
	}
	for root := range low {
		if low[root] == 0 {
			enter(uint32(root))
		}
		for len(calls) > 0 {
			c := &calls[len(calls)-1]
			if c.next < out.offsets[c.vertex+1] {
				if w := out.neighbours[c.next]; low[w] == 0 {
					enter(w)
				} else {
					low[c.vertex], c.next = min(low[c.vertex], low[w]), c.next+1
				}
				continue
			}
			if calls = calls[:len(calls)-1]; low[c.vertex] == c.entered {
				members := open[c.entered-1:]
				for _, v := range members {
					low[v] = done
				}
				answer.Count, answer.Sum, open = answer.Count+1, answer.Sum+int64(slices.Min(members))*int64(len(members)), open[:c.entered-1]
			}
		}
	}
	return answer
}

// hostModularity fails unless each community is connected, and has the number of its least vertex.
func hostModularity(out adjacency, communities []int64) (float64, error) {
	parents, strengths, within := make([]uint32, out.vertices()), make([]float64, out.vertices()), 0.0
	for v := range parents {
		parents[v] = uint32(v)
	}
	root := func(v uint32) uint32 {
		for ; parents[v] != v; v = parents[v] {
			parents[v] = parents[parents[v]]
		}
		return v
	}
	for v, community := range communities {
		for _, w := range out.of(v) {
			strengths[community]++
			if strengths[communities[w]]++; communities[w] == community {
				x, y := root(uint32(v)), root(w)
				parents[max(x, y)], within = min(x, y), within+1
			}
		}
	}
	links, expected := float64(len(out.neighbours)), 0.0
	for v, community := range communities {
		if expected += strengths[v] * strengths[v]; int64(root(uint32(v))) != community {
			return 0, fmt.Errorf("vertex %d is not connected to the least of its community, %d", v, community)
		}
	}
	return within/links - expected/(4*links*links), nil
}

// sampledSources repeats how algo.betweenness draws its sources for the default seed, so that the host can check its scores.
func sampledSources(n, count int) (sources []int) {
	mix := func(key, word uint64) uint64 {
		key = (key ^ word) * abi.HashMultiplier
		key = (key ^ key>>32) * abi.HashMultiplier
		return key ^ key>>29
	}
	for x := range min(count, n) {
		for round := range uint64(32) {
			bits := mix(mix(0x243f6a8885a308d3, 0), round)
			partner := (int(bits>>32*uint64(n)>>32) + n - x) % n
			coin := (uint32(max(x, partner)) ^ uint32(bits)) * 0x9e3779b1
			if int32((coin^coin>>16)*0x85ebca6b) < 0 {
				x = partner
			}
		}
		sources = append(sources, x)
	}
	return sources
}

// hostBetweenness is Brandes's algorithm. It sums the dependencies of some sources.
func hostBetweenness(out adjacency, sources []int) []float64 {
	scores, adding := make([]float64, out.vertices()), sync.Mutex{}
	crash.Each(len(sources), func(i int) {
		depths, paths := make([]uint8, len(scores)), make([]float64, len(scores)) // an R-MAT graph is shallow
		order := []uint32{uint32(sources[i])}
		depths[sources[i]], paths[sources[i]] = 1, 1
		for at := 0; at < len(order); at++ {
			v := order[at]
			for _, w := range out.of(int(v)) {
				if depths[w] == 0 {
					depths[w], order = depths[v]+1, append(order, w)
				}
				if depths[w] == depths[v]+1 {
					paths[w] += paths[v]
				}
			}
		}
		dependencies := make([]float64, len(scores))
		for _, v := range slices.Backward(order[1:]) {
			for _, w := range out.of(int(v)) {
				if depths[w] == depths[v]+1 {
					dependencies[v] += paths[v] / paths[w] * (1 + dependencies[w])
				}
			}
		}
		adding.Lock()
		defer adding.Unlock()
		for v, dependency := range dependencies {
			scores[v] += dependency
		}
	})
	return scores
}

// checkSamples takes the columns start, hop, source and target. Each vertex that a hop has reached must have drawn as many
// distinct links as it can.
func checkSamples(out adjacency, starts []int64, columns [4][]int64, fanout []int) error {
	type draw struct{ start, hop, source int64 }
	drawn := map[draw][]int64{}
	for i, target := range columns[3] {
		d := draw{columns[0][i], columns[1][i], columns[2][i]}
		if _, linked := slices.BinarySearch(out.of(int(d.source)), uint32(target)); !linked || slices.Contains(drawn[d], target) {
			return fmt.Errorf("%+v drew %d, which is no neighbour or was drawn before", d, target)
		}
		drawn[d] = append(drawn[d], target)
	}
	rows := 0
	for _, start := range starts {
		frontier := []int64{start}
		for hop, most := range fanout {
			var next []int64
			for _, source := range frontier {
				d := draw{start, int64(hop + 1), source}
				if want := min(most, len(out.of(int(source)))); len(drawn[d]) != want {
					return fmt.Errorf("%+v drew %d links, want %d", d, len(drawn[d]), want)
				}
				next = append(next, drawn[d]...)
			}
			rows += len(next)
			slices.Sort(next)
			frontier = slices.Compact(next)
		}
	}
	if rows != len(columns[3]) {
		return errors.New("some links were drawn from vertices that no hop has reached")
	}
	return nil
}

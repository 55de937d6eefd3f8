package main

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc/bench/route"
	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
)

const (
	roadDistances = "distances on a grid of a million junctions"
	cheapestPath  = "cheapest path between vertices two hops apart, resident"
)

// linkCost is from 1 to 100, at random.
func linkCost(source, target uint32) int64 {
	return int64(1 + stream(30).below(int(source)<<24^int(target), 100))
}

func routeTables[E edge](n int, links []E) route.Tables {
	tables := route.Tables{Vertex: vertices[route.Vertex](n), Link: make([]route.LinkEdge, len(links))}
	inRuns(len(links), func(from, to int) {
		for i := from; i < to; i++ {
			e := plainEdge(links[i])
			tables.Link[i] = route.LinkEdge{Source: e.Source, Target: e.Target, Cost: linkCost(uint32(e.Source), uint32(e.Target))}
		}
	})
	return tables
}

func prepareRoutes(ctx context.Context, b *bench) (func() error, error) {
	launching, err := b.openBest(nil)
	if err != nil {
		return nil, err
	}
	resident, err := b.openBest(nil, runtime.WithResident(runtime.Resident{}))
	if err != nil {
		return nil, err
	}
	var (
		loading      errgroup.Group
		roads, large *route.Graph
		sum          float64
	)
	loading.Go(func() (err error) {
		g := grid(int(math.Sqrt(float64(b.scaled(1_000_000, 400)))))
		search := newDijkstra(newAdjacency(g.n, g.links, false), 0, linkCost)
		for len(search.waiting) > 0 {
			search.settle(func(uint32, int64) {})
		}
		for _, distance := range search.distances {
			sum += float64(distance)
		}
		roads, err = route.New(ctx, launching.Device, routeTables(g.n, g.links))
		return err
	})
	links, out := b.skewedGraph()
	loading.Go(func() (err error) {
		large, err = route.New(ctx, resident.Device, routeTables(out.vertices(), links))
		return err
	})
	pairs, in := twoHopsApart(out, b.scaled(256, 6)), newAdjacency(out.vertices(), links, true)
	costs := make([]int64, len(pairs))
	crash.Each(len(pairs), func(i int) { costs[i] = hostCheapest(out, in, pairs[i]) })

	fromCorner := func(int) (time.Duration, error) {
		start := time.Now()
		got, err := roads.Distances(ctx, route.DistancesParams{Source: 0})
		if took := time.Since(start); err != nil || got.Sum == sum {
			return took, err
		}
		return 0, fmt.Errorf("the distances add up to %v, want %v", got.Sum, sum)
	}
	cheapest := func(turn int) (time.Duration, error) {
		i, start := turn%len(pairs), time.Now()
		got, err := large.Cheapest(ctx, pairs[i])
		if took := time.Since(start); err != nil || got == (route.CheapestRow{Cost: float64(costs[i]), Along: costs[i]}) {
			return took, err
		}
		return 0, fmt.Errorf("%+v gave %+v, want %d", pairs[i], got, costs[i])
	}
	// The resident kernel goes last: it would share the GPU with anything after it.
	return func() error {
		return errors.Join(b.measure(roadDistances, launching.contender, fromCorner), b.measure(cheapestPath, resident.contender, cheapest))
	}, loading.Wait()
}

// twoHopsApart draws the ends of random walks of two links, where no one link joins them.
func twoHopsApart(out adjacency, count int) (pairs []route.CheapestParams) {
	for i := 0; len(pairs) < count; i++ {
		walk := []int{stream(31).below(i, out.vertices())}
		for next := out.of(walk[0]); len(walk) < 3 && len(next) > 0; next = out.of(walk[len(walk)-1]) {
			walk = append(walk, int(next[stream(31+len(walk)).below(i, len(next))]))
		}
		if len(walk) == 3 && walk[2] != walk[0] && !slices.Contains(out.of(walk[0]), uint32(walk[2])) {
			pairs = append(pairs, route.CheapestParams{Source: int64(walk[0]), Target: int64(walk[2])})
		}
	}
	return pairs
}

// dijkstra is a search on the host.
type dijkstra struct {
	adjacency
	cost      func(from, to uint32) int64
	distances map[uint32]int64
	waiting   labels
}

// labels is a heap of distances, each above its vertex.
type labels []int64

func (h labels) Len() int           { return len(h) }
func (h labels) Less(i, j int) bool { return h[i] < h[j] }
func (h labels) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *labels) Push(x any)        { *h = append(*h, x.(int64)) }

func (h *labels) Pop() (last any) {
	*h, last = (*h)[:len(*h)-1], (*h)[len(*h)-1]
	return last
}

func newDijkstra(a adjacency, start int64, cost func(from, to uint32) int64) *dijkstra {
	return &dijkstra{a, cost, map[uint32]int64{uint32(start): 0}, labels{start}}
}

// settle follows the links of the nearest vertex that waits, and reports each distance that falls.
func (d *dijkstra) settle(fell func(v uint32, distance int64)) {
	label := heap.Pop(&d.waiting).(int64)
	v, distance := uint32(label), label>>32
	if distance > d.distances[v] {
		return
	}
	for _, w := range d.of(int(v)) {
		offered := distance + d.cost(v, w)
		if known, reached := d.distances[w]; !reached || offered < known {
			d.distances[w] = offered
			heap.Push(&d.waiting, offered<<32|int64(w))
			fell(w, offered)
		}
	}
}

// hostCheapest searches from both ends, always on the side that has reached less.
func hostCheapest(out, in adjacency, ends route.CheapestParams) int64 {
	one, other := newDijkstra(out, ends.Source, linkCost), newDijkstra(in, ends.Target, func(from, to uint32) int64 { return linkCost(to, from) })
	best := int64(math.MaxInt64)
	for len(one.waiting) > 0 && len(other.waiting) > 0 && one.waiting[0]>>32+other.waiting[0]>>32 < best {
		if len(other.distances) < len(one.distances) {
			one, other = other, one
		}
		one.settle(func(v uint32, distance int64) {
			if rest, reached := other.distances[v]; reached {
				best = min(best, distance+rest)
			}
		})
	}
	return best
}

package main

import (
	"context"
	_ "embed"
	"math"

	"github.com/gfqlc/gfqlc/bench/chains"
	"github.com/gfqlc/gfqlc/runtime"
)

//go:embed chains/chains.gfql
var chainsSource string

const fixedPoint = "chain, fixed point"

var chainSubjects = []string{"chain, 2 hops", "chain, 3 hops", fixedPoint, "chain, 1 hop from 10,000", "chain, 2 hops from 10,000"}

// digest stands for a subgraph in any order. chains.py computes the same, and sums wrap around in both.
type digest struct{ Nodes, NodeSum, Edges, EdgeSum uint64 }

func (d *digest) addNode(id int64) {
	d.Nodes++
	d.NodeSum += uint64((id + 1) * (id + 1))
}

func (d *digest) addEdge(e plainEdge) {
	d.Edges++
	d.EdgeSum += uint64((e.Source + 1) * (e.Source + 1) * (e.Target + 1))
}

// vertex is any generated row of a node that has only a key.
type vertex interface {
	~struct {
		ID int64 `json:"id"`
	}
}

func digestOf[V vertex, E edge](nodes []V, edges []E) (d digest) {
	for _, node := range nodes {
		d.addNode(struct{ ID int64 }(node).ID)
	}
	for _, e := range edges {
		d.addEdge(plainEdge(e))
	}
	return d
}

func digestOfColumns(ids, sources, targets []int64) (d digest) {
	for _, id := range ids {
		d.addNode(id)
	}
	for i, source := range sources {
		d.addEdge(plainEdge{source, targets[i]})
	}
	return d
}

// within is the subgraph of the walks of one to hops links from some seeds, which are distinct.
func (a adjacency) within(hops int, seeds ...int64) (d digest) {
	// A seed is seen from the start, but is in the subgraph only as the end of a link.
	seen, ends, frontier := make([]bool, a.vertices()), make([]bool, a.vertices()), seeds
	for _, seed := range seeds {
		seen[seed] = true
	}
	for ; hops > 0 && len(frontier) > 0; hops-- {
		var found []int64
		for _, v := range frontier {
			for _, w := range a.of(int(v)) {
				d.addEdge(plainEdge{v, int64(w)})
				ends[v], ends[w] = true, true
				if !seen[w] {
					seen[w], found = true, append(found, int64(w))
				}
			}
		}
		frontier = found
	}
	for v, end := range ends {
		if end {
			d.addNode(int64(v))
		}
	}
	return d
}

// distinctBelow returns count different numbers below n.
func distinctBelow(s stream, count, n int) (numbers []int64) {
	taken := make([]bool, n)
	for i := 0; len(numbers) < count; i++ {
		if x := s.below(i, n); !taken[x] {
			taken[x], numbers = true, append(numbers, int64(x))
		}
	}
	return numbers
}

// chainSamples has parameters and their answer for each query, on which chains.py finds its fastest right form.
type chainSamples map[string]map[string]any

// chainQuestion is newQuestion, and also notes a sample.
func chainQuestion[G, P, R any](samples chainSamples, subject, name string, method func(G, context.Context, P) (R, error),
	reduce func(R) digest, sets []P, want func(P) digest,
) question[G] {
	samples[name] = map[string]any{"params": sets[0], "answer": want(sets[0])}
	return newQuestion(subject, name, method, reduce, sets, want)
}

func prepareChains(ctx context.Context, b *bench) (func() error, error) {
	n := b.scaled(100_000, 100)
	tables := chains.Tables{Vertex: vertices[chains.Vertex](n), Link: uniformEdges[chains.LinkEdge](n, 10*n)}
	out := newAdjacency(n, tables.Link, false)
	var (
		two   []chains.TwoHopsParams
		three []chains.ThreeHopsParams
		all   []chains.FixedPointParams
	)
	// A fixed point is the same work from any seed, and costly to check.
	for i := range 64 {
		seed := int64(stream(15).below(i, n))
		two, three = append(two, chains.TwoHopsParams{Seed: seed}), append(three, chains.ThreeHopsParams{Seed: seed})
		if i < fewestCalls {
			all = append(all, chains.FixedPointParams{Seed: seed})
		}
	}
	var (
		oneFromMany []chains.OneHopFromManyParams
		twoFromMany []chains.TwoHopsFromManyParams
	)
	for i := range fewestCalls {
		seeds := distinctBelow(stream(100+i), n/10, n)
		oneFromMany = append(oneFromMany, chains.OneHopFromManyParams{Seeds: seeds})
		twoFromMany = append(twoFromMany, chains.TwoHopsFromManyParams{Seeds: seeds})
	}
	type graph = *chains.Graph
	samples := chainSamples{}
	questions := []question[graph]{
		chainQuestion(samples, chainSubjects[0], "TwoHops", graph.TwoHops,
			func(g chains.TwoHopsGraph) digest { return digestOf(g.Vertex, g.Link) },
			two, func(p chains.TwoHopsParams) digest { return out.within(2, p.Seed) }),
		chainQuestion(samples, chainSubjects[1], "ThreeHops", graph.ThreeHops,
			func(g chains.ThreeHopsGraph) digest { return digestOf(g.Vertex, g.Link) },
			three, func(p chains.ThreeHopsParams) digest { return out.within(3, p.Seed) }),
		chainQuestion(samples, fixedPoint, "FixedPoint", graph.FixedPointColumns,
			func(g chains.FixedPointColumns) digest {
				return digestOfColumns(g.Vertex.ID, g.Link.Source, g.Link.Target)
			},
			all, func(p chains.FixedPointParams) digest { return out.within(math.MaxInt, p.Seed) }),
		chainQuestion(samples, chainSubjects[3], "OneHopFromMany", graph.OneHopFromManyColumns,
			func(g chains.OneHopFromManyColumns) digest {
				return digestOfColumns(g.Vertex.ID, g.Link.Source, g.Link.Target)
			},
			oneFromMany, func(p chains.OneHopFromManyParams) digest { return out.within(1, p.Seeds...) }),
		chainQuestion(samples, chainSubjects[4], "TwoHopsFromMany", graph.TwoHopsFromManyColumns,
			func(g chains.TwoHopsFromManyColumns) digest {
				return digestOfColumns(g.Vertex.ID, g.Link.Source, g.Link.Target)
			},
			twoFromMany, func(p chains.TwoHopsFromManyParams) digest { return out.within(2, p.Seeds...) }),
	}
	load := func(d *runtime.Device) (graph, error) { return chains.New(ctx, d, tables) }
	return prepareContest(ctx, b, chainsSource, questions, load, func() (*peer, error) {
		return startOnLinks(ctx, b, graphistry, "chains.py", tables.Link, map[string]any{"vertices": n, "samples": samples})
	})
}

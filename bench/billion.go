package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/bench/search"
	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
)

const (
	billionLoad   = "a billion edges, load"
	billionThree  = "a billion edges, 3 hops"
	billionAll    = "a billion edges, whole search"
	billionMemory = "a billion edges, device memory an edge"

	implicitDegree = 16
)

// implicitGraph has that many vertices, with implicitDegree links from each to random ones. The links are computed
// when they are needed, so the host keeps no copy to check answers against.
type implicitGraph int

func (g implicitGraph) links() int { return int(g) * implicitDegree }

func (g implicitGraph) target(source, link int) int {
	return stream(16).below(source*implicitDegree+link, int(g))
}

// rows fills a builder from all cores, which the generated New does from one. A part has one link of each
// source, so the load has to sort them.
func (g implicitGraph) rows() (*runtime.Builder, error) {
	builder, err := runtime.NewBuilder(search.Schema)
	if err != nil {
		return nil, err
	}
	nodes, parts := builder.Nodes("Vertex"), make([]*runtime.Part, implicitDegree)
	for i := range parts {
		parts[i] = builder.Relationships("Link", "Vertex", "Vertex")
	}
	crash.Each(1+len(parts), func(i int) {
		part := nodes
		if i > 0 {
			part = parts[i-1]
		}
		part.Grow(int(g))
		if i == 0 {
			for v, ids := 0, part.Column("id"); v < int(g); v++ {
				ids.Append(runtime.IntValue(v))
			}
		} else {
			for v, sources, targets := 0, part.Source(), part.Target(); v < int(g); v++ {
				sources.Append(runtime.IntValue(v))
				targets.Append(runtime.IntValue(g.target(v, i-1)))
			}
		}
		part.EndRows(int(g))
	})
	return builder, nil
}

// reachable counts the ends of the paths of one to hops links from a source, by a search on all cores.
func (g implicitGraph) reachable(source, hops int) (count int64) {
	words := (int(g) + 63) / 64
	seen, before, frontier := make([]atomic.Uint64, words), make([]uint64, words), make([]uint64, words)
	frontier[source/64] = 1 << (source % 64)
	for found := 1; hops > 0 && found > 0; hops-- {
		inRuns(words, func(from, to int) {
			for i := from; i < to; i++ {
				for word := frontier[i]; word != 0; word &= word - 1 {
					for j := range implicitDegree {
						w := g.target(64*i+bits.TrailingZeros64(word), j)
						if bit := uint64(1) << (w % 64); seen[w/64].Load()&bit == 0 {
							seen[w/64].Or(bit)
						}
					}
				}
			}
		})
		found = 0
		for i := range seen {
			frontier[i], before[i] = seen[i].Load()&^before[i], seen[i].Load()
			found += bits.OnesCount64(frontier[i])
		}
		count += int64(found)
	}
	return count
}

func prepareBillion(ctx context.Context, b *bench) (func() error, error) {
	var m meter
	d, err := b.openBest(m.wrap)
	if err != nil {
		return nil, err
	}
	g := implicitGraph(b.scaled(1<<26, 64))
	// The rows and their sorting take up to 40 bytes a link on the host, before the device has its 14.
	if need := 54 * int64(g.links()); d.System == onCPU && need > d.Info().Memory {
		return nil, missingError(fmt.Sprintf("the CPU device would need %d GiB", need>>30))
	}
	builder, err := g.rows()
	if err != nil {
		return nil, err
	}
	var three []int64
	for source := range fewestCalls {
		three = append(three, g.reachable(source, 3))
	}
	all := []int64{g.reachable(0, math.MaxInt)}
	return func() error {
		start := time.Now()
		graph, err := builder.Build(ctx, d.Device)
		if err != nil {
			return err
		}
		took, bytes := time.Since(start), m.settle()
		if err := errors.Join(
			b.record(billionLoad, d.contender, value{Value: float64(took.Microseconds()), Unit: microseconds}),
			b.measure(billionThree, d.contender, countTrial(ctx, graph, search.WithinThreeQuery, three)),
			b.measure(billionAll, d.contender, countTrial(ctx, graph, search.ReachableQuery, all)),
		); err != nil {
			return err
		}
		// This figure comes last, because its target also asks for right answers.
		return b.record(billionMemory, d.contender, value{Value: float64(bytes) / float64(g.links()), Unit: bytesAnEdge})
	}, nil
}

// countTrial calls a query from the vertices that want has a count for.
func countTrial(ctx context.Context, graph *runtime.Graph, query *runtime.Query, want []int64) trial {
	return sourceTrial(want, func(turn int) int { return turn % len(want) }, countCall(ctx, graph, query))
}

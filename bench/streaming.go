package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gfqlc/gfqlc/bench/search"
	"github.com/gfqlc/gfqlc/runtime"
)

const (
	firstPaths    = "ten rows of a 3-hop match"
	patternTest   = "pattern test with a range"
	overPaths     = "aggregate over 10 billion paths"
	overPathsRoom = "aggregate over 10 billion paths, memory beyond the graph"

	// roomBeyondGraph is how many MiB the aggregate gets.
	roomBeyondGraph = 1024
	// modulus is the one in the query OverPaths.
	modulus = 7
)

// prepareStreaming times queries whose intermediate rows would fit no device.
func prepareStreaming(ctx context.Context, b *bench) (func() error, error) {
	var m meter
	d, err := b.openBest(m.wrap)
	if err != nil {
		return nil, err
	}
	levels := b.scaledLevels(21)
	g := graph{1 << levels, powerLawEdges[search.LinkEdge](levels, 16<<levels)}
	loaded, err := search.New(ctx, d.Device, g.tables())
	if err != nil {
		return nil, err
	}
	var limited meter
	graphBytes := m.settle()
	small, err := b.openBest(limited.wrap, runtime.WithMemoryLimit(graphBytes+roomBeyondGraph<<20))
	if err != nil {
		return nil, err
	}
	cramped, err := search.New(ctx, small.Device, g.tables())
	if err != nil {
		return nil, err
	}
	limited.settle()
	out, in := newAdjacency(g.n, g.links, false), newAdjacency(g.n, g.links, true)

	// The end of a random link is likely to be a hub, which most of the graph leads to.
	targets, leading := make([]int, fewestCalls), make([]int64, g.n)
	for i := range targets {
		targets[i] = int(g.links[stream(21).below(i, len(g.links))].Target)
		leading[targets[i]] = in.reachable(targets[i], 3)
	}
	test := sourceTrial(leading, func(turn int) int { return targets[turn%len(targets)] }, func(target int64) (int64, error) {
		row, err := loaded.LeadingTo(ctx, search.LeadingToParams{Target: target})
		return row.Count, err
	})
	sum := overPathsTrial(ctx, cramped, out, int64(b.scaled(10e9, 1)))
	return func() error {
		if err := errors.Join(
			b.measure(firstPaths, d.contender, firstPathsTrial(ctx, loaded, out)),
			b.measure(patternTest, d.contender, test),
			b.measure(overPaths, d.contender, sum),
		); err != nil {
			return err
		}
		return b.record(overPathsRoom, d.contender, value{Value: float64(limited.most()-graphBytes) / (1 << 20), Unit: mebibytes})
	}, nil
}

func firstPathsTrial(ctx context.Context, g *search.Graph, out adjacency) trial {
	return func(int) (time.Duration, error) {
		start := time.Now()
		rows, err := g.FirstPaths(ctx)
		took := time.Since(start)
		if err == nil && len(rows) != 10 {
			err = fmt.Errorf("%d rows, want 10", len(rows))
		}
		linked := func(from, to int64) bool { return slices.Contains(out.of(int(from)), uint32(to)) }
		for _, row := range rows {
			if !linked(row.A, row.B) || !linked(row.B, row.C) || !linked(row.C, row.D) {
				return 0, fmt.Errorf("%v is not a path", row)
			}
		}
		return took, err
	}
}

// overPathsTrial takes as many of the first vertices as it needs to start that many paths.
func overPathsTrial(ctx context.Context, g *search.Graph, out adjacency, paths int64) trial {
	// The host gets by without the third link: it counts each vertex's neighbours by their remainder.
	remainders := make([][modulus]int64, out.vertices())
	for v := range remainders {
		for _, w := range out.of(v) {
			remainders[v][w%modulus]++
		}
	}
	var want search.OverPathsRow
	a := 0
	for ; a < out.vertices() && want.Paths < paths; a++ {
		for first, b := range out.of(a) {
			for second, c := range out.of(int(b)) {
				// A path takes no link twice.
				if int(b) == a && second == first {
					continue
				}
				ends := remainders[c]
				if int(c) == a {
					ends[b%modulus]--
				}
				if c == b {
					ends[c%modulus]--
				}
				for d, count := range ends {
					want.Paths += count
					want.Sum += count * int64((a+int(b)*d)%modulus)
				}
			}
		}
	}
	return func(int) (time.Duration, error) {
		start := time.Now()
		got, err := g.OverPaths(ctx, search.OverPathsParams{Sources: int64(a)})
		took := time.Since(start)
		if err == nil && got != want {
			err = fmt.Errorf("got %v, want %v", got, want)
		}
		return took, err
	}
}

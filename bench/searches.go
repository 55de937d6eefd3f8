package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/gfqlc/gfqlc/bench/search"
	"github.com/gfqlc/gfqlc/runtime"
)

// searchNames are the searches of floors.cu.
var searchNames = []string{"grid 200²", "grid 1000²", "67M edges, 3 hops", "67M edges, all"}

const (
	unbounded            = math.MaxInt
	warmUps, searchCalls = 3, 31
)

// timeSearches loads a graph, and times a search for each bound on the hops: 3, or unbounded.
func (f *figures) timeSearches(ctx context.Context, device *runtime.Device, g graph, source int64, bounds ...int) (*search.Graph, error) {
	loaded, err := search.New(ctx, device, g.tables())
	if err != nil {
		return nil, err
	}
	for _, hops := range bounds {
		call := func() (int64, error) {
			if hops == unbounded {
				row, err := loaded.Reachable(ctx, search.ReachableParams{Source: source})
				return row.Count, err
			}
			row, err := loaded.WithinThree(ctx, search.WithinThreeParams{Source: source})
			return row.Count, err
		}
		want, times := g.reachable(source, hops), make([]time.Duration, warmUps+searchCalls)
		for i := range times {
			start := time.Now()
			got, err := call()
			times[i] = time.Since(start)
			if err != nil {
				return nil, err
			}
			if got != want {
				return nil, fmt.Errorf("a search found %d vertices, and the host %d", got, want)
			}
		}
		f.searches = append(f.searches, percentiles(times[warmUps:]).p50)
	}
	return loaded, nil
}

package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gfqlc/gfqlc/bench/search"
	"github.com/gfqlc/gfqlc/runtime"
)

// A workload is a graph with the searches to time on it.
type workload struct {
	graph  func() graph
	source int64
	// hops holds a bound for each search: 3, or unbounded.
	hops []int
}

const unbounded = math.MaxInt

// searches are those of floors.cu, in the order of searchNames.
var (
	searches = []workload{
		{func() graph { return grid(200) }, 0, []int{unbounded}},
		{func() graph { return grid(1000) }, 0, []int{unbounded}},
		{func() graph { return uniform(1<<22, 16) }, 7, []int{3, unbounded}},
	}
	searchNames = []string{"grid 200²", "grid 1000²", "67M edges, 3 hops", "67M edges, all"}
)

const warmUps, timedCalls = 3, 31

// timeSearches returns the median time of each search, in microseconds.
func timeSearches(ctx context.Context, device *runtime.Device, workloads []workload) ([]float64, error) {
	var medians []float64
	for _, w := range workloads {
		g := w.graph()
		loaded, err := search.New(ctx, device, g.tables())
		if err != nil {
			return nil, err
		}
		for _, hops := range w.hops {
			median, err := timeCall(g.reachable(w.source, hops), func() (int64, error) {
				if hops == unbounded {
					row, err := loaded.Reachable(ctx, search.ReachableParams{Source: w.source})
					return row.Count, err
				}
				row, err := loaded.WithinThree(ctx, search.WithinThreeParams{Source: w.source})
				return row.Count, err
			})
			if err != nil {
				return nil, err
			}
			medians = append(medians, median)
		}
		if err := loaded.Close(); err != nil {
			return nil, err
		}
	}
	return medians, nil
}

func timeCall(want int64, call func() (int64, error)) (float64, error) {
	var times []time.Duration
	for range warmUps + timedCalls {
		start := time.Now()
		got, err := call()
		times = append(times, time.Since(start))
		if err != nil {
			return 0, err
		}
		if got != want {
			return 0, fmt.Errorf("a search found %d vertices, and the host %d", got, want)
		}
	}
	times = times[warmUps:]
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Microsecond), nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc/bench/search"
	"github.com/gfqlc/gfqlc/runtime"
)

// searchSubjects are the searches of floors.cu.
var searchSubjects = []string{"search, grid 200²", "search, grid 1000²", "search, 67M edges, 3 hops", "search, 67M edges, all"}

func (b *bench) largeGraph() graph { return uniform(b.scaled(1<<22, 64), 16) }

func prepareSearches(ctx context.Context, b *bench) (func() error, error) {
	d, err := b.openBest(nil)
	if err != nil {
		return nil, err
	}
	trials := make([]trial, len(searchSubjects))
	var loading errgroup.Group
	for i, side := range []float64{200, 1000} {
		loading.Go(func() (err error) {
			trials[i], _, err = searchTrials(ctx, d, grid(max(2, int(side*math.Sqrt(b.Scale)))), 0)
			return err
		})
	}
	loading.Go(func() (err error) {
		trials[3], trials[2], err = searchTrials(ctx, d, b.largeGraph(), 7)
		return err
	})
	return func() (failures error) {
		for i, try := range trials {
			failures = errors.Join(failures, b.measure(searchSubjects[i], d.contender, try))
		}
		return failures
	}, loading.Wait()
}

// searchTrials loads a graph. Its searches keep to one source, because those of floors.cu do.
func searchTrials(ctx context.Context, d device, g graph, source int) (whole, threeHops trial, err error) {
	loaded, err := search.New(ctx, d.Device, g.tables())
	if err != nil {
		return nil, nil, err
	}
	out := newAdjacency(g.n, g.links, false)
	try := func(hops int, call func(source int64) (int64, error)) trial {
		want := make([]int64, source+1)
		want[source] = out.reachable(source, hops)
		return sourceTrial(want, func(int) int { return source }, call)
	}
	whole = try(math.MaxInt, func(source int64) (int64, error) {
		row, err := loaded.Reachable(ctx, search.ReachableParams{Source: source})
		return row.Count, err
	})
	threeHops = try(3, func(source int64) (int64, error) {
		row, err := loaded.WithinThree(ctx, search.WithinThreeParams{Source: source})
		return row.Count, err
	})
	return whole, threeHops, nil
}

// countCall calls a query that takes a source and gives a number, as its generated method would.
func countCall(ctx context.Context, graph *runtime.Graph, query *runtime.Query) func(source int64) (int64, error) {
	return func(source int64) (int64, error) {
		result, err := graph.Call(ctx, query, runtime.IntValue(source))
		if err != nil {
			return 0, err
		}
		defer result.Close()
		return result.Cell(0, 0).Int(), nil
	}
}

// sourceTrial times a call from the vertex that a turn picks. It returns a number, which want has for each vertex.
func sourceTrial(want []int64, pick func(turn int) int, call func(source int64) (int64, error)) trial {
	return func(turn int) (time.Duration, error) {
		source := pick(turn)
		expected, start := want[source], time.Now()
		got, err := call(int64(source))
		took := time.Since(start)
		if err == nil && got != expected {
			err = fmt.Errorf("vertex %d gave %d, want %d", source, got, expected)
		}
		return took, err
	}
}

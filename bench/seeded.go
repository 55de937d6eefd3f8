package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc/bench/search"
)

// latency is in microseconds.
type latency struct{ p50, p99 float64 }

func percentiles(times []time.Duration) latency {
	slices.Sort(times)
	at := func(percent int) float64 { return float64(times[len(times)*percent/100]) / float64(time.Microsecond) }
	return latency{at(50), at(99)}
}

// seeded holds the figures of queries that start from one vertex. Rates are in millions a second.
type seeded struct {
	count, rows, launched latency
	rate, batchRate       float64
}

// seededAnswers holds, by vertex, what those queries must give.
type seededAnswers struct{ twoHops, neighbourSum []int64 }

func (g graph) seededAnswers() seededAnswers {
	degree := make([]int64, g.n)
	a := seededAnswers{make([]int64, g.n), make([]int64, g.n)}
	for _, link := range g.links {
		degree[link.Source]++
	}
	for _, link := range g.links {
		a.neighbourSum[link.Source] += link.Target + 1
		a.twoHops[link.Source] += degree[link.Target]
		if link.Source == link.Target {
			a.twoHops[link.Source]-- // a path does not take a loop twice
		}
	}
	return a
}

// seededRun times calls from random vertices.
type seededRun struct {
	seededAnswers
	calls, callers, batch int
}

// sample times a call, which returns a number that the answers predict.
func (s seededRun) sample(seed uint64, want []int64, call func(source int64) (int64, error)) ([]time.Duration, error) {
	random, times := rand.New(rand.NewPCG(seed, 0)), make([]time.Duration, warmUps+s.calls)
	for i := range times {
		source := random.Int64N(int64(len(want)))
		start := time.Now()
		got, err := call(source)
		times[i] = time.Since(start)
		if err != nil {
			return nil, err
		}
		if got != want[source] {
			return nil, fmt.Errorf("from vertex %d a query gave %d, and the host %d", source, got, want[source])
		}
	}
	return times[warmUps:], nil
}

func (s seededRun) counts(ctx context.Context, g *search.Graph, seed uint64) ([]time.Duration, error) {
	return s.sample(seed, s.twoHops, func(source int64) (int64, error) {
		row, err := g.TwoHops(ctx, search.TwoHopsParams{Source: source})
		return row.Count, err
	})
}

// timeLaunches fills in the figures that need no resident kernel.
func (s seededRun) timeLaunches(ctx context.Context, g *search.Graph, into *seeded) error {
	times, err := s.counts(ctx, g, 1)
	if err != nil {
		return err
	}
	into.launched = percentiles(times)
	into.batchRate, err = s.timeBatches(ctx, g)
	return err
}

func (s seededRun) timeBatches(ctx context.Context, g *search.Graph) (float64, error) {
	random, sets := rand.New(rand.NewPCG(4, 0)), make([]search.TwoHopsParams, s.batch)
	times := make([]time.Duration, warmUps+searchCalls)
	for round := range times {
		for i := range sets {
			sets[i].Source = random.Int64N(int64(len(s.twoHops)))
		}
		start := time.Now()
		got, err := g.TwoHopsBatchColumns(ctx, sets)
		times[round] = time.Since(start)
		if err != nil {
			return 0, err
		}
		for i, set := range sets {
			if want := s.twoHops[set.Source]; got.Count[i] != want {
				return 0, fmt.Errorf("from vertex %d a batch gave %d, and the host %d", set.Source, got.Count[i], want)
			}
		}
	}
	return float64(s.batch) / percentiles(times[warmUps:]).p50, nil
}

func (s seededRun) timeResident(ctx context.Context, g *search.Graph, into *seeded) error {
	counts, err := s.counts(ctx, g, 2)
	if err != nil {
		return err
	}
	rows, err := s.sample(3, s.neighbourSum, func(source int64) (sum int64, err error) {
		rows, err := g.Neighbours(ctx, search.NeighboursParams{Source: source})
		for _, row := range rows {
			sum += row.ID + 1
		}
		return sum, err
	})
	if err != nil {
		return err
	}
	into.count, into.rows = percentiles(counts), percentiles(rows)
	// The first round gives each coordinator its memory.
	for round := range 2 {
		var callers errgroup.Group
		start := time.Now()
		for caller := range s.callers {
			callers.Go(func() error {
				_, err := s.counts(ctx, g, uint64(100*(round+1)+caller))
				return err
			})
		}
		if err := callers.Wait(); err != nil {
			return err
		}
		into.rate = float64(s.callers*(warmUps+s.calls)) / time.Since(start).Seconds() / 1e6
	}
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/bench/search"
	"github.com/gfqlc/gfqlc/runtime"
)

const (
	residentCount    = "2-hop count, resident"
	residentRows     = "1-hop rows, resident"
	launchedCount    = "2-hop count, launched"
	concurrentCounts = "2-hop count, resident, 64 goroutines"
	batchedCounts    = "2-hop count, batch of 100,000"
)

// seeded holds, by vertex, what the queries that start from one must give.
type seeded struct{ twoHops, neighbourSum []int64 }

func newSeeded(out adjacency) seeded {
	s := seeded{make([]int64, out.vertices()), make([]int64, out.vertices())}
	inRuns(out.vertices(), func(from, to int) {
		for v := from; v < to; v++ {
			for _, w := range out.of(v) {
				s.neighbourSum[v] += int64(w) + 1
				s.twoHops[v] += int64(len(out.of(int(w))))
				if int(w) == v {
					s.twoHops[v]-- // a path does not take a loop twice
				}
			}
		}
	})
	return s
}

func prepareSeeded(ctx context.Context, b *bench) (func() error, error) {
	launching, err := b.openBest(nil)
	if err != nil {
		return nil, err
	}
	resident, err := b.openBest(nil, runtime.WithResident(runtime.Resident{}))
	if err != nil {
		return nil, err
	}
	g, graphs := b.largeGraph(), [2]*search.Graph{}
	var loading errgroup.Group
	for i, d := range []device{launching, resident} {
		loading.Go(func() (err error) {
			graphs[i], err = search.New(ctx, d.Device, g.tables())
			return err
		})
	}
	s := newSeeded(newAdjacency(g.n, g.links, false))
	// The resident kernel goes last: it would share the GPU with anything after it.
	return func() error {
		return errors.Join(
			b.measure(launchedCount, launching.contender, s.count(ctx, graphs[0], 1)),
			s.measureBatches(ctx, b, launching, graphs[0]),
			b.measure(residentCount, resident.contender, s.count(ctx, graphs[1], 2)),
			b.measure(residentRows, resident.contender, s.rows(ctx, graphs[1], 3)),
			s.measureCallers(ctx, b, resident, graphs[1]))
	}, loading.Wait()
}

func (s seeded) pick(sources stream) func(turn int) int {
	return func(turn int) int { return sources.below(turn, len(s.twoHops)) }
}

func (s seeded) count(ctx context.Context, g *search.Graph, sources stream) trial {
	return sourceTrial(s.twoHops, s.pick(sources), func(source int64) (int64, error) {
		row, err := g.TwoHops(ctx, search.TwoHopsParams{Source: source})
		return row.Count, err
	})
}

func (s seeded) rows(ctx context.Context, g *search.Graph, sources stream) trial {
	return sourceTrial(s.neighbourSum, s.pick(sources), func(source int64) (sum int64, err error) {
		rows, err := g.Neighbours(ctx, search.NeighboursParams{Source: source})
		for _, row := range rows {
			sum += row.ID + 1
		}
		return sum, err
	})
}

func (s seeded) measureBatches(ctx context.Context, b *bench, d device, g *search.Graph) error {
	sets, pick := make([]search.TwoHopsParams, b.scaled(100_000, 100)), s.pick(4)
	// Until the collector has run, each result gets memory that the process has never touched.
	for range b.scaled(200, 1) {
		if _, err := g.TwoHopsBatchColumns(ctx, sets); err != nil {
			return blame(batchedCounts, d.contender, err)
		}
	}
	v, err := b.sample(func(turn int) (time.Duration, error) {
		for i := range sets {
			sets[i].Source = int64(pick(turn*len(sets) + i))
		}
		start := time.Now()
		got, err := g.TwoHopsBatchColumns(ctx, sets)
		took := time.Since(start)
		if err != nil {
			return 0, err
		}
		for i, set := range sets {
			if want := s.twoHops[set.Source]; got.Count[i] != want {
				return 0, fmt.Errorf("vertex %d gave %d, want %d", set.Source, got.Count[i], want)
			}
		}
		return took, nil
	})
	if err != nil {
		return blame(batchedCounts, d.contender, err)
	}
	if b.Profiles != "" {
		err = profileBatch(ctx, b, g, sets)
	}
	return errors.Join(err, b.record(batchedCounts, d.contender, value{Value: float64(len(sets)) / v.Value, Unit: millionsASecond, Calls: v.Calls}))
}

// profileBatch logs the times of the batch's tasks, which a profile of the host does not show.
func profileBatch(ctx context.Context, b *bench, g *search.Graph, sets []search.TwoHopsParams) error {
	compiler, err := gfqlc.NewCompiler(g.Runtime().Schema(), gfqlc.Options{})
	if err != nil {
		return err
	}
	statement, err := compiler.Prepare(gfqlc.Source{Text: "MATCH ({id: $source})-->()-->() RETURN count(*) AS count"}, nil)
	if err != nil {
		return err
	}
	query, err := statement.Query()
	if err != nil {
		return err
	}
	args := make([]map[string]runtime.Value, len(sets))
	for i, set := range sets {
		args[i] = map[string]runtime.Value{"source": runtime.IntValue(set.Source)}
	}
	var profile *gfqlc.Profile
	for range 3 { // the first calls load the kernel and warm the caches
		var result *runtime.BatchResult
		if result, profile, err = query.ProfileBatch(ctx, g.Runtime(), args); err != nil {
			return err
		}
		result.Close()
	}
	b.logf("%s:\n%v", batchedCounts, profile)
	return nil
}

func (s seeded) measureCallers(ctx context.Context, b *bench, d device, g *search.Graph) error {
	const callers = 64
	var rate value
	// The first round gives each coordinator its memory.
	for round := range 2 {
		var calling errgroup.Group
		var calls atomic.Int64
		start := time.Now()
		for caller := range callers {
			calling.Go(func() error {
				try, turn := s.count(ctx, g, stream(100*(round+1)+caller)), 0
				for ; turn == 0 || time.Since(start) < b.Time; turn++ {
					if _, err := try(turn); err != nil {
						return err
					}
				}
				calls.Add(int64(turn))
				return nil
			})
		}
		if err := calling.Wait(); err != nil {
			return blame(concurrentCounts, d.contender, err)
		}
		rate = value{Value: float64(calls.Load()) / time.Since(start).Seconds() / 1e6, Unit: millionsASecond, Calls: int(calls.Load())}
	}
	return b.record(concurrentCounts, d.contender, rate)
}

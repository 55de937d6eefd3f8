package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/bench/search"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/cuda"
)

const (
	besideLaunches = "lookup beside eight long queries"
	besideResident = "lookup beside eight long queries, all resident"
	besideAdHoc    = "resident lookup beside eight long launches"
	synchronizing  = "another library's synchronize beside resident calls"
	loadingBeside  = "another library's load of a kernel beside resident calls"
	newLiteral     = "2-hop count from text with a new literal"
	longAlone      = "the long query, alone"

	longCallers = 8
	// lookupEvery is the time between the moments at which lookups are due.
	lookupEvery = 250 * time.Microsecond
)

// sharing is a graph that is loaded on a device that launches, and on one in resident mode.
type sharing struct {
	*bench
	seeded
	compiler *gfqlc.Compiler
	sources  int64
}

func prepareSharing(ctx context.Context, b *bench) (func() error, error) {
	g := uniform(b.scaled(1<<20, 64), 16)
	s := &sharing{bench: b, seeded: newSeeded(newAdjacency(g.n, g.links, false)), sources: int64(b.scaled(g.n, 1))}
	var devices [2]device
	var graphs [2]*search.Graph
	var err error
	for i, options := range [][]runtime.Option{nil, {runtime.WithResident(runtime.Resident{})}} {
		if devices[i], err = b.openBest(nil, options...); err != nil {
			return nil, err
		}
		if graphs[i], err = search.New(ctx, devices[i].Device, g.tables()); err != nil {
			return nil, err
		}
	}
	if s.compiler, err = gfqlc.NewCompiler(graphs[0].Runtime().Schema(), gfqlc.Options{Resident: []string{}}); err != nil {
		return nil, err
	}
	// The resident kernel goes last: it would share the GPU with anything after it.
	return func() error {
		return errors.Join(
			b.measure(newLiteral, devices[0].contender, s.fromText(ctx, graphs[0])),
			s.measureBeside(ctx, besideLaunches, devices[0], graphs[0], s.generatedReport),
			s.measureBeside(ctx, besideResident, devices[1], graphs[1], s.generatedReport),
			s.measureBeside(ctx, besideAdHoc, devices[1], graphs[1], s.adHocReport),
			s.measureNeighbour(ctx, devices[1], graphs[1]))
	}, nil
}

func (s *sharing) fromText(ctx context.Context, g *search.Graph) trial {
	return sourceTrial(s.twoHops, s.pick(1), func(source int64) (int64, error) {
		result, err := s.compiler.Query(ctx, g.Runtime(), fmt.Sprintf("MATCH ({id: %d})-->()-->() RETURN count(*) AS count", source), nil)
		if err != nil {
			return 0, err
		}
		defer result.Close()
		return result.Cell(0, 0).Int(), nil
	})
}

func (s *sharing) generatedReport(ctx context.Context, g *search.Graph) (search.OverPathsRow, error) {
	return g.OverPaths(ctx, search.OverPathsParams{Sources: s.sources})
}

func (s *sharing) adHocReport(ctx context.Context, g *search.Graph) (search.OverPathsRow, error) {
	const text = "MATCH (a)-->(b)-->()-->(d) WHERE a.id < $sources RETURN count(*) AS paths, sum((a.id + b.id * d.id) % 7) AS sum"
	result, err := s.compiler.Query(ctx, g.Runtime(), text, map[string]runtime.Value{"sources": runtime.IntValue(s.sources)})
	if err != nil {
		return search.OverPathsRow{}, err
	}
	defer result.Close()
	return search.OverPathsRow{Paths: result.Cell(0, 0).Int(), Sum: result.Cell(0, 1).Int()}, nil
}

// measureBeside times lookups while reports run in a loop, each of which must give what it gives alone. A lookup's time
// counts from when it was due, so one that is held up counts against all those that wait behind it.
func (s *sharing) measureBeside(ctx context.Context, subject string, d device, g *search.Graph,
	report func(context.Context, *search.Graph) (search.OverPathsRow, error),
) error {
	want, err := report(ctx, g)
	if err != nil {
		return blame(subject, d.contender, err)
	}
	checkedReport := func(ctx context.Context) error {
		got, err := report(ctx, g)
		if err == nil && got != want {
			err = fmt.Errorf("a report gave %+v, and %+v alone", got, want)
		}
		return err
	}
	if subject == besideLaunches {
		err = s.measure(longAlone, d.contender, timeOf(func() error { return checkedReport(ctx) }))
	}
	stop, lookup := repeat(ctx, longCallers, checkedReport), s.rows(ctx, g, 2)
	var times []time.Duration
	for range 2 { // the first round loads kernels, and gives workspaces their memory
		times = times[:0]
		for start := time.Now(); err == nil && (len(times) == 0 || time.Since(start) < 4*s.Time); {
			due := start.Add(time.Duration(len(times)) * lookupEvery)
			for time.Now().Before(due) { // a sleep would be late by more than a lookup takes
			}
			_, err = lookup(len(times))
			times = append(times, time.Since(due))
		}
	}
	if err = errors.Join(err, stop()); err != nil {
		return blame(subject, d.contender, err)
	}
	v := percentiles(times)
	s.logf("%s: the slowest took %v; %+v", subject, times[len(times)-1], d.Stats())
	return s.record(subject, d.contender, v)
}

// measureNeighbour plays another library of the process, while calls keep the resident kernel busy.
func (s *sharing) measureNeighbour(ctx context.Context, d device, g *search.Graph) error {
	if d.System != onGPU {
		return nil
	}
	neighbour, err := cuda.Open()
	if err != nil {
		return err
	}
	defer neighbour.Close()
	synchronize, release, err := openSynchronize()
	if err != nil {
		return err
	}
	defer release()
	lookup, turn := s.count(ctx, g, 3), 0
	if _, err := lookup(turn); err != nil {
		return err
	}
	// If the kernel never left, the other library would wait until the calls end.
	calling, cancel := context.WithTimeout(ctx, 40*s.Time)
	defer cancel()
	stop := repeat(calling, 1, func(context.Context) error {
		turn++
		_, err := lookup(turn)
		return err
	})
	return errors.Join(
		s.measure(synchronizing, d.contender, func(turn int) (time.Duration, error) {
			time.Sleep(time.Duration(turn%7) * 500 * time.Microsecond) // one right after another would fall in the same gap
			return timeOf(synchronize)(turn)
		}),
		s.measure(loadingBeside, d.contender, timeOf(func() error { return cuda.Probe(neighbour) })),
		stop())
}

func timeOf(work func() error) trial {
	return func(int) (time.Duration, error) {
		start := time.Now()
		err := work()
		return time.Since(start), err
	}
}

// repeat has some goroutines do something again and again, until the context ends or stop is called.
func repeat(ctx context.Context, goroutines int, work func(context.Context) error) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	var all errgroup.Group
	for range goroutines {
		all.Go(func() error {
			for ctx.Err() == nil {
				if err := work(ctx); err != nil && !errors.Is(err, ctx.Err()) {
					return err
				}
			}
			return nil
		})
	}
	return func() error {
		cancel()
		return all.Wait()
	}
}

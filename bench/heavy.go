package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc/bench/heavy"
	"github.com/gfqlc/gfqlc/internal/crash"
)

//go:embed heavy/heavy.gfql
var heavySource string

// heavyQuery is a query of heavy.gfql, in its columnar form, with the host's way to its answer.
type heavyQuery struct {
	name    string
	ordered bool
	call    func(*heavy.Graph, context.Context) (any, error)
	answer  func(*bank, *summer)
}

func inAnyOrder[C any](name string, method func(*heavy.Graph, context.Context) (C, error), answer func(*bank, *summer)) heavyQuery {
	return heavyQuery{name: name, answer: answer, call: func(g *heavy.Graph, ctx context.Context) (any, error) { return method(g, ctx) }}
}

func inOrder[C any](name string, method func(*heavy.Graph, context.Context) (C, error), answer func(*bank, *summer)) heavyQuery {
	q := inAnyOrder(name, method, answer)
	q.ordered = true
	return q
}

// heavyQueries has the slowest last, where they get the time that the others left.
var heavyQueries = []heavyQuery{
	inOrder("LargestAmounts", (*heavy.Graph).LargestAmountsColumns, (*bank).largestAmounts),
	inOrder("LatestPayments", (*heavy.Graph).LatestPaymentsColumns, (*bank).latestPayments),
	inAnyOrder("MedianAmount", (*heavy.Graph).MedianAmountColumns, (*bank).medianAmount),
	inAnyOrder("MedianByCountry", (*heavy.Graph).MedianByCountryColumns, (*bank).medianByCountry),
	inAnyOrder("DistinctAmounts", (*heavy.Graph).DistinctAmountsColumns, (*bank).distinctAmounts),
	inOrder("MostSenders", (*heavy.Graph).MostSendersColumns, (*bank).mostSenders),
	inAnyOrder("TotalsByMonth", (*heavy.Graph).TotalsByMonthColumns, (*bank).totalsByMonth),
	inAnyOrder("TotalsByCountries", (*heavy.Graph).TotalsByCountriesColumns, (*bank).totalsByCountries),
	inAnyOrder("TotalsByReceiver", (*heavy.Graph).TotalsByReceiverColumns, (*bank).totalsByReceiver),
	inOrder("BusiestPairs", (*heavy.Graph).BusiestPairsColumns, (*bank).busiestPairs),
	inOrder("BusiestDevices", (*heavy.Graph).BusiestDevicesColumns, (*bank).busiestDevices),
	inAnyOrder("NoLargeReceipt", (*heavy.Graph).NoLargeReceiptColumns, (*bank).noLargeReceipt),
	inAnyOrder("NeverPaidBack", (*heavy.Graph).NeverPaidBackColumns, (*bank).neverPaidBack),
	inAnyOrder("EmailSearch", (*heavy.Graph).EmailSearchColumns, (*bank).emailSearch),
	inAnyOrder("EmailPattern", (*heavy.Graph).EmailPatternColumns, (*bank).emailPattern),
	inAnyOrder("Domains", (*heavy.Graph).DomainsColumns, (*bank).domains),
	inOrder("SortedEmails", (*heavy.Graph).SortedEmailsColumns, (*bank).sortedEmails),
	inOrder("SortedAmounts", (*heavy.Graph).SortedAmountsColumns, (*bank).sortedAmounts),
	inAnyOrder("LargePayments", (*heavy.Graph).LargePaymentsColumns, (*bank).largePayments),
	inAnyOrder("ThreeHopPaths", (*heavy.Graph).ThreeHopPathsColumns, (*bank).threeHopPaths),
	inOrder("CommonNeighbours", (*heavy.Graph).CommonNeighboursColumns, (*bank).commonNeighbours),
	inAnyOrder("RisingTriangles", (*heavy.Graph).RisingTrianglesColumns, (*bank).risingTriangles),
	inAnyOrder("RisingSquares", (*heavy.Graph).RisingSquaresColumns, (*bank).risingSquares),
	inAnyOrder("Cliques", (*heavy.Graph).CliquesColumns, (*bank).cliques),
	inAnyOrder("Squares", (*heavy.Graph).SquaresColumns, (*bank).squares),
	inAnyOrder("Triangles", (*heavy.Graph).TrianglesColumns, (*bank).triangles),
}

func heavySubject(size int, query string) string { return fmt.Sprintf("heavy ×%d %s", size, query) }

func heavySubjects(size int) []string {
	return mapped(heavyQueries, func(q heavyQuery) string { return heavySubject(size, q.name) })
}

// prepareHeavy returns the workload with that many times 200,000 accounts.
func prepareHeavy(size int) func(context.Context, *bench) (func() error, error) {
	return func(ctx context.Context, b *bench) (func() error, error) {
		devices, err := b.openDevices()
		if err != nil {
			return nil, err
		}
		k := newBank(b.scaled(size*200_000, 100), b.scaled(size<<20/10, 50), b.scaled(size<<16/10, 50))
		var (
			loading errgroup.Group
			queries = b.chosenQueries()
			graphs  = make([]*heavy.Graph, len(devices))
			solvers = make([]solver, len(devices))
			answers = make([]checksum, len(queries))
			rivals  []solver
			// rivalErr spares gfqlc's figures.
			rivalErr error
		)
		loading.Go(func() error {
			rivals, rivalErr = b.startHeavyPeers(ctx, k, devices[0].System == onGPU)
			return nil
		})
		for i, d := range devices {
			loading.Go(func() error {
				g, err := heavy.New(ctx, d.Device, k.Tables)
				if graphs[i], solvers[i] = g, deviceSolver(d, g); err == nil && d.System == onGPU {
					warmUp(ctx, g, queries, b.Start.Add(b.Limit*8/10))
				}
				return err
			})
		}
		crash.Each(len(answers), func(i int) {
			want := summer{ordered: queries[i].ordered}
			queries[i].answer(k, &want)
			answers[i] = want.checksum
		})
		if err := loading.Wait(); err != nil {
			return nil, err
		}
		// A CPU device beside a GPU goes last, since it is the likeliest to use up the time.
		solvers = slices.Insert(solvers, 1, rivals...)
		return func() error {
			params := map[string]any{}
			for _, q := range queries {
				params[q.name] = struct{}{}
			}
			return errors.Join(rivalErr, b.measureHeavy(ctx, size, queries, solvers, answers), b.profileTasks(ctx, graphs[0].Runtime(), heavySource, params))
		}, nil
	}
}

func (b *bench) chosenQueries() []heavyQuery {
	return slices.DeleteFunc(slices.Clone(heavyQueries), func(q heavyQuery) bool { return len(b.Queries) > 0 && !slices.Contains(b.Queries, q.name) })
}

// warmUp has the driver compile the kernels, and grows the workspace. An error will come again.
func warmUp(ctx context.Context, g *heavy.Graph, queries []heavyQuery, deadline time.Time) {
	limits := newRations(deadline, len(queries))
	for _, q := range queries {
		limited, cancel := context.WithTimeout(ctx, limits.next())
		_, _ = q.call(g, limited)
		cancel()
	}
}

// measureHeavy puts each query to each system, and ends within the workload's limit however slow they are.
func (b *bench) measureHeavy(ctx context.Context, size int, queries []heavyQuery, solvers []solver, answers []checksum) (failures error) {
	jobs := 0
	for _, s := range solvers {
		jobs += int(countOf(queries, s.knows))
	}
	limits := newRations(time.Now().Add(b.Limit*9/10), jobs)
	for _, s := range solvers {
		for i, q := range queries {
			if !s.knows(q) {
				continue
			}
			v, err := b.sampleWithin(ctx, limits.next(), func(ctx context.Context) (time.Duration, error) {
				got, took, err := s.solve(ctx, q)
				if err == nil && got != answers[i] {
					err = fmt.Errorf("got %+v, want %+v", got, answers[i])
				}
				return took, err
			})
			if subject := heavySubject(size, q.name); err != nil {
				failures = errors.Join(failures, blame(subject, s.contender, err))
			} else {
				failures = errors.Join(failures, b.record(subject, s.contender, v))
			}
		}
	}
	return failures
}

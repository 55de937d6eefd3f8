package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc/bench/rank"
)

var rankSubjects = []string{"PageRank iteration, uniform", "PageRank iteration, power-law"}

// A run with more iterations than another takes longer by just those, since both set up and sum up alike.
const fewIterations, manyIterations = 2, 22

// ranking is one graph on a device and in the peer, with the host's answers by the number of iterations.
type ranking struct {
	graph *rank.Graph
	want  []rank.MomentsRow
	rival *peer
	// rivalErr spares gfqlc's figure.
	rivalErr error
}

func preparePageRank(ctx context.Context, b *bench) (func() error, error) {
	d, err := b.openBest(nil)
	if err != nil {
		return nil, err
	}
	levels := b.scaledLevels(22)
	n := 1 << levels
	generators := []func() []rank.LinkEdge{
		func() []rank.LinkEdge { return uniformEdges[rank.LinkEdge](n, 16*n) },
		func() []rank.LinkEdge { return powerLawEdges[rank.LinkEdge](levels, 16*n) },
	}
	rankings := make([]ranking, len(generators))
	var loading errgroup.Group
	for i, generate := range generators {
		loading.Go(func() error {
			return rankings[i].load(ctx, b, d, rank.Tables{Vertex: vertices[rank.Vertex](n), Link: generate()})
		})
	}
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	return func() (failures error) {
		for i, r := range rankings {
			failures = errors.Join(failures, b.measure(rankSubjects[i], d.contender, r.iteration(ctx)), r.rivalErr)
			if r.rival != nil {
				failures = errors.Join(failures, b.measure(rankSubjects[i], r.rival.contender, r.product))
			}
		}
		return failures
	}, nil
}

func (r *ranking) load(ctx context.Context, b *bench, d device, tables rank.Tables) (err error) {
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(func() { r.want = hostPageRank(newAdjacency(len(tables.Vertex), tables.Link, true), manyIterations) })
	others.Go(func() {
		r.rival, r.rivalErr = b.ifInstalled(func() (*peer, error) {
			who := map[system]system{onGPU: cuSPARSE, onCPU: "PyTorch on the CPU"}[d.System]
			return startOnLinks(ctx, b, who, "product.py", tables.Link, map[string]any{"vertices": len(tables.Vertex), "gpu": d.System == onGPU})
		})
	})
	if r.graph, err = rank.New(ctx, d.Device, tables); err == nil {
		_, err = r.graph.Moments(ctx, rank.MomentsParams{Iterations: 1}) // the driver compiles the kernel, and the arena grows
	}
	return err
}

func (r *ranking) iteration(ctx context.Context) trial {
	run := func(iterations int64) (time.Duration, error) {
		start := time.Now()
		got, err := r.graph.Moments(ctx, rank.MomentsParams{Iterations: iterations})
		took := time.Since(start)
		if err != nil {
			return 0, err
		}
		return took, r.check(iterations, got)
	}
	return func(turn int) (time.Duration, error) {
		fewer := int64(turn % fewIterations)
		few, fewErr := run(fewIterations - fewer)
		many, manyErr := run(manyIterations - fewer)
		return (many - few) / (manyIterations - fewIterations), errors.Join(fewErr, manyErr)
	}
}

// product has the peer run a whole PageRank for the answer, and time only its sparse product.
func (r *ranking) product(turn int) (time.Duration, error) {
	params, got := rank.MomentsParams{Iterations: int64(manyIterations - turn%fewIterations)}, rank.MomentsRow{}
	took, err := r.rival.call("Moments", params, &got)
	if err != nil {
		return 0, err
	}
	return took, r.check(params.Iterations, got)
}

// check allows for sums of millions of terms in another order.
func (r *ranking) check(iterations int64, got rank.MomentsRow) error {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-8*b }
	if want := r.want[iterations]; !near(got.Mean, want.Mean) || !near(got.Squares, want.Squares) {
		return fmt.Errorf("%d iterations gave %+v, want %+v", iterations, got, want)
	}
	return nil
}

// hostPageRank returns the answer after each number of iterations up to the given one.
func hostPageRank(in adjacency, iterations int) (answers []rank.MomentsRow) {
	const damping = 0.85
	n := in.vertices()
	degrees, scores, shares := make([]uint32, n), make([]float64, n), make([]float64, n)
	for _, v := range in.neighbours {
		degrees[v]++
	}
	for v := range scores {
		scores[v] = 1 / float64(n)
	}
	for {
		var moments rank.MomentsRow
		spread := 1 - damping
		for v, score := range scores {
			moments.Mean += score * float64(v)
			moments.Squares += score * score
			if degrees[v] == 0 {
				spread += damping * score
			} else {
				shares[v] = damping * score / float64(degrees[v])
			}
		}
		if answers = append(answers, moments); len(answers) > iterations {
			return answers
		}
		inRuns(n, func(from, to int) {
			for v := from; v < to; v++ {
				sum := spread / float64(n)
				for _, u := range in.of(v) {
					sum += shares[u]
				}
				scores[v] = sum
			}
		})
	}
}

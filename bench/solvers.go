package main

import (
	"context"
	_ "embed"
	"errors"
	goruntime "runtime"
	"slices"
	"sync"
	"time"

	"github.com/gfqlc/gfqlc/bench/heavy"
)

//go:embed peers/duckdb.sql
var duckDBSource string

//go:embed peers/cycles.cu
var cyclesSource string

// These are the heavy queries that peers/by_hand.py answers: with PyTorch, and with kernels that need a GPU.
var (
	byHand       = []string{"LargestAmounts", "MedianAmount", "MostSenders", "ThreeHopPaths"}
	cyclesByHand = []string{"RisingTriangles", "RisingSquares", "Cliques", "Squares", "Triangles"}
)

// solver is a system that has loaded the bank.
type solver struct {
	contender
	solve func(context.Context, heavyQuery) (checksum, time.Duration, error)
	// only has the names of the queries that it knows, or is nil for all.
	only []string
}

func (s solver) knows(q heavyQuery) bool { return s.only == nil || slices.Contains(s.only, q.name) }

const largeResult = 100_000

func deviceSolver(d device, g *heavy.Graph) solver {
	return solver{contender: d.contender, solve: func(ctx context.Context, q heavyQuery) (checksum, time.Duration, error) {
		start := time.Now()
		columns, err := q.call(g, ctx)
		took, got := time.Since(start), summer{ordered: q.ordered}
		if err == nil {
			err = got.addColumns(columns)
		}
		if got.Rows > largeResult {
			goruntime.GC() // as DuckDB's script frees its result, or each call would take memory that the process has never touched
		}
		return got.checksum, took, err
	}}
}

func duckDBSolver(p *peer) solver {
	return solver{contender: p.contender, solve: func(ctx context.Context, q heavyQuery) (got checksum, took time.Duration, err error) {
		deadline, _ := ctx.Deadline()
		took, err = p.call(q.name, map[string]any{"ordered": q.ordered, "seconds": time.Until(deadline).Seconds()}, &got)
		if err != nil && time.Now().After(deadline) {
			err = context.DeadlineExceeded
		}
		return got, took, err
	}}
}

func handSolver(p *peer) solver {
	only := byHand
	if p.System == handWritten {
		only = slices.Concat(byHand, cyclesByHand)
	}
	return solver{contender: p.contender, only: only, solve: func(_ context.Context, q heavyQuery) (checksum, time.Duration, error) {
		var rows [][]int64
		took, err := p.call(q.name, nil, &rows)
		got := summer{ordered: q.ordered}
		for _, row := range rows {
			got.add(row...)
		}
		return got.checksum, took, err
	}}
}

// startHeavyPeers returns those that loaded the bank, even with an error. PyTorch runs where gfqlc's best device is.
func (b *bench) startHeavyPeers(ctx context.Context, k *bank, gpu bool) (solvers []solver, err error) {
	if !b.Peers {
		return nil, nil
	}
	var duck, hand *peer
	_, err = withFolder(func(folder string) (*peer, error) {
		if err := k.writeFiles(folder); err != nil {
			return nil, err
		}
		setup := map[string]any{"folder": folder, "threads": goruntime.GOMAXPROCS(0), "sql": duckDBSource, "kernels": cyclesSource, "gpu": gpu}
		start := func(who system, script string) (*peer, error) {
			return b.ifInstalled(func() (*peer, error) { return b.startPeer(ctx, who, "python3", "-c", script, setup) })
		}
		var duckErr, handErr error
		var loading sync.WaitGroup
		loading.Go(func() { duck, duckErr = start(duckDB, "heavy.py") })
		hand, handErr = start(map[bool]system{true: handWritten, false: "PyTorch on the CPU"}[gpu], "by_hand.py")
		loading.Wait()
		return nil, errors.Join(duckErr, handErr)
	})
	if hand != nil {
		solvers = append(solvers, handSolver(hand))
	}
	if duck != nil {
		solvers = append(solvers, duckDBSolver(duck))
	}
	return solvers, err
}

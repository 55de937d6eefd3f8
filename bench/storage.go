package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"time"

	"github.com/gfqlc/gfqlc/bench/payments"
	"github.com/gfqlc/gfqlc/runtime"
)

// The subjects of graphs that are built, saved and changed.
const (
	fromParquet  = "32M edges from Parquet"
	fromColumns  = "32M edges from columns"
	firstBuild   = "32M edges from columns, first build of a process"
	saving       = "32M edges saved"
	opening      = "32M edges opened"
	smallChange  = "1,000 edges into 32M"
	largeChange  = "1M edges into 32M"
	namedChange  = "1M edges with 10,000 new accounts into 32M"
	indexLookup  = "lookup by index"
	smallOpening = "2M edges opened"
	changeOnCPU  = "1,000 edges into 2M"
)

// Systems that are gfqlc too, doing what a subject is measured against.
const (
	byKey  system = "gfqlc, by key"
	afresh system = "gfqlc, built afresh"
)

func storageTargets() []target {
	one := func(subject string, ours, theirs system, lead, budget float64) target {
		t := target{name: subject, subjects: []string{subject}, ours: ours, theirs: theirs, lead: lead, budget: budget}
		if ours == onCPU {
			t.name = "CPU device: " + subject
		}
		return t
	}
	return []target{
		one(fromParquet, onGPU, duckDB, 0.5, 0), one(fromColumns, onGPU, "", 1, 300_000), one(opening, onGPU, "", 1, 500_000),
		one(smallChange, onGPU, "", 1, 3000), one(largeChange, onGPU, "", 1, 30_000),
		one(churnedScan, onGPU, afresh, asFast, 0), one(churnedList, onGPU, afresh, asFast, 0), one(churnedMemory, onGPU, earlier, asFast, 0),
		one(indexLookup, onGPU, byKey, 0.5, 0),
		one(smallOpening, onCPU, "", 1, 100_000), one(changeOnCPU, onCPU, "", 1, 30_000),
	}
}

// scratchFolder returns a folder that goes when the workload ends.
func (b *bench) scratchFolder() (string, error) {
	folder, err := os.MkdirTemp("", "gfqlc-bench")
	if err == nil {
		b.closeLater(removal(folder))
	}
	return folder, err
}

type removal string

func (r removal) Close() error { return os.RemoveAll(string(r)) }

// prepareStorage times each way to a graph until it answers queries, and each change until a query has seen it.
func prepareStorage(ctx context.Context, b *bench) (func() error, error) {
	d, err := b.openBest(nil)
	if err != nil {
		return nil, err
	}
	folder, err := b.scratchFolder()
	if err != nil {
		return nil, err
	}
	l := newLedger(b.scaled(32<<20, 1024))
	return func() error {
		path := filepath.Join(folder, "payments.graph")
		if err := b.measureBuilds(ctx, d, l, path); err != nil {
			return err
		}
		return b.measureSaved(ctx, d, l, path, opening, smallChange, largeChange)
	}, nil
}

// prepareParquet times a load of the same graph from files, beside DuckDB's.
func prepareParquet(ctx context.Context, b *bench) (func() error, error) {
	d, err := b.openBest(nil)
	if err != nil {
		return nil, err
	}
	folder, err := b.scratchFolder()
	if err != nil {
		return nil, err
	}
	l := newLedger(b.scaled(32<<20, 1024))
	if err := l.writeParquet(folder); err != nil {
		return nil, err
	}
	duck, err := b.ifInstalled(func() (*peer, error) {
		return b.startPeer(ctx, duckDB, "python3", "-c", "load.py", map[string]any{"folder": folder, "threads": goruntime.GOMAXPROCS(0)})
	})
	if err != nil {
		return nil, err
	}
	return func() error {
		err := b.measure(fromParquet, d.contender, timeGraph(ctx, l, func() (*payments.Graph, error) { return payments.Load(ctx, d.Device, folder) }))
		if err != nil || duck == nil {
			return err
		}
		return b.measure(fromParquet, duck.contender, func(int) (time.Duration, error) {
			var got [2]float64
			took, err := duck.call("load", nil, &got)
			if want := [2]float64{float64(l.totals.transfers), l.totals.amounts}; err == nil && got != want {
				err = fmt.Errorf("it loaded %v, and the host has %v", got, want)
			}
			return took, err
		})
	}, nil
}

// prepareSmallStorage is for the CPU device, which has targets of its own.
func prepareSmallStorage(ctx context.Context, b *bench) (func() error, error) {
	if !slices.Contains(b.Devices, onCPU) {
		return nil, missingError("it is only for the CPU device")
	}
	d, err := b.open(onCPU, nil)
	if err != nil {
		return nil, err
	}
	l := newLedger(b.scaled(2<<20, 1024))
	path, err := b.saveLedger(ctx, d, l)
	return func() error { return b.measureSaved(ctx, d, l, path, smallOpening, changeOnCPU, "") }, err
}

func (b *bench) saveLedger(ctx context.Context, d device, l *ledger) (path string, _ error) {
	folder, err := b.scratchFolder()
	if err != nil {
		return "", err
	}
	g, err := l.build(ctx, d)
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, "payments.graph")
	return path, errors.Join(g.Save(ctx, path), g.Close())
}

// once records the time of something that is done only once.
func (b *bench) once(subject string, who contender, do func() error) error {
	start := time.Now()
	if err := do(); err != nil {
		return blame(subject, who, err)
	}
	return b.record(subject, who, percentiles([]time.Duration{time.Since(start)}))
}

func (b *bench) measureBuilds(ctx context.Context, d device, l *ledger, path string) error {
	var g *runtime.Graph
	build := func() (err error) {
		g, err = l.build(ctx, d)
		return err
	}
	if err := b.once(firstBuild, d.contender, build); err != nil {
		return err
	}
	if err := errors.Join(b.once(saving, d.contender, func() error { return g.Save(ctx, path) }), g.Close()); err != nil {
		return err
	}
	return b.measure(fromColumns, d.contender, func(int) (time.Duration, error) {
		start := time.Now()
		if err := build(); err != nil {
			return 0, err
		}
		took := time.Since(start)
		return took, errors.Join(l.totals.checkUntyped(ctx, g), g.Close())
	})
}

func timeGraph(ctx context.Context, l *ledger, get func() (*payments.Graph, error)) trial {
	return func(int) (time.Duration, error) {
		start := time.Now()
		g, err := get()
		if err != nil {
			return 0, err
		}
		took := time.Since(start)
		return took, errors.Join(l.totals.check(ctx, g), g.Close())
	}
}

// measureSaved opens a saved graph, and changes it. With a subject for large changes it also looks accounts up.
func (b *bench) measureSaved(ctx context.Context, d device, l *ledger, path, opened, small, large string) error {
	open := func() (*payments.Graph, error) { return payments.Open(ctx, d.Device, path) }
	if err := b.measure(opened, d.contender, timeGraph(ctx, l, open)); err != nil {
		return err
	}
	g, err := open()
	if err != nil {
		return err
	}
	c := &changing{Graph: g, totals: l.totals, accounts: len(l.ids), transfers: len(l.sources)}
	defer func() { _ = c.Close() }() // the device goes next
	err = b.measure(small, d.contender, func(int) (time.Duration, error) { return c.put(ctx, 100, 1000) })
	if err == nil && large != "" {
		err = errors.Join(b.measureLookups(ctx, d, c),
			b.measure(large, d.contender, func(int) (time.Duration, error) { return c.put(ctx, 100, b.scaled(1_000_000, 100)) }),
			b.measure(namedChange, d.contender, func(int) (time.Duration, error) { return c.put(ctx, b.scaled(10_000, 10), b.scaled(1_000_000, 100)) }))
	}
	return errors.Join(err, c.totals.check(ctx, c.Graph))
}

func (b *bench) measureLookups(ctx context.Context, d device, c *changing) error {
	lookUp := func(find func(id int64, name string) (payments.ByKeyRow, error)) trial {
		return func(turn int) (time.Duration, error) {
			id := accountID(stream(25).below(turn, c.accounts))
			name, start := accountName(id), time.Now()
			row, err := find(id, name)
			took := time.Since(start)
			if err == nil && (row.ID != id || row.Name.V != name) {
				err = fmt.Errorf("account %d was found as %v", id, row)
			}
			return took, err
		}
	}
	return errors.Join(
		b.measure(indexLookup, contender{byKey, d.Engine}, lookUp(func(id int64, _ string) (payments.ByKeyRow, error) {
			return c.ByKey(ctx, payments.ByKeyParams{ID: id})
		})),
		b.measure(indexLookup, d.contender, lookUp(func(_ int64, name string) (payments.ByKeyRow, error) {
			row, err := c.ByName(ctx, payments.ByNameParams{Name: name})
			return payments.ByKeyRow(row), err
		})))
}

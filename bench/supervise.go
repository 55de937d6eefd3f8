package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	goruntime "runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"time"
)

// workloadVariable tells a copy of this program to serve one workload.
const workloadVariable = "GFQLC_BENCH_WORKLOAD"

// supervise gives each workload a process, so that a crash, a hang or a fault that spoils the GPU's context loses
// only that workload's remaining figures. All prepare at once. Then they measure in turn, while the others sleep.
func supervise(ctx context.Context, s settings, names []string, keep func(figure) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// The processes share one temporary folder, which outlives any that is killed.
	scratch, err := os.MkdirTemp("", "gfqlc-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	children, failures := make([]*process, len(names)), make([]error, len(names))
	var preparing sync.WaitGroup
	for i, name := range names {
		preparing.Go(func() {
			if children[i], failures[i] = startProcess(ctx, []string{workloadVariable + "=" + name, "TMPDIR=" + scratch}, self); failures[i] != nil {
				return
			}
			defer children[i].killAfter(s.Limit)()
			failures[i] = children[i].exchange(s, &struct{}{})
		})
	}
	preparing.Wait()
	for i, child := range children {
		if child != nil {
			if failures[i] == nil {
				failures[i] = collect(child, s.Limit, keep)
			}
			if err := child.Close(); err != nil {
				failures[i] = err
			}
		}
		if failures[i] != nil {
			failures[i] = fmt.Errorf("the workload %s failed: %w", names[i], failures[i])
		}
	}
	return errors.Join(failures...)
}

func collect(child *process, limit time.Duration, keep func(figure) error) error {
	defer child.killAfter(limit)()
	var f figure
	err := child.exchange(struct{}{}, &f)
	for err == nil {
		if err := keep(f); err != nil {
			return err
		}
		f = figure{}
		err = child.receive(&f)
	}
	if errors.Is(err, errEnded) {
		return nil
	}
	return err
}

// serve is the other side of supervise. It reads the settings, prepares, says so, awaits its turn, and writes figures.
func serve(ctx context.Context, name string, in io.Reader, out io.Writer) (err error) {
	index := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
	if index < 0 {
		return fmt.Errorf("unknown workload %q", name)
	}
	orders, replies := json.NewDecoder(in), json.NewEncoder(out)
	b := &bench{name: name, emit: func(f figure) error { return replies.Encode(f) }}
	if err := orders.Decode(&b.settings); err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, b.close()); err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
	}()
	measure, err := workloads[index].prepare(ctx, b)
	if missing, ok := errors.AsType[missingError](err); ok {
		b.logf("not run: %v", missing)
		measure, err = func() error { return nil }, nil
	}
	if err != nil {
		return err
	}
	goruntime.GC() // or it would run during someone's measurement
	b.logf("prepared")
	if err := replies.Encode(struct{}{}); err != nil {
		return err
	}
	if err := orders.Decode(&struct{}{}); err != nil {
		return err
	}
	if b.Profiles != "" {
		file, err := os.Create(filepath.Join(b.Profiles, name+".pprof"))
		if err != nil {
			return err
		}
		b.closeLater(file)
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return measure()
}

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
)

type profileFlags struct {
	Profile bool   `help:"Print each task's rows and time, by the device's clock, to standard error."`
	Trace   string `placeholder:"FILE" help:"Write a timeline of the coordinator and the workers, which Perfetto opens."`
}

// traceStart is how every trace begins.
const traceStart = `{"displayTimeUnit":"ns","traceEvents":[`

// checkTrace lets --trace replace nothing but an earlier trace, or an empty file such as mktemp makes. Going by the
// content protects every input, also those that a folder, a pattern, a link or a statement names.
func (f *profileFlags) checkTrace() error {
	if info, err := os.Stat(f.Trace); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // nothing is there to lose, and writing will report a bad path
	}
	file, err := os.Open(f.Trace)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(traceStart))))
	if err == nil && string(start) != traceStart {
		return usagef("--trace would overwrite `%s`, which is no earlier trace; name another file", f.Trace)
	}
	return err
}

// warmBelow is the time under which cold caches are a large part of a first launch, and a second one costs little.
const warmBelow = 10 * time.Millisecond

type caller func(context.Context, *runtime.Graph, map[string]runtime.Value) (*runtime.Result, error)

// profiled returns a Query.Call that also reports.
func (f *profileFlags) profiled(query *gfqlc.Query) caller {
	return func(ctx context.Context, graph *runtime.Graph, args map[string]runtime.Value) (*runtime.Result, error) {
		result, profile, err := query.Profile(ctx, graph, args)
		if err == nil && profile.Total < warmBelow {
			result.Close()
			result, profile, err = query.Profile(ctx, graph, args)
		}
		if err != nil {
			return nil, err
		}
		if err := f.report(profile); err != nil {
			result.Close()
			return nil, err
		}
		return result, nil
	}
}

func (f *profileFlags) report(profile *gfqlc.Profile) error {
	if f.Profile {
		fmt.Fprint(os.Stderr, profile)
	}
	if f.Trace == "" {
		return nil
	}
	var trace bytes.Buffer
	if err := profile.WriteTrace(&trace); err != nil {
		return err
	}
	return os.WriteFile(f.Trace, trace.Bytes(), 0o666)
}

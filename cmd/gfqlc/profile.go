package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
)

type profileFlags struct {
	Profile bool   `help:"Print each task's rows and time, by the device's clock, to standard error."`
	Trace   string `placeholder:"FILE" help:"Write a timeline of the coordinator and the workers, which Perfetto opens."`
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

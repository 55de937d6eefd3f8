package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/cmd/gfqlc/internal/printer"
	"github.com/gfqlc/gfqlc/runtime"
)

type runCommand struct {
	inputFlags
	Device  runtime.Mode  `enum:"auto,gpu,cpu," default:"" env:"GFQLC_DEVICE" placeholder:"auto|gpu|cpu" help:"Where to run. auto, the default, takes the CPU if there is no GPU."`
	Format  string        `enum:"table,csv,json,parquet,arrow" default:"table" help:"The form of the result: table, csv, json, parquet or arrow."`
	Raw     bool          `help:"In CSV, put no apostrophe before text that a spreadsheet would run or change."`
	Timeout time.Duration `placeholder:"30s" help:"Stop the query after this long. Compiling and loading data do not count."`
	Memory  byteSize      `placeholder:"4GiB" help:"The most device memory to use (default: all of it)."`
	profileFlags
	NoRewrites bool     `hidden:""`
	SkipPass   []string `hidden:""`
}

func (c *runCommand) Run(ctx context.Context) error {
	if (c.Format == "parquet" || c.Format == "arrow") && isTerminal(os.Stdout) {
		return usagef("%s is not text; send it to a file, as with > result.%[1]s", c.Format)
	}
	if c.Timeout < 0 {
		return usagef("--timeout is negative")
	}
	in, err := c.compile(ctx, c.NoRewrites, c.SkipPass...)
	if err != nil {
		return err
	}
	if err := checkTrace(c.Trace, in); err != nil {
		return err
	}
	query, err := only(in.program.Queries())
	if err != nil {
		return err
	}
	args, err := in.params.arguments(query)
	if err != nil {
		return err
	}
	device, err := runtime.Open(runtime.WithMode(c.Device), runtime.WithMemoryLimit(int64(c.Memory)))
	if err != nil {
		return err
	}
	defer device.Close()
	if why := device.Fallback(); why != nil {
		fmt.Fprintf(os.Stderr, "gfqlc: running on the CPU: %v\n", why)
	}
	var skipped int
	graph, err := in.load(ctx, device, runtime.ForQueries(query.Runtime()), runtime.CountSkipped(&skipped))
	if err != nil {
		return err
	}
	if skipped > 0 {
		fmt.Fprintf(os.Stderr, "gfqlc: relationships skipped for a null or unlisted endpoint: %d\n", skipped)
	}
	result, err := c.call(ctx, graph, query, args)
	if err != nil {
		return err
	}
	defer result.Close()
	switch c.Format {
	case "json":
		return printer.JSON(os.Stdout, result)
	case "csv":
		return printer.CSV(os.Stdout, result, c.Raw)
	case "parquet":
		return printer.Parquet(os.Stdout, result)
	case "arrow":
		return printer.Arrow(os.Stdout, result)
	default:
		return printer.Table(os.Stdout, result)
	}
}

func (c *runCommand) call(ctx context.Context, graph *runtime.Graph, query *gfqlc.Query, args map[string]runtime.Value) (*runtime.Result, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	call := query.Call
	if c.Profile || c.Trace != "" {
		call = c.profiled(query)
	}
	result, err := call(ctx, graph, args)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("the query was stopped after %v; see --timeout", c.Timeout)
	case errors.Is(err, context.Canceled):
		return nil, errors.New("the query was interrupted")
	default:
		return result, err
	}
}

var errNoQuery = usagef("the sources have no query; write one there, or give one with -e")

func only(queries []*gfqlc.Query) (*gfqlc.Query, error) {
	switch len(queries) {
	case 0:
		return nil, errNoQuery
	case 1:
		return queries[0], nil
	}
	names := make([]string, len(queries))
	for i, q := range queries {
		names[i] = q.Name()
	}
	return nil, usagef("choose a query with --query: %s", strings.Join(names, ", "))
}

type byteSize int64

// A bare K, M, G or T is binary, as it is for most tools that take a memory limit.
var sizeUnits = map[string]float64{
	"": 1, "b": 1,
	"k": 1 << 10, "kib": 1 << 10, "kb": 1e3, "m": 1 << 20, "mib": 1 << 20, "mb": 1e6,
	"g": 1 << 30, "gib": 1 << 30, "gb": 1e9, "t": 1 << 40, "tib": 1 << 40, "tb": 1e12,
}

func (s *byteSize) UnmarshalText(text []byte) error {
	unit := strings.TrimLeft(string(text), "0123456789.")
	number, err := strconv.ParseFloat(string(text[:len(text)-len(unit)]), 64)
	size := number * sizeUnits[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || size < 1 || size > 1<<62 {
		return fmt.Errorf("%q is not a size such as 512MiB or 4GB", text)
	}
	*s = byteSize(size)
	return nil
}

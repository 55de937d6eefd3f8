package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/cmd/gfqlc/internal/printer"
	"github.com/gfqlc/gfqlc/runtime"
)

type runCommand struct {
	inputFlags
	deviceFlags
	Format string `enum:"table,csv,json,parquet,arrow" default:"table" help:"The form of the result: table, csv, json, parquet or arrow."`
	Raw    bool   `help:"In CSV, put no apostrophe before text that a spreadsheet would run or change."`
	profileFlags
	NoRewrites bool     `hidden:""`
	SkipPass   []string `hidden:""`
}

func (c *runCommand) Run(ctx context.Context) error {
	if (c.Format == "parquet" || c.Format == "arrow") && isTerminal(os.Stdout) {
		return usagef("%s is not text; send it to a file, as with > result.%[1]s", c.Format)
	}
	if err := c.check(); err != nil {
		return err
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
	args, err := in.params.arguments(query.Params(), "--param")
	if err != nil {
		return err
	}
	device, err := c.openDevice()
	if err != nil {
		return err
	}
	defer device.Close()
	graph, err := in.loadAndTell(ctx, device, runtime.ForQueries(query.Runtime()))
	if err != nil {
		return err
	}
	call := query.Call
	if c.Profile || c.Trace != "" {
		call = c.profiled(query)
	}
	result, err := c.callWithin(ctx, call, graph, args)
	if err != nil {
		return err
	}
	defer result.Close()
	return printResult(os.Stdout, result, c.Format, c.Raw)
}

// loadAndTell is load that says what it has left out.
func (in *input) loadAndTell(ctx context.Context, device *runtime.Device, options ...runtime.BuildOption) (*runtime.Graph, error) {
	var skipped int
	graph, err := in.load(ctx, device, append(options, runtime.CountSkipped(&skipped))...)
	if err == nil && skipped > 0 {
		fmt.Fprintf(os.Stderr, "gfqlc: relationships skipped for a null or unlisted endpoint: %d\n", skipped)
	}
	return graph, err
}

func printResult(out io.Writer, result *runtime.Result, format string, raw bool) error {
	switch format {
	case "json":
		return printer.JSON(out, result)
	case "csv":
		return printer.CSV(out, result, raw)
	case "parquet":
		return printer.Parquet(out, result)
	case "arrow":
		return printer.Arrow(out, result)
	default:
		return printer.Table(out, result)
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

// Command bench times gfqlc beside its peers on the same host, and checks every answer.
// docs/performance.md has its method and results.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

// settings are what a workload's process is told.
type settings struct {
	// Devices holds onGPU, onCPU or both.
	Devices []system
	Peers   bool
	// Scale multiplies the sizes of the generated graphs.
	Scale float64
	// Time is how long one measurement goes on.
	Time time.Duration
	// Limit bounds a workload's preparation, and then its measurements.
	Limit time.Duration
	LSQB  string
	// Queries names the heavy queries to run, or is empty for all.
	Queries []string
	// Profiles is a folder for profiles, or empty.
	Profiles string
	Start    time.Time
}

type command struct {
	settings
	workloads   []string
	save, chart string
	// from has the files to report on, if nothing is to run.
	from []string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if name := os.Getenv(workloadVariable); name != "" {
		return serve(ctx, name, os.Stdin, out)
	}
	c, err := parseCommand(args)
	if err != nil {
		return err
	}
	var all figures
	var failures error
	if len(c.from) > 0 {
		if all, err = readFigures(c.from); err != nil {
			return err
		}
	} else {
		failures = supervise(ctx, c.settings, c.workloads, func(f figure) error {
			all = append(all, f)
			if c.save == "" {
				return nil
			}
			return all.save(c.save)
		})
	}
	if c.chart != "" {
		failures = errors.Join(failures, os.WriteFile(c.chart, []byte(all.chart()), 0o666))
	}
	_, err = io.WriteString(out, all.report())
	return errors.Join(failures, err)
}

func parseCommand(args []string) (command, error) {
	c := command{settings: settings{Start: time.Now()}}
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	only := flags.String("only", strings.Join(names, ","), "the `workloads` to run")
	devices := flags.String("devices", "gpu,cpu", "the `devices` to run gfqlc on; a GPU that is missing is left out")
	queries := flags.String("queries", "", "the heavy `queries` to run (default all)")
	from := flags.String("from", "", "run nothing, and report on these saved `files`; a later figure replaces an earlier one")
	flags.BoolVar(&c.Peers, "baselines", true, "also run the peers that are installed")
	flags.Float64Var(&c.Scale, "scale", 1, "the size of the generated graphs; targets count only at 1")
	flags.DurationVar(&c.Time, "time", 250*time.Millisecond, "how long a measurement goes on; up to ten times that for its first six calls")
	flags.DurationVar(&c.Limit, "limit", 2*time.Minute, "the most time for a workload to prepare, and again to measure")
	flags.StringVar(&c.LSQB, "lsqb", os.Getenv("GFQLC_BENCH_LSQB"), "the `folder` with LSQB's files at scale factor 0.1 (default $GFQLC_BENCH_LSQB)")
	flags.StringVar(&c.Profiles, "profiles", "", "write a CPU profile of each workload, and the times of its queries' tasks, to this `folder`")
	flags.StringVar(&c.save, "save", "", "write the figures to this JSON `file`, each as soon as it is known")
	flags.StringVar(&c.chart, "chart", "", "write an SVG chart to this `file`")
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	if flags.NArg() > 0 {
		return c, fmt.Errorf("unexpected argument %q; lists take commas", flags.Arg(0))
	}
	if !(c.Scale > 0 && c.Scale <= 1) {
		return c, errors.New("the scale must be above 0 and at most 1")
	}
	c.workloads, c.Queries, c.from = splitList(*only), splitList(*queries), splitList(*from)
	for _, name := range c.Queries {
		if !slices.ContainsFunc(heavyQueries, func(q heavyQuery) bool { return q.name == name }) {
			return c, fmt.Errorf("unknown heavy query %q", name)
		}
	}
	for _, name := range c.workloads {
		if !slices.Contains(names, name) {
			return c, fmt.Errorf("unknown workload %q: the choices are %s", name, strings.Join(names, ", "))
		}
	}
	for _, name := range splitList(*devices) {
		device, ok := map[string]system{"gpu": onGPU, "cpu": onCPU}[name]
		if !ok {
			return c, fmt.Errorf("unknown device %q: the choices are gpu and cpu", name)
		}
		c.Devices = append(c.Devices, device)
	}
	return c, nil
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

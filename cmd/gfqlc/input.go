package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/progress"
	"github.com/gfqlc/gfqlc/runtime"
)

type sourceFlags struct {
	Sources []string `arg:"" optional:"" name:"source" help:"Files or folders of statements (default: the current folder, unless -e is given)."`
	Lenient bool     `help:"Give unknown labels, types and properties their openCypher meaning, in place of an error."`
}

func (f *sourceFlags) read() ([]gfqlc.Source, error) {
	if len(f.Sources) == 0 {
		return gfqlc.ReadSources(".")
	}
	return gfqlc.ReadSources(f.Sources...)
}

// inputFlags say which queries to compile, for which graph.
type inputFlags struct {
	sourceFlags
	Query  string   `xor:"query" placeholder:"NAME" help:"Take only the query with this name."`
	Text   *string  `xor:"query" short:"e" name:"execute" placeholder:"TEXT" help:"Take this query in place of those in the sources."`
	Params []string `name:"param" sep:"none" placeholder:"name=VALUE" help:"A parameter: a literal, or bare text. Repeats."`
	dataFlags
	Statistics bool `help:"Plan with the data's statistics, as generate --data does."`
}

// An input is what the flags stand for.
type input struct {
	program *gfqlc.Program
	params  params
	data    *data
	// sourceNames has the paths of the sources, and that of a data script.
	sourceNames []string
}

func (f *inputFlags) compile(ctx context.Context, noRewrites bool, skipPasses ...string) (in *input, err error) {
	in = new(input)
	if in.params, err = parseParams(f.Params); err != nil {
		return nil, err
	}
	if in.data, err = f.openData(); err != nil {
		return nil, err
	}
	sources, err := f.sources()
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		in.sourceNames = append(in.sourceNames, source.Name)
	}
	if in.data.script != nil {
		in.sourceNames = append(in.sourceNames, f.Data)
	}
	options := gfqlc.Options{
		Query: f.Query, Lenient: f.Lenient, NoRewrites: noRewrites, SkipPasses: skipPasses, Args: in.params.values(),
		InferSchema: sync.OnceValues(in.data.inferSchema(ctx)),
	}
	in.program, err = gfqlc.Compile(sources, options)
	if errors.Is(err, gfqlc.ErrUnknownQuery) {
		return nil, usageError{err}
	}
	if err != nil || !f.Statistics {
		return in, err
	}
	if options.Statistics, err = in.statistics(ctx); err != nil {
		return nil, err
	}
	in.program, err = gfqlc.Compile(sources, options)
	return in, err
}

func (f *inputFlags) sources() (sources []gfqlc.Source, err error) {
	if f.Text == nil || len(f.Sources) > 0 {
		if sources, err = f.read(); err != nil {
			return nil, err
		}
	}
	// A data script may lie among the sources of a folder.
	if script, err := os.Stat(f.Data); err == nil {
		sources = slices.DeleteFunc(sources, func(s gfqlc.Source) bool {
			info, err := os.Stat(s.Name)
			return err == nil && os.SameFile(info, script)
		})
	}
	if f.Text == nil {
		return sources, nil
	}
	for i := range sources {
		sources[i].SchemaOnly = true
	}
	return append(sources, gfqlc.Source{Name: "-e", Text: *f.Text}), nil
}

func (in *input) load(ctx context.Context, device *runtime.Device, options ...runtime.BuildOption) (*runtime.Graph, error) {
	ctx, stop := withProgress(ctx)
	defer stop()
	if path := in.data.saved; path != "" {
		progress.From(ctx).Begin("opening the graph", 0)
		return runtime.OpenGraph(ctx, device, path, in.program.Schema(), options...)
	}
	builder, err := in.data.fill(ctx, in.program, options...)
	if err != nil {
		return nil, err
	}
	progress.From(ctx).Begin("building the graph", 0)
	return builder.Build(ctx, device)
}

// statistics loads the tables that the queries can touch into host memory, so it needs no GPU.
func (in *input) statistics(ctx context.Context) (string, error) {
	device, err := runtime.Open(runtime.WithMode(runtime.CPU))
	if err != nil {
		return "", err
	}
	defer device.Close()
	var queries []*runtime.Query
	for _, q := range in.program.Queries() {
		queries = append(queries, q.Runtime())
	}
	graph, err := in.load(ctx, device, runtime.ForQueries(queries...))
	if err != nil {
		return "", err
	}
	return graph.Statistics(ctx)
}

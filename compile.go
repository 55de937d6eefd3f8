// Package gfqlc compiles graph queries into one GPU kernel each.
//
// Most programs never import it: they run `gfqlc generate` and call the package that it writes. [Compile] is for
// tools, and a [Compiler] for programs that get their queries at run time.
package gfqlc

import (
	"errors"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/internal/valuetype"
	"github.com/gfqlc/gfqlc/ir/build/chains"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Options adjusts [Compile]. The zero Options check strictly, and compile every query.
type Options struct {
	// Query, unless empty, names the only query to check and compile.
	Query string
	// Lenient gives unknown labels, types and properties, impossible patterns and comparisons of unrelated types
	// their openCypher meaning, where they would be errors.
	Lenient bool
	// Frames serves the C library, and is nil for other callers.
	Frames *FrameModel
	// NoRewrites plans queries as they are written. It changes their cost, and never their rows.
	NoRewrites bool
	// SkipPasses switches off only some of the optimizer's [Passes].
	SkipPasses []string
	// Statistics, unless empty, is what [runtime.Graph.Statistics] gave for a graph like those that the queries will
	// run on. Like NoRewrites it changes only their cost.
	Statistics string
	// Resident names the queries that a device in resident mode serves from the program's resident kernel; it
	// launches the others. Nil stands for all, and an empty slice for none. The heaviest of them sets the register
	// count of the whole kernel. That kernel is compiled by [Program.GoPackage], or when a device first needs it.
	Resident []string
	// Kernels is the most that a [Compiler] keeps. Zero stands for [DefaultKernels].
	Kernels int
	// Arrow has [Program.GoPackage] write a constructor from Arrow records, and so link arrow-go.
	Arrow bool
	// Args gives each parameter that its query leaves without a type that of its value. An integer also stays one
	// beside a float or a decimal. If Lenient is set, the value's type overrides any inferred one.
	Args map[string]runtime.Value
	// InferSchema is called if the sources declare no table, and returns a schema in the form of
	// [Program.Schema], such as that of package runtime/load's Infer. If it is nil, the graph is empty.
	InferSchema func() (string, error)
	// ReadFile reads the PTX that a CREATE FUNCTION names, by its path joined to the folder of the [Source.Name].
	// If it is nil, any regular file may be read and its code run, so set it for sources that you do not trust.
	ReadFile func(name string) ([]byte, error)
}

// Compile turns sources into kernels. Its error reports every mistake in them, each with its source line; it
// matches [runtime.ErrUnsupported] if there is no mistake, but something that gfqlc lacks.
func Compile(sources []Source, options Options) (*Program, error) {
	planning, err := newPlanning(options)
	if err != nil {
		return nil, err
	}
	files, diags := parse(sources)
	schema, schemaDiags := typecheck.Schema(files)
	diags = append(diags, schemaDiags...)
	if slices.ContainsFunc(schemaDiags, isLimit) { // tables are missing, which would fault every query
		return nil, sourceError{diags.Sorted()}
	}
	if options.InferSchema != nil && !declaresTables(files) {
		if schema, err = infer(options.InferSchema); err != nil {
			return nil, err
		}
	}
	functions, functionDiags := declareFunctions(files, options.ReadFile)
	diags = append(diags, functionDiags...)
	// A query that failed to parse may be the one that is asked for.
	if err := keepQuery(files, options.Query); err != nil && len(diags) == 0 {
		return nil, err
	}
	checked, found := typecheck.Queries(files, schema, checkingOf(options, functions))
	diags = append(diags, found...)
	if len(schemaDiags)+len(functionDiags) > 0 { // the back end relies on sound declarations
		checked = nil
	}

	program := &Program{schema: schema, dataDir: dataDir(files), functions: functions, options: options}
	for _, query := range checked {
		compiled, err := newQuery(query, planning)
		if refusal, ok := errors.AsType[*diag.Diagnostic](err); ok {
			diags = append(diags, refusal)
		} else if err != nil {
			return nil, err
		} else {
			program.queries = append(program.queries, compiled)
		}
	}
	if len(diags) > 0 {
		return nil, sourceError{diags.Sorted()}
	}
	if err := program.chooseResident(options.Resident); err != nil {
		return nil, err
	}
	return program, nil
}

func checkingOf(options Options, functions []*typed.Function) typecheck.Options {
	return typecheck.Options{
		Lenient: options.Lenient, Frames: options.Frames, ParamTypes: valuetype.OfEach(options.Args), Functions: functions, BuildChain: chains.Build,
	}
}

// A sourceError is the diagnostics of a compilation.
type sourceError struct{ list diag.List }

func (e sourceError) Error() string { return e.list.Error() }
func (e sourceError) Unwrap() error { return e.list }

func (e sourceError) Is(target error) bool {
	return target == runtime.ErrUnsupported && e.list.Unsupported()
}

// asSourceError wraps an error that is one diagnostic.
func asSourceError(err error) error {
	if refusal, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return sourceError{diag.List{refusal}}
	}
	return err
}

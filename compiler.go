package gfqlc

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/internal/shape"
	"github.com/gfqlc/gfqlc/internal/valuetype"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// DefaultKernels is what [Options.Kernels] is if it is zero.
const DefaultKernels = 256

// Compiler compiles queries that come while a program runs, against one schema. Queries that differ only in the values
// of their literals have one shape and share a kernel, so only the first of them is compiled. It is safe for
// concurrent use.
type Compiler struct {
	schema   *abi.Schema
	checking typecheck.Options
	planning planning
	resident bool
	kernels  *kernelCache
}

// NewCompiler takes a schema as [runtime.Graph.Schema] and [Program.Schema] give it. Of the options it uses those for
// checking and planning, Kernels, and whether Resident is an empty slice.
func NewCompiler(schema string, options Options) (*Compiler, error) {
	parsed, err := infer(func() (string, error) { return schema, nil })
	if err != nil {
		return nil, err
	}
	return newCompiler(parsed, nil, options)
}

// Compiler returns a new one with the program's schema, functions and options.
func (p *Program) Compiler() (*Compiler, error) { return newCompiler(p.schema, p.functions, p.options) }

func newCompiler(schema *abi.Schema, functions []*typed.Function, options Options) (*Compiler, error) {
	planning, err := newPlanning(options)
	if err != nil {
		return nil, err
	}
	if options.Kernels < 0 {
		return nil, fmt.Errorf("%w: the number of kernels to keep is negative", runtime.ErrArgument)
	}
	return &Compiler{
		schema: schema, checking: checkingOf(options, functions), planning: planning,
		resident: options.Resident == nil || len(options.Resident) > 0, kernels: newKernelCache(cmp.Or(options.Kernels, DefaultKernels)),
	}, nil
}

// Query prepares a text and calls it. The caller must close the result.
func (c *Compiler) Query(ctx context.Context, graph *runtime.Graph, text string, args map[string]runtime.Value) (*runtime.Result, error) {
	statement, err := c.Prepare(Source{Text: text}, args)
	if err != nil {
		return nil, err
	}
	return statement.Call(ctx, graph, args)
}

// Prepare takes a source with one query, whose name is "query" if it has none. The args, which may be nil, only give
// types to parameters, as [Options.Args] does. The error is that of [Compile].
func (c *Compiler) Prepare(source Source, args map[string]runtime.Value) (*Statement, error) {
	var types map[string]abi.Type
	if len(args) > 0 {
		types = valuetype.OfEach(args)
	}
	return c.prepare(source, types)
}

func (c *Compiler) prepare(source Source, types map[string]abi.Type) (*Statement, error) {
	source.Name = cmp.Or(source.Name, "query")
	text := shape.Scan(source.Name, source.Text)
	key := fmt.Appendf(make([]byte, 0, 512), "%q", source.Name)
	if len(types) > 0 {
		for _, name := range slices.Sorted(maps.Keys(types)) {
			key = fmt.Appendf(key, "%q%q", name, types[name].String())
		}
	}
	front := frontEnd{c, source.Name, types}
	kernel, err := c.kernels.find(text.AppendOutline(key), text, func() (*shapedKernel, error) { return front.compile(text) })
	if err != nil {
		return nil, err
	}
	return &Statement{front: front, text: text, kernel: kernel}, nil
}

// CompilerStats says how well a [Compiler]'s kernels are shared.
type CompilerStats struct {
	// Kernels is the number that it keeps now.
	Kernels int
	// Compiled counts the statements that needed a new kernel, and Reused those that found one.
	Compiled, Reused int64
}

// Stats returns the counts so far.
func (c *Compiler) Stats() CompilerStats { return c.kernels.stats() }

// frontEnd checks and plans the variants of one text.
type frontEnd struct {
	*Compiler
	name     string
	argTypes map[string]abi.Type
}

func (f frontEnd) check(text string, literalTypes map[string]abi.Type) (*typed.Query, error) {
	files, diags := parse([]Source{{Name: f.name, Text: text}})
	if file := files[0]; len(diags) == 0 && (len(file.Queries) != 1 || len(file.Tables)+len(file.Copies)+len(file.Functions) > 0) {
		return nil, fmt.Errorf("%w: `%s` must hold one query, and no other statement", runtime.ErrArgument, f.name)
	}
	options := f.checking
	options.ParamTypes, options.DeclaredTypes = f.argTypes, literalTypes
	checked, found := typecheck.Queries(files, f.schema, options)
	if diags = append(diags, found...); len(diags) > 0 {
		return nil, sourceError{diags.Sorted()}
	}
	return checked[0], nil
}

// Check implements shape.Compiler.
func (f frontEnd) Check(text string, types map[string]abi.Type) *typed.Query {
	checked, _ := f.check(text, types)
	return checked
}

// Plan implements shape.Compiler.
func (f frontEnd) Plan(q *typed.Query) string {
	optimized, err := f.planning.optimize(q, nil)
	if err != nil {
		return ""
	}
	return physical.Build(optimized).String()
}

// compile makes the kernel of a text's shape. Any error is about the text as it is written.
func (f frontEnd) compile(text *shape.Text) (*shapedKernel, error) {
	written, err := f.check(text.Source, nil)
	if err != nil {
		return nil, err
	}
	found := shape.Find(text, written, f)
	query, err := f.query(found.Source, found.Types)
	if err != nil && len(found.Types) > 0 {
		found = text.AsWritten()
		query, err = f.query(text.Source, nil)
	}
	if err != nil {
		return nil, err
	}
	if f.resident {
		_ = (&Program{queries: []*Query{query}}).chooseResident(nil) // only a name can be wrong
	}
	return &shapedKernel{shape: found, query: query}, nil
}

func (f frontEnd) query(text string, literalTypes map[string]abi.Type) (*Query, error) {
	checked, err := f.check(text, literalTypes)
	if err != nil {
		return nil, err
	}
	query, err := newQuery(checked, f.planning)
	return query, asSourceError(err)
}

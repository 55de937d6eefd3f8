package gfqlc

import (
	"encoding/json"
	"slices"

	"github.com/gfqlc/gfqlc/codegen/gobind"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Program is a schema with its compiled queries.
type Program struct {
	schema    *abi.Schema
	dataDir   string
	functions []*typed.Function
	options   Options
	queries   []*Query
	// resident compiles the resident kernel, once. It is nil if no query is resident.
	resident func() (*gobind.Resident, error)
}

// Schema returns the schema in the form that [runtime.NewBuilder] takes.
func (p *Program) Schema() string { return encode(p.schema) }

// DataDir returns the folder of the first source with a COPY statement, which is where its files are by default.
func (p *Program) DataDir() string { return p.dataDir }

// Queries returns the queries in the order of the sources.
func (p *Program) Queries() []*Query { return slices.Clone(p.queries) }

// Warnings returns the reports of what can never match or may cost far more than was meant, such as a cartesian
// product, or nil if there is none. They have the form of an error from [Compile], but the queries run all the same.
func (p *Program) Warnings() error {
	var found diag.List
	for _, q := range p.queries {
		found = append(found, q.warnings()...)
	}
	return found.Sorted().Err()
}

// GoPackage returns the files of a Go package with typed bindings, by their names. Every query needs a name.
// It compiles the batch kernels and the resident one.
func (p *Program) GoPackage(name string) (map[string][]byte, error) {
	input := gobind.Package{Name: name, Schema: p.schema, Arrow: p.options.Arrow}
	var unnamed diag.List
	for _, q := range p.queries {
		if q.Name() == "" {
			unnamed = append(unnamed, diag.New(diag.BadDirective, q.checked.Span, "the query has no name to give its Go method").
				WithHelp("write a comment such as `// name: Friends :many` above it"))
		}
	}
	if len(unnamed) > 0 {
		return nil, sourceError{unnamed}
	}
	for _, q := range p.queries {
		bound, err := q.binding()
		if err != nil {
			return nil, err
		}
		input.Queries = append(input.Queries, bound)
	}
	if p.resident != nil {
		var err error
		if input.Resident, err = p.resident(); err != nil {
			return nil, err
		}
	}
	return gobind.Generate(input)
}

func (q *Query) binding() (gobind.Query, error) {
	bound := gobind.Query{Descriptor: q.kernel.descriptor, Doc: q.checked.Doc, One: q.checked.One, PTX: q.kernel.ptx}
	bound.File, bound.Line = originOf(q.checked)
	b, err := q.batch()
	switch {
	case err != nil:
	case b.kernel != nil:
		bound.Batch = &gobind.Batch{Descriptor: b.kernel.descriptor, PTX: b.kernel.ptx}
	default:
		bound.NoBatch = b.refusal.Message
	}
	return bound, err
}

func encode[T abi.Schema | abi.Descriptor | abi.Resident](value *T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // these types are plain data
	}
	return string(text)
}

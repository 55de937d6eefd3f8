// Package lower turns a physical plan into a kernel. Steps that keep a row in registers fuse into pipelines, and each
// pipeline becomes a task. It is the compiler's own and no API.
//
// This package only walks the plan, and hands each step to one below it. Imports point down this list:
//   - operator, search and algorithm generate the steps that take tasks of their own.
//   - expr generates expressions, and the steps that a lane does alone.
//   - pipeline has the rows, streams and windows that all of those are written in.
//
// Every meaning of the language is defined in these, or in the packages value and function.
package lower

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/operator"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Result is a query's kernel, and how to call it.
type Result struct {
	Module     *kernel.Module
	Schedule   task.Schedule
	Tasks      []task.Info
	Descriptor *abi.Descriptor
}

// lowerer walks a plan.
type lowerer struct{ *operator.Lowerer }

// Lower generates the kernel of a plan. Its error is a *diag.Diagnostic, unless the compiler is at fault.
func Lower(p *physical.Plan) (*Result, error) {
	return launched(task.New(kernel.NewBuilder(), pipeline.ParamWords(p)), p)
}

// Profiled is Lower for a kernel that logs what each block does, and when.
func Profiled(p *physical.Plan) (*Result, error) {
	g := task.New(kernel.NewBuilder(), pipeline.ParamWords(p))
	g.Profile()
	result, err := launched(g, p)
	if err == nil {
		result.Descriptor.Profiled = true
	}
	return result, err
}

func launched(g *task.Graph, p *physical.Plan) (result *Result, err error) {
	defer diag.Recover(&err)
	query := p.Query
	l := lower(g, p)
	entry := entryName(query.Name)
	built, err := l.G.Build(entry)
	if err != nil {
		return nil, err
	}
	built.Module.Comment = heading(query, built.Schedule)
	descriptor := &abi.Descriptor{
		Version: abi.Version, Name: query.Name, Schema: query.SchemaDigest, Entry: entry, Params: query.Params, Subgraph: query.Subgraph,
		Bindings: query.Schema.Named(built.Bindings), Faults: l.Faults(), ControlBytes: built.ControlBytes, Marks: l.Marks, Light: l.Light,
	}
	for _, column := range query.Columns {
		descriptor.Columns = append(descriptor.Columns, abi.Field{Name: column.Name, Type: column.Expr.Type})
	}
	for _, site := range built.Sites {
		descriptor.Steps = append(descriptor.Steps, abi.Step{Fault: value.Blame(site.Text, abi.Fault{Message: site.Name}), InWindow: site.InWindow})
	}
	if l.Batch != nil {
		l.Batch.Describe(descriptor)
	}
	return &Result{built.Module, built.Schedule, built.Tasks, descriptor}, nil
}

// Resident generates the kernel that serves several plans, of which there must be one. Lowering is deterministic,
// so the descriptor that Lower gives for each holds here too.
func Resident(plans []*physical.Plan) (module *kernel.Module, descriptor *abi.Resident, err error) {
	defer diag.Recover(&err)
	var names []string
	paramWords := 0
	for _, p := range plans {
		names, paramWords = append(names, p.Query.Name), max(paramWords, pipeline.ParamWords(p))
	}
	r := task.NewResident(kernel.NewBuilder(), paramWords)
	for _, p := range plans {
		lower(r.NewGraph(), p)
	}
	if module, descriptor, err = r.Build("resident"); err != nil {
		return nil, nil, err
	}
	module.Comment = residentHeading(plans)
	descriptor.Queries = names
	return module, descriptor, nil
}

// lower appends the tasks of a plan to a graph.
func lower(g *task.Graph, p *physical.Plan) *lowerer {
	l := &lowerer{}
	env := newEnv(g, p)
	env.Repertoire = p.Query.Repertoire
	l.Lowerer = operator.New(expr.New(pipeline.New(env, p)), l.steps)
	defer l.B.Serve(p.Query.Span)()
	l.Blame("the query", p.Query.Span)
	l.ReceiveInput()
	l.EvaluateConstants()
	for _, table := range p.Ahead {
		switch {
		case table.Set != nil:
			l.Fill(table)
		case table.Ranked != nil:
			l.RankByDegree(table.Ranked)
		default:
			l.BuildJoin(table.Join)
		}
	}
	start := l.Unit()
	if p.Params != nil {
		start = l.StartBatch()
		l.OpenQuotas(start, p.Main)
	}
	l.Output(l.steps(start, p.Main))
	return l
}

func newEnv(g *task.Graph, p *physical.Plan) *value.Env {
	schema := p.Query.Schema
	if slices.ContainsFunc(p.Query.Params, func(f abi.Field) bool { return mayHoldElements(f.Type) }) {
		env := value.NewEnv(g, schema, value.Tables{Nodes: typed.Widest(schema, abi.Node).Tables, Rels: typed.Widest(schema, abi.Rel).Tables})
		env.Admit()
		return env
	}
	nodes, rels := p.Tables()
	return value.NewEnv(g, schema, value.Tables{Nodes: nodes, Rels: rels})
}

func mayHoldElements(t abi.Type) bool {
	switch t.Kind {
	case abi.List:
		return mayHoldElements(*t.Elem)
	case abi.Map:
		return len(t.Fields) == 0 && t.Elem == nil || t.Elem != nil && mayHoldElements(*t.Elem) ||
			slices.ContainsFunc(t.Fields, func(f abi.Field) bool { return mayHoldElements(f.Type) })
	default:
		return t.Kind == abi.Node || t.Kind == abi.Rel || t.Kind == abi.Path || t.Kind == abi.Any
	}
}

func entryName(query string) string {
	return "query_" + strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, query)
}

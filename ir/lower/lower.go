// Package lower turns a plan into a kernel. Steps that keep a row in registers fuse into pipelines, and each
// pipeline becomes a task. Every meaning of the language is defined here, or in the packages value and function
// below. It is the compiler's own and no API.
package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/plan"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// maxTasks ends a runaway query before its code is complete.
const maxTasks = 400

// Result is a query's kernel, and how to call it.
type Result struct {
	Module     *kernel.Module
	Schedule   task.Schedule
	Tasks      []task.Info
	Descriptor *abi.Descriptor
}

type lowerer struct {
	*value.Env
	plan  *plan.Plan
	arena *device.Arena
	// input stands for the objects that parameters refer to, so that their readers wait until they are copied.
	input task.Var
	// windows holds the bounds of the slices that are evaluated.
	windows   map[*plan.Slice]window
	sets      map[*typed.Set]*keyed
	constants map[*typed.Expr]constant
	batch     *batch
	marks     int
	// light is abi.Descriptor.Light.
	light bool
	// serial numbers hidden variables, from below zero, and routines.
	serial int
}

// Lower generates the kernel of a plan. Its error is a *diag.Diagnostic, unless the compiler is at fault.
func Lower(p *plan.Plan) (*Result, error) {
	return launched(task.New(kernel.NewBuilder(), len(p.Query.Params)), p)
}

// Profiled is Lower for a kernel that logs what each block does, and when.
func Profiled(p *plan.Plan) (*Result, error) {
	g := task.New(kernel.NewBuilder(), len(p.Query.Params))
	g.Profile()
	result, err := launched(g, p)
	if err == nil {
		result.Descriptor.Profiled = true
	}
	return result, err
}

func launched(g *task.Graph, p *plan.Plan) (result *Result, err error) {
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
		Bindings: query.Schema.Named(built.Bindings), Faults: l.Faults(), ControlBytes: built.ControlBytes, Marks: l.marks, Light: l.light,
	}
	for _, column := range query.Columns {
		descriptor.Columns = append(descriptor.Columns, abi.Field{Name: column.Name, Type: column.Expr.Type})
	}
	if l.batch != nil {
		l.batch.describe(descriptor)
	}
	return &Result{built.Module, built.Schedule, built.Tasks, descriptor}, nil
}

// Resident generates the kernel that serves several plans, of which there must be one. Lowering is deterministic,
// so the descriptor that Lower gives for each holds here too.
func Resident(plans []*plan.Plan) (module *kernel.Module, descriptor *abi.Resident, err error) {
	defer diag.Recover(&err)
	var names []string
	mostParams := 0
	for _, p := range plans {
		names, mostParams = append(names, p.Query.Name), max(mostParams, len(p.Query.Params))
	}
	r := task.NewResident(kernel.NewBuilder(), mostParams)
	for _, p := range plans {
		lower(r.NewGraph(len(p.Query.Params)), p)
	}
	if module, descriptor, err = r.Build("resident"); err != nil {
		return nil, nil, err
	}
	module.Comment = residentHeading(plans)
	descriptor.Queries = names
	return module, descriptor, nil
}

// lower appends the tasks of a plan to a graph.
func lower(g *task.Graph, p *plan.Plan) *lowerer {
	l := &lowerer{
		Env: newEnv(g, p), plan: p, arena: device.NewArena(g), input: g.NewVar("input"),
		windows: map[*plan.Slice]window{}, sets: map[*typed.Set]*keyed{}, constants: map[*typed.Expr]constant{},
	}
	defer l.B.Serve(p.Query.Span)()
	l.receiveInput()
	l.evaluateConstants()
	for _, set := range p.Sets {
		l.fill(set)
	}
	start := l.unit()
	if p.Params != nil {
		start = l.startBatch()
	}
	l.output(l.steps(start, p.Steps, plan.VarsOf(p.Columns...)))
	return l
}

func newEnv(g *task.Graph, p *plan.Plan) *value.Env {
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
		return len(t.Fields) == 0 || slices.ContainsFunc(t.Fields, func(f abi.Field) bool { return mayHoldElements(f.Type) })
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

// steps appends steps to a stream. The variables in live are needed after the last.
func (l *lowerer) steps(s stream, steps []plan.Step, live plan.Vars) stream {
	after := make([]plan.Vars, len(steps))
	for i := len(steps) - 1; i >= 0; i-- {
		after[i], live = live, plan.Before(live, steps[i])
	}
	defer l.B.Serve(l.B.Source)()
	for i, step := range steps {
		l.B.Source = step.Source()
		s = l.step(s, step, after[i]).serving(step.Source())
		if l.G.Tasks() > maxTasks {
			panic(diag.Limit(step.Source(), fmt.Sprintf("a query needs more than %d tasks", maxTasks)))
		}
	}
	return s
}

func (l *lowerer) step(s stream, step plan.Step, live plan.Vars) stream {
	if stage := l.inLane(step); stage != nil {
		_, keepsAll := step.(*plan.Let)
		return s.then(step.String(), keepsAll, stage).weighing(step)
	}
	switch step := step.(type) {
	case *plan.Scan:
		if s.isUnit() {
			return l.scanOnce(step)
		}
	case *plan.Read:
		if s.isUnit() {
			return l.readOnce(step)
		}
	case *plan.Algorithm:
		return l.algorithm(s, step, live)
	case *plan.Transform:
		return l.transform(s, step, live)
	case *plan.Walk:
		return l.walk(s, step, live)
	case *plan.Group:
		return l.group(s, step)
	case *plan.Sort:
		return l.sort(s, step, live)
	case *plan.Slice:
		return l.slice(s, step, live)
	case *plan.Optional:
		return l.optional(s, step, live)
	case *plan.Join:
		return l.join(s, step, live)
	case *plan.Union:
		return l.union(s, step, live)
	}
	return l.fanOut(s, step.String(), l.spreadOf(step), live)
}

// hidden returns a variable of lowering's own.
func (l *lowerer) hidden(name string) *typed.Var {
	l.serial++
	return &typed.Var{ID: -l.serial, Name: name}
}

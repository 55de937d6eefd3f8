// Package lower turns a plan into a kernel. Steps that keep a row in registers fuse into pipelines, and each
// pipeline becomes a task. Every meaning of the language is defined here, or in the packages value and function
// below. It is the compiler's own and no API.
package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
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
	plan  *physical.Plan
	arena *device.Arena
	// input stands for the objects that parameters refer to, so that their readers wait until they are copied.
	input task.Var
	// loops lists the open loops over windows, the innermost last. A step that gathers rows closes those from floor on.
	loops []*loop
	floor int
	// bounds holds those of the slices outside any origin, and quotas the counts of the steps that stop within one.
	bounds    map[*logical.Slice]bounds
	quotas    map[*physical.Step]*quota
	sets      map[*typed.Set]*keyed
	joins     map[*logical.Join]spread
	constants map[*typed.Expr]constant
	batch     *batch
	marks     int
	// light is abi.Descriptor.Light.
	light bool
	// serial numbers hidden variables, from below zero, and routines.
	serial int
}

// Lower generates the kernel of a plan. Its error is a *diag.Diagnostic, unless the compiler is at fault.
func Lower(p *physical.Plan) (*Result, error) {
	return launched(task.New(kernel.NewBuilder(), len(p.Query.Params)), p)
}

// Profiled is Lower for a kernel that logs what each block does, and when.
func Profiled(p *physical.Plan) (*Result, error) {
	g := task.New(kernel.NewBuilder(), len(p.Query.Params))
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
		Bindings: query.Schema.Named(built.Bindings), Faults: l.Faults(), ControlBytes: built.ControlBytes, Marks: l.marks, Light: l.light,
	}
	for _, column := range query.Columns {
		descriptor.Columns = append(descriptor.Columns, abi.Field{Name: column.Name, Type: column.Expr.Type})
	}
	for _, site := range built.Sites {
		descriptor.Steps = append(descriptor.Steps, abi.Step{Fault: value.Blame(site.Text, abi.Fault{Message: site.Name}), InWindow: site.InWindow})
	}
	if l.batch != nil {
		l.batch.describe(descriptor)
	}
	return &Result{built.Module, built.Schedule, built.Tasks, descriptor}, nil
}

// Resident generates the kernel that serves several plans, of which there must be one. Lowering is deterministic,
// so the descriptor that Lower gives for each holds here too.
func Resident(plans []*physical.Plan) (module *kernel.Module, descriptor *abi.Resident, err error) {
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
func lower(g *task.Graph, p *physical.Plan) *lowerer {
	l := &lowerer{
		Env: newEnv(g, p), plan: p, arena: device.NewArena(g), input: g.NewVar("input"),
		bounds: map[*logical.Slice]bounds{}, quotas: map[*physical.Step]*quota{}, sets: map[*typed.Set]*keyed{},
		joins: map[*logical.Join]spread{}, constants: map[*typed.Expr]constant{},
	}
	defer l.B.Serve(p.Query.Span)()
	l.blame("the query", p.Query.Span)
	l.receiveInput()
	l.evaluateConstants()
	for _, table := range p.Ahead {
		if table.Set != nil {
			l.fill(table)
		} else {
			l.buildJoin(table.Join)
		}
	}
	start := l.unit()
	if p.Params != nil {
		start = l.startBatch()
	}
	l.output(l.steps(start, p.Main))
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

// steps appends the steps of a branch to a stream.
func (l *lowerer) steps(s stream, branch *physical.Branch) stream {
	defer l.B.Serve(l.B.Source)()
	defer l.blame(l.G.Site.Name, l.G.Site.Text)
	for _, step := range branch.Steps {
		if slice, ok := step.Op.(*logical.Slice); ok && s.origin() == nil {
			l.evaluateBounds(slice)
		}
	}
	for _, step := range branch.Steps {
		l.B.Source = step.Source()
		l.blame(nameOf(step.Op), step.Source())
		s = l.step(s, step).serving(step.Source())
		// A Group without keys makes a row for each of the origin's, even for those that its guard rules out.
		if o := s.origin(); s.rowEach && !s.sparse && o.guard != nil && step != o.total {
			s = s.then("", false, o.admit)
		}
		s.vast, s.until = step.Vast, cmp.Or(s.until, step.Until)
		if l.G.Tasks() > maxTasks {
			panic(diag.Limit(step.Source(), fmt.Sprintf("a query needs more than %d tasks", maxTasks)))
		}
	}
	return s
}

func (l *lowerer) step(s stream, step *physical.Step) stream {
	if stage := l.inLane(step); stage != nil {
		_, keepsAll := step.Op.(*logical.Let)
		return s.then(step.String(), keepsAll, stage).weighing(step)
	}
	switch op := step.Op.(type) {
	case *logical.Scan:
		if s.isUnit() {
			return l.scanOnce(op)
		}
	case *logical.Read:
		if s.isUnit() {
			return l.readOnce(op)
		}
	case *logical.Join:
		if step.Inlined {
			return l.steps(s, step.Bodies[0])
		}
	case *logical.Algorithm:
		return l.algorithm(s, op, step.Live)
	case *logical.Transform:
		return l.transform(s, op, step.Live)
	case *logical.Hash:
		return l.hashLists(s, step, op)
	case *logical.Repeat:
		return l.repeat(l.pruned(s, step), step, op)
	case *logical.Group:
		return l.group(s, step, op)
	case *logical.Sort:
		return l.sort(s, step, op)
	case *logical.Slice:
		return l.slice(s, step, op)
	case *logical.Apply:
		return l.apply(l.pruned(s, step), step, op)
	case *logical.Union:
		return l.union(s, step, op)
	}
	return l.repeatRows(l.pruned(s, step), step.String(), l.spreadOf(step), step.Live)
}

// blame names what the next steps are part of, for the error when memory runs out in one.
func (l *lowerer) blame(name string, text source.Span) {
	l.G.Site = task.Site{Name: name, Text: cmp.Or(text, l.plan.Query.Span), InWindow: inWindow(l.loops)}
}

func nameOf(op logical.Op) string {
	switch op := op.(type) {
	case *logical.Sort:
		return "the sort"
	case *logical.Group:
		return "the grouping"
	case *logical.Slice:
		return "the rows up to the limit"
	case *logical.Repeat:
		return "the search for paths"
	case *logical.Apply:
		return "the subquery"
	case *logical.Join:
		return "the join"
	case *logical.Union:
		return "the union"
	case *logical.Unwind, *logical.Hash:
		return "the list"
	case *logical.Algorithm:
		return "`algo." + string(op.Name) + "`"
	case *logical.Transform:
		return "`" + op.Function.Name + "`"
	}
	return "the match"
}

// hidden returns a variable of lowering's own.
func (l *lowerer) hidden(name string) *typed.Var {
	l.serial++
	return &typed.Var{ID: -l.serial, Name: name}
}

package gfqlc

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/gfqlc/gfqlc/codegen/ptx"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Query is one compiled query. It is safe for concurrent use.
type Query struct {
	checked  *typed.Query
	kernel   *compiled
	callable *runtime.Query
	// These compile their kernels, once.
	batch                   func() (*batch, error)
	profiled, profiledBatch func() (*profiled, error)
	gathering               func() (*Gathering, error)
}

func newQuery(checked *typed.Query, options planning) (*Query, error) {
	kernel, err := compileKernel(checked, options)
	if err != nil {
		return nil, err
	}
	q := &Query{checked: checked, kernel: kernel, callable: newCallable(checked, kernel)}
	q.batch = sync.OnceValues(func() (*batch, error) { return q.compileBatch(options) })
	q.profiled = sync.OnceValues(func() (*profiled, error) { return q.compileProfiled(kernel) })
	q.profiledBatch = sync.OnceValues(q.compileProfiledBatch)
	q.gathering = sync.OnceValues(func() (*Gathering, error) { return newGathering(checked, options) })
	return q, nil
}

func newCallable(checked *typed.Query, kernel *compiled) *runtime.Query {
	descriptor := *kernel.descriptor
	// The runtime's errors name the query, so one without a name goes by its place.
	descriptor.Name = cmp.Or(checked.Name, checked.Span.String())
	file, line := originOf(checked)
	return runtime.NewQueryAt(encode(&descriptor), kernel.ptx, file, line)
}

// Name returns the name in the query's comment, or "" if it has none.
func (q *Query) Name() string { return q.checked.Name }

// PTX returns the query's kernel.
func (q *Query) PTX() string { return ptx.Print(q.kernel.lowered().Module) }

// Runtime returns the query as package runtime takes it, such as for [runtime.ForQueries].
func (q *Query) Runtime() *runtime.Query { return q.callable }

// Param is a parameter of a query.
type Param struct {
	Name string
	// Type is spelled as in source files, such as INT64 or STRING[].
	Type     string
	Nullable bool
}

// Params returns the parameters in order of first use.
func (q *Query) Params() []Param {
	params := make([]Param, len(q.kernel.descriptor.Params))
	for i, field := range q.kernel.descriptor.Params {
		params[i] = Param{Name: field.Name, Type: field.Type.NotNull().String(), Nullable: field.Type.Nullable}
	}
	return params
}

// Call is [runtime.Graph.Call] with the arguments by name. Each parameter needs one; others are ignored.
func (q *Query) Call(ctx context.Context, graph *runtime.Graph, args map[string]runtime.Value) (*runtime.Result, error) {
	values, err := q.positional(args)
	if err != nil {
		return nil, err
	}
	return graph.Call(ctx, q.callable, values...)
}

// Select stands for what a call would return, for [runtime.Change.DeleteSelected].
func (q *Query) Select(args map[string]runtime.Value) (runtime.Selection, error) {
	values, err := q.positional(args)
	return runtime.Selection{Query: q.callable, Args: values}, err
}

func (q *Query) positional(args map[string]runtime.Value) (values []runtime.Value, err error) {
	for _, param := range q.kernel.descriptor.Params {
		value, given := args[param.Name]
		if !given {
			return nil, errNoValue(param.Name)
		}
		values = append(values, value)
	}
	return values, nil
}

func errNoValue(param string) error {
	return fmt.Errorf("%w: parameter `$%s` has no value", runtime.ErrArgument, param)
}

// Warnings is [Program.Warnings] for one query.
func (q *Query) Warnings() error { return q.warnings().Sorted().Err() }

func (q *Query) warnings() diag.List {
	return append(typecheck.Warnings(q.kernel.plan.Query), q.kernel.plan.Warnings()...)
}

// Stage is a form that a query takes on its way to PTX.
type Stage string

// The stages, in order.
const (
	StageTypes  Stage = "types"
	StagePasses Stage = "passes"
	StagePlan   Stage = "plan"
	StageTasks  Stage = "tasks"
	StageKernel Stage = "kernel"
)

// The stage of tasks as a diagram, for Graphviz and for Mermaid.
const (
	StageTasksDot     Stage = "tasks.dot"
	StageTasksMermaid Stage = "tasks.mermaid"
)

// Explain returns a stage as text for people, whose form may change. It returns "" for an unknown stage.
func (q *Query) Explain(stage Stage) string { return q.explain(q.kernel, stage) }

func (q *Query) explain(c *compiled, stage Stage) string {
	switch stage {
	case StageTypes:
		return q.checked.String()
	case StagePasses:
		return c.planning.explainPasses(q.checked)
	case StagePlan:
		return c.plan.String()
	case StageTasks:
		return c.lowered().Schedule.String()
	case StageTasksDot:
		return c.lowered().Schedule.Dot()
	case StageTasksMermaid:
		return c.lowered().Schedule.Mermaid()
	case StageKernel:
		return c.lowered().Module.String()
	default:
		return ""
	}
}

package gfqlc

import (
	"context"
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/codegen/ptx"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime"
)

// batch is how a query runs for many sets of parameters: by a kernel of its own, or else by one call a set.
type batch struct {
	// Either kernel is set, or refusal says why there is none.
	kernel   *compiled
	refusal  *diag.Diagnostic
	callable *runtime.Query
}

func (q *Query) compileBatch(options planning) (*batch, error) {
	if len(q.checked.Params) == 0 {
		return &batch{callable: q.callable, refusal: diag.Unsupported(q.checked.Span, "a batch of a query without parameters")}, nil
	}
	options.batch = true
	kernel, err := compileKernel(q.checked, options)
	if refusal, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return &batch{callable: q.callable, refusal: refusal}, nil
	} else if err != nil {
		return nil, err
	}
	return &batch{kernel: kernel, callable: newCallable(q.checked, kernel)}, nil
}

// CallBatch is [runtime.Graph.CallBatch] with the arguments of each set by name. The first call compiles the
// query's batch kernel; a query that cannot have one is called once a set. A set that lacks a parameter is an error
// of the whole batch.
func (q *Query) CallBatch(ctx context.Context, graph *runtime.Graph, sets []map[string]runtime.Value) (*runtime.BatchResult, error) {
	b, err := q.batch()
	if err != nil {
		return nil, err
	}
	return q.callBatch(ctx, graph, b.callable, sets)
}

// ProfileBatch is [Query.Profile] for [Query.CallBatch]. If the query has no batch kernel, its error is that of [Query.BatchPTX].
func (q *Query) ProfileBatch(ctx context.Context, graph *runtime.Graph, sets []map[string]runtime.Value) (*runtime.BatchResult, *Profile, error) {
	profiled, err := q.profiledBatch()
	if err != nil {
		return nil, nil, err
	}
	result, err := q.callBatch(ctx, graph, profiled.callable, sets)
	if err != nil {
		return nil, nil, err
	}
	return result, newProfile(profiled.tasks, result.Events()), nil
}

func (q *Query) compileProfiledBatch() (*profiled, error) {
	kernel, err := q.batchKernel()
	if err != nil {
		return nil, err
	}
	return q.compileProfiled(kernel)
}

func (q *Query) callBatch(ctx context.Context, graph *runtime.Graph, callable *runtime.Query, sets []map[string]runtime.Value) (*runtime.BatchResult, error) {
	params := q.kernel.descriptor.Params
	for i, set := range sets {
		for _, param := range params {
			if _, given := set[param.Name]; !given {
				return nil, fmt.Errorf("%w in set %d", errNoValue(param.Name), i)
			}
		}
	}
	return graph.CallBatch(ctx, callable, len(sets), func(args []runtime.BatchArg) {
		for i, set := range sets {
			for j := range params {
				args[j].Set(i, set[params[j].Name])
			}
		}
	})
}

// BatchPTX is [Query.PTX] for the batch kernel. If the query cannot have one, the error says why, and matches
// [runtime.ErrUnsupported].
func (q *Query) BatchPTX() (string, error) {
	kernel, err := q.batchKernel()
	if err != nil {
		return "", err
	}
	return ptx.Print(kernel.lowered().Module), nil
}

// ExplainBatch is [Query.Explain] for the batch kernel. Its error is that of [Query.BatchPTX].
func (q *Query) ExplainBatch(stage Stage) (string, error) {
	kernel, err := q.batchKernel()
	if err != nil {
		return "", err
	}
	return q.explain(kernel, stage), nil
}

func (q *Query) batchKernel() (*compiled, error) {
	b, err := q.batch()
	if err != nil {
		return nil, err
	}
	if b.refusal != nil {
		return nil, sourceError{diag.List{b.refusal}}
	}
	return b.kernel, nil
}

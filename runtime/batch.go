package runtime

import (
	"context"
	"errors"
	"math"
	goruntime "runtime"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/output"
)

// CallBatch runs a query once for each of a number of sets of parameters. If q is the query's batch kernel, that
// takes one launch; any other query is called once a set. The caller must close the result.
//
// fill gets a [BatchArg] for each parameter, in the descriptor's order, and must not keep them. It runs again for
// each launch, so it must give the same values each time.
//
// A value that does not suit its parameter, or a [*Fault], fails its set alone. The error of CallBatch itself is
// one that no set is to blame for, such as the context's or a [*MemoryError].
func (g *Graph) CallBatch(ctx context.Context, q *Query, sets int, fill func(args []BatchArg)) (*BatchResult, error) {
	descriptor, err := q.module().Descriptor()
	if err != nil {
		return nil, err
	}
	if sets < 0 || sets > math.MaxInt32 {
		return nil, failure.New(ErrLimit, "a batch cannot have %d sets", sets)
	}
	scratch, ok := batchScratches.Get().(*batchScratch)
	if !ok {
		scratch = new(batchScratch)
	}
	b := &BatchResult{batch: output.NewBatch(sets, &scratch.views), scratch: scratch}
	if descriptor.Batch {
		err = b.launch(ctx, g, q, descriptor, fill)
	} else {
		err = b.callEach(ctx, g, q, descriptor, fill)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// batchScratch is the Go memory that a batch needs only until it is closed.
type batchScratch struct {
	args  []BatchArg
	views output.Scratch
}

var batchScratches sync.Pool

// launch runs a batch kernel.
func (b *BatchResult) launch(ctx context.Context, g *Graph, q *Query, d *abi.Descriptor, fill func([]BatchArg)) (err error) {
	b.owned, err = g.calls.Call(ctx, q.module(), call.OnHost, func(in *call.Input) error {
		b.encode(&encoder{objects: &in.Objects, graph: g.calls.Catalog()}, in.Words, d.Params, fill)
		return nil
	})
	goruntime.KeepAlive(g)
	if err != nil {
		return callError(err)
	}
	return b.batch.Adopt(&b.owned.Table, d, b.owned.Faults, newFault)
}

// callEach runs a batch without a batch kernel.
func (b *BatchResult) callEach(ctx context.Context, g *Graph, q *Query, d *abi.Descriptor, fill func([]BatchArg)) error {
	params, values, rows := len(d.Params), b.values(d.Params, fill), b.batch.Gather(g.calls.Catalog(), d)
	for set := range b.batch.Sets {
		result, err := g.Call(ctx, q, values[set*params:][:params]...)
		switch {
		case err == nil:
			rows.Add(set, result.table)
			result.Close()
		case blamesSet(err):
			b.batch.Fail(set, err)
		default:
			return err
		}
	}
	return nil
}

// blamesSet reports whether a call's error is a fault or a bad parameter, which have the same classes.
func blamesSet(err error) bool {
	for _, class := range faultClasses {
		if errors.Is(err, class) {
			return true
		}
	}
	return false
}

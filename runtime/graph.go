package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	goruntime "runtime"

	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Graph is a graph on a device. It never changes, and any number of goroutines may call queries on it.
type Graph struct {
	calls *call.Graph
}

// newGraph has the graph closed if the program loses it, as an [os.File] is. So methods must keep it alive.
func newGraph(calls *call.Graph) *Graph {
	g := &Graph{calls}
	goruntime.AddCleanup(g, func(lost *call.Graph) { go lost.Close() }, calls) // freeing may wait for kernels
	return g
}

// Call runs a query with one argument for each of its parameters, in the descriptor's order. The caller must
// close the result.
//
// A failure of the query itself is a [*Fault], and a lack of memory a [*MemoryError]. When ctx ends, the kernel
// stops and Call returns the context's error.
func (g *Graph) Call(ctx context.Context, q *Query, args ...Value) (*Result, error) {
	return g.callInto(ctx, q, args, call.OnHost, new(Result)) // inlined, which lets the Result live on the caller's stack
}

func (g *Graph) callInto(ctx context.Context, q *Query, args []Value, placement call.Placement, result *Result) (*Result, error) {
	out, err := g.calls.Call(ctx, q.module(), placement, func(in *call.Input) error {
		if len(args) != len(in.Query.Params) {
			return failure.New(ErrArgument, "query `%s` has %d parameters, and got %d arguments", in.Query.Name, len(in.Query.Params), len(args))
		}
		e := encoder{objects: &in.Objects, graph: g.calls.Catalog()}
		for i, arg := range args {
			param := &in.Query.Params[i]
			payload, tag, err := e.encode(arg, &param.Type, 0)
			if err != nil {
				return fmt.Errorf("parameter `$%s`: %w", param.Name, err)
			}
			in.Words[2*i], in.Words[2*i+1] = payload, uint64(tag)
		}
		return nil
	})
	goruntime.KeepAlive(g)
	if err != nil {
		return nil, callError(err)
	}
	result.table, result.owned = &out.Table, out
	return result, nil
}

// Schema returns the graph's schema, in the form that [NewBuilder] and the compiler's NewCompiler take.
func (g *Graph) Schema() string {
	text, err := json.Marshal(&g.calls.Catalog().Schema.Schema)
	if err != nil {
		panic(err) // it was read from JSON
	}
	return string(text)
}

// Statistics returns the sizes of the graph's tables, the spread of their values and the skew of their degrees, as the
// JSON text that the compiler's Options.Statistics takes. It reads the graph back from the device, one column at a time.
// The same graph always gives the same text.
func (g *Graph) Statistics(ctx context.Context) (string, error) {
	defer goruntime.KeepAlive(g)
	var found statistics.Graph
	err := g.calls.Read(ctx, func(stored *storage.Graph, device storage.Device) (err error) {
		found, err = stored.Statistics(device)
		return err
	})
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(found)
	return string(text), err
}

// Close releases the graph once its running calls have ended; it does not wait for them. Later calls fail with
// [ErrClosed]. Results, and all that was read from them, stay valid.
func (g *Graph) Close() error {
	defer goruntime.KeepAlive(g)
	return g.calls.Close()
}

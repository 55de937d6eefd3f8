package frames

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Text is a query: Cypher or a CHAIN, or a chain as JSON.
type Text struct {
	Source string
	JSON   bool
}

// Args has the values of parameters.
type Args = map[string]runtime.Value

// Statement is a query that is ready for arguments of some types. It is safe for concurrent use.
type Statement struct {
	graph *Graph
	*gfqlc.Statement
}

// Prepare compiles a text, unless one of its shape has been. The args give types to its parameters.
func (g *Graph) Prepare(text Text, args Args) (Statement, error) {
	if g.life.Err() != nil {
		return Statement{}, errClosed
	}
	return g.statement(g.compiler.Prepare(text.source(), args))
}

func (t Text) source() gfqlc.Source {
	if t.JSON {
		return gfqlc.Source{Name: "chain.json", Text: t.Source}
	}
	return gfqlc.Source{Name: "query", Text: t.Source}
}

func (g *Graph) statement(prepared *gfqlc.Statement, err error) (Statement, error) {
	s := Statement{g, prepared}
	if err == nil && g.model.DropIn {
		err = s.checkDropIn()
	}
	return s, err
}

// history holds some kernels whose last call was brief. It may forget any.
type history [61]atomic.Pointer[runtime.Query]

// briefCall is far longer than it takes to hand a call to another thread.
const briefCall = 10 * time.Millisecond

// epoch lets a call read only the monotonic clock.
var epoch = time.Now()

func (s Statement) remembered() *atomic.Pointer[runtime.Query] {
	return &s.graph.history[uintptr(unsafe.Pointer(s.Runtime()))%uintptr(len(s.graph.history))]
}

// WasBrief reports whether the kernel's last call on this graph took no more than milliseconds.
func (s Statement) WasBrief() bool { return s.remembered().Load() == s.Runtime() }

// Run calls the kernel. The caller must close the result.
func (s Statement) Run(ctx context.Context, args Args) (result *runtime.Result, err error) {
	start := time.Since(epoch)
	err = s.graph.use(ctx, s.Descriptor(), func(g *runtime.Graph) error {
		result, err = s.Call(ctx, g, args)
		return err
	})
	if brief := time.Since(epoch)-start < briefCall; brief && !s.WasBrief() {
		s.remembered().Store(s.Runtime())
	} else if !brief {
		s.remembered().Store(nil)
	}
	return result, err
}

// Profile is Run with a kernel that logs its tasks.
func (s Statement) Profile(ctx context.Context, args Args) (result *runtime.Result, profile *gfqlc.Profile, err error) {
	query, err := s.Query()
	if err != nil {
		return nil, nil, err
	}
	err = s.graph.use(ctx, s.Descriptor(), func(g *runtime.Graph) error {
		result, profile, err = query.Profile(ctx, g, args)
		return err
	})
	return result, profile, err
}

// RunOnDevice leaves the result in device memory. The caller must close it.
func (s Statement) RunOnDevice(ctx context.Context, args Args) (result *runtime.DeviceResult, err error) {
	for _, column := range s.Descriptor().Columns {
		if kind := column.Type.Kind; isMarked(column.Name) || !kind.IsNumber() && kind != abi.Bool {
			return nil, fmt.Errorf("%w: only columns of numbers and booleans can stay on the device; return properties, or `id(n)` for a node's row", runtime.ErrUnsupported)
		}
	}
	err = s.graph.use(ctx, s.Descriptor(), func(g *runtime.Graph) error {
		result, err = s.CallOnDevice(ctx, g, args)
		return err
	})
	return result, err
}

// Explain returns a stage of the compiler as text. The stage ptx is the last.
func (s Statement) Explain(stage string) (string, error) {
	if stage == "gather" && s.graph.model.Partitioned {
		return s.ExplainGathering()
	}
	query, err := s.Query()
	if err != nil {
		return "", err
	}
	if stage == "ptx" {
		return query.PTX(), nil
	}
	if text := query.Explain(gfqlc.Stage(stage)); text != "" {
		return text, nil
	}
	return "", fmt.Errorf("%w: there is no stage `%s`; there are types, passes, plan, tasks, tasks.dot, tasks.mermaid, kernel and ptx", runtime.ErrArgument, stage)
}

// Batch runs a query for each row of a frame whose columns are its parameters, in one launch where it can.
func (g *Graph) Batch(ctx context.Context, text Text, sets Frame) (*Answer, error) {
	if err := sets.check("sets of parameters"); err != nil {
		return nil, err
	}
	if sets.onDevice() {
		return nil, fmt.Errorf("%w: sets of parameters must be on the host", runtime.ErrUnsupported)
	}
	columns := map[string]gfqlc.BatchColumn{}
	for i := range sets {
		column, err := sets[i].forBatch()
		if err != nil {
			return nil, err
		}
		columns[sets[i].Field.Name] = column
	}
	s, err := g.statement(g.compiler.PrepareColumns(text.source(), columns))
	if err != nil {
		return nil, err
	}
	if isSubgraph(s.Descriptor()) {
		return nil, fmt.Errorf("%w: a batch of subgraphs; end the chain with `rows`", runtime.ErrUnsupported)
	}
	query, err := s.Query()
	if err != nil {
		return nil, err
	}
	var batch *runtime.BatchResult
	if err := g.use(ctx, s.Descriptor(), func(g *runtime.Graph) (err error) {
		batch, err = query.CallColumns(ctx, g, sets.Len(), columns)
		return err
	}); err != nil {
		return nil, err
	}
	defer batch.Close()
	return s.batchAnswer(batch)
}

package gfqlc

import (
	"context"

	"github.com/gfqlc/gfqlc/internal/valuetype"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// FrameModel has queries checked as on data frames. Like all in this file, it serves the C library, and its form may change.
type FrameModel = typecheck.Frames

// Descriptor describes the statement's kernel. The caller must not change it.
func (s *Statement) Descriptor() *abi.Descriptor { return s.kernel.query.kernel.descriptor }

// Absent lists the names that a [FrameModel] has read as null.
func (s *Statement) Absent() []string { return s.kernel.query.checked.Absent }

// Lineages says where each column of the result comes from, if the graph is of frames.
func (s *Statement) Lineages() []typed.Lineage { return s.kernel.query.checked.Lineages }

// Ordered lists the columns of frames that the statement reads to sort or to compare by order.
func (s *Statement) Ordered() []typed.FrameColumn { return s.kernel.query.checked.Ordered }

// PrepareColumns is [Compiler.Prepare] for [Query.CallColumns]. Each parameter gets a type that holds all its values.
func (c *Compiler) PrepareColumns(source Source, columns map[string][]runtime.Value) (*Statement, error) {
	types := map[string]abi.Type{}
	for name, values := range columns {
		if len(values) > 0 {
			types[name] = valuetype.OfAll(values)
		}
	}
	return c.prepare(source, types)
}

// CallColumns is [Query.CallBatch] with a value for each set under each parameter's name.
func (q *Query) CallColumns(ctx context.Context, graph *runtime.Graph, sets int, columns map[string][]runtime.Value) (*runtime.BatchResult, error) {
	b, err := q.batch()
	if err != nil {
		return nil, err
	}
	params := q.kernel.descriptor.Params
	for _, param := range params {
		if len(columns[param.Name]) != sets {
			return nil, errNoValue(param.Name)
		}
	}
	return graph.CallBatch(ctx, b.callable, sets, func(args []runtime.BatchArg) {
		for i := range params {
			for set, value := range columns[params[i].Name] {
				args[i].Set(set, value)
			}
		}
	})
}

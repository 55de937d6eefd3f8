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

// BatchColumn has a parameter's value in each set, in one of two forms. Ints spares keys the making of a Value each.
type BatchColumn struct {
	Ints   []int64
	Values []runtime.Value
}

// PrepareColumns is [Compiler.Prepare] for [Query.CallColumns]. Each parameter gets a type that holds all its values.
func (c *Compiler) PrepareColumns(source Source, columns map[string]BatchColumn) (*Statement, error) {
	types := map[string]abi.Type{}
	for name, column := range columns {
		if len(column.Ints) > 0 {
			types[name] = abi.Of(abi.Int64)
		} else if len(column.Values) > 0 {
			types[name] = valuetype.OfAll(column.Values)
		}
	}
	return c.prepare(source, types)
}

// CallColumns is [Query.CallBatch] with a value for each set under each parameter's name.
func (q *Query) CallColumns(ctx context.Context, graph *runtime.Graph, sets int, columns map[string]BatchColumn) (*runtime.BatchResult, error) {
	b, err := q.batch()
	if err != nil {
		return nil, err
	}
	params := q.kernel.descriptor.Params
	for _, param := range params {
		if column := columns[param.Name]; len(column.Ints)+len(column.Values) != sets {
			return nil, errNoValue(param.Name)
		}
	}
	return graph.CallBatch(ctx, b.callable, sets, func(args []runtime.BatchArg) {
		for i := range params {
			arg, column := &args[i], columns[params[i].Name]
			for set, value := range column.Ints {
				arg.Set(set, runtime.IntValue(value))
			}
			for set, value := range column.Values {
				arg.Set(set, value)
			}
		}
	})
}

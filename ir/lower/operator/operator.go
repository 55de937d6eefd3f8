// Package operator generates the steps that need more than one row at a time: grouping, sorting, slicing, the tables of joins
// and sets, subqueries, unions, column functions and the query's result. It is the compiler's own and no API.
//
// As a rule, an operator ends its input's stream in a sink that fills some state, such as a hash table, and returns a new
// stream that reads the state.
package operator

import (
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
)

// Lowerer has a method for each operator. Most take the stream of the operator's input, and return that of its output.
type Lowerer struct {
	*expr.Evaluator
	// steps appends the steps of a nested branch to a stream.
	steps func(pipeline.Stream, *physical.Branch) pipeline.Stream
}

// New returns a Lowerer that leaves the branches inside an operator to steps.
func New(e *expr.Evaluator, steps func(pipeline.Stream, *physical.Branch) pipeline.Stream) *Lowerer {
	return &Lowerer{e, steps}
}

// Package expr generates what one lane does with its own row, without waiting for another. It is the compiler's own and no API.
//
// [Evaluator.Eval] generates an expression. [Evaluator.InLane] gives the stage for a step that keeps or drops a row, such as a
// filter, and [Evaluator.SpreadOf] the spread for one that repeats it, such as a scan or a hop. Those steps are here because an
// expression can hold a small subquery, which its lane runs as nested loops.
package expr

import (
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Evaluator adds expressions, and the steps that a lane can do alone, to a pipeline.Builder.
type Evaluator struct {
	*pipeline.Builder
	// Sets, Joins and Ranked hold the tables that earlier tasks have filled. Package operator adds to them.
	Sets   map[*typed.Set]*pipeline.Keyed
	Joins  map[*logical.Join]pipeline.Spread
	Ranked map[string]*Ranked
	// Settlers holds what appends the Settle of a ticket. Package search adds to it.
	Settlers  map[*typed.Var]func(pipeline.Stream) pipeline.Stream
	constants map[*typed.Expr]constant
}

// New returns an Evaluator that has no tables yet.
func New(b *pipeline.Builder) *Evaluator {
	return &Evaluator{
		Builder: b, Sets: map[*typed.Set]*pipeline.Keyed{}, Joins: map[*logical.Join]pipeline.Spread{}, Ranked: map[string]*Ranked{},
		Settlers: map[*typed.Var]func(pipeline.Stream) pipeline.Stream{}, constants: map[*typed.Expr]constant{},
	}
}

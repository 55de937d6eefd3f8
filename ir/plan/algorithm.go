package plan

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Algorithm is typed.Algorithm with planned expressions. At most one row arrives, unless it is ShortestDistance.
type Algorithm struct {
	typed.Algorithm
	// Arms holds the relationships that it sees, forward, or both ways if it is Undirected.
	Arms Arms
}

func (s *Algorithm) parts() parts {
	return parts{exprs: s.Arguments(), inner: s.ElementExprs(), defines: list(s.EachNode, s.EachRel, s.Node, s.Value, s.Parent)}
}

func (s *Algorithm) String() string {
	return fmt.Sprintf("%s over ()%s()%s%s%s", s.Name, s.Arms.pattern(nil, ""), optional(" where ", list(s.NodeCond, s.RelCond)),
		optional(" weighing ", list(s.Weight)), optional(" as ", list(s.Node, s.Value, s.Parent)))
}

// algorithm runs one that does not depend on the row only once, beside the steps so far.
func (s *sequence) algorithm(c *typed.Algorithm) {
	step := &Algorithm{Algorithm: *c}
	for _, e := range append(step.Arguments(), step.ElementExprs()...) {
		*e = s.expr(*e)
	}
	direction := typed.Rightward
	if c.Undirected {
		direction = typed.Either
	}
	step.Arms = armsOf(s.Query.Schema, c.RelTables, direction).between(c.NodeTables, c.NodeTables)
	if len(Before(nil, step).Without(varsAt(step.Arguments()).Sorted()...)) > 0 {
		panic(diag.Unsupported(c.Span, "a batch whose parameters choose the graph of an algorithm"))
	}
	switch {
	case len(varsAt(step.Arguments())) == 0 && (len(s.steps) > 0 || s.nested):
		s.add(&Join{At: c.At, Build: []Step{step}})
	case s.single || c.Name == typed.ShortestDistance:
		s.add(step)
	default:
		panic(diag.Unsupported(c.Span, "options of `algo."+string(c.Name)+"` that differ from row to row").
			WithHelp("make one row first, as in `WITH collect(n) AS sources`"))
	}
	s.multiply(false)
}

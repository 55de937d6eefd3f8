package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// refuseBuried reports the variables at the end of a GRAPH block that may hold elements where members does not look:
// inside ANY, a map, or a list of lists or paths.
func (c *checker) refuseBuried(at source.Span, steps []typed.Clause) {
	b := &burial{checker: c, aggregated: map[*typed.Var]*typed.Expr{}, known: map[*typed.Var]bool{}}
	for _, step := range steps {
		if group, ok := step.(*typed.Group); ok {
			for _, a := range group.Aggregates {
				b.aggregated[a.Var] = a.Arg
			}
		}
	}
	for _, name := range c.scope.names() {
		v := c.scope[name]
		plain := isElement(v.Type) || v.Type.Kind == abi.Path || v.Type.Kind == abi.List && isElement(*v.Type.Elem)
		if !plain && b.mayHold(typed.Use(at, v)) {
			c.report(diag.Unsupported(at, "the members of a subgraph inside a value such as `"+name+"`").
				WithHelp("give nodes, relationships and paths variables of their own, with `UNWIND` or `WITH`, or leave `%s` out", name))
		}
	}
}

func isElement(t abi.Type) bool { return t.Kind == abi.Node || t.Kind == abi.Rel }

// A burial traces values whose types do not tell whether they hold elements.
type burial struct {
	*checker
	// aggregated has the argument of each aggregate, and known what mayHold has found for a variable.
	aggregated map[*typed.Var]*typed.Expr
	known      map[*typed.Var]bool
}

func (b *burial) mayHold(e *typed.Expr) bool {
	if e == nil {
		return false
	}
	t := e.Type
	for t.Kind == abi.List {
		t = *t.Elem
	}
	switch {
	case isElement(t), t.Kind == abi.Path:
		return true
	case t.Kind != abi.Any && t.Kind != abi.Map:
		return false
	case e.Op == typed.OpVar:
		if _, traced := b.known[e.Var]; !traced {
			b.known[e.Var] = b.mayHold(b.facts[e.Var].source) || b.mayHold(b.aggregated[e.Var])
		}
		return b.known[e.Var]
	case e.Op == typed.OpProperty || e.Op == typed.OpCall && e.Text != "+":
		if isElement(e.Args[0].Type) { // these read what is stored
			return false
		}
	case e.Op == typed.OpComprehension, e.Op == typed.OpLet:
		return b.mayHold(e.Args[len(e.Args)-1])
	case e.Op == typed.OpSetValue:
		return false
	}
	return slices.ContainsFunc(e.Args, b.mayHold)
}

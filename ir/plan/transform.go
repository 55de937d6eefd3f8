package plan

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Transform adds a variable to all rows at once, by a user's column function.
type Transform struct {
	typed.At
	Function *typed.Function
	Args     []*typed.Expr
	Var      *typed.Var
}

func (s *Transform) parts() parts { return parts{exprs: pointers(s.Args), defines: list(s.Var)} }

func (s *Transform) String() string {
	return fmt.Sprintf("transform %s = %s(%s) over all rows", s.Var, s.Function.Name, optional("", s.Args))
}

func isTransform(e *typed.Expr) bool { return e.Op == typed.OpExtern && e.Function.Column }

// hoistTransform is hoistFrom for a call of a column function.
func (p *planner) hoistTransform(e *typed.Expr, own Vars, steps *[]Step) *typed.Expr {
	if own.hasAny(e.FreeVars()...) {
		panic(diag.Unsupported(e.Span, "a column function of the variable of a comprehension or a range"))
	}
	if p.options.Batch {
		panic(diag.Unsupported(e.Span, "a batch of a query with a column function"))
	}
	step := &Transform{At: typed.At{Span: e.Span}, Function: e.Function, Var: p.newVar(e.Function.Name, e.Type)}
	for _, arg := range e.Args {
		step.Args = append(step.Args, p.hoistFrom(arg, own, steps))
	}
	*steps = append(*steps, step)
	return ref(step.Var)
}

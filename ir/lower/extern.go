package lower

import (
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/plan"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func (l *lowerer) extern(e *typed.Expr, _ []value.Value) value.Value {
	panic(diag.Unsupported(e.Span, "functions in PTX"))
}

func (l *lowerer) transform(_ stream, step *plan.Transform, _ plan.Vars) stream {
	panic(diag.Unsupported(step.Span, "functions in PTX"))
}

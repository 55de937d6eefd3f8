package lower

import (
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/plan"
)

func (l *lowerer) algorithm(_ stream, step *plan.Algorithm, _ plan.Vars) stream {
	panic(diag.Unsupported(step.Span, "graph algorithms"))
}

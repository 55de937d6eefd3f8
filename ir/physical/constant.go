package physical

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// maxConstants keeps them a small part of the frame.
const maxConstants = 32

// noteConstants adds those arguments of a row's expression that are the same for every row, and cost enough to be evaluated
// only once: a date that is parsed, say, or a list that is built.
func (p *planner) noteConstants(e *typed.Expr) {
	for i, arg := range e.Args {
		unrolled := e.Op == typed.OpIn && i == 1 && arg.Op == typed.OpList && len(arg.Args) <= logical.MaxUnrolledIn
		if len(p.Constants) < maxConstants && !unrolled && isCostly(arg) && logical.IsConstant(arg) && usesRow(e) && !slices.Contains(p.Constants, arg) {
			p.Constants = append(p.Constants, arg)
		}
	}
}

func usesRow(e *typed.Expr) bool { return len(logical.Free(e)) > 0 }

// isCostly reports whether e makes or reads an object. A range is better counted off than built.
func isCostly(e *typed.Expr) bool {
	return !logical.IsCheap(e) && !logical.IsCall(e, "range_int") &&
		logical.Contains(e, func(e *typed.Expr) bool { return e.Type.Kind.Wide() >= abi.String })
}

package plan

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// MaxUnrolledIn is the longest written list that IN tests item by item, without building it.
const MaxUnrolledIn = 16

// Constants lists the parts of rows' expressions that are the same for every row, and cost enough to be evaluated
// only once: a date that is parsed, say, or a list that is built.
func (p *Plan) Constants() []*typed.Expr {
	var constants []*typed.Expr
	if p.options.NoRewrites {
		return nil
	}
	p.visitAll(visitor{Plan: p, onExpr: func(e *typed.Expr) {
		for i, arg := range e.Args {
			unrolled := e.Op == typed.OpIn && i == 1 && arg.Op == typed.OpList && len(arg.Args) <= MaxUnrolledIn
			if !unrolled && isCostly(arg) && p.isConstant(arg) && len(e.FreeVars()) > 0 && !slices.Contains(constants, arg) {
				constants = append(constants, arg)
			}
		}
	}})
	return constants[:min(len(constants), maxConstants)]
}

// maxConstants keeps them a small part of the frame.
const maxConstants = 32

func (p *Plan) isConstant(e *typed.Expr) bool {
	return len(e.FreeVars()) == 0 && !p.IsRandom(e) &&
		!contains(e, func(e *typed.Expr) bool { return isSubquery(e) || e.Set != nil || e.Function != nil })
}

// isCostly reports whether e makes or reads an object. A range is better counted off than built.
func isCostly(e *typed.Expr) bool {
	return !isCheap(e) && !IsCall(e, "range_int") && contains(e, func(e *typed.Expr) bool { return e.Type.Kind.Wide() >= abi.String })
}

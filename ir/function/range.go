package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// RangeLength returns the length of the list that range gives, so that a loop over it can do without the list.
func RangeLength(e *value.Env, from, through, step kernel.I64) kernel.U32 {
	b := e.B
	e.FailIf(step.Is(0), abi.FaultArgument, "the step of a range is 0")
	down := step.Below(0)
	low, high := kernel.Select(down, through, from), kernel.Select(down, from, through)
	steps, empty := high.Sub(low).U64().Div(kernel.Select(down, step.Neg(), step).U64()), low.Gt(high)
	e.FailIf(empty.Not().And(steps.Above(value.MaxLength-1)), abi.FaultLimit, "a list is too long")
	return kernel.Select(empty, b.U32(0), steps.U32().Plus(1))
}

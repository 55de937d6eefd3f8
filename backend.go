package gfqlc

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/codegen/ptx"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/lower"
	"github.com/gfqlc/gfqlc/ir/plan"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// compiled is one query at every stage after checking.
type compiled struct {
	descriptor *abi.Descriptor
	ptx        string
	plan       *plan.Plan
	tasks      task.Schedule
	kernel     fmt.Stringer
}

// compileKernel takes a checked query to PTX.
func compileKernel(q *typed.Query, options plan.Options) (*compiled, error) {
	planned, err := plan.Build(q, options)
	if err != nil {
		return nil, err
	}
	lowered, err := lower.Lower(planned)
	if refusal, ok := errors.AsType[*diag.Diagnostic](err); ok {
		refusal.Span = cmp.Or(refusal.Span, q.Span) // the size of a kernel has no place of its own
	}
	if err != nil {
		return nil, err
	}
	return &compiled{lowered.Descriptor, ptx.Print(lowered.Module), planned, lowered.Schedule, lowered.Module}, nil
}

func isLimit(d *diag.Diagnostic) bool { return d.Code == diag.LimitExceeded }

package gfqlc

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/codegen/ptx"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/lower"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// compiled is a query's plan and its kernel. The stages between take more memory than all the rest, and are not kept.
type compiled struct {
	// descriptor and ptx count lines from the start of the query.
	descriptor *abi.Descriptor
	ptx        string
	planning   planning
	plan       *physical.Plan
}

// lowered makes those stages again, for a reader.
func (c *compiled) lowered() *lower.Result {
	lowered, err := lower.Lower(c.plan)
	if err != nil {
		panic(fmt.Errorf("lowering a plan a second time: %w", err))
	}
	return lowered
}

// compileKernel takes a checked query to PTX.
func compileKernel(q *typed.Query, how planning) (*compiled, error) {
	optimized, err := how.optimize(q, nil)
	if err != nil {
		return nil, err
	}
	planned := physical.Build(optimized)
	lowered, err := lower.Lower(planned)
	if refusal, ok := errors.AsType[*diag.Diagnostic](err); ok {
		refusal.Span = cmp.Or(refusal.Span, q.Span) // the size of a kernel has no place of its own
	}
	if err != nil {
		return nil, err
	}
	return newCompiled(q, how, planned, lowered), nil
}

func newCompiled(q *typed.Query, how planning, planned *physical.Plan, lowered *lower.Result) *compiled {
	file, first := originOf(q)
	relate := func(f *abi.Fault) {
		if f.File == file && f.Line >= first {
			f.File, f.Line = "", f.Line-first+1
		}
	}
	for i := range lowered.Descriptor.Faults {
		relate(&lowered.Descriptor.Faults[i])
	}
	for i := range lowered.Descriptor.Steps {
		relate(&lowered.Descriptor.Steps[i].Fault)
	}
	text := ptx.PrintRelative(lowered.Module, ptx.Query{Name: q.Name, Text: q.Span})
	return &compiled{lowered.Descriptor, text, how, planned}
}

func originOf(q *typed.Query) (file string, line int) {
	line, _ = q.Span.Position()
	return q.Span.File.Name, line
}

func isLimit(d *diag.Diagnostic) bool { return d.Code == diag.LimitExceeded }

package value

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

type routine struct {
	faults             []abi.Fault
	canFail, allocates bool
}

// Routine calls the function of this name, which body generates on first use, so that a kernel holds it once.
//
// While body runs, the Go variables behind args stand for the parameters, and those behind results for variables
// that start as zero. It may leave early through done, and may fail: the fault then blames the place of the call.
// It must use no other value from outside, and the name must settle all else that it depends on. A routine cannot
// call itself.
func (e *Env) Routine(name string, args, results kernel.Refs, body func(done *kernel.Label)) {
	b := e.B
	values := args.Values()
	f := b.Define(name, args, func() { e.routines[name] = e.defineRoutine(results, body) })
	r := e.routines[name]
	if r.allocates {
		e.Allocations++
	}
	if !r.canFail {
		b.Call(f, results, values...)
		return
	}
	var code kernel.U32
	b.Call(f, append(slices.Clone(results), &code), values...)
	b.If(code.IsNot(abi.CodeDone), func() {
		if len(r.faults) > 0 {
			code = kernel.Select(code.Below(abi.FirstFault), code, code.Plus(uint32(e.register(r.faults))))
		}
		e.Raise(code)
	})
}

func (e *Env) defineRoutine(results kernel.Refs, body func(done *kernel.Label)) *routine {
	b, r := e.B, &routine{}
	for _, ref := range results {
		b.Declare(ref)
	}
	returned := results.Values()
	outer, before, allocations := e.try, e.raised, e.Allocations
	inner := &tryBlock{code: b.U32(abi.CodeDone).Var(), faults: &r.faults, inRoutine: true, ticks: b.U32(0).Var()}
	b.Block("done", func(done *kernel.Label) {
		inner.exit, e.try = done, inner
		body(done)
	})
	r.canFail, r.allocates = e.raised > before, e.Allocations > allocations
	e.try, e.raised = outer, before
	if r.canFail {
		returned = append(returned, inner.code)
	}
	b.Return(returned...)
	return r
}

package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/plan"
	"github.com/gfqlc/gfqlc/ir/value"
)

// optional stores the rows, runs the body from their numbers, and marks those that it finds something for. The
// result is the body's rows, followed by the rows without a mark.
func (l *lowerer) optional(s stream, step *plan.Optional, live plan.Vars) stream {
	b := l.B
	inputs := l.store(s, plan.Before(live, step), storing{
		why: "that the optional part starts from", header: 4, start: func(mark kernel.Ptr) { mark.Store(b.U32(0)) },
	})
	source := l.hidden("origin")
	body := s.from("start the optional part", inputs.Count.Get, func(r *row, item kernel.U32) { r.setNumber(source, item) })
	body.origins = append(slices.Clip(s.origins), origin{source, inputs})
	outputs, needs := plan.Vars{}, plan.Vars{}
	for _, output := range step.Outputs {
		outputs, needs = outputs.With(output.Var), needs.With(output.Expr.FreeVars()...)
	}
	body = l.steps(body, step.Body, needs).then("mark the origin", true, func(r *row) {
		for _, output := range step.Outputs {
			r.set(output.Var, l.eval(r, output.Expr))
		}
		inputs.Change(r.number(source)).Relaxed().Store(b.U32(1))
	})
	matches := l.store(body, outputs, storing{why: "of the optional part"})

	size := func() kernel.U64 { return matches.Count.Get().Add(inputs.Count.Get()) }
	both := s.from("read the optional part's rows, and those that had none", size, func(r *row, item kernel.U32) {
		declarations, number := b.Reserve(), item.Sub(matches.Count.U32()).Var()
		b.IfElse(item.Lt(matches.Count.U32()), func() {
			matches.load(r, item)
			number.Set(r.number(source))
			for _, output := range step.Outputs {
				v := r.get(output.Var)
				v.Type = v.Type.OrNull()
				r.set(output.Var, l.Carry(v, declarations))
			}
		}, func() { r.drop.BreakIf(inputs.At(number).U32().IsNot(0)) })
		delete(r.values, source)
		inputs.load(r, number)
	})
	both.sparse = true
	return both
}

// union stores each branch apart, so that they can run at once, and reads them one after another.
func (l *lowerer) union(start stream, step *plan.Union, live plan.Vars) stream {
	var parts []*stored
	for _, branch := range step.Branches {
		s := l.steps(start, branch.Steps, plan.VarsOf(branch.Values...)).then("", true, func(r *row) {
			for i, v := range l.evalAll(r, branch.Values) {
				v = l.As(v, step.Vars[i].Type)
				v.Interned = false // all branches must store alike
				r.set(step.Vars[i], v)
			}
		})
		parts = append(parts, l.store(s, live, storing{why: "of a branch"}))
	}
	size := func() kernel.U64 {
		total := l.B.U64(0)
		for _, part := range parts {
			total = total.Add(part.Count.Get())
		}
		l.arena.CheckCount(total)
		return total
	}
	return start.from(step.String(), size, func(r *row, item kernel.U32) {
		address, left := l.B.U64(0).Var(), item.Var()
		l.B.Block("branch_found", func(found *kernel.Label) {
			for _, part := range parts {
				address.Set(part.At(left).Addr())
				found.BreakIf(left.Lt(part.Count.U32()))
				left.Set(left.Sub(part.Count.U32()))
			}
		})
		parts[0].read(r, value.At(address))
	})
}

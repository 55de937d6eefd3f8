package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
)

// apply stores a window of the rows as an origin, and runs the body from their numbers.
func (l *lowerer) apply(s stream, step *physical.Step, op *logical.Apply) stream {
	how := storing{why: "that the nested part starts from", costly: true}
	if op.Kind == logical.Optional {
		how.header, how.start = 4, func(mark kernel.Ptr) { mark.Store(l.B.U32(0)) }
	}
	store := l.storeWindow
	if physical.NeedsAllRows(op) {
		store = l.store
	}
	inputs := origin{variable: l.hidden("origin"), rows: store(s, step.Before, how), guard: op.Guard}
	if steps := step.Bodies[0].Steps; op.Kind == logical.Scalar {
		inputs.total = steps[len(steps)-1]
	}
	body := s.from("start the nested part", inputs.rows.Count.Get, func(r *row, item kernel.U32) { r.setNumber(inputs.variable, item) })
	body.origins, body.rowEach = append(slices.Clip(s.origins), inputs), true
	if op.Guard != nil {
		body = body.then("", false, inputs.admit)
	}

	defer func(floor int) { l.floor = floor }(l.floor)
	l.floor = len(l.loops)
	l.openQuotas(body, step.Bodies[0])
	body = l.steps(body, step.Bodies[0])
	if op.Kind == logical.Optional {
		return l.optional(s, body, op, inputs)
	}
	// The body's rows are now one for each of the origin's, in their order.
	groups := body.at
	body.origins, body.rowEach = s.origins, false
	body.at = func(r *row, item kernel.U32) {
		groups(r, item)
		inputs.rows.load(r, item)
	}
	return body.then("", true, func(r *row) { r.setAll(op.Vars, l.evalAll(r, op.Body.Values)) })
}

// admit drops a row that the origin's guard rules out.
func (o origin) admit(r *row) {
	if o.guard != nil {
		r.drop.BreakUnless(r.get(o.guard).IsTrue())
	}
}

// optional marks the rows that the body finds something for. Its result is the body's rows and, with their last window,
// the rows without a mark.
func (l *lowerer) optional(s, body stream, op *logical.Apply, inputs origin) stream {
	b, rows := l.B, inputs.rows
	matches := l.storeWindow(body.then("mark the origin", true, func(r *row) {
		r.setAll(op.Vars, l.evalAll(r, op.Body.Values))
		rows.Change(r.number(inputs.variable)).Relaxed().Store(b.U32(1))
	}), logical.VarsOf(op.Vars...), storing{why: "of the optional part"})

	size := l.G.NewVar("optional rows")
	l.G.Do("count the optional part's rows", func() {
		size.Set(matches.Count.Get().Add(kernel.Select(l.isLast(l.loops[l.floor:]), rows.Count.Get(), b.U64(0))))
	})
	both := s.from("read the optional part's rows, and those that had none", size.Get, func(r *row, item kernel.U32) {
		declarations, number := b.Reserve(), item.Sub(matches.Count.U32()).Var()
		b.IfElse(item.Lt(matches.Count.U32()), func() {
			matches.load(r, item)
			number.Set(r.number(inputs.variable))
			for _, output := range op.Vars {
				v := r.get(output)
				v.Type = v.Type.OrNull()
				r.set(output, l.Carry(v, declarations))
			}
		}, func() { r.drop.BreakIf(rows.At(number).U32().IsNot(0)) })
		delete(r.values, inputs.variable)
		rows.load(r, number)
	})
	both.sparse = true
	return both
}

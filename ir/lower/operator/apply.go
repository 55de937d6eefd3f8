package operator

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
)

// Apply stores a window of the rows as an origin, and runs the body from their numbers.
func (l *Lowerer) Apply(s pipeline.Stream, step *physical.Step, op *logical.Apply) pipeline.Stream {
	how := pipeline.Storing{Why: "that the nested part starts from", Costly: true}
	if op.Kind == logical.Optional {
		how.Header, how.Start = 4, func(mark kernel.Ptr) { mark.Store(l.B.U32(0)) }
	}
	store := l.StoreWindow
	if physical.NeedsAllRows(op) {
		store = l.Store
	}
	inputs := pipeline.Origin{Variable: l.Hidden("origin"), Rows: store(s, step.Before, how), Guard: op.Guard}
	if steps := step.Bodies[0].Steps; op.Kind == logical.Scalar {
		inputs.Total = steps[len(steps)-1]
	}
	body := s.From("start the nested part", inputs.Rows.Count.Get, func(r *pipeline.Row, item kernel.U32) { r.SetNumber(inputs.Variable, item) })
	body.Origins, body.RowEach = append(slices.Clip(s.Origins), inputs), true
	if op.Guard != nil {
		body = body.Then("", false, inputs.Admit)
	}

	defer func(floor int) { l.Floor = floor }(l.Floor)
	l.Floor = len(l.Loops)
	l.OpenQuotas(body, step.Bodies[0])
	body = l.steps(body, step.Bodies[0])
	if op.Kind == logical.Optional {
		return l.optional(s, body, op, inputs)
	}
	if op.Kind == logical.Inner {
		return l.inner(s, body, op, inputs)
	}
	// The body's rows are now one for each of the origin's, in their order.
	groups := body.At
	body.Origins, body.RowEach = s.Origins, false
	body.At = func(r *pipeline.Row, item kernel.U32) {
		groups(r, item)
		inputs.Rows.Load(r, item)
	}
	return body.Then("", true, func(r *pipeline.Row) { r.SetAll(op.Vars, l.EvalAll(r, op.Body.Values)) })
}

// inner gives each of the body's rows the variables of the row that it was made of.
func (l *Lowerer) inner(s, body pipeline.Stream, op *logical.Apply, inputs pipeline.Origin) pipeline.Stream {
	made := l.StoreWindow(body.Then("", true, func(r *pipeline.Row) { r.SetAll(op.Vars, l.EvalAll(r, op.Body.Values)) }),
		logical.VarsOf(op.Vars...), pipeline.Storing{Why: "of the nested part"})
	return s.From("read the nested part's rows", made.Count.Get, func(r *pipeline.Row, item kernel.U32) {
		made.Load(r, item)
		inputs.Rows.Load(r, r.Number(inputs.Variable))
		r.Unset(inputs.Variable)
	})
}

// optional marks the rows that the body finds something for. Its result is the body's rows and, with their last window,
// the rows without a mark.
func (l *Lowerer) optional(s, body pipeline.Stream, op *logical.Apply, inputs pipeline.Origin) pipeline.Stream {
	b, rows := l.B, inputs.Rows
	matches := l.StoreWindow(body.Then("mark the origin", true, func(r *pipeline.Row) {
		r.SetAll(op.Vars, l.EvalAll(r, op.Body.Values))
		rows.Change(r.Number(inputs.Variable)).Relaxed().Store(b.U32(1))
	}), logical.VarsOf(op.Vars...), pipeline.Storing{Why: "of the optional part"})

	size := l.G.NewVar("optional rows")
	l.G.Do("count the optional part's rows", func() {
		size.Set(matches.Count.Get().Add(kernel.Select(l.IsLast(l.Loops[l.Floor:]), rows.Count.Get(), b.U64(0))))
	})
	both := s.From("read the optional part's rows, and those that had none", size.Get, func(r *pipeline.Row, item kernel.U32) {
		declarations, number := b.Reserve(), item.Sub(matches.Count.U32()).Var()
		b.IfElse(item.Lt(matches.Count.U32()), func() {
			matches.Load(r, item)
			number.Set(r.Number(inputs.Variable))
			for _, output := range op.Vars {
				v := r.Get(output)
				v.Type = v.Type.OrNull()
				r.Set(output, l.Carry(v, declarations))
			}
		}, func() { r.Drop.BreakIf(rows.At(number).U32().IsNot(0)) })
		r.Unset(inputs.Variable)
		rows.Load(r, number)
	})
	both.Sparse = true
	return both
}

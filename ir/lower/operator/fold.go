package operator

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Fold stores a window of the rows as an origin, and keeps their totals in a set, by the row and the number of items that
// are done. Each round runs the body for the next item of every row that has one.
func (l *Lowerer) Fold(s pipeline.Stream, step *physical.Step, op *logical.Fold) pipeline.Stream {
	b, list, done := l.B, l.Hidden("list"), l.Hidden("done")
	listed := s.Then("", true, func(r *pipeline.Row) { r.Set(list, l.Eval(r, op.List)) })
	rows := l.StoreWindow(listed, step.Before.With(list), pipeline.Storing{Why: "whose lists are reduced", Costly: true})
	origin := pipeline.Origin{Variable: l.Hidden("origin"), Rows: rows}
	within := pipeline.Stream{Origins: append(slices.Clip(s.Origins), origin)}
	defer func(floor int) { l.Floor = floor }(l.Floor)
	l.Floor = len(l.Loops)

	totals := &typed.Set{Name: "totals", Span: op.Span, Keys: 2, Columns: []abi.Field{{Type: logical.AnInt}, {Type: logical.AnInt}, {Type: op.Var.Type}}}
	keys := func(row, done kernel.U32) []value.Value {
		return []value.Value{value.Int(row.I64()), value.Int(done.I64())}
	}
	length := func(r *pipeline.Row) kernel.U32 {
		items := b.U32(0).Var()
		b.If(r.Get(list).Null.Not(), func() { items.Set(r.Get(list).Seq().Len()) })
		return items
	}
	starts := within.From("start each total", rows.Count.Get, func(r *pipeline.Row, i kernel.U32) { r.SetNumber(origin.Variable, i) })
	l.addTo(totals, starts, func(r *pipeline.Row) []value.Value {
		return append(keys(r.Number(origin.Variable), b.U32(0)), l.Eval(r, op.Start))
	})
	table := l.Sets[totals]
	l.overRounds(totals, func(fresh func() kernel.U64, first func() kernel.U32) {
		next := within.From("read the last totals", fresh, func(r *pipeline.Row, i kernel.U32) {
			held := table.KeysOf(table.At(first().Add(i)))
			r.SetNumber(origin.Variable, held[0].Number())
			r.SetNumber(done, held[1].Number())
			r.Set(op.Total, held[2])
		}).Then("take the next item", false, func(r *pipeline.Row) {
			r.Drop.BreakIf(r.Number(done).Ge(length(r)))
			r.Set(op.Item, r.Get(list).Seq().Item(r.Number(done), op.Item.Type))
		})
		l.addTo(totals, l.steps(next, carrying(step.Bodies[0], done)), func(r *pipeline.Row) []value.Value {
			return append(keys(r.Number(origin.Variable), r.Number(done).Plus(1)), l.Eval(r, op.Body.Values[0]))
		})
	})
	return s.Restart(rows).Then("", true, func(r *pipeline.Row) {
		entry, found := table.FindKeys(keys(r.Item, length(r)))
		r.Drop.BreakUnless(found) // only in a batch, whose set has then failed
		r.Set(op.Var, table.KeysOf(table.At(entry))[2])
	})
}

// carrying has a variable of lowering's own last through the steps of a branch, none of which groups its rows.
func carrying(branch *physical.Branch, v *typed.Var) *physical.Branch {
	return &physical.Branch{Branch: branch.Branch, Steps: logical.Each(branch.Steps, func(step *physical.Step) *physical.Step {
		carried := *step
		carried.Before, carried.Live = step.Before.With(v), step.Live.With(v)
		return &carried
	})}
}

package operator

import (
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
)

// HashLists stores the rows, adds each item of their lists to a set with its list's address, and goes on with the rows.
func (l *Lowerer) HashLists(s pipeline.Stream, step *physical.Step, op *logical.Hash) pipeline.Stream {
	rows := s.Restart(l.Store(s, step.Before, pipeline.Storing{Why: "whose lists are hashed"}))
	unwind := &logical.Unwind{List: logical.Ref(op.List), Item: l.Hidden("item")}
	items := l.FanOut(rows, step.String(), l.Unwind(unwind), logical.VarsOf(op.List))
	l.addTo(op.Set, items, func(r *pipeline.Row) []value.Value {
		return []value.Value{expr.AddressOf(r.Get(op.List)), r.Get(unwind.Item)}
	})
	return rows
}

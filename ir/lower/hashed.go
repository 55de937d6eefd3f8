package lower

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// hashLists stores the rows, adds each item of their lists to a set with its list's address, and goes on with the rows.
func (l *lowerer) hashLists(s stream, step *physical.Step, op *logical.Hash) stream {
	rows := s.restart(l.store(s, step.Before, storing{why: "whose lists are hashed"}))
	unwind := &logical.Unwind{List: logical.Ref(op.List), Item: l.hidden("item")}
	items := l.fanOut(rows, step.String(), l.unwind(unwind), logical.VarsOf(op.List))
	l.addTo(op.Set, items, func(r *row) []value.Value { return []value.Value{addressOf(r.get(op.List)), r.get(unwind.Item)} })
	return rows
}

func addressOf(list value.Value) value.Value { return value.Int(list.Bits.I64()) }

// inHashed is true if the set has the value. Else it is null if that or an item is null, unless there is no item.
func (l *lowerer) inHashed(r *row, e *typed.Expr) value.Value {
	b, wanted := l.B, l.eval(r, e.Args[0])
	noList, hasItems, owner := b.Bool(false), func() kernel.Bool { return b.Bool(true) }, []value.Value(nil)
	if len(e.Args) > 1 {
		list := l.eval(r, e.Args[1])
		noList, hasItems = list.Null, func() kernel.Bool { return list.Seq().Len().IsNot(0) }
		owner = []value.Value{addressOf(list)}[:e.Set.Keys-1]
	}
	has := func(item value.Value) kernel.Bool {
		_, found := l.findIn(e.Set, append(owner[:len(owner):len(owner)], item)...)
		return found
	}
	return l.Unless(noList, e.Type, func() value.Value {
		found, unknown := b.Bool(false).Var(), wanted.Null.And(hasItems()).Var()
		b.If(wanted.Null.Not(), func() {
			found.Set(has(wanted).And(wanted.Is(abi.Double).And(wanted.Float().IsNaN()).Not()))
			if e.Type.Nullable {
				b.If(found.Not(), func() { unknown.Set(has(l.Null(abi.Of(abi.Null)))) })
			}
		})
		return value.Bool(found).OrNullIf(unknown)
	})
}

package expr

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// AsColumns gives values the types of a set's first columns, so that all who write or look for them agree.
func (l *Evaluator) AsColumns(set *typed.Set, values []value.Value) []value.Value {
	for i, v := range values {
		values[i] = l.As(v, set.Columns[i].Type)
		values[i].Interned = false
	}
	return values
}

func (l *Evaluator) read(step *logical.Read) pipeline.Spread {
	table := l.Sets[step.Set]
	return pipeline.Spread{
		Arms: 1,
		Run:  func(*pipeline.Row, int) (first, count kernel.U32) { return l.B.U32(0), table.Count.U32() },
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) { table.Bind(r, step.Vars, position) },
	}
}

// ReadOnce is a read from the one empty row, which needs no fan.
func (l *Evaluator) ReadOnce(step *logical.Read) pipeline.Stream {
	table := l.Sets[step.Set]
	return pipeline.Stream{}.From(step.String(), table.Count.Get, func(r *pipeline.Row, item kernel.U32) { table.Bind(r, step.Vars, item) })
}

// findIn looks for the row of a set that has these keys.
func (l *Evaluator) findIn(set *typed.Set, keys ...value.Value) (entry kernel.U32, found kernel.Bool) {
	b, fits := l.B, l.B.Bool(true)
	for i, key := range keys {
		if t := set.Columns[i].Type; t.Kind != abi.Any {
			fits = fits.And(key.Is(t.Kind.Wide()).Or(key.Null.And(b.Bool(t.Nullable))))
		} else if !t.Nullable {
			fits = fits.And(key.Null.Not())
		}
	}
	entry, found = b.U32(0).Var(), b.Bool(false).Var()
	b.If(fits, func() {
		at, there := l.Sets[set].FindKeys(l.AsColumns(set, keys))
		entry.Set(at)
		found.Set(there)
	})
	return entry, found
}

func (l *Evaluator) lookInto(r *pipeline.Row, e *typed.Expr) value.Value {
	table := l.Sets[e.Set]
	entry, found := l.findIn(e.Set, l.EvalAll(r, e.Args)...)
	if e.Op == typed.OpInSet {
		return value.Bool(found)
	}
	return l.Unless(found.Not(), e.Set.Columns[e.Int].Type, func() value.Value { return table.KeysOf(table.At(entry))[e.Int] })
}

// AddressOf returns the key that tells one list's items from another's in a set.
func AddressOf(list value.Value) value.Value { return value.Int(list.Bits.I64()) }

// inHashed is true if the set has the value. Else it is null if that or an item is null, unless there is no item.
func (l *Evaluator) inHashed(r *pipeline.Row, e *typed.Expr) value.Value {
	b, wanted := l.B, l.Eval(r, e.Args[0])
	noList, hasItems, owner := b.Bool(false), func() kernel.Bool { return b.Bool(true) }, []value.Value(nil)
	if len(e.Args) > 1 {
		list := l.Eval(r, e.Args[1])
		noList, hasItems = list.Null, func() kernel.Bool { return list.Seq().Len().IsNot(0) }
		owner = []value.Value{AddressOf(list)}[:e.Set.Keys-1]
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

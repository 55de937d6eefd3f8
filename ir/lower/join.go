package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// buildJoin appends the tasks that store the other side of a join, and notes the spread that gives a row its matches: all
// of those rows, or those that a hash table lists for the keys.
func (l *lowerer) buildJoin(step *physical.Step) {
	defer l.B.Serve(step.Source())()
	op, build := step.Op.(*logical.Join), l.steps(l.unit(), step.Bodies[0])
	if l.blame(nameOf(op), step.Source()); len(op.Keys) > 0 {
		l.joins[op] = l.hashJoin(build, op, step.Live)
		return
	}
	rows := l.store(build, step.Live, storing{why: "of the product's other side"})
	l.joins[op] = spread{
		arms: 1,
		run:  func(*row, int) (first, count kernel.U32) { return l.B.U32(0), rows.Count.U32() },
		bind: func(r *row, position kernel.U32, _ kernel.Bool) { rows.load(r, position) },
	}
}

// The headers of a hash join: a key's entry says where the numbers of its rows are listed, and a row says which
// entry it belongs to, and its place in that list.
const (
	joinCount, joinStart = 0, 4
	joinEntry, joinPlace = 0, 4
	joinHeader           = 8
)

func (l *lowerer) hashJoin(build stream, step *logical.Join, live logical.Vars) spread {
	b, g := l.B, l.gather(build)
	// Both sides must hash alike, so they take one type. A key that fails is null, and drops no row.
	keysOf := func(r *row, exprs []*typed.Expr) (keys []value.Value, failed kernel.Bool) {
		failed, null := b.Bool(false), b.Bool(false)
		for i, e := range exprs {
			key, fault := l.attempt(r, e)
			key = l.As(key, typed.Unite(step.Keys[i].Type, step.Build.Values[i].Type).OrNull())
			key.Interned = false
			keys, failed, null = append(keys, key), failed.Or(fault), null.Or(key.Null.And(fault.Not()))
		}
		r.drop.BreakIf(null)
		return keys, failed
	}
	// unsure is set once a key of the table has failed. Every row then matches all.
	unsure, mayBeUnsure := l.G.NewVar("a key has failed"), slices.ContainsFunc(step.Build.Values, logical.MayFail)
	table, rows := l.newKeyed(g.room, joinHeader), l.newStored(g.room)
	table.gatherer = g
	g.run(sink{
		name: "build", note: "build the table of " + step.String(),
		take: func(p *pipe, r *row) []value.Value {
			keys, failed := keysOf(r, step.Build.Values)
			b.If(failed, func() { p.Counter(unsure).Store(b.U32(1)) })
			values := rows.shape(build, r, live)
			rows.Stride = rows.after(joinHeader)
			return append(table.settle(keys), values...)
		},
		put: func(p *pipe, values []value.Value, live kernel.Bool) {
			keys, values := table.split(values)
			found := table.insert(p, keys, live, func(entry kernel.Ptr) { entry.Plus(joinCount).Store(b.U32(0)) })
			place := device.TakeEach[uint32](found.Entry, func() kernel.Ptr { return table.At(found.Entry).Plus(joinCount) }, found.OK)
			rows.Append(p.Warp, found.OK, func(at kernel.Ptr) {
				at.Plus(joinEntry).Store(found.Entry)
				at.Plus(joinPlace).Store(place)
				rows.write(at, g.kept(p, values))
			})
		},
		setup: func() { table.Open(g.bound, g.isFirst) },
		open:  func(kernel.U64) { g.atFirst(func() { rows.Open(g.bound()) }) },
		close: func() {
			table.CheckOverflow()
			rows.CheckOverflow()
		},
	})
	g.finish(rows.Trim)

	listed, lists := l.G.NewVar("listed"), l.arena.NewBuffer(4)
	l.each("place", "find room for each key's rows", table.Count.Get, func(p *pipe, i kernel.U32) {
		entry := table.Change(i)
		entry.Plus(joinStart).Store(kernel.AtomicAdd(p.Counter(listed), entry.Plus(joinCount).U32()))
	})
	l.G.Do("make room for the lists", func() { lists.OpenFull(rows.Count.Get()) })
	l.each("list", "list each key's rows", rows.Count.Get, func(_ *pipe, i kernel.U32) {
		start := table.At(rows.At(i).Plus(joinEntry).U32()).Plus(joinStart).U32()
		lists.Change(start.Add(rows.At(i).Plus(joinPlace).U32())).Store(i)
	})

	start, length := l.hidden("first match"), l.hidden("matches")
	return spread{
		prepare: func(r *row) {
			keys, all := keysOf(r, step.Keys)
			if mayBeUnsure {
				all = all.Or(unsure.U32().IsNot(0))
			}
			first, count := b.U32(0).Var(), rows.Count.U32().Var()
			b.If(all.Not(), func() {
				entry, found := table.find(keys)
				r.drop.BreakUnless(found)
				first.Set(table.At(entry).Plus(joinStart).U32())
				count.Set(table.At(entry).Plus(joinCount).U32())
			})
			r.setNumber(start, first)
			r.setNumber(length, count)
		},
		arms: 1, runNeeds: []*typed.Var{start, length},
		run:  func(r *row, _ int) (first, count kernel.U32) { return r.number(start), r.number(length) },
		bind: func(r *row, position kernel.U32, _ kernel.Bool) { rows.load(r, lists.At(position).U32()) },
	}
}

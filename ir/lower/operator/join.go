package operator

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// BuildJoin appends the tasks that store the other side of a join, and notes the spread that gives a row its matches: all
// of those rows, or those that a hash table lists for the keys.
func (l *Lowerer) BuildJoin(step *physical.Step) {
	defer l.B.Serve(step.Source())()
	op, build := step.Op.(*logical.Join), l.steps(l.Unit(), step.Bodies[0])
	if l.Blame("the join", step.Source()); len(op.Keys) > 0 {
		l.Joins[op] = l.hashJoin(build, op, step.Live)
		return
	}
	rows := l.Store(build, step.Live, pipeline.Storing{Why: "of the product's other side"})
	l.Joins[op] = pipeline.Spread{
		Arms: 1,
		Run:  func(*pipeline.Row, int) (first, count kernel.U32) { return l.B.U32(0), rows.Count.U32() },
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) { rows.Load(r, position) },
	}
}

// The headers of a hash join: a key's entry says where the numbers of its rows are listed, and a row says which
// entry it belongs to, and its place in that list.
const (
	joinCount, joinStart = 0, 4
	joinEntry, joinPlace = 0, 4
	joinHeader           = 8
)

func (l *Lowerer) hashJoin(build pipeline.Stream, step *logical.Join, live logical.Vars) pipeline.Spread {
	b, g := l.B, l.Gather(build)
	// Both sides must hash alike, so they take one type. A key that fails is null, and drops no row.
	keysOf := func(r *pipeline.Row, exprs []*typed.Expr) (keys []value.Value, failed kernel.Bool) {
		failed, null := b.Bool(false), b.Bool(false)
		for i, e := range exprs {
			key, fault := l.Attempt(r, e)
			key = l.As(key, typed.Unite(step.Keys[i].Type, step.Build.Values[i].Type).OrNull())
			key.Interned = false
			keys, failed, null = append(keys, key), failed.Or(fault), null.Or(key.Null.And(fault.Not()))
		}
		r.Drop.BreakIf(null)
		return keys, failed
	}
	// unsure is set once a key of the table has failed. Every row then matches all.
	unsure, mayBeUnsure := l.G.NewVar("a key has failed"), slices.ContainsFunc(step.Build.Values, logical.MayFail)
	table, rows := l.NewKeyed(g.Room, joinHeader), l.NewStored(g.Room)
	table.Gatherer = g
	g.Run(pipeline.Sink{
		Name: "build", Note: "build the table of " + step.String(),
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			keys, failed := keysOf(r, step.Build.Values)
			b.If(failed, func() { p.Counter(unsure).Store(b.U32(1)) })
			values := rows.Shape(build, r, live)
			rows.Stride = rows.After(joinHeader)
			return append(table.Settle(keys), values...)
		},
		Put: func(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
			keys, values := table.Split(values)
			found := table.InsertKeys(p, keys, live, func(entry kernel.Ptr) { entry.Plus(joinCount).Store(b.U32(0)) })
			place := device.TakeEach[uint32](found.Entry, func() kernel.Ptr { return table.At(found.Entry).Plus(joinCount) }, found.OK)
			rows.Append(p.Warp, found.OK, func(at kernel.Ptr) {
				at.Plus(joinEntry).Store(found.Entry)
				at.Plus(joinPlace).Store(place)
				rows.Write(at, g.Kept(p, values))
			})
		},
		Setup: func() { table.Open(g.Bound, g.IsFirst) },
		Open:  func(kernel.U64) { g.AtFirst(func() { rows.Open(g.Bound()) }) },
		Close: func() {
			table.CheckOverflow()
			rows.CheckOverflow()
		},
	})
	g.Finish(rows.Trim)

	listed, lists := l.G.NewVar("listed"), l.Arena.NewBuffer(4)
	l.EachItem("place", "find room for each key's rows", table.Count.Get, func(p *pipeline.Pipe, i kernel.U32) {
		entry := table.Change(i)
		entry.Plus(joinStart).Store(kernel.AtomicAdd(p.Counter(listed), entry.Plus(joinCount).U32()))
	})
	l.G.Do("make room for the lists", func() { lists.OpenFull(rows.Count.Get()) })
	l.EachItem("list", "list each key's rows", rows.Count.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		start := table.At(rows.At(i).Plus(joinEntry).U32()).Plus(joinStart).U32()
		lists.Change(start.Add(rows.At(i).Plus(joinPlace).U32())).Store(i)
	})

	start, length := l.Hidden("first match"), l.Hidden("matches")
	return pipeline.Spread{
		Prepare: func(r *pipeline.Row) {
			keys, all := keysOf(r, step.Keys)
			if mayBeUnsure {
				all = all.Or(unsure.U32().IsNot(0))
			}
			first, count := b.U32(0).Var(), rows.Count.U32().Var()
			b.If(all.Not(), func() {
				entry, found := table.FindKeys(keys)
				r.Drop.BreakUnless(found)
				first.Set(table.At(entry).Plus(joinStart).U32())
				count.Set(table.At(entry).Plus(joinCount).U32())
			})
			r.SetNumber(start, first)
			r.SetNumber(length, count)
		},
		Arms: 1, RunNeeds: []*typed.Var{start, length},
		Run:  func(r *pipeline.Row, _ int) (first, count kernel.U32) { return r.Number(start), r.Number(length) },
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) { rows.Load(r, lists.At(position).U32()) },
	}
}

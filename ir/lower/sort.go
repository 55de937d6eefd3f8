package lower

import (
	"fmt"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// ranking orders records by keys.
type ranking struct {
	note         string
	count, limit func() kernel.U64
	keys         func(record kernel.U32) []value.Value
	descending   func(key int) bool
	arena        *device.Arena
}

// precedes sets before to whether one row's keys sort strictly before another's, and leaves through done once it knows.
func (l *lowerer) precedes(keys, others []value.Value, descending func(key int) bool, before kernel.Bool, done *kernel.Label) {
	for i, key := range keys {
		order := l.Order(key, others[i])
		if descending(i) {
			before.Set(order.Above(0))
		} else {
			before.Set(order.Below(0))
		}
		done.BreakIf(order.IsNot(0))
	}
}

func (l *lowerer) rank(how ranking) device.Order {
	b := l.B
	l.serial++
	name := fmt.Sprintf("sorts_before%d", l.serial)
	compare := func(x, y kernel.U32) (before kernel.Bool) {
		l.Routine(name, kernel.Refs{&x, &y}, kernel.Refs{&before}, func(done *kernel.Label) {
			others := how.keys(y)
			l.precedes(how.keys(x), others, how.descending, before, done)
		})
		return before
	}
	return how.arena.Sort(device.Sorting{
		Comment: how.note, Count: how.count, Limit: how.limit,
		Before: func(w *task.Warp) func(x, y kernel.U32) kernel.Bool {
			lanes := l.Lanes(w.Fail)
			return func(x, y kernel.U32) kernel.Bool {
				before := b.Bool(false).Var()
				lanes.Try(b.Bool(true), func(*kernel.Label) { before.Set(compare(x, y)) })
				return before
			}
		},
	})
}

// sorter lowers a Sort.
type sorter struct {
	*lowerer
	step *physical.Step
	// keys are the variables that the rows are stored with, to be sorted by. The origin comes first, if there is one, so
	// that its rows stay together.
	keys       []*typed.Var
	descending []bool
	rows       *stored
}

func (l *lowerer) sort(s stream, step *physical.Step, op *logical.Sort) stream {
	k := &sorter{lowerer: l, step: step}
	if o := s.origin(); o != nil {
		k.keys, k.descending = append(k.keys, o.variable), append(k.descending, false)
	}
	written := len(k.keys)
	for _, key := range op.Keys {
		k.keys, k.descending = append(k.keys, l.hidden("key")), append(k.descending, key.Descending)
	}
	keyed := s.then("", true, func(r *row) {
		for i, key := range op.Keys {
			r.set(k.keys[written+i], l.eval(r, key.Expr))
		}
	})

	var order device.Order
	if live := step.Live.With(k.keys...); step.Limit != nil && (len(l.loops) > l.floor || s.vast && !s.held || s.until == step) {
		order = k.keepBest(keyed, live)
	} else {
		k.rows = l.store(keyed, live, storing{why: "with their sort keys"})
		order = k.order(l.arena, k.rows.Count.Get)
	}
	return s.from("read the rows in order", order.Count.Get, func(r *row, rank kernel.U32) {
		k.rows.load(r, order.At(rank))
		if written > 0 && step.Live.Has(op.Rank) {
			rank = l.placeInRun(rank, func(rank kernel.U32) kernel.U32 { return k.keysOf(order.At(rank))[0].Number() })
		}
		r.set(op.Rank, value.Int(rank.I64()))
	})
}

func (k *sorter) keysOf(record kernel.U32) []value.Value {
	r := newRow(nil)
	k.rows.load(r, record)
	return r.all(k.keys)
}

func (k *sorter) isDescending(key int) bool { return k.descending[key] }

func (k *sorter) order(arena *device.Arena, count func() kernel.U64) device.Order {
	how := ranking{note: k.step.String(), count: count, keys: k.keysOf, descending: k.isDescending, arena: arena}
	if k.step.Limit != nil {
		how.limit = k.bounds[k.step.Limit].end.Get
	}
	return k.rank(how)
}

// keepBest is a top-k over windows. Whenever the rows have grown to twice the limit it keeps the best of them, in order,
// and from then on takes only rows that beat the last of those.
func (k *sorter) keepBest(s stream, live logical.Vars) device.Order {
	b, g := k.B, k.gather(s)
	limit := func() kernel.U64 { return k.bounds[k.step.Limit].end.Get().Min(b.U64(abi.MaxRecords)) }
	full, afterRows := k.G.NewVar("rows kept"), g.room.NewMark()
	k.rows = k.newStored(g.room)
	how := storing{why: "that may be among the best"}
	end := k.rows.sink(s, live, how)
	shape := end.take
	end.take = func(p *pipe, r *row) []value.Value {
		values := shape(p, r)
		b.If(full.U32().IsNot(0), func() {
			better := b.Bool(false).Var()
			b.Block("compared", func(done *kernel.Label) {
				k.precedes(r.all(k.keys), k.keysOf(full.U32().Minus(1)), k.isDescending, better, done)
			})
			r.drop.BreakUnless(better)
		})
		return values
	}
	end.put = func(p *pipe, values []value.Value, live kernel.Bool) {
		k.rows.Append(p.Warp, live, func(at kernel.Ptr) {
			k.rows.clearPadding(at, 0, k.rows.Stride)
			k.rows.write(at, g.kept(p, values))
		})
	}
	end.open = func(kernel.U64) {
		b.IfElse(g.isFirst(), func() {
			k.rows.Open(g.bound().Min(limit().Times(2).Add(k.G.Request(abi.RequestWindow))))
			full.Set(b.U64(0))
			afterRows.Take()
		}, afterRows.Release)
	}
	end.close = k.rows.CheckOverflow
	g.bytesEach, g.enough = func() int { return k.rows.Stride }, func() kernel.Bool { return limit().Is(0) }
	if g.run(end); s.until == k.step {
		// Only the outermost windows come in order.
		outermost := g.own()[0]
		outermost.stops = append(outermost.stops, func() kernel.Bool { return k.rows.Count.Get().Ge(limit()) })
	}

	order := k.order(g.room, func() kernel.U64 {
		rows := k.rows.Count.Get()
		return kernel.Select(k.isLast(g.own()).Or(rows.Gt(limit().Times(2))), rows, b.U64(0))
	})
	k.rows.Retain(order, func() kernel.Bool { return k.isLast(g.own()).Not() }, full)
	g.finish(nil)
	return order
}

// placeInRun returns how many of the ranks before this one have the same owner, given that owners never fall.
func (l *lowerer) placeInRun(rank kernel.U32, ownerAt func(rank kernel.U32) kernel.U32) kernel.U32 {
	owner, first, high := ownerAt(rank), rank.Like(0).Var(), rank.Var()
	l.B.Loop("run_start", func(loop *kernel.Label) {
		loop.BreakIf(first.Ge(high))
		middle := first.Add(high).Shr(1)
		l.B.IfElse(ownerAt(middle).Eq(owner), func() { high.Set(middle) }, func() { first.Set(middle.Plus(1)) })
	})
	return rank.Sub(first)
}

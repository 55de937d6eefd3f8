package lower

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/plan"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// ranking orders records by keys.
type ranking struct {
	note         string
	count, limit func() kernel.U64
	keys         func(record kernel.U32) []value.Value
	descending   func(key int) bool
}

func (l *lowerer) rank(how ranking) device.Order {
	b := l.B
	l.serial++
	name := fmt.Sprintf("sorts_before%d", l.serial)
	compare := func(x, y kernel.U32) (before kernel.Bool) {
		l.Routine(name, kernel.Refs{&x, &y}, kernel.Refs{&before}, func(done *kernel.Label) {
			others := how.keys(y)
			for i, key := range how.keys(x) {
				order := l.Order(key, others[i])
				if how.descending(i) {
					before.Set(order.Above(0))
				} else {
					before.Set(order.Below(0))
				}
				done.BreakIf(order.IsNot(0))
			}
		})
		return before
	}
	return l.arena.Sort(device.Sorting{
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

func (l *lowerer) sort(s stream, step *plan.Sort, live plan.Vars) stream {
	keys := make([]*typed.Var, len(step.Keys))
	for i := range keys {
		keys[i] = l.hidden("key")
	}
	rows := l.store(s.then("", true, func(r *row) {
		for i, key := range step.Keys {
			r.set(keys[i], l.eval(r, key.Expr))
		}
	}), live.With(keys...), storing{why: "with their sort keys"})

	// The rows of an origin stay together.
	var first []*typed.Var
	if o := s.origin(); o != nil {
		first = append(first, o.variable)
	}
	keysOf := func(record kernel.U32) []value.Value {
		r := newRow(nil)
		rows.load(r, record)
		return r.all(slices.Concat(first, keys))
	}
	how := ranking{
		note: step.String(), count: rows.Count.Get,
		keys:       keysOf,
		descending: func(key int) bool { return key >= len(first) && step.Keys[key-len(first)].Descending },
	}
	if step.Top != nil {
		how.limit = l.window(step.Top).end.Get
	}
	order := l.rank(how)
	return s.from("read the rows in order", order.Count.Get, func(r *row, rank kernel.U32) {
		rows.load(r, order.At(rank))
		if len(first) > 0 && live[step.Rank] {
			rank = l.placeInRun(rank, func(rank kernel.U32) kernel.U32 { return keysOf(order.At(rank))[0].Number() })
		}
		r.set(step.Rank, value.Int(rank.I64()))
	})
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

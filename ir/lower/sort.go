package lower

import (
	"fmt"
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/plan"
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

	how := ranking{
		note: step.String(), count: rows.Count.Get,
		keys: func(record kernel.U32) []value.Value {
			r := newRow(nil)
			rows.load(r, record)
			return r.all(keys)
		},
		descending: func(key int) bool { return step.Keys[key].Descending },
	}
	if step.Top != nil {
		how.limit = l.window(step.Top).end.Get
	}
	order := l.rank(how)
	return s.from("read the rows in order", order.Count.Get, func(r *row, rank kernel.U32) {
		rows.load(r, order.At(rank))
		r.set(step.Rank, value.Int(rank.I64()))
	})
}

// window is the positions that a Slice keeps.
type window struct{ start, end task.Var }

// window has the coordinator evaluate a slice's bounds, once.
func (l *lowerer) window(step *plan.Slice) window {
	w, known := l.windows[step]
	if known {
		return w
	}
	b := l.B
	w = window{l.G.NewVar(), l.G.NewVar()}
	l.windows[step] = w
	bound := func(r *row, e *typed.Expr, absent uint64, name string) kernel.U64 {
		if e == nil {
			return b.U64(absent)
		}
		v := l.eval(r, e)
		l.Span = e.Span
		l.FailIf(v.Null.Or(v.Int().Below(0)), abi.FaultArgument, name+" must be an integer that is not negative")
		return v.Bits
	}
	l.G.Do("evaluate "+step.String(), func() {
		l.Lanes(l.G.Abort).Try(b.Bool(true), func(drop *kernel.Label) {
			r := newRow(drop)
			skip := bound(r, step.Skip, 0, "SKIP")
			w.start.Set(skip)
			w.end.Set(skip.Add(bound(r, step.Limit, math.MaxInt64, "LIMIT")))
		})
	})
	return w
}

func (l *lowerer) slice(s stream, step *plan.Slice, live plan.Vars) stream {
	w := l.window(step)
	if s.sparse || s.at == nil {
		s = s.restart(l.store(s, live, storing{why: "up to the limit", enough: w.end.Get}))
	}
	size, at := s.size, s.at
	s.size = func() kernel.U64 {
		end := size().Min(w.end.Get())
		return end.Sub(w.start.Get().Min(end))
	}
	s.at = func(r *row, item kernel.U32) { at(r, item.Add(w.start.U32())) }
	return s.then(step.String(), true, func(*row) {})
}

package lower

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A spread repeats a row for the positions in some runs: a node's edges, a table's nodes, a list's items. It is
// defined once, and runs in four ways: across all warps, through a fan or from a query's only row; as a loop in
// one lane; or without a loop where there is at most one position.
type spread struct {
	// prepare, which may be nil, computes in the row what the runs need.
	prepare func(r *row)
	// arms is the number of runs. run gives one from the variables in runNeeds, and cannot fail.
	arms     int
	run      func(r *row, arm int) (first, count kernel.U32)
	runNeeds []*typed.Var
	// backward, which may be nil, marks some of the arms for bind.
	backward func(arm int) bool
	// bind completes the row for a position, or drops it. It may read the variables in bindNeeds.
	bind      func(r *row, position kernel.U32, backward kernel.Bool)
	bindNeeds []*typed.Var
	// drops is set if bind ever does.
	drops bool
	// local is set if the runs are a node's edges, or less.
	local bool
	// slot, which may be nil, receives a number that rises along each run, and that a fan gives only once.
	slot *typed.Var
}

func (sp spread) isBackward(arm int) bool {
	return sp.backward != nil && arm < sp.arms && sp.backward(arm)
}

// mixed reports whether the arms differ in their mark.
func (sp spread) mixed() bool {
	for arm := range sp.arms {
		if sp.isBackward(arm) != sp.isBackward(0) {
			return true
		}
	}
	return false
}

// runs generates body once, and runs it for each arm. The count is zero where the lane is not live.
func (l *lowerer) runs(sp spread, r *row, live kernel.Bool, body func(first, count kernel.U32, backward kernel.Bool)) {
	b := l.B
	one := func(arm kernel.U32) {
		first, count := b.U32(0).Var(), b.U32(0).Var()
		backward := b.Bool(sp.isBackward(0))
		if sp.mixed() {
			backward = backward.Var()
		}
		b.If(live, func() {
			b.Switch(arm, sp.arms, func(arm int) {
				from, n := sp.run(r, arm)
				first.Set(from)
				count.Set(n)
				if sp.mixed() {
					backward.Set(b.Bool(sp.isBackward(arm)))
				}
			})
		})
		body(first, count, backward)
	}
	switch sp.arms {
	case 0:
		body(b.U32(0), b.U32(0), b.Bool(false))
	case 1:
		one(b.U32(0))
	default:
		b.For("arm", b.U32(0), b.U32(uint32(sp.arms)), func(arm kernel.U32, _ *kernel.Label) { one(arm) })
	}
}

func (sp spread) start(r *row) {
	if sp.prepare != nil {
		sp.prepare(r)
	}
}

// loopOver runs a spread in one lane.
func (l *lowerer) loopOver(sp spread, r *row, body func(*row)) {
	sp.start(r)
	l.runs(sp, r, l.B.Bool(true), func(first, count kernel.U32, backward kernel.Bool) {
		l.B.For("position", first, first.Add(count), func(position kernel.U32, _ *kernel.Label) {
			l.Tick()
			l.B.Block("next_position", func(next *kernel.Label) {
				inner := r.fork(next)
				inner.set(sp.slot, value.Int(position.I64()))
				sp.bind(inner, position, backward)
				body(inner)
			})
		})
	})
}

// takeOnly runs a spread that has at most one position.
func (l *lowerer) takeOnly(sp spread, r *row) {
	b := l.B
	sp.start(r)
	position, backward := b.U32(0).Var(), b.Bool(sp.isBackward(0))
	if sp.mixed() {
		backward = backward.Var()
	}
	b.Block("found", func(found *kernel.Label) {
		for arm := range sp.arms {
			first, count := sp.run(r, arm)
			position.Set(first)
			if sp.mixed() {
				backward.Set(b.Bool(sp.isBackward(arm)))
			}
			found.BreakIf(count.IsNot(0))
		}
		r.drop.Break()
	})
	sp.bind(r, position, backward)
}

// fanned is a fan with the rows in its entries.
type fanned struct {
	*device.Fan
	record
	spread
	// mark holds the arm's mark, if the arms differ.
	mark *typed.Var
	// earlier, which may be nil, counts the slots of earlier windows.
	earlier *task.Var
}

func (l *lowerer) newFanned(sp spread) *fanned {
	f := &fanned{Fan: l.arena.NewFan(), record: record{l: l}, spread: sp}
	if sp.mixed() {
		f.mark = l.hidden("backward")
	}
	return f
}

// settle decides what the entries hold, and returns the variables that push needs.
func (f *fanned) settle(s stream, r *row, live logical.Vars) []*typed.Var {
	r.set(f.mark, value.Bool(f.l.B.Bool(false)))
	f.shape(s, r, live.With(f.bindNeeds...).With(f.mark))
	f.offset = f.Carry(f.layout.Bytes, f.layout.Align)
	return logical.VarsOf(f.vars...).With(f.runNeeds...)
}

// push adds the entries of a row. All lanes must call it.
func (f *fanned) push(p *pipe, r *row, live kernel.Bool) {
	f.l.runs(f.spread, r, live, func(first, count kernel.U32, backward kernel.Bool) {
		f.Push(p.Warp, first, count, f.filler(r, backward))
	})
}

// filler returns what writes a row into an entry.
func (f *fanned) filler(r *row, backward kernel.Bool) func(entry kernel.Ptr) {
	r.set(f.mark, value.Bool(backward))
	return func(entry kernel.Ptr) { f.write(entry, r.all(f.vars)) }
}

// stream returns the rows of a closed fan: that of f, or another with the same entries.
func (f *fanned) stream(fan *device.Fan, s stream, note string) stream {
	position := f.l.hidden("position")
	next := s.from(note, fan.Slots.Get, nil)
	next.held = false
	next.rounds = func(p *pipe, body func(func(*row), kernel.Bool, *kernel.Label)) {
		fan.Rounds(p.Warp, func(item kernel.U32, slot func() device.Slot, live kernel.Bool, loop *kernel.Label) {
			p.item = item
			body(func(r *row) {
				mine := slot()
				f.read(r, mine.Entry)
				r.setNumber(position, mine.Position)
				if f.earlier != nil {
					mine.Number = mine.Number.Add(f.earlier.Get())
				}
				r.set(f.slot, value.Int(mine.Number.I64()))
			}, live, loop)
		})
	}
	return next.then("", !f.drops, func(r *row) {
		backward := f.l.B.Bool(f.isBackward(0))
		if f.mark != nil {
			backward = r.get(f.mark).Bool()
		}
		f.bind(r, r.number(position), backward)
	})
}

func rowOf(vars []*typed.Var, values []value.Value) *row {
	r := newRow(nil)
	r.setAll(vars, values)
	return r
}

// repeatRows returns the stream of a spread's positions, a window of the rows at a time.
func (l *lowerer) repeatRows(s stream, note string, sp spread, live logical.Vars) stream {
	if s.unit && sp.arms <= fewArms && len(live) <= fewValues && l.G.HasRoom() {
		return l.spreadOnce(s, note, sp, live)
	}
	f, k := l.intoFan(s, note, sp, live)
	k.cut = l.windowsOf(s, !s.held || s.scans || !sp.local, func() int { return f.EntryBytes() * sp.arms })
	if open := k.open; sp.slot != nil {
		f.earlier = new(l.G.NewVar("earlier slots"))
		k.open = func(items kernel.U64) {
			f.earlier.Set(f.earlier.Get().Add(f.Slots.Get()))
			open(items)
		}
	}
	l.run(s, k)
	return f.stream(f.Fan, s, note)
}

// fanOut is repeatRows for all rows at once, which must be in memory already.
func (l *lowerer) fanOut(s stream, note string, sp spread, live logical.Vars) stream {
	f, k := l.intoFan(s, note, sp, live)
	l.run(s, k)
	return f.stream(f.Fan, s, note)
}

func (l *lowerer) intoFan(s stream, note string, sp spread, live logical.Vars) (*fanned, sink) {
	f := l.newFanned(sp)
	var carried []*typed.Var
	return f, sink{
		name: "fan_out", note: "fan out to " + note,
		take: func(_ *pipe, r *row) []value.Value {
			sp.start(r)
			carried = f.settle(s, r, live)
			return r.all(carried)
		},
		put:  func(p *pipe, values []value.Value, live kernel.Bool) { f.push(p, rowOf(carried, values), live) },
		open: func(items kernel.U64) { f.Open(entriesFor(items, sp.arms)) },
		close: func() {
			f.Close()
			f.Trim()
		},
	}
}

// entriesFor bounds the entries that so many rows can push. No buffer holds 2^32, so it need not count further.
func entriesFor(rows kernel.U64, arms int) kernel.U64 {
	return rows.Min(rows.Like(1 << 32)).Times(uint64(arms))
}

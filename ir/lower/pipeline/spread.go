package pipeline

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A Spread repeats a row for the positions in some runs: a node's edges, a table's nodes, a list's items. It is
// defined once, and runs in four ways: across all warps, through a fan or from a query's only row; as a loop in
// one lane; or without a loop where there is at most one position.
type Spread struct {
	// Prepare, which may be nil, computes in the row what the runs need.
	Prepare func(r *Row)
	// Arms is the number of runs. Run gives one from the variables in RunNeeds, and cannot fail.
	Arms     int
	Run      func(r *Row, arm int) (first, count kernel.U32)
	RunNeeds []*typed.Var
	// Backward, which may be nil, marks some of the arms for Bind.
	Backward func(arm int) bool
	// Bind completes the row for a position, or drops it. It may read the variables in BindNeeds.
	Bind      func(r *Row, position kernel.U32, backward kernel.Bool)
	BindNeeds []*typed.Var
	// Drops is set if Bind ever does.
	Drops bool
	// Local is set if the runs are a node's edges, or less.
	Local bool
	// Slot, which may be nil, receives a number that rises along each run, and that a fan gives only once.
	Slot *typed.Var
}

// IsBackward returns an arm's mark.
func (sp Spread) IsBackward(arm int) bool {
	return sp.Backward != nil && arm < sp.Arms && sp.Backward(arm)
}

// Mixed reports whether the arms differ in their mark.
func (sp Spread) Mixed() bool {
	for arm := range sp.Arms {
		if sp.IsBackward(arm) != sp.IsBackward(0) {
			return true
		}
	}
	return false
}

// Runs generates body once, and runs it for each arm. The count is zero where the lane is not live.
func (l *Builder) Runs(sp Spread, r *Row, live kernel.Bool, body func(first, count kernel.U32, backward kernel.Bool)) {
	b := l.B
	one := func(arm kernel.U32) {
		first, count := b.U32(0).Var(), b.U32(0).Var()
		backward := b.Bool(sp.IsBackward(0))
		if sp.Mixed() {
			backward = backward.Var()
		}
		b.If(live, func() {
			b.Switch(arm, sp.Arms, func(arm int) {
				from, n := sp.Run(r, arm)
				first.Set(from)
				count.Set(n)
				if sp.Mixed() {
					backward.Set(b.Bool(sp.IsBackward(arm)))
				}
			})
		})
		body(first, count, backward)
	}
	switch sp.Arms {
	case 0:
		body(b.U32(0), b.U32(0), b.Bool(false))
	case 1:
		one(b.U32(0))
	default:
		b.For("arm", b.U32(0), b.U32(uint32(sp.Arms)), func(arm kernel.U32, _ *kernel.Label) { one(arm) })
	}
}

func (sp Spread) start(r *Row) {
	if sp.Prepare != nil {
		sp.Prepare(r)
	}
}

// LoopOver runs a spread in one lane.
func (l *Builder) LoopOver(sp Spread, r *Row, body func(*Row)) {
	sp.start(r)
	l.Runs(sp, r, l.B.Bool(true), func(first, count kernel.U32, backward kernel.Bool) {
		l.B.For("position", first, first.Add(count), func(position kernel.U32, _ *kernel.Label) {
			l.Tick()
			l.B.Block("next_position", func(next *kernel.Label) {
				inner := r.Fork(next)
				inner.Set(sp.Slot, value.Int(position.I64()))
				sp.Bind(inner, position, backward)
				body(inner)
			})
		})
	})
}

// TakeOnly runs a spread that has at most one position.
func (l *Builder) TakeOnly(sp Spread, r *Row) {
	b := l.B
	sp.start(r)
	position, backward := b.U32(0).Var(), b.Bool(sp.IsBackward(0))
	if sp.Mixed() {
		backward = backward.Var()
	}
	b.Block("found", func(found *kernel.Label) {
		for arm := range sp.Arms {
			first, count := sp.Run(r, arm)
			position.Set(first)
			if sp.Mixed() {
				backward.Set(b.Bool(sp.IsBackward(arm)))
			}
			found.BreakIf(count.IsNot(0))
		}
		r.Drop.Break()
	})
	sp.Bind(r, position, backward)
}

// Fanned is a fan with the rows in its entries.
type Fanned struct {
	*device.Fan
	Record
	Spread
	// mark holds the arm's mark, if the arms differ.
	mark *typed.Var
	// earlier, which may be nil, counts the slots of earlier windows.
	earlier *task.Var
}

// NewFanned returns an empty fan for a spread's runs.
func (l *Builder) NewFanned(sp Spread) *Fanned {
	f := &Fanned{Fan: l.Arena.NewFan(), Record: l.NewRecord(), Spread: sp}
	if sp.Mixed() {
		f.mark = l.Hidden("backward")
	}
	return f
}

// Settle decides what the entries hold, and returns the variables that PushRow needs.
func (f *Fanned) Settle(s Stream, r *Row, live logical.Vars) []*typed.Var {
	r.Set(f.mark, value.Bool(f.l.B.Bool(false)))
	f.Shape(s, r, live.With(f.BindNeeds...).With(f.mark))
	f.Offset = f.Carry(f.Layout.Bytes, f.Layout.Align)
	return logical.VarsOf(f.vars...).With(f.RunNeeds...)
}

// PushRow adds the entries of a row. All lanes must call it.
func (f *Fanned) PushRow(p *Pipe, r *Row, live kernel.Bool) {
	f.l.Runs(f.Spread, r, live, func(first, count kernel.U32, backward kernel.Bool) {
		f.Push(p.Warp, first, count, f.Filler(r, backward))
	})
}

// Filler returns what writes a row into an entry.
func (f *Fanned) Filler(r *Row, backward kernel.Bool) func(entry kernel.Ptr) {
	r.Set(f.mark, value.Bool(backward))
	return func(entry kernel.Ptr) { f.Write(entry, r.All(f.vars)) }
}

// Stream returns the rows of a closed fan: that of f, or another with the same entries.
func (f *Fanned) Stream(fan *device.Fan, s Stream, note string) Stream {
	position := f.l.Hidden("position")
	next := s.From(note, fan.Slots.Get, nil)
	next.Held = false
	next.rounds = func(p *Pipe, body func(func(*Row), kernel.Bool, *kernel.Label)) {
		fan.Rounds(p.Warp, func(item kernel.U32, slot func() device.Slot, live kernel.Bool, loop *kernel.Label) {
			p.Item = item
			body(func(r *Row) {
				mine := slot()
				f.Read(r, mine.Entry)
				r.SetNumber(position, mine.Position)
				if f.earlier != nil {
					mine.Number = mine.Number.Add(f.earlier.Get())
				}
				r.Set(f.Slot, value.Int(mine.Number.I64()))
			}, live, loop)
		})
	}
	return next.Then("", !f.Drops, func(r *Row) {
		backward := f.l.B.Bool(f.IsBackward(0))
		if f.mark != nil {
			backward = r.Get(f.mark).Bool()
		}
		f.Bind(r, r.Number(position), backward)
	})
}

// RepeatRows returns the stream of a spread's positions, a window of the rows at a time.
func (l *Builder) RepeatRows(s Stream, note string, sp Spread, live logical.Vars) Stream {
	if s.Unit && sp.Arms <= fewArms && len(live) <= FewValues && l.G.HasRoom() {
		return l.spreadOnce(s, note, sp, live)
	}
	f, k := l.IntoFan(s, note, sp, live)
	k.cut = l.windowsOf(s, !s.Held || s.Scans || !sp.Local, func() int { return f.EntryBytes() * sp.Arms })
	if open := k.Open; sp.Slot != nil {
		f.earlier = new(l.G.NewVar("earlier slots"))
		k.Open = func(items kernel.U64) {
			f.earlier.Set(f.earlier.Get().Add(f.Slots.Get()))
			open(items)
		}
	}
	l.Run(s, k)
	return f.Stream(f.Fan, s, note)
}

// FanOut is RepeatRows for all rows at once, which must be in memory already.
func (l *Builder) FanOut(s Stream, note string, sp Spread, live logical.Vars) Stream {
	f, k := l.IntoFan(s, note, sp, live)
	l.Run(s, k)
	return f.Stream(f.Fan, s, note)
}

// IntoFan returns a fan, and the sink that fills it with the runs of a stream's rows.
func (l *Builder) IntoFan(s Stream, note string, sp Spread, live logical.Vars) (*Fanned, Sink) {
	f := l.NewFanned(sp)
	var carried []*typed.Var
	return f, Sink{
		Name: "fan_out", Note: "fan out to " + note,
		Take: func(_ *Pipe, r *Row) []value.Value {
			sp.start(r)
			carried = f.Settle(s, r, live)
			return r.All(carried)
		},
		Put:  func(p *Pipe, values []value.Value, live kernel.Bool) { f.PushRow(p, RowOf(carried, values), live) },
		Open: func(items kernel.U64) { f.Open(EntriesFor(items, sp.Arms)) },
		Close: func() {
			f.Close()
			f.Trim()
		},
	}
}

// EntriesFor bounds the entries that so many rows can push. No buffer holds 2^32, so it need not count further.
func EntriesFor(rows kernel.U64, arms int) kernel.U64 {
	return rows.Min(rows.Like(1 << 32)).Times(uint64(arms))
}

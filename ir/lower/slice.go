package lower

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// evalBounds gives the positions that a Slice keeps: from start up to end.
func (l *lowerer) evalBounds(r *row, slice *logical.Slice) (start, end kernel.U64) {
	bound := func(e *typed.Expr, absent uint64, name string) kernel.U64 {
		if e == nil {
			return l.B.U64(absent)
		}
		v := l.eval(r, e)
		l.B.Source = e.Span
		l.FailIf(v.Null.Or(v.Int().Below(0)), abi.FaultArgument, name+" must be an integer that is not negative")
		return v.Bits
	}
	start = bound(slice.Skip, 0, "SKIP")
	return start, start.Add(bound(slice.Limit, math.MaxInt64, "LIMIT"))
}

// bounds holds those positions in the state.
type bounds struct{ start, end task.Var }

// evaluateBounds has the coordinator evaluate a slice's bounds.
func (l *lowerer) evaluateBounds(slice *logical.Slice) {
	w := bounds{l.G.NewVar("slice start"), l.G.NewVar("slice end")}
	l.bounds[slice] = w
	l.G.Do("evaluate "+slice.String(), func() {
		l.Lanes(l.G.Abort).Try(l.B.Bool(true), func(drop *kernel.Label) {
			start, end := l.evalBounds(newRow(drop), slice)
			w.start.Set(start)
			w.end.Set(end)
		})
	})
}

func (l *lowerer) slice(s stream, step *physical.Step, slice *logical.Slice) stream {
	if s.origin() != nil {
		return l.sliceEach(s, step, slice)
	}
	w := l.bounds[slice]
	if s.sparse || s.at == nil || len(l.loops) > l.floor {
		s = s.restart(l.store(s, step.Live, storing{why: "up to the limit", enough: w.end.Get}))
	}
	size, at := s.size, s.at
	s.unit, s.until = false, nil
	s.size = func() kernel.U64 {
		end := size().Min(w.end.Get())
		return end.Sub(w.start.Get().Min(end))
	}
	s.at = func(r *row, item kernel.U32) { at(r, item.Add(w.start.U32())) }
	return s.then(step.String(), true, func(*row) {})
}

// quota counts, for each of an origin's rows, the rows that a Slice or a limited Group has had.
type quota struct {
	origin origin
	counts *device.Buffer
	// met counts the origin's rows that have had enough.
	met task.Var
}

// The words that a quota has for each of the origin's rows.
const (
	quotaTaken = iota * 8
	quotaStart
	quotaEnd
	quotaBytes
)

// openQuotas appends the tasks that start the quotas of a branch, which will run from the rows of s.
func (l *lowerer) openQuotas(s stream, branch *physical.Branch) {
	for _, step := range branch.Steps {
		switch op := step.Op.(type) {
		case *logical.Union:
			for _, body := range step.Bodies {
				l.openQuotas(s, body)
			}
		case *logical.Slice:
			l.openQuota(s, step, op)
		case *logical.Group:
			if step.Limit != nil {
				l.openQuota(s, step, step.Limit)
			}
		}
	}
}

func (l *lowerer) openQuota(s stream, step *physical.Step, slice *logical.Slice) {
	b := l.B
	q := &quota{origin: *s.origin(), counts: l.arena.NewBuffer(quotaBytes), met: l.G.NewVar("quotas met")}
	l.quotas[step] = q
	l.G.Do("make room to count each origin's rows", func() {
		q.counts.OpenFull(q.origin.rows.Count.Get())
		q.met.Set(q.counts.Count.Get())
	})
	l.each("start", "check the bounds of "+slice.String(), q.counts.Count.Get, func(p *pipe, i kernel.U32) {
		for at := 0; at < quotaBytes; at += 8 {
			q.counts.Change(i).Plus(at).Store(b.U64(0))
		}
		b.Block("guarded", func(skip *kernel.Label) {
			r := newRow(skip)
			r.setNumber(q.origin.variable, i)
			l.inherit(r, s.origins)
			q.origin.admit(r)
			start, end := l.evalBounds(r, slice)
			q.counts.Change(i).Plus(quotaStart).Store(start)
			q.counts.Change(i).Plus(quotaEnd).Store(end)
			b.If(end.IsNot(0), func() { kernel.AtomicAdd(p.Counter(q.met), b.I64(-1)) })
		})
	})
}

// isMet holds if one of the origin's rows has had enough.
func (q *quota) isMet(row kernel.U32) kernel.Bool {
	return q.counts.At(row).Plus(quotaTaken).Relaxed().U64().Ge(q.counts.At(row).Plus(quotaEnd).U64())
}

// take counts a row, and returns how many came before it.
func (q *quota) take(p *pipe, row kernel.U32) kernel.U64 {
	b := row.Builder()
	before := kernel.AtomicAdd(q.counts.Change(row).Plus(quotaTaken), b.U64(1))
	b.If(before.Plus(1).Eq(q.counts.At(row).Plus(quotaEnd).U64()), func() { kernel.AtomicAdd(p.Counter(q.met), b.U64(1)) })
	return before
}

// allMet holds in the coordinator once every one of the origin's rows has had enough.
func (q *quota) allMet() kernel.Bool { return q.met.Get().Eq(q.counts.Count.Get()) }

// quotaFor returns the quota that can end a step's work for the rows of its own origin, or nil.
func (l *lowerer) quotaFor(s stream, step *physical.Step) *quota {
	if q := l.quotas[step.Until]; q != nil && q.origin == *s.origin() {
		return q
	}
	return nil
}

// pruned drops the rows whose origin has had enough, before a step makes more of them.
func (l *lowerer) pruned(s stream, step *physical.Step) stream {
	q := l.quotaFor(s, step)
	if q == nil || s.rowEach {
		return s
	}
	return s.then("", false, func(r *row) { r.drop.BreakIf(q.isMet(r.number(q.origin.variable))) })
}

// wanted is the least number of rows that can be enough for a step, in the coordinator.
func (l *lowerer) wanted(step *physical.Step) kernel.U64 {
	if q := l.quotas[step]; q != nil {
		return q.counts.Count.Get()
	}
	return l.bounds[step.Limit].end.Get()
}

// sliceEach slices the rows of each origin apart. Rows without an order take their positions from the quota.
func (l *lowerer) sliceEach(s stream, step *physical.Step, slice *logical.Slice) stream {
	q := l.quotas[step]
	if slice.Rank == nil && slice.Limit != nil {
		s.enough = q.allMet
	}
	return s.then(step.String(), false, func(r *row) {
		var position kernel.U64
		row := r.number(q.origin.variable)
		if slice.Rank != nil {
			position = r.get(slice.Rank).Bits
		} else {
			r.drop.BreakIf(q.isMet(row))
			position = q.take(r.pipe, row)
		}
		counts := q.counts.At(row)
		r.drop.BreakIf(position.Lt(counts.Plus(quotaStart).U64()).Or(position.Ge(counts.Plus(quotaEnd).U64())))
	})
}

package pipeline

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
)

// Bounds holds, in the state, the positions that a Slice keeps: from Start up to End.
type Bounds struct{ Start, End task.Var }

// Quota counts, for each of an origin's rows, the rows that a Slice or a limited Group has had.
type Quota struct {
	Origin Origin
	Counts *device.Buffer
	// Met counts the origin's rows that have had enough.
	Met task.Var
}

// The words that a quota has for each of the origin's rows.
const (
	quotaTaken = iota * 8
	QuotaStart
	QuotaEnd
	QuotaBytes
)

// IsMet holds if one of the origin's rows has had enough.
func (q *Quota) IsMet(row kernel.U32) kernel.Bool {
	return q.Counts.At(row).Plus(quotaTaken).Relaxed().U64().Ge(q.Counts.At(row).Plus(QuotaEnd).U64())
}

// Take counts a row, and returns how many came before it.
func (q *Quota) Take(p *Pipe, row kernel.U32) kernel.U64 {
	b := row.Builder()
	before := kernel.AtomicAdd(q.Counts.Change(row).Plus(quotaTaken), b.U64(1))
	b.If(before.Plus(1).Eq(q.Counts.At(row).Plus(QuotaEnd).U64()), func() { kernel.AtomicAdd(p.Counter(q.Met), b.U64(1)) })
	return before
}

// AllMet holds in the coordinator once every one of the origin's rows has had enough.
func (q *Quota) AllMet() kernel.Bool { return q.Met.Get().Eq(q.Counts.Count.Get()) }

// QuotaFor returns the quota that can end a step's work for the rows of its own origin, or nil.
func (l *Builder) QuotaFor(s Stream, step *physical.Step) *Quota {
	if q := l.Quotas[step.Until]; q != nil && q.Origin == *s.Origin() {
		return q
	}
	return nil
}

// Pruned drops the rows whose origin has had enough, before a step makes more of them.
func (l *Builder) Pruned(s Stream, step *physical.Step) Stream {
	q := l.QuotaFor(s, step)
	if q == nil || s.RowEach {
		return s
	}
	return s.Then("", false, func(r *Row) { r.Drop.BreakIf(q.IsMet(r.Number(q.Origin.Variable))) })
}

// Wanted is the least number of rows that can be enough for a step, in the coordinator.
func (l *Builder) Wanted(step *physical.Step) kernel.U64 {
	if q := l.Quotas[step]; q != nil {
		return q.Counts.Count.Get()
	}
	return l.Bounds[step.Limit].End.Get()
}

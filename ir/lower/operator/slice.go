package operator

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// evalBounds gives the positions that a Slice keeps: from start up to end.
func (l *Lowerer) evalBounds(r *pipeline.Row, slice *logical.Slice) (start, end kernel.U64) {
	bound := func(e *typed.Expr, absent uint64, name string) kernel.U64 {
		if e == nil {
			return l.B.U64(absent)
		}
		v := l.Eval(r, e)
		l.B.Source = e.Span
		l.FailIf(v.Null.Or(v.Int().Below(0)), abi.FaultArgument, name+" must be an integer that is not negative")
		return v.Bits
	}
	start = bound(slice.Skip, 0, "SKIP")
	return start, start.Add(bound(slice.Limit, math.MaxInt64, "LIMIT"))
}

// EvaluateBounds has the coordinator evaluate a slice's bounds.
func (l *Lowerer) EvaluateBounds(slice *logical.Slice) {
	w := pipeline.Bounds{Start: l.G.NewVar("slice start"), End: l.G.NewVar("slice end")}
	l.Bounds[slice] = w
	l.G.Do("evaluate "+slice.String(), func() {
		l.Lanes(l.G.Abort).Try(l.B.Bool(true), func(drop *kernel.Label) {
			start, end := l.evalBounds(pipeline.NewRow(drop), slice)
			w.Start.Set(start)
			w.End.Set(end)
		})
	})
}

// Slice keeps the rows that SKIP and LIMIT leave.
func (l *Lowerer) Slice(s pipeline.Stream, step *physical.Step, slice *logical.Slice) pipeline.Stream {
	if s.Origin() != nil {
		return l.sliceEach(s, step, slice)
	}
	w := l.Bounds[slice]
	if s.Sparse || s.At == nil || len(l.Loops) > l.Floor {
		s = s.Restart(l.Store(s, step.Live, pipeline.Storing{Why: "up to the limit", Enough: w.End.Get}))
	}
	size, at := s.Size, s.At
	s.Unit, s.Until = false, nil
	s.Size = func() kernel.U64 {
		end := size().Min(w.End.Get())
		return end.Sub(w.Start.Get().Min(end))
	}
	s.At = func(r *pipeline.Row, item kernel.U32) { at(r, item.Add(w.Start.U32())) }
	return s.Then(step.String(), true, func(*pipeline.Row) {})
}

// OpenQuotas appends the tasks that start the quotas of a branch, which will run from the rows of s.
func (l *Lowerer) OpenQuotas(s pipeline.Stream, branch *physical.Branch) {
	for _, step := range branch.Steps {
		switch op := step.Op.(type) {
		case *logical.Union:
			for _, body := range step.Bodies {
				l.OpenQuotas(s, body)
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

func (l *Lowerer) openQuota(s pipeline.Stream, step *physical.Step, slice *logical.Slice) {
	b := l.B
	q := &pipeline.Quota{Origin: *s.Origin(), Counts: l.Arena.NewBuffer(pipeline.QuotaBytes), Met: l.G.NewVar("quotas met")}
	l.Quotas[step] = q
	l.G.Do("make room to count each origin's rows", func() {
		q.Counts.OpenFull(q.Origin.Rows.Count.Get())
		q.Met.Set(q.Counts.Count.Get())
	})
	l.EachItem("start", "check the bounds of "+slice.String(), q.Counts.Count.Get, func(p *pipeline.Pipe, i kernel.U32) {
		for at := 0; at < pipeline.QuotaBytes; at += 8 {
			q.Counts.Change(i).Plus(at).Store(b.U64(0))
		}
		b.Block("guarded", func(skip *kernel.Label) {
			r := pipeline.NewRow(skip)
			r.SetNumber(q.Origin.Variable, i)
			l.Inherit(r, s.Origins)
			q.Origin.Admit(r)
			start, end := l.evalBounds(r, slice)
			q.Counts.Change(i).Plus(pipeline.QuotaStart).Store(start)
			q.Counts.Change(i).Plus(pipeline.QuotaEnd).Store(end)
			b.If(end.IsNot(0), func() { kernel.AtomicAdd(p.Counter(q.Met), b.I64(-1)) })
		})
	})
}

// sliceEach slices the rows of each origin apart. Rows without an order take their positions from the quota.
func (l *Lowerer) sliceEach(s pipeline.Stream, step *physical.Step, slice *logical.Slice) pipeline.Stream {
	q := l.Quotas[step]
	if slice.Rank == nil && slice.Limit != nil {
		s.Enough = q.AllMet
	}
	return s.Then(step.String(), false, func(r *pipeline.Row) {
		var position kernel.U64
		row := r.Number(q.Origin.Variable)
		if slice.Rank != nil {
			position = r.Get(slice.Rank).Bits
		} else {
			r.Drop.BreakIf(q.IsMet(row))
			position = q.Take(r.Pipe, row)
		}
		counts := q.Counts.At(row)
		r.Drop.BreakIf(position.Lt(counts.Plus(pipeline.QuotaStart).U64()).Or(position.Ge(counts.Plus(pipeline.QuotaEnd).U64())))
	})
}

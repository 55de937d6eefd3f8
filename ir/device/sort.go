package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// Sorting is the one sort: a merge sort of record numbers. With a limit, each run keeps only that many of its
// records, so the work shrinks by half from pass to pass and the sort becomes a top-k.
type Sorting struct {
	Comment string
	// Count and Limit run in the coordinator. Limit may be nil.
	Count, Limit func() kernel.U64
	// Before is called once in the merging task. Its result tells whether record x sorts strictly before y.
	Before func(w *task.Warp) func(x, y kernel.U32) kernel.Bool
}

// Order is the result of a sort.
type Order struct {
	// Count is the number of ranks: that of the records, or the limit if it is lower.
	Count task.Var
	// runs holds the sorted runs. It is zero until the first pass, when each record is a run.
	runs task.Var
}

// At returns the record that has this rank.
func (o Order) At(rank kernel.U32) kernel.U32 {
	runs, record := o.runs.Get(), rank.Var()
	rank.Builder().If(runs.IsNot(0), func() { record.Set(global(runs).Index(rank, 4).U32()) })
	return record
}

// sorter holds the state between passes.
type sorter struct {
	*Arena
	Order
	records, merged, spare task.Var
	// width is the number of records that went into each run.
	width task.Var
	// A lane merges grain outputs, after one search for where they start.
	grain task.Var
}

const (
	// Sorts of up to fineRecords keep every lane busy with a grain of one. Larger ones save searches instead.
	fineRecords = 1 << 17
	coarseGrain = 8
	mergeCost   = 2
)

// Sort appends the tasks of a sort.
func (a *Arena) Sort(sorting Sorting) Order {
	g, b := a.g, a.b
	s := sorter{a, Order{g.NewVar(), g.NewVar()}, g.NewVar(), g.NewVar(), g.NewVar(), g.NewVar(), g.NewVar()}
	g.Do("start a sort", func() {
		records := sorting.Count()
		s.records.Set(records)
		s.Count.Set(records)
		if sorting.Limit != nil {
			s.Count.Set(records.Min(sorting.Limit()))
		}
		s.width.Set(b.U64(1))
		s.grain.Set(kernel.Select(records.Above(fineRecords), b.U64(coarseGrain), b.U64(1)))
		s.merged.Set(a.Alloc(records.Times(8)))
		s.spare.Set(s.merged.Get().Add(records.Times(4)))
	})
	g.Loop("over passes", func() {
		g.ExitIf("one run is left", func() kernel.Bool { return s.width.Get().Ge(s.records.Get()).Or(s.Count.Get().Is(0)) })
		g.Add(task.Task{
			Name: "merge", Comment: sorting.Comment, Cost: mergeCost,
			Body: func(w *task.Warp) {
				before := sorting.Before(w)
				w.Each(func(item kernel.U32) { s.merge(item, before) })
			},
			Prepare: func() kernel.U64 {
				pairs := divideUp(s.records.U32(), s.width.U32().Times(2))
				return pairs.Mul(s.itemsPerPair()).U64()
			},
			Finish: func() {
				merged := s.merged.Get()
				s.runs.Set(merged)
				s.merged.Set(s.spare.Get())
				s.spare.Set(merged)
				s.width.Set(s.width.Get().Times(2))
			},
		})
	})
	return s.Order
}

func divideUp(x, y kernel.U32) kernel.U32 { return x.Add(y).Minus(1).Div(y) }

func (s sorter) mergedLength() kernel.U32 { return s.width.U32().Times(2).Min(s.Count.U32()) }

func (s sorter) itemsPerPair() kernel.U32 { return divideUp(s.mergedLength(), s.grain.U32()) }

// merge writes one item's part of the merger of two runs. On a tie the left run goes first.
func (s sorter) merge(item kernel.U32, before func(x, y kernel.U32) kernel.Bool) {
	b := s.b
	width, perPair := s.width.U32(), s.itemsPerPair()
	pair, kept := item.Div(perPair), width.Min(s.Count.U32())
	from := item.Sub(pair.Mul(perPair)).Mul(s.grain.U32())

	remaining := s.records.U32().Sub(pair.Mul(width).Times(2))
	leftLength, rightLength := kept.Min(remaining), kept.Min(remaining.Sub(width.Min(remaining)))
	left := pair.Mul(kept).Times(2)
	right := left.Add(kept)
	to := from.Add(s.grain.U32()).Min(s.mergedLength()).Min(leftLength.Add(rightLength))
	rightFirst := func(l, r kernel.U32) kernel.Bool { return before(s.At(right.Add(r)), s.At(left.Add(l))) }

	b.If(from.Lt(to), func() {
		// taken is how many of the outputs before from come from the left run.
		taken, high := from.Sub(from.Min(rightLength)).Var(), from.Min(leftLength).Var()
		b.Loop("split", func(loop *kernel.Label) {
			loop.BreakIf(taken.Ge(high))
			middle := taken.Add(high).Shr(1)
			b.IfElse(rightFirst(middle, from.Sub(middle).Minus(1)), func() { high.Set(middle) }, func() { taken.Set(middle.Plus(1)) })
		})
		b.For("output", from, to, func(at kernel.U32, _ *kernel.Label) {
			other := at.Sub(taken)
			fromRight := taken.Ge(leftLength).Var()
			b.If(fromRight.Not().And(other.Lt(rightLength)), func() { fromRight.Set(rightFirst(taken, other)) })
			record := s.At(kernel.Select(fromRight, right.Add(other), left.Add(taken)))
			global(s.merged.Get()).Index(pair.Mul(s.mergedLength()).Add(at), 4).Store(record)
			taken.Set(taken.Add(fromRight.Not().U32()))
		})
	})
}

package device

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// A top-k of a small k first drops most records, since each pass of a merge takes a trip to device memory. A block
// sees its records as 32 columns, one for each lane, and finds the best of each column. At least k records are as good as the
// k-th best of those, its bar, so all that are worse can go. About k are left of each block's.

// MostShortlisted is the largest limit that a shortlist serves.
const MostShortlisted = kernel.WarpSize

const (
	noRecord = math.MaxUint32
	// shortlistShare is the number of records for each thread that is worth another block.
	shortlistShare = 4
	// The scratch holds the bar, and the best record of each column and of each thread.
	columnBestAt     = 4
	threadBestAt     = columnBestAt + 4*kernel.WarpSize
	shortlistScratch = threadBestAt + 4*kernel.WarpSize*mostWarps
)

// withoutTies puts the lower number first of two records that tie. So ties cannot keep a shortlist long, and the sort is stable
// though that comes in any order.
func withoutTies(order func(*task.Warp) func(x, y kernel.U32) kernel.Bool) func(*task.Warp) func(x, y kernel.U32) kernel.Bool {
	return func(w *task.Warp) func(x, y kernel.U32) kernel.Bool {
		before := order(w)
		return func(x, y kernel.U32) kernel.Bool { return before(x.Max(y), x.Min(y)).Xor(x.Lt(y)) }
	}
}

// shortlist appends the task that leaves the sorter with fewer records, as runs of one each.
func (s sorter) shortlist(sorting Sorting) {
	b, listed := s.b, s.g.NewVar("sort.listed")
	s.g.AddBlocks(task.BlockTask{
		Name: "shortlist", Comment: "drop the records that cannot be among the first few", MaySolo: true,
		Body: func(w *task.Warp, part, parts kernel.U32) {
			l := shortlister{s, w, sorting.Before(w), s.g.Scratch(shortlistScratch)}
			l.run(part, parts, listed)
		},
		Prepare: func() kernel.U64 {
			listed.Set(b.U64(0))
			records := s.records.U32()
			helps := s.Count.U32().Minus(1).Below(MostShortlisted).And(records.Above(kernel.WarpSize))
			return kernel.Select(helps, records.DivUp(b.Threads().Times(shortlistShare)), b.U32(0)).U64()
		},
		Finish: func() {
			b.If(listed.Get().IsNot(0), func() {
				s.records.Set(listed.Get())
				s.runs.Set(s.spare.Get())
			})
		},
	})
}

type shortlister struct {
	sorter
	w       *task.Warp
	before  func(x, y kernel.U32) kernel.Bool
	scratch kernel.Ptr
}

// better takes records or noRecord.
func (l shortlister) better(x, y kernel.U32) kernel.U32 {
	best := x.Min(y).Var()
	l.b.If(x.Max(y).IsNot(noRecord), func() { best.Set(kernel.Select(l.before(x, y), x, y)) })
	return best
}

func (l shortlister) run(part, parts kernel.U32, listed task.Var) {
	b, records := l.b, l.records.U32()
	l.spare.Touch()
	each := records.DivUp(parts)
	first := part.Mul(each).Min(records)
	from, to := l.g.ShareOf(each.Min(records.Sub(first)))
	from, to = from.Add(first.U64()), to.Add(first.U64())

	best := b.U32(noRecord).Var()
	l.w.Within(from, to, func(w *task.Warp) { w.Each(func(record kernel.U32) { best.Set(l.better(best, record)) }) })
	bar := l.findBar(best)
	l.w.Within(from, to, func(w *task.Warp) {
		w.Items(func(record kernel.U32, live kernel.Bool, _ *kernel.Label) {
			kept := live.Var()
			b.If(live, func() { kept.Set(l.better(record, bar).Eq(record)) })
			place := Take(w.Counter(listed), kept)
			b.If(kept, func() { global(l.spare.Get()).Index(place, 4).Store(record) })
		})
	})
}

// findBar takes each thread's best record. It returns noRecord if too few columns have one.
func (l shortlister) findBar(best kernel.U32) kernel.U32 {
	b, lane, warps := l.b, l.b.Lane(), l.b.Threads().Shr(5)
	bar := l.scratch
	ofColumn := func(column kernel.U32) kernel.Ptr { return l.scratch.Plus(columnBestAt).Index(column, 4) }
	ofThread := func(thread kernel.U32) kernel.Ptr { return l.scratch.Plus(threadBestAt).Index(thread, 4) }
	eachColumn := func(body func(column kernel.U32)) {
		b.Stride("column", b.Thread().Shr(5), warps, kernel.WarpSize, body)
		b.Barrier()
	}
	ofThread(b.Thread()).Store(best)
	b.If(b.Thread().Is(0), func() { bar.Store(b.U32(noRecord)) })
	b.Barrier()
	eachColumn(func(column kernel.U32) {
		x, distance := b.U32(noRecord).Var(), b.U32(1).Var()
		b.If(lane.Lt(warps), func() { x.Set(ofThread(lane.Times(kernel.WarpSize).Add(column)).U32()) })
		b.Loop("butterfly", func(loop *kernel.Label) {
			loop.BreakIf(distance.Ge(warps))
			x.Set(l.better(x, x.FromPartner(distance)))
			distance.Set(distance.Times(2))
		})
		b.If(lane.Is(0), func() { ofColumn(column).Store(x) })
	})
	eachColumn(func(column kernel.U32) {
		own := ofColumn(column).U32()
		ahead := l.better(own, ofColumn(lane).U32()).Ne(own).Ballot().PopCount()
		b.If(lane.Is(0).And(own.IsNot(noRecord)).And(ahead.Plus(1).Eq(l.Count.U32())), func() { bar.Store(own) })
	})
	return bar.U32()
}

package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// BlockQueue is a double-buffered fan for one block and short runs, in shared memory. The block reads the runs of one level while it adds
// those of the next, with one barrier between levels and no return to the scheduler. Every run of a level gets as many
// lanes as the longest needs, so a lane finds its position without a search.
type BlockQueue struct {
	g *task.Graph
	b *kernel.Builder
	// level counts from 0, where there is nothing to read. Three headers take turns, so that the one after the next can
	// be cleared while the other two are in use.
	level, header kernel.U32
	// These describe the runs to read: their number, and the log of the lanes for each.
	runs, shift kernel.U32
}

// BlockQueueRun is the longest run that a block queue takes.
const BlockQueueRun = kernel.WarpSize

const (
	queueRuns = 1024
	// A header counts a level's runs, and holds the length of the longest. A run is its first position and its length,
	// with runMark added for the user.
	headerBytes, runBytes = 8, 8
	runMark               = 1 << 31
	queueBytes            = 3*headerBytes + 2*queueRuns*runBytes
)

// NewBlockQueue declares one in a task's body.
func NewBlockQueue(g *task.Graph) *BlockQueue {
	zero := func() kernel.U32 { return g.B.U32(0).Var() }
	return &BlockQueue{g, g.B, zero(), zero(), zero(), zero()}
}

func (q *BlockQueue) headerAt(i kernel.U32) kernel.Ptr {
	return q.g.Scratch(queueBytes).Index(i, headerBytes).Relaxed()
}

func (q *BlockQueue) run(level, i kernel.U32) kernel.Ptr {
	return q.g.Scratch(queueBytes).Plus(3*headerBytes).Index(level.Mask(1).Times(queueRuns).Add(i), runBytes)
}

func nextHeader(i kernel.U32) kernel.U32 { return kernel.Select(i.Is(2), i.Like(0), i.Plus(1)) }

func (q *BlockQueue) clear(header kernel.U32) {
	q.b.If(q.b.Thread().Below(2), func() { q.headerAt(header).Index(q.b.Thread(), 4).Store(q.b.U32(0)) })
}

// Start opens the first level. The whole block must call it.
func (q *BlockQueue) Start() {
	q.clear(q.b.U32(0))
	q.clear(q.b.U32(1))
	q.b.Barrier()
}

// Offer adds a run, unless it is too long or there is no room. Those are for the caller to keep elsewhere: it returns
// their count, and zero for the others. All lanes must call it.
func (q *BlockQueue) Offer(first, count kernel.U32, mark kernel.Bool) (refused kernel.U32) {
	b, header := q.b, q.headerAt(q.header)
	short := count.Minus(1).Below(BlockQueueRun)
	i := Take(header, short)
	taken := short.And(i.Below(queueRuns))
	b.If(taken, func() {
		at := q.run(q.level, i)
		at.Store(first)
		at.Plus(4).Store(count.Or(mark.U32().Times(runMark)))
	})
	b.If(count.Gt(header.Plus(4).U32()), func() { kernel.AtomicMax(header.Plus(4), count) })
	return kernel.Select(taken, b.U32(0), count)
}

// Swap ends a level, and reports whether the queue holds all the runs that were offered in it. The whole block must
// call it.
func (q *BlockQueue) Swap() (complete kernel.Bool) {
	b := q.b
	b.Barrier()
	offered, longest := q.headerAt(q.header).U32(), q.headerAt(q.header).Plus(4).U32()
	q.runs.Set(offered.Min(b.U32(queueRuns)))
	q.shift.Set(b.U32(32).Sub(longest.Max(b.U32(1)).Minus(1).LeadingZeros()))
	q.level.Set(q.level.Plus(1))
	q.header.Set(nextHeader(q.header))
	q.clear(nextHeader(q.header))
	return offered.Le(b.U32(queueRuns)).And(longest.Le(b.U32(BlockQueueRun)))
}

// Levels returns the number of swaps so far.
func (q *BlockQueue) Levels() kernel.U32 { return q.level }

// Runs returns the number of runs to read.
func (q *BlockQueue) Runs() kernel.U32 { return q.runs }

// Run reads one.
func (q *BlockQueue) Run(i kernel.U32) (first, count kernel.U32, mark kernel.Bool) {
	at := q.run(q.level.Minus(1), i)
	length := at.Plus(4).U32()
	return at.U32(), length.Mask(runMark - 1), length.Above(runMark - 1)
}

// Slots returns the number of lanes that a complete level needs.
func (q *BlockQueue) Slots() kernel.U32 { return q.runs.ShiftLeft(q.shift) }

// Slot returns the position of one, which exists unless its run is shorter.
func (q *BlockQueue) Slot(slot kernel.U32) (position kernel.U32, mark, exists kernel.Bool) {
	run := slot.ShiftRight(q.shift)
	first, count, mark := q.Run(run)
	offset := slot.Sub(run.ShiftLeft(q.shift))
	return first.Add(offset), mark, offset.Lt(count)
}

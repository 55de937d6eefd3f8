package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// Relay is a fan for one block and short runs, in shared memory. The block reads the runs of one leg while it adds
// those of the next, with one barrier between legs and no return to the scheduler. Every run of a leg gets as many
// lanes as the longest needs, so a lane finds its position without a search.
type Relay struct {
	g *task.Graph
	b *kernel.Builder
	// leg counts from 0, where there is nothing to read. Three tallies take turns, so that the one after the next can
	// be cleared while the other two are in use.
	leg, tally kernel.U32
	// These describe the runs to read: their number, and the log of the lanes for each.
	runs, shift kernel.U32
}

// RelayRun is the longest run that a relay takes.
const RelayRun = kernel.WarpSize

const (
	relayRuns = 1024
	// A tally counts a leg's runs, and holds the length of the longest. A run is its first position and its length,
	// with relayMark added for the user.
	tallyBytes, runBytes = 8, 8
	relayMark            = 1 << 31
	relayBytes           = 3*tallyBytes + 2*relayRuns*runBytes
)

// NewRelay declares one in a task's body.
func NewRelay(g *task.Graph) *Relay {
	zero := func() kernel.U32 { return g.B.U32(0).Var() }
	return &Relay{g, g.B, zero(), zero(), zero(), zero()}
}

func (r *Relay) tallyAt(i kernel.U32) kernel.Ptr {
	return r.g.Scratch(relayBytes).Index(i, tallyBytes).Relaxed()
}

func (r *Relay) run(leg, i kernel.U32) kernel.Ptr {
	return r.g.Scratch(relayBytes).Plus(3*tallyBytes).Index(leg.Mask(1).Times(relayRuns).Add(i), runBytes)
}

func nextTally(i kernel.U32) kernel.U32 { return kernel.Select(i.Is(2), i.Like(0), i.Plus(1)) }

func (r *Relay) clear(tally kernel.U32) {
	r.b.If(r.b.Thread().Below(2), func() { r.tallyAt(tally).Index(r.b.Thread(), 4).Store(r.b.U32(0)) })
}

// Start opens the first leg. The whole block must call it.
func (r *Relay) Start() {
	r.clear(r.b.U32(0))
	r.clear(r.b.U32(1))
	r.b.Barrier()
}

// Offer adds a run, unless it is too long or there is no room. Those are for the caller to keep elsewhere: it returns
// their count, and zero for the others. All lanes must call it.
func (r *Relay) Offer(first, count kernel.U32, mark kernel.Bool) (refused kernel.U32) {
	b, tally := r.b, r.tallyAt(r.tally)
	short := count.Minus(1).Below(RelayRun)
	i := Take(tally, short)
	taken := short.And(i.Below(relayRuns))
	b.If(taken, func() {
		at := r.run(r.leg, i)
		at.Store(first)
		at.Plus(4).Store(count.Or(mark.U32().Times(relayMark)))
	})
	b.If(count.Gt(tally.Plus(4).U32()), func() { kernel.AtomicMax(tally.Plus(4), count) })
	return kernel.Select(taken, b.U32(0), count)
}

// Turn ends a leg, and reports whether the relay holds all the runs that were offered in it. The whole block must
// call it.
func (r *Relay) Turn() (complete kernel.Bool) {
	b := r.b
	b.Barrier()
	offered, longest := r.tallyAt(r.tally).U32(), r.tallyAt(r.tally).Plus(4).U32()
	r.runs.Set(offered.Min(b.U32(relayRuns)))
	r.shift.Set(b.U32(32).Sub(longest.Max(b.U32(1)).Minus(1).LeadingZeros()))
	r.leg.Set(r.leg.Plus(1))
	r.tally.Set(nextTally(r.tally))
	r.clear(nextTally(r.tally))
	return offered.Le(b.U32(relayRuns)).And(longest.Le(b.U32(RelayRun)))
}

// Legs returns the number of turns so far.
func (r *Relay) Legs() kernel.U32 { return r.leg }

// Runs returns the number of runs to read.
func (r *Relay) Runs() kernel.U32 { return r.runs }

// Run reads one.
func (r *Relay) Run(i kernel.U32) (first, count kernel.U32, mark kernel.Bool) {
	at := r.run(r.leg.Minus(1), i)
	length := at.Plus(4).U32()
	return at.U32(), length.Mask(relayMark - 1), length.Above(relayMark - 1)
}

// Slots returns the number of lanes that a complete leg needs.
func (r *Relay) Slots() kernel.U32 { return r.runs.ShiftLeft(r.shift) }

// Slot returns the position of one, which exists unless its run is shorter.
func (r *Relay) Slot(slot kernel.U32) (position kernel.U32, mark, exists kernel.Bool) {
	run := slot.ShiftRight(r.shift)
	first, count, mark := r.Run(run)
	offset := slot.Sub(run.ShiftLeft(r.shift))
	return first.Add(offset), mark, offset.Lt(count)
}

package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// Sorting is a merge sort of record numbers, for any order. With a limit, each run keeps only that many of its
// records, so the work shrinks by half from pass to pass and the sort becomes a top-k. While a block has the threads
// to merge several pairs of runs, it also does the passes that follow on those, with a barrier between them.
type Sorting struct {
	Comment string
	// Count and Limit run in the coordinator. Limit may be nil.
	Count, Limit func() kernel.U64
	// Few is set if the limit may be MostShortlisted or less.
	Few bool
	// Before is called once in each task that compares. Its result tells whether record x sorts strictly before y.
	Before func(w *task.Warp) func(x, y kernel.U32) kernel.Bool
}

// Order is the result of a sort.
type Order struct {
	// Count is the number of ranks: that of the records, or the limit if it is lower.
	Count task.Var
	// runs holds the sorted runs. It is zero until the first pass, when each record is a run.
	runs task.Var
	// spread gives the logarithm of the distance between two records' numbers there, in numbers.
	spread func() kernel.U32
}

// At returns the record that has this rank.
func (o Order) At(rank kernel.U32) kernel.U32 { return o.recordAt(o.runs.Get(), rank) }

func (o Order) recordAt(runs kernel.U64, place kernel.U32) kernel.U32 {
	record := place.Var()
	place.Builder().If(runs.IsNot(0), func() { record.Set(global(runs).Index(place.ShiftLeft(o.spread()), 4).U32()) })
	return record
}

// sorter holds the state between tasks. A run starts at the place of its first record, even if a limit has cut the
// one before short, so that blocks at different passes keep apart.
type sorter struct {
	*Arena
	Order
	records, merged, spare task.Var
	// width is the number of records that went into each run.
	width task.Var
	// A lane merges grain outputs, after one search for where they start.
	grain task.Var
	// A task does so many passes over so many tiles. A tile of one pass is any block's worth of lanes.
	passes, tiles task.Var
}

const (
	// While there is a thread for each record, a grain of one keeps every lane busy. Larger sorts save searches instead.
	coarseGrain = 8
	// tilesPerPoll keeps the time between two looks at the cancel flag at a few milliseconds.
	tilesPerPoll = 64
)

// Sort appends the tasks of a sort.
func (a *Arena) Sort(sorting Sorting) Order {
	g, b := a.g, a.b
	word := func(name string) task.Var { return g.NewVar("sort." + name) }
	s := sorter{
		Arena: a, Order: Order{word("count"), word("runs"), func() kernel.U32 { return b.U32(0) }}, records: word("records"), merged: word("merged"), spare: word("spare"),
		width: word("width"), grain: word("grain"), passes: word("passes"), tiles: word("tiles"),
	}
	g.Do("start a sort", func() {
		records := sorting.Count()
		s.records.Set(records)
		s.Count.Set(records)
		if sorting.Limit != nil {
			s.Count.Set(records.Min(sorting.Limit()))
		}
		s.width.Set(b.U64(1))
		if g.InLoop() {
			s.runs.Set(b.U64(0))
		}
		s.merged.Set(a.Alloc(records.Times(8)))
		s.spare.Set(s.merged.Get().Add(records.Times(4)))
	})
	if sorting.Few {
		sorting.Before = withoutTies(sorting.Before)
		s.shortlist(sorting)
	}
	g.Loop("over passes", func() {
		g.ExitIf("one run is left", func() kernel.Bool { return s.width.Get().Ge(s.records.Get()).Or(s.Count.Get().Is(0)) })
		g.AddBlocks(task.BlockTask{
			Name: "merge", Comment: sorting.Comment, MaySolo: true, Prepare: s.prepare, Finish: s.finish,
			Body: func(w *task.Warp, part, parts kernel.U32) { s.mergeTiles(w, part, parts, sorting.Before(w)) },
		})
	})
	return s.Order
}

func bitLength(x kernel.U32) kernel.U32 { return x.Like(32).Sub(x.LeadingZeros()) }

func (s sorter) mergedLength(width kernel.U32) kernel.U32 { return width.Times(2).Min(s.Count.U32()) }

func (s sorter) lanesPerPair(width kernel.U32) kernel.U32 {
	return s.mergedLength(width).DivUp(s.grain.U32())
}

// prepare takes as many passes as the first one's lanes allow, since no later one needs more.
func (s sorter) prepare() (tiles kernel.U64) {
	b, width, records := s.b, s.width.U32(), s.records.U32()
	s.grain.Set(kernel.Select(records.Gt(b.Blocks().Mul(b.Threads())), b.U64(coarseGrain), b.U64(1)))
	lanes, runs := s.lanesPerPair(width), records.DivUp(width)
	passes := bitLength(b.Threads().Div(lanes)).Min(bitLength(runs.Minus(1))).Max(b.U32(1))
	groups := runs.Minus(1).ShiftRight(passes).Plus(1)
	s.passes.Set(passes.U64())
	s.tiles.Set(kernel.Select(passes.Is(1), groups.Mul(lanes).DivUp(b.Threads()), groups).U64())
	return s.tiles.Get()
}

func (s sorter) finish() {
	odd, merged, spare := s.passes.U32().Mask(1).Is(1), s.merged.Get(), s.spare.Get()
	s.runs.Set(kernel.Select(odd, merged, spare))
	s.merged.Set(kernel.Select(odd, spare, merged))
	s.spare.Set(s.runs.Get())
	s.width.Set(s.width.Get().ShiftLeft(s.passes.U32()))
}

// pass is where one reads and writes, and the width of the runs that it reads.
type pass struct {
	from, to kernel.U64
	width    kernel.U32
}

func (s sorter) mergeTiles(w *task.Warp, part, parts kernel.U32, before func(x, y kernel.U32) kernel.Bool) {
	b, passes := s.b, s.passes.U32()
	tile, turn := part.Var(), b.U32(0).Var()
	b.Loop("tile", func(tiles *kernel.Label) {
		p, next, left := pass{s.runs.Get().Var(), s.merged.Get().Var(), s.width.U32().Var()}, s.spare.Get().Var(), passes.Var()
		b.Loop("pass", func(loop *kernel.Label) {
			left.Set(left.Minus(1))
			perPair := s.lanesPerPair(p.width)
			lanes := kernel.Select(passes.Is(1), b.Threads(), perPair.ShiftLeft(left))
			b.If(b.Thread().Lt(lanes), func() { s.merge(p, tile.Mul(lanes).Add(b.Thread()), perPair, before) })
			loop.BreakIf(left.Is(0))
			b.Barrier()
			p.from.Set(p.to)
			p.to.Set(next)
			next.Set(p.from)
			p.width.Set(p.width.Times(2))
		})
		tile.Set(tile.Add(parts))
		tiles.BreakIf(tile.Ge(s.tiles.U32()))
		turn.Set(turn.Plus(1))
		b.If(turn.Mask(tilesPerPoll-1).Is(0), func() { tiles.BreakIf(w.BlockStopped()) })
	})
}

// merge writes one lane's part of the merger of two runs. On a tie the left run goes first.
func (s sorter) merge(p pass, lane, perPair kernel.U32, before func(x, y kernel.U32) kernel.Bool) {
	b := s.b
	pair, kept := lane.Div(perPair), p.width.Min(s.Count.U32())
	from := lane.Sub(pair.Mul(perPair)).Mul(s.grain.U32())

	left := pair.U64().Mul(p.width.U64()).Times(2).Min(s.records.Get()).U32()
	right, remaining := left.Add(p.width), s.records.U32().Sub(left)
	leftLength, rightLength := kept.Min(remaining), kept.Min(remaining.Sub(p.width.Min(remaining)))
	to := from.Add(s.grain.U32()).Min(s.mergedLength(p.width)).Min(leftLength.Add(rightLength))
	rightFirst := func(l, r kernel.U32) kernel.Bool {
		return before(s.recordAt(p.from, right.Add(r)), s.recordAt(p.from, left.Add(l)))
	}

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
			record := s.recordAt(p.from, kernel.Select(fromRight, right.Add(other), left.Add(taken)))
			global(p.to).Index(left.Add(at), 4).Store(record)
			taken.Set(taken.Add(fromRight.Not().U32()))
		})
	})
}

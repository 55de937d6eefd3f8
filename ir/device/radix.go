package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// RadixSorting is a stable sort of record numbers by unsigned words, from the lowest digit to the highest. It first
// measures the keys, so that it makes passes only for the bits in which they differ.
type RadixSorting struct {
	Comment string
	// Count runs in the coordinator.
	Count func() kernel.U64
	// Keys returns a record's words, the most significant first. It runs in one lane, and cannot fail.
	Keys func(record kernel.U32) []kernel.U64
}

const (
	digitBits = 8
	digits    = 1 << digitBits
	// A pass moves pairs: a record's number in the lower half of a word, and sliceBits of its key in the upper.
	sliceBits = 32
	pairBytes = 8
	// A tile is so many pairs for each thread of a block, whose loads overlap.
	pairsPerThread = 4
	mostWarps      = 32
	// The scratch holds the word that BlockStopped uses, a word for each digit, and 16 bits for each warp and digit.
	digitsAt     = 8
	warpCountsAt = digitsAt + 4*digits
	radixScratch = warpCountsAt + 2*digits*mostWarps
)

type radixSorter struct {
	*Arena
	Order
	keys *packedKeys
	// spare receives the pairs of the next pass, and histogram has the count of each digit in each part.
	spare, histogram task.Var
	// sorted is the number of low bits that the pairs are in order of.
	sorted task.Var
}

// RadixSort appends the tasks of a sort.
func (a *Arena) RadixSort(sorting RadixSorting) Order {
	g, b := a.g, a.b
	word := func(name string) task.Var { return g.NewVar("sort." + name) }
	s := radixSorter{
		Arena: a, Order: Order{word("count"), word("pairs"), func() kernel.U32 { return b.U32(1) }}, spare: word("spare"), histogram: word("histogram"), sorted: word("bits done"),
	}
	g.Do("start a sort", func() {
		records := sorting.Count()
		s.Count.Set(records)
		s.sorted.Set(b.U64(0))
		s.runs.Set(a.Alloc(records.Times(2 * pairBytes)))
		s.spare.Set(s.runs.Get().Add(records.Times(pairBytes)))
		s.histogram.Set(a.Alloc(s.tiles().Min(b.Blocks().U64()).Times(4 * digits)))
	})
	s.keys = a.measureKeys(s.Count.Get, sorting.Keys)
	done := func() kernel.Bool { return s.sorted.Get().Ge(s.keys.bits.Get()) }
	g.Loop("over digits", func() {
		g.Add(task.Task{
			Name: "slice", Comment: "pair each record with the next bits of its key", Body: s.slice,
			Prepare: func() kernel.U64 {
				sorted := s.sorted.Get()
				return kernel.Select(sorted.Is(0).Or(sorted.Mask(sliceBits-1).Is(0).And(done().Not())), s.Count.Get(), b.U64(0))
			},
		})
		g.ExitIf("no digit is left", done)
		g.AddBlocks(task.BlockTask{Name: "histogram", Comment: "count the digits in each part", MaySolo: true, Prepare: s.tiles, Body: s.count})
		g.AddBlocks(task.BlockTask{
			Name: "radix", Comment: sorting.Comment, MaySolo: true, Prepare: s.tiles, Body: s.scatter,
			Finish: func() {
				moved := s.spare.Get()
				s.spare.Set(s.runs.Get())
				s.runs.Set(moved)
				s.sorted.Set(s.sorted.Get().Plus(digitBits))
			},
		})
	}).Slow = true
	return s.Order
}

// SortBySize appends both sorts, and runs the one that is faster for the number of records. The merging must have no limit.
// A radix sort has three tasks for each digit, and overtakes a merge sort at about twice what the coordinator runs alone.
func (a *Arena) SortBySize(merging Sorting, keys func(record kernel.U32) []kernel.U64) Order {
	count, many := merging.Count, a.g.NewVar("sort.by radix")
	var byRadix Order
	few := func() kernel.Bool {
		many.Set(count().Gt(a.g.Request(abi.RequestSolo).Mul(a.g.WholeBlock()).Times(2)).U64())
		return many.Get().Is(0)
	}
	a.g.Unless("the records are few", few, func() { byRadix = a.RadixSort(RadixSorting{Comment: merging.Comment, Keys: keys, Count: count}) })
	merging.Count = func() kernel.U64 { return kernel.Select(many.Get().Is(0), count(), a.b.U64(0)) }
	order := a.Sort(merging)
	a.g.Do("take the order", func() {
		a.b.If(many.Get().IsNot(0), func() {
			order.Count.Set(byRadix.Count.Get())
			order.runs.Set(byRadix.runs.Get())
		})
	})
	order.spread = many.U32
	return order
}

func (s radixSorter) tileSize() kernel.U32 { return s.b.Threads().Times(pairsPerThread) }

func (s radixSorter) tiles() kernel.U64 { return s.Count.Get().DivUp(s.tileSize().U64()) }

func (s radixSorter) slice(w *task.Warp) {
	s.runs.Touch()
	sorted := s.sorted.U32()
	bitsFrom := s.keys.reader(sorted)
	w.Each(func(i kernel.U32) {
		pair, record := global(s.runs.Get()).Index(i, pairBytes), i.Var()
		s.b.If(sorted.IsNot(0), func() { record.Set(pair.U32()) })
		pair.Store(bitsFrom(record).Shl(sliceBits).Or(record.U64()))
	})
}

// held is a pair in a lane's registers.
type held struct {
	pair  kernel.U64
	digit kernel.U32
	live  kernel.Bool
}

// eachTile has a block go through its part. Within a tile, each warp has consecutive pairs.
func (s radixSorter) eachTile(w *task.Warp, part, parts kernel.U32, body func([]held)) {
	b, count := s.b, s.Count.U32()
	tiles, shift := s.tiles().U32(), s.sorted.U32().Mask(sliceBits-1).Plus(sliceBits)
	each := tiles.DivUp(parts)
	b.For("tile", part.Mul(each), part.Plus(1).Mul(each).Min(tiles), func(tile kernel.U32, loop *kernel.Label) {
		first := tile.Mul(s.tileSize()).Add(b.Thread().Sub(b.Lane()).Times(pairsPerThread)).Add(b.Lane())
		pairs := make([]held, pairsPerThread)
		for i := range pairs {
			at := first.Plus(uint32(i * kernel.WarpSize))
			pair := global(s.runs.Get()).Index(at.Min(count.Minus(1)), pairBytes).U64()
			pairs[i] = held{pair, pair.ShiftRight(shift).U32().Mask(digits - 1), at.Lt(count)}
		}
		body(pairs)
		b.If(tile.Mask(4*tilesPerPoll-1).Is(4*tilesPerPoll-1), func() { loop.BreakIf(w.BlockStopped()) })
	})
}

// eachDigit shares the digits among so many threads, of which this is the given one. Warps stay whole.
func eachDigit(thread, threads kernel.U32, body func(digit kernel.U32)) {
	thread.Builder().Stride("digit", thread, threads, digits, body)
}

func (s radixSorter) ofDigit(digit kernel.U32) kernel.Ptr {
	return s.g.Scratch(radixScratch).Plus(digitsAt).Index(digit, 4)
}

func (s radixSorter) ofWarp(warp, digit kernel.U32) kernel.Ptr {
	return s.g.Scratch(radixScratch).Plus(warpCountsAt).Index(warp.Times(digits).Add(digit), 2)
}

func (s radixSorter) ofPart(part, digit kernel.U32) kernel.Ptr {
	return global(s.histogram.Get()).Index(part.Times(digits).Add(digit), 4)
}

func (s radixSorter) count(w *task.Warp, part, parts kernel.U32) {
	b := s.b
	s.histogram.Touch()
	eachDigit(b.Thread(), b.Threads(), func(digit kernel.U32) { s.ofDigit(digit).Store(b.U32(0)) })
	b.Barrier()
	s.eachTile(w, part, parts, func(pairs []held) {
		for _, p := range pairs {
			b.If(p.live, func() { kernel.AtomicAdd(s.ofDigit(p.digit), b.U32(1)) })
		}
	})
	b.Barrier()
	eachDigit(b.Thread(), b.Threads(), func(digit kernel.U32) { s.ofPart(part, digit).Store(s.ofDigit(digit).U32()) })
}

// findStarts leaves in each digit's word where the part's first pair with that digit goes.
func (s radixSorter) findStarts(part, parts kernel.U32) {
	b := s.b
	total := func(digit kernel.U32) kernel.Ptr { return s.g.Scratch(radixScratch).Plus(warpCountsAt).Index(digit, 4) }
	eachDigit(b.Thread(), b.Threads(), func(digit kernel.U32) {
		all, before := b.U32(0).Var(), b.U32(0).Var()
		b.For("part", b.U32(0), parts, func(other kernel.U32, _ *kernel.Label) {
			before.Set(kernel.Select(other.Eq(part), all, before))
			all.Set(all.Add(s.ofPart(other, digit).U32()))
		})
		total(digit).Store(all)
		s.ofDigit(digit).Store(before)
	})
	b.Barrier()
	b.If(b.Thread().Below(kernel.WarpSize), func() {
		lower := b.U32(0).Var()
		eachDigit(b.Lane(), b.U32(kernel.WarpSize), func(digit kernel.U32) {
			all := total(digit).U32()
			through := PrefixSum(all).Add(lower)
			s.ofDigit(digit).Store(s.ofDigit(digit).U32().Add(through).Sub(all))
			lower.Set(through.FromLane(b.U32(lastLane)))
		})
	})
	b.Barrier()
}

// scatter moves a part's pairs. A pair's place is the end of its digit's run so far, less the pairs with that digit in its
// own warp and the later ones, plus those before it in its warp.
func (s radixSorter) scatter(w *task.Warp, part, parts kernel.U32) {
	b := s.b
	s.spare.Touch()
	s.findStarts(part, parts)
	warp, warps := b.Thread().Shr(5), b.Threads().Shr(5)
	s.eachTile(w, part, parts, func(pairs []held) {
		for at := 0; at < 2*digits; at += 8 * kernel.WarpSize {
			s.ofWarp(warp, b.Lane().Times(4)).Plus(at).Store(b.U64(0))
		}
		ranks := make([]kernel.U32, len(pairs))
		for i, p := range pairs {
			peers := sameDigit(p.digit, p.live.Ballot())
			b.SyncWarp()
			ranks[i] = s.ofWarp(warp, p.digit).U16().Add(peers.And(b.LanesBelow()).PopCount())
			b.SyncWarp()
			b.If(peers.ShiftRight(b.Lane()).Is(1), func() { s.ofWarp(warp, p.digit).StoreU16(ranks[i].Plus(1)) })
		}
		b.Barrier()
		eachDigit(b.Thread(), b.Threads(), func(digit kernel.U32) {
			later := b.U32(0).Var()
			b.For("warp", b.U32(0), warps, func(i kernel.U32, _ *kernel.Label) {
				count := s.ofWarp(warps.Sub(i).Minus(1), digit)
				later.Set(later.Add(count.U16()))
				count.StoreU16(later)
			})
			s.ofDigit(digit).Store(s.ofDigit(digit).U32().Add(later))
		})
		b.Barrier()
		for i, p := range pairs {
			place := s.ofDigit(p.digit).U32().Sub(s.ofWarp(warp, p.digit).U16()).Add(ranks[i])
			b.If(p.live, func() { global(s.spare.Get()).Index(place, pairBytes).Store(p.pair) })
		}
		b.SyncWarp()
	})
}

// sameDigit returns those of some lanes that have this lane's digit. A vote for each bit is faster than a match, whose time
// grows with the number of values.
func sameDigit(digit, lanes kernel.U32) (peers kernel.U32) {
	b := digit.Builder()
	args := []kernel.Value{digit, lanes}
	f := b.Define("same_digit", kernel.Refs{&digit, &lanes}, func() {
		b.Describe("Finds those of some lanes (arg1) that have this lane's digit (arg0).")
		for bit := range digitBits {
			set := digit.Mask(1 << bit).IsNot(0)
			votes := set.Ballot()
			lanes = lanes.And(kernel.Select(set, votes, votes.Not()))
		}
		b.Return(lanes)
	})
	b.Call(f, kernel.Refs{&peers}, args...)
	return peers
}

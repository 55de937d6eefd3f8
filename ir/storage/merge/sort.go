package merge

import "github.com/gfqlc/gfqlc/ir/kernel"

// A prefix sum and a pass of the radix sort both give each warp a tile of consecutive items. A first kernel sums each tile
// up, a prefix sum of those gives each its start, and a second kernel goes through the tile again in order.

// tiling is the size of the tiles, in groups of 32 items.
type tiling struct {
	e             *entry
	groups, tiles kernel.U32
}

func (e *entry) tiling() tiling {
	groups := e.number("groups")
	return tiling{e, groups, e.runs(kernel.WarpSize).DivUp(groups)}
}

// eachGroup goes through a tile with all lanes. Their items may be past the end.
func (t tiling) eachGroup(tile kernel.U32, body func(i kernel.U32)) {
	first := tile.Mul(t.groups)
	t.e.For("groups", first, first.Add(t.groups).Min(t.e.runs(kernel.WarpSize)), func(group kernel.U32, _ *kernel.Label) {
		body(group.Shl(5).Add(t.e.Lane()))
	})
}

// What a prefix sum adds for an item. The runtime's storage package has the same numbers.
const (
	addValue = iota
	addBits
	addIfNone
)

// summands returns the code that reads what an item adds. The last item is not in the array, and gets the total.
func (e *entry) summands() func(i kernel.U32) kernel.U32 {
	from, add := e.input("from"), e.number("add")
	return func(i kernel.U32) kernel.U32 {
		x := e.U32(0).Var()
		e.If(i.Lt(e.n.Minus(1)), func() {
			item := from.Index(i, 4).U32()
			x.Set(kernel.Select(add.Is(addValue), item, kernel.Select(add.Is(addBits), item.PopCount(), item.Is(none).U32())))
		})
		return x
	}
}

// sumLanes returns the sum of x over this lane and those below it, and that over all lanes.
func (e *entry) sumLanes(x kernel.U32) (upTo, all kernel.U32) {
	for distance := uint32(1); distance < kernel.WarpSize; distance *= 2 {
		x = x.Add(kernel.Select(e.Lane().Below(distance), e.U32(0), x.FromBelow(distance)))
	}
	return x, x.FromLane(e.U32(kernel.WarpSize - 1))
}

func sumTiles(e *entry) {
	sums, summand, t := e.output("sums"), e.summands(), e.tiling()
	e.eachTile(t.tiles, func(tile kernel.U32) {
		sum := e.U32(0).Var()
		t.eachGroup(tile, func(i kernel.U32) { sum.Set(sum.Add(summand(i))) })
		_, all := e.sumLanes(sum)
		e.If(e.Lane().Is(0), func() { sums.Index(tile, 4).Store(all) })
	})
}

// scanTiles stores the sum of the items before each. A lone tile needs no starts.
func scanTiles(e *entry) {
	to, summand, t, starts := e.output("to"), e.summands(), e.tiling(), e.input("starts")
	e.eachTile(t.tiles, func(tile kernel.U32) {
		sum := e.through(starts, tile)
		t.eachGroup(tile, func(i kernel.U32) {
			x := summand(i)
			upTo, all := e.sumLanes(x)
			e.If(i.Lt(e.n), func() { to.Index(i, 4).Store(sum.Add(upTo).Sub(x)) })
			sum.Set(sum.Add(all))
		})
	})
}

const (
	digits       = 256
	warpsInBlock = 8
)

// A pass sorts keys stably by the byte at a shift.
type pass struct {
	tiling
	keys  kernel.Ptr
	shift kernel.U32
	// counters is the warp's own shared memory, with a number for each digit.
	counters kernel.Ptr
}

func (e *entry) pass() pass {
	counters := e.At(e.Shared("counters", warpsInBlock*digits*4)).Index(e.Thread().Shr(5), digits*4)
	return pass{keys: e.input("keys"), shift: e.number("shift"), tiling: e.tiling(), counters: counters}
}

func (p pass) digit(key kernel.U64) kernel.U32 { return key.ShiftRight(p.shift).U32().Mask(digits - 1) }

// eachDigit shares the digits among the lanes, with each one's counter and its place in an array by digit and then by tile.
func (p pass) eachDigit(tile kernel.U32, array kernel.Ptr, body func(counter, place kernel.Ptr)) {
	e := p.e
	e.SyncWarp()
	e.For("digits", e.U32(0), e.U32(digits/kernel.WarpSize), func(k kernel.U32, _ *kernel.Label) {
		digit := k.Shl(5).Add(e.Lane())
		body(p.counters.Index(digit, 4), array.Index(digit.Mul(p.tiles).Add(tile), 4))
	})
	e.SyncWarp()
}

func countDigits(e *entry) {
	counts, p := e.output("counts"), e.pass()
	e.eachTile(p.tiles, func(tile kernel.U32) {
		p.eachDigit(tile, counts, func(counter, _ kernel.Ptr) { counter.Store(e.U32(0)) })
		p.eachGroup(tile, func(i kernel.U32) {
			e.If(i.Lt(e.n), func() { kernel.AtomicAdd(p.counters.Index(p.digit(p.keys.Index(i, 8).U64()), 4), e.U32(1)) })
		})
		p.eachDigit(tile, counts, func(counter, place kernel.Ptr) { place.Store(counter.U32()) })
	})
}

// dealDigits moves each key and its value to their place. Without values, that of a key is its position.
func dealDigits(e *entry) {
	starts, p := e.input("starts"), e.pass()
	values, toKeys, toValues := e.input("values"), e.output("toKeys"), e.output("toValues")
	e.eachTile(p.tiles, func(tile kernel.U32) {
		p.eachDigit(tile, starts, func(counter, place kernel.Ptr) { counter.Store(place.U32()) })
		p.eachGroup(tile, func(i kernel.U32) {
			present, read := i.Lt(e.n), i.Min(e.n.Minus(1))
			key, value := p.keys.Index(read, 8).U64(), e.through(values, read)
			digit := p.digit(key)
			peers := digit.Peers().And(present.Ballot())
			counter, rank := p.counters.Index(digit, 4), peers.And(e.LanesBelow()).PopCount()
			start := counter.U32()
			e.SyncWarp() // all lanes have read their counters before one writes
			e.If(present, func() {
				e.If(rank.Is(0), func() { counter.Store(start.Add(peers.PopCount())) })
				toKeys.Index(start.Add(rank), 8).Store(key)
				toValues.Index(start.Add(rank), 4).Store(value)
			})
			e.SyncWarp()
		})
	})
}

// rank sorts a few keys stably by their bits from a shift on, in one launch. A warp counts the keys that go before one.
func rank(e *entry) {
	keys, shift, values, toKeys, toValues := e.input("keys"), e.number("shift"), e.input("values"), e.output("toKeys"), e.output("toValues")
	e.eachTile(e.n, func(i kernel.U32) {
		key, before, other := keys.Index(i, 8).U64(), e.U32(0).Var(), e.Lane().Var()
		own := key.ShiftRight(shift)
		e.Loop("others", func(loop *kernel.Label) {
			loop.BreakIf(other.Ge(e.n))
			theirs := keys.Index(other, 8).U64().ShiftRight(shift)
			before.Set(before.Add(theirs.Lt(own).Or(theirs.Eq(own).And(other.Lt(i))).U32()))
			other.Set(other.Plus(kernel.WarpSize))
		})
		_, position := e.sumLanes(before)
		e.If(e.Lane().Is(0), func() {
			toKeys.Index(position, 8).Store(key)
			toValues.Index(position, 4).Store(e.through(values, i))
		})
	})
}

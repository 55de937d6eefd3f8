package operator

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

// A cell is a word or two of a group's entry that rows contribute to, in any order.
type cell struct {
	op cellOp
	// offset is its place in the entry.
	offset int
}

type cellOp uint8

const (
	// addOnes takes only 0 and 1 from a row, which lets a warp count the lanes of a group before it adds.
	addOnes cellOp = iota
	// addWide is a 128-bit sum, low word first. It cannot overflow on the way, so only the total is checked, and the
	// order of the rows does not decide whether a query fails.
	addWide
	addFloat
	// addExact is a sum of floats, and then the sum of what rounding has taken from that.
	addExact
	least
	greatest
	// owned is a word that starts as zero, and that its aggregate updates itself.
	owned
)

// identity returns the words that change nothing.
func (op cellOp) identity() []uint64 {
	switch op {
	case addWide, addExact:
		return []uint64{0, 0}
	case least:
		return []uint64{math.MaxInt64}
	case greatest:
		return []uint64{1 << 63}
	default:
		return []uint64{0}
	}
}

func (c cell) start(b *kernel.Builder, entry kernel.Ptr) {
	for i, word := range c.op.identity() {
		c.word(entry, i).Store(b.U64(word))
	}
}

func (c cell) word(entry kernel.Ptr, i int) kernel.Ptr { return entry.Plus(c.offset + 8*i) }

func (c cell) read(entry kernel.Ptr) kernel.U64 { return c.word(entry, 0).U64() }

// merge adds a contribution to variables.
func (op cellOp) merge(total, x []kernel.U64) {
	switch op {
	case addOnes:
		total[0].Set(total[0].Add(x[0]))
	case addWide:
		total[0].Set(total[0].Add(x[0]))
		total[1].Set(total[1].Add(x[1]).Add(total[0].Lt(x[0]).U64()))
	case addFloat:
		total[0].Set(kernel.FromBits(total[0]).Add(kernel.FromBits(x[0])).Bits())
	case addExact:
		sum := exactSum(kernel.FromBits(total[0]), kernel.FromBits(x[0]))
		total[1].Set(kernel.FromBits(total[1]).Add(kernel.FromBits(x[1])).Add(sum.low).Bits())
		total[0].Set(sum.high.Bits())
	case least:
		total[0].Set(total[0].I64().Min(x[0].I64()).U64())
	case greatest:
		total[0].Set(total[0].I64().Max(x[0].I64()).U64())
	case owned:
	}
}

// apply adds a contribution to an entry that other lanes add to as well.
func (c cell) apply(entry kernel.Ptr, x []kernel.U64) {
	b, word := x[0].Builder(), c.word(entry, 0).Relaxed()
	switch c.op {
	case addOnes:
		b.If(x[0].IsNot(0), func() { kernel.AtomicAdd(word, x[0]) })
	case addWide:
		high := x[1].Var()
		b.If(x[0].IsNot(0), func() { high.Set(high.Add(kernel.AtomicAdd(word, x[0]).Add(x[0]).Lt(x[0]).U64())) })
		b.If(high.IsNot(0), func() { kernel.AtomicAdd(c.word(entry, 1), high) })
	case addFloat:
		b.If(x[0].IsNot(0), func() { kernel.AtomicAdd(word, kernel.FromBits(x[0])) })
	case addExact:
		term := kernel.FromBits(x[0])
		lost := exactSum(kernel.AtomicAdd(word, term), term).low.Add(kernel.FromBits(x[1]))
		b.If(lost.Ne(lost.Like(0)), func() { kernel.AtomicAdd(c.word(entry, 1), lost) })
	// Most rows change no extreme, and loads of one address do not queue as atomic operations do.
	case least:
		b.If(x[0].I64().Lt(word.U64().I64()), func() { kernel.AtomicMin(word, x[0].I64()) })
	case greatest:
		b.If(x[0].I64().Gt(word.U64().I64()), func() { kernel.AtomicMax(word, x[0].I64()) })
	case owned:
	}
}

// wideInt reads a 128-bit sum.
func (c cell) wideInt(entry kernel.Ptr) (sum kernel.I64, fits kernel.Bool) {
	sum = c.read(entry).I64()
	return sum, c.word(entry, 1).U64().I64().Eq(sum.Shr(63))
}

func (c cell) wideFloat(entry kernel.Ptr) kernel.F64 {
	sum, fits := c.wideInt(entry)
	high := c.word(entry, 1).U64().I64().F64()
	return kernel.Select(fits, sum.F64(), high.MulAdd(high.Like(1<<64), sum.U64().F64()))
}

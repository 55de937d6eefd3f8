package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
)

// This file has hash tables that only add. Each lies between two boxes of an array, and has room for all its keys.

// clearedArray appends the task that makes an array of zeros, whose items are whole words.
func (l *lowerer) clearedArray(what string, size int, count func() kernel.U64) array {
	a := l.newArray(what, size)
	words := func() kernel.U64 {
		n := count()
		l.Arena.CheckCount(n, size)
		l.allocate(a, l.B.U64(0), n)
		return n.Times(uint64(size / 8))
	}
	l.EachItem("clear", "clear the "+what, words, func(_ *pipeline.Pipe, i kernel.U32) { a.change(l.B.U32(0)).Index(i, 8).Store(l.B.U64(0)) })
	return a
}

// probeBoxes calls try with the boxes of a table, from a key's own on, until it leaves the loop.
func probeBoxes(boxes array, key kernel.U64, first, end kernel.U32, try func(box kernel.Ptr, loop *kernel.Label)) {
	at := first.Add(value.HashWord(key).MulHigh(end.Sub(first))).Var()
	key.Builder().Loop("probe", func(loop *kernel.Label) {
		try(boxes.change(at), loop)
		at.Set(kernel.Select(at.Plus(1).Eq(end), first, at.Plus(1)))
	})
}

// deposit adds an amount, which is not zero, to a label's sum, and returns that. A box is zero, or the sum above its label.
func deposit(boxes array, label, amount, first, end kernel.U32) kernel.U32 {
	b, sum := label.Builder(), amount.Var()
	probeBoxes(boxes, label.U64(), first, end, func(box kernel.Ptr, loop *kernel.Label) {
		held := kernel.AtomicCAS(box, b.U64(0), pair(amount, label))
		loop.BreakIf(held.Is(0))
		b.If(held.U32().Eq(label), func() {
			sum.Set(kernel.AtomicAdd(box, amount.U64().Shl(32)).Shr(32).U32().Add(amount))
			loop.Break()
		})
	})
	return sum
}

// depositWide adds to the sum of a key, which is not zero, and reports whether that is new. A box is a word for each.
func depositWide(boxes array, key, amount kernel.U64, size kernel.U32) (fresh kernel.Bool) {
	b := key.Builder()
	fresh = b.Bool(false).Var()
	probeBoxes(boxes, key, b.U32(0), size, func(box kernel.Ptr, loop *kernel.Label) {
		held := kernel.AtomicCAS(box, b.U64(0), key)
		b.If(held.Is(0).Or(held.Eq(key)), func() {
			kernel.AtomicAdd(box.Plus(8), amount)
			fresh.Set(held.Is(0))
			loop.Break()
		})
	})
	return fresh
}

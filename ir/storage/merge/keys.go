package merge

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/storage"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// hashed is cells with what it takes to hash them.
type hashed struct {
	cells
	dictionary kernel.Ptr
}

func (e *entry) hashed() hashed { return hashed{e.cells(), e.input("dictionary")} }

// hash is as abi.KeySlots defines it.
func (h hashed) hash(payload kernel.U64) kernel.U32 {
	state := payload.Times(abi.HashMultiplier)
	hash := state.Xor(state.Shr(32)).Times(abi.HashMultiplier).Shr(32).U32().Var()
	h.e.If(h.form.Above(formFloat), func() { hash.Set(h.dictionary.Index(payload.U32(), abi.ObjectAlign).Plus(4).U32()) })
	return hash
}

// find looks payloads up in a table's key index, and stores each node, or none, a stride after the last. Those may lie
// within the payloads. A null finds none, as do a string that is none and the key of a node that is gone.
func find(e *entry) {
	to, stride, payloads, nulls, gone := e.output("to"), e.word("stride"), e.output("payloads"), e.input("nulls"), e.input("gone")
	keys, slots, mask, first, count := e.hashed(), e.input("slots"), e.number("mask"), e.number("first"), e.number("count")
	e.each(func(i kernel.U32) {
		payload, node := payloads.Index(i, 8).U64(), e.U32(none).Var()
		e.Block("found", func(found *kernel.Label) {
			found.BreakIf(e.hasBit(nulls, i))
			e.If(mask.Is(0), func() {
				row := payload.Sub(slots.Addr())
				e.If(row.Lt(count.U64()), func() { node.Set(first.Add(row.U32())) })
				found.Break()
			})
			found.BreakIf(keys.form.Above(formFloat).And(payload.Is(none)))
			slot := keys.hash(payload).Var()
			e.Loop("probe", func(*kernel.Label) {
				node.Set(slots.Index(slot.And(mask), 4).U32())
				found.BreakIf(node.Is(none))
				found.BreakIf(keys.payload(node).Eq(payload))
				slot.Set(slot.Plus(1))
			})
		})
		e.If(node.IsNot(none), func() { e.If(e.hasBit(gone, node), func() { node.Set(e.U32(none)) }) })
		to.Add(i.U64().Mul(stride)).Store(node)
	})
}

// countUp reports the first of some integer keys, and then whether any fails to follow the one before it.
func countUp(e *entry) {
	report, keys := e.output("report"), e.cells()
	first := keys.payload(e.U32(0))
	e.each(func(i kernel.U32) {
		e.If(i.Is(0), func() { report.Store(first) })
		// Where keys are scattered, nearly all lanes would write the one word.
		e.If(keys.payload(i).Ne(first.Add(i.U64())), func() { e.If(report.Plus(8).Relaxed().U32().Is(0), func() { e.raise(report.Plus(8)) }) })
	})
}

// hashKeys puts the nodes from first into a key index, and reports whether two have one key.
func hashKeys(e *entry) {
	repeated, keys, slots, mask, first := e.output("repeated"), e.hashed(), e.output("slots"), e.number("mask"), e.number("first")
	e.each(func(i kernel.U32) {
		node := first.Add(i)
		payload := keys.payload(node)
		slot := keys.hash(payload).Var()
		e.Loop("probe", func(loop *kernel.Label) {
			other := kernel.AtomicCAS(slots.Index(slot.And(mask), 4), e.U32(none), node)
			loop.BreakIf(other.Is(none))
			e.If(keys.payload(other).Eq(payload), func() {
				e.raise(repeated)
				loop.Break()
			})
			slot.Set(slot.Plus(1))
		})
	})
}

// bucket makes the entries of a column's index, as edges from a bucket to a row. They are for the elements with some numbers
// or, without those, for the table from its first. Nulls go into the bucket after the last.
func bucket(e *entry) {
	to, numbers, first, column, valid, mask := e.output("to"), e.input("numbers"), e.number("first"), e.hashed(), e.input("valid"), e.number("mask")
	e.each(func(i kernel.U32) {
		element := kernel.Select(given(numbers), e.through(numbers, i), first.Add(i))
		bucket := column.hash(storage.IndexedWord(column.payload(element))).And(mask).Var()
		e.If(given(valid), func() { e.If(bit(valid, element).Not(), func() { bucket.Set(mask.Plus(1)) }) })
		to.Index(i, 8).Store(join(bucket, element.Sub(first)))
	})
}

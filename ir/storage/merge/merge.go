// Package merge generates the kernels that build and change a graph on its device. The runtime embeds their PTX, and its
// package storage says in what order they run. It is the compiler's own and no API.
//
// Each kernel is one parallel loop. Its first parameter is the number of items, and any grid of whole warps will do, with
// at most 256 threads in a block. Kernels hand arrays on only by the order of their stream, so none needs a fence. An
// array that is indexed by the numbers of nodes or relationships is biased, as in package abi.
package merge

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// none stands for no node and no position.
const none = abi.NoNode

var kernels = map[string]func(*entry){
	"fill": fill, "widen": widen, "place": place, "unpack": unpack, "pack": pack, "relocate": relocate,
	"move1": move(1), "move2": move(2), "move4": move(4), "move8": move(8), "renumber": renumber,
	"mark": mark, "splice": planSplice, "invert": invert, "landing": landing, "seat": seat,
	"find": find, "countUp": countUp, "hashKeys": hashKeys, "bucket": bucket,
	"settle": settle, "markEdges": markEdges, "locate": locate, "enter": enter, "offsets": offsets, "degrees": degrees,
	"rank": rank, "sumTiles": sumTiles, "scanTiles": scanTiles, "countDigits": countDigits, "dealDigits": dealDigits,
}

// Modules returns a module for each kernel, by the name of its entry.
func Modules() (map[string]*kernel.Module, error) {
	modules := map[string]*kernel.Module{}
	for name, body := range kernels {
		e, f := &entry{Builder: kernel.NewBuilder()}, kernel.NewFunc(name)
		f.Entry = true
		e.In(f.Body, func() {
			e.n = e.number("n")
			body(e)
		})
		var err error
		if modules[name], err = e.Finish(f); err != nil {
			return nil, err
		}
	}
	return modules, nil
}

// An entry is a kernel that is being written. It takes its parameters in the order in which it asks for them.
type entry struct {
	*kernel.Builder
	n kernel.U32
}

func (e *entry) word(name string) (word kernel.U64) {
	e.Param(name, &word)
	return word
}

func (e *entry) number(name string) kernel.U32 { return e.word(name).U32() }

// input is an array that the kernel does not write.
func (e *entry) input(name string) kernel.Ptr { return kernel.PtrTo(kernel.ReadOnly, e.word(name)) }

func (e *entry) output(name string) kernel.Ptr { return kernel.PtrTo(kernel.Global, e.word(name)) }

// given holds if an optional array is there.
func given(array kernel.Ptr) kernel.Bool { return array.Addr().IsNot(0) }

// through returns item i of an optional array of numbers, or i without the array.
func (e *entry) through(array kernel.Ptr, i kernel.U32) kernel.U32 {
	item := i.Var()
	e.If(given(array), func() { item.Set(array.Index(i, 4).U32()) })
	return item
}

func bit(bits kernel.Ptr, i kernel.U32) kernel.Bool {
	return bits.Index(i.Shr(5), 4).U32().ShiftRight(i.Mask(31)).Mask(1).IsNot(0)
}

// hasBit is bit for an optional set, which is empty if it is not there.
func (e *entry) hasBit(bits kernel.Ptr, i kernel.U32) kernel.Bool {
	has := e.Bool(false).Var()
	e.If(given(bits), func() { has.Set(bit(bits, i)) })
	return has
}

func setBit(bits kernel.Ptr, i kernel.U32) {
	kernel.AtomicOr(bits.Index(i.Shr(5), 4), i.Like(1).ShiftLeft(i.Mask(31)))
}

// raise sets a flag for the host.
func (e *entry) raise(flag kernel.Ptr) { flag.Relaxed().Store(e.U32(1)) }

// runs returns how many runs of a size hold the items. It does not overflow, as rounding up in 32 bits would.
func (e *entry) runs(size uint64) kernel.U32 { return e.n.U64().Plus(size - 1).Over(size).U32() }

// eachTile shares some tiles of work among the warps. All lanes of a warp run body.
func (e *entry) eachTile(tiles kernel.U32, body func(tile kernel.U32)) {
	inBlock := e.Threads().Shr(5)
	tile, warps := e.BlockIndex().Mul(inBlock).Add(e.Thread().Shr(5)).Var(), e.Blocks().Mul(inBlock)
	e.Loop("tiles", func(loop *kernel.Label) {
		loop.BreakIf(tile.Ge(tiles))
		body(tile)
		tile.Set(tile.Add(warps))
	})
}

// each runs body for every item.
func (e *entry) each(body func(i kernel.U32)) {
	lane := e.Lane()
	e.eachTile(e.runs(kernel.WarpSize), func(tile kernel.U32) {
		i := tile.Shl(5).Add(lane)
		e.If(i.Lt(e.n), func() { body(i) })
	})
}

// inFlight is how many items a lane of a copying kernel loads before it uses one. With fewer, memory is idle.
const inFlight = 4

// eachAhead is each for a kernel that only moves memory. It runs load for several items, and then what each returns. A
// lane past the end repeats the last item's loads, which spares them a branch.
func (e *entry) eachAhead(load func(i kernel.U32) (store func())) {
	lane, last := e.Lane(), e.n.Minus(1)
	e.eachTile(e.runs(inFlight*kernel.WarpSize), func(tile kernel.U32) {
		first := tile.Times(inFlight * kernel.WarpSize).Add(lane)
		var items [inFlight]kernel.U32
		var stores [inFlight]func()
		for k := range items {
			items[k] = first.Plus(uint32(k * kernel.WarpSize))
			stores[k] = load(items[k].Min(last))
		}
		for k, store := range stores {
			e.If(items[k].Lt(e.n), store)
		}
	})
}

// firstWhere returns the first position in [from, to) that is past, or to. All positions after it must be past too.
func (e *entry) firstWhere(from, to kernel.U32, past func(position kernel.U32) kernel.Bool) kernel.U32 {
	low, high := from.Var(), to.Var()
	e.Loop("bisect", func(loop *kernel.Label) {
		loop.BreakIf(low.Ge(high))
		middle := low.Add(high.Sub(low).Shr(1))
		is := past(middle)
		low.Set(kernel.Select(is, low, middle.Plus(1)))
		high.Set(kernel.Select(is, middle, high))
	})
	return low
}

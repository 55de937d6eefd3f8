package value

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// The objects that a window makes go with it. Those that must outlast it are copied to the end of the heap, where they
// grow downwards. The methods of HeapMark and Keeper run in the coordinator, apart from Keep.

// HeapMark remembers how much of the heap is in use.
type HeapMark struct {
	e             *Env
	top, reserved task.Var
}

// NewHeapMark returns one that is not set yet.
func (e *Env) NewHeapMark() HeapMark {
	return HeapMark{e, e.G.NewUnorderedVar("heap mark"), e.G.NewUnorderedVar("heap reserved at the mark")}
}

// Take sets the mark.
func (m HeapMark) Take() {
	m.top.Set(m.e.G.HeapTop().U64())
	m.reserved.Set(m.e.reserved.Get())
}

// Release frees the objects that have been made since, apart from those of a Keeper that was open by then.
func (m HeapMark) Release() {
	m.e.G.HeapTop().Store(m.top.Get())
	m.e.reserved.Set(m.reserved.Get())
}

// Keeper copies objects out of windows.
type Keeper struct {
	e     *Env
	state task.Var
}

// The words of a Keeper.
const (
	// Its objects lie within keptUsed bytes of the heap's end, which may rise to keptRoom.
	keptUsed = iota * 8
	keptRoom
	// The objects to copy are those at up to keptSpan bytes from the address keptFrom.
	keptFrom
	keptSpan
	// keptCode is the reply code that asks for more room.
	keptCode
	keeperBytes
)

// NewKeeper returns one without room.
func (e *Env) NewKeeper() *Keeper {
	e.Keepers++
	return &Keeper{e, e.G.NewRecord("kept objects", keeperBytes)}
}

// Open takes half of the free heap, before the first window. Smaller windows make it need less only if it belongs to a
// window itself.
func (k *Keeper) Open(inWindow bool) {
	g, state, code := k.e.G, k.state.Change(), uint64(abi.CodeOutgrewHeap)
	if inWindow {
		code = abi.CodeNeedHeap
	}
	top, reserved := g.HeapTop().U64(), k.e.reserved.Get()
	// An allocation that failed in a constant may have left the top past the end.
	free := g.Request(abi.RequestHeapBytes).Sub(reserved).Max(top).Sub(top)
	half := free.Shr(1).Mask(^uint64(abi.ObjectAlign - 1))
	state.Plus(keptUsed).Store(reserved)
	state.Plus(keptRoom).Store(reserved.Add(half))
	state.Plus(keptFrom).Store(g.Request(abi.RequestHeap).Add(top))
	state.Plus(keptSpan).Store(free.Sub(half))
	state.Plus(keptCode).Store(k.e.B.U64(code))
	k.e.reserved.Set(reserved.Add(half))
}

// Rest makes Keep copy nothing from now on, which is right for the last window.
func (k *Keeper) Rest() { k.state.Change().Plus(keptSpan).Store(k.e.B.U64(0)) }

// Close gives back the rest of its room, after the last window. If the windows had keepers of their own, what those kept
// in the last one was not copied. It lies beyond the room, which then stays taken.
func (k *Keeper) Close(nested bool) {
	state, reserved := k.state.Read(), k.e.reserved.Get()
	k.e.reserved.Set(kernel.Select(k.e.B.Bool(nested).And(reserved.Gt(state.Plus(keptRoom).U64())), reserved, state.Plus(keptUsed).U64()))
}

// MayBeMade reports whether a value may refer to an object on the heap.
func (v Value) MayBeMade() bool { return v.Kind() >= abi.String && !v.Interned }

// Keep returns a value that equals v and outlasts the window.
func (k *Keeper) Keep(w *task.Warp, v Value) Value {
	e, state := k.e, w.Counter(k.state).Addr()
	kept := e.Var(v.Type)
	e.Set(kept, v)
	if v.Kind() == abi.String {
		e.B.If(v.Null.Not().And(isInWindow(v.Bits, state)), func() { kept.Bits.Set(e.keepString(v.Str(), state).Addr) })
	} else {
		kept.Bits.Set(e.keepDeeply(v, state))
	}
	return kept
}

func keeperWord(state kernel.U64, offset int) kernel.Ptr {
	return kernel.PtrTo(kernel.Generic, state).Plus(offset).Relaxed()
}

func isInWindow(address, state kernel.U64) kernel.Bool {
	return address.Sub(keeperWord(state, keptFrom).U64()).Lt(keeperWord(state, keptSpan).U64())
}

func (e *Env) allocKept(bytes, state kernel.U64) kernel.U64 {
	used := kernel.AtomicAdd(keeperWord(state, keptUsed), bytes).Add(bytes)
	e.B.If(used.Gt(keeperWord(state, keptRoom).U64()), func() { e.Raise(keeperWord(state, keptCode).U32()) })
	return e.G.Request(abi.RequestHeap).Add(e.G.Request(abi.RequestHeapBytes).Sub(used))
}

func (e *Env) keepString(s Str, state kernel.U64) (copied Str) {
	e.Routine("keep_string", kernel.Refs{&s.Addr, &state}, kernel.Refs{&copied.Addr}, func(*kernel.Label) {
		count := words(s.Len()).Plus(1)
		copied.Addr.Set(e.allocKept(count.U64().Times(8), state))
		e.B.For("word", count.Like(0), count, func(i kernel.U32, _ *kernel.Label) {
			At(copied.Addr).Index(i, 8).Store(At(s.Addr).Index(i, 8).U64())
		})
	})
	return copied
}

// keepDeeply need not look into an object from before the window, since that cannot refer to a later one.
func (e *Env) keepDeeply(v Value, state kernel.U64) (root kernel.U64) {
	b := e.B
	tag, bits := v.Tag(), v.Payload()
	e.Routine("keep", kernel.Refs{&tag, &bits, &state}, kernel.Refs{&root}, func(done *kernel.Label) {
		x, d := e.cursor(tag, bits), e.newDescent()
		place := b.U64(0).Var()
		b.Loop("item", func(*kernel.Label) {
			payload := x.Bits.Var()
			b.If(isInWindow(x.Bits, state), func() {
				b.If(x.Is(abi.String), func() { payload.Set(e.keepString(x.Str(), state).Addr) })
				b.If(isSequence(x.tag), func() {
					length := x.Seq().Len().U64()
					payload.Set(e.allocKept(sequenceBytes(length), state))
					At(payload).Store(sequenceHeader(length))
					d.enter(x.Seq(), Seq{payload})
				})
			})
			b.IfElse(place.Is(0), func() { root.Set(payload) }, func() { At(place).Store(payload) })
			at := d.advance(d.first.Len, nil, done)
			e.Set(x, d.first.Item(at, typed.Anything))
			place.Set(d.second.payload(at).Addr())
			d.second.tag(at).StoreU8(x.tag)
		})
	})
	return root
}

// Package device is the kernel's library of parallel data structures: an arena, buffers, a fan that spreads
// uneven work evenly, a hash table and sorts. They move records of bytes, and know nothing of values. It is the
// compiler's own and no API.
package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Arena hands out the memory for records between tasks. It is a stack, from which only the coordinator allocates.
type Arena struct {
	g *task.Graph
	b *kernel.Builder
	// top is the offset of the first free byte. end is that of the first byte past a room, and nil for the whole arena.
	top task.Var
	end *task.Var
	// short is the reply code that asks for more.
	short uint32
	// buffers counts those that have been made.
	buffers *int

	// Patient is set if a task that overflows a buffer counts on, so that the size which it needs is known.
	Patient bool
	// Progress, if set, estimates the share of their records that the buffers have been offered so far.
	Progress func() kernel.F64
	// Beside is the memory that each record will need elsewhere, which an estimate includes.
	Beside int
}

// NewArena returns the arena of a kernel.
func NewArena(g *task.Graph) *Arena {
	return &Arena{g: g, b: g.B, top: g.NewUnorderedVar("arena top"), short: abi.CodeNeedArena, buffers: new(int)}
}

// sectorBytes is the unit in which the device moves memory.
const sectorBytes = 32

func (a *Arena) limit() kernel.U64 {
	if a.end != nil {
		return a.end.Get()
	}
	return a.g.Request(abi.RequestArenaBytes)
}

// Free returns the number of bytes that are left.
func (a *Arena) Free() kernel.U64 { return a.limit().Sub(a.top.Get()) }

// Alloc returns an address, or ends the call with a request for a larger arena.
func (a *Arena) Alloc(bytes kernel.U64) kernel.U64 {
	at := a.top.Get()
	end := at.Add(bytes.RoundUp(sectorBytes))
	a.b.If(end.Gt(a.limit()), func() { a.g.Lack(a.b.U32(a.short), end) })
	a.top.Set(end)
	return a.g.Request(abi.RequestArena).Add(at)
}

// CheckCount ends the call if there are too many records of a size to number.
func (a *Arena) CheckCount(records kernel.U64, bytes int) {
	a.b.If(records.Above(abi.MaxRecords), func() {
		a.g.Lack(a.b.U32(abi.CodeTooManyRecords), records.Min(a.b.U64(1<<48)).Times(uint64(bytes)))
	})
}

// afford returns how many records to make room for, when there will be at most bound. A bound is often far above
// the truth, so a structure that does not fit takes half of what is left and hopes: if it overflows, the host
// grows the arena and calls again.
func (a *Arena) afford(bound kernel.U64, recordBytes int) (records kernel.U64) {
	b := a.b
	size, half := b.U64(uint64(max(recordBytes, 1))), a.Free().Shr(1)
	args := []kernel.Value{bound, size, half}
	afford := b.Define("afford", kernel.Refs{&bound, &size, &half}, func() {
		b.Describe("Lowers a number of records (arg0) of a size (arg1) to what fits into so many bytes (arg2).")
		n := bound.Min(b.U64(abi.MaxRecords)).Var()
		b.If(n.Mul(size).Gt(half), func() { n.Set(half.Div(size)) })
		b.Return(n)
	})
	b.Call(afford, kernel.Refs{&records}, args...)
	return records
}

// outgrown ends the call for a structure that was offered more records than its capacity. Shares of the arena stay the
// same as it grows, so it needs to grow as much as the structure.
func (a *Arena) outgrown(count, capacity kernel.U64, recordBytes int) {
	b, progress := a.b, a.b.F64(1)
	if a.Progress != nil {
		progress = a.Progress()
	}
	size, short := b.U64(uint64(recordBytes)), b.U32(a.short)
	args := []kernel.Value{count, capacity, size, progress, short}
	f := b.Define("outgrown", kernel.Refs{&count, &capacity, &size, &progress, &short}, func() {
		b.Describe("Gives the reply code, the demand and the estimate for records (arg0) of a size (arg2) past a capacity (arg1).")
		factor := count.F64().Div(progress).Div(capacity.Plus(1).F64())
		b.Return(kernel.Select(capacity.Is(abi.MaxRecords), b.U32(abi.CodeTooManyRecords), short), count.Mul(size),
			factor.Mul(a.g.Request(abi.RequestArenaBytes).F64()).I64().U64())
	})
	var code kernel.U32
	var need, estimate kernel.U64
	b.Call(f, kernel.Refs{&code, &need, &estimate}, args...)
	a.g.Estimate(estimate.Add(count.F64().Div(progress).I64().U64().Times(uint64(a.Beside))))
	a.g.Lack(code, need)
}

// Stage returns the address and the size of room for at most so many bytes; see afford.
func (a *Arena) Stage(most kernel.U64) (address, bytes kernel.U64) {
	bytes = a.afford(most.Over(sectorBytes).Plus(1), sectorBytes).Times(sectorBytes)
	return a.Alloc(bytes), bytes.Min(most)
}

// shrink gives back the end of an allocation, if nothing was allocated after it.
func (a *Arena) shrink(address, oldBytes, newBytes kernel.U64) {
	at := address.Sub(a.g.Request(abi.RequestArena))
	a.b.If(at.Add(oldBytes.RoundUp(sectorBytes)).Eq(a.top.Get()), func() { a.top.Set(at.Add(newBytes.RoundUp(sectorBytes))) })
}

// Mark remembers a height of the stack.
type Mark struct {
	arena *Arena
	task.Var
}

// NewMark returns one that is not set yet.
func (a *Arena) NewMark() Mark { return Mark{a, a.g.NewUnorderedVar("arena mark")} }

// Take sets the mark to the present height, in the coordinator.
func (m Mark) Take() { m.Set(m.arena.top.Get()) }

// Release frees all that has been allocated since.
func (m Mark) Release() { m.arena.top.Set(m.Get()) }

// Alias returns another handle on the same memory, which may become a room before any code allocates from it.
func (a *Arena) Alias() *Arena { return new(*a) }

// BecomeRoom gives an alias a part of the arena for itself. Windows come and go above that part, so that what is
// allocated from it outlasts them. Smaller windows make it need less only if it belongs to a window itself.
func (a *Arena) BecomeRoom(inWindow bool) {
	a.top, a.end = a.g.NewUnorderedVar("room top"), new(a.g.NewUnorderedVar("room end"))
	if !inWindow {
		a.short = abi.CodeOutgrewArena
	}
}

// OpenRoom takes half of what is free in the whole arena, in the coordinator.
func (a *Arena) OpenRoom(whole *Arena) {
	a.top.Set(whole.top.Get())
	a.end.Set(whole.top.Get().Add(whole.Free().Shr(1).Mask(^uint64(sectorBytes - 1))))
	whole.top.Set(a.end.Get())
}

// CloseRoom gives back the rest of the room, and frees all that lies above it.
func (a *Arena) CloseRoom(whole *Arena) { whole.top.Set(a.top.Get()) }

// Rejoin makes a room an alias again, for the code after CloseRoom.
func (a *Arena) Rejoin(whole *Arena) { *a = *whole }

func global(address kernel.U64) kernel.Ptr { return kernel.PtrTo(kernel.Global, address) }

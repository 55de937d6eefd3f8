package kernel

// WarpSize is the number of lanes in a warp.
const WarpSize = 32

func (b *Builder) special(name string, t Type) Operand {
	dst := b.newReg(t)
	b.append(&Instr{Op: OpSpecial, Type: t, Dst: []Operand{dst}, Text: name})
	return dst
}

// Thread is the thread's number in its block.
func (b *Builder) Thread() U32 { return U32{b, b.special("tid.x", TypeU32)} }

// Threads is the size of the block.
func (b *Builder) Threads() U32 { return U32{b, b.special("ntid.x", TypeU32)} }

// BlockIndex is the block's number in the grid.
func (b *Builder) BlockIndex() U32 { return U32{b, b.special("ctaid.x", TypeU32)} }

// Blocks is the size of the grid.
func (b *Builder) Blocks() U32 { return U32{b, b.special("nctaid.x", TypeU32)} }

// Lane is the thread's number in its warp.
func (b *Builder) Lane() U32 { return U32{b, b.special("laneid", TypeU32)} }

// LanesBelow has a bit for each lower lane.
func (b *Builder) LanesBelow() U32 { return U32{b, b.special("lanemask_lt", TypeU32)} }

// Nanoseconds reads the device's clock.
func (b *Builder) Nanoseconds() U64 { return U64{b, b.special("globaltimer", TypeU64)} }

// Cycles reads a counter that has risen whenever the thread reads it again, as the clock may not have.
func (b *Builder) Cycles() U64 { return U64{b, b.special("clock64", TypeU64)} }

// Sleep lets other warps run for about so many nanoseconds. Every loop that waits must call it.
func (b *Builder) Sleep(nanoseconds uint32) {
	b.append(&Instr{Op: OpSleep, Args: []Operand{b.U32(nanoseconds).o}})
}

// Barrier waits for the whole block, and orders memory among its threads. All must come to this same one.
func (b *Builder) Barrier() { b.append(&Instr{Op: OpBarrier}) }

// SyncWarp waits for the whole warp, and orders memory among its lanes. The operations below wait likewise, but
// order nothing.
func (b *Builder) SyncWarp() { b.append(&Instr{Op: OpSyncWarp}) }

// Ballot has a bit for each lane where p holds.
func (p Bool) Ballot() U32 {
	switch {
	case p.IsTrue():
		return p.b.U32(1<<WarpSize - 1)
	case p.IsFalse():
		return p.b.U32(0)
	}
	return U32{p.b, p.b.emit(OpBallot, TypeU32, TypeU32, p.operand())}
}

// InAnyLane is true in all lanes if p is in one.
func (p Bool) InAnyLane() Bool { return p.Ballot().IsNot(0) }

func (x Int[T]) shuffle(op Op, lane U32) Int[T] {
	move := func(half U32) U32 { return half.with(x.b.emit(op, TypeU32, TypeU32, half.o, lane.o)) }
	switch {
	case x.o.IsConst():
		return x
	case x.o.Type.Bits() == 32:
		return Convert[T](move(x.U32()))
	}
	low, high := move(x.U32()), move(x.U64().Shr(32).U32())
	return Convert[T](Join(low, high))
}

// FromLane is the x of another lane.
func (x Int[T]) FromLane(lane U32) Int[T] { return x.shuffle(OpShuffle, lane) }

// FromBelow is the x of the lane that is lower by distance, or the lane's own if there is none.
func (x Int[T]) FromBelow(distance uint32) Int[T] { return x.shuffle(OpShuffleUp, x.b.U32(distance)) }

// FromPartner is the x of the lane whose number differs in these bits.
func (x Int[T]) FromPartner(bits U32) Int[T] { return x.shuffle(OpShuffleXor, bits) }

// Peers has a bit for each lane with the same x.
func (x Int[T]) Peers() U32 { return U32{x.b, x.b.emit(OpMatch, x.o.Type, TypeU32, x.o)} }

// AddTogether is AtomicAdd for code that lanes run apart. Those that happen to be here with the same p and x share one
// operation. All callers have one function, in which a GPU may join lanes that come from different places. P is global or generic.
func AddTogether(p Ptr, x U64) (old U64) {
	b, address := x.b, p.Addr()
	args := []Value{address, x}
	f := b.Define("add_together", Refs{&address, &x}, func() {
		b.Describe("Adds a number (arg1) to a word (arg0), once for all active lanes with the same two, and gives each its old value.")
		active := b.emit(OpActiveLanes, TypeU32, TypeU32)
		alike := func(word U64) U32 { return U32{b, b.emit(OpMatchAmong, TypeU64, TypeU32, word.o, active)} }
		peers := alike(address).And(alike(x))
		before, first := peers.And(b.LanesBelow()).PopCount(), b.U64(0).Var()
		b.If(before.Is(0), func() { first.Set(AtomicAdd(PtrTo(Generic, address), x.Mul(peers.PopCount().U64()))) })
		leader := peers.TrailingZeros()
		move := func(half U32) U32 {
			return U32{b, b.emit(OpShuffleAmong, TypeU32, TypeU32, half.o, leader.o, b.U32(WarpSize-1).o, active)}
		}
		b.Return(Join(move(first.U32()), move(first.Shr(32).U32())).Add(x.Mul(before.U64())))
	})
	b.Call(f, Refs{&old}, args...)
	return old
}

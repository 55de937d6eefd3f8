package kernel

// Ptr is an address together with the way to access it. Every access must be aligned to its size.
type Ptr struct {
	base   U64
	access Access
}

// At points to the start of a symbol.
func (b *Builder) At(symbol *Symbol) Ptr {
	return Ptr{U64{b, Operand{Type: TypeU64, Symbol: symbol}}, Access{Space: symbol.Space}}
}

// PtrTo points to an address in a space.
func PtrTo(space Space, address U64) Ptr { return Ptr{address, Access{Space: space}} }

// Addr returns the address within its space.
func (p Ptr) Addr() U64 { return p.register().Plus(uint64(p.access.Offset)) }

// register returns the base in a form that arithmetic accepts, which a symbol is not.
func (p Ptr) register() U64 {
	if p.base.o.Symbol == nil {
		return p.base
	}
	return p.base.with(p.base.b.emit(OpMove, TypeU64, TypeU64, p.base.o))
}

// accessed returns the base in a form that an access accepts, which a constant is not. Code that no row reaches, such
// as that for an element of no table, can have one.
func (p Ptr) accessed() Operand {
	if !p.base.o.IsConst() {
		return p.base.o
	}
	return p.base.b.emit(OpMove, TypeU64, TypeU64, p.base.o)
}

// Generic returns the generic address of a pointer into shared memory.
func (p Ptr) Generic() U64 {
	return p.base.with(p.base.b.emit(OpGeneric, TypeU64, TypeU64, p.Addr().o))
}

// Plus moves the pointer by a constant number of bytes.
func (p Ptr) Plus(bytes int) Ptr {
	p.access.Offset += bytes
	return p
}

// Add moves the pointer by a number of bytes.
func (p Ptr) Add(bytes U64) Ptr {
	p.base = p.register().Add(bytes)
	return p
}

// Index points to item i of an array of items of this size.
func (p Ptr) Index(i U32, size int) Ptr {
	const largestOffset = 1 << 30
	if n, ok := i.Const(); ok && int(n)*size < largestOffset {
		return p.Plus(int(n) * size)
	}
	b := p.base.b
	p.base = p.base.with(b.emit(OpIndex, TypeU64, TypeU64, p.register().o, i.o, b.U32(uint32(size)).o))
	return p
}

// Relaxed makes accesses through p atomic, so that they may race.
func (p Ptr) Relaxed() Ptr { return p.ordered(Relaxed) }

// Acquire makes loads through p see all that came before the release that they read.
func (p Ptr) Acquire() Ptr { return p.ordered(Acquire) }

// Release makes stores through p publish the thread's earlier accesses.
func (p Ptr) Release() Ptr { return p.ordered(Release) }

func (p Ptr) ordered(order Order) Ptr {
	p.access.Order = order
	return p
}

// Streaming is for memory that a task goes through once, beside other memory that should stay cached.
func (p Ptr) Streaming() Ptr {
	p.access.Streaming = true
	return p
}

// System widens the scope of ordered accesses to the host.
func (p Ptr) System() Ptr {
	p.access.Scope = System
	return p
}

func (p Ptr) load(memory, result Type) Operand {
	b := p.base.b
	dst := b.newReg(result)
	b.append(&Instr{Op: OpLoad, Type: memory, Dst: []Operand{dst}, Args: []Operand{p.accessed()}, Access: p.access})
	return dst
}

// U8 loads a byte.
func (p Ptr) U8() U32 { return U32{p.base.b, p.load(TypeU8, TypeU32)} }

// U16 loads 16 bits.
func (p Ptr) U16() U32 { return U32{p.base.b, p.load(TypeU16, TypeU32)} }

// U32 loads 32 bits.
func (p Ptr) U32() U32 { return U32{p.base.b, p.load(TypeU32, TypeU32)} }

// U64 loads 64 bits.
func (p Ptr) U64() U64 { return U64{p.base.b, p.load(TypeU64, TypeU64)} }

// Signed loads a signed integer of 1, 2, 4 or 8 bytes.
func (p Ptr) Signed(bytes int) I64 {
	memory := map[int]Type{1: TypeI8, 2: TypeI16, 4: TypeI32, 8: TypeI64}[bytes]
	return I64{p.base.b, p.load(memory, TypeI64)}
}

// F64 loads a double.
func (p Ptr) F64() F64 { return FromBits(p.U64()) }

// F32 loads a single, and widens it.
func (p Ptr) F32() F64 { return FromSingle(p.U32()) }

func (p Ptr) store(memory Type, value Operand) {
	p.base.b.append(&Instr{Op: OpStore, Type: memory, Args: []Operand{p.accessed(), value}, Access: p.access})
}

// Store stores a number at its own width.
func (p Ptr) Store(value Value) {
	o := value.operand()
	p.store(o.Type, o)
}

// StoreU8 stores the lowest byte of x.
func (p Ptr) StoreU8(x U32) { p.store(TypeU8, x.o) }

// StoreU16 stores the lower half of x.
func (p Ptr) StoreU16(x U32) { p.store(TypeU16, x.o) }

func (p Ptr) atomic(op Op, args ...Operand) Operand {
	b := p.base.b
	dst := b.newReg(args[0].Type)
	p.access.Order = Relaxed
	b.append(&Instr{Op: op, Type: dst.Type, Dst: []Operand{dst}, Args: append([]Operand{p.accessed()}, args...), Access: p.access})
	return dst
}

// AtomicAdd adds x to the number at p. Like all atomic operations it is relaxed, and returns the old value.
func AtomicAdd[V Number[V]](p Ptr, x V) V { return x.with(p.atomic(OpAtomicAdd, x.operand())) }

// AtomicMin lowers the integer at p to x.
func AtomicMin[T Integer](p Ptr, x Int[T]) Int[T] { return x.with(p.atomic(OpAtomicMin, x.o)) }

// AtomicMax raises the integer at p to x.
func AtomicMax[T Integer](p Ptr, x Int[T]) Int[T] { return x.with(p.atomic(OpAtomicMax, x.o)) }

// AtomicOr sets the bits of x in the integer at p.
func AtomicOr[T Integer](p Ptr, x Int[T]) Int[T] { return x.with(p.atomic(OpAtomicOr, x.o)) }

// AtomicSwap replaces the integer at p.
func AtomicSwap[T Integer](p Ptr, x Int[T]) Int[T] { return x.with(p.atomic(OpAtomicSwap, x.o)) }

// AtomicCAS replaces the integer at p if it is expected.
func AtomicCAS[T Integer](p Ptr, expected, x Int[T]) Int[T] {
	return x.with(p.atomic(OpAtomicCAS, expected.o, x.o))
}

// Fence is both an acquire and a release fence.
func (b *Builder) Fence(scope Scope) { b.append(&Instr{Op: OpFence, Access: Access{Scope: scope}}) }

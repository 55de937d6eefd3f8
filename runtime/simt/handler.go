package simt

import (
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// A handler is a piece of the threaded assembly, which runs instruction after instruction for one set of lanes. Each
// inline opcode is its own handler. The others serve only the common case of an instruction, and stop where they
// meet another, such as an address that is out of bounds. Then execute does that
// instruction from the start, so it alone defines them all.
type handler uint8

const (
	handleStop    handler = handler(opLastInline) + 1 + iota
	handleGuarded         // goes on to instr.unguarded if the guard holds in every lane
	handleSkip
	handleForward
	handleBackward
	handleActiveMask
	handleWarpBarrier
	handleBallot
	handleFixed4 // loads from instr.offset in shared memory
	handleFixed8
	handleShuffle
	handleLoad1
	handleLoad4
	handleLoad8
	handleStore1
	handleStore4
	handleStore8
	handleLanes // no instruction's: it prepares the other handlers for a set of lanes

	// Only AVX-512 has these.
	handleLoad2
	handleStore2
	handleAdd4 // an atomic sum
	handleAdd8
	handleMatch
	handleDivide
	handleCall
	handleReturn

	handlerCount //nolint:unused // the assembly sizes its table by it
)

//nolint:unused // the assembly can name only the constants of its own package
const sharedSpace = syntax.Shared

// pickHandlers runs before registers become offsets, while distinct registers still have distinct names.
func (b *builder) pickHandlers() {
	values := make(map[reg]uint64, len(b.constants))
	for value, r := range b.constants {
		values[r] = value
	}
	for pc := range b.code {
		in := &b.code[pc]
		in.unguarded = b.pickHandler(in, pc, values)
		if in.handler = in.unguarded; in.op != opBranch && (in.guard != always || in.unless != 0) {
			in.handler = handleGuarded
		}
	}
}

func (b *builder) pickHandler(in *instr, pc int, constants map[reg]uint64) handler {
	switch {
	case in.op <= opLastInline:
		return handler(in.op)
	case in.op == opBranch:
		if in.offset = int32(int(in.imm)-pc) * int32(unsafe.Sizeof(*in)); in.offset > 0 {
			return handleForward
		}
		return handleBackward
	case b.check:
		return handleStop
	}
	switch in.op {
	case opFence:
		return handleSkip
	case opActiveMask:
		return handleActiveMask
	case opWarpBarrier:
		return handleWarpBarrier
	case opBallot:
		return handleBallot
	case opShuffle:
		if in.d != in.a || useAVX512 {
			return handleShuffle
		}
	case opLoad, opStore, opAtomic:
		return b.pickAccess(in, constants)
	}
	switch unguarded := in.guard == always && in.unless == 0; {
	case !useAVX512:
	case in.op == opMatch:
		return handleMatch
	case in.op == opDivide:
		return handleDivide
	case in.op == opCall && unguarded:
		return handleCall
	case in.op == opReturn && unguarded:
		return handleReturn
	}
	return handleStop
}

// pickAccess leaves strong stores to Go, whose atomics also order the loads after them. A strong load needs nothing special
// on amd64. With AVX2 an access must be one that can be made twice, since a handler may stop after some of the lanes.
func (b *builder) pickAccess(in *instr, constants map[reg]uint64) handler {
	bySize := handler(in.size / 4)
	switch {
	case in.space == syntax.Local || in.align >= in.size || raceDetector && in.order != weak,
		!useAVX512 && (in.order != weak || in.size == 2 || in.op == opLoad && in.d == in.a):
		return handleStop
	case in.op == opAtomic && in.sums:
		return handleAdd4 + bySize - 1
	case in.op != opLoad && in.order != weak:
		return handleStop
	case in.size == 2 && in.op == opLoad:
		return handleLoad2
	case in.size == 2:
		return handleStore2
	case in.op == opStore:
		return handleStore1 + bySize
	}
	addr, fixed := constants[in.a]
	whole := span{size: uint64(b.shared.size)}
	if fixed && in.space == syntax.Shared && in.size > 1 && whole.holds(in, addr+in.imm) {
		in.offset = int32(addr + in.imm)
		return handleFixed4 + bySize - 1
	}
	return handleLoad1 + bySize
}

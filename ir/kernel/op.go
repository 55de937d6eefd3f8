package kernel

// Op is the operation of an instruction.
type Op uint8

// The operations. Integer arithmetic wraps, a shift by the width or more shifts everything out, and
// floating-point arithmetic rounds to nearest even.
const (
	OpMove Op = iota
	OpSet     // assigns to the mutable register Dst[0]
	OpAdd
	OpSub
	OpMul
	OpMulHigh
	OpDiv
	OpRem
	OpMin
	OpMax
	OpAnd
	OpOr
	OpXor
	OpNot
	OpNeg
	OpAbs
	OpSqrt
	OpFloor
	OpCeil
	OpTrunc
	OpRoundEven
	OpFMA
	OpShl
	OpShr
	OpJoin
	OpPopCount
	OpLeadingZeros
	OpIndex // Args[0] + Args[1]*Args[2]: a 64-bit address and two unsigned 32-bit factors

	OpEq
	OpNe // true if either is NaN; the other comparisons are then false
	OpLt
	OpLe
	OpGt
	OpGe
	OpSelect  // Args[0] if Args[2], else Args[1]
	OpConvert // from the type of Args[0]. A float becomes an integer by truncation, and saturates.
	OpGeneric // the generic address of the shared address Args[0]
	OpSpecial

	OpLoad
	OpStore
	// The atomic operations are relaxed. All but the last two may lack a destination.

	OpAtomicAdd
	OpAtomicMin
	OpAtomicMax
	OpAtomicOr
	OpAtomicSwap
	OpAtomicCAS
	OpFence

	// Every lane of the warp must reach these.

	OpBallot
	OpShuffle
	OpShuffleUp
	OpShuffleXor
	OpMatch
	OpSyncWarp
	OpBarrier // and every warp of the block must reach one

	// The last argument of the second and the third of these names the lanes that take part, which the first gives.

	OpActiveLanes
	OpMatchAmong
	OpShuffleAmong

	OpSleep
	OpCall
	OpIf
	OpBlock
	OpLoop
	OpBreak   // leaves Label if Args[0]
	OpInline  // Body, whose registers stay visible: a place to add code later
	OpPlace   // Text
	OpComment // Text
	opCount
)

// A shape is the rule for the types of an instruction's operands, one letter each: T is the instruction's type,
// p a predicate, w 32 bits, d 64 bits, m a register that holds the memory type, ? anything.
type shape struct{ dst, args string }

var opFacts = [opCount]struct {
	name  string
	shape shape
	// pure instructions can go if their result is unused.
	pure bool
}{
	OpMove: {"move", shape{"T", "T"}, true}, OpSet: {"set", shape{"T", "T"}, true},
	OpAdd: {"add", binary, true}, OpSub: {"sub", binary, true}, OpMul: {"mul", binary, true},
	OpMulHigh: {"mulhigh", binary, true}, OpDiv: {"div", binary, true}, OpRem: {"rem", binary, true},
	OpMin: {"min", binary, true}, OpMax: {"max", binary, true}, OpAnd: {"and", binary, true},
	OpOr: {"or", binary, true}, OpXor: {"xor", binary, true}, OpNot: {"not", unary, true},
	OpNeg: {"neg", unary, true}, OpAbs: {"abs", unary, true}, OpSqrt: {"sqrt", unary, true},
	OpFloor: {"floor", unary, true}, OpCeil: {"ceil", unary, true}, OpTrunc: {"trunc", unary, true},
	OpRoundEven: {"roundeven", unary, true}, OpFMA: {"fma", shape{"T", "TTT"}, true},
	OpShl: {"shl", shape{"T", "Tw"}, true}, OpShr: {"shr", shape{"T", "Tw"}, true},
	OpJoin: {"join", shape{"T", "ww"}, true}, OpPopCount: {"popcount", shape{"w", "T"}, true}, OpLeadingZeros: {"leadingzeros", shape{"w", "T"}, true},
	OpIndex: {"index", shape{"d", "dww"}, true},

	OpEq: {"eq", comparison, true}, OpNe: {"ne", comparison, true}, OpLt: {"lt", comparison, true},
	OpLe: {"le", comparison, true}, OpGt: {"gt", comparison, true}, OpGe: {"ge", comparison, true},
	OpSelect: {"select", shape{"T", "TTp"}, true}, OpConvert: {"convert", shape{"T", "?"}, true},
	OpGeneric: {"generic", shape{"d", "d"}, true}, OpSpecial: {"special", shape{"T", ""}, true},

	OpLoad: {"load", shape{"m", "d"}, true}, OpStore: {"store", shape{"", "dm"}, false},
	OpAtomicAdd: {"atomic.add", atomic, false}, OpAtomicMin: {"atomic.min", atomic, false},
	OpAtomicMax: {"atomic.max", atomic, false}, OpAtomicOr: {"atomic.or", atomic, false},
	OpAtomicSwap: {"atomic.swap", atomic, false}, OpAtomicCAS: {"atomic.cas", shape{"T", "dTT"}, false},
	OpFence: {"fence", shape{}, false},

	OpBallot: {"ballot", shape{"w", "p"}, true}, OpShuffle: {"shuffle", shuffle, true},
	OpShuffleUp: {"shuffle.up", shuffle, true}, OpShuffleXor: {"shuffle.xor", shuffle, true},
	OpMatch: {"match", shape{"w", "T"}, true}, OpSyncWarp: {"syncwarp", shape{}, false},
	OpBarrier: {"barrier", shape{}, false}, OpSleep: {"sleep", shape{"", "w"}, false},

	OpActiveLanes: {"active", shape{"w", ""}, true}, OpMatchAmong: {"match.among", shape{"w", "Tw"}, true},
	OpShuffleAmong: {"shuffle.among", shape{"T", "Twww"}, true},

	OpCall: {"call", shape{}, false}, OpIf: {"if", shape{"", "p"}, false}, OpBlock: {"block", shape{}, false},
	OpLoop: {"loop", shape{}, false}, OpBreak: {"break", shape{"", "p"}, false},
	OpInline: {"inline", shape{}, false}, OpPlace: {"place", shape{}, false}, OpComment: {"comment", shape{}, false},
}

var (
	unary      = shape{"T", "T"}
	binary     = shape{"T", "TT"}
	comparison = shape{"p", "TT"}
	atomic     = shape{"T", "dT"}
	shuffle    = shape{"w", "ww"}
)

func (op Op) String() string { return opFacts[op].name }

// IsAtomic reports whether op reads and writes memory in one step.
func (op Op) IsAtomic() bool { return op >= OpAtomicAdd && op <= OpAtomicCAS }

// IsPerLane reports whether op is one instruction that involves no other lane, so that a predicate can guard it.
func (op Op) IsPerLane() bool { return op <= OpFence }

// isReduction reports whether op is an atomic operation that can do without a result.
func (op Op) isReduction() bool { return op >= OpAtomicAdd && op <= OpAtomicOr }

package simt

import "github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"

// reg names a register: by its index in builder.registers until linking, then by its byte offset in a warp's file.
type reg uint32

type opcode uint8

// The operations up to opLastInline are those that compute runs inline, several to a dispatch. They are the
// same for every width, which enters through imm.
const (
	opMove        opcode = iota // d = a
	opAdd                       // d = (a + b) & imm
	opSub                       // d = (a - b) & imm
	opMad                       // d = (a*b + c) & imm
	opMadNarrow                 // the same, where a and b have at most 32 bits
	opMadSigned                 // d = a*b + c, where a and b are int32
	opAnd                       // d = a & b
	opOr                        // d = a | b
	opXor                       // d = a ^ b
	opShl                       // d = (a << b) & imm
	opShr                       // d = a >> b
	opShrSigned                 // the same, where imm is the sign bit of a
	opExtend                    // d = (a, extended from its sign bit imm) & b
	opMin                       // d = whichever of a and b is less after ^ imm
	opMax                       // d = whichever of a and b is greater after ^ imm
	opCount                     // d = the number of bits set in a
	opAddFloat                  // d = a + (b ^ imm), as float64
	opMulFloat                  // d = a * b, as float64
	opSelect                    // d = a if predicate c, else b
	opEqual                     // predicate d = (a == b) ^ invert
	opLess                      // predicate d = (a^imm < b^imm) ^ invert
	opBoth                      // predicate d = a & (b ^ invert)
	opEither                    // predicate d = a | (b ^ invert)
	opDiffer                    // predicate d = a ^ (b ^ invert)
	opApply                     // d = fn(a, b, c)
	opDivide                    // the same for a quotient, which is plain if a and b are below imm
	opTest                      // predicate d = fn(a, b, c), which is 0 or 1
	opActiveMask                // d = the executing lanes
	opClock                     // d = (nanoseconds + a) & imm
	opPoison                    // poison the registers program.undefined[imm]
	opLoad                      // d = [a+imm]
	opStore                     // [a+imm] = b
	opAtomic                    // d = [a+imm]; [a+imm] = fn(d, b, c)
	opFence                     // order the accesses of a lane within scope
	opBranch                    // go to imm
	opCall                      // d = the next pc; go to imm
	opReturn                    // go to a
	opExit                      // end the lanes
	opTrap                      // fail the launch
	opSleep                     // let other lanes, warps and blocks run
	opBarrier                   // wait for the block at barrier imm
	opWarpBarrier               // wait for the lanes c, as all that follow do; imm is 1 if c is a literal
	opShuffle                   // d = a of lane b
	opBallot                    // d = the lanes where predicate a ^ invert holds
	opMatch                     // d = the lanes whose a is the same

	opLastInline = opDiffer
)

// order is the memory ordering of an access or fence. Bits add up: every order but weak includes relaxed.
type order uint8

const (
	weak       order = 0
	relaxed    order = 1
	acquire          = relaxed | 2
	release          = relaxed | 4
	acqRel           = acquire | release
	sequential       = acqRel | 8
)

func (o order) includes(other order) bool { return o&other == other }

// memoryScope is the set of threads that a strong access or a fence synchronizes with. With a single device,
// .gpu and .sys are the same.
type memoryScope uint8

const (
	deviceScope memoryScope = iota
	blockScope
)

// laneFunc is the meaning of an instruction for one lane.
type laneFunc func(a, b, c uint64) uint64

// instr is a lowered instruction. It writes no register but d and reads none but a, b, c and guard.
type instr struct {
	d, a, b, c reg
	imm        uint64
	fn         laneFunc
	// guard ^ unless gives the lanes that may execute.
	guard  reg
	unless mask
	invert mask
	line   int32
	// offset is in bytes: from a branch to its target, or into shared memory for a load from a fixed place.
	offset int32
	// run counts the inline instructions, from this one on, that always execute for the same lanes.
	run uint8
	op  opcode
	// handler is what the threaded assembly does here, and unguarded what it does once the guard has passed.
	handler, unguarded handler

	// The rest describes accesses to memory. The bits of align must be clear in the address.
	size, align uint8
	space       syntax.Space
	order       order
	scope       memoryScope
	readOnly    bool // ld.global.nc
	reduction   bool // red, which observes nothing
	sums        bool // fn is integer addition
}

// program is an entry with all that it calls, ready to run. Callees lie before their callers, so lanes
// that run lowest pc first finish a call before the others go on past it.
type program struct {
	code       []instr
	entry      int32
	params     int
	maxThreads int
	// fileSize is the size of a warp's registers in bytes.
	fileSize int
	presets  []preset
	// undefined holds, by function, the registers that may be read before they are written, with their poison.
	undefined     [][]preset
	shared, local window
	source        syntax.SourceMap
}

// place names an instruction in a fault.
func (p *program) place(in *instr) string { return p.source.Describe(int(in.line)) }

// A preset is a register that is filled before a warp starts, such as a constant or a special register.
type preset struct {
	reg       reg
	predicate bool
	// value is nil for a constant that is the same in every lane.
	value    func(w *warp, lane int) uint64
	constant uint64
	// varies is set if the value depends on the launch or the block, and so not on the lane.
	varies bool
}

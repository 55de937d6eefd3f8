// The handlers of control flow, collectives and memory. compute_amd64.s has the conventions, and includes this file
// because the table of handlers must be built in one place, in order.

#define FROM_Y7(at) VMOVDQA Y7, Y0

// BROADCAST finishes a handler by writing AX to the active lanes.
#define BROADCAST \
	VMOVQ        AX, X7; \
	VPBROADCASTQ X7, Y7; \
	VECTOR(FROM_Y7)

// GUARD sets AX to the active lanes in which the guard holds, and the zero flag if there are none.
#define GUARD \
	MOVL instr_guard(SI), AX;  \
	MOVL (DI)(AX*1), AX;       \
	XORL instr_unless(SI), AX; \
	ANDL R9, AX

#define JUMP \
	MOVLQSX instr_offset(SI), AX; \
	ADDQ    AX, SI;               \
	GO_ON

HANDLER(halt, const_handleStop)
	RET

HANDLER(guarded, const_handleGuarded)
	GUARD
	JEQ  next
	CMPL AX, R9
	JNE  stop
	DISPATCH(instr_unguarded)

next:
	NEXT

HANDLER(skip, const_handleSkip)
	NEXT

HANDLER(forward, const_handleForward)
	GUARD
	JEQ  next
	CMPL AX, R9
	JNE  stop
	JUMP

next:
	NEXT

// The last of the fuel is left for execute, which ends the turn.
HANDLER(backward, const_handleBackward)
	GUARD
	JEQ  next
	CMPL AX, R9
	JNE  stop
	CMPQ warp_fuel(R15), $1
	JLE  stop
	DECQ warp_fuel(R15)
	JUMP

next:
	NEXT

HANDLER(activeMask, const_handleActiveMask)
	MOVL R9, AX
	BROADCAST

// TOGETHER stops unless the member mask is a literal, and the active lanes are its live ones.
#define TOGETHER \
	CMPQ instr_imm(SI), $0;  \
	JEQ  stop;               \
	MOVL instr_c(SI), AX;    \
	MOVL (DI)(AX*1), AX;     \
	ANDL warp_live(R15), AX; \
	CMPL AX, R9;             \
	JNE  stop

HANDLER(warpBarrier, const_handleWarpBarrier)
	TOGETHER
	NEXT

HANDLER(ballot, const_handleBallot)
	TOGETHER
	MOVL instr_a(SI), AX
	MOVL (DI)(AX*1), AX
	XORL instr_invert(SI), AX
	ANDL R9, AX
	BROADCAST

#define SHUFFLE(at) \
	MOVL LANE(BX, at), CX; \
	ANDL $31, CX;          \
	MOVL (AX)(CX*8), CX;   \
	MOVQ CX, LANE(DX, at)

HANDLER(shuffle, const_handleShuffle)
	TOGETHER
	REGISTER(instr_a, AX)
	REGISTER(instr_b, BX)
	REGISTER(instr_d, DX)
	LANES(SHUFFLE)
	NEXT

#define FIXED(MOV) \
	MOVL instr_offset(SI), AX; \
	ADDQ warp_shared(R15), AX; \
	MOV  (AX), AX;             \
	BROADCAST

HANDLER(fixed4, const_handleFixed4)
	FIXED(MOVL)

HANDLER(fixed8, const_handleFixed8)
	FIXED(MOVQ)

// ACCESS is a handler for items of 1<<shift bytes. It finds the memory of the first lane, as warp.find does, and stops
// at a lane that lies outside it. Generic addresses of shared and local memory have no region, so they stop too.
// A step gets the memory in BX, the index of its item in CX, and the register in DX. Meanwhile R11 has what to add to an
// address for its offset, and R12 the number of items.
#define ACCESS(STEP, register, shift) \
	REGISTER(instr_a, AX);                \
	MOVQ   warp_shared(R15), BX;          \
	MOVQ   (warp_shared+8)(R15), DX;      \
	SHLQ   $3, DX;                        \
	MOVQ   instr_imm(SI), CX;             \
	CMPB   instr_space(SI), $const_sharedSpace; \
	JEQ    found;                         \
	TZCNTL R9, R10;                       \
	MOVQ   (AX)(R10*8), R10;              \
	ADDQ   CX, R10;                       \
	SHRQ   $const_offsetBits, R10;        \
	MOVQ   warp_memory(R15), BX;          \
	MOVQ   memory_regions(BX), BX;        \
	CMPQ   R10, 8(BX);                    \
	JAE    stop;                          \
	MOVQ   (BX), BX;                      \
	MOVQ   (BX)(R10*8), BX;               \
	TESTQ  BX, BX;                        \
	JEQ    stop;                          \
	SUBQ   region_addr(BX), CX;           \
	MOVQ   region_size(BX), DX;           \
	MOVQ   region_bytes(BX), BX;          \
found:                                    \
	VMOVQ  R11, X8;                       \
	VMOVQ  R12, X9;                       \
	MOVQ   CX, R11;                       \
	MOVQ   DX, R12;                       \
	SHRQ   $shift, R12;                   \
	REGISTER(register, DX);               \
	LANES(STEP);                          \
	VMOVQ  X8, R11;                       \
	VMOVQ  X9, R12;                       \
	NEXT

// Rotating an offset that is misaligned makes an index that is out of bounds.
#define INDEX(at, shift) \
	MOVQ  LANE(AX, at), CX; \
	ADDQ  R11, CX;          \
	RORXQ $shift, CX, CX;   \
	CMPQ  CX, R12;          \
	JAE   stop

#define LOAD1(at) INDEX(at, 0); MOVBLZX (BX)(CX*1), CX; MOVQ CX, LANE(DX, at)
#define LOAD4(at) INDEX(at, 2); MOVL (BX)(CX*4), CX; MOVQ CX, LANE(DX, at)
#define LOAD8(at) INDEX(at, 3); MOVQ (BX)(CX*8), CX; MOVQ CX, LANE(DX, at)
#define STORE1(at) INDEX(at, 0); VMOVQ LANE(DX, at), X0; VPEXTRB $0, X0, (BX)(CX*1)
#define STORE4(at) INDEX(at, 2); VMOVQ LANE(DX, at), X0; VMOVD X0, (BX)(CX*4)
#define STORE8(at) INDEX(at, 3); VMOVQ LANE(DX, at), X0; VMOVQ X0, (BX)(CX*8)

HANDLER(load1, const_handleLoad1)
	ACCESS(LOAD1, instr_d, 0)

HANDLER(load4, const_handleLoad4)
	ACCESS(LOAD4, instr_d, 2)

HANDLER(load8, const_handleLoad8)
	ACCESS(LOAD8, instr_d, 3)

HANDLER(store1, const_handleStore1)
	ACCESS(STORE1, instr_b, 0)

HANDLER(store4, const_handleStore4)
	ACCESS(STORE4, instr_b, 2)

HANDLER(store8, const_handleStore8)
	ACCESS(STORE8, instr_b, 3)

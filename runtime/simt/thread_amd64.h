// The assembly is threaded code: each handler ends by jumping to that of the next instruction, or stops by returning. There is
// a table of handlers for AVX2 and one for AVX-512. Handlers have no frames, and share:
//
//	SI   the instruction     R8   where to stop           R9   the active lanes
//	DI   the file            R14  the table of handlers   R15  the warp

#define DISPATCH(field) \
	MOVBLZX field(SI), AX;   \
	MOVQ    (R14)(AX*8), AX; \
	JMP     AX

#define GO_ON \
	CMPQ SI, R8;             \
	JAE  stop;               \
	DISPATCH(instr_handler)

// NEXT ends a handler, and gives it the label stop.
#define NEXT \
	ADDQ $instr__size, SI; \
	GO_ON;                 \
stop:                      \
	RET

#define REGISTER(field, R) \
	MOVL field(SI), R; \
	ADDQ DI, R

// LANES repeats a step for each active lane, at 8*R10 plus a constant in its operands. A step may use CX.
// The loop borrows R13.
#define LANES(STEP) \
	CMPL R9, $-1;       \
	JNE  some;          \
	XORL R10, R10;      \
eight:                  \
	STEP(0);            \
	STEP(8);            \
	STEP(16);           \
	STEP(24);           \
	STEP(32);           \
	STEP(40);           \
	STEP(48);           \
	STEP(56);           \
	ADDL $8, R10;       \
	CMPL R10, $32;      \
	JNE  eight;         \
	JMP  next;          \
some:                   \
	MOVL R9, R13;       \
lane:                   \
	TZCNTL R13, R10;    \
	STEP(0);            \
	BLSRL R13, R13;     \
	JNE  lane;          \
	TZCNTL R9, R13;     \
	ANDL $28, R13;      \
next:

#define LANE(R, at) at(R)(R10*8)

// PREDICATE finishes a handler by writing the active lanes of CX to its destination.
#define PREDICATE \
	MOVL instr_d(SI), DX; \
	MOVL (DI)(DX*1), AX;  \
	XORL AX, CX;          \
	ANDL R9, CX;          \
	XORL AX, CX;          \
	MOVL CX, (DI)(DX*1);  \
	NEXT

#define LOGIC(OP) \
	MOVL instr_a(SI), AX;      \
	MOVL instr_b(SI), BX;      \
	MOVL (DI)(BX*1), CX;       \
	XORL instr_invert(SI), CX; \
	OP   (DI)(AX*1), CX;       \
	PREDICATE

// GUARD sets AX to the active lanes in which the guard holds, and the zero flag if there are none.
#define GUARD \
	MOVL instr_guard(SI), AX;  \
	MOVL (DI)(AX*1), AX;       \
	XORL instr_unless(SI), AX; \
	ANDL R9, AX

// FIND looks up the memory of the first lane, as warp.find does. It leaves the addresses' register in AX, that lane in R10, the
// memory in BX, what to add to an address for its offset in CX, and the size in DX. Generic addresses of shared and local memory
// have no region, so they stop.
#define FIND \
	REGISTER(instr_a, AX);                      \
	TZCNTL R9, R10;                             \
	MOVQ   warp_shared(R15), BX;                \
	MOVQ   (warp_shared+8)(R15), DX;            \
	SHLQ   $3, DX;                              \
	MOVQ   instr_imm(SI), CX;                   \
	CMPB   instr_space(SI), $const_sharedSpace; \
	JEQ    found;                               \
	MOVQ   (AX)(R10*8), DX;                     \
	ADDQ   CX, DX;                              \
	SHRQ   $const_offsetBits, DX;               \
	MOVQ   warp_memory(R15), BX;                \
	MOVQ   memory_regions(BX), BX;              \
	CMPQ   DX, 8(BX);                           \
	JAE    stop;                                \
	MOVQ   (BX), BX;                            \
	MOVQ   (BX)(DX*8), BX;                      \
	TESTQ  BX, BX;                              \
	JEQ    stop;                                \
	SUBQ   region_addr(BX), CX;                 \
	MOVQ   region_size(BX), DX;                 \
	MOVQ   region_bytes(BX), BX;                \
found:

#define HANDLER(name, op) \
	DATA TABLE+(8*op)(SB)/8, $name<>(SB); \
	TEXT name<>(SB), NOSPLIT|NOFRAME, $0

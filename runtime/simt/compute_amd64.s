//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// threadAVX2 is threaded code: each handler ends by jumping to that of the next instruction, or stops by returning.
// A handler works on quads of four lanes, from the highest with an active lane down to the lowest, so a single
// lane costs one step. With all lanes active it is unrolled and blends nothing. Handlers have no frames, and share:
//
//	SI   the instruction           R8   where to stop           R9   the active lanes
//	DI   the file                  R12  the lowest quad of it   R13  the first lane of that quad
//	R11  the highest quad's offset from the lowest              R14  the table of handlers
//	Y15  the active lanes of the highest quad, in sign bits     Y14  the shifts that put them there
//	Y13  the top bit of each lane                               R15  the warp
//
// A step reads its operands at AX, BX and CX and leaves its result in Y0. Y7 holds imm.

// toSign shifts the bits of the lanes 28 to 31 to the top.
DATA toSign<>+0(SB)/8, $35
DATA toSign<>+8(SB)/8, $34
DATA toSign<>+16(SB)/8, $33
DATA toSign<>+24(SB)/8, $32
GLOBL toSign<>(SB), RODATA|NOPTR, $32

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

#define OPERAND(field, R) \
	MOVL field(SI), R; \
	ADDQ R12, R

#define SOURCES \
	OPERAND(instr_a, AX); \
	OPERAND(instr_b, BX); \
	VPBROADCASTQ instr_imm(SI), Y7

#define QUAD(R, at) at(R)(R10*1)

#define WHOLE(STEP, at) \
	STEP(at); \
	VMOVDQU Y0, at(DX)

// VECTOR finishes a handler whose destination is a vector.
#define VECTOR(STEP) \
	OPERAND(instr_d, DX);         \
	CMPL R9, $-1;                 \
	JNE  some;                    \
	XORL R10, R10;                \
	WHOLE(STEP, 224);             \
	WHOLE(STEP, 192);             \
	WHOLE(STEP, 160);             \
	WHOLE(STEP, 128);             \
	WHOLE(STEP, 96);              \
	WHOLE(STEP, 64);              \
	WHOLE(STEP, 32);              \
	WHOLE(STEP, 0);               \
	JMP  next;                    \
some:                             \
	MOVQ    R11, R10;             \
	VMOVDQA Y15, Y6;              \
quad:                             \
	STEP(0);                      \
	VMOVDQU   QUAD(DX, 0), Y1;    \
	VBLENDVPD Y6, Y0, Y1, Y0;     \
	VMOVDQU   Y0, QUAD(DX, 0);    \
	VPSLLQ    $4, Y6, Y6;         \
	SUBQ      $32, R10;           \
	JGE       quad;               \
next:                             \
	NEXT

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

// COMPARISON gathers the sign bits of the steps into a predicate.
#define COMPARISON(STEP) \
	MOVQ R11, R10;                  \
	XORL CX, CX;                    \
quad:                               \
	STEP(0);                        \
	VMOVMSKPD Y0, DX;               \
	SHLL      $4, CX;               \
	ORL       DX, CX;               \
	SUBQ      $32, R10;             \
	JGE       quad;                 \
	SHLXL     R13, CX, CX;          \
	XORL      instr_invert(SI), CX; \
	PREDICATE

#define LOGIC(OP) \
	MOVL instr_a(SI), AX;      \
	MOVL instr_b(SI), BX;      \
	MOVL (DI)(BX*1), CX;       \
	XORL instr_invert(SI), CX; \
	OP   (DI)(AX*1), CX;       \
	PREDICATE

#define MOVE(at) VMOVDQU QUAD(AX, at), Y0
#define BINARY(OP, at) MOVE(at); OP QUAD(BX, at), Y0, Y0
#define TRUNCATE VPAND Y7, Y0, Y0
#define ACCUMULATE(at) VPADDQ QUAD(CX, at), Y0, Y0

#define ADD(at) BINARY(VPADDQ, at); TRUNCATE
#define SUB(at) BINARY(VPSUBQ, at); TRUNCATE
#define MAD_NARROW(at) BINARY(VPMULUDQ, at); ACCUMULATE(at); TRUNCATE
#define MAD_SIGNED(at) BINARY(VPMULDQ, at); ACCUMULATE(at)
#define AND(at) BINARY(VPAND, at)
#define OR(at) BINARY(VPOR, at)
#define XOR(at) BINARY(VPXOR, at)
#define SHL(at) BINARY(VPSLLVQ, at); TRUNCATE
#define SHR(at) BINARY(VPSRLVQ, at)
#define ADD_FLOAT(at) VPXOR QUAD(BX, at), Y7, Y1; MOVE(at); VADDPD Y1, Y0, Y0
#define MUL_FLOAT(at) BINARY(VMULPD, at)
#define EQUAL(at) BINARY(VPCMPEQQ, at)

// AVX2 multiplies only halves.
#define MAD(at) \
	VMOVDQU  QUAD(AX, at), Y1; \
	VMOVDQU  QUAD(BX, at), Y2; \
	VPMULUDQ Y1, Y2, Y0;       \
	VPSRLQ   $32, Y1, Y3;      \
	VPSRLQ   $32, Y2, Y4;      \
	VPMULUDQ Y3, Y2, Y3;       \
	VPMULUDQ Y4, Y1, Y4;       \
	VPADDQ   Y3, Y4, Y3;       \
	VPSLLQ   $32, Y3, Y3;      \
	VPADDQ   Y3, Y0, Y0;       \
	ACCUMULATE(at);            \
	TRUNCATE

// WIDTH sets Y5 to the bits up to the sign bit in Y7.
#define WIDTH \
	VPCMPEQQ Y5, Y5, Y5; \
	VPADDQ   Y7, Y5, Y5; \
	VPOR     Y7, Y5, Y5

// A negative number is shifted as its complement.
#define SHR_SIGNED(at) \
	VPAND    QUAD(AX, at), Y7, Y1; \
	VPCMPEQQ Y7, Y1, Y1;           \
	VPAND    Y5, Y1, Y1;           \
	VPXOR    QUAD(AX, at), Y1, Y0; \
	VPSRLVQ  QUAD(BX, at), Y0, Y0; \
	VPXOR    Y1, Y0, Y0

#define EXTEND(at) \
	VPAND  QUAD(AX, at), Y5, Y0; \
	VPXOR  Y7, Y0, Y0;           \
	VPSUBQ Y7, Y0, Y0;           \
	VPAND  QUAD(BX, at), Y0, Y0

// AVX2 compares only signed numbers, so the handlers that use LESS flip the top bit of Y7.
#define LESS(at) \
	VPXOR    QUAD(AX, at), Y7, Y1; \
	VPXOR    QUAD(BX, at), Y7, Y2; \
	VPCMPGTQ Y1, Y2, Y0

#define MIN(at) LESS(at); VBLENDVPD Y0, Y1, Y2, Y0; VPXOR Y7, Y0, Y0
#define MAX(at) LESS(at); VBLENDVPD Y0, Y2, Y1, Y0; VPXOR Y7, Y0, Y0

// Y5 holds the predicate as Y6 holds the active lanes.
#define SELECT(at) \
	VMOVDQU   QUAD(BX, at), Y0;         \
	VBLENDVPD Y5, QUAD(AX, at), Y0, Y0; \
	VPSLLQ    $4, Y5, Y5

#define HANDLER(name, op) \
	DATA handlers<>+(8*op)(SB)/8, $name<>(SB); \
	TEXT name<>(SB), NOSPLIT|NOFRAME, $0

HANDLER(move, const_opMove)
	OPERAND(instr_a, AX)
	VECTOR(MOVE)

HANDLER(add, const_opAdd)
	SOURCES
	VECTOR(ADD)

HANDLER(sub, const_opSub)
	SOURCES
	VECTOR(SUB)

HANDLER(mad, const_opMad)
	SOURCES
	OPERAND(instr_c, CX)
	VECTOR(MAD)

HANDLER(madNarrow, const_opMadNarrow)
	SOURCES
	OPERAND(instr_c, CX)
	VECTOR(MAD_NARROW)

HANDLER(madSigned, const_opMadSigned)
	SOURCES
	OPERAND(instr_c, CX)
	VECTOR(MAD_SIGNED)

HANDLER(and, const_opAnd)
	SOURCES
	VECTOR(AND)

HANDLER(or, const_opOr)
	SOURCES
	VECTOR(OR)

HANDLER(xor, const_opXor)
	SOURCES
	VECTOR(XOR)

HANDLER(shl, const_opShl)
	SOURCES
	VECTOR(SHL)

HANDLER(shr, const_opShr)
	SOURCES
	VECTOR(SHR)

HANDLER(shrSigned, const_opShrSigned)
	SOURCES
	WIDTH
	VECTOR(SHR_SIGNED)

HANDLER(extend, const_opExtend)
	SOURCES
	WIDTH
	VECTOR(EXTEND)

HANDLER(minimum, const_opMin)
	SOURCES
	VPXOR Y13, Y7, Y7
	VECTOR(MIN)

HANDLER(maximum, const_opMax)
	SOURCES
	VPXOR Y13, Y7, Y7
	VECTOR(MAX)

#define COUNT(at) POPCNTQ LANE(AX, at), CX; MOVQ CX, LANE(DX, at)

HANDLER(count, const_opCount)
	REGISTER(instr_a, AX)
	REGISTER(instr_d, DX)
	LANES(COUNT)
	NEXT

HANDLER(addFloat, const_opAddFloat)
	SOURCES
	VECTOR(ADD_FLOAT)

HANDLER(mulFloat, const_opMulFloat)
	SOURCES
	VECTOR(MUL_FLOAT)

HANDLER(choose, const_opSelect)
	SOURCES
	MOVL         instr_c(SI), CX
	VPBROADCASTD (DI)(CX*1), Y5
	VPSLLVQ      Y14, Y5, Y5
	VECTOR(SELECT)

HANDLER(equal, const_opEqual)
	SOURCES
	COMPARISON(EQUAL)

HANDLER(less, const_opLess)
	SOURCES
	VPXOR Y13, Y7, Y7
	COMPARISON(LESS)

HANDLER(both, const_opBoth)
	LOGIC(ANDL)

HANDLER(either, const_opEither)
	LOGIC(ORL)

HANDLER(differ, const_opDiffer)
	LOGIC(XORL)

#include "handlers_amd64.h"

GLOBL handlers<>(SB), RODATA, $(8*const_handlerCount)

// func threadAVX2(w *warp, from *instr, limit int, lanes uint32) (moved int32)
TEXT ·threadAVX2(SB), NOSPLIT, $0-36
	MOVQ   from+8(FP), SI
	MOVQ   limit+16(FP), R8
	MOVL   lanes+24(FP), R9
	IMUL3Q $instr__size, R8, R8
	ADDQ   SI, R8
	LEAQ   handlers<>(SB), R14
	MOVQ   w+0(FP), DI
	MOVQ   (warp_file+file_base)(DI), DI

	// Every processor with AVX2 and BMI has LZCNT.
	TZCNTL R9, R13
	ANDL   $28, R13
	LEAQ   (DI)(R13*8), R12
	LZCNTL R9, R11
	ANDL   $28, R11
	VMOVQ  R11, X0
	XORL   $28, R11
	SUBL   R13, R11
	SHLL   $3, R11

	VPBROADCASTQ X0, Y0
	VPADDQ       toSign<>(SB), Y0, Y14
	VMOVQ        R9, X15
	VPBROADCASTQ X15, Y15
	VPSLLVQ      Y14, Y15, Y15
	VPCMPEQQ     Y13, Y13, Y13
	VPSLLQ       $63, Y13, Y13

	MOVQ    w+0(FP), R15
	MOVBLZX instr_handler(SI), AX
	MOVQ    (R14)(AX*8), AX
	CALL    AX
	VZEROUPPER
	SUBQ    from+8(FP), SI
	SARQ    $const_instrShift, SI
	MOVL    SI, moved+32(FP)
	RET

#define EACH_QUAD(STEP) STEP(224); STEP(192); STEP(160); STEP(128); STEP(96); STEP(64); STEP(32); STEP(0)

#define SET(at) \
	VMOVDQU   at(AX), Y1;     \
	VBLENDVPD Y6, Y0, Y1, Y1; \
	VMOVDQU   Y1, at(AX);     \
	VPSLLQ    $4, Y6, Y6

// func setAVX2(v *vector, lanes uint32, value uint64)
TEXT ·setAVX2(SB), NOSPLIT, $0-24
	MOVQ         v+0(FP), AX
	MOVL         lanes+8(FP), BX
	VPBROADCASTQ value+16(FP), Y0
	VMOVQ        BX, X6
	VPBROADCASTQ X6, Y6
	VPSLLVQ      toSign<>(SB), Y6, Y6
	EACH_QUAD(SET)
	VZEROUPPER
	RET

#define MATCH(at) \
	VPCMPEQQ  at(AX), Y0, Y1; \
	VMOVMSKPD Y1, DX;         \
	SHLL      $4, CX;         \
	ORL       DX, CX

// func matchAVX2(v *vector, value uint64) uint32
TEXT ·matchAVX2(SB), NOSPLIT, $0-20
	MOVQ         v+0(FP), AX
	VPBROADCASTQ value+8(FP), Y0
	XORL         CX, CX
	EACH_QUAD(MATCH)
	MOVL         CX, ret+16(FP)
	VZEROUPPER
	RET

// func prefetchLanes(v *vector, lanes []uint8, offset uintptr)
TEXT ·prefetchLanes(SB), NOSPLIT, $0-40
	MOVQ v+0(FP), AX
	MOVQ lanes_base+8(FP), SI
	MOVQ lanes_len+16(FP), CX
	MOVQ offset+32(FP), DX

lane:
	MOVBLZX    (SI), BX
	MOVQ       (AX)(BX*8), BX
	PREFETCHT0 (DX)(BX*1)
	INCQ       SI
	DECQ       CX
	JNE        lane
	RET

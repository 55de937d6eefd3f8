//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define TABLE ·handlersAVX2
#include "thread_amd64.h"

// A handler here works on quads of four lanes, from the highest with an active lane down to the lowest, so a single lane
// costs one step. With all lanes active it is unrolled and blends nothing. They also share:
//
//	R12  the lowest quad of the file   R13  the first lane of that quad   R11  the highest quad's offset from the lowest
//	Y15  the active lanes of the highest quad, in sign bits               Y14  the shifts that put them there
//	Y13  the top bit of each lane
//
// A step reads its operands at AX, BX and CX and leaves its result in Y0. Y7 holds imm.

// toSign shifts the bits of the lanes 28 to 31 to the top.
DATA toSign<>+0(SB)/8, $35
DATA toSign<>+8(SB)/8, $34
DATA toSign<>+16(SB)/8, $33
DATA toSign<>+24(SB)/8, $32
GLOBL toSign<>(SB), RODATA|NOPTR, $32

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

#define FROM_Y7(at) VMOVDQA Y7, Y0

// BROADCAST finishes a handler by writing AX to the active lanes.
#define BROADCAST \
	VMOVQ        AX, X7; \
	VPBROADCASTQ X7, Y7; \
	VECTOR(FROM_Y7)

#include "handlers_amd64.h"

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

// ACCESS is a handler for items of 1<<shift bytes, which stops at a lane that lies outside the first one's memory. A step gets
// the memory in BX, the index of its item in CX, and the register in DX. Meanwhile R11 has what to add to an address for its
// offset, and R12 the number of items.
#define ACCESS(STEP, register, shift) \
	FIND;                   \
	VMOVQ  R11, X8;         \
	VMOVQ  R12, X9;         \
	MOVQ   CX, R11;         \
	MOVQ   DX, R12;         \
	SHRQ   $shift, R12;     \
	REGISTER(register, DX); \
	LANES(STEP);            \
	VMOVQ  X8, R11;         \
	VMOVQ  X9, R12;         \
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

// Every processor with AVX2 and BMI has LZCNT.
HANDLER(takeLanes, const_handleLanes)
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
	RET

#define LACKING(op) DATA TABLE+(8*op)(SB)/8, $halt<>(SB)

LACKING(const_handleLoad2)
LACKING(const_handleStore2)
LACKING(const_handleAdd4)
LACKING(const_handleAdd8)
LACKING(const_handleMatch)
LACKING(const_handleDivide)
LACKING(const_handleCall)
LACKING(const_handleReturn)

GLOBL TABLE(SB), RODATA, $(8*const_handlerCount)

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

//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define TABLE ·handlersAVX512
#include "thread_amd64.h"

// A handler here computes all 32 lanes, in four eights, and then puts the inactive ones back. K1 to K4 hold the active lanes
// of each eight. A step reads its operands at an offset from AX, BX and CX, and leaves its result in a register, which are
// Z0 to Z3. Z7 holds imm.

DATA laneNumbers<>+0(SB)/8, $0x0706050403020100
DATA laneNumbers<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA laneNumbers<>+16(SB)/8, $0x1716151413121110
DATA laneNumbers<>+24(SB)/8, $0x1f1e1d1c1b1a1918
GLOBL laneNumbers<>(SB), RODATA|NOPTR, $32

#define EIGHTS(STEP) STEP(0, Z0, K1); STEP(64, Z1, K2); STEP(128, Z2, K3); STEP(192, Z3, K4)

// A store under a mask would hold up the next load of the register.
#define KEEP(at, Z, K) VMOVDQA64 at(DX), Z4; VPBLENDMQ Z, Z4, K, Z
#define PUT(at, Z, K) VMOVDQA64 Z, at(DX)

// WRITE puts the results in the active lanes of the destination.
#define WRITE \
	REGISTER(instr_d, DX); \
	CMPL R9, $-1;          \
	JEQ  whole;            \
	EIGHTS(KEEP);          \
whole:                     \
	EIGHTS(PUT)

#define VECTOR(STEP) EIGHTS(STEP); WRITE; NEXT

#define SOURCES \
	REGISTER(instr_a, AX); \
	REGISTER(instr_b, BX); \
	VPBROADCASTQ instr_imm(SI), Z7

// GATHER_BITS sets CX to the lanes in which a test holds. A test writes to its third argument.
#define GATHER_BITS(TEST) \
	TEST(0, Z0, K5);     \
	TEST(64, Z1, K6);    \
	KUNPCKBW K5, K6, K5; \
	TEST(128, Z2, K6);   \
	TEST(192, Z3, K7);   \
	KUNPCKBW K6, K7, K6; \
	KUNPCKWD K5, K6, K5; \
	KMOVD    K5, CX

#define COMPARISON(TEST) GATHER_BITS(TEST); XORL instr_invert(SI), CX; PREDICATE

#define MOVE(at, Z, K) VMOVDQA64 at(AX), Z
#define BINARY(OP, at, Z) VMOVDQA64 at(AX), Z; OP at(BX), Z, Z
#define BIASED(at, Z) VPXORQ at(AX), Z7, Z; VPXORQ at(BX), Z7, Z4
#define TRUNCATE(Z) VPANDQ Z7, Z, Z
#define SIGNED(Z) VPXORQ Z7, Z, Z; VPSUBQ Z7, Z, Z

#define ADD(at, Z, K) BINARY(VPADDQ, at, Z); TRUNCATE(Z)
#define SUB(at, Z, K) BINARY(VPSUBQ, at, Z); TRUNCATE(Z)
#define MAD(at, Z, K) BINARY(VPMULLQ, at, Z); VPADDQ at(CX), Z, Z; TRUNCATE(Z)
#define MAD_NARROW(at, Z, K) BINARY(VPMULUDQ, at, Z); VPADDQ at(CX), Z, Z; TRUNCATE(Z)
#define MAD_SIGNED(at, Z, K) BINARY(VPMULDQ, at, Z); VPADDQ at(CX), Z, Z
#define AND(at, Z, K) BINARY(VPANDQ, at, Z)
#define OR(at, Z, K) BINARY(VPORQ, at, Z)
#define XOR(at, Z, K) BINARY(VPXORQ, at, Z)
#define SHL(at, Z, K) BINARY(VPSLLVQ, at, Z); TRUNCATE(Z)
#define SHR(at, Z, K) BINARY(VPSRLVQ, at, Z)
#define SHR_SIGNED(at, Z, K) MOVE(at, Z, K); SIGNED(Z); VPSRAVQ at(BX), Z, Z; VPANDQ Z5, Z, Z
#define EXTEND(at, Z, K) VPANDQ at(AX), Z5, Z; SIGNED(Z); VPANDQ at(BX), Z, Z
#define MIN(at, Z, K) BIASED(at, Z); VPMINUQ Z4, Z, Z; VPXORQ Z7, Z, Z
#define MAX(at, Z, K) BIASED(at, Z); VPMAXUQ Z4, Z, Z; VPXORQ Z7, Z, Z
#define COUNT(at, Z, K) VPOPCNTQ at(AX), Z
#define ADD_FLOAT(at, Z, K) VPXORQ at(BX), Z7, Z4; MOVE(at, Z, K); VADDPD Z4, Z, Z
#define MUL_FLOAT(at, Z, K) BINARY(VMULPD, at, Z)
#define SELECT(at, Z, K) KMOVB (at/64)(CX), K5; VMOVDQA64 at(BX), Z; VPBLENDMQ at(AX), Z, K5, Z
#define EQUAL(at, Z, K) MOVE(at, Z, K); VPCMPEQQ at(BX), Z, K
#define LESS(at, Z, K) BIASED(at, Z); VPCMPUQ $1, Z4, Z, K

// WIDTH sets Z5 to the bits up to the sign bit in Z7.
#define WIDTH \
	MOVQ         instr_imm(SI), CX; \
	LEAQ         -1(CX)(CX*1), CX;  \
	VPBROADCASTQ CX, Z5

HANDLER(move, const_opMove)
	REGISTER(instr_a, AX)
	VECTOR(MOVE)

HANDLER(add, const_opAdd)
	SOURCES
	VECTOR(ADD)

HANDLER(sub, const_opSub)
	SOURCES
	VECTOR(SUB)

HANDLER(mad, const_opMad)
	SOURCES
	REGISTER(instr_c, CX)
	VECTOR(MAD)

HANDLER(madNarrow, const_opMadNarrow)
	SOURCES
	REGISTER(instr_c, CX)
	VECTOR(MAD_NARROW)

HANDLER(madSigned, const_opMadSigned)
	SOURCES
	REGISTER(instr_c, CX)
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
	VECTOR(MIN)

HANDLER(maximum, const_opMax)
	SOURCES
	VECTOR(MAX)

HANDLER(count, const_opCount)
	REGISTER(instr_a, AX)
	VECTOR(COUNT)

HANDLER(addFloat, const_opAddFloat)
	SOURCES
	VECTOR(ADD_FLOAT)

HANDLER(mulFloat, const_opMulFloat)
	SOURCES
	VECTOR(MUL_FLOAT)

HANDLER(choose, const_opSelect)
	SOURCES
	REGISTER(instr_c, CX)
	VECTOR(SELECT)

HANDLER(equal, const_opEqual)
	SOURCES
	COMPARISON(EQUAL)

HANDLER(less, const_opLess)
	SOURCES
	COMPARISON(LESS)

#define FROM_AX(at, Z, K) VPBROADCASTQ AX, Z
#define BROADCAST VECTOR(FROM_AX)

#include "handlers_amd64.h"

// Z5 and Z6 hold the lower halves of all 32 lanes. K5 keeps the lower half of each result.
#define SHUFFLE(at, to, K) VMOVDQA64 at(BX), to; VPERMI2D.Z Z6, Z5, K5, to

HANDLER(shuffle, const_handleShuffle)
	TOGETHER
	REGISTER(instr_a, AX)
	REGISTER(instr_b, BX)
	VPMOVZXBD laneNumbers<>(SB), Z5
	VPADDD    Z5, Z5, Z5
	VMOVDQA64 Z5, Z6
	EIGHTS(MOVE)
	VPERMI2D  Z1, Z0, Z5
	VPERMI2D  Z3, Z2, Z6
	MOVL      $0x5555, CX
	KMOVW     CX, K5
	VECTOR(SHUFFLE)

// Rotating an offset that is misaligned makes an index that is out of bounds.
#define OUTSIDE(at, Z, K) VPADDQ at(AX), Z6, Z4; VPRORVQ Z5, Z4, Z4; VPCMPUQ $5, Z7, Z4, K

// CHECK stops unless the memory of the first lane has an item of 1<<shift bytes for each. It then leaves in BX what to add
// to an address to reach its item, in R11 the first lane's address, in R12 how far the last lane's is past that, and in R13
// how far it would be if each lane had the item after the one before.
#define CHECK(shift) \
	FIND;                           \
	ADDQ         CX, BX;            \
	VPBROADCASTQ CX, Z6;            \
	SHRQ         $shift, DX;        \
	VPBROADCASTQ DX, Z7;            \
	MOVL         $shift, CX;        \
	VPBROADCASTQ CX, Z5;            \
	GATHER_BITS(OUTSIDE);           \
	TESTL        R9, CX;            \
	JNE          stop;              \
	MOVQ         (AX)(R10*8), R11;  \
	LZCNTL       R9, R13;           \
	XORL         $31, R13;          \
	MOVQ         (AX)(R13*8), R12;  \
	SUBQ         R11, R12;          \
	SUBL         R10, R13;          \
	SHLL         $shift, R13

#define APART(at, Z, K) VPCMPUQ $4, at(AX), Z6, K
#define ASTRAY(at, Z, K) VPMOVZXBQ laneNumbers<>+(at/8)(SB), Z4; VPSLLVQ Z5, Z4, Z4; VPADDQ Z6, Z4, Z4; VPCMPUQ $4, at(AX), Z4, K

// UNLESS_ALIKE jumps unless all lanes have the address R11.
#define UNLESS_ALIKE(label) \
	TESTQ        R12, R12; \
	JNE          label;    \
	VPBROADCASTQ R11, Z6;  \
	GATHER_BITS(APART);    \
	TESTL        R9, CX;   \
	JNE          label

// UNLESS_IN_A_ROW jumps unless the lanes have consecutive items, and else points R11 to where that of lane 0 would be.
#define UNLESS_IN_A_ROW(shift, label) \
	CMPQ         R12, R13;    \
	JNE          label;       \
	SHLL         $shift, R10; \
	SUBQ         R10, R11;    \
	VPBROADCASTQ R11, Z6;     \
	GATHER_BITS(ASTRAY);      \
	TESTL        R9, CX;      \
	JNE          label;       \
	ADDQ         BX, R11

#define ROW4(at, to, K) VPMOVZXDQ.Z (at/2)(R11), K, to
#define ROW8(at, to, K) VMOVDQU64.Z at(R11), K, to
#define PICK(at, K) VMOVDQA64 at(AX), Z8; KMOVB K, K5; VPXOR X4, X4, X4
#define GATHER4(at, Z, K) PICK(at, K); VPGATHERQD (BX)(Z8*1), K5, Y4; VPMOVZXDQ Y4, Z
#define GATHER8(at, Z, K) PICK(at, K); VPGATHERQQ (BX)(Z8*1), K5, Z4; VMOVDQA64 Z4, Z

#define LOAD(shift, MOV, ROW, GATHER) \
	CHECK(shift);                   \
	UNLESS_ALIKE(several);          \
	MOV (BX)(R11*1), AX;            \
	EIGHTS(FROM_AX);                \
	JMP loaded;                     \
several:                            \
	UNLESS_IN_A_ROW(shift, gather); \
	EIGHTS(ROW);                    \
	JMP loaded;                     \
gather:                             \
	EIGHTS(GATHER);                 \
loaded:                             \
	WRITE;                          \
	NEXT

#define EACH_LANE(STEP, register) REGISTER(register, DX); LANES(STEP); NEXT
#define LOAD_LANE(MOV, at) MOVQ LANE(AX, at), CX; MOV (BX)(CX*1), CX; MOVQ CX, LANE(DX, at)
#define STORE_LANE(MOV, at) MOVQ LANE(AX, at), CX; MOVQ LANE(DX, at), R12; MOV R12, (BX)(CX*1)

#define LOAD1(at) LOAD_LANE(MOVBLZX, at)
#define LOAD2(at) LOAD_LANE(MOVWLZX, at)
#define STORE1(at) STORE_LANE(MOVB, at)
#define STORE2(at) STORE_LANE(MOVW, at)
#define STORE4(at) STORE_LANE(MOVL, at)
#define STORE8(at) STORE_LANE(MOVQ, at)
#define STORE_ROW4(at, Z, K) VMOVDQA64 at(DX), Z; VPMOVQD Z, K, (at/2)(R11)
#define STORE_ROW8(at, Z, K) VMOVDQA64 at(DX), Z; VMOVDQU64 Z, K, at(R11)

#define STORE(shift, ROW, STEP) \
	CHECK(shift);                    \
	UNLESS_IN_A_ROW(shift, scatter); \
	REGISTER(instr_b, DX);           \
	EIGHTS(ROW);                     \
	JMP next;                        \
scatter:                             \
	EACH_LANE(STEP, instr_b)

HANDLER(load1, const_handleLoad1)
	CHECK(0)
	EACH_LANE(LOAD1, instr_d)

HANDLER(load4, const_handleLoad4)
	LOAD(2, MOVL, ROW4, GATHER4)

HANDLER(load8, const_handleLoad8)
	LOAD(3, MOVQ, ROW8, GATHER8)

HANDLER(store1, const_handleStore1)
	CHECK(0)
	EACH_LANE(STORE1, instr_b)

HANDLER(store4, const_handleStore4)
	STORE(2, STORE_ROW4, STORE4)

HANDLER(store8, const_handleStore8)
	STORE(3, STORE_ROW8, STORE8)

HANDLER(takeLanes, const_handleLanes)
	KMOVD    R9, K1
	KSHIFTRD $8, K1, K2
	KSHIFTRD $16, K1, K3
	KSHIFTRD $24, K1, K4
	RET

HANDLER(load2, const_handleLoad2)
	CHECK(1)
	EACH_LANE(LOAD2, instr_d)

HANDLER(store2, const_handleStore2)
	CHECK(1)
	EACH_LANE(STORE2, instr_b)

#define EACH_BIT(label, STEP) \
	MOVL   R9, R13;  \
label:               \
	TZCNTL R13, R10; \
	STEP;            \
	BLSRL  R13, R13; \
	JNE    label

#define FETCH MOVQ (AX)(R10*8), CX; PREFETCHT0 (BX)(CX*1)
#define TERM MOVQ (AX)(R10*8), CX; MOVQ (R11)(R10*8), R12
#define EXCHANGE(XADD) XADD R12, (BX)(CX*1); MOVQ R12, (DX)(R10*8)
#define NOT_ZERO(at, Z, K) VMOVDQA64 at(R11), Z; VPTESTMQ Z, Z, K

// SUM leaves several lanes with one global address to warp.accessTogether. A locked instruction holds up what follows it, so
// the lines are fetched first.
#define SUM(shift, XADD) \
	CHECK(shift);                                                   \
	CMPB  instr_space(SI), $const_sharedSpace;                      \
	JEQ   shared;                                                   \
	TESTL R13, R13;                                                 \
	JEQ   global;                                                   \
	UNLESS_ALIKE(global);                                           \
	RET;                                                            \
global:                                                             \
	REGISTER(instr_b, R11);                                         \
	REGISTER(instr_d, DX);                                          \
	GATHER_BITS(NOT_ZERO);                                          \
	TESTL R9, CX;                                                   \
	SETNE CX;                                                       \
	MOVQ  warp_block(R15), R12;                                     \
	ORB   CX, block_signalled(R12);                                 \
	EACH_BIT(fetch, FETCH);                                         \
	EACH_BIT(locked, TERM; LOCK; EXCHANGE(XADD));                   \
	JMP   next;                                                     \
shared:                                                             \
	REGISTER(instr_b, R11);                                         \
	REGISTER(instr_d, DX);                                          \
	EACH_BIT(plain, TERM; EXCHANGE(XADD));                          \
next:                                                               \
	NEXT

HANDLER(add4, const_handleAdd4)
	SUM(2, XADDL)

HANDLER(add8, const_handleAdd8)
	SUM(3, XADDQ)

// Each lane's value, in Z6, is compared with all, and its bit, in Z7, goes to those that have it too.
#define CLEAR(at, Z, K) VPXORQ Z, Z, Z
#define MARK(at, Z, K) VPCMPEQQ at(AX), Z6, K5; VPORQ Z7, Z, K5, Z
#define OFFER VPBROADCASTQ (AX)(R10*8), Z6; BLSIL R13, CX; VPBROADCASTQ CX, Z7; EIGHTS(MARK)

HANDLER(match, const_handleMatch)
	TOGETHER
	REGISTER(instr_a, AX)
	EIGHTS(CLEAR)
	EACH_BIT(lane, OFFER)
	WRITE
	NEXT

// A divisor of 0 wraps, and is too large.
#define LARGE(at, Z, K) VPADDQ at(BX), Z6, Z4; VPMAXUQ at(AX), Z4, Z4; VPCMPUQ $5, Z7, Z4, K
#define DIVIDE(at, Z, K) VCVTUQQ2PD at(AX), Z; VCVTUQQ2PD at(BX), Z4; VDIVPD Z4, Z, Z; VCVTTPD2UQQ Z, Z

HANDLER(divide, const_handleDivide)
	SOURCES
	VPTERNLOGQ $0xff, Z6, Z6, Z6
	GATHER_BITS(LARGE)
	TESTL      R9, CX
	JNE        stop
	VECTOR(DIVIDE)

#define GO_TO(pc) \
	MOVL pc, SI;                \
	SHLQ $const_instrShift, SI; \
	ADDQ warp_code(R15), SI;    \
	GO_ON

HANDLER(call, const_handleCall)
	LEAQ instr__size(SI), AX
	SUBQ warp_code(R15), AX
	SHRQ $const_instrShift, AX
	EIGHTS(FROM_AX)
	WRITE
	GO_TO(instr_imm(SI))

stop:
	RET

HANDLER(return, const_handleReturn)
	REGISTER(instr_a, AX)
	TZCNTL       R9, R10
	MOVQ         (AX)(R10*8), R11
	VPBROADCASTQ R11, Z6
	GATHER_BITS(APART)
	TESTL        R9, CX
	JNE          stop
	GO_TO(R11)

stop:
	RET

GLOBL TABLE(SB), RODATA, $(8*const_handlerCount)

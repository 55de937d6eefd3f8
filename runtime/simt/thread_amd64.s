//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "thread_amd64.h"

// schedule is warp.schedule for the lanes BX, of which there are some, at the pc AX.
TEXT schedule<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ warp_ready(R15), R10
	MOVQ (warp_ready+8)(R15), R11
	MOVQ R11, CX

search:
	TESTQ CX, CX
	JEQ   insert
	CMPL  (group_pc-group__size)(R10)(CX*8), AX
	JGT   insert
	JEQ   merge
	DECQ  CX
	JMP   search

merge:
	ORL BX, (group_lanes-group__size)(R10)(CX*8)
	RET

insert:
	INCQ (warp_ready+8)(R15)

shift:
	CMPQ R11, CX
	JEQ  write
	MOVQ -group__size(R10)(R11*8), DX
	MOVQ DX, (R10)(R11*8)
	DECQ R11
	JMP  shift

write:
	SHLQ $(8*group_lanes), BX
	ORQ  AX, BX
	MOVQ BX, (R10)(CX*8)
	RET

#define CALL_HANDLER(number) \
	MOVQ (R14)(number*8), AX; \
	CALL AX

// TAKE_LANES picks the table too. One lane is faster with AVX2, whose handlers cannot then stop halfway.
#define TAKE_LANES \
	LEAQ    ·handlersAVX2(SB), R14;         \
	BLSRL   R9, AX;                         \
	CMOVQNE several-24(SP), R14;            \
	MOVQ    (8*const_handleLanes)(R14), AX; \
	CALL    AX

// thread calls handlers, and does for them what warp.run and warp.execute do where lanes part and meet.
//
// func thread(w *warp, wide bool, pc int32, lanes mask) (nextPC int32, nextLanes mask)
TEXT ·thread(SB), NOSPLIT, $24-32
	MOVQ    w+0(FP), R15
	MOVQ    (warp_file+file_base)(R15), DI
	LEAQ    ·handlersAVX2(SB), R14
	LEAQ    ·handlersAVX512(SB), AX
	CMPB    wide+8(FP), $0
	CMOVQNE AX, R14
	MOVQ    R14, several-24(SP)
	MOVL    pc+12(FP), SI
	MOVL    lanes+16(FP), R9

start:
	SHLQ $const_instrShift, SI
	ADDQ warp_code(R15), SI

limit:
	MOVQ  $-1, R8
	MOVQ  (warp_ready+8)(R15), AX
	TESTQ AX, AX
	JEQ   resume
	MOVQ  warp_ready(R15), R8
	MOVL  (group_pc-group__size)(R8)(AX*8), R8
	SHLQ  $const_instrShift, R8
	ADDQ  warp_code(R15), R8

resume:
	CMPQ    SI, R8
	JAE     rejoin
	TAKE_LANES
	MOVBLZX instr_handler(SI), AX
	CALL_HANDLER(AX)
	CMPQ    SI, R8
	JAE     rejoin
	GUARD
	CMPL    AX, R9
	JEQ     done
	CMPB    instr_handler(SI), $const_handleForward
	JEQ     part
	CMPB    instr_handler(SI), $const_handleGuarded
	JNE     done

	// One instruction runs for the lanes that its guard lets through.
	MOVQ    SI, guarded-8(SP)
	MOVL    R9, active-16(SP)
	MOVL    AX, R9
	LEAQ    instr__size(SI), R8
	TAKE_LANES
	MOVBLZX instr_unguarded(SI), AX
	CALL_HANDLER(AX)
	MOVL    active-16(SP), R9
	CMPQ    SI, guarded-8(SP)
	JNE     limit

done:
	VZEROUPPER
	SUBQ warp_code(R15), SI
	SHRQ $const_instrShift, SI
	MOVL SI, nextPC+24(FP)
	MOVL R9, nextLanes+28(FP)
	RET

part:
	XORL AX, R9
	MOVL AX, BX
	MOVL instr_imm(SI), AX
	CALL schedule<>(SB)
	ADDQ $instr__size, SI
	JMP  limit

rejoin:
	MOVQ SI, AX
	SUBQ warp_code(R15), AX
	SHRQ $const_instrShift, AX
	MOVL R9, BX
	CALL schedule<>(SB)
	MOVQ (warp_ready+8)(R15), AX
	DECQ AX
	MOVQ AX, (warp_ready+8)(R15)
	MOVL group_pc(R10)(AX*8), SI
	MOVL group_lanes(R10)(AX*8), R9
	JMP  start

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

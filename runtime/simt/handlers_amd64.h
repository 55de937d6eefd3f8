// The handlers that both tables have alike, given BROADCAST, which finishes one by writing AX to the active lanes. They are
// included because a table must be built in one place, in order.

HANDLER(both, const_opBoth)
	LOGIC(ANDL)

HANDLER(either, const_opEither)
	LOGIC(ORL)

HANDLER(differ, const_opDiffer)
	LOGIC(XORL)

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

#define FIXED(MOV) \
	MOVL instr_offset(SI), AX; \
	ADDQ warp_shared(R15), AX; \
	MOV  (AX), AX;             \
	BROADCAST

HANDLER(fixed4, const_handleFixed4)
	FIXED(MOVL)

HANDLER(fixed8, const_handleFixed8)
	FIXED(MOVQ)

package simt

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

func (t formTable) addCollectives() {
	t["activemask.b32"] = plain(instr{op: opActiveMask}, b32)
	t["bar.warp.sync"] = func(l *lowerer) { l.collective(instr{op: opWarpBarrier}) }
	for _, typ := range types("b32 b64") {
		t.add("match.any.sync", typ, func(l *lowerer) {
			l.collective(instr{op: opMatch, d: l.dst(b32), a: l.src(typ)})
		})
	}
	t["vote.sync.ballot.b32"] = func(l *lowerer) { l.ballot(l.dst(b32), 0) }
	t["vote.sync.any.pred"] = func(l *lowerer) {
		l.emit(instr{op: opEqual, d: l.dst(pred), a: l.ballot(l.temporary(), 0), invert: allLanes})
	}
	t["vote.sync.all.pred"] = func(l *lowerer) {
		l.emit(instr{op: opEqual, d: l.dst(pred), a: l.ballot(l.temporary(), allLanes)})
	}
	for _, mode := range []shuffleMode{"up", "down", "bfly", "idx"} {
		t["shfl.sync."+string(mode)+".b32"] = mode.lower
	}
}

// collective emits an instruction with the member mask that is the next operand.
func (l *lowerer) collective(in instr) reg {
	in.imm = bit(l.peek().Kind == syntax.Integer)
	in.c = l.src(b32)
	return l.emit(in)
}

func (l *lowerer) ballot(d reg, invert mask) reg {
	p, negated := l.predicate(l.next())
	return l.collective(instr{op: opBallot, d: d, a: p, invert: invert ^ negated})
}

type shuffleMode string

// source returns the lane that a lane reads, and whether that is in range. If not, the lane reads itself.
// The operand c holds a bound, and above it the mask that splits the warp into segments.
func (mode shuffleMode) source(lane, b, c uint64) (from uint64, inRange bool) {
	segment := c >> 8 & 31
	bound := lane&segment | c&31&^segment
	switch b &= 31; mode {
	case "up":
		from, inRange = lane-b, lane >= bound+b
	case "down":
		from = lane + b
	case "bfly":
		from = lane ^ b
	default:
		from = lane&segment | b&^segment
	}
	if mode != "up" {
		inRange = from <= bound
	}
	if !inRange {
		return lane, false
	}
	return from, true
}

func (mode shuffleMode) from(lane, b, c uint64) uint64 {
	from, _ := mode.source(lane, b, c)
	return from
}

func (mode shuffleMode) inRange(lane, b, c uint64) uint64 {
	_, ok := mode.source(lane, b, c)
	return bit(ok)
}

// lower computes the source lanes apart from the exchange, and at load time where the operands allow.
func (mode shuffleMode) lower(l *lowerer) {
	results := l.elements(l.next())
	if len(results) != 1 && len(results) != 2 {
		l.fail("has one or two results")
		return
	}
	in := instr{op: opShuffle, d: l.destination(results[0], b32), a: l.src(b32)}
	b, c := l.next(), l.next()
	lane, _ := l.special("%laneid", b32)
	perLane := func(op opcode, fn laneFunc, d reg) reg {
		return l.emit(instr{op: op, fn: fn, d: d, a: lane, b: l.source(b, b32), c: l.source(c, b32)})
	}
	switch {
	case c.Kind == syntax.Integer && mode == "idx" && c.Value == warpSize-1:
		in.b = l.source(b, b32)
	case c.Kind == syntax.Integer && b.Kind == syntax.Integer:
		in.b = l.namedPreset(fmt.Sprint(mode, b.Value, c.Value), preset{value: func(_ *warp, lane int) uint64 {
			return mode.from(uint64(lane), b.Value, c.Value)
		}})
	default:
		in.b = perLane(opApply, mode.from, l.temporary())
	}
	if len(results) == 2 {
		perLane(opTest, mode.inRange, l.destination(results[1], pred))
	}
	l.collective(in)
}

package simt

import (
	"fmt"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// span is the allocation or variable that an access falls in.
type span struct {
	space syntax.Space
	// start is the address of the first byte, in the terms of the instruction.
	start, size uint64
	// base is where the first byte is held, and for local memory the lanes are stride apart.
	// It is nil for a region that is held in pages.
	base   unsafe.Pointer
	stride uint64
	region *region
}

// find returns the span of one lane's access. It fails the launch if the access is misaligned or out of bounds.
func (w *warp) find(in *instr, lane int, s *span) {
	addr := w.vector(in.a)[lane] + in.imm
	*s = span{space: in.space}
	if in.space == syntax.Generic {
		switch s.start = addr &^ offsetMask; addr >> offsetBits {
		case sharedRegion:
			s.space = syntax.Shared
		case localRegion:
			s.space = syntax.Local
		default:
			s.space = syntax.Global
		}
	}
	name := ""
	if s.space == syntax.Global {
		if s.region = w.memory.find(addr); s.region != nil {
			s.start, s.size, s.base = s.region.addr, s.region.size, unsafe.Pointer(unsafe.SliceData(s.region.bytes))
		}
	} else {
		layout, words := &w.block.program.shared, w.block.shared
		if s.space == syntax.Local {
			layout, words = &w.block.program.local, w.local
			s.stride = uint64(layout.size)
		}
		e, start := layout.find(addr - s.start)
		name, s.start, s.size, s.base = e.name, s.start+start, e.size, unsafe.Add(unsafe.Pointer(&words[0]), e.offset)
	}
	if !s.holds(in, addr-s.start) {
		w.fail(in, lane, "%s", s.explain(in, addr, name))
	}
}

func (s *span) holds(in *instr, offset uint64) bool {
	return offset < s.size && offset+uint64(in.size) <= s.size && offset&uint64(in.align) == 0
}

func (s *span) explain(in *instr, addr uint64, name string) string {
	access := fmt.Sprintf("%s of %d bytes at %s address %#x", in.verb(), in.size, s.space, addr)
	switch {
	case s.size == 0 && s.region == nil:
		return "invalid " + access + ": nothing is allocated there"
	case addr&uint64(in.align) != 0:
		return fmt.Sprintf("misaligned %s: it must be a multiple of %d", access, in.align+1)
	case name != "":
		name = "`" + name + "`"
	case s.space == syntax.Global:
		name = "an allocation"
	default:
		name = s.space.String() + " memory"
	}
	return fmt.Sprintf("out-of-bounds %s: offset %d in %s of %d bytes", access, addr-s.start, name, s.size)
}

func (in *instr) verb() string {
	switch in.op {
	case opLoad:
		return "read"
	case opStore:
		return "write"
	}
	return "atomic update"
}

// access executes a load, a store or an atomic outside checking mode. The lanes are mostly in one span.
func (w *warp) access(in *instr, m mask) {
	var s span
	lanes := w.lanes.of(m)
	w.find(in, int(lanes[0]), &s)
	if a := w.vector(in.a); len(lanes) > 1 && s.stride == 0 && a.uniform(m, lanes) {
		if w.accessTogether(in, m, unsafe.Add(s.base, a[lanes[0]]+in.imm-s.start), s.space) {
			return
		}
	}
	for {
		if in.op == opAtomic || in.order != weak && s.space == syntax.Global {
			lanes = w.accessEach(in, lanes, &s)
		} else {
			lanes = w.transfer(in, lanes, &s)
		}
		if len(lanes) == 0 {
			return
		}
		w.find(in, int(lanes[0]), &s)
	}
}

// accessEach serves lanes until one lies outside the span, and returns those that are left.
func (w *warp) accessEach(in *instr, lanes []uint8, s *span) []uint8 {
	a := w.vector(in.a)
	if s.space == syntax.Global {
		// An atomic operation holds up what follows it, so the lanes' cache misses would come one after another.
		a.prefetch(lanes, uintptr(s.base)+uintptr(in.imm-s.start))
	}
	for i, lane := range lanes {
		offset := a[lane] + in.imm - s.start
		if !s.holds(in, offset) {
			return lanes[i:]
		}
		w.accessLane(in, int(lane), unsafe.Add(s.base, offset+uint64(lane)*s.stride), s.space)
	}
	return nil
}

// accessTogether serves lanes that have the same address with one access, where it can. For a load that also
// means that they see the same value, as on the hardware.
func (w *warp) accessTogether(in *instr, m mask, p unsafe.Pointer, space syntax.Space) bool {
	d, b := w.vector(in.d), w.vector(in.b)
	switch {
	case in.op == opLoad && in.order == weak:
		d.set(m, loadPlain(p, in.size))
	case in.op == opLoad:
		d.set(m, loadStrong(p, in.size))
	case in.op == opStore:
		w.accessLane(in, m.first(), p, space)
	case in.sums && space == syntax.Global:
		var total uint64
		for _, l := range w.lanes.of(m) {
			total += b[l%warpSize]
		}
		old, width := addStrong(p, in.size, total), uint64(1)<<(8*in.size)-1
		for _, l := range w.lanes.of(m) {
			d[l%warpSize], old = old&width, old+b[l%warpSize]
		}
		w.block.signalled = w.block.signalled || total != 0
	default:
		return false
	}
	return true
}

// accessLane makes the access of one lane. Only global memory is seen by other goroutines.
func (w *warp) accessLane(in *instr, lane int, p unsafe.Pointer, space syntax.Space) {
	d, b, c := &w.vector(in.d)[lane], w.vector(in.b)[lane], w.vector(in.c)[lane]
	if in.order == weak || space != syntax.Global {
		switch in.op {
		case opLoad:
			*d = loadPlain(p, in.size)
		case opStore:
			storePlain(p, in.size, b)
		default:
			*d = loadPlain(p, in.size)
			storePlain(p, in.size, in.fn(*d, b, c))
		}
		return
	}
	changed := false
	switch {
	case in.op == opLoad:
		*d = loadStrong(p, in.size)
	case in.op == opStore:
		changed = storeStrong(p, in.size, b)
	case in.sums:
		*d, changed = addStrong(p, in.size, b), b != 0
	default:
		*d, changed = updateStrong(p, in.size, in.fn, b, c)
	}
	w.block.signalled = w.block.signalled || changed
}

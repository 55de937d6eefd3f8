package simt

import (
	"fmt"
	"sync/atomic"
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
		if s.region = w.launch.device.find(addr); s.region != nil {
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
	for m != 0 {
		w.find(in, m.first(), &s)
		switch {
		case in.op == opAtomic || in.order != weak && s.space == syntax.Global:
			m = w.strongAccess(in, m, &s)
		case in.op == opLoad:
			m = w.load(in, m, &s)
		default:
			m = w.store(in, m, &s)
		}
	}
}

// Go's race detector is kept away from plain accesses to device memory. Whether those race is a question for the
// PTX memory model, which checking mode answers.

// load, store and strongAccess serve lanes until one lies outside the span, and return those that are left.
//
//go:norace
func (w *warp) load(in *instr, m mask, s *span) mask {
	d, a := w.vector(in.d), w.vector(in.a)
	delta, last, align := in.imm-s.start, s.size-uint64(in.size), uint64(in.align)
	for base, stride, size := s.base, s.stride, in.size; m != 0; m &= m - 1 {
		l := m.first()
		offset := a[l] + delta
		if offset > last || offset&align != 0 {
			break
		}
		switch p := unsafe.Add(base, offset+uint64(l)*stride); {
		case size == 4:
			d[l] = uint64(*(*uint32)(p))
		case size == 8:
			d[l] = *(*uint64)(p)
		case size == 1:
			d[l] = uint64(*(*uint8)(p))
		default:
			d[l] = uint64(*(*uint16)(p))
		}
	}
	return m
}

//go:norace
func (w *warp) store(in *instr, m mask, s *span) mask {
	a, b := w.vector(in.a), w.vector(in.b)
	delta, last, align := in.imm-s.start, s.size-uint64(in.size), uint64(in.align)
	for base, stride, size := s.base, s.stride, in.size; m != 0; m &= m - 1 {
		l := m.first()
		offset := a[l] + delta
		if offset > last || offset&align != 0 {
			break
		}
		storePlain(unsafe.Add(base, offset+uint64(l)*stride), size, b[l])
	}
	return m
}

func (w *warp) strongAccess(in *instr, m mask, s *span) mask {
	a := w.vector(in.a)
	if lane := m.first(); m&(m-1) != 0 && s.stride == 0 && a.matching(m, a[lane]) == m {
		if w.accessTogether(in, m, unsafe.Add(s.base, a[lane]+in.imm-s.start), s.space) {
			return 0
		}
	}
	for ; m != 0; m &= m - 1 {
		lane := m.first()
		offset := a[lane] + in.imm - s.start
		if !s.holds(in, offset) {
			break
		}
		w.accessLane(in, lane, unsafe.Add(s.base, offset+uint64(lane)*s.stride), s.space)
	}
	return m
}

// accessTogether serves lanes that have the same address with one access, where it can. For a load that also
// means that they see the same value, as on the hardware.
func (w *warp) accessTogether(in *instr, m mask, p unsafe.Pointer, space syntax.Space) bool {
	d, b := w.vector(in.d), w.vector(in.b)
	switch {
	case in.op == opLoad:
		d.set(m, loadStrong(p, in.size))
	case in.sums && space == syntax.Global:
		var total uint64
		for rest := m; rest != 0; rest &= rest - 1 {
			total += b[rest.first()]
		}
		old, width := addStrong(p, in.size, total), uint64(1)<<(8*in.size)-1
		for ; m != 0; m &= m - 1 {
			d[m.first()], old = old&width, old+b[m.first()]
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
		_, changed = updateStrong(p, in.size, func(_, b, _ uint64) uint64 { return b }, b, 0)
	case in.sums:
		*d, changed = addStrong(p, in.size, b), b != 0
	default:
		*d, changed = updateStrong(p, in.size, in.fn, b, c)
	}
	w.block.signalled = w.block.signalled || changed
}

//go:norace
func loadPlain(p unsafe.Pointer, size uint8) uint64 {
	switch size {
	case 4:
		return uint64(*(*uint32)(p))
	case 8:
		return *(*uint64)(p)
	case 1:
		return uint64(*(*uint8)(p))
	}
	return uint64(*(*uint16)(p))
}

//go:norace
func storePlain(p unsafe.Pointer, size uint8, value uint64) {
	switch size {
	case 4:
		*(*uint32)(p) = uint32(value)
	case 8:
		*(*uint64)(p) = value
	case 1:
		*(*uint8)(p) = uint8(value)
	default:
		*(*uint16)(p) = uint16(value)
	}
}

// containingWord serves accesses of less than 32 bits, for which Go has no atomics. Hosts are little-endian.
func containingWord(p unsafe.Pointer, size uint8) (word *uint32, shift uintptr, field uint32) {
	within := uintptr(p) % 4
	return (*uint32)(unsafe.Add(p, -within)), 8 * within, (1<<(8*size) - 1) << (8 * within)
}

func loadStrong(p unsafe.Pointer, size uint8) uint64 {
	if size == 8 {
		return atomic.LoadUint64((*uint64)(p))
	}
	word, shift, field := containingWord(p, size)
	return uint64(atomic.LoadUint32(word) & field >> shift)
}

func addStrong(p unsafe.Pointer, size uint8, b uint64) (old uint64) {
	if size == 8 {
		return atomic.AddUint64((*uint64)(p), b) - b
	}
	return uint64(atomic.AddUint32((*uint32)(p), uint32(b)) - uint32(b))
}

func updateStrong(p unsafe.Pointer, size uint8, fn laneFunc, b, c uint64) (old uint64, changed bool) {
	for size == 8 {
		old = atomic.LoadUint64((*uint64)(p))
		if value := fn(old, b, c); atomic.CompareAndSwapUint64((*uint64)(p), old, value) {
			return old, value != old
		}
	}
	for word, shift, field := containingWord(p, size); ; {
		before := atomic.LoadUint32(word)
		old = uint64(before & field >> shift)
		after := before&^field | uint32(fn(old, b, c))<<shift&field
		if atomic.CompareAndSwapUint32(word, before, after) {
			return old, after != before
		}
	}
}

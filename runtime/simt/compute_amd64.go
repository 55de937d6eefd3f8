//go:build !purego

package simt

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// An instr fills a cache line, and the assembly divides by its size with a shift.
const instrShift = 6

var _ [1 << instrShift]byte = [unsafe.Sizeof(instr{})]byte{}

// advance executes instructions from pc on, for as long as the handlers can and the lanes m stay together below join.
// It returns the pc of the next.
func (w *warp) advance(code []instr, pc, join int32, m mask) int32 {
	if !useAVX2 {
		return pc
	}
	return pc + threadAVX2(w, &code[pc], int(join-pc), uint32(m))
}

// compute executes a run of inline instructions for the lanes m, of which there is at least one.
func (w *warp) compute(run []instr, m mask) {
	if useAVX2 {
		threadAVX2(w, unsafe.SliceData(run), len(run), uint32(m))
	} else {
		w.computePortably(run, m, w.lanes.of(m))
	}
}

// set gives the lanes m a value.
func (v *vector) set(m mask, value uint64) {
	if useAVX2 && m.several() {
		setAVX2(v, uint32(m), value)
	} else {
		v.setPortably(m, value)
	}
}

// matching returns those of the lanes m that hold a value.
func (v *vector) matching(m mask, value uint64) mask {
	if useAVX2 && m.several() {
		return mask(matchAVX2(v, value)) & m
	}
	return v.matchPortably(m, value)
}

//go:noescape
func threadAVX2(w *warp, from *instr, limit int, lanes uint32) (moved int32)

// prefetch starts to fetch what lies at the values of some lanes, plus an offset. Any address is harmless.
func (v *vector) prefetch(lanes []uint8, offset uintptr) {
	if len(lanes) > 1 {
		prefetchLanes(v, lanes, offset)
	}
}

//go:noescape
func prefetchLanes(v *vector, lanes []uint8, offset uintptr)

//go:noescape
func setAVX2(v *vector, lanes uint32, value uint64)

//go:noescape
func matchAVX2(v *vector, value uint64) uint32

//go:build !purego

package simt

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// useAVX512 leaves out the first processors that had it, which lack the count of bits and slow down for it.
var useAVX512 = useAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VPOPCNTDQ

// An instr fills a cache line, and the assembly divides by its size with a shift.
const instrShift = 6

var _ [1 << instrShift]byte = [unsafe.Sizeof(instr{})]byte{}

// advance executes instructions from pc on, for as long as the handlers can. It returns the next one and its lanes, which
// are others if lanes have parted or met. They come before all that are ready.
func (w *warp) advance(pc int32, m mask) (int32, mask) {
	if !useAVX2 {
		return pc, m
	}
	return thread(w, useAVX512, pc, m)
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
func thread(w *warp, wide bool, pc int32, lanes mask) (nextPC int32, nextLanes mask)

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

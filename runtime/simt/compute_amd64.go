//go:build !purego

package simt

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// compute executes a run of inline instructions for the lanes m, of which there is at least one.
func (w *warp) compute(run []instr, m mask) {
	if useAVX2 {
		computeAVX2(w.base, unsafe.SliceData(run), len(run), uint32(m))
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
func computeAVX2(file unsafe.Pointer, run *instr, length int, lanes uint32)

//go:noescape
func setAVX2(v *vector, lanes uint32, value uint64)

//go:noescape
func matchAVX2(v *vector, value uint64) uint32

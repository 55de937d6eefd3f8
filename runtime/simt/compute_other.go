//go:build !amd64 || purego

package simt

func (w *warp) advance(_ []instr, pc, _ int32, _ mask) int32 { return pc }

func (w *warp) compute(run []instr, m mask) { w.computePortably(run, m, w.lanes.of(m)) }

func (v *vector) set(m mask, value uint64) { v.setPortably(m, value) }

func (v *vector) matching(m mask, value uint64) mask { return v.matchPortably(m, value) }

func (v *vector) prefetch([]uint8, uintptr) {}

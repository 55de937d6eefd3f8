//go:build !amd64 || purego

package simt

const useAVX512 = false

func (w *warp) advance(pc int32, m mask) (int32, mask) { return pc, m }

func (v *vector) set(m mask, value uint64) { v.setPortably(m, value) }

func (v *vector) matching(m mask, value uint64) mask { return v.matchPortably(m, value) }

func (v *vector) prefetch([]uint8, uintptr) {}

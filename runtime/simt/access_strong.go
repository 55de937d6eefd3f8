package simt

import (
	"sync/atomic"
	"unsafe"
)

// Strong accesses to global memory are Go's atomics, which the host's own pair with.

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

func storeStrong(p unsafe.Pointer, size uint8, b uint64) (changed bool) {
	switch size {
	case 8:
		return atomic.SwapUint64((*uint64)(p), b) != b
	case 4:
		return atomic.SwapUint32((*uint32)(p), uint32(b)) != uint32(b)
	}
	_, changed = updateStrong(p, size, func(_, b, _ uint64) uint64 { return b }, b, 0)
	return changed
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

package layout

import "unsafe"

// hugePage is the size of the pages that large asks for.
const hugePage = 2 << 20

// large makes an array that may be of any size. Sorting writes to hundreds of places at once, and on small pages
// it spends much of its time on page faults and misses of the TLB.
func large[T any](length, capacity int) []T {
	array := make([]T, length, capacity)
	start := unsafe.Pointer(unsafe.SliceData(array))
	if size := capacity * int(unsafe.Sizeof(*new(T))); size >= 8*hugePage {
		skipped := int(-uintptr(start) % hugePage)
		preferHugePages(unsafe.Slice((*byte)(start), size)[skipped:][:(size-skipped)&^(hugePage-1)])
	}
	return array
}

package layout

import (
	"os"
	"strings"
	"unsafe"
)

const (
	// hugePage is the size of the pages that large asks for.
	hugePage = 2 << 20
	// leastReleased is the size of an array that repays a system call.
	leastReleased = 128 << 10
)

// plain is what holds no pointer, so that the collector never reads it.
type plain interface {
	byte | uint32 | uint64 | bucket | entry
}

// large makes an array that may be of any size. Sorting writes to hundreds of places at once, and on small pages
// it spends much of its time on page faults and misses of the TLB. Only its length is zeroed, not the rest of its capacity.
func large[T plain](length, capacity int) []T {
	size := int(unsafe.Sizeof(*new(T)))
	if capacity*size < hugePage {
		return make([]T, length, capacity)
	}
	// make would clear all of it on one processor, which was a third of a load. A strings.Builder does not clear.
	var uncleared strings.Builder
	uncleared.Grow(capacity * size)
	uncleared.WriteByte(0) // an empty string need not point to the buffer
	array := unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(uncleared.String()))), capacity)[:length]
	if pages := wholePages(array, hugePage); len(pages) >= 2*hugePage {
		preferHugePages(pages)
	}
	eachRun(length, length*size/hugePage+1, func(_, from, to int) { clear(array[from:to]) })
	return array
}

// Zeros is make for an array that may be large.
func Zeros[T byte | uint32 | uint64](length int) []T { return large[T](length, length) }

// Release gives the memory of an array, up to its capacity, back to the system. Nothing may read it afterwards.
// Left to the collector, dead arrays would double the peak of a load.
func Release[T plain](array []T) {
	if pages := wholePages(array, os.Getpagesize()); len(pages) >= leastReleased {
		dropPages(pages)
	}
}

// releaseAside is Release for a caller that should not wait for the system.
func releaseAside[T plain](array []T) {
	if len(wholePages(array, hugePage)) == 0 {
		Release(array)
		return
	}
	go Release(array)
}

// grow makes room for more items. If it moves the array, it releases the old one.
func grow[T plain](array []T, more int) []T {
	need := len(array) + more
	if need <= cap(array) {
		return array
	}
	grown := append(large[T](0, max(need, 2*len(array))), array...)
	Release(array)
	Release(grown[need:need]) // the allocator may have reused pages, which would stay resident though never filled
	return grown
}

// wholePages returns the pages of a size that lie within an array's capacity.
func wholePages[T plain](array []T, page int) []byte {
	start := unsafe.Pointer(unsafe.SliceData(array))
	memory := unsafe.Slice((*byte)(start), cap(array)*int(unsafe.Sizeof(*new(T))))
	memory = memory[min(len(memory), int(-uintptr(start)%uintptr(page))):]
	return memory[:len(memory)&^(page-1)]
}

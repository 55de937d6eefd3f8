package layout

import (
	"strings"
	"unsafe"
)

// Unset makes a large array with any contents. make would first clear it on one core and in small pages, which takes longer
// than all cores take to fill it. A strings.Builder clears nothing.
func Unset[T int64 | float64](length int) []T {
	var room strings.Builder
	room.Grow(8 * length)
	room.WriteByte(0)
	memory := unsafe.Slice(unsafe.StringData(room.String()), 8*length)
	if pages := wholePages(memory, hugePage); len(pages) > 0 {
		preferHugePages(pages)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), length)
}

package runtime

import (
	goruntime "runtime"
	"unsafe"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// rowsInPart is enough rows to repay a goroutine. One core reads a large result far more slowly than a GPU writes it.
const rowsInPart = 1 << 15

// inParts cuts rows into ranges, and reads those side by side.
func inParts(rows int, read func(from, to int)) {
	parts := max(min(rows/rowsInPart, goruntime.GOMAXPROCS(0)), 1)
	crash.Each(parts, func(i int) { read(i*rows/parts, (i+1)*rows/parts) })
}

// InParts calls read for ranges that together are all rows, each with a view of its own: side by side if the rows are
// many and a column holds plain values, else once. It serves generated code, and its form may change.
func (r *Result) InParts(column int, read func(view *Result, from, to int)) {
	t := r.open()
	if t.Rows < 2*rowsInPart || t.Fields[column].Type.Kind.Wide() > abi.String {
		read(r, 0, t.Rows)
		return
	}
	inParts(t.Rows, func(from, to int) { read(&Result{table: t.View()}, from, to) })
}

// cloneWords copies a column's payloads.
func cloneWords[T int64 | float64](payloads []uint64) []T {
	words := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(payloads))), len(payloads))
	if len(words) < 2*rowsInPart {
		return append([]T{}, words...)
	}
	clone := layout.Unset[T](len(words))
	inParts(len(words), func(from, to int) { copy(clone[from:to], words[from:to]) })
	return clone
}

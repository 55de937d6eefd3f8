package simt

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/simt/internal/syntax"
)

// The limits of the hardware, in bytes: static shared memory for a block, and local memory for a thread.
const (
	maxShared = 48 << 10
	maxLocal  = 512 << 10
)

// In checking mode the addresses of variables lie 1<<spacingBits apart, and must still fit 32 bits.
const (
	spacingBits = 20
	maxSpaced   = 1<<(32-spacingBits) - 1
)

// window is the layout of shared or local memory. The variables are packed, and an address is an offset.
// When spaced, an address is instead a variable's number above an offset into it, so that bounds are exact.
type window struct {
	limit  int
	spaced bool
	// size is a multiple of 8.
	size      int
	variables []extent
}

type extent struct {
	name         string
	offset, size uint64
}

func (w *window) place(v *syntax.Variable) (uint64, error) {
	offset := roundUp(w.size, v.Align)
	if offset+v.Size > w.limit || w.spaced && len(w.variables) == maxSpaced {
		return 0, &syntax.Error{Line: v.Line, Message: fmt.Sprintf(
			"`%s` does not fit in %s memory, which holds %d bytes in %d variables", v.Name, v.Space, w.limit, maxSpaced)}
	}
	w.size = roundUp(offset+v.Size, 8)
	if !w.spaced {
		return uint64(offset), nil
	}
	w.variables = append(w.variables, extent{v.Name, uint64(offset), uint64(v.Size)})
	return uint64(len(w.variables)) << spacingBits, nil
}

// find returns the extent that an address points into or past, and the address of its start.
func (w *window) find(addr uint64) (e extent, start uint64) {
	if !w.spaced {
		return extent{size: uint64(w.size)}, 0
	}
	if i := addr>>spacingBits - 1; i < uint64(len(w.variables)) {
		return w.variables[i], (i + 1) << spacingBits
	}
	return extent{}, 0
}

// describe names the byte at an offset of a spaced window.
func (w *window) describe(offset uint64) string {
	i := len(w.variables) - 1
	for w.variables[i].offset > offset {
		i--
	}
	return fmt.Sprintf("byte %d of `%s`", offset-w.variables[i].offset, w.variables[i].name)
}

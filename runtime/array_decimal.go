package runtime

import (
	"encoding/binary"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/internal/fixed"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

const decimalBytes = 16

var decimalFormat = regexp.MustCompile(`^d:\d+,(-?\d\d?)(?:,128)?$`)

func (r *arrayReader) decimal(row int) fixed.Decimal {
	cell := r.cells[row*decimalBytes:]
	return fixed.Decimal{High: int64(binary.LittleEndian.Uint64(cell[8:])), Low: binary.LittleEndian.Uint64(cell), Scale: r.scale}
}

// packDecimals reports whether all cells are decimals that have the scale of a packed column, and fit it.
func (c *filling) packDecimals(readers []*arrayReader, cells layout.Cells, rows int) bool {
	t := c.stored.Type
	if t.Kind != abi.Decimal || !t.IsPacked() || slices.ContainsFunc(readers, func(r *arrayReader) bool { return r.kind != abi.Decimal || r.scale != t.Scale }) {
		return false
	}
	var unfit atomic.Bool
	blocks := addBlocks(&cells, readers, rows)
	crash.Each(len(blocks), func(i int) {
		b := blocks[i]
		for k := range b.words {
			if d := b.decimal(b.first + k); b.isNull(b.first + k) {
				b.words[k] = 0
			} else if b.words[k] = d.Low; !d.Fits(t.Precision) {
				unfit.Store(true)
				return
			}
		}
	})
	if !unfit.Load() {
		c.stored.Cells = cells
	}
	return !unfit.Load()
}

package runtime

import (
	"slices"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// Cells says where one column gets its cells in [Part.AppendRows].
type Cells struct {
	column *Column
	at     func(row int) Value
}

// From pairs the column with a function that gives its cell in each row. That may be called side by side, in any order, and
// more than once for a row. In a SERIAL column, a null stands for the next number.
func (c *Column) From(at func(row int) Value) Cells { return Cells{c, at} }

// rowsAtOnce is how many rows of a caller's structs stay in the cache from one column to the next. It is a multiple of 32,
// so that no two blocks share a word of nulls.
const rowsAtOnce = 1 << 11

// AppendRows appends so many rows to some of the part's columns, each given once, and ends them as [Part.EndRows] does.
// It uses all processors if the rows are many.
func (p *Part) AppendRows(rows int, columns ...Cells) {
	defer p.EndRows(rows)
	if rows < 4*rowsAtOnce {
		for _, c := range columns {
			c.appendEach(rows)
		}
		return
	}
	var copies []*cellCopy
	others := slices.DeleteFunc(slices.Clone(columns), func(c Cells) bool {
		plain := c.column.verbatim != nil && len(c.column.stored.Cells.Words) == 0
		if plain {
			c.column.stored.Cells.Grow(rows)
			copies = append(copies, &cellCopy{Cells: c, words: c.column.stored.Cells.Words[:rows], nulls: layout.NewBits(rows)})
		}
		return plain
	})
	// A processor takes many blocks in a row, so that it has the pages that it first touches to itself.
	const rowsOfJob = 16 * rowsAtOnce
	crash.Each(len(others)+(rows+rowsOfJob-1)/rowsOfJob, func(job int) {
		if job < len(others) {
			others[job].appendEach(rows)
			return
		}
		first := (job - len(others)) * rowsOfJob
		for from := first; from < min(first+rowsOfJob, rows); from += rowsAtOnce {
			for _, c := range copies {
				c.copyBlock(from, min(from+rowsAtOnce, rows))
			}
		}
	})
	for _, c := range copies {
		if c.unfit.Load() {
			c.appendEach(rows)
		} else {
			c.column.stored.Cells.Words = c.words
			c.column.stored.Cells.SetNulls(c.nulls)
		}
	}
}

func (c Cells) appendEach(rows int) {
	c.column.stored.Cells.Grow(rows)
	for row := range rows {
		if v := c.at(row); v.IsNull() && c.column.fallback.serial {
			c.column.AppendDefault()
		} else {
			c.column.Append(v)
		}
	}
}

// A cellCopy fills a column whose cells are the words of their values, a block at a time.
type cellCopy struct {
	Cells
	words []uint64
	nulls layout.Bits
	// unfit is set by a value that needs more than that, and the column is then appended to in order.
	unfit atomic.Bool
}

func (c *cellCopy) copyBlock(from, to int) {
	if c.unfit.Load() {
		return
	}
	at, words, verbatim := c.at, c.words[:to], c.column.verbatim
	for row := from; row < to; row++ {
		switch v := at(row); {
		case v.box == verbatim:
			words[row] = v.word
		case v.IsNull() && c.column.stored.Type.Nullable:
			words[row] = 0
			c.nulls.Add(uint32(row))
		default:
			c.unfit.Store(true)
			return
		}
	}
}

package runtime

import (
	"cmp"
	"math"
	goruntime "runtime"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// internPending gives each string that waits a number in one of the sets, and above that the set's. A key has only the set
// that it shares with its endpoints.
func (c *filling) internPending(download downloader) error {
	readers, rows, err := c.takePending(download)
	if err = cmp.Or(err, fetchAll(readers, false)); err != nil {
		return err
	}
	blocks := addBlocks(&c.stored.Cells, readers, rows)
	c.interned += rows
	workers := min(len(blocks), goruntime.GOMAXPROCS(0))
	for !c.stored.Key && len(c.sets) < workers {
		c.sets = append(c.sets, new(layout.Strings))
	}
	others := make([][]int32, len(blocks))
	crash.Each(workers, func(worker int) {
		for i := worker; i < len(blocks); i += workers {
			if c.stored.Key {
				others[i] = blocks[i].intern(c.stored.Strings, 0)
			} else {
				others[i] = blocks[i].intern(c.sets[worker], uint64(worker)<<32)
			}
		}
	})
	for i, b := range blocks {
		for _, k := range others[i] {
			c.settle(b, int(k))
		}
	}
	return nil
}

// intern returns the rows that hold no string.
func (b arrayBlock) intern(set *layout.Strings, mark uint64) (others []int32) {
	var queue layout.Queue
	cells := layout.Cells{Words: b.words[:0]}
	for k := range b.words {
		if v, err := b.value(b.first + k); err == nil && v.box == stringBox && len(v.text) <= math.MaxInt32 && utf8.ValidString(v.text) {
			queue.Append(&cells, set, v.text)
		} else {
			cells.Words, others = append(cells.Words, 0), append(others, int32(k))
		}
	}
	queue.Flush(&cells, set)
	for k := range b.words {
		b.words[k] |= mark
	}
	return others
}

// settle makes a null or a mistake of a cell that holds no string.
func (c *filling) settle(b arrayBlock, k int) {
	v, err := b.value(b.first + k)
	if b.words[k] = 0; err == nil && v.IsNull() && c.stored.Type.Nullable {
		c.stored.Cells.SetNull(b.row + k)
		return
	}
	if c.err == nil && err == nil {
		_, err = c.encode(v)
	}
	if c.err == nil {
		c.err, c.errRow = err, b.row+k
	}
}

// joinSets numbers the strings through all sets. The dictionary will merge those that several have.
func (c *filling) joinSets() {
	if len(c.sets) == 0 {
		return
	}
	firsts := c.stored.Strings.Join(c.sets)
	c.stored.Cells.Map(func(word uint64) uint64 { return uint64(firsts[word>>32]) + word&math.MaxUint32 })
	crash.Each(len(c.sets), func(i int) { c.sets[i].Release() })
}

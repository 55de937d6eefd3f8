package runtime

import (
	"cmp"
	"math"
	goruntime "runtime"
	"slices"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// internPending gives each string that waits a number in one of the sets, and above that the set's. A key has only the set
// that it shares with its endpoints. Last says that no more will come.
func (c *filling) internPending(download downloader, last bool) error {
	readers, rows, err := c.takePending(download)
	if err = cmp.Or(err, fetchAll(readers, false)); err != nil {
		return err
	}
	blocks := addBlocks(&c.stored.Cells, readers, rows)
	var others [][]int32
	if last && c.interned == 0 && !c.stored.Key && mostlyDistinct(blocks, rows) {
		others = c.copyBlocks(blocks, rows)
	} else {
		others = c.internBlocks(blocks)
	}
	c.interned += rows
	for i, b := range blocks {
		for _, k := range others[i] {
			c.settle(b, int(k))
		}
	}
	return nil
}

// mostlyDistinct reports whether many strings, in no dictionary, repeat so seldom that looking each up would not pay.
func mostlyDistinct(blocks []arrayBlock, rows int) bool {
	if len(blocks) < 2 || slices.ContainsFunc(blocks, func(b arrayBlock) bool { return !b.text }) {
		return false
	}
	samples := make([]layout.Sample, len(blocks))
	crash.Each(len(blocks), func(i int) {
		for k := range blocks[i].words {
			samples[i].Add(blocks[i].string(blocks[i].first + k))
		}
	})
	return layout.Distinct(samples) > rows*2/3
}

// copyBlocks numbers the strings by their rows. It returns the rows of each block that hold no string.
func (c *filling) copyBlocks(blocks []arrayBlock, rows int) (others [][]int32) {
	before := make([]int, len(blocks)+1)
	for i, b := range blocks {
		before[i+1] = before[i] + b.offset(b.first+len(b.words)) - b.offset(b.first)
	}
	c.stored.Strings.Reserve(rows, before[len(blocks)])
	others = make([][]int32, len(blocks))
	crash.Each(len(blocks), func(i int) {
		b, at := blocks[i], before[i]
		for k := range b.words {
			text := b.string(b.first + k)
			if b.isNull(b.first+k) || !isStorable(text) {
				text, others[i] = "", append(others[i], int32(k))
			}
			c.stored.Strings.Put(b.row+k, at, text)
			b.words[k], at = uint64(b.row+k), at+len(text)
		}
	})
	return others
}

func isStorable(text string) bool { return len(text) <= math.MaxInt32 && utf8.ValidString(text) }

// internBlocks is copyBlocks for strings that may repeat.
func (c *filling) internBlocks(blocks []arrayBlock) [][]int32 {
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
	return others
}

// intern returns the rows that hold no string.
func (b arrayBlock) intern(set *layout.Strings, mark uint64) (others []int32) {
	var queue layout.Queue
	cells := layout.Cells{Words: b.words[:0]}
	for k := range b.words {
		if v, err := b.value(b.first + k); err == nil && v.box == stringBox && isStorable(v.text) {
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

package output

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// Batch is the outcome of a query for many sets of parameters. A batch kernel leaves the rows of all sets mixed in one
// table, and Batch sorts them out. The tables that it returns are views, valid while that table and the Scratch are.
type Batch struct {
	Sets int
	// Errs has the error of each set, and is nil if none has failed.
	Errs []error
	// whole has all rows, even those of failed sets, and setOf the set of each. That is nil if it is the row's own number.
	whole Table
	setOf []uint64
	// grouped and offsets are what Rows returns, once it has been called.
	grouped *Table
	offsets []int
	scratch *Scratch
}

// Scratch is memory for the views of one batch at a time.
type Scratch struct {
	// order has a row of the whole table for each row of a view, and payloads and tags the cells in that order.
	order    []uint32
	payloads []uint64
	tags     []byte
}

// NewBatch returns a batch with no rows, which takes over the scratch.
func NewBatch(sets int, scratch *Scratch) Batch {
	scratch.payloads, scratch.tags = scratch.payloads[:0], scratch.tags[:0]
	return Batch{Sets: sets, scratch: scratch}
}

// Fail keeps the first error of a set.
func (b *Batch) Fail(set int, err error) {
	if b.Errs == nil {
		b.Errs = make([]error, b.Sets)
	}
	if b.Errs[set] == nil {
		b.Errs[set] = err
	}
}

// Sound returns the sets that have not failed, or nil if that is all of them.
func (b *Batch) Sound() []uint64 {
	if b.Errs == nil {
		return nil
	}
	sound := make([]uint64, 0, b.Sets)
	for set, err := range b.Errs {
		if err == nil {
			sound = append(sound, uint64(set))
		}
	}
	return sound
}

// Adopt takes the rows of a batch kernel that was given the Sound sets. If some of those have failed, faults is
// abi.ReplyFaults, and errorOf makes the error that they share.
func (b *Batch) Adopt(t *Table, query *abi.Descriptor, faults uint64, errorOf func(query string, f abi.Fault) error) error {
	sent, last := b.Sound(), len(t.Columns)
	if query.RowEach {
		b.setOf = sent
	} else {
		last--
		if b.setOf = t.Columns[last].Payloads; sent != nil {
			for row, position := range b.setOf {
				b.setOf[row] = sent[position]
			}
		}
	}
	b.whole = *t
	b.whole.Fields, b.whole.Columns = t.Fields[:last], t.Columns[:last]
	if faults == 0 {
		return nil
	}
	errs, count := make([]error, len(query.Faults)), b.Sets
	if sent != nil {
		count = len(sent)
	}
	for position := range count {
		code := binary.LittleEndian.Uint32(t.Host[faults:][4*position:])
		if code == abi.CodeDone {
			continue
		}
		i := uint64(code) - abi.FirstFault
		if i >= uint64(len(errs)) {
			return fmt.Errorf("running query `%s`: the kernel gave a set the unexpected code %d", query.Name, code)
		}
		if errs[i] == nil {
			errs[i] = errorOf(query.Name, query.Faults[i])
		}
		set := position
		if sent != nil {
			set = int(sent[position])
		}
		b.Fail(set, errs[i])
	}
	return nil
}

// Rows returns the rows of the sound sets, set after set: those of set i go from offsets[i] up to offsets[i+1].
func (b *Batch) Rows() (rows *Table, offsets []int) {
	if b.grouped == nil {
		b.group()
	}
	return b.grouped, b.offsets
}

// Set returns the rows of one set.
func (b *Batch) Set(set int) *Table {
	all, offsets := b.Rows()
	return all.slice(offsets[set], offsets[set+1])
}

// slice returns a view of a range of rows.
func (t *Table) slice(from, to int) *Table {
	return t.view(to-from, func(c *Column) {
		if c.Payloads = c.Payloads[from:to]; c.Tags != nil {
			c.Tags = c.Tags[from:to]
		}
	})
}

// FirstRows returns the first row of each sound set that has one. Unless all have, it also returns each set's error.
func (b *Batch) FirstRows() (*Table, []error) {
	if b.Errs == nil && b.whole.Rows == b.Sets && countsUp(b.setOf) {
		return &b.whole, nil
	}
	b.listSets()
	const none = math.MaxUint32
	firsts := b.scratch.rows(b.Sets)
	for set := range firsts {
		firsts[set] = none
	}
	for setOf, row := b.setOf, len(b.setOf)-1; row >= 0; row-- {
		firsts[setOf[row]] = uint32(row)
	}
	if b.Errs == nil && !slices.Contains(firsts, none) {
		return b.whole.gather(firsts, b.scratch), nil
	}
	errs, order := make([]error, b.Sets), firsts[:0]
	copy(errs, b.Errs)
	for set, row := range firsts {
		if errs[set] == nil && row == none {
			errs[set] = failure.ErrNoRows
		} else if errs[set] == nil {
			order = append(order, row)
		}
	}
	return b.whole.gather(order, b.scratch), errs
}

// rows returns room for so many row numbers, with any contents.
func (s *Scratch) rows(n int) []uint32 {
	s.order = slices.Grow(s.order[:0], n)[:n]
	return s.order
}

// countsUp reports whether each word is its own index.
func countsUp(words []uint64) bool {
	var differs, i uint64
	for ; len(words) >= 4; words, i = words[4:], i+4 {
		differs |= (words[0] ^ i) | (words[1] ^ (i + 1)) | (words[2] ^ (i + 2)) | (words[3] ^ (i + 3))
	}
	for j, word := range words {
		differs |= word ^ (i + uint64(j))
	}
	return differs == 0
}

func (b *Batch) listSets() {
	if b.setOf == nil {
		b.setOf = make([]uint64, b.whole.Rows)
		for row := range b.setOf {
			b.setOf[row] = uint64(row)
		}
	}
}

// group is a counting sort, so the rows of a set keep their order.
func (b *Batch) group() {
	b.listSets()
	kept := func(set uint64) bool { return b.Errs == nil || b.Errs[set] == nil }
	// ends[set] starts where the set does, and has moved to its end once its rows are placed.
	offsets := make([]int, b.Sets+1)
	ends := offsets[1:]
	for _, set := range b.setOf {
		if kept(set) {
			ends[set]++
		}
	}
	total := 0
	for set, count := range ends {
		ends[set], total = total, total+count
	}
	order := b.scratch.rows(total)
	for row, set := range b.setOf {
		if kept(set) {
			order[ends[set]] = uint32(row)
			ends[set]++
		}
	}
	b.offsets = offsets
	if total == len(b.setOf) && slices.IsSorted(order) {
		b.grouped = &b.whole
	} else {
		b.grouped = b.whole.gather(order, b.scratch)
	}
}

// gather returns a view of some rows in some order. Their objects stay where they are.
func (t *Table) gather(order []uint32, scratch *Scratch) *Table {
	return t.view(len(order), func(c *Column) {
		if c.Payloads = appendAt(&scratch.payloads, c.Payloads, order); c.Tags != nil {
			c.Tags = appendAt(&scratch.tags, c.Tags, order)
		}
	})
}

// appendAt appends the items at some positions to a buffer, and returns them.
func appendAt[T byte | uint64](buffer *[]T, items []T, positions []uint32) []T {
	at := len(*buffer)
	*buffer = slices.Grow(*buffer, len(positions))[:at+len(positions)]
	picked := (*buffer)[at:][:len(positions)]
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// view returns a copy of the table, on the same objects and with each column changed.
func (t *Table) view(rows int, change func(*Column)) *Table {
	v := *t
	v.Rows, v.Columns, v.slab = rows, slices.Clone(t.Columns), nil
	for i := range v.Columns {
		change(&v.Columns[i])
	}
	return &v
}

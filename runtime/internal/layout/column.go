package layout

import (
	"encoding/binary"
	"math"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Bits is a set of small numbers.
type Bits []uint32

// NewBits returns an empty set with room for 0 to n-1. It is never nil.
func NewBits(n int) Bits { return make(Bits, (n+31)/32) }

// Add adds a number, and reports whether it is new.
func (b Bits) Add(n uint32) bool {
	old := b[n/32]
	b[n/32] |= 1 << (n % 32)
	return b[n/32] != old
}

// Cells are the cells of a column in the order of its rows, a word each whatever their type. A null's word is 0.
type Cells struct {
	Words []uint64
	// nulls ends with the word of the last null, so a column without any pays nothing.
	nulls Bits
}

// Grow makes room for that many more rows.
func (c *Cells) Grow(rows int) { c.Words = grow(c.Words, rows) }

// SetNull marks a row as null.
func (c *Cells) SetNull(row int) {
	for len(c.nulls) <= row/32 {
		c.nulls = append(c.nulls, 0)
	}
	c.nulls[row/32] |= 1 << (row % 32)
}

// IsNull reports whether a row is null.
func (c *Cells) IsNull(row int) bool {
	return uint(row)/32 < uint(len(c.nulls)) && c.nulls[uint(row)/32]>>(uint(row)%32)&1 != 0
}

// Map replaces each word that is not null.
func (c *Cells) Map(replace func(word uint64) uint64) {
	eachRun(len(c.Words), shares(len(c.Words)), func(_, from, to int) {
		for row := from; row < to; row++ {
			if !c.IsNull(row) {
				c.Words[row] = replace(c.Words[row])
			}
		}
	})
}

// Concat joins runs of cells, and uses them up. It returns a lone run as it is.
func Concat(runs []Cells) Cells {
	if len(runs) == 1 {
		return runs[0]
	}
	rows := 0
	for _, run := range runs {
		rows += len(run.Words)
	}
	all := Cells{Words: large[uint64](0, rows)}
	for _, run := range runs {
		for row := range 32 * len(run.nulls) {
			if run.IsNull(row) {
				all.SetNull(len(all.Words) + row)
			}
		}
		all.Words = append(all.Words, run.Words...)
		Release(run.Words)
	}
	return all
}

// Column lays out a column as a device holds it. Only its validity is ever whole on the host.
type Column struct {
	// First is the number of the node or relationship in the first cell, and Width the bytes of a cell.
	First, Width int
	// Valid starts with the word that holds bit First. It is nil unless the type is nullable.
	Valid Bits
	kind  abi.Kind
}

// NewColumn returns a column of nulls for count numbers from first.
func NewColumn(t abi.Type, first, count int) *Column {
	c := &Column{First: first, Width: abi.CellBytes(t.Kind), kind: t.Kind}
	if t.Nullable {
		c.Valid = NewBits(first%32 + count)
	}
	return c
}

// Fill gives cells to consecutive numbers from first: the rows that order lists or, if it is nil, all of them.
// It passes their bytes to write a block at a time, each with its offset in the column.
func (c *Column) Fill(first int, cells Cells, order []uint32, write func(offset int, block []byte)) {
	count, row := len(cells.Words), func(i int) int { return i }
	if order != nil {
		count, row = len(order), func(i int) int { return int(order[i]) }
	}
	block := blockItems()
	buffer := make([]byte, min(count, block)*c.Width)
	for start := 0; start < count; start += block {
		n := min(count-start, block)
		eachRun(n, shares(n), func(_, from, to int) {
			for i := from; i < to; i++ {
				c.store(buffer, i, cells.Words[row(start+i)])
			}
		})
		write((first-c.First+start)*c.Width, buffer[:n*c.Width])
	}
	Release(buffer)
	if c.Valid == nil {
		return
	}
	for i := range count {
		if !cells.IsNull(row(i)) {
			c.Valid.Add(uint32(first - c.First&^31 + i))
		}
	}
}

func (c *Column) store(block []byte, i int, word uint64) {
	if c.kind == abi.Float {
		word = uint64(math.Float32bits(float32(math.Float64frombits(word))))
	}
	switch c.Width {
	case 1:
		block[i] = byte(word)
	case 2:
		binary.LittleEndian.PutUint16(block[2*i:], uint16(word))
	case 4:
		binary.LittleEndian.PutUint32(block[4*i:], uint32(word))
	default:
		binary.LittleEndian.PutUint64(block[8*i:], word)
	}
}

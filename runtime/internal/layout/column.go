package layout

import (
	"encoding/binary"
	"math"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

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
	if order == nil && c.Width == 8 {
		write((first-c.First)*c.Width, Bytes(cells.Words))
	} else {
		c.gather(first, count, cells, order, row, write)
	}
	if c.Valid == nil {
		return
	}
	for i := 0; i < count; i++ {
		if bit := first - c.First&^31 + i; len(cells.nulls) == 0 && bit%32 == 0 && i+32 <= count {
			c.Valid[bit/32], i = math.MaxUint32, i+31
		} else if !cells.IsNull(row(i)) {
			c.Valid.Add(uint32(bit))
		}
	}
}

// gather is Fill for cells that must be moved or narrowed.
func (c *Column) gather(first, count int, cells Cells, order []uint32, row func(int) int, write func(offset int, block []byte)) {
	block := blockItems()
	buffer := Zeros[byte](min(count, block) * c.Width)
	for start := 0; start < count; start += block {
		n := min(count-start, block)
		storeBatch := func(from, to int) {
			if order != nil {
				for _, next := range order[start+from : start+to] {
					fetch(&cells.Words[next])
				}
			}
			for i := from; i < to; i++ {
				c.store(buffer, i, cells.Words[row(start+i)])
			}
		}
		eachRun(n, shares(n), func(_, from, to int) { eachBatch(from, to, storeBatch) })
		write((first-c.First+start)*c.Width, buffer[:n*c.Width])
	}
	Release(buffer)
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

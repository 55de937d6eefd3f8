package storage

import (
	"encoding/binary"
	"math"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/graphfile"
)

// AppendUnnumbered adds a cell to a SERIAL column, which gets its number when it goes into a graph.
func (c *Column) AppendUnnumbered() {
	row := len(c.Cells.Words)
	for len(c.unnumbered) <= row/32 {
		c.unnumbered = append(c.unnumbered, 0)
	}
	c.unnumbered.Add(uint32(row))
	c.Cells.Words = append(c.Cells.Words, 0)
}

// A serial is the next number of one SERIAL column.
type serial struct {
	of   func(*Graph) *column
	next uint64
}

type serials []serial

func (all serials) keepIn(g *Graph) {
	for _, s := range all {
		s.of(g).nextSerial = s.next
	}
}

// number gives the unnumbered cells their numbers, as they would go into a graph. It may be repeated for another.
func (rows *Rows) number(g *Graph) (all serials, err error) {
	numberTable := func(of func(*Graph) *table, fields abi.Columns, parts []*Part) {
		for i, field := range fields {
			if field.Serial && err == nil {
				s := serial{of: func(g *Graph) *column { return &of(g).columns[i] }}
				s.next, err = numberCells(columnsOf(parts, i), s.of(g).nextSerial)
				all = append(all, s)
			}
		}
	}
	for t, nodes := range rows.Schema.Nodes {
		numberTable(func(g *Graph) *table { return &g.nodes[t] }, nodes.Columns, rows.Parts[NodeTable(t)])
	}
	for t, rels := range rows.Schema.Rels {
		numberTable(func(g *Graph) *table { return &g.rels[t] }, rels.Columns, rows.relParts(t))
	}
	return all, err
}

// numberCells counts on from next, or from above the cells that were given, and returns the next number after that.
func numberCells(columns []*Column, next uint64) (uint64, error) {
	for _, c := range columns {
		given, err := c.aboveGiven()
		if err != nil {
			return 0, err
		}
		next = max(next, given, c.unnumberedFrom)
	}
	for _, c := range columns {
		for row := range 32 * len(c.unnumbered) {
			if !c.unnumbered.Has(uint(row)) {
				continue
			}
			if next > math.MaxInt64 {
				return 0, c.Blame(row, failure.New(failure.ErrOverflow, "the SERIAL column has had the largest INT64, so no number is left"))
			}
			c.Cells.Words[row], next = next, next+1
		}
	}
	return next, nil
}

// aboveGiven returns the least number, from 0, that is above all cells that were given.
func (c *Column) aboveGiven() (above uint64, _ error) {
	row, buffer := 0, make([]uint64, min(BlockRows, c.Len()))
	for _, run := range c.runs() {
		for first := 0; first < run.Len; first += BlockRows {
			words := buffer[:min(BlockRows, run.Len-first)]
			if err := run.Read(words, first); err != nil {
				return 0, err
			}
			for i, word := range words {
				if int64(word) >= 0 && !c.unnumbered.Has(uint(row+first+i)) {
					above = max(above, word+1)
				}
			}
		}
		row += run.Len
	}
	return above, nil
}

// readNextSerial keeps the numbers of rows that were deleted before the save from being given again.
func (o *opener) readNextSerial(c *Column, arrays graphfile.Arrays) error {
	data, err := o.file.Whole(arrays, "next", 8, 1)
	if err == nil {
		c.unnumberedFrom = binary.LittleEndian.Uint64(data)
	}
	return err
}

// Package output reads what a kernel has written, in place: the columns of a result and the objects that they refer
// to, as package abi describes them. A value here is a 64-bit payload and a tag, which says what kind it is.
package output

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Table is the rows of a result, or a view of some of them. It is for one goroutine at a time.
type Table struct {
	// Region holds the objects, and usually the columns too.
	memory.Region
	*storage.Catalog
	Fields   []abi.Field
	Subgraph *abi.Subgraph
	// Columns is empty if the host cannot read the region.
	Columns []Column
	Rows    int
	// slab is Go memory that strings are copied to, so that many share one allocation.
	slab []byte
}

// Column has a value for each row.
type Column struct {
	Payloads []uint64
	// Tags is nil if every row has Tag.
	Tags []byte
	Tag  abi.Kind
}

// Open makes the table that of a query which has written so many rows to its region.
func (t *Table) Open(graph *storage.Catalog, query *abi.Descriptor, rows uint64) error {
	t.Catalog, t.Fields, t.Subgraph, t.Rows = graph, query.Columns, query.Subgraph, int(rows)
	t.Columns = t.Columns[:0]
	at := 0
	for i := range query.Columns {
		typ := &query.Columns[i].Type
		if rows > uint64(t.Size) || at+abi.ColumnBytes(*typ, t.Rows) > t.Size {
			return fmt.Errorf("running query `%s`: the kernel reported %d rows, which do not fit in its output", query.Name, rows)
		}
		if t.Host != nil {
			t.Columns = append(t.Columns, columnAt(t.Region, at, typ, t.Rows))
		}
		at += abi.ColumnBytes(*typ, t.Rows)
	}
	return nil
}

// Reset lets go of the graph and the strings, and keeps the region for another result.
func (t *Table) Reset() { t.Catalog, t.slab, t.Columns = nil, nil, t.Columns[:0] }

// columnAt returns the column that starts at a byte offset.
func columnAt(r memory.Region, at int, t *abi.Type, rows int) Column {
	column := Column{Payloads: r.Words()[at/8:][:rows], Tag: t.Kind.Wide()}
	if abi.HasTags(*t) {
		column.Tags = r.Host[at+8*rows:][:rows]
	}
	return column
}

// Cell returns the value in a row and a column.
func (t *Table) Cell(row, column int) (payload uint64, tag abi.Kind) {
	c := &t.Columns[column]
	if payload, tag = c.Payloads[row], c.Tag; c.Tags != nil {
		tag = abi.Kind(c.Tags[row])
	}
	return payload, tag
}

// object returns the memory from an address in the region to its end.
func (t *Table) object(addr uint64) []byte { return t.Host[addr-uint64(t.Addr):] }

// Len returns the length of the sequence at an address.
func (t *Table) Len(addr uint64) int { return int(binary.LittleEndian.Uint32(t.object(addr))) }

// Item returns an item of the sequence at an address.
func (t *Table) Item(addr uint64, i int) (payload uint64, tag abi.Kind) {
	object := t.object(addr)
	length, capacity := binary.LittleEndian.Uint32(object), capacityOf(object)
	items := object[abi.ObjectHeader:]
	tag = abi.Kind(items[8*capacity:][:length][i])
	return binary.LittleEndian.Uint64(items[8*i:]), tag
}

func capacityOf(sequence []byte) int { return int(binary.LittleEndian.Uint32(sequence[4:])) }

// maxSlab bounds the memory that one retained string can pin.
const maxSlab = 64 << 10

// Text returns the string at an address, which outlives the table. One of the graph's own is not copied.
func (t *Table) Text(addr uint64) string {
	if offset := addr - uint64(t.Dictionary.Addr); offset < uint64(t.Dictionary.Size) {
		return t.Strings.Text(uint32(offset / abi.ObjectAlign))
	}
	text := layout.StringAt(t.object(addr))
	if len(text) == 0 {
		return ""
	}
	if len(text) > cap(t.slab)-len(t.slab) {
		t.slab = make([]byte, 0, max(len(text), min(max(2*cap(t.slab), len(text)*t.Rows), maxSlab)))
	}
	t.slab = append(t.slab, text...)
	return unsafe.String(&t.slab[len(t.slab)-len(text)], len(text))
}

// Download copies one column of a result in device memory, with the objects that it refers to, to Go's heap.
func Download(device driver.Device, data driver.Addr, t *abi.Type, rows int) (*Table, error) {
	size := abi.ColumnBytes(*t, rows)
	cells := memory.Region{Size: size, Host: make([]byte, size)}
	if err := device.Download(cells.Host, data); err != nil {
		return nil, err
	}
	copied := &Table{Columns: []Column{columnAt(cells, 0, t, rows)}}
	if t.Kind != abi.Interval {
		return copied, nil
	}
	addrs := slices.DeleteFunc(slices.Clone(copied.Columns[0].Payloads), func(addr uint64) bool { return addr == 0 })
	if len(addrs) == 0 {
		return copied, nil
	}
	// The last object's size depends on its capacity, which is in its header.
	first, last := slices.Min(addrs), slices.Max(addrs)
	var header [abi.ObjectHeader]byte
	if err := device.Download(header[:], driver.Addr(last)); err != nil {
		return nil, err
	}
	copied.Addr, copied.Host = driver.Addr(first), make([]byte, int(last-first)+abi.SequenceBytes(capacityOf(header[:])))
	return copied, device.Download(copied.Host, copied.Addr)
}

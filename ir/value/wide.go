package value

import (
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// IsWide reports whether a table has so many columns that code for all of them must loop.
func (e *Env) IsWide(kind abi.Kind, table int) bool {
	return len(e.Columns(kind, table)) > abi.WideColumns
}

// EachColumn loops over some columns of an element that is in a wide table. Body gets the position in that list, the column's
// name, and what reads its cell. The loop has code for each type, and finds the rest in constant data.
func (e *Env) EachColumn(element Value, table int, order []int, body func(i kernel.U32, name Str, cell func() Value)) {
	// An entry has the column's number, that of its type, and where its name is among the names.
	const entryBytes = 12
	b, columns := e.B, e.Columns(element.Kind(), table)
	var samples []int
	var entries, names []byte
	for _, i := range order {
		class := slices.IndexFunc(samples, func(sample int) bool { return reflect.DeepEqual(columns[sample].Type, columns[i].Type) })
		if class < 0 {
			class, samples = len(samples), append(samples, i)
		}
		for _, word := range []int{i, class, len(names)} {
			entries = binary.LittleEndian.AppendUint32(entries, uint32(word))
		}
		names = append(names, textObject(columns[i].Name)...)
		names = append(names, make([]byte, -len(names)&(abi.ObjectAlign-1))...)
	}
	b.For("column", b.U32(0), b.U32(uint32(len(order))), func(i kernel.U32, _ *kernel.Label) {
		e.Tick()
		entry := b.Data("columns", entries).Index(i, entryBytes)
		body(i, Str{b.Data("names", names).Addr().Add(entry.Plus(8).U32().U64())}, func() Value {
			cell := e.Var(typed.Anything)
			e.Storage.ThroughDirectory(element.Kind(), table, entry.U32(), func() {
				b.Switch(entry.Plus(4).U32(), len(samples), func(class int) { e.Set(cell, e.Cell(element, table, samples[class])) })
			})
			return cell
		})
	})
}

// wideRecord returns a sequence of some items, and after them all the cells of an element that is in a wide table.
func (e *Env) wideRecord(element Value, table int, first []Value) Seq {
	order := make([]int, len(e.Columns(element.Kind(), table)))
	for i := range order {
		order[i] = i
	}
	record := e.NewSeq(e.B.U64(uint64(len(first) + len(order))))
	for i, item := range first {
		e.Put(record, e.B.U32(uint32(i)), item)
	}
	e.EachColumn(element, table, order, func(i kernel.U32, _ Str, cell func() Value) { e.Put(record, i.Plus(uint32(len(first))), cell()) })
	return record
}

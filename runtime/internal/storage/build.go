package storage

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// arrayPadding follows each array of a graph, zeroed, so that a kernel may load a whole vector at its last item.
const arrayPadding = 16

// builder turns rows into a graph. Each array goes to the device as soon as it is complete, so the host never holds
// the whole graph.
type builder struct {
	*Rows
	device Device
	graph  *Graph
	// keys has an index for each node table with a key.
	keys []*layout.Keys
	// err is the device's first error. After it, nothing more reaches the device.
	err error
}

// Build checks the rows against each other, and lays them out on a device. After an error nothing stays there.
func (rows *Rows) Build(device Device) (*Graph, error) {
	g := &Graph{
		Catalog: &Catalog{Schema: rows.Schema, Identity: rand.Uint64() | 1}, selection: rows.Selection, bindings: map[abi.Binding]uint64{},
	}
	b := &builder{Rows: rows, device: device, graph: g, keys: make([]*layout.Keys, len(rows.Schema.Nodes))}
	for _, step := range []func() error{b.strings, b.nodes, b.relationships} {
		if err := step(); err != nil || b.err != nil {
			_ = g.Free(device.Free) // the first error says more
			return nil, cmp.Or(err, b.err)
		}
	}
	return g, nil
}

// stopped reports whether further work would be wasted.
func (b *builder) stopped() bool {
	if b.err == nil {
		b.err = b.device.Err()
	}
	return b.err != nil
}

func (b *builder) set(kind abi.BindingKind, table, index int, value uint64) {
	b.graph.bindings[abi.Binding{Kind: kind, Table: table, Index: index}] = value
}

func (b *builder) alloc(bytes int) uint64 {
	if b.stopped() {
		return 0
	}
	var r memory.Region
	if r, b.err = b.device.Alloc(bytes + arrayPadding); b.err == nil {
		b.graph.arrays = append(b.graph.arrays, r)
		b.write(uint64(r.At(bytes)), make([]byte, arrayPadding))
	}
	return uint64(r.Addr)
}

func (b *builder) write(to uint64, data []byte) {
	if len(data) > 0 && !b.stopped() {
		b.err = b.device.Upload(driver.Addr(to), data)
	}
}

func (b *builder) upload(data []byte) uint64 {
	addr := b.alloc(len(data))
	b.write(addr, data)
	return addr
}

func (b *builder) strings() error {
	var sets []*layout.Strings
	for _, parts := range b.Parts {
		for _, p := range parts {
			for _, c := range p.Columns {
				if !c.Key {
					sets = append(sets, c.Strings)
				}
			}
		}
	}
	for t, set := range b.KeyStrings {
		if set == nil {
			continue
		}
		var keys []layout.Cells
		for _, p := range b.Parts[NodeTable(t)] {
			keys = append(keys, p.Columns[b.Schema.Nodes[t].Key].Cells)
		}
		set.StoreOnly(keys) // not the endpoints that dangle
		sets = append(sets, set)
	}
	dictionary, ok := layout.NewDictionary(sets)
	if !ok {
		return failure.New(failure.ErrLimit, "the graph's distinct strings take more than %s", memory.FormatBytes(layout.MaxDictionary))
	}
	b.graph.Dictionary = memory.Region{Addr: driver.Addr(b.upload(dictionary)), Size: len(dictionary), Host: dictionary}
	b.set(abi.Dictionary, 0, 0, uint64(b.graph.Dictionary.Addr))
	b.set(abi.DictionaryEnd, 0, 0, uint64(b.graph.Dictionary.Addr)+uint64(len(dictionary)))
	return nil
}

// cells takes one column out of some parts, with its objects and, unless it is the key, its strings at their final
// places.
func (b *builder) cells(parts []*Part, index int) layout.Cells {
	runs := make([]layout.Cells, len(parts))
	for i, p := range parts {
		c := p.Columns[index]
		runs[i] = c.Cells
		if c.Type.Kind == abi.String && !c.Key {
			c.Strings.ToCells(c.Cells)
		} else if objects := c.Objects.Bytes; len(objects) > 0 {
			base := b.alloc(len(objects))
			layout.Relocate(objects, base, c.Strings, uint64(b.graph.Dictionary.Addr))
			b.write(base, objects)
			c.Cells.Map(func(word uint64) uint64 { return base + word })
		}
		if !c.Key {
			c.Strings.Release()
		}
		layout.Release(c.Objects.Bytes)
		c.Cells, c.Objects.Bytes = layout.Cells{}, nil
	}
	return layout.Concat(runs)
}

// A placedColumn is a column with the address of its cells.
type placedColumn struct {
	*layout.Column
	addr uint64
}

func (b *builder) newColumn(t abi.Type, first, count int) placedColumn {
	c := layout.NewColumn(t, first, count)
	return placedColumn{c, b.alloc(count * c.Width)}
}

func (b *builder) fill(c placedColumn, first int, cells layout.Cells, order []uint32) {
	c.Fill(first, cells, order, func(offset int, block []byte) { b.write(c.addr+uint64(offset), block) })
}

// bind completes a column that is filled.
func (b *builder) bind(cells, valid abi.BindingKind, table, index int, c placedColumn) {
	b.set(cells, table, index, c.addr-uint64(c.First*c.Width))
	if c.Valid != nil {
		b.set(valid, table, index, b.upload(layout.Bytes(c.Valid))-uint64(c.First/32*4))
	}
}

func (b *builder) nodes() error {
	first := []int{0}
	for t := range b.Schema.Nodes {
		first = append(first, first[t]+countRows(b.Parts[NodeTable(t)]))
	}
	b.graph.Nodes = first
	if b.graph.Nodes.End() > abi.MaxNodes {
		return failure.New(failure.ErrLimit, "the graph has %d nodes, and the most is %d", b.graph.Nodes.End(), abi.MaxNodes)
	}
	b.set(abi.NodeTotal, 0, 0, uint64(b.graph.Nodes.End()))
	for t, table := range b.Schema.Nodes {
		parts, count := b.Parts[NodeTable(t)], first[t+1]-first[t]
		b.set(abi.NodeFirst, t, 0, uint64(first[t]))
		b.set(abi.NodeCount, t, 0, uint64(count))
		for i, field := range table.Columns {
			if b.stopped() {
				return b.err
			}
			cells := b.cells(parts, i)
			if i == table.Key {
				if err := b.index(t, parts, cells.Words); err != nil {
					return err
				}
				if strings := b.KeyStrings[t]; strings != nil {
					cells.Words = slices.Clone(cells.Words) // the index keeps the numbers
					strings.ToCells(cells)
				}
			}
			column := b.newColumn(field.Type, first[t], count)
			b.fill(column, first[t], cells, nil)
			b.bind(abi.NodeColumn, abi.NodeValid, t, i, column)
			if i != table.Key || b.KeyStrings[t] != nil {
				layout.Release(cells.Words)
			}
		}
	}
	return nil
}

func (b *builder) index(t int, parts []*Part, words []uint64) error {
	table := &b.Schema.Nodes[t]
	kind := table.Columns[table.Key].Type.Kind.Wide()
	keys, duplicate := layout.NewKeys(kind, words, b.graph.Nodes[t], b.KeyStrings[t])
	if duplicate >= 0 {
		key := b.FormatKey(kind, words[duplicate], b.KeyStrings[t])
		p, row := partAt(parts, duplicate)
		return p.Columns[table.Key].Blame(row, failure.New(failure.ErrDuplicateKey, "duplicate key %v", key))
	}
	b.keys[t] = keys
	if keys.Slots == nil {
		b.set(abi.KeySlots, t, 0, words[0])
		b.set(abi.KeyMask, t, 0, 0)
		return nil
	}
	b.set(abi.KeySlots, t, 0, b.upload(layout.Bytes(keys.Slots)))
	b.set(abi.KeyMask, t, 0, uint64(len(keys.Slots)-1))
	return nil
}

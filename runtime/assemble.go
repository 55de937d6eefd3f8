package runtime

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// arrayPadding follows each array of a graph, zeroed, so that a kernel may load a whole vector at its last item.
const arrayPadding = 16

// assembly turns parts into a graph. Each array goes to the device as soon as it is complete, so the host never
// holds the whole graph.
type assembly struct {
	ctx    context.Context
	graph  *Graph
	schema *abi.Schema
	parts  map[place][]*Part
	// keyStrings is the builder's.
	keyStrings []*layout.Strings
	// keys has an index for each node table with a key.
	keys []*layout.Keys
	// err is the first failure of the device or the context. After it, nothing more reaches the device.
	err error
}

func assemble(ctx context.Context, device *Device, b *Builder, parts map[place][]*Part) (*Graph, error) {
	if err := device.enter(nil); err != nil {
		return nil, err
	}
	defer device.leave(nil)
	g := &Graph{device: device, catalog: &catalog{schema: b.schema, identity: rand.Uint64() | 1}, digest: b.digest, scope: b.scope, facts: map[abi.Binding]uint64{}}
	a := &assembly{ctx: ctx, graph: g, schema: b.schema, parts: parts, keyStrings: b.keyStrings}
	a.keys = make([]*layout.Keys, len(b.schema.Nodes))
	for _, step := range []func() error{a.strings, a.nodes, a.relationships} {
		if err := step(); err != nil || a.err != nil {
			_ = g.free() // the first error says more
			return nil, cmp.Or(err, a.err)
		}
	}
	return g, nil
}

// stopped reports whether further work would be wasted.
func (a *assembly) stopped() bool {
	if a.err == nil {
		a.err = a.graph.device.interrupted(a.ctx)
	}
	return a.err != nil
}

func (a *assembly) set(kind abi.BindingKind, table, index int, fact uint64) {
	a.graph.facts[abi.Binding{Kind: kind, Table: table, Index: index}] = fact
}

func (a *assembly) alloc(bytes int) uint64 {
	if a.stopped() {
		return 0
	}
	device := a.graph.device
	r, err := device.memory.alloc(a.ctx, bytes+arrayPadding, false)
	if errors.Is(err, ErrOutOfMemory) {
		var all *turn // running calls must keep their workspaces
		if all, err = device.turns.take(a.ctx, nil, true); err == nil {
			device.trim()
			r, err = device.memory.alloc(a.ctx, bytes+arrayPadding, false)
			device.turns.give(all, true)
		}
	}
	if a.err = err; err != nil {
		return 0
	}
	a.graph.arrays = append(a.graph.arrays, r)
	a.err = copyZeros(device.driver, r.addr+driver.Addr(bytes), arrayPadding)
	return uint64(r.addr)
}

func (a *assembly) write(to uint64, data []byte) {
	if len(data) > 0 && !a.stopped() {
		a.err = a.graph.device.driver.Upload(driver.Addr(to), data)
	}
}

func (a *assembly) upload(data []byte) uint64 {
	addr := a.alloc(len(data))
	a.write(addr, data)
	return addr
}

func (a *assembly) strings() error {
	var sets []*layout.Strings
	for _, parts := range a.parts {
		for _, p := range parts {
			for _, c := range p.columns {
				if !c.key {
					sets = append(sets, c.strings)
				}
			}
		}
	}
	for t, set := range a.keyStrings {
		if set == nil {
			continue
		}
		var keys []layout.Cells
		for _, p := range a.parts[place{t, noPair}] {
			keys = append(keys, p.columns[a.schema.Nodes[t].Key].cells)
		}
		set.StoreOnly(keys) // not the endpoints that dangle
		sets = append(sets, set)
	}
	dictionary, ok := layout.NewDictionary(sets)
	if !ok {
		return classed(ErrLimit, "the graph's distinct strings take more than %s", byteSize(layout.MaxDictionary))
	}
	a.graph.dictionary = region{addr: driver.Addr(a.upload(dictionary)), size: len(dictionary), host: dictionary}
	a.set(abi.Dictionary, 0, 0, uint64(a.graph.dictionary.addr))
	a.set(abi.DictionaryEnd, 0, 0, uint64(a.graph.dictionary.addr)+uint64(len(dictionary)))
	return nil
}

// cells takes one column out of some parts, with its objects and, unless it is the key, its strings at their final
// places.
func (a *assembly) cells(parts []*Part, index int) layout.Cells {
	runs := make([]layout.Cells, len(parts))
	for i, p := range parts {
		c := p.columns[index]
		runs[i] = c.cells
		if c.field.Type.Kind == abi.String && !c.key {
			c.strings.ToCells(c.cells)
		} else if objects := c.encoder.objects; len(objects) > 0 {
			base := a.alloc(len(objects))
			layout.Relocate(objects, base, c.strings, uint64(a.graph.dictionary.addr))
			a.write(base, objects)
			c.cells.Map(func(word uint64) uint64 { return base + word })
		}
		if !c.key {
			c.strings.Release()
		}
		layout.Release(c.encoder.objects)
		c.cells, c.encoder.objects = layout.Cells{}, nil
	}
	return layout.Concat(runs)
}

// A placedColumn is a column with the address of its cells.
type placedColumn struct {
	*layout.Column
	addr uint64
}

func (a *assembly) newColumn(t abi.Type, first, count int) placedColumn {
	c := layout.NewColumn(t, first, count)
	return placedColumn{c, a.alloc(count * c.Width)}
}

func (a *assembly) fill(c placedColumn, first int, cells layout.Cells, order []uint32) {
	c.Fill(first, cells, order, func(offset int, block []byte) { a.write(c.addr+uint64(offset), block) })
}

// bind completes a column that is filled.
func (a *assembly) bind(cells, valid abi.BindingKind, table, index int, c placedColumn) {
	a.set(cells, table, index, c.addr-uint64(c.First*c.Width))
	if c.Valid != nil {
		a.set(valid, table, index, a.upload(layout.Bytes(c.Valid))-uint64(c.First/32*4))
	}
}

func (a *assembly) nodes() error {
	first := []int{0}
	for t := range a.schema.Nodes {
		first = append(first, first[t]+countRows(a.parts[place{t, noPair}]))
	}
	a.graph.nodeFirst = first
	if a.graph.nodeTotal() > abi.MaxNodes {
		return classed(ErrLimit, "the graph has %d nodes, and the most is %d", a.graph.nodeTotal(), abi.MaxNodes)
	}
	a.set(abi.NodeTotal, 0, 0, uint64(a.graph.nodeTotal()))
	for t, table := range a.schema.Nodes {
		parts, count := a.parts[place{t, noPair}], first[t+1]-first[t]
		a.set(abi.NodeFirst, t, 0, uint64(first[t]))
		a.set(abi.NodeCount, t, 0, uint64(count))
		for i, field := range table.Columns {
			if a.stopped() {
				return a.err
			}
			cells := a.cells(parts, i)
			if i == table.Key {
				if err := a.index(t, parts, cells.Words); err != nil {
					return err
				}
				if strings := a.keyStrings[t]; strings != nil {
					cells.Words = slices.Clone(cells.Words) // the index keeps the numbers
					strings.ToCells(cells)
				}
			}
			column := a.newColumn(field.Type, first[t], count)
			a.fill(column, first[t], cells, nil)
			a.bind(abi.NodeColumn, abi.NodeValid, t, i, column)
			if i != table.Key || a.keyStrings[t] != nil {
				layout.Release(cells.Words)
			}
		}
	}
	return nil
}

func (a *assembly) index(t int, parts []*Part, words []uint64) error {
	table := &a.schema.Nodes[t]
	kind := table.Columns[table.Key].Type.Kind.Wide()
	keys, duplicate := layout.NewKeys(kind, words, a.graph.nodeFirst[t], a.keyStrings[t])
	if duplicate >= 0 {
		key := keyValue(kind, words[duplicate], a.keyStrings[t])
		p, row := partAt(parts, duplicate)
		return p.columns[table.Key].blame(row, classed(ErrDuplicateKey, "duplicate key %v", key))
	}
	a.keys[t] = keys
	if keys.Slots == nil {
		a.set(abi.KeySlots, t, 0, words[0])
		a.set(abi.KeyMask, t, 0, 0)
		return nil
	}
	a.set(abi.KeySlots, t, 0, a.upload(layout.Bytes(keys.Slots)))
	a.set(abi.KeyMask, t, 0, uint64(len(keys.Slots)-1))
	return nil
}

func countRows(parts []*Part) int {
	rows := 0
	for _, p := range parts {
		rows += p.rows
	}
	return rows
}

// partAt returns the part that holds a row of a table, and the row within it.
func partAt(parts []*Part, row int) (*Part, int) {
	for row >= parts[0].rows {
		parts, row = parts[1:], row-parts[0].rows
	}
	return parts[0], row
}

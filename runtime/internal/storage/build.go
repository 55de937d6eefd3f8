package storage

import (
	"errors"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// leastMerged is the number of rows from which a GPU builds a graph itself. For fewer, loading its kernels takes longer
// than the host's whole work.
const leastMerged = 1 << 21

// A GPU needs about sortingBytes for each row while it builds. It takes no more than an eighth of its memory for that, which
// other programs may be counting on.
const sortingBytes = 40

// Build checks the rows against each other, and lays them out on a device. After an error nothing stays there.
func (rows *Rows) Build(device Device) (*Graph, error) {
	if err := rows.sortStrings(); err != nil {
		return nil, err
	}
	serials, err := rows.number(rows.newGraph())
	if err != nil {
		return nil, err
	}
	g, err := rows.build(device)
	if err == nil {
		serials.keepIn(g)
	}
	return g, err
}

func (rows *Rows) build(device Device) (*Graph, error) {
	count := 0
	for _, parts := range rows.Parts {
		count += countRows(parts)
	}
	if shop := device.Workshop(); shop.alwaysMerges || shop.info.GPU && count >= leastMerged && int64(count)*sortingBytes <= shop.info.Memory/8 {
		// Sorting takes a few times the graph's memory, and the host needs only the graph's.
		if g, err := rows.buildOnDevice(device); !errors.Is(err, driver.ErrOutOfMemory) && !errors.Is(err, errNoKernels) {
			return g, err
		}
	}
	j := newJob(device, false)
	return j.finish(rows.buildOnHost(j, rows.newGraph()))
}

func (rows *Rows) buildOnDevice(device Device) (*Graph, error) {
	j := newJob(device, false)
	none := NewRows(rows.Schema, rows.FormatKey)
	none.Selection, none.Dictionary = rows.Selection, rows.Dictionary
	empty := none.buildOnHost(j, rows.newGraph())
	j.startKernels()
	g := j.merge(empty, &Change{Rows: *rows})
	g.garbage = garbage{collected: g.objectBytes()}
	return j.finish(g)
}

// sortStrings makes the dictionary.
func (rows *Rows) sortStrings() error {
	if rows.Dictionary != nil {
		return nil
	}
	var sets []*layout.Strings
	for _, parts := range rows.Parts {
		for _, p := range parts {
			for _, c := range p.Columns {
				if !c.Key {
					sets = append(sets, c.Strings)
				}
			}
		}
	}
	properties := len(sets)
	for t, set := range rows.KeyStrings {
		if set == nil {
			continue
		}
		var keys []layout.Cells
		for _, c := range columnsOf(rows.Parts[NodeTable(t)], rows.Schema.Nodes[t].Key) {
			if err := c.gather(); err != nil {
				return err
			}
			keys = append(keys, c.Cells)
		}
		set.StoreOnly(keys) // not the endpoints that dangle
		sets = append(sets, set)
	}
	var ok bool
	if rows.Dictionary, ok = layout.NewDictionary(sets); !ok {
		return errTooManyStrings
	}
	for _, set := range sets[:properties] {
		set.ReleaseTexts()
	}
	return nil
}

// builder computes a graph on the host. Each array goes to the device as soon as it is complete, so the host never holds
// the whole graph.
type builder struct {
	*Rows
	*job
	graph *Graph
	// keys has an index for each node table with a key.
	keys []*layout.Keys
}

func (rows *Rows) buildOnHost(j *job, g *Graph) *Graph {
	b := &builder{Rows: rows, job: j, graph: g, keys: make([]*layout.Keys, len(rows.Schema.Nodes))}
	g.setDictionary(b.store(rows.Dictionary.Bytes()), rows.Dictionary)
	for _, step := range []func() error{b.nodes, b.relationships, b.indexAll} {
		if !b.stopped() {
			b.fail(step())
		}
	}
	g.garbage.collected = g.objectBytes()
	return g
}

// store returns an array of the graph with some data.
func (j *job) store(data []byte) *array {
	a := j.padded(len(data))
	j.write(a.at(0), data)
	return a
}

// cells takes the cells out of some columns, with their sequences and, unless they are keys, their strings at their final
// places.
func (b *builder) cells(columns []*Column) layout.Cells {
	runs := make([]layout.Cells, len(columns))
	for i, c := range columns {
		b.fail(c.gather())
		runs[i] = c.Cells
		if c.Type.Kind == abi.String && !c.Key && !b.stopped() {
			c.Cells.Map(c.Strings.Cell)
		} else if c.Type.HoldsObjects() {
			c.Cells.Map(func(word uint64) uint64 { return c.base + word })
		}
		if !c.Key {
			c.Strings.Release()
		}
		layout.Release(c.Objects.Bytes)
		c.Cells, c.Objects.Bytes = layout.Cells{}, nil
	}
	return layout.Concat(runs)
}

// newColumn allocates a column, and stores the sequences of all its parts.
func (b *builder) newColumn(stored *column, t abi.Type, numbers span, parts []*Column) *layout.Column {
	c := layout.NewColumn(t, numbers.first, numbers.len())
	stored.cells, stored.heap = b.padded(numbers.len()*c.Width), b.newHeap(0, parts)
	b.appendObjects(stored.heap, 0, parts, b.graph)
	return c
}

func (b *builder) fill(stored *column, c *layout.Column, first int, cells layout.Cells, order []uint32) {
	stored.nulls = stored.nulls || len(cells.Nulls()) > 0
	c.Fill(first, cells, order, func(offset int, block []byte) { b.write(stored.cells.at(offset), block) })
}

// endColumn completes a column that is filled.
func (b *builder) endColumn(stored *column, c *layout.Column) {
	if c != nil && c.Valid != nil {
		stored.valid = b.store(layout.Bytes(c.Valid))
	}
}

func (b *builder) nodes() error {
	g := b.graph
	g.Nodes = Numbering{0}
	for t := range b.Schema.Nodes {
		g.Nodes = append(g.Nodes, g.Nodes[t]+countRows(b.Parts[NodeTable(t)]))
	}
	if g.Nodes.End() > abi.MaxNodes {
		return errTooManyNodes(g.Nodes.End())
	}
	for t, table := range b.Schema.Nodes {
		parts := b.Parts[NodeTable(t)]
		for i, field := range table.Columns {
			stored := &g.nodes[t].columns[i]
			if stored.omitted {
				continue
			}
			column := b.newColumn(stored, field.Type, g.Nodes.span(t), columnsOf(parts, i))
			cells := b.cells(columnsOf(parts, i))
			if b.stopped() {
				return b.err
			}
			if i == table.Key {
				if err := b.index(t, parts, cells.Words); err != nil {
					return err
				}
				if strings := b.KeyStrings[t]; strings != nil {
					cells.Words = slices.Clone(cells.Words) // the index keeps the numbers
					cells.Map(strings.Cell)
				}
			}
			b.fill(stored, column, g.Nodes[t], cells, nil)
			b.endColumn(stored, column)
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
		p, row := partAt(parts, duplicate)
		return errDuplicate(p.Columns[table.Key], row, b.FormatKey(table.Columns[table.Key].Type, words[duplicate], b.KeyStrings[t]))
	}
	if b.keys[t] = keys; keys.Slots == nil {
		b.graph.nodes[t].keys = keyIndex{firstKey: words[0]}
	} else {
		b.graph.nodes[t].keys = keyIndex{slots: b.store(layout.Bytes(keys.Slots)), mask: len(keys.Slots) - 1}
	}
	return nil
}

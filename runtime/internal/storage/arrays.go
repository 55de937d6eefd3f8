package storage

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// arrays is all that a graph has on its device. Package abi describes what queries see of it.
type arrays struct {
	dictionary, targets, sources, incoming *array
	nodes, rels                            []table
	// directories holds those of the wide tables. They have addresses of this graph's, so no other shares them.
	directories map[abi.Binding]*array
}

type table struct {
	columns []column
	// keys is for a node table with a key, and out and in have the offsets of each pair of a relationship table.
	keys    keyIndex
	out, in []*array
}

// A keyIndex has slots or, for integers that count up, the first key.
type keyIndex struct {
	slots    *array
	mask     int
	firstKey uint64
}

// start returns the value of abi.KeySlots.
func (k keyIndex) start() uint64 { return k.slots.at(0) + k.firstKey }

type column struct {
	// valid starts with the word that holds the bit of the table's first element.
	cells, valid *array
	// nulls is clear if no cell is null.
	nulls bool
	// omitted is set for a column that was left out, and has no arrays.
	omitted bool
	// nextSerial is above every number that a SERIAL column has ever had.
	nextSerial uint64
	heap       heap
	index      index
}

// A heap holds the sequences of a column. It has a mark for each word, which says whether that is an address.
type heap struct {
	objects, marks *array
	size           int
}

// A span is consecutive numbers.
type span struct{ first, end int }

func (s span) len() int { return s.end - s.first }

// cellsFrom and validFrom return the biased addresses of a column whose table starts at a number.
func (c *column) cellsFrom(first int, t abi.Type) uint64 {
	return c.cells.at(-first * abi.CellBytes(t.Kind))
}
func (c *column) validFrom(first int) uint64 { return c.valid.at(-first / 32 * 4) }

// draft returns a copy of the graph that a job may change, with the same arrays.
func (g *Graph) draft() *Graph {
	next := &Graph{Catalog: new(*g.Catalog), selection: g.selection, arrays: g.arrays, garbage: g.garbage}
	for _, tables := range []*[]table{&next.nodes, &next.rels} {
		*tables = slices.Clone(*tables)
		for i := range *tables {
			t := &(*tables)[i]
			t.columns, t.out, t.in = slices.Clone(t.columns), slices.Clone(t.out), slices.Clone(t.in)
		}
	}
	return next
}

func (g *Graph) setDictionary(a *array, strings *layout.Dictionary) {
	g.dictionary, g.Strings = a, strings
	g.Dictionary = memory.Region{Addr: driver.Addr(a.at(0)), Size: strings.Words() * abi.ObjectAlign}
}

// each visits every array.
func (g *Graph) each(visit func(*array)) {
	all := []*array{g.dictionary, g.targets, g.sources, g.incoming}
	all = slices.AppendSeq(all, maps.Values(g.directories))
	for _, t := range slices.Concat(g.nodes, g.rels) {
		all = append(append(append(all, t.keys.slots), t.out...), t.in...)
		for _, c := range t.columns {
			all = append(all, c.cells, c.valid, c.heap.objects, c.heap.marks, c.index.offsets, c.index.rows)
		}
	}
	for _, a := range all {
		if a != nil {
			visit(a)
		}
	}
}

// eachColumn visits the columns of all tables, each with the numbers of its table.
func (g *Graph) eachColumn(visit func(c *column, field abi.Field, numbers span)) {
	for t, table := range g.Schema.Nodes {
		for i, field := range table.Columns {
			if c := &g.nodes[t].columns[i]; !c.omitted {
				visit(c, field, g.Nodes.span(t))
			}
		}
	}
	for t, table := range g.Schema.Rels {
		for i, field := range table.Columns {
			if c := &g.rels[t].columns[i]; !c.omitted {
				visit(c, field, g.Rels.span(t))
			}
		}
	}
}

// writeDirectories lists the columns of each wide table on the device.
func (j *job) writeDirectories(g *Graph) {
	g.directories = map[abi.Binding]*array{}
	write := func(kind abi.BindingKind, t, first int, fields abi.Columns, columns []column) {
		if len(fields) <= abi.WideColumns {
			return
		}
		words := make([]uint64, 2*len(fields))
		for i, field := range fields {
			if words[2*i] = columns[i].cellsFrom(first, field.Type); field.Type.Nullable {
				words[2*i+1] = columns[i].validFrom(first)
			}
		}
		g.directories[abi.Binding{Kind: kind, Table: t}] = j.upload(layout.Bytes(words))
	}
	for t, table := range g.Schema.Nodes {
		write(abi.NodeDirectory, t, g.Nodes[t], table.Columns, g.nodes[t].columns)
	}
	for t, table := range g.Schema.Rels {
		write(abi.RelDirectory, t, g.Rels[t], table.Columns, g.rels[t].columns)
	}
}

// columnKinds are the bindings of a column.
type columnKinds struct{ cells, valid, mask, offsets, rows abi.BindingKind }

func (k columnKinds) has(kind abi.BindingKind) bool {
	return kind == k.cells || kind == k.valid || kind == k.mask || kind == k.offsets || kind == k.rows
}

var (
	nodeColumns = columnKinds{abi.NodeColumn, abi.NodeValid, abi.NodeIndexMask, abi.NodeIndexOffsets, abi.NodeIndexRows}
	relColumns  = columnKinds{abi.RelColumn, abi.RelValid, abi.RelIndexMask, abi.RelIndexOffsets, abi.RelIndexRows}
)

// bind gives every binding its value.
func (g *Graph) bind() {
	g.bindings = map[abi.Binding]uint64{}
	set := func(kind abi.BindingKind, table, index int, value uint64) {
		g.bindings[abi.Binding{Kind: kind, Table: table, Index: index}] = value
	}
	setColumns := func(kinds columnKinds, t, first int, fields abi.Columns, columns []column) {
		for i, field := range fields {
			if set(kinds.cells, t, i, columns[i].cellsFrom(first, field.Type)); field.Type.Nullable {
				set(kinds.valid, t, i, columns[i].validFrom(first))
			}
			if index := columns[i].index; field.Indexed {
				set(kinds.mask, t, i, uint64(index.mask))
				set(kinds.offsets, t, i, index.offsets.at(0))
				set(kinds.rows, t, i, index.rows.at(0))
			}
		}
	}
	for binding, directory := range g.directories {
		g.bindings[binding] = directory.at(0)
	}
	set(abi.NodeTotal, 0, 0, uint64(g.Nodes.End()))
	set(abi.Targets, 0, 0, g.targets.at(0))
	set(abi.Sources, 0, 0, g.sources.at(0))
	set(abi.Incoming, 0, 0, g.incoming.at(0))
	set(abi.Dictionary, 0, 0, g.dictionary.at(0))
	set(abi.DictionaryEnd, 0, 0, g.dictionary.at(g.Dictionary.Size))
	for t, table := range g.Schema.Nodes {
		set(abi.NodeFirst, t, 0, uint64(g.Nodes[t]))
		set(abi.NodeCount, t, 0, uint64(g.Nodes.span(t).len()))
		setColumns(nodeColumns, t, g.Nodes[t], table.Columns, g.nodes[t].columns)
		if table.Key != abi.NoKey {
			set(abi.KeySlots, t, 0, g.nodes[t].keys.start())
			set(abi.KeyMask, t, 0, uint64(g.nodes[t].keys.mask))
		}
	}
	for t, table := range g.Schema.Rels {
		set(abi.RelFirst, t, 0, uint64(g.Rels[t]))
		set(abi.RelCount, t, 0, uint64(g.Rels.span(t).len()))
		setColumns(relColumns, t, g.Rels[t], table.Columns, g.rels[t].columns)
		for i, pair := range table.Pairs {
			set(abi.OutOffsets, t, i, g.rels[t].out[i].at(-4*g.Nodes[pair.From]))
			set(abi.InOffsets, t, i, g.rels[t].in[i].at(-4*g.Nodes[pair.To]))
		}
	}
}

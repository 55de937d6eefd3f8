package storage

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// Change is what to delete from a graph, and then the Rows to put into it.
type Change struct {
	Rows
	// Deleted has parts without properties. One of nodes has their keys as its Source.
	Deleted map[Table][]*Part
	// DeletedNodes and DeletedRels are numbers in the graph.
	DeletedNodes, DeletedRels []uint32
}

// Apply returns a graph with a change, which shares the arrays that the change does not touch. This graph is not
// altered and the change can be applied again, and after an error nothing new stays on the device but in its pool.
func (g *Graph) Apply(device Device, c *Change) (*Graph, error) {
	for _, tables := range []map[Table][]*Part{c.Parts, c.Deleted} {
		if t, ok := g.selection.lacks(g.Schema, func(t Table) bool { return countRows(tables[t]) > 0 }); ok {
			return nil, failure.New(failure.ErrNotLoaded, "the change is of %s, which ForQueries left out", t.describe(g.Schema))
		}
	}
	if err := cmp.Or(g.refuseOmitted("a change", everyColumn), c.newGraph().refuseOmitted("a change", everyColumn)); err != nil {
		return nil, err
	}
	serials, err := c.number(g)
	if err != nil {
		return nil, err
	}
	g.startChanging()
	j := newJob(device, true)
	j.startKernels()
	next := j.merge(j.addStrings(g, c), c)
	serials.keepIn(next)
	if !j.stopped() && next.wantsCollection() {
		j.collect(next)
	}
	j.pause() // or a resident kernel's cache might still have what lay in the pool's arrays before
	return j.finish(next)
}

// A merge puts a change, whose strings a graph has already, into that graph.
//
// The elements that stay keep their order. New nodes go to the end of their table, and new relationships to their
// place in each list. One splice says where all nodes go, one all relationships, and one their incoming positions, and
// each array is copied through those.
type merge struct {
	*job
	*Change
	old, next *Graph
	goneNodes removal
	nodes     splice
	// oldNodes has the old number of each node, unless none has moved.
	oldNodes *array
}

func (j *job) merge(old *Graph, c *Change) *Graph {
	m := &merge{job: j, Change: c, old: old, next: old.draft()}
	for _, step := range []func(){m.mergeNodes, m.mergeRels} {
		if !m.stopped() {
			step()
		}
	}
	return m.next
}

// An arrival is rows that go into a table, with their new numbers.
type arrival struct {
	parts []*Part
	// rows lists those that go in, in the order of numbers. Without it all do, in their order.
	rows, numbers *array
	count         int
}

// A tableChange says what happens to the rows of a table.
type tableChange struct {
	old, next span
	// moved is the splice of all nodes or relationships, and kept counts the table's that stay.
	moved    splice
	kept     int
	arrivals []arrival
	// stale has the elements whose cells go: those that are deleted or replaced.
	stale removal
}

func (t tableChange) touched() bool { return t.kept < t.old.len() || len(t.arrivals) > 0 }

// mergeColumns changes a table's columns.
func (m *merge) mergeColumns(columns []column, fields abi.Columns, t tableChange) {
	for i, field := range fields {
		c, old := &columns[i], columns[i]
		if c.omitted {
			continue
		}
		var arriving []*Column
		for _, a := range t.arrivals {
			arriving = append(arriving, columnsOf(a.parts, i)...)
		}
		for _, column := range arriving {
			c.nulls = c.nulls || len(column.Cells.Nulls()) > 0
		}
		// While it is being merged, validity takes a byte for each cell.
		var valid *array
		newValid := field.Type.Nullable && (t.touched() || t.old.first%32 != t.next.first%32)
		if newValid && c.nulls {
			valid = m.temporary(t.next.len())
			m.launch("unpack", t.old.len(), valid.at(-t.next.first), old.validFrom(t.old.first), t.old.first, t.moved)
		}
		if t.touched() {
			m.mergeCells(c, i, field.Type, t, arriving, valid)
		}
		if bits := t.next.first%32 + t.next.len(); newValid {
			words := (bits + 31) / 32
			if c.valid = m.computed(4 * words); c.nulls {
				m.launch("pack", bits, c.valid, valid, t.next.first%32)
			} else {
				m.launch("fill", words, c.valid, ^uint32(0))
			}
		}
		if m.drop(valid); field.Indexed && t.touched() {
			m.mergeIndex(c, field.Type, t)
		}
	}
}

func (m *merge) mergeCells(c *column, index int, typ abi.Type, t tableChange, arriving []*Column, valid *array) {
	width, from := abi.CellBytes(typ.Kind), c.cells
	var copied *array
	if slices.ContainsFunc(arriving, func(c *Column) bool { return len(c.Objects.Bytes) > 0 }) {
		grown := m.newHeap(c.heap.size, arriving)
		m.appendObjects(grown, c.heap.size, arriving, m.next)
		copied = m.copyHeap(c, t.old.len(), grown, move{from: m.next.dictionary.at(0), to: m.next.dictionary.at(0)})
		from, c.heap = copied, grown
	}
	c.cells = m.computed(width * t.next.len())
	cells := c.cellsFrom(t.next.first, typ)
	m.launch("move"+strconv.Itoa(width), t.old.len(), cells, from, t.old.first, t.moved)
	m.drop(copied)
	for _, a := range t.arrivals {
		s := m.stage(columnsOf(a.parts, index))
		m.launch("place", a.count, cells, cellForm(typ), s.payloads, a.rows, a.numbers, valid.at(-t.next.first), s.nulls)
		m.release(s)
	}
}

// release is drop for what was staged. The next column can use the memory of a large one, which is worth a wait.
func (j *job) release(s staged) {
	if j.drop(s.payloads, s.nulls); s.count > 16*BlockRows {
		j.wait()
	}
}

// markNumbers adds elements to a removal.
func (j *job) markNumbers(r removal, numbers []uint32) {
	j.launch("mark", len(numbers), r.bits, j.upload(layout.Bytes(numbers)), 0, 0, 0)
}

package storage

import (
	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// An index is that of a column; see abi.NodeIndexMask. It is lists from buckets to rows, and is merged as adjacency is.
type index struct {
	offsets, rows *array
	mask          int
}

// buckets returns the numbers that have a list.
func (x index) buckets() span { return span{0, x.mask + 2} }

// indexAll makes the indexes of a graph that the host has built, from the columns as they lie on the device.
func (b *builder) indexAll() error {
	b.graph.eachColumn(func(c *column, field abi.Field, numbers span) {
		if field.Indexed && !b.stopped() {
			c.index = b.newIndex(c, field.Type, numbers)
		}
	})
	return nil
}

func (b *builder) newIndex(c *column, t abi.Type, numbers span) index {
	count, width, skipped := numbers.len(), abi.CellBytes(t.Kind), numbers.first%32
	mask, cells, buckets := layout.IndexMask(count), read[byte](b.job, c.cells.at(0), count*width), layout.Zeros[uint64](count)
	var valid layout.Bits
	if c.nulls {
		valid = read[uint32](b.job, c.valid.at(0), (skipped+count+31)/32)
	}
	const rowsAtOnce = 1 << 14
	crash.Each((count+rowsAtOnce-1)/rowsAtOnce, func(block int) {
		first := block * rowsAtOnce
		words := buckets[first:min(first+rowsAtOnce, count)]
		if widen(words, cells[first*width:], cellForm(t)); t.Kind == abi.String {
			b.Dictionary.Hashes(words) // the cell of a null is that of the empty string
		}
		for i, word := range words {
			switch {
			case c.nulls && !valid.Has(uint(skipped+first+i)):
				words[i] = uint64(mask + 1)
			case t.Kind == abi.String:
				words[i] = word & uint64(mask)
			default:
				words[i] = uint64(layout.Bucket(word, mask))
			}
		}
	})
	offsets, rows := layout.NewIndex(buckets, mask)
	return index{b.store(layout.Bytes(offsets)), b.store(layout.Bytes(rows)), mask}
}

// mergeIndex changes the index of a column that has been changed. One that its table has outgrown, or shrunk far below, is
// made anew.
func (m *merge) mergeIndex(c *column, typ abi.Type, t tableChange) {
	old, fitting := c.index, layout.IndexMask(t.next.len())
	l := lists{count: t.old.len()}
	var numbers *array
	added := t.next.len()
	if l.count == 0 || fitting > 2*old.mask+1 || fitting < old.mask/4 {
		old, l.count = index{mask: fitting}, 0
		old.offsets = m.filled(old.buckets().end+1, 0)
		defer m.drop(old.offsets)
	} else {
		numbers, added = m.arrivalNumbers(t.arrivals)
		if t.stale.bits != nil {
			l.removed = m.newRemoval(l.count)
			m.launch("mark", l.count, l.removed.bits, 0, t.stale.bits, old.rows, t.old.first)
		}
	}
	c.index = index{offsets: old.offsets, rows: m.computed(4 * t.next.len()), mask: old.mask}
	set := &listSet{offsets: &c.index.offsets, old: old.buckets(), next: old.buckets()}
	if l.sets = []*listSet{set}; added > 0 {
		edges := m.temporary(8 * added)
		m.launch("bucket", added, edges, numbers, t.next.first, m.next.hashed(c, typ, t.next.first), c.validFrom(t.next.first), old.mask)
		set.added = m.sort(sortedEdges{edges: edges, count: added}, old.buckets().end, 0)
	}
	moved := m.mergeLists(l)
	m.launch("renumber", l.count, c.index.rows, old.rows, moved, t.old.first, t.next.first, t.moved)
	m.launch("enter", added, c.index.rows, set.added.edges, set.positions, 0, 0)
	m.drop(numbers, set.added.edges, set.added.values, set.positions)
}

// arrivalNumbers returns the new numbers of all rows that arrive.
func (j *job) arrivalNumbers(arrivals []arrival) (numbers *array, count int) {
	for _, a := range arrivals {
		count += a.count
	}
	numbers, at := j.temporary(4*count), 0
	for _, a := range arrivals {
		j.launch("move4", a.count, numbers.at(4*at), a.numbers, 0, splice{})
		at += a.count
	}
	return numbers, count
}

// staleNodes returns the nodes that are gone, or that some rows replace.
func (m *merge) staleNodes(a nodeArrival) removal {
	if a.added == a.count {
		return m.goneNodes
	}
	stale := m.newRemoval(m.old.Nodes.End())
	if m.goneNodes.bits != nil {
		m.launch("move4", bitWords(m.old.Nodes.End()), stale.bits, m.goneNodes.bits, 0, splice{})
	}
	m.launch("mark", a.count, stale.bits, a.numbers, 0, 0, 0)
	return stale
}

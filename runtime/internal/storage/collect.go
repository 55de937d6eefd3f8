package storage

import (
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// garbage estimates how many strings and sequences no cell refers to any more. To find them takes a pass over the graph on
// the host, so it is put off until they may be a good share.
type garbage struct {
	// rows counts those with strings or sequences that have gone since the last collection.
	rows int
	// collected is what objectBytes was then.
	collected int
}

// objectBytes returns the size of the dictionary and the heaps.
func (g *Graph) objectBytes() int {
	size := g.Dictionary.Size
	for _, tables := range [][]table{g.nodes, g.rels} {
		for _, t := range tables {
			for _, c := range t.columns {
				size += c.heap.size
			}
		}
	}
	return size
}

func holdsReferences(t abi.Type) bool { return t.Kind == abi.String || t.HoldsObjects() }

// discard notes that some rows of a table have gone.
func (g *Graph) discard(columns abi.Columns, rows int) {
	for _, field := range columns {
		if holdsReferences(field.Type) {
			g.garbage.rows += rows
			return
		}
	}
}

// leastGarbage is the size that repays a collection.
const leastGarbage = 4 << 10

// wantsCollection holds once the objects have grown by an eighth, or as many rows have gone as there are.
func (g *Graph) wantsCollection() bool {
	size := g.objectBytes()
	return g.garbage.rows > 0 && size > leastGarbage &&
		(size > g.garbage.collected+g.garbage.collected/8 || g.garbage.rows > g.Nodes.End()+g.Rels.End())
}

// collect leaves a draft only the strings and sequences that its cells refer to.
func (j *job) collect(g *Graph) {
	live := j.liveStrings(g, func(c *column, cells []uint64, objects *layout.Objects) {
		kept := &Column{Strings: layout.StringsOf(g.Strings)}
		for row, cell := range cells {
			if cell != 0 {
				cells[row] = copySequence(&kept.Objects, objects, cell, g.dictionary.at(0)) + 1 // not a null
			}
		}
		c.heap = j.newHeap(0, []*Column{kept})
		j.appendObjects(c.heap, 0, []*Column{kept}, g)
		for row, cell := range cells {
			if cell != 0 {
				cells[row] = kept.base + cell - 1
			}
		}
		c.cells = j.store(layout.Bytes(cells))
	})
	if j.stopped() {
		return
	}
	if strings, removed := g.Strings.Keep(live); strings.Words() < g.Strings.Words() {
		bits := j.upload(layout.Bytes(append(removed, 0)))
		j.replaceDictionary(g, strings, j.splice(g.Strings.Words(), removal{bits}, nil, 0))
	}
	g.garbage = garbage{collected: g.objectBytes()}
}

// copySequence copies a sequence from a heap, in the form that a Column has.
func copySequence(to, from *layout.Objects, addr, dictionary uint64) uint64 {
	payloads, tags := from.Items(from.At(addr))
	s := to.AddSequence(len(tags))
	for i, payload := range payloads {
		if tag := abi.Kind(tags[i]); tag == abi.String {
			payload = (payload - dictionary) / abi.ObjectAlign
		} else if tag.IsSequence() {
			payload = copySequence(to, from, payload, dictionary)
		}
		to.Set(s, i, payload, abi.Kind(tags[i]))
	}
	return to.Addr(s)
}

// readHeap returns the cells and the sequences of a column.
func (j *job) readHeap(c *column, count int) ([]uint64, *layout.Objects) {
	base := c.heap.objects.at(0)
	return read[uint64](j, c.cells.at(0), count), &layout.Objects{Bytes: read[byte](j, base, c.heap.size), Base: base}
}

// liveStrings returns the dictionary's cells that the graph refers to. It shows each heap that it has read to visit.
func (j *job) liveStrings(g *Graph, visit func(c *column, cells []uint64, objects *layout.Objects)) layout.Bits {
	const cellsAtOnce = 16 * BlockRows
	live := layout.NewBits(g.Strings.Words())
	live.Add(0)
	g.eachColumn(func(c *column, field abi.Field, numbers span) {
		if c.heap.size > 0 {
			if cells, objects := j.readHeap(c, numbers.len()); !j.stopped() {
				for _, cell := range cells {
					if cell != 0 {
						markStrings(live, objects, cell, g.dictionary.at(0))
					}
				}
				visit(c, cells, objects)
			}
		}
		for first := 0; field.Type.Kind == abi.String && first < numbers.len(); first += cellsAtOnce {
			cells := read[uint32](j, c.cells.at(4*first), min(cellsAtOnce, numbers.len()-first))
			crash.Each((len(cells)+BlockRows-1)/BlockRows, func(i int) {
				for _, cell := range cells[i*BlockRows : min((i+1)*BlockRows, len(cells))] {
					if word, bit := &live[cell/32], uint32(1)<<(cell%32); atomic.LoadUint32(word)&bit == 0 {
						atomic.OrUint32(word, bit)
					}
				}
			})
		}
	})
	return live
}

func markStrings(live layout.Bits, objects *layout.Objects, addr, dictionary uint64) {
	payloads, tags := objects.Items(objects.At(addr))
	for i, payload := range payloads {
		if tag := abi.Kind(tags[i]); tag == abi.String {
			live.Add(uint32((payload - dictionary) / abi.ObjectAlign))
		} else if tag.IsSequence() {
			markStrings(live, objects, payload, dictionary)
		}
	}
}

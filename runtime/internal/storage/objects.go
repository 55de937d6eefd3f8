package storage

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// newHeap returns a heap for the sequences of some columns, after so many bytes of others.
func (j *job) newHeap(size int, columns []*Column) heap {
	for _, c := range columns {
		size += len(c.Objects.Bytes)
	}
	if size == 0 {
		return heap{}
	}
	return heap{j.padded(size), j.writable(size / 8), size}
}

// appendObjects writes the sequences of some columns into a heap from a byte on, and tells each column where.
func (j *job) appendObjects(h heap, at int, columns []*Column, g *Graph) {
	var objects, marks []byte
	for i, c := range columns {
		start, size := len(objects), len(c.Objects.Bytes)
		objects, marks = append(objects, c.Objects.Bytes...), append(marks, make([]byte, size/8)...)
		c.base = h.objects.at(at + start)
		layout.Relocate(objects[start:], marks[start/8:], c.base, c.Strings, g.dictionary.at(0))
		if len(objects) >= smallRegion || i == len(columns)-1 {
			j.write(h.objects.at(at), objects)
			j.write(h.marks.at(at/8), marks)
			at, objects, marks = at+len(objects), objects[:0], marks[:0]
		}
	}
	layout.Release(objects)
}

// A move is how a graph's dictionary has changed.
type move struct {
	from, to uint64
	words    splice
}

// copyHeap copies a column's sequences to the start of another heap, and returns cells that point there.
func (j *job) copyHeap(c *column, count int, to heap, strings move) (cells *array) {
	distance := to.objects.at(0) - c.heap.objects.at(0)
	j.launch("relocate", c.heap.size/8, to.objects, c.heap.objects, c.heap.marks, distance, strings.from, strings.to, strings.words)
	j.launch("move1", c.heap.size/8, to.marks, c.heap.marks, 0, splice{})
	cells = j.computed(8 * count)
	j.launch("relocate", count, cells, c.cells, 0, distance, 0, 0, splice{})
	return cells
}

// replaceDictionary gives a draft another dictionary, whose words have moved by a splice, and corrects all that points
// into it. The caller stores the words that are new.
func (j *job) replaceDictionary(g *Graph, strings *layout.Dictionary, words splice) {
	dictionary := j.computed(strings.Words() * abi.ObjectAlign)
	j.launch("move8", g.Strings.Words(), dictionary, g.dictionary, 0, words)
	moved := move{g.dictionary.at(0), dictionary.at(0), words}
	g.setDictionary(dictionary, strings)
	g.eachColumn(func(c *column, field abi.Field, numbers span) {
		switch t := field.Type; {
		case t.Kind == abi.String && words.moves():
			cells := j.computed(4 * numbers.len())
			j.launch("renumber", numbers.len(), cells, c.cells, splice{}, 0, 0, words)
			c.cells = cells
		case c.heap.size > 0 && mayHoldStrings(t):
			to := j.newHeap(c.heap.size, nil)
			c.cells, c.heap = j.copyHeap(c, numbers.len(), to, moved), to
		}
	})
}

func mayHoldStrings(t abi.Type) bool {
	if t.Kind == abi.List && t.Elem != nil {
		return mayHoldStrings(*t.Elem)
	}
	return t.Kind == abi.String || t.Kind == abi.List || t.Kind == abi.Map || t.Kind == abi.Any
}

// addStrings returns a draft of the graph whose dictionary has all strings of a change.
func (j *job) addStrings(old *Graph, c *Change) *Graph {
	g := old.draft()
	var sets []*layout.Strings
	seen := map[*layout.Strings]bool{}
	for _, tables := range []map[Table][]*Part{c.Parts, c.Deleted} {
		for _, parts := range tables {
			for _, p := range parts {
				for _, column := range p.all() {
					if set := column.Strings; set.Len() > 0 && !seen[set] {
						sets, seen[set] = append(sets, set), true
					}
				}
			}
		}
	}
	if len(sets) == 0 {
		return g
	}
	strings, inserted, ok := old.Strings.Insert(sets)
	if !ok {
		j.fail(errTooManyStrings)
	}
	if count := len(inserted.At); ok && count > 0 {
		at, objects, positions := j.upload(layout.Bytes(inserted.At)), j.upload(inserted.Objects), j.temporary(4*count)
		var words splice
		if int(slices.Min(inserted.At)) < old.Strings.Words() {
			words = j.splice(old.Strings.Words(), removal{}, at, count)
		}
		j.replaceDictionary(g, strings, words)
		j.launch("landing", count, positions, at, 0, words)
		j.launch("place", count, g.dictionary, formWord, objects, 0, positions, 0, 0)
	}
	return g
}

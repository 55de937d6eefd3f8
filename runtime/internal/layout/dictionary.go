package layout

import (
	"encoding/binary"
	"iter"
	"slices"
	"sort"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Dictionary is the host's copy of a graph's string objects, each distinct and in byte order. It never changes. The first
// is the empty string, so that a null's cell stays zero whatever is inserted. A cell counts words of abi.ObjectAlign bytes.
//
// It is cut into pages, and a dictionary with more strings shares the pages that got none.
type Dictionary struct {
	// whole has all pages, unless they are shared.
	whole []byte
	pages [][]byte
	// starts has the cell of each page, and then the end.
	starts []int
	// pageAt has the page of every pageWords-th word.
	pageAt []uint32
	// patience is how many more bytes of pages may be replaced while the others lie in one array, which keeps the old ones
	// from the collector too. It is 0 once they do not.
	patience int
}

// The replaced pages that a dictionary keeps are at most this part of it.
const replacedShare = 16

// pageWords is the size that a page reaches before the next string starts another.
const pageWords = 512

// DictionaryOf takes over string objects that are in order, from the empty string. Cuts are ascending positions of some of
// them, between which processors share the work.
func DictionaryOf(objects []byte, cuts ...int) *Dictionary {
	cuts = slices.Concat([]int{0}, cuts, []int{len(objects)})
	runs := make([][][]byte, len(cuts)-1)
	crash.Each(len(runs), func(i int) { runs[i] = paginate(nil, objects[cuts[i]:cuts[i+1]]) })
	d := fromPages(slices.Concat(runs...))
	d.whole, d.patience = objects, len(objects)/replacedShare+1
	return d
}

func objectSize(objects []byte) int { return abi.StringBytes(int(binary.LittleEndian.Uint32(objects))) }

// paginate cuts off no page that would be small, so that one which grows is split only when it has doubled.
func paginate(pages [][]byte, objects []byte) [][]byte {
	const pageBytes = pageWords * abi.ObjectAlign
	for len(objects) >= 2*pageBytes {
		size := 0
		for size < pageBytes {
			size += objectSize(objects[size:])
		}
		pages, objects = append(pages, objects[:size]), objects[size:]
	}
	if len(objects) > 0 {
		pages = append(pages, objects)
	}
	return pages
}

func fromPages(pages [][]byte) *Dictionary {
	d := &Dictionary{pages: pages, starts: make([]int, len(pages)+1)}
	for i, page := range pages {
		d.starts[i+1] = d.starts[i] + len(page)/abi.ObjectAlign
	}
	d.pageAt = make([]uint32, 0, d.Words()/pageWords+1)
	for i, end := range d.starts[1:] {
		for len(d.pageAt)*pageWords < end {
			d.pageAt = append(d.pageAt, uint32(i))
		}
	}
	return d
}

// Words returns the size of the dictionary.
func (d *Dictionary) Words() int { return d.starts[len(d.pages)] }

// Bytes returns the objects.
func (d *Dictionary) Bytes() []byte {
	if d.whole == nil {
		return slices.Concat(d.pages...)
	}
	return d.whole
}

// Text returns the string of a cell, without a copy.
func (d *Dictionary) Text(cell uint32) string {
	if d.whole != nil {
		return View(StringAt(d.whole[int(cell)*abi.ObjectAlign:]))
	}
	page := d.pageAt[cell/pageWords]
	for d.starts[page+1] <= int(cell) {
		page++
	}
	return View(StringAt(d.pages[page][(int(cell)-d.starts[page])*abi.ObjectAlign:]))
}

// Hashes replaces cells with the hashes that their objects hold.
func (d *Dictionary) Hashes(cells []uint64) {
	if d.whole == nil {
		for i, cell := range cells {
			cells[i] = uint64(abi.HashBytes(d.Text(uint32(cell))))
		}
		return
	}
	eachBatch(0, len(cells), func(from, to int) {
		for _, cell := range cells[from:to] {
			fetch(&d.whole[cell*abi.ObjectAlign])
		}
		for i := from; i < to; i++ {
			cells[i] = uint64(binary.LittleEndian.Uint32(d.whole[cells[i]*abi.ObjectAlign+4:]))
		}
	})
}

// All yields the cell and the object of each string, in order.
func (d *Dictionary) All() iter.Seq2[uint32, []byte] {
	return func(yield func(uint32, []byte) bool) {
		for i, page := range d.pages {
			for at := 0; at < len(page); at += objectSize(page[at:]) {
				if !yield(uint32(d.starts[i]+at/abi.ObjectAlign), page[at:][:objectSize(page[at:])]) {
					return
				}
			}
		}
	}
}

// Keep returns a dictionary of only some cells, which include 0, and the words that it lacks.
func (d *Dictionary) Keep(cells Bits) (_ *Dictionary, removed Bits) {
	removed, size := NewBits(d.Words()+1), 0
	for cell, object := range d.All() {
		if cells.Has(uint(cell)) {
			size += len(object)
			continue
		}
		for word := range uint32(len(object) / abi.ObjectAlign) {
			removed.Add(cell + word)
		}
	}
	kept := large[byte](0, size)
	for cell, object := range d.All() {
		if cells.Has(uint(cell)) {
			kept = append(kept, object...)
		}
	}
	return DictionaryOf(kept), removed
}

// An Insertion is the objects of the strings that a dictionary lacked. Word i of them goes before the word At[i].
type Insertion struct {
	Objects []byte
	At      []uint32
}

// A place is where a string is in a dictionary, or belongs.
type place struct {
	object       []byte
	page, offset int
	found        bool
}

// findAll places objects that are in order. Each search goes on from the one before, and fetches a page before it walks that.
func (d *Dictionary) findAll(places []place) {
	page := 0
	for i := range places {
		text := View(StringAt(places[i].object))
		after := func(step int) bool { return page+step >= len(d.pages) || View(StringAt(d.pages[page+step])) > text }
		step := 1
		for !after(step) {
			step *= 2
		}
		page += step/2 + sort.Search(step-step/2, func(i int) bool { return after(step/2 + i + 1) })
		places[i].page = page
	}
	for i := range places {
		p := &places[i]
		if i+1 < len(places) && places[i+1].page != p.page {
			fetchStart(d.pages[places[i+1].page])
		}
		if i > 0 && places[i-1].page == p.page {
			p.offset = places[i-1].offset
		}
		for page, text := d.pages[p.page], View(StringAt(p.object)); p.offset < len(page); p.offset += objectSize(page[p.offset:]) {
			if there := View(StringAt(page[p.offset:])); there >= text {
				p.found = there == text
				break
			}
		}
	}
}

// findsAtOnce is how many searches of a dictionary, or copies of a page, repay a goroutine.
const findsAtOnce = 64

// Insert returns a dictionary that also has the strings of some sets, and gives each its cell there. It fails past
// MaxDictionary.
func (d *Dictionary) Insert(sets []*Strings) (_ *Dictionary, inserted Insertion, ok bool) {
	sorted, ok := NewDictionary(sets)
	if !ok {
		return nil, inserted, false
	}
	var places []place
	for _, object := range sorted.All() {
		places = append(places, place{object: object})
	}
	eachRun(len(places), len(places)/findsAtOnce+1, func(_, from, to int) { d.findAll(places[from:to]) })
	cells, sortedCell := make([]uint32, sorted.Words()), 0
	for _, p := range places {
		at, words := d.starts[p.page]+p.offset/abi.ObjectAlign, len(p.object)/abi.ObjectAlign
		cells[sortedCell], sortedCell = uint32(at+len(inserted.At)), sortedCell+words
		if !p.found {
			inserted.Objects = append(inserted.Objects, p.object...)
			for range words {
				inserted.At = append(inserted.At, uint32(at))
			}
		}
	}
	if int64(d.Words()+len(inserted.At))*abi.ObjectAlign >= MaxDictionary {
		return nil, inserted, false
	}
	for _, s := range sets {
		for number, cell := range s.cells {
			s.cells[number] = cells[cell]
		}
	}
	return d.with(slices.DeleteFunc(places, func(p place) bool { return p.found })), inserted, true
}

// with copies the pages that some new strings belong in.
func (d *Dictionary) with(places []place) *Dictionary {
	if len(places) == 0 {
		return d
	}
	var byPage [][]place
	for from, to := 0, 1; from < len(places); to++ {
		if to == len(places) || places[to].page != places[from].page {
			byPage, from = append(byPage, places[from:to]), to
		}
	}
	copies := make([][][]byte, len(byPage))
	crash.Each(len(byPage)/findsAtOnce+1, func(run int) {
		for i := run * findsAtOnce; i < min((run+1)*findsAtOnce, len(byPage)); i++ {
			if copies[i] = paginate(nil, insertInto(d.pages[byPage[i][0].page], byPage[i])); len(copies[i]) > 1 {
				separate(copies[i])
			}
		}
	})
	pages, next, patience := make([][]byte, 0, len(d.pages)+len(byPage)), 0, d.patience
	for i, places := range byPage {
		page := places[0].page
		pages, next = append(append(pages, d.pages[next:page]...), copies[i]...), page+1
		patience = max(patience-len(d.pages[page]), 0)
	}
	if pages = append(pages, d.pages[next:]...); patience == 0 && d.patience > 0 {
		separate(pages)
	}
	grown := fromPages(pages)
	grown.patience = patience
	return grown
}

// separate gives each page an array of its own.
func separate(pages [][]byte) {
	eachRun(len(pages), len(pages)/findsAtOnce+1, func(_, from, to int) {
		for i := from; i < to; i++ {
			pages[i] = slices.Clone(pages[i])
		}
	})
}

func insertInto(page []byte, places []place) []byte {
	size := len(page)
	for _, p := range places {
		size += len(p.object)
	}
	merged, copied := make([]byte, 0, size), 0
	for _, p := range places {
		merged, copied = append(append(merged, page[copied:p.offset]...), p.object...), p.offset
	}
	return append(merged, page[copied:]...)
}

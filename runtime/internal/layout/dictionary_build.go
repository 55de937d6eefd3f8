package layout

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// MaxDictionary is the most bytes that 32-bit cells can address.
const MaxDictionary int64 = abi.ObjectAlign << 32

// NewDictionary merges sets of strings and gives each string its cell. It fails past MaxDictionary.
func NewDictionary(sets []*Strings) (_ *Dictionary, ok bool) {
	empty := new(Strings)
	empty.Intern("")
	p := pool(append(slices.Clip(sets), empty))
	entries := p.sorted()
	distinct, size := p.place(entries)
	if int64(size) > MaxDictionary {
		return nil, false
	}
	dictionary := large[byte](size, size)
	eachRun(len(distinct), shares(len(distinct)), func(_, from, to int) {
		eachBatch(from, to, func(from, to int) {
			p.fetchTexts(distinct[from:to])
			at := int(*p.cell(distinct[from])) * abi.ObjectAlign
			for _, e := range distinct[from:to] {
				at = len(AppendString(dictionary[:at], p.text(e)))
			}
		})
	})
	Release(entries)
	return DictionaryOf(dictionary), true
}

func (p pool) cell(e entry) *uint32 { return &p[e.set].cells[e.number] }

// sorted seals the sets, and lists their stored strings in byte order.
func (p pool) sorted() []entry {
	count := 0
	for _, s := range p {
		s.seal()
		count += s.Len()
	}
	entries, scratch := large[entry](0, count), large[entry](count, count)
	for set, s := range p {
		for number := range uint32(s.Len()) {
			if s.stored == nil || s.stored.Has(uint(number)) {
				entries = append(entries, entry{set: uint32(set), number: number})
			}
		}
	}
	p.sort(entries, scratch, 0)
	Release(scratch)
	return entries
}

// place gives sorted entries their cells. It returns the first entry of each text, in the same memory, and the
// size of their objects.
func (p pool) place(entries []entry) (distinct []entry, size int) {
	for _, s := range p {
		s.cells = large[uint32](s.Len(), s.Len())
	}
	distinct = entries[:0]
	var last string
	var cell uint32
	eachBatch(0, len(entries), func(from, to int) {
		p.fetchTexts(entries[from:to])
		for _, e := range entries[from:to] {
			fetch(p.cell(e))
		}
		for _, e := range entries[from:to] {
			if text := p.text(e); len(distinct) == 0 || text != last {
				distinct, last, cell = append(distinct, e), text, uint32(size/abi.ObjectAlign)
				size += abi.StringBytes(len(text))
			}
			*p.cell(e) = cell
		}
	})
	return distinct, size
}

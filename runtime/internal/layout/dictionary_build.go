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
	defer releaseAside(entries)
	runs := p.measure(entries)
	if size := runs[len(runs)-1]; int64(size) > MaxDictionary {
		return nil, false
	}
	return DictionaryOf(p.place(entries, runs), runs...), true
}

func (p pool) cell(e entry) *uint32 { return &p[e.set].cells[e.number] }

// sorted seals the sets, and lists their stored strings in byte order.
func (p pool) sorted() []entry {
	count := 0
	for _, s := range p {
		s.seal()
		count += s.Len()
	}
	entries := large[entry](0, count)
	for set, s := range p {
		if start := len(entries); s.stored == nil {
			entries = entries[:start+s.Len()]
			eachRun(s.Len(), shares(s.Len()), func(_, from, to int) {
				for number := from; number < to; number++ {
					entries[start+number] = entry{set: uint32(set), number: uint32(number)}
				}
			})
			continue
		}
		for number := range uint32(s.Len()) {
			if s.stored.Has(uint(number)) {
				entries = append(entries, entry{set: uint32(set), number: number})
			}
		}
	}
	scratch := large[entry](count, count)
	p.sort(entries, scratch, 0)
	releaseAside(scratch)
	return entries
}

// measure gives each sorted entry, in its window, the size of its object, or 0 if it repeats the one before. It cuts the entries
// into runs, and returns where the objects of each start, and then their end.
func (p pool) measure(entries []entry) (runs []int) {
	runs = make([]int, shares(len(entries))+1)
	eachRun(len(entries), len(runs)-1, func(run, from, to int) {
		before := &entries[max(from, 1)-1] // whose window another run is writing
		size, last := 0, p[before.set].Text(before.number)
		eachBatch(from, to, func(from, to int) {
			p.fetchTexts(entries[from:to])
			for i := from; i < to; i++ {
				text := p.text(entries[i])
				if entries[i].window = 0; i == 0 || text != last {
					entries[i].window = uint64(abi.StringBytes(len(text)))
				}
				size, last = size+int(entries[i].window), text
			}
		})
		runs[run+1] = size
	})
	for run := range len(runs) - 1 {
		runs[run+1] += runs[run]
	}
	return runs
}

// place writes the objects of measured entries, and gives each its cell.
func (p pool) place(entries []entry, runs []int) []byte {
	for _, s := range p {
		s.cells = large[uint32](s.Len(), s.Len())
	}
	objects := large[byte](runs[len(runs)-1], runs[len(runs)-1])
	eachRun(len(entries), len(runs)-1, func(run, from, to int) {
		end := runs[run]
		eachBatch(from, to, func(from, to int) {
			p.fetchTexts(entries[from:to])
			for _, e := range entries[from:to] {
				fetch(p.cell(e))
			}
			for _, e := range entries[from:to] {
				text := p.text(e)
				if e.window > 0 {
					end = len(AppendString(objects[:end], text))
				}
				*p.cell(e) = uint32((end - abi.StringBytes(len(text))) / abi.ObjectAlign)
			}
		})
	})
	return objects
}

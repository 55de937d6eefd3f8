package layout

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Strings numbers the distinct strings of one column in order of appearance.
type Strings struct {
	numbers map[string]uint32
	texts   []string
	// cells is set by NewDictionary, which releases the other two.
	cells []uint32
}

// Intern returns the number of a string, which it copies on first sight.
func (s *Strings) Intern(text string) uint32 {
	if number, ok := s.numbers[text]; ok {
		return number
	}
	if s.numbers == nil {
		s.numbers = map[string]uint32{}
	}
	own := strings.Clone(text)
	s.numbers[own] = uint32(len(s.texts))
	s.texts = append(s.texts, own)
	return uint32(len(s.texts) - 1)
}

// Text returns a string of a set that is in no dictionary.
func (s *Strings) Text(number uint32) string { return s.texts[number] }

// Cell returns where NewDictionary put a string: its offset, divided by abi.ObjectAlign.
func (s *Strings) Cell(number uint32) uint32 { return s.cells[number] }

// Dictionary holds string objects, each distinct and in byte order. It never changes.
type Dictionary []byte

// MaxDictionary is the most bytes that 32-bit cells can address.
const MaxDictionary int64 = abi.ObjectAlign << 32

// entry is one string of one set.
type entry struct {
	// prefix is the first eight bytes, big-endian, which settle most comparisons without a visit to the text.
	prefix uint64
	text   string
	cell   *uint32
}

func compareEntries(a, b entry) int {
	if a.prefix != b.prefix {
		return cmp.Compare(a.prefix, b.prefix)
	}
	return strings.Compare(a.text, b.text)
}

// NewDictionary merges sets of strings and gives each string its cell. It fails past MaxDictionary.
func NewDictionary(sets []*Strings) (_ Dictionary, ok bool) {
	count := 0
	for _, s := range sets {
		count += len(s.texts)
	}
	entries := make([]entry, 0, count)
	for _, s := range sets {
		s.cells = make([]uint32, len(s.texts))
		for i, text := range s.texts {
			var prefix [8]byte
			copy(prefix[:], text)
			entries = append(entries, entry{binary.BigEndian.Uint64(prefix[:]), text, &s.cells[i]})
		}
		s.numbers, s.texts = nil, nil
	}
	entries = sortEntries(entries)

	size, distinct := 0, entries[:0]
	for _, e := range entries {
		if last := len(distinct) - 1; last >= 0 && compareEntries(distinct[last], e) == 0 {
			*e.cell = *distinct[last].cell
			continue
		}
		*e.cell = uint32(size / abi.ObjectAlign)
		size += abi.StringBytes(len(e.text))
		distinct = append(distinct, e)
	}
	if int64(size) > MaxDictionary {
		return nil, false
	}
	dictionary := make(Dictionary, size)
	eachRun(len(distinct), shares(len(distinct)), func(_, from, to int) {
		for _, e := range distinct[from:to] {
			AppendString(dictionary[:int(*e.cell)*abi.ObjectAlign], e.text)
		}
	})
	return dictionary, true
}

// sortEntries sorts runs in parallel, then merges neighbours until one is left.
func sortEntries(entries []entry) []entry {
	n, runs := len(entries), shares(len(entries))
	eachRun(n, runs, func(_, from, to int) { slices.SortFunc(entries[from:to], compareEntries) })
	if runs == 1 {
		return entries
	}
	merged := make([]entry, n)
	bound := func(run int) int { return min(run, runs) * n / runs }
	for width := 1; width < runs; width *= 2 {
		each((runs+2*width-1)/(2*width), func(i int) {
			from, middle, to := bound(2*i*width), bound((2*i+1)*width), bound((2*i+2)*width)
			merge(merged[from:to], entries[from:middle], entries[middle:to])
		})
		entries, merged = merged, entries
	}
	return entries
}

func merge(out, a, b []entry) {
	for i := range out {
		if len(b) == 0 || len(a) > 0 && compareEntries(a[0], b[0]) <= 0 {
			out[i], a = a[0], a[1:]
		} else {
			out[i], b = b[0], b[1:]
		}
	}
}

// Text returns the string of a cell, without a copy.
func (d Dictionary) Text(cell uint32) string {
	text := StringAt(d[int(cell)*abi.ObjectAlign:])
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func (d Dictionary) hash(cell uint32) uint32 {
	return binary.LittleEndian.Uint32(d[int(cell)*abi.ObjectAlign+4:])
}

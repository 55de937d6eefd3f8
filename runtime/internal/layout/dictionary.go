package layout

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Dictionary holds string objects, each distinct and in byte order. It never changes.
type Dictionary []byte

// MaxDictionary is the most bytes that 32-bit cells can address.
const MaxDictionary int64 = abi.ObjectAlign << 32

// entry is one string of one set.
type entry struct {
	// prefix is the first eight bytes, big-endian, which settle most comparisons without a visit to the text.
	prefix      uint64
	set, number uint32
}

// A pool is the sets that entries refer to.
type pool []*Strings

func (p pool) text(e entry) string  { return p[e.set].Text(e.number) }
func (p pool) cell(e entry) *uint32 { return &p[e.set].cells[e.number] }

func (p pool) compare(a, b entry) int {
	if a.prefix != b.prefix {
		return cmp.Compare(a.prefix, b.prefix)
	}
	return strings.Compare(p.text(a), p.text(b))
}

func (p pool) entries() []entry {
	count := 0
	for _, s := range p {
		s.Seal()
		count += len(s.starts)
	}
	entries := large[entry](0, count)
	for set, s := range p {
		s.cells = make([]uint32, len(s.starts))
		for number := range uint32(len(s.starts)) {
			var prefix [8]byte
			copy(prefix[:], s.Text(number))
			entries = append(entries, entry{binary.BigEndian.Uint64(prefix[:]), uint32(set), number})
		}
	}
	return entries
}

// NewDictionary merges sets of strings and gives each string its cell. It fails past MaxDictionary.
func NewDictionary(sets []*Strings) (_ Dictionary, ok bool) {
	p := pool(sets)
	entries := p.sort(p.entries())
	size, distinct := 0, entries[:0]
	for _, e := range entries {
		if last := len(distinct) - 1; last >= 0 && p.compare(distinct[last], e) == 0 {
			*p.cell(e) = *p.cell(distinct[last])
			continue
		}
		*p.cell(e) = uint32(size / abi.ObjectAlign)
		size += abi.StringBytes(len(p.text(e)))
		distinct = append(distinct, e)
	}
	if int64(size) > MaxDictionary {
		return nil, false
	}
	dictionary := Dictionary(large[byte](size, size))
	eachRun(len(distinct), shares(len(distinct)), func(_, from, to int) {
		for _, e := range distinct[from:to] {
			AppendString(dictionary[:int(*p.cell(e))*abi.ObjectAlign], p.text(e))
		}
	})
	Release(entries)
	for _, s := range sets {
		Release(s.records)
		Release(s.starts)
		s.records, s.starts = nil, nil
	}
	return dictionary, true
}

// sort sorts runs in parallel, then merges neighbours until one is left.
func (p pool) sort(entries []entry) []entry {
	n, runs := len(entries), shares(len(entries))
	eachRun(n, runs, func(_, from, to int) { slices.SortFunc(entries[from:to], p.compare) })
	if runs == 1 {
		return entries
	}
	merged := large[entry](n, n)
	bound := func(run int) int { return min(run, runs) * n / runs }
	for width := 1; width < runs; width *= 2 {
		each((runs+2*width-1)/(2*width), func(i int) {
			from, middle, to := bound(2*i*width), bound((2*i+1)*width), bound((2*i+2)*width)
			p.merge(merged[from:to], entries[from:middle], entries[middle:to])
		})
		entries, merged = merged, entries
	}
	Release(merged)
	return entries
}

func (p pool) merge(out, a, b []entry) {
	for i := range out {
		if len(b) == 0 || len(a) > 0 && p.compare(a[0], b[0]) <= 0 {
			out[i], a = a[0], a[1:]
		} else {
			out[i], b = b[0], b[1:]
		}
	}
}

// Text returns the string of a cell, without a copy.
func (d Dictionary) Text(cell uint32) string {
	return view(StringAt(d[int(cell)*abi.ObjectAlign:]))
}

func (d Dictionary) hash(cell uint32) uint32 {
	return binary.LittleEndian.Uint32(d[int(cell)*abi.ObjectAlign+4:])
}

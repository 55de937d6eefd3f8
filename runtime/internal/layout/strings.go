package layout

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"sync"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Strings numbers the distinct strings of some columns as they come. It holds no pointer to any of them, which
// spares the collector and halves the memory of a map.
type Strings struct {
	// mu is for internAll.
	mu sync.RWMutex
	// records has each string after its number and its length, and starts says where.
	records []byte
	starts  []uint64
	// slots is a hash table. One in use has the upper bits of a hash, and below them a record's start plus one.
	slots []uint64
	// stored, unless nil, has the only strings that go into the dictionary.
	stored Bits
	// cells is set when the strings go into a dictionary.
	cells []uint32
	// of is set in a set that is a view of a dictionary, and has nothing else. Its numbers are cells.
	of *Dictionary
}

// StringsOf returns a dictionary as a set, to which nothing can be added.
func StringsOf(d *Dictionary) *Strings { return &Strings{of: d} }

const (
	recordHeader = 8
	startMask    = 1<<40 - 1
)

var seed = maphash.MakeSeed()

// Intern returns the number of a string, which it copies on first sight.
func (s *Strings) Intern(text string) uint32 { return s.intern(maphash.String(seed, text), text) }

func (s *Strings) intern(hash uint64, text string) uint32 {
	if 3*len(s.starts) >= 2*len(s.slots) {
		s.rehash()
	}
	slot := s.probe(hash, text)
	if *slot != 0 {
		return s.numberAt(*slot&startMask - 1)
	}
	number, start := uint32(len(s.starts)), uint64(len(s.records))
	s.records = binary.LittleEndian.AppendUint32(grow(s.records, recordHeader+len(text)), number)
	s.records = append(binary.LittleEndian.AppendUint32(s.records, uint32(len(text))), text...)
	s.starts = append(grow(s.starts, 1), start)
	*slot = hash&^startMask | (start + 1)
	return number
}

// Len returns the number of strings.
func (s *Strings) Len() int { return len(s.starts) }

// Has reports whether a string is in a set that is in no dictionary.
func (s *Strings) Has(text string) bool {
	return len(s.slots) > 0 && *s.probe(maphash.String(seed, text), text) != 0
}

// probe returns the slot of a string, or the empty one where it belongs.
func (s *Strings) probe(hash uint64, text string) *uint64 {
	for at := hash; ; at++ {
		slot := s.slot(at)
		if *slot == 0 || (*slot^hash)&^startMask == 0 && s.textAt(*slot&startMask-1) == text {
			return slot
		}
	}
}

func (s *Strings) rehash() {
	size := max(8, 1<<bits.Len(uint(2*len(s.starts))))
	Release(s.slots)
	s.slots = large[uint64](size, size)
	var hashes [batch]uint64
	eachBatch(0, len(s.starts), func(from, to int) {
		for i, start := range s.starts[from:to] {
			hashes[i] = maphash.String(seed, s.textAt(start))
			fetch(s.slot(hashes[i]))
		}
		for i, start := range s.starts[from:to] {
			at := hashes[i]
			for *s.slot(at) != 0 {
				at++
			}
			*s.slot(at) = hashes[i]&^startMask | (start + 1)
		}
	})
}

func (s *Strings) slot(hash uint64) *uint64 { return &s.slots[hash&uint64(len(s.slots)-1)] }

// fetchAt fetches both ends of a record whose text has some length, which is all of it unless it is long.
func (s *Strings) fetchAt(start uint64, length int) {
	record := s.records[start:]
	fetch(&record[0])
	fetch(&record[min(recordHeader+length, len(record))-1])
}

func (s *Strings) numberAt(start uint64) uint32 { return binary.LittleEndian.Uint32(s.records[start:]) }

func (s *Strings) textAt(start uint64) string {
	return View(s.records[start+recordHeader:][:binary.LittleEndian.Uint32(s.records[start+4:])])
}

// Text returns a view of a string, valid until the set changes or releases its texts.
func (s *Strings) Text(number uint32) string {
	if s.of != nil {
		return s.of.Text(number)
	}
	return s.textAt(s.starts[number])
}

// Cell returns where a string went in the dictionary, or abi.NoNode if StoreOnly kept it out.
func (s *Strings) Cell(number uint64) uint64 {
	switch {
	case s.of != nil:
		return number
	case s.stored != nil && !s.stored.Has(uint(number)):
		return abi.NoNode
	}
	return uint64(s.cells[number])
}

// ReleaseTexts leaves only Cell working.
func (s *Strings) ReleaseTexts() {
	releaseAside(s.records)
	releaseAside(s.starts)
	s.records, s.starts = nil, nil
}

// Join adds all strings of other sets, even those that it has, and returns the number that each set's first gets. Nothing
// can be interned afterwards.
func (s *Strings) Join(others []*Strings) (firsts []int) {
	firsts, offsets := []int{s.Len()}, []int{len(s.records)}
	for i, other := range others {
		firsts, offsets = append(firsts, firsts[i]+other.Len()), append(offsets, offsets[i]+len(other.records))
	}
	count, size := firsts[len(others)], offsets[len(others)]
	s.starts, s.records = grow(s.starts, count-s.Len())[:count], grow(s.records, size-len(s.records))[:size]
	crash.Each(len(others), func(i int) {
		copy(s.records[offsets[i]:], others[i].records)
		for number, start := range others[i].starts {
			s.starts[firsts[i]+number] = uint64(offsets[i]) + start
		}
	})
	return firsts
}

// StoreOnly keeps from the dictionary the strings that are in none of some cells. Text goes on working for all.
func (s *Strings) StoreOnly(runs []Cells) {
	s.stored = NewBits(s.Len())
	for _, run := range runs {
		for _, word := range run.Words {
			s.stored.Add(uint32(word))
		}
	}
}

// seal releases what only Intern needs.
func (s *Strings) seal() {
	Release(s.slots)
	s.slots = nil
}

// Release empties the set.
func (s *Strings) Release() {
	Release(s.records)
	Release(s.starts)
	Release(s.slots)
	Release(s.cells)
	*s = Strings{of: s.of}
}

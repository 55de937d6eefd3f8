package layout

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"unsafe"
)

// Strings numbers the distinct strings of one column in order of appearance. It holds no pointer to any of them,
// which spares the collector and halves the memory of a map.
type Strings struct {
	// records has each string after its number and its length, and starts says where.
	records []byte
	starts  []uint64
	// slots is a hash table. One in use has the upper bits of a hash, and below them a record's start plus one.
	slots []uint64
	// cells is set by NewDictionary, which releases the others.
	cells []uint32
}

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
		return binary.LittleEndian.Uint32(s.records[*slot&startMask-1:])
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

// Has reports whether a string is in a set that is not sealed.
func (s *Strings) Has(text string) bool {
	return len(s.slots) > 0 && *s.probe(maphash.String(seed, text), text) != 0
}

// probe returns the slot of a string, or the empty one where it belongs.
func (s *Strings) probe(hash uint64, text string) *uint64 {
	for at, mask := hash, uint64(len(s.slots)-1); ; at++ {
		slot := &s.slots[at&mask]
		if *slot == 0 || (*slot^hash)&^startMask == 0 && s.textAt(*slot&startMask-1) == text {
			return slot
		}
	}
}

func (s *Strings) rehash() {
	size := max(8, 1<<bits.Len(uint(2*len(s.starts))))
	Release(s.slots)
	s.slots = large[uint64](size, size)
	for _, start := range s.starts {
		text := s.textAt(start)
		hash := maphash.String(seed, text)
		*s.probe(hash, text) = hash&^startMask | (start + 1)
	}
}

func (s *Strings) textAt(start uint64) string {
	return view(s.records[start+recordHeader:][:binary.LittleEndian.Uint32(s.records[start+4:])])
}

func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// Text returns a string of a set that is in no dictionary. It is a view, valid until the set changes.
func (s *Strings) Text(number uint32) string { return s.textAt(s.starts[number]) }

// Cell returns where NewDictionary put a string: its offset, divided by abi.ObjectAlign.
func (s *Strings) Cell(number uint32) uint32 { return s.cells[number] }

// Seal releases what only Intern needs.
func (s *Strings) Seal() {
	Release(s.slots)
	s.slots = nil
}

// Release empties the set.
func (s *Strings) Release() {
	Release(s.records)
	Release(s.starts)
	Release(s.slots)
	Release(s.cells)
	*s = Strings{}
}

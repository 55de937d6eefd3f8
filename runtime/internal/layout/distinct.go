package layout

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
)

// A Sample estimates how many strings are distinct. It takes those with certain hashes, so their order cannot mislead it.
type Sample []uint64

// oneIn is the share of distinct strings that a Sample takes.
const oneIn = 256

// Add shows the sample a string.
func (s *Sample) Add(text string) {
	if hash := maphash.String(seed, text); hash%oneIn == 0 {
		*s = append(*s, hash)
	}
}

// Distinct returns the estimate for all strings that some samples were shown.
func Distinct(samples []Sample) int {
	hashes := slices.Concat(samples...)
	slices.Sort(hashes)
	return oneIn * len(slices.Compact(hashes))
}

// Reserve gives an empty set so many strings, with so many bytes in all, each of which must then be Put. That spares the hash
// table where few repeat, and the dictionary merges those that do.
func (s *Strings) Reserve(count, bytes int) {
	size := count*recordHeader + bytes
	s.starts, s.records = large[uint64](0, count)[:count], large[byte](0, size)[:size]
}

// Put stores a reserved string, after so many of the bytes. Calls may come side by side.
func (s *Strings) Put(number, bytesBefore int, text string) {
	start := number*recordHeader + bytesBefore
	s.starts[number] = uint64(start)
	binary.LittleEndian.PutUint32(s.records[start:], uint32(number))
	binary.LittleEndian.PutUint32(s.records[start+4:], uint32(len(text)))
	copy(s.records[start+recordHeader:], text)
}

package abi

// A value is a tag (a Kind from Null to Blob) and a 64-bit payload. Where the static type settles the tag, only
// the payload is kept. The payloads:
//
//	Null       0
//	Bool       0 or 1
//	Int64      two's complement
//	Double     IEEE 754 bits
//	Date       days from 1970-01-01
//	Timestamp  microseconds from 1970-01-01T00:00Z
//	Node, Rel  the number
//	String     the address of a string object
//	Interval   the address of a sequence of three Int64: months, days, microseconds. A fourth, if there is one, adds
//	           from 1 to 999 nanoseconds.
//	List       the address of a sequence
//	Map        the address of a sequence key, value, key, value, with the keys in byte order
//	Path       the address of a sequence node, relationship, node
//
// The payload of a composite kind is the address of a sequence of Int64, its words. Apart from a Decimal's, words
// compare in turn as their values do.
//
//	LocalTime      nanoseconds from midnight
//	Time           nanoseconds from midnight less the offset, so perhaps outside the day; the offset from UTC in seconds
//	LocalDateTime  seconds from 1970-01-01T00:00; nanoseconds of the second
//	DateTime       those two of the instant in UTC; the offset; the number of a named zone, or 0
//	Decimal        the upper and the lower half of its digits in two's complement; how many of them are decimals
//	Blob           BlobBytes bytes a word, first byte highest and padded with zeros, above three bits that count them
//
// A string object is a uint32 length in bytes, the uint32 HashBytes of its bytes, and the bytes, which are valid
// UTF-8, padded with zeros to ObjectAlign.
//
// A sequence is a uint32 length, a uint32 capacity, capacity payloads, and capacity tag bytes. It describes
// itself, so a list changes its static type without a copy.
const (
	ObjectAlign  = 8
	ObjectHeader = 8
	// MaxDepth bounds how deeply sequences may nest inside a value.
	MaxDepth = 32
)

// BlobBytes is the number of bytes in each word of a Blob but the last.
const BlobBytes = 7

// In a result, a Node or Rel payload is instead the address of a sequence: three Int64 items, then the table's
// columns in order.
const (
	ElementTable  = iota // the index of its table
	ElementNumber        // its number
	ElementTarget        // for a relationship, the number of the node that it enters
	ElementColumns
)

// StringBytes returns the size of a string object.
func StringBytes(length int) int { return ObjectHeader + Align(length) }

// SequenceBytes returns the size of a sequence.
func SequenceBytes(capacity int) int { return ObjectHeader + 8*capacity + Align(capacity) }

// Align rounds a size up to ObjectAlign.
func Align(bytes int) int { return AlignTo(bytes, ObjectAlign) }

// AlignTo rounds a size up to a multiple of a power of two.
func AlignTo(bytes, align int) int { return (bytes + align - 1) &^ (align - 1) }

// HashMultiplier is 2^64 divided by the golden ratio.
const HashMultiplier = 0x9E3779B97F4A7C15

// Mix folds one word into a hash state. The state's upper half is the hash.
func Mix(state, word uint64) uint64 {
	state = (state ^ word) * HashMultiplier
	return (state ^ state>>32) * HashMultiplier
}

// HashWord hashes a payload.
func HashWord(word uint64) uint32 { return uint32(Mix(0, word) >> 32) }

// HashBytes hashes a string as a kernel does: from its length, by little-endian words padded with zeros.
func HashBytes[S string | []byte](text S) uint32 {
	state := uint64(len(text))
	for at := 0; at < len(text); at += 8 {
		var word uint64
		for i := at; i < min(at+8, len(text)); i++ {
			word |= uint64(text[i]) << (8 * (i - at))
		}
		state = Mix(state, word)
	}
	return uint32(state >> 32)
}

package layout

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// AppendString appends a string object.
func AppendString(b []byte, text string) []byte {
	var padding [abi.ObjectAlign]byte
	b = binary.LittleEndian.AppendUint32(b, uint32(len(text)))
	b = binary.LittleEndian.AppendUint32(b, abi.HashBytes(text))
	return append(append(b, text...), padding[:abi.Align(len(text))-len(text)]...)
}

// StringAt returns the bytes of the string object that starts memory.
func StringAt(memory []byte) []byte {
	return memory[abi.ObjectHeader:][:binary.LittleEndian.Uint32(memory)]
}

// The marks that tell the addresses among the words of a column's sequences, for the kernel that moves them.
const (
	markSequence = 1
	markString   = 2
)

// Relocate completes a run of sequences that will lie at base. Before, they refer to each other by offset and
// to strings by their number in a set, which must by now be in the dictionary at the given address. It sets the
// mark of each word that is an address.
func Relocate(sequences, marks []byte, base uint64, strings *Strings, dictionary uint64) {
	for len(sequences) > 0 {
		length := int(binary.LittleEndian.Uint32(sequences))
		items := sequences[abi.ObjectHeader:]
		for i, tag := range items[8*length:][:length] {
			payload := binary.LittleEndian.Uint64(items[8*i:])
			if kind := abi.Kind(tag); kind == abi.String {
				payload, marks[1+i] = dictionary+strings.Cell(payload)*abi.ObjectAlign, markString
			} else if kind.IsSequence() {
				payload, marks[1+i] = payload+base, markSequence
			}
			binary.LittleEndian.PutUint64(items[8*i:], payload)
		}
		sequences, marks = sequences[abi.SequenceBytes(length):], marks[abi.SequenceBytes(length)/8:]
	}
}

// Objects is a run of strings and sequences that is being written.
type Objects struct {
	Bytes []byte
	// Base is the address that Bytes will have.
	Base uint64
}

// Sequence is a sequence among some Objects. It is kept as an offset, because adding its items may move their memory.
type Sequence struct{ At, Len int }

// AddString returns the address of a new string.
func (o *Objects) AddString(text string) uint64 {
	at := len(o.Bytes)
	o.Bytes = AppendString(o.Bytes, text)
	return o.Base + uint64(at)
}

// AddSequence returns a new sequence, whose tags are all Null and whose payloads are undefined.
func (o *Objects) AddSequence(length int) Sequence {
	at := len(o.Bytes)
	o.Bytes = slices.Grow(o.Bytes, abi.SequenceBytes(length))[:at+abi.SequenceBytes(length)]
	clear(o.Bytes[at+abi.ObjectHeader+8*length:])
	binary.LittleEndian.PutUint32(o.Bytes[at:], uint32(length))
	binary.LittleEndian.PutUint32(o.Bytes[at+4:], uint32(length))
	return Sequence{at, length}
}

// Addr returns the address of a sequence.
func (o *Objects) Addr(s Sequence) uint64 { return o.Base + uint64(s.At) }

// At returns the sequence at an address, which must be as long as its capacity.
func (o *Objects) At(addr uint64) Sequence {
	at := int(addr - o.Base)
	return Sequence{at, int(binary.LittleEndian.Uint32(o.Bytes[at:]))}
}

// Items returns the payloads and the tags of a sequence. They are valid until another object is added.
func (o *Objects) Items(s Sequence) (payloads []uint64, tags []byte) {
	items := o.Bytes[s.At+abi.ObjectHeader:]
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(items))), s.Len), items[8*s.Len:][:s.Len]
}

// Set writes one item of a sequence.
func (o *Objects) Set(s Sequence, i int, payload uint64, tag abi.Kind) {
	items := o.Bytes[s.At+abi.ObjectHeader:]
	binary.LittleEndian.PutUint64(items[8*i:], payload)
	items[8*s.Len+i] = byte(tag)
}

// Keep shortens a sequence to the items at some positions, which ascend.
func (o *Objects) Keep(s Sequence, positions []uint64) {
	payloads, tags := o.Items(s)
	for to, from := range positions {
		payloads[to], tags[to] = payloads[from], tags[from]
	}
	binary.LittleEndian.PutUint32(o.Bytes[s.At:], uint32(len(positions)))
}

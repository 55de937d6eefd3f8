package layout

import (
	"math/bits"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Keys is the key index of a node table.
type Keys struct {
	// Kind is the wide kind of the keys.
	Kind abi.Kind
	// Words has each row's key: its payload or, for a string, its dictionary cell.
	Words []uint64
	// Slots is abi.KeySlots.
	Slots []uint32

	first      uint32
	dictionary Dictionary
	// finder serves every endpoint column, unless the keys are strings. It is made on first use.
	finder *Finder
}

// NewKeys indexes the keys of nodes numbered from first. It returns the first row that repeats a key, or -1.
func NewKeys(kind abi.Kind, words []uint64, first int, dictionary Dictionary) (_ *Keys, duplicate int) {
	k := &Keys{Kind: kind, Words: words, first: uint32(first), dictionary: dictionary}
	k.Slots = slices.Repeat([]uint32{abi.NoNode}, 1<<bits.Len(uint(max(2*len(words), 1)-1)))
	for row, word := range words {
		slot := k.probe(word)
		if *slot != abi.NoNode {
			return nil, row
		}
		*slot = uint32(first + row)
	}
	return k, -1
}

// Release ends the use of the index, its words and its finder.
func (k *Keys) Release() {
	Release(k.Words)
	Release(k.Slots)
	if k.finder != nil {
		Release(k.finder.slots)
		Release(k.finder.nodes)
	}
}

// CountUp reports whether there are keys, and they are integers that each follow the one before.
func (k *Keys) CountUp() bool {
	for row, word := range k.Words {
		if word != k.Words[0]+uint64(row) {
			return false
		}
	}
	return k.Kind == abi.Int64 && len(k.Words) > 0
}

// probe returns the slot that holds a key's node, or the empty one where it belongs.
func (k *Keys) probe(word uint64) *uint32 {
	at := abi.HashWord(word)
	if k.Kind == abi.String {
		at = k.dictionary.hash(uint32(word))
	}
	for mask := uint32(len(k.Slots) - 1); ; at++ {
		if slot := &k.Slots[at&mask]; *slot == abi.NoNode || k.Words[*slot-k.first] == word {
			return slot
		}
	}
}

func (k *Keys) findText(text string) uint32 {
	for at, mask := abi.HashBytes(text), uint32(len(k.Slots)-1); ; at++ {
		if node := k.Slots[at&mask]; node == abi.NoNode || k.dictionary.Text(uint32(k.Words[node-k.first])) == text {
			return node
		}
	}
}

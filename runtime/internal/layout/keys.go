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

// findTexts gives the nodes of at most a batch of strings, from the one numbered first. It follows all their
// chains of loads a step at a time, so that the misses overlap, before it compares any text.
func (k *Keys) findTexts(strings *Strings, first int, nodes []uint32) {
	var hashes, cells [batch]uint32
	for i := range nodes {
		hashes[i] = abi.HashBytes(strings.Text(uint32(first + i)))
	}
	for i := range nodes {
		nodes[i] = k.Slots[hashes[i]&uint32(len(k.Slots)-1)]
	}
	for i, node := range nodes {
		if node != abi.NoNode {
			cells[i] = uint32(k.Words[node-k.first])
		}
	}
	for i, node := range nodes {
		if node != abi.NoNode {
			cells[i] = k.dictionary.hash(cells[i])
		}
	}
	for i, node := range nodes {
		if node == abi.NoNode {
			continue
		}
		if cells[i] != hashes[i] {
			hashes[i]++
		}
		nodes[i] = k.findText(strings.Text(uint32(first+i)), hashes[i])
	}
}

// findText probes from a slot on.
func (k *Keys) findText(text string, at uint32) uint32 {
	for mask := uint32(len(k.Slots) - 1); ; at++ {
		if node := k.Slots[at&mask]; node == abi.NoNode || k.dictionary.Text(uint32(k.Words[node-k.first])) == text {
			return node
		}
	}
}

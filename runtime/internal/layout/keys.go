package layout

import (
	"math"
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

// Finder turns the words of an endpoint column into node numbers. Keys often fill a range, and then it needs
// one memory access or none where the hash table needs two.
type Finder struct {
	// keys is set if words must be hashed. Otherwise only the span words from low can have a node.
	keys      *Keys
	low, span uint64
	// nodes has the node of each of those words. If it is nil, they are numbered consecutively from first.
	nodes []uint32
	first uint32
}

// RowFinder returns the finder of a table without a key.
func RowFinder(first, count int) *Finder { return &Finder{span: uint64(count), first: uint32(first)} }

// Finder returns a finder for an endpoint column, whose words stand for the given strings if the keys are strings.
func (k *Keys) Finder(strings *Strings) *Finder {
	if k.Kind == abi.String {
		f := &Finder{span: uint64(len(strings.texts)), nodes: make([]uint32, len(strings.texts))}
		eachRun(len(f.nodes), shares(len(f.nodes)), func(_, from, to int) {
			for i := from; i < to; i++ {
				f.nodes[i] = k.findText(strings.texts[i])
			}
		})
		return f
	}
	if k.finder == nil {
		k.finder = k.wordFinder()
	}
	return k.finder
}

func (k *Keys) wordFinder() *Finder {
	low, high, consecutive := int64(math.MaxInt64), int64(math.MinInt64), true
	for row, word := range k.Words {
		low, high = min(low, int64(word)), max(high, int64(word))
		consecutive = consecutive && word == k.Words[0]+uint64(row)
	}
	count := uint64(len(k.Words))
	switch {
	case count == 0:
		return &Finder{}
	case consecutive:
		return &Finder{low: k.Words[0], span: count, first: k.first}
	case uint64(high-low) >= 8*count:
		return &Finder{keys: k}
	}
	f := &Finder{low: uint64(low), span: uint64(high-low) + 1}
	f.nodes = slices.Repeat([]uint32{abi.NoNode}, int(f.span))
	for row, word := range k.Words {
		f.nodes[word-f.low] = k.first + uint32(row)
	}
	return f
}

// Find returns the node of a word, or abi.NoNode.
func (f *Finder) Find(word uint64) uint32 {
	switch offset := word - f.low; {
	case f.keys != nil:
		return *f.keys.probe(word)
	case offset >= f.span:
		return abi.NoNode
	case f.nodes != nil:
		return f.nodes[offset]
	default:
		return f.first + uint32(offset)
	}
}

// Resolve replaces each word of sources with the edge of its row, and counts the edges. A row with a null or
// unknown endpoint becomes Dropped if skip is set. If not, the first such row is returned unchanged; else -1.
func Resolve(sources, targets Cells, from, to *Finder, skip bool) (kept, dangling int) {
	type outcome struct{ kept, dangling int }
	outcomes := make([]outcome, shares(len(sources.Words)))
	eachRun(len(sources.Words), len(outcomes), func(run, start, end int) {
		o := outcome{end - start, -1}
		for row := start; row < end && o.dangling < 0; row++ {
			source, target := from.Find(sources.Words[row]), to.Find(targets.Words[row])
			switch {
			case source != abi.NoNode && target != abi.NoNode && !sources.IsNull(row) && !targets.IsNull(row):
				sources.Words[row] = join(source, target)
			case skip:
				sources.Words[row] = Dropped
				o.kept--
			default:
				o.dangling = row
			}
		}
		outcomes[run] = o
	})
	for _, o := range outcomes {
		if o.dangling >= 0 {
			return 0, o.dangling
		}
		kept += o.kept
	}
	return kept, -1
}

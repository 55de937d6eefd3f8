package layout

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Finder turns the words of an endpoint column into node numbers. Its cost is cache misses, so it looks at one
// place for a word, and at none where the keys count up from the first.
type Finder struct {
	// slots is a hash table with the keys inside. If it is nil, only the span words from low can have a node.
	slots     []slot
	low, span uint64
	// nodes has the node of each of those words. If it is nil, they are numbered consecutively from first.
	nodes []uint32
	first uint32
}

type slot struct {
	word uint64
	node uint32
}

// RowFinder returns the finder of a table without a key.
func RowFinder(first, count int) *Finder { return &Finder{span: uint64(count), first: uint32(first)} }

// Finder returns a finder for an endpoint column, whose words stand for the given strings if the keys are strings.
func (k *Keys) Finder(strings *Strings) *Finder {
	if k.Kind == abi.String {
		f := &Finder{span: uint64(len(strings.starts)), nodes: make([]uint32, len(strings.starts))}
		eachRun(len(f.nodes), shares(len(f.nodes)), func(_, from, to int) {
			for ; from < to; from += batch {
				k.findTexts(strings, from, f.nodes[from:min(from+batch, to)])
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
	case uint64(high-low) >= 8*count: // where an array over the range would outgrow the hash table
		return k.hashFinder()
	}
	f := &Finder{low: uint64(low), span: uint64(high-low) + 1}
	f.nodes = slices.Repeat([]uint32{abi.NoNode}, int(f.span))
	for row, word := range k.Words {
		f.nodes[word-f.low] = k.first + uint32(row)
	}
	return f
}

func (k *Keys) hashFinder() *Finder {
	slots, last := large[slot](len(k.Slots), len(k.Slots)), uint32(len(k.Words)-1)
	eachRun(len(slots), shares(len(slots)), func(_, from, to int) {
		for i := from; i < to; i++ {
			// An empty slot gets some word too, which does no harm and saves a branch.
			slots[i] = slot{k.Words[min(k.Slots[i]-k.first, last)], k.Slots[i]}
		}
	})
	return &Finder{slots: slots}
}

// Find returns the node of a word, or abi.NoNode.
func (f *Finder) Find(word uint64) uint32 {
	var node [1]uint32
	f.findBatch([]uint64{word}, node[:])
	return node[0]
}

// batch is the most words that findBatch takes.
const batch = 256

func (f *Finder) findBatch(words []uint64, nodes []uint32) {
	if f.slots != nil {
		f.hashBatch(words, nodes)
		return
	}
	for i, word := range words {
		switch offset := word - f.low; {
		case offset >= f.span:
			nodes[i] = abi.NoNode
		case f.nodes != nil:
			nodes[i] = f.nodes[offset]
		default:
			nodes[i] = f.first + uint32(offset)
		}
	}
}

// hashBatch fetches every first slot before it tests any, so that the misses overlap.
func (f *Finder) hashBatch(words []uint64, nodes []uint32) {
	var starts [batch]uint32
	mask := uint32(len(f.slots) - 1)
	for i, word := range words {
		starts[i] = abi.HashWord(word) & mask
	}
	for i := range words {
		nodes[i] = f.slots[starts[i]].node
	}
	for i, word := range words {
		for at := starts[i]; f.slots[at].word != word && nodes[i] != abi.NoNode; {
			at = (at + 1) & mask
			nodes[i] = f.slots[at].node
		}
	}
}

// Resolve replaces each word of sources with the edge of its row, and counts the edges. A row with a null or
// unknown endpoint becomes Dropped if skip is set. If not, the first such row is returned unchanged; else -1.
func Resolve(sources, targets Cells, from, to *Finder, skip bool) (kept, dangling int) {
	resolveRun := func(start, end int) (kept, dangling int) {
		var leaves, enters [batch]uint32
		for ; start < end; start += batch {
			words := sources.Words[start:min(start+batch, end)]
			from.findBatch(words, leaves[:])
			to.findBatch(targets.Words[start:][:len(words)], enters[:])
			for i := range words {
				switch row := start + i; {
				case max(leaves[i], enters[i]) != abi.NoNode && !sources.IsNull(row) && !targets.IsNull(row):
					words[i] = join(leaves[i], enters[i])
					kept++
				case skip:
					words[i] = Dropped
				default:
					return 0, row
				}
			}
		}
		return kept, -1
	}
	outcomes := make([]struct{ kept, dangling int }, shares(len(sources.Words)))
	eachRun(len(sources.Words), len(outcomes), func(run, start, end int) {
		outcomes[run].kept, outcomes[run].dangling = resolveRun(start, end)
	})
	for _, o := range outcomes {
		if o.dangling >= 0 {
			return 0, o.dangling
		}
		kept += o.kept
	}
	return kept, -1
}

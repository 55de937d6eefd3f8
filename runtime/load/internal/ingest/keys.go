package ingest

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// A keySet holds keys of one node table. The builder matches endpoints to nodes, so the loader needs keys only
// to learn which table an endpoint is in, or to make nodes out of endpoints. The zero keySet is empty.
type keySet struct {
	// dense is a bitmap of integers from 0, which may grow to two words for each key in it. An integer that was
	// beyond it when it came is in sparse.
	dense   []uint64
	inDense int
	sparse  map[int64]struct{}
	texts   layout.Strings
	// others is indexed by the text of each value.
	others map[string]runtime.Value
}

// freeWords is how far a bitmap may grow whatever it holds.
const freeWords = 1 << 12

func (s *keySet) add(key runtime.Value) {
	switch key.Kind() {
	case runtime.KindNull:
	case runtime.KindInt:
		s.addInt(key.Int())
	case runtime.KindString:
		s.texts.Intern(key.Text())
	default:
		if s.others == nil {
			s.others = map[string]runtime.Value{}
		}
		s.others[keyText(key)] = key
	}
}

// keyText is the same for keys that are equal.
func keyText(key runtime.Value) string {
	if key.Kind() == runtime.KindDecimal && strings.Contains(key.String(), ".") {
		return strings.TrimSuffix(strings.TrimRight(key.String(), "0"), ".")
	}
	return key.String()
}

func (s *keySet) addInt(n int64) {
	word, bit := uint64(n)/64, uint64(1)<<(n&63)
	if word >= uint64(len(s.dense)) {
		if word >= uint64(freeWords+2*(s.inDense+len(s.sparse))) {
			if s.sparse == nil {
				s.sparse = map[int64]struct{}{}
			}
			s.sparse[n] = struct{}{}
			return
		}
		s.dense = append(s.dense, make([]uint64, int(word)+1-len(s.dense))...)
	}
	if s.dense[word]&bit == 0 {
		s.dense[word] |= bit
		s.inDense++
	}
}

func (s *keySet) has(key runtime.Value) (found bool) {
	switch key.Kind() {
	case runtime.KindNull:
	case runtime.KindInt:
		n := key.Int()
		if word := uint64(n) / 64; word < uint64(len(s.dense)) && s.dense[word]>>(n&63)&1 != 0 {
			return true
		}
		_, found = s.sparse[n]
	case runtime.KindString:
		found = s.texts.Has(key.Text())
	default:
		_, found = s.others[keyText(key)]
	}
	return found
}

// drain gives the keys in order, so that a graph does not depend on the order of its relationships. Strings are
// views of the set, which is used up.
func (s *keySet) drain(use func(runtime.Value)) {
	ints := slices.AppendSeq(make([]int64, 0, s.inDense+len(s.sparse)), maps.Keys(s.sparse))
	for i, word := range s.dense {
		for ; word != 0; word &= word - 1 {
			ints = append(ints, int64(64*i+bits.TrailingZeros64(word)))
		}
	}
	slices.Sort(ints)
	for _, n := range slices.Compact(ints) {
		use(runtime.IntValue(n))
	}
	texts := make([]string, s.texts.Len())
	for i := range texts {
		texts[i] = s.texts.Text(uint32(i))
	}
	slices.Sort(texts)
	for _, text := range texts {
		use(runtime.StringValue(text))
	}
	for _, text := range slices.Sorted(maps.Keys(s.others)) {
		use(s.others[text])
	}
	s.texts.Release()
}

// union returns the keys of both sets, and uses them up. The receiver may be nil.
func (s *keySet) union(other *keySet) *keySet {
	if s == nil {
		return other
	}
	other.drain(s.add)
	return s
}

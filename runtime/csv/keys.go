package csv

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
)

// A keySet holds keys of one node table. The builder matches endpoints to nodes, so the loader needs keys only
// to learn which table an endpoint is in, or to make nodes out of endpoints.
type keySet struct {
	ints map[int64]struct{}
	// others is indexed by the text of each value.
	others map[string]runtime.Value
}

func newKeySet() *keySet {
	return &keySet{ints: map[int64]struct{}{}, others: map[string]runtime.Value{}}
}

func keyText(key runtime.Value) string {
	if key.Kind() == runtime.KindString {
		return key.Text()
	}
	return key.String()
}

func (s *keySet) add(key runtime.Value) {
	switch {
	case key.Kind() == runtime.KindInt:
		s.ints[key.Int()] = struct{}{}
	case key.IsNull() || s.has(key):
	case key.Kind() == runtime.KindString:
		text := strings.Clone(key.Text())
		s.others[text] = runtime.StringValue(text)
	default:
		s.others[key.String()] = key
	}
}

func (s *keySet) has(key runtime.Value) (found bool) {
	if key.Kind() == runtime.KindInt {
		_, found = s.ints[key.Int()]
	} else if !key.IsNull() {
		_, found = s.others[keyText(key)]
	}
	return found
}

// union returns the keys of both sets, and uses them up. The receiver may be nil.
func (s *keySet) union(other *keySet) *keySet {
	if s == nil {
		return other
	}
	maps.Copy(s.ints, other.ints)
	maps.Copy(s.others, other.others)
	return s
}

// appendTo adds the keys in order, so that a graph is the same from load to load, and returns their number.
func (s *keySet) appendTo(column *runtime.Column) int {
	for _, n := range slices.Sorted(maps.Keys(s.ints)) {
		column.Append(runtime.IntValue(n))
	}
	for _, text := range slices.Sorted(maps.Keys(s.others)) {
		column.Append(s.others[text])
	}
	return len(s.ints) + len(s.others)
}

package runtime

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// place is a unit of loading: a node table, or one pair of a relationship table.
type place struct{ table, pair int }

// noPair is the pair of a node table's place.
const noPair = -1

func (p place) describe(schema *abi.Schema) string {
	if p.pair == noPair {
		return fmt.Sprintf("`%s`", schema.Nodes[p.table].Name)
	}
	table := &schema.Rels[p.table]
	pair := table.Pairs[p.pair]
	return fmt.Sprintf("`%s` from `%s` to `%s`", table.Name, schema.Nodes[pair.From].Name, schema.Nodes[pair.To].Name)
}

// scope is a set of places. A nil scope has them all.
type scope struct {
	places []place
	seen   map[place]bool
}

func newScope() *scope { return &scope{seen: map[place]bool{}} }

func (s *scope) has(p place) bool { return s == nil || s.seen[p] }

func (s *scope) include(p place) {
	if !s.seen[p] {
		s.seen[p] = true
		s.places = append(s.places, p)
	}
}

// add includes the places that a query can touch. Of a relationship table those are the pairs whose offsets it
// binds, or every pair if it binds none; each pair brings its node tables, which give its endpoints meaning.
func (s *scope) add(schema *abi.Schema, query *abi.Descriptor) error {
	walked := map[int]bool{}
	for _, b := range query.Bindings {
		if b.Kind.OfPair() {
			walked[b.Table] = true
		}
	}
	for _, b := range query.Bindings {
		switch {
		case b.Table < 0, b.Kind.OfNodes() && b.Table >= len(schema.Nodes), b.Kind.OfRels() && b.Table >= len(schema.Rels):
			return errUnbound(query, b)
		case b.Kind.OfNodes():
			s.include(place{b.Table, noPair})
		case b.Kind.OfRels():
			for i, pair := range schema.Rels[b.Table].Pairs {
				if !walked[b.Table] || i == b.Index && b.Kind.OfPair() {
					s.include(place{b.Table, i})
					s.include(place{pair.From, noPair})
					s.include(place{pair.To, noPair})
				}
			}
		}
	}
	return nil
}

// errUnbound is for a descriptor that has been damaged, since its digest vouches for its bindings.
func errUnbound(query *abi.Descriptor, b abi.Binding) error {
	return errOtherSchema(query, fmt.Sprintf("the graph has no %s of table %d", b.Kind, b.Table))
}

package storage

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Table is the unit of loading: a node table, or the relationships of one FROM .. TO pair of a relationship table.
type Table struct {
	// Index is a position in the schema's Nodes if Pair is noPair, and else in its Rels.
	Index, Pair int
}

const noPair = -1

// NodeTable returns the Table of a node table.
func NodeTable(index int) Table { return Table{index, noPair} }

func (t Table) describe(schema *Schema) string {
	if t.Pair == noPair {
		return fmt.Sprintf("`%s`", schema.Nodes[t.Index].Name)
	}
	table := &schema.Rels[t.Index]
	pair := table.Pairs[t.Pair]
	return fmt.Sprintf("`%s` from `%s` to `%s`", table.Name, schema.Nodes[pair.From].Name, schema.Nodes[pair.To].Name)
}

// Selection is a set of tables. The zero Selection is empty, and a nil one has them all.
type Selection struct {
	// tables is in the order of adding, so that messages do not vary.
	tables []Table
	has    map[Table]bool
}

// Has reports whether a table is selected.
func (s *Selection) Has(t Table) bool { return s == nil || s.has[t] }

func (s *Selection) include(t Table) {
	if s.has == nil {
		s.has = map[Table]bool{}
	}
	if !s.has[t] {
		s.has[t] = true
		s.tables = append(s.tables, t)
	}
}

// Add selects the tables that a query can touch, or refuses a query of another schema. Of a relationship table it takes
// the pairs whose offsets the query binds, or every pair if it binds none or reads a SERIAL column, whose numbers run through
// them all. Each pair brings its node tables, which give its endpoints meaning.
func (s *Selection) Add(schema *Schema, query *abi.Descriptor) error {
	if err := schema.check(query); err != nil {
		return err
	}
	walked := map[int]bool{}
	for _, b := range query.Bindings {
		if b.Kind.OfPair() {
			walked[b.Table] = true
		}
	}
	for t, table := range schema.Rels {
		for i, field := range table.Columns {
			walked[t] = walked[t] && (!field.Serial || !readBy(query)(abi.RelColumn, t, i))
		}
	}
	for _, b := range query.Bindings {
		switch {
		case b.Table < 0, b.Kind.OfNodes() && b.Table >= len(schema.Nodes), b.Kind.OfRels() && b.Table >= len(schema.Rels):
			return errUnbound(query, b)
		case b.Kind.OfNodes():
			s.include(NodeTable(b.Table))
		case b.Kind.OfRels():
			for i, pair := range schema.Rels[b.Table].Pairs {
				if !walked[b.Table] || i == b.Index && b.Kind.OfPair() {
					s.include(Table{b.Table, i})
					s.include(NodeTable(pair.From))
					s.include(NodeTable(pair.To))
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

// lacks returns a table that is needed and not selected, if there is one.
func (s *Selection) lacks(schema *Schema, needed func(Table) bool) (_ Table, ok bool) {
	for t := range schema.Nodes {
		if !s.Has(NodeTable(t)) && needed(NodeTable(t)) {
			return NodeTable(t), true
		}
	}
	for t, table := range schema.Rels {
		for pair := range table.Pairs {
			if !s.Has(Table{t, pair}) && needed(Table{t, pair}) {
				return Table{t, pair}, true
			}
		}
	}
	return Table{}, false
}

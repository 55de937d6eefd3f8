package csv

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

var endNames = [2]string{"source", "target"}

const sayWhichTables = "say which tables the file joins, with the options from and to or with --edges TYPE:From:To=FILE"

// A side is the node tables where one end of a file's relationships may be.
type side struct {
	candidates []candidate
	found      []int
}

type candidate struct {
	table int
	key   *abi.Type
	// keys is nil for a table without rows.
	keys *keySet
}

func (s *side) include(table int, key *abi.Type, keys *keySet) {
	if !slices.ContainsFunc(s.candidates, func(c candidate) bool { return c.table == table }) {
		s.candidates = append(s.candidates, candidate{table, key, keys})
	}
}

// find lists the tables that have the key in a cell. The list is valid until the next call.
func (s *side) find(r *reader, column int) []int {
	s.found = s.found[:0]
	for _, c := range s.candidates {
		if key, err := r.value(r.row[column], c.key); err == nil && c.keys != nil && c.keys.has(key) {
			s.found = append(s.found, c.table)
		}
	}
	return s.found
}

func (r *reader) ambiguous(column int, one, other string) error {
	return r.errorf(column, "both `%s` and `%s` have the key %s; %s", one, other, quote(r.row[column].text), sayWhichTables)
}

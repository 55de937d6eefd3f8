package ingest

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

var endNames = [2]string{"source", "target"}

const sayWhichTables = "say which tables the file joins, with the options from and to or with --edges TYPE:From:To=FILE"

// A side is the node tables where one end of a file's relationships may be.
type side []candidate

type candidate struct {
	table int
	key   *abi.Type
	// keys is nil for a table without rows.
	keys *keySet
}

func (s *side) include(table int, key *abi.Type, keys *keySet) {
	if !slices.ContainsFunc(*s, func(c candidate) bool { return c.table == table }) {
		*s = append(*s, candidate{table, key, keys})
	}
}

// find appends the tables that have the key in a cell.
func (s side) find(found []int, r *reader, column int) []int {
	for _, c := range s {
		if key, err := r.value(column, c.key); err == nil && c.keys != nil && c.keys.has(key) {
			found = append(found, c.table)
		}
	}
	return found
}

func (r *reader) ambiguous(column int, one, other string) error {
	return r.errorf(column, "both `%s` and `%s` have the key %s; %s", one, other, r.quote(column), sayWhichTables)
}

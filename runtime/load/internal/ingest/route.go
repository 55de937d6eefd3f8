package ingest

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

const sayWhichTables = "say which tables the file joins, with the options from and to or with --edges TYPE:From:To=FILE"

// A side is the node tables where one end of a file's relationships may be.
type side []candidate

type candidate struct {
	table int
	key   *abi.Type
	// keys is nil for a table without rows.
	keys *keySet
}

func (s *side) include(l *loader, table int) {
	if !slices.ContainsFunc(*s, func(c candidate) bool { return c.table == table }) {
		*s = append(*s, candidate{table, l.keyType(table), l.keys[table]})
	}
}

// find appends the tables that have the key in a cell.
func (s side) find(found []int, r *reader, column int) []int {
	for _, c := range s {
		if key, err := r.key(column, c.key); err == nil && c.keys != nil && c.keys.has(key) {
			found = append(found, c.table)
		}
	}
	return found
}

func (r *reader) ambiguous(column int, schema *abi.Schema, one, other int) error {
	return r.errorf(column, "both `%s` and `%s` have the key %s; %s", schema.Nodes[one].Name, schema.Nodes[other].Name, r.quote(column), sayWhichTables)
}

// route returns where a reader's row goes, or nil: to the one route whose tables have both of its keys.
func (s *statement) route(r *reader) (*sink, error) {
	if len(s.routes) == 1 {
		return s.routes[0].sink, nil
	}
	sources := s.sides[0].find(make([]int, 0, 4), r, s.ends[0])
	targets := s.sides[1].find(make([]int, 0, 4), r, s.ends[1])
	// A dangling row goes where its other end fits, and the builder, which knows the option, drops or blames it.
	dangling := len(sources) == 0 || len(targets) == 0
	fits := func(found []int, table int) bool { return len(found) == 0 || slices.Contains(found, table) }
	var chosen *route
	for i := range s.routes {
		switch route := &s.routes[i]; {
		case !fits(sources, route.tables[0]) || !fits(targets, route.tables[1]) || dangling && route.sink == nil:
		case dangling:
			return route.sink, nil
		case chosen == nil:
			chosen = route
		case chosen.tables[0] != route.tables[0]:
			return nil, r.ambiguous(s.ends[0], s.loader.schema, chosen.tables[0], route.tables[0])
		default:
			return nil, r.ambiguous(s.ends[1], s.loader.schema, chosen.tables[1], route.tables[1])
		}
	}
	switch nodes := s.loader.schema.Nodes; {
	case chosen != nil:
		return chosen.sink, nil
	case dangling:
		return nil, nil
	default:
		return nil, r.errorf(s.ends[1], "`%s` cannot lead from `%s` to `%s`", s.Table, nodes[sources[0]].Name, nodes[targets[0]].Name)
	}
}

package csv

import (
	"sort"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A sink copies rows of a file into one part of the builder.
type sink struct {
	table string
	part  *runtime.Part
	feeds []feed
	rows  int
	// jumps lists the rows that are not on the line after their predecessor's, for errors that Build finds.
	jumps []jump
}

// A feed joins a column of the file to one of the part.
type feed struct {
	from int
	to   *runtime.Column
	name string
	typ  *abi.Type
	// keys, unless nil, collects the values.
	keys *keySet
	// forgiving turns a bad cell into null, for an endpoint that may dangle.
	forgiving bool
}

type jump struct{ row, line int }

func (s *sink) feedProperties(fields abi.Columns, columns []int) {
	for i, column := range columns {
		if field := &fields[i]; column != absent {
			s.feeds = append(s.feeds, feed{from: column, to: s.part.Column(field.Name), name: field.Name, typ: &field.Type})
		}
	}
}

// add copies the reader's current row.
func (s *sink) add(r *reader) error {
	if last := len(s.jumps) - 1; last < 0 || s.jumps[last].line-s.jumps[last].row != r.line-s.rows {
		s.jumps = append(s.jumps, jump{s.rows, r.line})
	}
	for i := range s.feeds {
		f := &s.feeds[i]
		value, err := r.value(r.row[f.from], f.typ)
		if err != nil && !f.forgiving {
			return &runtime.DataError{Table: s.table, Column: f.name, Row: s.rows, Position: r.position(f.from), Err: err}
		}
		f.to.Append(value)
		if f.keys != nil {
			f.keys.add(value)
		}
	}
	s.rows++
	s.part.EndRows(1)
	return s.part.Err()
}

// locateIn tells the part how to place its rows in a file.
func (s *sink) locateIn(path string) {
	s.part.Locate(func(row int, column *runtime.Column) runtime.Position {
		before := s.jumps[sort.Search(len(s.jumps), func(i int) bool { return s.jumps[i].row > row })-1]
		at := runtime.Position{File: path, Line: before.line + row - before.row}
		for _, f := range s.feeds {
			if f.to == column {
				at.Column = f.from + 1
			}
		}
		return at
	})
}

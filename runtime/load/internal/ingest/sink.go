package ingest

import (
	"slices"
	"sort"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A sink copies rows of a file into one part of the builder.
type sink struct {
	table string
	part  *runtime.Part
	feeds []feed
	// index is the sink's place among those of its file.
	index int
	// rows are in the part, which has room for at least room.
	rows, room int
	// jumps places the rows, for errors that Build finds.
	jumps jumps
}

// A feed joins a column of the file to one of the part.
type feed struct {
	from int
	to   *runtime.Column
	name string
	typ  *abi.Type
	// key marks a key or an endpoint.
	key bool
	// keys, unless nil, collects the values.
	keys *keySet
	// forgiving turns a bad cell into null, for an endpoint that may dangle.
	forgiving bool
}

// jumps lists the rows that are not on the line after their predecessor's.
type jumps []struct{ row, line int }

func (j *jumps) add(row, line int) {
	if last := len(*j) - 1; last < 0 || (*j)[last].line-(*j)[last].row != line-row {
		*j = append(*j, struct{ row, line int }{row, line})
	}
}

func (j jumps) line(row int) int {
	before := j[sort.Search(len(j), func(i int) bool { return j[i].row > row })-1]
	return before.line + row - before.row
}

// locateIn tells the part how to place its rows in a file.
func (s *sink) locateIn(path string) {
	s.part.Locate(func(row int, column *runtime.Column) runtime.Position {
		at := runtime.Position{File: path, Line: s.jumps.line(row)}
		for _, f := range s.feeds {
			if f.to == column {
				at.Column = f.from + 1
			}
		}
		return at
	})
}

// A batch is the rows that one worker has read for a sink, and not yet committed.
type batch struct {
	// values has a value for each feed, row after row.
	values []runtime.Value
	rows   int
	jumps  jumps
	// failure is that of the row after those. Its Row is set by the commit.
	failure *runtime.DataError
}

// add reads the reader's current row.
func (b *batch) add(s *sink, r *reader) error {
	for i := range s.feeds {
		f := &s.feeds[i]
		var value runtime.Value
		var err error
		if f.key && f.typ.Kind == abi.String {
			value, err = r.key(f.from, f.typ)
		} else {
			value, err = r.value(f.from, f.typ)
		}
		if err != nil && !f.forgiving {
			b.failure = &runtime.DataError{Table: s.table, Column: f.name, Position: r.position(f.from), Err: err}
			return b.failure
		}
		b.values = append(b.values, value)
	}
	b.jumps.add(b.rows, r.row.Line)
	b.rows++
	return nil
}

// sharedRows is how many rows repay a goroutine for each column of strings.
const sharedRows = 512

// commit empties a batch into the part. Commits take turns, so the slow columns, whose strings are looked up in
// hash tables, go side by side.
func (s *sink) commit(b *batch, done float64) error {
	for _, jump := range b.jumps {
		s.jumps.add(s.rows+jump.row, jump.line)
	}
	s.makeRoom(s.rows+b.rows, done)
	width := len(s.feeds)
	values := b.values[:b.rows*width]
	var slow crash.Group
	for i, f := range s.feeds {
		if kind := f.typ.Kind; b.rows >= sharedRows && (kind == abi.String || kind == abi.List) {
			slow.Go(func() { appendEvery(f.to, values, i, width) })
		} else {
			appendEvery(f.to, values, i, width)
		}
	}
	for i, f := range s.feeds {
		for at := i; f.keys != nil && at < len(values); at += width {
			f.keys.add(values[at])
		}
	}
	slow.Wait()
	s.part.EndRows(b.rows)
	if s.rows += b.rows; b.failure != nil {
		b.failure.Row = s.rows
	}
	*b = batch{values: slices.Delete(b.values, 0, len(b.values)), jumps: b.jumps[:0]}
	return s.part.Err()
}

// makeRoom grows the part towards the size that it will have if the rest of the file is like the share that is
// done. The steps are long, so that little is copied, and bounded, since the rest may be otherwise.
func (s *sink) makeRoom(rows int, done float64) {
	const longestStep, margin = 16, 1.03
	if rows <= s.room {
		return
	}
	expected := float64(rows)
	if done > 0 && done < 1 {
		expected *= margin / done
	}
	for expected > longestStep*float64(rows) {
		expected /= longestStep
	}
	s.room = max(rows, int(expected))
	s.part.Grow(s.room - s.rows)
}

func appendEvery(column *runtime.Column, values []runtime.Value, first, step int) {
	for at := first; at < len(values); at += step {
		column.Append(values[at])
	}
}

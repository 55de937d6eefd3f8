package ingest

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gfqlc/gfqlc/internal/progress"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// columnar returns the file's arrays if the job can take those whole: no row needs a choice of table, and no cell a conversion.
func (j *job) columnar(f *file, feeds []feed) source.Columnar {
	arrays := f.Columnar
	if arrays == nil || len(f.labels) > 0 || f.options.NullStrings != nil || slices.ContainsFunc(j.statements, func(s *statement) bool { return len(s.routes) != 1 }) {
		return nil
	}
	for _, feed := range feeds {
		have, want := arrays.ArrayKind(feed.from), feed.typ.Kind
		plain := feed.typ.Details == abi.Details{} && (have == want || have == abi.Int64 && want.Wide() == have)
		if have == abi.Null || !plain && f.Columns[feed.from].Type.NotNull().String() != feed.typ.NotNull().String() {
			return nil
		}
	}
	return arrays
}

// copyArrays gives every sink all rows of a file.
func (j *job) copyArrays(f *file, arrays source.Columnar) error {
	var reported int64
	for rows := 0; ; {
		if err := context.Cause(f.ctx); err != nil {
			return err
		}
		next, err := arrays.NextArrays()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return f.place(err)
		}
		if next.Rows == 0 {
			continue
		}
		for _, to := range j.statements {
			if sink := to.routes[0].sink; sink != nil {
				if err := sink.takeArrays(next, rows); err != nil {
					return f.place(err)
				}
			}
		}
		read := int64(f.Done() * float64(f.size))
		progress.From(f.ctx).Advance(read - reported)
		rows, reported = rows+next.Rows, read
	}
}

// takeArrays adds the rows from one on.
func (s *sink) takeArrays(next source.Arrays, first int) error {
	s.jumps.add(first, first+1)
	for _, f := range s.feeds {
		f.to.Fill(next.Columns[f.from])
		if f.keys == nil {
			continue
		}
		if err := next.EachValue(f.from, f.keys.add); err != nil {
			return &source.Error{Line: first + 1, Column: f.from + 1, Err: err}
		}
	}
	s.part.EndRows(next.Rows)
	return nil
}

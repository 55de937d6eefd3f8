package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
	"github.com/gfqlc/gfqlc/runtime/load/internal/spell"
)

// An input is what one statement names: a file, its part files, or a table in memory.
type input struct {
	// options are those of the first statement with this input. The others agree on how it is written.
	options *abi.Copy
	// edges is nil for nodes.
	edges source.EdgeHeader
	parts []part
	// dateOrder reads all the parts, the first time that a date needs it.
	dateOrder func() spell.Order
}

// A part is one file of an input, not yet open.
type part struct {
	path    string
	size    int64
	regular bool
	// table is set for one in memory.
	table *source.Table
}

func newInput(ctx context.Context, options *abi.Copy, edges source.EdgeHeader, parts []part) *input {
	in := &input{options: options, edges: edges, parts: parts}
	in.dateOrder = sync.OnceValue(func() spell.Order { return in.findDateOrder(ctx) })
	return in
}

// A file is an open part.
type file struct {
	*source.Table
	*input
	path      string
	size      int64
	header    header
	listDelim []byte
	lacks     []lack
	// marks gathers those of the rows that are committed.
	marks decimalMarks
}

// read opens a part for the length of a call to use.
func (in *input) read(ctx context.Context, p part, use func(*file) error) (err error) {
	f := &file{Table: p.table, input: in, path: p.path, size: p.size, listDelim: []byte(cmp.Or(in.options.ListDelim, ";"))}
	if f.Table == nil {
		if f.Table, err = source.Open(ctx, p.path, in.options, in.edges); err != nil {
			return f.place(err)
		}
	}
	defer f.Close()
	f.header = parseHeader(f.Columns)
	for i, c := range f.Columns {
		if c.RowNumber && c.Name == in.options.Key {
			f.header[i].role = roleProperty
		}
	}
	return use(f)
}

// empty reports whether a file has neither rows nor a header, as an edge list with only comments does.
func (f *file) empty() bool { return len(f.header) == 0 && f.Headless }

// place adds the position to an error of the source.
func (f *file) place(err error) error {
	if at, ok := errors.AsType[*source.Error](err); ok {
		return fmt.Errorf("%v: %w", runtime.Position{File: f.path, Line: at.Line, Column: at.Column}, at.Err)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

// headerf returns an error in the header, at a column's index or at -1 for all of it.
func (f *file) headerf(column int, format string, args ...any) error {
	return f.place(&source.Error{Line: f.Line, Column: column + 1, Err: fmt.Errorf(format, args...)})
}

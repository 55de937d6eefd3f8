package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/internal/progress"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// An input is what one statement names: a file, its part files, or a table in memory.
type input struct {
	ctx context.Context
	// options are those of the first statement with this input. The others agree on how it is written.
	options *abi.Copy
	parts   []part
	edges   bool
	// names are those that a header might have, and nodes the inputs that list an edge's endpoints.
	names []string
	nodes []*input
	// findLead and dateOrder read the parts, the first time that they are called.
	findLead  func() (*file, error)
	dateOrder func() parse.Order
}

func newInput(ctx context.Context, options *abi.Copy, parts []part, edges bool) *input {
	in := &input{ctx: ctx, options: options, parts: parts, edges: edges}
	in.findLead, in.dateOrder = sync.OnceValues(in.readLead), sync.OnceValue(in.findDateOrder)
	return in
}

// A file is an open part.
type file struct {
	*source.Table
	*input
	part
	header header
	style  style
	// lead is the part whose header says which columns are the key or the endpoints. The others go by its names.
	lead *file
	// borrowed says that the header is that of another part, and assumed that nothing shows it not to be a node.
	borrowed, assumed bool
	// sumsLine is set for a table of nodes without a key; see [file.watchSums].
	sumsLine func() int
	// labels are the columns of labels or types.
	labels    []int
	listDelim []byte
	// mark is the decimal mark that the file's first rows show, or 0.
	mark byte
}

// read opens a part for the length of a call to use.
func (in *input) read(p part, use func(*file) error) (err error) {
	var lead *file
	if len(in.parts) > 1 {
		if lead, err = in.findLead(); err != nil {
			return err
		}
	}
	return in.open(p, lead, use)
}

// readAll is read for each part in turn.
func (in *input) readAll(use func(*file) error) (err error) {
	for i := 0; i < len(in.parts) && err == nil; i++ {
		err = in.read(in.parts[i], use)
	}
	return err
}

// readLead returns the first part that has rows or, failing that, a header. It is closed, and may be nil.
func (in *input) readLead() (lead *file, first error) {
	for _, p := range in.parts {
		first = cmp.Or(first, in.open(p, lead, func(f *file) error {
			if !f.empty() {
				lead = f
			}
			return nil
		}))
		if lead != nil && lead.hasRows() {
			break
		}
	}
	if lead != nil && !lead.Headless {
		return lead, nil // its names may settle what an earlier part left open, and else that fails when it is read
	}
	return lead, first
}

func (in *input) open(p part, lead *file, use func(*file) error) (err error) {
	f := &file{Table: p.table, input: in, part: p, lead: lead, listDelim: []byte(cmp.Or(in.options.ListDelim, ";"))}
	if f.Table == nil {
		if f.Table, err = source.Open(in.ctx, p.path, in.options, source.Layout{Edges: in.edges, IsHeader: f.isHeader}); err != nil {
			return f.place(err)
		}
	}
	defer f.Close()
	if err := f.followLead(); err != nil {
		return err
	}
	if f.header, f.style, err = parseHeader(f.Columns, in.edges, f.Format != copyoption.CSV); err != nil {
		at, _ := errors.AsType[*source.Error](err)
		return f.headerf(at.Column-1, "%w", at.Err)
	}
	if key := f.header.first(in.options.Key); key >= 0 && f.header[key].RowNumber {
		f.header[key].role = roleProperty
	}
	f.labels, f.mark = f.header.where(func(c *heading) bool { return c.role == roleLabel }), f.findMark()
	if f.empty() && len(in.parts) == 1 && !f.Headless {
		return f.place(errors.New("the file is empty, without even a header"))
	}
	return use(f)
}

// followLead gives a part without a header that of the lead, if it has one.
func (f *file) followLead() error {
	switch lead := f.lead; {
	case lead == nil || f.empty():
		f.lead = f
	case f.borrowed && len(f.Columns) != len(lead.Columns):
		return f.headerf(-1, "the row has %d cells, and the header in %s has %d", len(f.Columns), lead.path, len(lead.Columns))
	case f.borrowed:
		for i := range f.Columns {
			f.Columns[i].Name = lead.Columns[i].Name
		}
		f.Headless = false
	case f.Headless != lead.Headless:
		return f.headerf(-1, "of this part and %s, only one has a header", lead.path)
	}
	return nil
}

func (f *file) empty() bool { return len(f.Columns) == 0 }

func (f *file) hasRows() bool { return f.Format != copyoption.CSV || len(f.Columns[0].Sample) > 0 }

// reread shows see every row of a part, in order, and reports whether it could.
func (in *input) reread(p part, see func(*reader)) bool {
	return p.regular && in.read(p, func(f *file) error {
		return f.each(progress.With(in.ctx, nil), nil, func(r *reader) worker {
			return worker{visit: func() error { see(r); return nil }, commit: func() error { return nil }}
		})
	}) == nil
}

// search is reread for every cell of every part.
func (in *input) search(see func(cell []byte)) bool {
	return !slices.ContainsFunc(in.parts, func(p part) bool {
		return !in.reread(p, func(r *reader) {
			for i := range r.row.Cells {
				see(parse.Trim(r.row.Cells[i].AsText()))
			}
		})
	})
}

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

func (f *file) describeHeader() string {
	const most = 30
	var names []string
	for _, h := range f.header[:min(most, len(f.header))] {
		names = append(names, source.Quote([]byte(h.Name)))
	}
	if len(f.header) > most {
		names = append(names, "...")
	}
	switch list := cmp.Or(strings.Join(names, ", "), "none"); {
	case f.Headless:
		return "the file has no header, so its columns are " + list
	case f.Format == copyoption.CSV && !f.borrowed:
		return fmt.Sprintf("line %d, taken as the header, has %s", f.Line, list)
	default:
		return "the columns are " + list
	}
}

package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
)

// delimited is the runs of CSV and its kin.
type delimited struct {
	*chunker
	dialect
	// first is the rest of the chunk that held the header, until it is handed out.
	first *scanner
}

func openDelimited(text *chunker, options *abi.Copy, layout Layout) (*Table, error) {
	if len(options.Delim) > 1 || strings.ContainsAny(options.Delim, "\"\r\n") {
		return nil, fmt.Errorf("delim is %q, but must be one ASCII character, not a quote or a line's end", options.Delim)
	}
	d := &delimited{chunker: text}
	table := &Table{Runs: d, Format: copyoption.CSV, Headless: options.Header != nil && !*options.Header}
	if err := d.learn(table, options, layout); err != nil {
		return nil, &Error{d.line, 1, err}
	}
	row, err := d.firstRow(table.Headless)
	if errors.Is(err, io.EOF) {
		table.Columns = nil
		return table, nil
	} else if err != nil {
		return nil, err
	}
	if table.Line, d.width = row.Line, len(row.Cells); len(table.Columns) != d.width {
		table.Columns = make([]Column, d.width) // the row is longer than a sample
	}
	for i, cell := range row.Cells {
		c := &table.Columns[i]
		if c.Name = string(parse.Trim(cell.Text)); table.Headless {
			c.Name, c.Sample = Unnamed(i), append(c.Sample, c.Name)
		}
	}
	if !table.Headless {
		d.header = newHeaderRow(table.Columns)
	}
	d.first.dialect = d.dialect
	return table, nil
}

var networkX = regexp.MustCompile(`(?m)^[^\s,;|]+ [^\s,;|]+ \{'`)

// learn settles the dialect and whether there is a header, and passes over what stands above the table.
func (d *delimited) learn(table *Table, options *abi.Copy, layout Layout) error {
	s, err := d.sample([]byte(options.Delim), layout.Edges)
	if d.delim, table.Delim = s.delim, s.delim; layout.Edges && networkX.Match(d.peek()) {
		return fmt.Errorf("%w format: the edges have NetworkX's dictionaries; write them with data=False, or with a list of names",
			runtime.ErrUnsupported)
	} else if err != nil {
		return err
	}
	commented, err := s.dropComments(!table.Headless && (!layout.Edges || !s.listed()), options.Skip != nil)
	if err != nil || len(s.rows) == 0 {
		d.comments, table.Headless = allComments, table.Headless || commented && layout.Edges
		return err
	}
	if options.Skip == nil && !table.Headless {
		s.dropTitle()
	}
	first := s.rows[0]
	d.drop(first.start)
	if d.spaced, table.Columns = first.spaced(d.delim), s.columns(0); first.broken {
		return nil // reading it says why
	}
	header, err := layout.IsHeader(table.Columns)
	d.nulls = header && !layout.Edges && s.keepsNulls()
	if table.Headless = !header; layout.Edges && (table.Headless || d.delim == blanks && !first.hashed()) {
		d.comments = plainComments
		if s.last.numbered() && !slices.ContainsFunc(s.rows, func(r sampleRow) bool { return !r.numbered() && !r.hashed() }) && !first.hashed() {
			d.comments = allComments
		}
	}
	return err
}

// sample takes the delimiter that is given, if any.
func (d *delimited) sample(given []byte, edges bool) (s sample, err error) {
	if line, length := firstLine(d.peek()); len(line) == len("sep=;") && bytes.HasPrefix(line, []byte("sep=")) && line[4] != '"' {
		given = append(given, line[4]) // Excel's way to name a delimiter
		d.drop(length)
	}
	for {
		if len(given) > 0 {
			s = newSample(d.peek(), given[0])
		} else {
			s, err = sniff(d.peek(), edges)
		}
		if len(s.rows) < sampleRows || slices.ContainsFunc(s.rows, func(r sampleRow) bool { return !r.comment() }) {
			return s, err
		}
		d.drop(s.rows[sampleRows-1].start) // comments fill the sample, and only the last may be the header
	}
}

// firstRow reads the header. Without one it reads the first row, and leaves it to be read again.
func (d *delimited) firstRow(headless bool) (row Row, err error) {
	for err = io.EOF; errors.Is(err, io.EOF); {
		text, end := d.next(nil, d.rowsIn)
		if end != nil {
			return row, end
		}
		d.first = newScanner(d.dialect, text)
		scan := d.first
		if headless {
			text.text = bytes.Clone(text.text) // scanning changes it
			scan = newScanner(d.dialect, text)
		}
		err = scan.Next(&row)
	}
	return row, err
}

func (d *delimited) Next(spent Run) (Run, error) {
	if first := d.first; first != nil {
		d.first = nil
		return first, nil
	}
	var buffer []byte
	if s, ok := spent.(*scanner); ok {
		buffer = s.text
	}
	text, err := d.next(buffer, d.rowsIn)
	return newScanner(d.dialect, text), err
}

// A headerRow knows the header where it comes again, as it does in files that were joined end to end.
type headerRow struct {
	columns []Column
	names   map[string]bool
	// starts marks the bytes that a name starts with, which tells most rows from the header at once.
	starts [256]bool
}

const byteOrderMark = "\ufeff"

func newHeaderRow(columns []Column) *headerRow {
	h := &headerRow{columns: slices.Clone(columns), names: map[string]bool{}}
	for _, c := range columns {
		first := (c.Name + byteOrderMark)[0]
		h.names[c.Name], h.starts[first], h.starts[first^('a'-'A')] = true, true, true
	}
	h.starts[byteOrderMark[0]] = true
	return h
}

func (h *headerRow) mayBe(row *Row) bool {
	first := row.Cells[0].Text
	return len(first) == 0 || h.starts[first[0]]
}

// repeatedBy reports whether a row is to be passed over. It is an error where that might lose or confuse data.
func (h *headerRow) repeatedBy(row *Row) (bool, error) {
	same := true
	for i, cell := range row.Cells {
		name := String(parse.Trim(cell.Text))
		if rest, marked := strings.CutPrefix(name, byteOrderMark); marked {
			name = strings.Trim(rest, `"`)
		}
		if same = same && len(row.Cells) > 1 && strings.EqualFold(name, h.columns[i].Name); !same && !h.names[name] {
			return false, nil
		}
	}
	switch first := &row.Cells[0]; {
	case len(row.Cells) == 1 && !first.Quoted:
		return false, &Error{row.Line, 1, errors.New("the row repeats the header; remove it or, if it is data, put it in quotes")}
	case same:
		return true, nil
	case len(row.Cells) > 1 && len(h.names) == len(row.Cells) && distinct(row):
		return false, &Error{row.Line, 1, errors.New("the row repeats the header in another order; load each file on its own, or as part files")}
	}
	return false, nil
}

func distinct(row *Row) bool {
	seen := map[string]bool{}
	for _, cell := range row.Cells {
		seen[String(cell.Text)] = true
	}
	return len(seen) == len(row.Cells)
}

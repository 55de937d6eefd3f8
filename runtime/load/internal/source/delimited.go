package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/spell"
)

// delimited is the runs of CSV and its kin.
type delimited struct {
	*chunker
	dialect
	width    int
	headless bool
	// first is the rest of the chunk that held the header, until it is handed out.
	first *scanner
}

func openDelimited(text *chunker, options *abi.Copy, edges EdgeHeader) (*Table, error) {
	if len(options.Delim) > 1 || strings.ContainsAny(options.Delim, "\"\r\n") {
		return nil, fmt.Errorf("delim is %q, but must be one ASCII character, not a quote or a line's end", options.Delim)
	}
	d := &delimited{chunker: text, headless: options.Header != nil && !*options.Header}
	if err := d.learn(options, edges); err != nil {
		return nil, err
	}
	table := &Table{Runs: d, Format: copyoption.CSV, Headless: d.headless, Delim: d.delim}
	row, err := d.firstRow()
	switch {
	case errors.Is(err, io.EOF) && d.headless:
		return table, nil
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty, without even a header")
	case err != nil:
		return nil, err
	}
	table.Line, d.width = row.Line, len(row.Cells)
	d.first.width, d.first.headless = d.width, d.headless
	for i, cell := range row.Cells {
		name := string(spell.Trim(cell.Text))
		if d.headless {
			name = Unnamed(i)
		}
		table.Columns = append(table.Columns, Column{Name: name})
	}
	return table, nil
}

// learn settles the dialect and whether there is a header, and passes over what stands above the table.
func (d *delimited) learn(options *abi.Copy, edges EdgeHeader) error {
	given := []byte(options.Delim)
	if line, length := firstLine(d.peek()); len(line) == len("sep=;") && bytes.HasPrefix(line, []byte("sep=")) && line[4] != '"' {
		given = append(given, line[4]) // Excel's way to name a delimiter
		d.drop(length)
	}
	var s sample
	for again := true; again; {
		if start := d.peek(); len(given) > 0 {
			s = newSample(start, given[0])
		} else {
			s = sniff(start, edges != nil)
		}
		// Comments may fill a whole sample. The last is kept for the next, as it may be the header.
		again = len(s.rows) == sampleRows && !slices.ContainsFunc(s.rows, func(r sampleRow) bool { return !plainComments.has(r.text) })
		if again {
			d.drop(s.rows[sampleRows-1].start)
		}
	}
	d.delim = s.delim
	commented := s.dropComments(edges != nil, d.headless)
	if len(s.rows) == 0 {
		if commented {
			d.comments, d.headless = allComments, d.headless || edges != nil && options.Header == nil
		}
		return nil
	}
	if options.Skip == nil && !d.headless {
		s.dropTitle()
	}
	d.drop(s.rows[0].start)
	d.spaced = s.spaced()
	if edges == nil {
		return nil
	}
	if options.Header == nil {
		header, err := s.hasHeader(edges, commented)
		if err != nil {
			return &Error{d.line, 1, err}
		}
		d.headless = !header
	}
	if d.headless || d.delim == blanks && !s.rows[0].hashed() {
		d.comments = plainComments
		if data := slices.DeleteFunc(s.rows, sampleRow.hashed); len(data) > 0 && d.headless &&
			!slices.ContainsFunc(data, func(r sampleRow) bool { return !r.numbered() }) {
			d.comments = allComments
		}
	}
	return nil
}

// firstRow reads the header. Without one it reads the first row, and leaves it to be read again.
func (d *delimited) firstRow() (row Row, err error) {
	for err = io.EOF; errors.Is(err, io.EOF); {
		text, end := d.next(nil, d.rowsIn)
		if end != nil {
			return row, end
		}
		d.first = newScanner(d.dialect, text)
		scan := d.first
		if d.headless {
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
	if err != nil {
		return nil, err
	}
	s := newScanner(d.dialect, text)
	s.width, s.headless = d.width, d.headless
	return s, nil
}

package csv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
)

// cancelRows is how many rows pass between looks at the context.
const cancelRows = 1 << 14

// A reader gives the rows of one file, each as wide as its header, and places errors in it.
type reader struct {
	*scanner
	path string
	// header is nil for a file without one.
	header    header
	listDelim []byte
	// commaLine and groupedLine are the first lines with each form of number that checkPoint looks for.
	commaLine, groupedLine int
}

// A format is how a file is written. Its zero value leaves all to be learnt from the file.
type format struct {
	delim, listDelim string
	noHeader         bool
}

// read opens a file for the length of a call to use.
func read(path string, f format, use func(*reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := newReader(path, file, f)
	if err != nil {
		return err
	}
	return use(r)
}

func newReader(path string, file io.Reader, f format) (*reader, error) {
	r := &reader{path: path, listDelim: []byte(";")}
	if f.listDelim != "" {
		r.listDelim = []byte(f.listDelim)
	}
	var delim byte
	if f.delim != "" {
		if delim = f.delim[0]; len(f.delim) > 1 || strings.ContainsAny(f.delim, "\"\r\n") {
			return nil, r.fileError(fmt.Errorf("delim is %q, but must be one ASCII character, not a quote or a line's end", f.delim))
		}
	}
	text, err := decode(file)
	if err == nil {
		r.scanner, err = newScanner(text, delim)
	}
	if err != nil {
		return nil, r.fileError(err)
	}
	if f.noHeader {
		return r, nil
	}
	if err := r.next(); errors.Is(err, io.EOF) {
		return nil, r.fileError(errors.New("the file is empty, without even a header"))
	} else if err != nil {
		return nil, r.place(err)
	}
	r.header = parseHeader(r.row)
	return r, nil
}

// each calls visit at every row, which has the given number of cells.
func (r *reader) each(ctx context.Context, width int, visit func() error) error {
	for count := 0; ; count++ {
		if count%cancelRows == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := r.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return r.place(err)
		}
		if len(r.row) != width {
			return r.ragged(width)
		}
		if err := visit(); err != nil {
			return err
		}
	}
}

func (r *reader) ragged(width int) error {
	against := "the header has"
	if r.header == nil {
		against = "the table needs"
	}
	advice := ""
	switch {
	case width == 1:
		advice = "; the header must be the first line, and a cell that holds the delimiter needs quotes"
	case len(r.row) > width:
		advice = "; a cell that holds the delimiter needs quotes"
	}
	return r.errorf(min(len(r.row), width), "counting cells separated by %q, the row has %d and %s %d%s",
		r.delim, len(r.row), against, width, advice)
}

// errorf returns an error in the current row, at a column's index or at -1 for the whole row.
func (r *reader) errorf(column int, format string, args ...any) error {
	return fmt.Errorf("%v: %w", r.position(column), fmt.Errorf(format, args...))
}

func (r *reader) position(column int) runtime.Position {
	return runtime.Position{File: r.path, Line: r.line, Column: column + 1}
}

func (r *reader) fileError(err error) error { return fmt.Errorf("%s: %w", r.path, err) }

// place adds the position to an error of the scanner.
func (r *reader) place(err error) error {
	if syntax, ok := errors.AsType[*syntaxError](err); ok {
		return r.errorf(syntax.column-1, "%w", err)
	}
	return r.errorf(-1, "%w", err)
}

// quote shows a cell in a message: escaped, and cut short if it is long.
func quote(cell []byte) string {
	const most = 60
	if len(cell) > most {
		return fmt.Sprintf("%q...", cell[:most])
	}
	return fmt.Sprintf("%q", cell)
}

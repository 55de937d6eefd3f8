package source

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
)

// A dialect is how a file separates its cells.
type dialect struct {
	// delim is blanks for any run of spaces and tabs.
	delim byte
	// spaced says that a space follows each delimiter, and is no part of the cell.
	spaced   bool
	comments comments
	// width is the number of cells that a row must have, or 0.
	width int
	// nulls says that an empty row of that width is a row of nulls.
	nulls bool
	// header is nil if the file has none.
	header *headerRow
}

const blanks = ' '

// comments says which lines that start with # or % are not rows.
type comments uint8

const (
	noComments comments = iota
	// plainComments leaves the likes of #golang, which may be a key.
	plainComments
	allComments
)

func (c comments) has(line []byte) bool {
	if c == noComments || len(line) == 0 || line[0] != '#' && line[0] != '%' {
		return false
	}
	return c == allComments || len(line) == 1 || line[1] == ' ' || line[1] == line[0] || lineEnd(line[1:]) > 0
}

func (d *dialect) separates(b byte) bool { return b == d.delim || b == '\t' && d.delim == blanks }

// rowsIn returns the length of the whole rows that start a text. It goes from quote to quote, and must agree with
// the scanner on which of them open a cell.
func (d *dialect) rowsIn(text []byte) (whole int) {
	for at := 0; ; {
		quote := bytes.IndexByte(text[at:], '"')
		if quote < 0 {
			return max(whole, afterLastLine(text, at, len(text)))
		}
		quote += at
		whole, at = max(whole, afterLastLine(text, at, quote)), quote+1
		before := text[whole:quote]
		if n := len(before); d.spaced && n > 1 && before[n-1] == ' ' {
			before = before[:n-1]
		}
		if n := len(before); n > 0 && (!d.separates(before[n-1]) || d.comments.has(text[whole:])) {
			continue
		}
		if at = closingQuote(text, at); at < 0 {
			return whole
		}
	}
}

// closingQuote returns where a quoted cell ends, given where its text starts, or -1.
func closingQuote(text []byte, at int) int {
	for {
		quote := bytes.IndexByte(text[at:], '"')
		if quote < 0 {
			return -1
		}
		if at += quote + 1; at == len(text) || text[at] != '"' {
			return at
		}
		at++
	}
}

// A scanner splits a chunk of RFC 4180 text into rows without allocating. Unlike encoding/csv it tells an empty
// cell (null) from a quoted one (the empty string), and takes a quote inside a bare cell as text.
type scanner struct {
	dialect
	// chunk.line is where text[at:] starts.
	chunk
	at int
	// stops marks the bytes that end a bare cell.
	stops [256]bool
}

func newScanner(d dialect, text chunk) *scanner {
	s := &scanner{dialect: d, chunk: text}
	s.stops[d.delim], s.stops['\n'], s.stops['\r'], s.stops['\t'] = true, true, true, d.separates('\t')
	return s
}

// Next moves to the next row that holds anything.
func (s *scanner) Next(row *Row) error {
	for s.at < len(s.text) {
		if s.comments.has(s.text[s.at:]) {
			s.skipLine()
			continue
		}
		unusual, err := s.split(row)
		if err == nil && unusual {
			err = checkEncoding(row)
		}
		switch {
		case err != nil:
			return err
		case blank(row) && (!s.nulls || len(row.Cells) != s.width):
		case len(row.Cells) != s.width && s.width > 0:
			return s.ragged(row)
		case s.header != nil && s.header.mayBe(row):
			if again, err := s.header.repeatedBy(row); !again {
				return err
			}
		default:
			return nil
		}
	}
	if s.failure != nil {
		return &Error{s.line, 1, s.failure}
	}
	return io.EOF
}

func (s *scanner) skipLine() {
	_, length := firstLine(s.text[s.at:])
	s.at += length
	s.line++
}

func blank(row *Row) bool {
	for i := range row.Cells {
		if c := &row.Cells[i]; len(parse.Trim(c.Text)) > 0 || c.Quoted {
			return false
		}
	}
	return true
}

// split scans one row, and reports whether it may hold more than ASCII. After an error it has not moved.
func (s *scanner) split(row *Row) (unusual bool, err error) {
	text, at, cells := s.text, s.skipBlanks(s.at), row.Cells[:0]
	row.Line = s.line
	var quotes bool
	var seen uint64 // the union of the bare cells' bits
	for {
		start := at
		if at < len(text) && text[at] == '"' {
			end := closingQuote(text, at+1)
			if at, err = s.afterQuote(end); err != nil {
				return false, &Error{s.line, len(cells) + 1, err}
			}
			cells, quotes = append(cells, Cell{Text: text[start+1 : end-1], Quoted: true}), true
		} else {
			var union uint64
			at, union = s.bareEnd(at)
			// Set in place: a literal would be built on the stack, and copying it from there stalls the processor.
			cells, seen = append(cells, Cell{}), seen|union
			cells[len(cells)-1].Text = text[start:at]
		}
		if at == len(text) || text[at] == '\n' || text[at] == '\r' {
			break
		}
		if at = s.afterDelim(at + 1); s.delim == blanks && (at == len(text) || lineEnd(text[at:]) > 0) {
			break
		}
		if len(cells) == maxColumns {
			return false, &Error{s.line, maxColumns + 1, errColumns}
		}
	}
	if at == len(text) && s.failure != nil {
		return false, &Error{s.line, len(cells), s.failure}
	}
	row.Cells, s.at = cells, at+lineEnd(text[at:])
	s.line++
	if quotes {
		s.unescape(cells)
	}
	return quotes || seen&highBits != 0, nil
}

// lowBits and highBits have one bit of each byte in a word.
const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// bareEnd returns where a bare cell ends, and a word that has a high bit if one of the cell's bytes does. It reads a
// word at a time, since a loop over bytes mispredicts its exit whenever cells differ in length.
func (s *scanner) bareEnd(at int) (end int, union uint64) {
	text := s.text
	for at+8 <= len(text) {
		word := binary.LittleEndian.Uint64(text[at:])
		// Every stop is the delimiter or at most '\r'. A borrow may mark more bytes, but only after the first of those.
		others := word ^ lowBits*uint64(s.delim)
		marks := ((others-lowBits)&^others | (word-lowBits*('\r'+1))&^word) & highBits
		union |= word & ((marks - 1) &^ marks)
		if marks == 0 {
			at += 8
			continue
		}
		if at += bits.TrailingZeros64(marks) / 8; s.stops[text[at]] {
			return at, union
		}
		at++
	}
	for ; at < len(text) && !s.stops[text[at]]; at++ {
		union |= uint64(text[at])
	}
	return at, union
}

func (s *scanner) skipBlanks(at int) int {
	for s.delim == blanks && at < len(s.text) && s.separates(s.text[at]) {
		at++
	}
	return at
}

func (s *scanner) afterDelim(at int) int {
	if s.spaced && at < len(s.text) && s.text[at] == ' ' {
		return at + 1
	}
	return s.skipBlanks(at)
}

// afterQuote takes what closingQuote returned, and returns where the delimiter or the line's end is.
func (s *scanner) afterQuote(at int) (int, error) {
	switch {
	case at >= 0:
	case errors.Is(s.failure, errLongRow):
		return 0, fmt.Errorf("the quote is not closed within %d MiB, the most that a row may have", maxRowBytes>>20)
	case s.failure != nil:
		return 0, s.failure
	default:
		return 0, errors.New("the quote is never closed; is the file cut short?")
	}
	for at < len(s.text) && s.text[at] == ' ' && s.delim != blanks {
		at++
	}
	if at < len(s.text) && !s.stops[s.text[at]] {
		return 0, errors.New(`text follows the closing quote; write a quote inside a cell as ""`)
	}
	return at, nil
}

// unescape counts the lines inside cells, and halves the doubled quotes in place.
func (s *scanner) unescape(cells []Cell) {
	for i, c := range cells {
		if !c.Quoted {
			continue
		}
		s.line += countLines(c.Text)
		first := bytes.IndexByte(c.Text, '"')
		if first < 0 {
			continue
		}
		kept := c.Text[:first]
		for at := first; at < len(c.Text); at++ {
			if kept = append(kept, c.Text[at]); c.Text[at] == '"' {
				at++
			}
		}
		cells[i].Text = kept
	}
}

func checkEncoding(row *Row) error {
	for i, c := range row.Cells {
		if !utf8.Valid(c.Text) {
			return &Error{row.Line, i + 1, errEncoding(c.Text, "windows-1252")}
		}
	}
	return nil
}

func (s *scanner) ragged(row *Row) error {
	against, advice := "the header", ""
	if s.header == nil {
		against = "the first"
	}
	switch {
	case len(row.Cells) > s.width && s.width == 1:
		advice = "; put a cell that holds the delimiter in quotes, or pass over a title with " + copyoption.Advice("skip", "1")
	case len(row.Cells) > s.width:
		advice = "; a cell that holds the delimiter needs quotes"
	case s.at == len(s.text) && lineEnd(s.text[s.at-1:]) == 0:
		advice = "; is the file cut short?"
	}
	return &Error{row.Line, min(len(row.Cells), s.width) + 1, fmt.Errorf(
		"counting cells separated by %q, the row has %d and %s has %d%s", s.delim, len(row.Cells), against, s.width, advice)}
}

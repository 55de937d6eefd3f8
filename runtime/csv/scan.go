package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

const (
	startBufferBytes = 64 << 10
	// maxRowBytes keeps an unclosed quote from pulling a whole file into memory.
	maxRowBytes = 64 << 20
)

// A cell is a view of the scanner's buffer, valid until the next row.
type cell struct {
	text   []byte
	quoted bool
}

// A scanner splits RFC 4180 text into rows without allocating. Unlike encoding/csv it tells an empty cell (null)
// from a quoted one (the empty string), and takes a quote inside a bare cell as text.
type scanner struct {
	dialect
	in io.Reader
	// buffer[at:] is read and not yet scanned. If ended, nothing follows it.
	buffer []byte
	at     int
	ended  bool
	// stops marks the bytes that end a bare cell.
	stops [256]bool

	row []cell
	// line is where row starts, and nextLine where buffer[at:] does.
	line, nextLine int
}

// A syntaxError is a mistake in the current row.
type syntaxError struct {
	column  int
	message string
}

func (e *syntaxError) Error() string { return e.message }

// errMore says that the buffer ends inside a row.
var errMore = errors.New("the row is incomplete")

// newScanner reads the start of the text to learn its dialect. A delim of 0 is learnt too.
func newScanner(in io.Reader, delim byte) (*scanner, error) {
	s := &scanner{in: in, buffer: make([]byte, 0, startBufferBytes), nextLine: 1}
	if err := s.fill(); err != nil {
		return nil, err
	}
	if declared, length := separatorLine(s.buffer); length > 0 {
		s.at, s.nextLine = length, 2
		if delim == 0 {
			delim = declared
		}
	}
	s.dialect = sniff(s.buffer[s.at:], delim)
	s.stops[s.delim], s.stops['\n'], s.stops['\r'] = true, true, true
	return s, nil
}

// next moves to the next row that holds anything, and returns io.EOF if there is none.
func (s *scanner) next() error {
	for {
		s.line = s.nextLine
		if s.ended && s.at == len(s.buffer) {
			return io.EOF
		}
		err := s.split()
		if errors.Is(err, errMore) {
			if err = s.fill(); err == nil {
				continue
			}
		}
		if err != nil || !s.blank() {
			return err
		}
	}
}

func (s *scanner) blank() bool {
	for _, c := range s.row {
		if len(trim(c.text)) > 0 {
			return false
		}
	}
	return true
}

func (s *scanner) fill() error {
	rest := s.buffer[s.at:]
	if len(rest) >= maxRowBytes {
		return fmt.Errorf("the row is longer than %d MiB; is a quote left open?", maxRowBytes>>20)
	}
	if len(rest) == cap(s.buffer) {
		s.buffer = make([]byte, 0, 2*len(rest))
	}
	s.buffer, s.at = append(s.buffer[:0], rest...), 0
	// Not io.ReadFull, whose error for a short read is also gzip's for a truncated file.
	for len(s.buffer) < cap(s.buffer) && !s.ended {
		n, err := s.in.Read(s.buffer[len(s.buffer):cap(s.buffer)])
		s.buffer = s.buffer[:len(s.buffer)+n]
		s.ended = errors.Is(err, io.EOF)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return errors.New("the file is cut short")
		}
		if err != nil && !s.ended {
			return err
		}
	}
	return nil
}

// split scans one row. It changes neither the buffer nor the position until the row is whole, so that it can
// start again after errMore.
func (s *scanner) split() error {
	text, at := s.buffer, s.at
	s.row = s.row[:0]
	var quotes bool
	var seen byte // the union of the bare cells' bits
	for {
		if s.spaced && len(s.row) > 0 && at < len(text) && text[at] == ' ' {
			at++
		}
		if at < len(text) && text[at] == '"' {
			end, err := s.splitQuoted(at)
			if err != nil {
				return err
			}
			at, quotes = end, true
		} else {
			start := at
			for at < len(text) && !s.stops[text[at]] {
				seen |= text[at]
				at++
			}
			s.row = append(s.row, cell{text: text[start:at]})
		}
		if at == len(text) || text[at] != s.delim {
			break
		}
		at++
	}
	if at+1 >= len(text) && !s.ended { // a line's end may be two bytes
		return errMore
	}
	s.at = at + lineEnd(text[at:])
	s.nextLine++
	if quotes {
		s.unescape()
	}
	if quotes || seen >= utf8.RuneSelf {
		return s.checkEncoding()
	}
	return nil
}

// splitQuoted adds the cell whose opening quote is at start, and returns where it ends.
func (s *scanner) splitQuoted(start int) (int, error) {
	text, at := s.buffer, start+1
	for {
		quote := bytes.IndexByte(text[at:], '"')
		if quote < 0 && s.ended {
			return 0, &syntaxError{len(s.row) + 1, "the quote is never closed"}
		}
		if quote < 0 {
			return 0, errMore
		}
		at += quote + 1
		if at == len(text) || text[at] != '"' {
			break
		}
		at++
	}
	s.row = append(s.row, cell{text: text[start+1 : at-1], quoted: true})
	for at < len(text) && text[at] == ' ' && s.delim != ' ' {
		at++
	}
	if at < len(text) && !s.stops[text[at]] {
		return 0, &syntaxError{len(s.row), `text follows the closing quote; write a quote inside a cell as ""`}
	}
	return at, nil
}

// unescape halves the doubled quotes in place, and counts the lines inside cells.
func (s *scanner) unescape() {
	for i, c := range s.row {
		if !c.quoted {
			continue
		}
		kept := c.text[:0]
		for at := 0; at < len(c.text); at++ {
			kept = append(kept, c.text[at])
			switch c.text[at] {
			case '"':
				at++
			case '\n':
				s.nextLine++
			}
		}
		s.row[i].text = kept
	}
}

func (s *scanner) checkEncoding() error {
	for i, c := range s.row {
		if !utf8.Valid(c.text) {
			return &syntaxError{i + 1, quote(c.text) + " is not UTF-8; save the file as UTF-8"}
		}
	}
	return nil
}

// lineEnd returns the length of the line ending that starts the text.
func lineEnd(text []byte) int {
	switch {
	case len(text) > 1 && text[0] == '\r' && text[1] == '\n':
		return 2
	case len(text) > 0 && (text[0] == '\r' || text[0] == '\n'):
		return 1
	default:
		return 0
	}
}

// trim removes the space around a cell, quickly where there is none.
func trim(text []byte) []byte {
	if n := len(text); n > 0 && text[0]-'!' < '~'-'!' && text[n-1]-'!' < '~'-'!' {
		return text
	}
	return bytes.TrimSpace(text)
}

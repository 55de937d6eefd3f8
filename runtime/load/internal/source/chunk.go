package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// chunkBytes keeps a chunk and the values that come of it within a core's cache.
const chunkBytes = 128 << 10

// A chunk is whole rows of UTF-8 text.
type chunk struct {
	text []byte
	// line is where text starts.
	line int
	// failure, unless nil, is why nothing follows. The last row may then be incomplete.
	failure error
}

// A chunker cuts text into chunks. This is the serial part of a load, so it looks at as little as it can.
type chunker struct {
	*stream
	text io.Reader
	// decoded says that the file is in another encoding than UTF-8.
	decoded bool
	// rest is read and not handed out, and starts on line.
	rest []byte
	line int
	// end is io.EOF or a failure, once nothing more can be read.
	end error
}

var errLongRow = fmt.Errorf("%w: the row is longer than %d MiB", runtime.ErrLimit, maxRowBytes>>20)

func newChunker(s *stream, options *abi.Copy) (c *chunker, err error) {
	c = &chunker{stream: s, line: 1}
	if c.text, c.decoded, err = decode(s.in, options.Encoding); err != nil {
		return nil, err
	}
	if start := c.peek(); bytes.IndexByte(start[:min(4, len(start))], 0) >= 0 {
		return nil, &Error{1, 1, errEncoding(start, "utf-16le")}
	}
	if options.Skip != nil {
		c.skipLines(*options.Skip)
	}
	return c, nil
}

// fill reads until the buffer has a given length.
func (c *chunker) fill(buffer []byte, length int) []byte {
	// Not io.ReadFull, whose error for a short read is also a decompressor's for a truncated file.
	for len(buffer) < length && c.end == nil {
		buffer = slices.Grow(buffer, length-len(buffer))
		var n int
		n, c.end = c.text.Read(buffer[len(buffer):length])
		buffer = buffer[:len(buffer)+n]
	}
	if errors.Is(c.end, io.ErrUnexpectedEOF) {
		c.end = ErrCutShort
	}
	return buffer
}

// peek returns the start of what is left.
func (c *chunker) peek() []byte {
	c.rest = c.fill(c.rest, chunkBytes)
	return c.rest
}

// drop passes over bytes that peek returned, which must not end within a CRLF.
func (c *chunker) drop(n int) {
	c.line += countLines(c.rest[:n])
	c.rest = c.rest[n:]
}

func (c *chunker) skipLines(lines int) {
	for c.line <= lines {
		if len(c.rest) < 2 && len(c.peek()) == 0 {
			return
		}
		switch end := bytes.IndexAny(c.rest, "\r\n"); {
		case end < 0:
			c.drop(len(c.rest))
		case end > 0:
			c.drop(end)
		default:
			c.drop(lineEnd(c.rest))
		}
	}
}

// next returns the next chunk, in a buffer's memory if it fits. rowsIn gives the length of the whole rows that
// start some text. At the end of the file it returns io.EOF.
func (c *chunker) next(buffer []byte, rowsIn func([]byte) int) (chunk, error) {
	text := c.fill(append(buffer[:0], c.rest...), chunkBytes)
	whole := 0
	for c.end == nil && whole == 0 {
		switch whole = rowsIn(text); {
		case whole > 0:
		case len(text) >= maxRowBytes:
			c.end = errLongRow
		default:
			text = c.fill(text, min(2*len(text), maxRowBytes))
		}
	}
	next := chunk{line: c.line}
	if whole == 0 {
		if whole = len(text); !errors.Is(c.end, io.EOF) {
			next.failure, c.end = c.end, io.EOF
		} else if whole == 0 {
			return chunk{}, io.EOF
		}
	}
	c.rest = append(c.rest[:0], text[whole:]...)
	c.line += countLines(text[:whole])
	if next.text = text[:whole]; c.decoded {
		// A decoder hides damage behind U+FFFD. Invalid UTF-8 is found, and placed, by the reader of the rows.
		next.text = bytes.ReplaceAll(next.text, []byte("\ufffd"), []byte{0xff})
	}
	return next, nil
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

// firstLine returns the first line of a text, and its length with its ending.
func firstLine(text []byte) (line []byte, length int) {
	for length < len(text) && text[length] != '\n' && text[length] != '\r' {
		length++
	}
	return text[:length], length + lineEnd(text[length:])
}

// afterLastLine returns where the last line ending in text[from:to] ends, or 0. A CR that ends the text does not
// count, since an LF may follow.
func afterLastLine(text []byte, from, to int) int {
	for at := to - 1; at >= from; at-- {
		if text[at] == '\n' || text[at] == '\r' && at+1 < len(text) {
			return at + 1
		}
	}
	return 0
}

func countLines(text []byte) int {
	lines := bytes.Count(text, []byte("\n"))
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return lines
		}
		if text = text[at+1:]; len(text) == 0 || text[0] != '\n' {
			lines++
		}
	}
}

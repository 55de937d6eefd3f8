package csv

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/runtime"
)

// otherFormats lists what people may pass in place of CSV, by the bytes that each starts with.
var otherFormats = []struct{ magic, name string }{
	{"PAR1", "Parquet"},
	{"ARROW1", "Arrow"},
	{"\xff\xff\xff\xff", "Arrow"},
	{"\x28\xb5\x2f\xfd", "zstd"},
	{"PK\x03\x04", "ZIP or Excel"},
	{`{"`, "JSON"},
}

// decode returns a file's text as UTF-8 without a byte-order mark. It goes by the content, never the name.
func decode(file io.Reader) (io.Reader, error) {
	in := bufio.NewReader(file)
	if startsWith(in, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReader(unzipped)
	}
	for _, format := range otherFormats {
		if startsWith(in, format.magic) {
			return nil, fmt.Errorf("%w format: the file is %s, not CSV", runtime.ErrUnsupported, format.name)
		}
	}
	switch {
	case skip(in, "\xef\xbb\xbf"):
		return in, nil
	case skip(in, "\xff\xfe"):
		return &utf16Reader{in: in, order: binary.LittleEndian}, nil
	case skip(in, "\xfe\xff"):
		return &utf16Reader{in: in, order: binary.BigEndian}, nil
	}
	if start, _ := in.Peek(4); bytes.IndexByte(start, 0) >= 0 {
		return nil, errors.New("the file is not text, or is UTF-16 without a byte-order mark; save it as UTF-8")
	}
	return in, nil
}

// startsWith leaves a failure to read for the next Read to meet again.
func startsWith(in *bufio.Reader, prefix string) bool {
	start, _ := in.Peek(len(prefix))
	return string(start) == prefix
}

func skip(in *bufio.Reader, prefix string) bool {
	if !startsWith(in, prefix) {
		return false
	}
	_, err := in.Discard(len(prefix))
	return err == nil
}

// A utf16Reader converts to UTF-8.
type utf16Reader struct {
	in      *bufio.Reader
	order   binary.ByteOrder
	unit    [2]byte
	pending []byte
}

func (u *utf16Reader) Read(into []byte) (int, error) {
	var err error
	for len(u.pending) < len(into) && err == nil {
		var r rune
		if r, err = u.readRune(); err == nil {
			u.pending = utf8.AppendRune(u.pending, r)
		}
	}
	n := copy(into, u.pending)
	u.pending = append(u.pending[:0], u.pending[n:]...)
	return n, err
}

func (u *utf16Reader) readRune() (rune, error) {
	first, err := u.readUnit()
	if err != nil || !utf16.IsSurrogate(first) {
		return first, err
	}
	second, err := u.readUnit()
	if r := utf16.DecodeRune(first, second); err == nil && r != utf8.RuneError {
		return r, nil
	}
	return 0, errors.New("the text is not valid UTF-16")
}

func (u *utf16Reader) readUnit() (rune, error) {
	_, err := io.ReadFull(u.in, u.unit[:])
	return rune(u.order.Uint16(u.unit[:])), err
}

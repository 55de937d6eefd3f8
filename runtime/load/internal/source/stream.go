package source

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
)

// A stream is the bytes of a file, decompressed.
type stream struct {
	// ctx ends every read, since opening JSON Lines reads the whole file.
	ctx                 context.Context
	in                  *bufio.Reader
	file                *os.File
	regular, compressed bool
	// read counts the file's own bytes.
	read, size int64
}

func openStream(ctx context.Context, path string) (*stream, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	s := &stream{ctx: ctx, file: file, regular: info.Mode().IsRegular(), size: info.Size()}
	s.start()
	return s, nil
}

// start reads from where the file stands, as from its beginning.
func (s *stream) start() {
	s.read = 0
	s.in = buffered(readerFunc(func(into []byte) (int, error) {
		if err := context.Cause(s.ctx); err != nil {
			return 0, err
		}
		n, err := s.file.Read(into)
		s.read += int64(n)
		return n, err
	}))
	s.decompress()
}

// decompress leaves a failure for the first read to meet, which knows how to place it.
func (s *stream) decompress() {
	var plain io.Reader
	var err error
	switch {
	case startsWith(s.in, gzipMarks...):
		plain, err = gzip.NewReader(s.in)
	case startsWith(s.in, zstdMarks...):
		plain, err = zstd.NewReader(s.in, zstd.WithDecoderConcurrency(1)) // so it has no goroutine to close
	default:
		return
	}
	if err != nil {
		plain = readerFunc(func([]byte) (int, error) { return 0, err })
	}
	s.in, s.compressed = buffered(plain), true
}

func (s *stream) Done() float64 {
	if !s.regular {
		return 0
	}
	return min(1, float64(s.read)/float64(max(s.size, 1)))
}

func (s *stream) Close() error { return s.file.Close() }

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }

// buffered repeats its reader's first error, which a bufio.Reader forgets once Peek has met it.
func buffered(r io.Reader) *bufio.Reader {
	var err error
	return bufio.NewReaderSize(readerFunc(func(into []byte) (n int, _ error) {
		if err == nil {
			n, err = r.Read(into)
		}
		return n, err
	}), 32<<10)
}

package arrow

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/load/internal/batches"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

func init() { source.Register(copyoption.Arrow, open) }

// A stream may lack its end mark, but every writer that is closed leaves one, and nothing else shows a stream
// that was cut between two batches.
const (
	fileEnd   = "ARROW1"
	streamEnd = "\xff\xff\xff\xff\x00\x00\x00\x00"
)

func open(f *os.File, size int64) (_ *source.Table, err error) {
	defer batches.Guard(&err)
	content := io.NewSectionReader(f, 0, size)
	options := []ipc.Option{ipc.WithAllocator(batches.Allocator(size)), ipc.WithMetadataSizeLimit(size), ipc.WithBodySizeLimit(size)}
	switch {
	case source.EndsWith(f, size, fileEnd):
		return openFile(content, options)
	case source.EndsWith(f, size, streamEnd):
		return openStream(content, options)
	default:
		return nil, fmt.Errorf("%w, or is not Arrow: it lacks the mark that ends one", source.ErrCutShort)
	}
}

func openFile(content *io.SectionReader, options []ipc.Option) (*source.Table, error) {
	rows, err := batches.VerifyFile(content)
	if err != nil {
		return nil, err
	}
	reader, err := ipc.NewFileReader(content, options...)
	if err != nil {
		return nil, err
	}
	read := 0
	return batches.Table(batches.Reader{
		Schema: reader.Schema(),
		Rows:   rows,
		Next: func() (arrow.RecordBatch, error) {
			if read++; read > reader.NumRecords() {
				return nil, io.EOF
			}
			return reader.RecordBatch(read - 1)
		},
	}), nil
}

func openStream(content *io.SectionReader, options []ipc.Option) (*source.Table, error) {
	end, rows, err := batches.VerifyStream(content)
	if err != nil {
		return nil, err
	} else if end < content.Size() {
		return nil, errors.New("more follows the mark that ends the stream")
	}
	reader, err := ipc.NewReader(bufio.NewReader(content), options...)
	if err != nil {
		return nil, err
	}
	return batches.Table(batches.Reader{Schema: reader.Schema(), Rows: rows, Next: batches.Records(reader)}), nil
}

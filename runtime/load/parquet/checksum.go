package parquet

import (
	"bufio"
	"context"
	"errors"
	"hash/crc32"
	"io"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"
)

// verifyPages checks the CRC-32 of each page that has one, which arrow-go does not.
func verifyPages(content io.ReaderAt, chunk *metadata.ColumnChunkMetaData) error {
	at := chunk.DataPageOffset()
	if dictionary := chunk.DictionaryPageOffset(); dictionary > 0 {
		at = min(at, dictionary)
	}
	in, buffer := bufio.NewReader(nil), make([]byte, 32<<10)
	for end := at + chunk.TotalCompressedSize(); at < end; {
		rest := io.NewSectionReader(content, at, end-at)
		in.Reset(rest)
		header, err := readPageHeader(in)
		if err != nil || header.size < 0 {
			return errors.New("a page has no valid header")
		}
		read, _ := rest.Seek(0, io.SeekCurrent) // this cannot fail
		body := at + read - int64(in.Buffered())
		if at = body + int64(header.size); !header.hasCRC {
			continue
		}
		sum := crc32.NewIEEE()
		if _, err := io.CopyBuffer(sum, io.NewSectionReader(content, body, int64(header.size)), buffer); err != nil {
			return err
		}
		if sum.Sum32() != uint32(header.crc) {
			return errors.New("a page does not match its checksum")
		}
	}
	return nil
}

// A pageHeader has two fields of the struct PageHeader in the format's parquet.thrift.
type pageHeader struct {
	size, crc int32
	hasCRC    bool
}

func readPageHeader(in io.Reader) (h pageHeader, err error) {
	const sizeField, crcField = 3, 4
	ctx, p := context.Background(), thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: in}, nil)
	for {
		_, typ, field, err := p.ReadFieldBegin(ctx)
		switch {
		case err != nil || typ == thrift.STOP:
			return h, err
		case field == sizeField:
			h.size, err = p.ReadI32(ctx)
		case field == crcField:
			h.crc, err = p.ReadI32(ctx)
			h.hasCRC = true
		default:
			err = p.Skip(ctx, typ)
		}
		if err != nil {
			return h, err
		}
	}
}

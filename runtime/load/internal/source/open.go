package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Opener opens a regular file of one format. The table's Close need not close the file.
type Opener func(file *os.File, size int64) (*Table, error)

var openers = map[string]Opener{}

// Register links a format. Only an init function may call it.
func Register(format string, open Opener) { openers[format] = open }

// Layout is what the caller knows of a file that may be delimited text.
type Layout struct {
	Edges bool
	// IsHeader decides whether the first row, given as the names of columns, is that or is data.
	IsHeader func([]Column) (bool, error)
}

// Open opens a file with the options of a statement. Where they leave the format open it goes by the content,
// never the name.
func Open(ctx context.Context, path string, options *abi.Copy, layout Layout) (*Table, error) {
	s, err := openStream(ctx, path)
	if err != nil {
		return nil, err
	}
	table, err := s.table(options, layout)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if len(table.Columns) > maxColumns {
		return nil, errors.Join(errColumns, table.Close())
	}
	return table, nil
}

var (
	jsonObject = regexp.MustCompile(`^\s*(?:(?:#|//|\x60).*\s*)*\{\s*["}]`) // below a comment too, for an error that says so
	jsonArray  = regexp.MustCompile(`^\s*\[\s*(?:[-"\[{]|[\d.]+\s*[,\]])`)
)

func (s *stream) table(options *abi.Copy, layout Layout) (*Table, error) {
	format := options.Format
	if format == "" {
		var err error
		if format, err = binaryFormat(s.in); err != nil {
			return nil, err
		}
	}
	if format == copyoption.Parquet || format == copyoption.Arrow {
		return s.binaryTable(format)
	}
	text, err := newChunker(s, options)
	if err != nil {
		return nil, err
	}
	switch start := text.peek(); {
	case format == copyoption.JSONL || format == "" && jsonObject.Match(start):
		return openJSONL(text, options)
	case format == "" && jsonArray.Match(start):
		return nil, fmt.Errorf("%w format: the file starts with a JSON array; write it as JSON Lines, an object a line", runtime.ErrUnsupported)
	case matrixBanner.Match(start):
		return openMatrix(text, layout.Edges)
	default:
		return openDelimited(text, options, layout)
	}
}

func (s *stream) binaryTable(format string) (*Table, error) {
	open, linked := openers[format]
	if !linked {
		return nil, fmt.Errorf("%w format: this program does not link %s; write format='%[2]s' in the COPY and generate again, "+
			"or import _ \"github.com/gfqlc/gfqlc/runtime/load/%[2]s\"", runtime.ErrUnsupported, format)
	}
	if s.compressed || !s.regular {
		return nil, fmt.Errorf("%w: %s is read only from a regular file that is not compressed as a whole", runtime.ErrUnsupported, format)
	}
	table, err := open(s.file, s.size)
	if err != nil {
		return nil, err
	}
	table.Format, table.Runs = format, closing{table.Runs, s}
	return table, nil
}

// closing closes a file after its runs.
type closing struct {
	Runs
	file io.Closer
}

func (c closing) Close() error { return cmp.Or(c.Runs.Close(), c.file.Close()) }

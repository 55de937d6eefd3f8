package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func scanAll(text []byte) (rows [][]string, lines []int, err error) {
	s, err := newScanner(bytes.NewReader(text), ',')
	for err == nil {
		if err = s.next(); err == nil {
			var row []string
			for _, c := range s.row {
				row = append(row, string(c.text))
			}
			rows, lines = append(rows, row), append(lines, s.line)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, lines, err
}

// The first row is as long as it takes to put the end of the buffer anywhere in the others.
func TestScannerReadsWhatEncodingCSVWrites(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("a\",\n é")))
	rapid.Check(t, func(t *rapid.T) {
		rows := [][]string{{strings.Repeat("x", startBufferBytes-rapid.IntRange(-2, 60).Draw(t, "slack"))}}
		for _, row := range rapid.SliceOf(rapid.SliceOf(text)).Draw(t, "rows") {
			rows = append(rows, append(row, "end"))
		}
		var file bytes.Buffer
		if err := stdcsv.NewWriter(&file).WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		got, lines, err := scanAll(file.Bytes())
		if diff := cmp.Diff(rows, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		line := 1
		for i, row := range rows {
			if lines[i] != line {
				t.Fatalf("row %d is on line %d, want %d", i, lines[i], line)
			}
			line += 1 + strings.Count(strings.Join(row, ""), "\n")
		}
	})
}

func TestLineEndingAcrossBuffers(t *testing.T) {
	for slack := range 4 {
		_, lines, err := scanAll([]byte(strings.Repeat("x", startBufferBytes-slack) + "\r\ny\r\n"))
		if err != nil || !slices.Equal(lines, []int{1, 2}) {
			t.Errorf("with %d bytes to spare, the rows are on lines %v: %v", slack, lines, err)
		}
	}
}

func TestRowLimit(t *testing.T) {
	_, _, err := scanAll(append([]byte(`"`), bytes.Repeat([]byte("x\n"), maxRowBytes/2)...))
	if err == nil || !strings.Contains(err.Error(), "quote left open") {
		t.Errorf("got %v, want the limit on a row", err)
	}
}

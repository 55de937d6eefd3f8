package source

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/runtime"
)

type scanned struct {
	Rows  [][]string
	Lines []int
	Err   string
}

func (s *scanned) add(scan *scanner) (err error) {
	var row Row
	for err = scan.Next(&row); err == nil; err = scan.Next(&row) {
		var cells []string
		for _, c := range row.Cells {
			cells = append(cells, string(c.Text))
		}
		s.Rows, s.Lines = append(s.Rows, cells), append(s.Lines, row.Line)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	s.Err = err.Error()
	return err
}

func scanChunks(d dialect, text []byte) (s scanned, err error) {
	c := &chunker{text: bytes.NewReader(text), line: 1}
	for err == nil {
		next, end := c.next(nil, d.rowsIn)
		if end != nil {
			break
		}
		err = s.add(newScanner(d, next))
	}
	return s, err
}

// The first row is as long as it takes to put the end of a chunk anywhere in the others.
func TestScannerReadsWhatEncodingCSVWrites(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("a\",\n é")))
	rapid.Check(t, func(t *rapid.T) {
		want := scanned{Rows: [][]string{{strings.Repeat("x", chunkBytes-rapid.IntRange(-2, 60).Draw(t, "slack"))}}}
		for _, row := range rapid.SliceOf(rapid.SliceOf(text)).Draw(t, "rows") {
			want.Rows = append(want.Rows, append(row, "end"))
		}
		line := 1
		for _, row := range want.Rows {
			want.Lines = append(want.Lines, line)
			line += 1 + strings.Count(strings.Join(row, ""), "\n")
		}
		var file bytes.Buffer
		if err := csv.NewWriter(&file).WriteAll(want.Rows); err != nil {
			t.Fatal(err)
		}
		got, _ := scanChunks(dialect{delim: ','}, file.Bytes())
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

// Wherever a read ends, cutting there must change no row, line or error.
func TestCutAgreesWithScanner(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", `"`, `""`, ",", ", ", " ", "\t", "\n", "\r", "\r\n", "#", "# ", `"a"`, "\"\n\""})
	rapid.Check(t, func(t *rapid.T) {
		d := dialect{delim: rapid.SampledFrom([]byte{',', '\t', blanks}).Draw(t, "delim")}
		d.spaced = d.delim != blanks && rapid.Bool().Draw(t, "spaced")
		d.comments = comments(rapid.IntRange(0, int(allComments)).Draw(t, "comments"))
		text := strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "text"), "")
		var want scanned
		_ = want.add(newScanner(d, chunk{text: []byte(text), line: 1}))
		for read := range len(text) {
			cut := d.rowsIn([]byte(text[:read]))
			var got scanned
			if got.add(newScanner(d, chunk{text: []byte(text[:cut]), line: 1})) == nil {
				_ = got.add(newScanner(d, chunk{text: []byte(text[cut:]), line: 1 + countLines([]byte(text[:cut]))}))
			}
			if !slices.EqualFunc(want.Rows, got.Rows, slices.Equal) || !slices.Equal(want.Lines, got.Lines) || want.Err != got.Err {
				t.Fatalf("cut at %d: %s", cut, cmp.Diff(want, got))
			}
		}
	})
}

func TestLineEndingAcrossChunks(t *testing.T) {
	for slack := range 4 {
		got, err := scanChunks(dialect{delim: ','}, []byte("a\r\n"+strings.Repeat("x", chunkBytes-3-slack)+"\r\ny\r\n"))
		if err != nil || !slices.Equal(got.Lines, []int{1, 2, 3}) {
			t.Errorf("with %d bytes to spare, the rows are on lines %v: %v", slack, got.Lines, err)
		}
	}
}

func TestLimitsOfARow(t *testing.T) {
	long := bytes.Repeat([]byte("x"), maxRowBytes+1)
	if _, err := scanChunks(dialect{delim: ','}, long); !errors.Is(err, runtime.ErrLimit) {
		t.Errorf("got %v, want the limit on a row", err)
	}
	long[0] = '"'
	if _, err := scanChunks(dialect{delim: ','}, long); err == nil || !strings.Contains(err.Error(), "quote is not closed") {
		t.Errorf("got %v, want the quote blamed", err)
	}
	if _, err := scanChunks(dialect{delim: ','}, bytes.Repeat([]byte("x,"), maxColumns)); !errors.Is(err, runtime.ErrLimit) {
		t.Errorf("got %v, want the limit on columns", err)
	}
}

func TestBareCellEndsAtItsFirstStop(t *testing.T) {
	delims := []byte{',', ';', '|', '\t', blanks, 0x01, 0x1f, 0xa7}
	// Beside the stops, the bytes next to them in value, which a borrow can mark.
	alphabet := slices.Concat(delims, []byte("\n\r\x00\x0b\x0c\x0e!+-:}\x7f\x80\x8d\xa6\xac\xff"), bytes.Repeat([]byte("a"), 40))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.SampledFrom(alphabet), 8, 40).Draw(t, "text")
		scan := newScanner(dialect{delim: rapid.SampledFrom(delims).Draw(t, "delim")}, chunk{text: text})
		for start := range len(text) + 1 {
			want, wantHigh := start, false
			for ; want < len(text) && !scan.stops[text[want]]; want++ {
				wantHigh = wantHigh || text[want] >= 0x80
			}
			if end, union := scan.bareEnd(start); end != want || (union&highBits != 0) != wantHigh {
				t.Fatalf("from %d: got the end %d and the union %#x, want %d and a high bit: %t", start, end, union, want, wantHigh)
			}
		}
	})
}

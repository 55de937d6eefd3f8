package source

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
)

// sampleRows is how many rows decide a file's dialect and its header.
const sampleRows = 100

// A sample is the first rows of a file, read with one delimiter.
type sample struct {
	delim byte
	rows  []sampleRow
	// width is the commonest beyond 1, or 1. votes counts the rows that have it, and last is one of them.
	width, votes int
	last         sampleRow
}

type sampleRow struct {
	// cells are trimmed. A row that cannot be split is broken, and has its first line as its only cell.
	cells  []string
	broken bool
	// text is the first line, and start is where it lies in the file's start.
	text       []byte
	start      int
	afterBlank bool
	// quoted counts the cells in quotes, and needless those that would be the same without.
	quoted, needless int
}

const usualDelims = "\t,;|"

// sniff samples with the delimiter that makes the most rows equally wide. Blanks separate only edges, since
// other files may have one column of names.
func sniff(text []byte, edges bool) (sample, error) {
	tied := []sample{{}}
	for _, delim := range []byte(usualDelims) {
		if s := newSample(text, delim); s.votes > tied[0].votes || s.votes == 0 && tied[0].votes == 0 && delim == ',' {
			tied = []sample{s}
		} else if s.votes == tied[0].votes && s.votes > 0 {
			tied = append(tied, s)
		}
	}
	best := tied[0]
	if s := newSample(text, blanks); edges && (s.votes > best.votes && (best.votes == 0 || best.delim == '\t') ||
		s.votes >= best.votes && s.last.numbered() && !slices.ContainsFunc(tied, func(t sample) bool { return t.last.numbered() })) {
		return s, nil
	}
	// No text has a tab in every row by chance.
	if len(tied) == 1 || best.delim == '\t' && !strings.HasSuffix(best.last.cells[0], ",") {
		return best, nil
	}
	if clean := slices.DeleteFunc(slices.Clone(tied), sample.mixed); len(clean) == 1 {
		return clean[0], nil
	}
	return best, fmt.Errorf("the cells of %s could be separated by %q or by %q; say which, as with %s",
		Quote(best.last.text), best.delim, tied[1].delim, copyoption.Advice("delim", string(tied[1].delim)))
}

// mixed reports whether a row's first two cells hold another delimiter, or the delimiter looks like a comma in prose.
func (s sample) mixed() bool {
	return s.last.spaced(s.delim) || slices.ContainsFunc(s.last.cells[:2], func(cell string) bool {
		return strings.ContainsAny(cell, usualDelims) && !parse.IsDatum(cell)
	})
}

func newSample(text []byte, delim byte) sample {
	s := sample{delim: delim, width: 1}
	scan := newScanner(dialect{delim: delim, spaced: delim != blanks}, chunk{text: bytes.Clone(text)})
	var row Row
	for afterBlank := false; scan.at < len(text) && len(s.rows) < sampleRows; {
		r := sampleRow{start: scan.at, afterBlank: afterBlank}
		r.text, _ = firstLine(text[scan.at:])
		if _, err := scan.split(&row); err != nil {
			scan.skipLine()
			r.cells, r.broken = []string{string(r.text)}, true
		} else if afterBlank = blank(&row); afterBlank {
			continue
		}
		for i := 0; !r.broken && i < len(row.Cells); i++ {
			c := row.Cells[i]
			if r.cells = append(r.cells, strings.TrimPrefix(String(parse.Trim(c.Text)), byteOrderMark)); c.Quoted {
				if r.quoted++; !copyoption.NeedsQuotes(String(c.Text)) {
					r.needless++
				}
			}
		}
		s.rows = append(s.rows, r)
	}
	voters := slices.DeleteFunc(slices.Clone(s.rows), sampleRow.hashed)
	if len(voters) == 0 {
		voters = slices.DeleteFunc(slices.Clone(s.rows), sampleRow.comment)
	}
	votes := map[int]int{}
	for _, r := range voters {
		width := len(r.cells)
		if votes[width]++; width > 1 && votes[width] >= s.votes {
			s.width, s.votes, s.last = width, votes[width], r
		}
	}
	return s
}

// columns returns the table that would have a row as its header.
func (s *sample) columns(header int) []Column {
	names := s.rows[header].cells
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	for _, r := range s.rows[header+1:] {
		if len(r.cells) == len(names) && !r.comment() && !slices.EqualFunc(r.cells, names, strings.EqualFold) {
			for i, cell := range r.cells {
				columns[i].Sample = append(columns[i].Sample, cell)
			}
		}
	}
	return columns
}

// keepsNulls reports whether the header has the mark of gfqlc's own CSV with a row of nulls: one name, and no other cell,
// is in quotes that it does not need, unless every name needs them. Other programs quote all text or only what they must.
func (s *sample) keepsNulls() bool {
	header := s.rows[0]
	// Quoting all text leaves the same mark on a single column of numbers.
	if len(header.cells) == 1 && len(s.rows) > 1 && copyoption.StartsLikeData(s.rows[1].cells[0]) {
		return false
	}
	return s.delim == ',' && (header.needless == 1 || header.needless == 0 && header.quoted == len(header.cells)) &&
		!slices.ContainsFunc(s.rows[1:], func(r sampleRow) bool { return r.needless > 0 })
}

// spaced reports whether a space follows every delimiter that a quote does not.
func (r sampleRow) spaced(delim byte) bool {
	count := func(after string) int { return bytes.Count(r.text, append([]byte{delim}, after...)) }
	return delim != blanks && count(" ") > 0 && count(" ")+count(`"`) == count("")
}

func (r sampleRow) hashed() bool  { return allComments.has(r.text) }
func (r sampleRow) comment() bool { return plainComments.has(r.text) }

func (r sampleRow) filled() int {
	return len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" }))
}

// wordy reports whether a row could be a header.
func (r sampleRow) wordy() bool { return !r.broken && !slices.ContainsFunc(r.cells, parse.IsDatum) }

// numbered reports whether a row starts with two whole numbers.
func (r sampleRow) numbered() bool {
	return len(r.cells) > 1 && !slices.ContainsFunc(r.cells[:2], func(cell string) bool {
		_, ok := parse.Int(parse.PlainMinus(Bytes(cell)))
		return !ok
	})
}

package source

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/copyoption"
)

// This file finds where a table starts. To take a row of data for a title or a header would lose it, so each rule
// asks for evidence, and what is left over is an error further on.

// dropComments removes the comments above the table, and reports whether there were any. The last of them may be
// the header, as in "#src,dst".
func (s *sample) dropComments(edges, headless bool) bool {
	data := slices.IndexFunc(s.rows, func(r sampleRow) bool { return !r.hashed() })
	isRow := func(i int) bool {
		row, last := s.rows[i], i == data-1 && !headless
		switch {
		case len(row.cells) != s.width:
			return false
		case !plainComments.has(row.text):
			return data < 0 || last || !s.rows[data].numbered()
		default:
			return last && s.width > 1 && !s.rows[data].wordy() && (!edges || !s.listed())
		}
	}
	dropped := 0
	for dropped < len(s.rows) && dropped != data && !isRow(dropped) {
		dropped++
	}
	s.rows = s.rows[dropped:]
	return dropped > 0
}

// listed reports whether the delimiter is one of an edge list.
func (s *sample) listed() bool { return s.delim == '\t' || s.delim == blanks }

// mostTitleRows is how many rows may stand above a header.
const mostTitleRows = 20

// dropTitle removes a title and notes above the header. A header over numbers or dates is the surer, and goes first.
func (s *sample) dropTitle() {
	for _, sure := range []bool{true, false} {
		for i := 1; i <= min(mostTitleRows, len(s.rows)-2); i++ {
			if s.rows[i+1].wordy() != sure && s.headsTable(i) && s.belowTitle(i, sure) {
				s.rows = s.rows[i:]
				return
			}
		}
	}
}

func (s *sample) headsTable(i int) bool {
	header, alike := s.rows[i], 0
	for _, row := range s.rows[i+1:] {
		if len(row.cells) == s.width && row.filled() <= header.filled()+1 { // an index may have no name
			alike++
		}
	}
	return header.wordy() && header.filled() > 1 && len(header.cells) == s.width && 2*alike > len(s.rows)-i-1
}

func (s *sample) belowTitle(i int, sure bool) bool {
	header, top := s.rows[i], s.rows[0]
	return top.cells[0] != "" && !slices.ContainsFunc(s.rows[:i], func(row sampleRow) bool {
		switch n := row.filled(); {
		case row.broken:
			return true
		case n == 1:
			return false
		case header.afterBlank:
			return n > header.filled() || n == header.filled() && (top.filled() > 1 || !sure)
		default:
			return 2*n > header.filled() || !sure
		}
	})
}

// hasHeader decides whether the first row of a file of edges names its columns.
func (s *sample) hasHeader(usual EdgeHeader, commented bool) (bool, error) {
	first, others := s.rows[0], slices.DeleteFunc(slices.Clone(s.rows[1:]), func(r sampleRow) bool {
		return len(r.cells) != len(s.rows[0].cells) || plainComments.has(r.text)
	})
	switch {
	case len(first.cells) < 2 || usual(first.cells):
		return true, nil
	case !s.listed() && countsColumns(first):
		// pandas names unnamed columns so.
	case IsDatum(first.cells[0]) || IsDatum(first.cells[1]) || s.listed() && !first.wordy():
		return false, nil
	case namesData(first, others):
		return true, nil
	case recurs(first, others) || s.listed() && commented:
		return false, nil
	case !s.listed() && first.wordy():
		return true, nil
	}
	return false, fmt.Errorf("%s could be a header or a relationship; say which, as with %s",
		Quote(first.text), copyoption.Advice("header", "false"))
}

func countsColumns(row sampleRow) bool {
	for i, cell := range row.cells {
		if cell != fmt.Sprint(i) {
			return false
		}
	}
	return true
}

// namesData reports whether some column has a word in the first row, and below it only numbers and dates.
func namesData(first sampleRow, others []sampleRow) bool {
	for i, name := range first.cells {
		if name != "" && !IsDatum(name) &&
			slices.ContainsFunc(others, func(r sampleRow) bool { return r.cells[i] != "" }) &&
			!slices.ContainsFunc(others, func(r sampleRow) bool { return r.cells[i] != "" && !IsDatum(r.cells[i]) }) {
			return true
		}
	}
	return false
}

// recurs reports whether an endpoint of the first row is one of another, which is not the header over again.
func recurs(first sampleRow, others []sampleRow) bool {
	return slices.ContainsFunc(others, func(r sampleRow) bool {
		return !slices.Equal(r.cells, first.cells) && slices.ContainsFunc(r.cells[:2], func(cell string) bool {
			return cell != "" && slices.Contains(first.cells[:2], cell)
		})
	})
}

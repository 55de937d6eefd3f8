package source

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/copyoption"
)

// This file finds where a table starts. To take a row of data for a title would lose it, so each rule asks for
// evidence, and what is left over is an error further on.

// dropComments removes the comments above the table, and reports whether there were any. One that is as wide as
// the table may be a row of it: a key such as #golang or, if headed, the header. skipped says that the user has
// counted the lines above that.
func (s *sample) dropComments(headed, skipped bool) (bool, error) {
	data := slices.IndexFunc(s.rows, func(r sampleRow) bool { return !r.hashed() })
	top := 0
	for ; top < len(s.rows) && top != data; top++ {
		row, last := s.rows[top], top == data-1
		if len(row.cells) != s.width {
			continue
		}
		if !row.comment() && (data < 0 || !s.rows[data].numbered() || last && row.wordy()) {
			break
		}
		if !last || !headed || s.headsData(data) {
			continue
		}
		if skipped || !s.rows[data].wordy() {
			break
		}
		return false, fmt.Errorf("%s could be a comment or the header; say how many lines are above the header, as with %s",
			Quote(row.text), copyoption.Advice("skip", "0"))
	}
	s.rows = s.rows[top:]
	return top > 0, nil
}

// listed reports whether the delimiter is one of an edge list.
func (s *sample) listed() bool { return s.delim == '\t' || s.delim == blanks }

// headsData reports whether a row is surely a header.
func (s *sample) headsData(i int) bool {
	return s.rows[i].wordy() && slices.ContainsFunc(s.columns(i), Column.NamesData)
}

// mostTitleRows is how many rows may stand above a header.
const mostTitleRows = 20

// dropTitle removes a title and notes above the header. They fill fewer cells than it does, and either an empty row
// sets them off, or they fill at most half as many and the header is surely one.
func (s *sample) dropTitle() {
	most := 0
	for i := 1; i < min(mostTitleRows+1, len(s.rows)-1) && s.rows[0].cells[0] != "" && !s.rows[i-1].broken; i++ {
		header := s.rows[i]
		if most = max(most, s.rows[i-1].filled()); len(header.cells) != s.width || header.filled() <= most {
			continue
		}
		// Where every row has an empty one after it, that sets nothing off.
		if header.afterBlank && !s.rows[i+1].afterBlank && header.wordy() || 2*most <= header.filled() && s.headsData(i) {
			s.rows = s.rows[i:]
			return
		}
	}
}

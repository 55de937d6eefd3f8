package ingest

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/spell"
)

// A survey gathers the guesses for one file's columns. They hold for all the tables in the file, so that a
// property has one type throughout.
type survey struct {
	*file
	guesses []guess
	// properties, guessed and unnamed are columns. Those that are guessed may include the endpoints.
	properties, guessed, unnamed []int
}

// newSurvey takes every column as a property, except the endpoints and those with another role.
func newSurvey(f *file, ends []int) (*survey, error) {
	s := &survey{file: f, guesses: make([]guess, len(f.header))}
	named := map[string]int{}
	for i := range f.header {
		h := &f.header[i]
		s.guesses[i].seeHeading(h)
		switch same, taken := named[h.name]; {
		case slices.Contains(ends, i) || h.role != roleProperty && h.role != roleKey:
		case h.name == "":
			s.unnamed = append(s.unnamed, i)
		case taken:
			return nil, f.headerf(i, "columns %d and %d are both named `%s`", same+1, i+1, h.name)
		default:
			s.properties, named[h.name] = append(s.properties, i), i
		}
	}
	s.guessed = slices.Clone(s.properties)
	return s, nil
}

func (s *survey) addTo(d *draft, c abi.Copy) {
	for _, i := range s.properties {
		d.addColumn(s.header[i].name, &s.guesses[i], s.header)
	}
	if n := len(d.copies); n == 0 || d.copies[n-1].input != s.input { // the parts of an input share a statement
		d.copies = append(d.copies, draftCopy{c, s.input})
	}
}

// A surveyor is the share of a survey that one worker has made.
type surveyor struct {
	*reader
	survey  *survey
	guesses []guess
}

func (s *survey) newSurveyor(r *reader) surveyor {
	return surveyor{reader: r, survey: s, guesses: make([]guess, len(s.header))}
}

func (s *surveyor) seeRow() error {
	for _, i := range s.survey.guessed {
		s.guesses[i].see(s.reader, i)
	}
	for _, i := range s.survey.unnamed {
		if len(spell.Trim(s.row.Cells[i].Spelling())) > 0 {
			return s.errorf(i, "the column has no name; %s; pass over lines above the header with %s",
				s.describeHeader(), copyoption.Advice("skip", "1"))
		}
	}
	return nil
}

func (s *surveyor) commitGuesses() {
	for _, i := range s.survey.guessed {
		s.survey.guesses[i].merge(&s.guesses[i])
	}
}

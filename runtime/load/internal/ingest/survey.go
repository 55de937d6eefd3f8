package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// maxTables bounds the inferred tables of each kind, which a label column full of names would make without end.
const maxTables = 1000

var errTables = fmt.Errorf("%w: an inferred schema may have at most %d sets of labels and as many types", runtime.ErrLimit, maxTables)

// A survey reads a file for the tables that its rows belong to, and for the types of some columns. Those hold for
// all the tables, so that a property has one type throughout.
type survey struct {
	*file
	// guessed are the columns to guess, and unnamed those that must be empty.
	guessed, unnamed []int
	// pairOf, unless nil, gives the node tables that a row joins.
	pairOf func(*reader) (abi.Pair, error)
	// check, unless nil, may refuse a row.
	check func(*reader) error

	guesses []guess
	// groups are in the order of their first rows, and byLabels has the same.
	groups   []*group
	byLabels map[string]*group
}

// A group is the rows with some labels, or with a type.
type group struct {
	labels []string
	line   int
	pairs  []abi.Pair
}

// noPair stands for a dangling relationship's.
var noPair = abi.Pair{From: -1}

// properties lists every column as a property, except the endpoints and those with another role, and has them guessed.
func (s *survey) properties(ends []int) (columns []int, _ error) {
	for _, entry := range s.options.Types {
		colon := strings.LastIndexByte(entry, ':')
		typ, list := strings.CutSuffix(strings.ToLower(entry[colon+1:]), "[]")
		for _, i := range s.header.named(entry[:colon]) {
			h := &s.header[i]
			h.hint, h.list, h.exact = cmp.Or(hints[typ], canString), list, nil
			if t, _ := abi.TypeNamed(typ); isExact(&t) || t.Kind == abi.Timestamp {
				h.exact = &t
			}
		}
	}
	named := map[string]int{}
	for i, h := range s.header {
		switch same, taken := named[h.property]; {
		case slices.Contains(ends, i) || h.role > roleKey:
		case h.property == "":
			s.unnamed = append(s.unnamed, i)
		case taken:
			return nil, s.errSameName(same, i, h.property)
		default:
			columns, named[h.property] = append(columns, i), i
		}
	}
	s.guessed = append(s.guessed, columns...)
	return columns, nil
}

func (s *survey) run(c crew) error {
	s.guesses, s.byLabels = make([]guess, len(s.header)), map[string]*group{}
	for i := range s.header {
		s.guesses[i].seeHeading(&s.header[i])
	}
	if len(s.labels) == 0 {
		s.add(group{})
	}
	return s.each(s.ctx, c, s.newWorker)
}

func (s *survey) add(found group) {
	name := strings.Join(found.labels, "\x00")
	g := s.byLabels[name]
	if g == nil {
		g = &group{labels: found.labels, line: found.line}
		s.groups, s.byLabels[name] = append(s.groups, g), g
	}
	if len(found.pairs) > 0 && found.pairs[0] != noPair && !slices.Contains(g.pairs, found.pairs[0]) {
		g.pairs = append(g.pairs, found.pairs[0])
	}
}

func (s *survey) newWorker(r *reader) worker {
	type sort struct {
		labels string
		pair   abi.Pair
	}
	guesses, known := make([]guess, len(s.header)), map[sort]bool{}
	for _, i := range s.guessed {
		guesses[i].seeHeading(&s.header[i])
	}
	var found []group
	labelled := s.labelColumns()
	visit := func() (err error) {
		for _, i := range s.guessed {
			guesses[i].see(r, i)
		}
		for _, i := range labelled {
			guesses[i].severalLabels = guesses[i].severalLabels || r.hasSeveralLabels(i)
		}
		for _, i := range s.unnamed {
			if len(parse.Trim(r.row.Cells[i].AsText())) > 0 {
				return r.errorf(i, "the column has no name; %s; pass over lines above the header with %s",
					s.describeHeader(), copyoption.Advice("skip", "1"))
			}
		}
		row := sort{source.String(r.labelText()), noPair}
		if s.check != nil {
			err = s.check(r)
		}
		if s.pairOf != nil && err == nil {
			row.pair, err = s.pairOf(r)
		}
		if err != nil || row == (sort{pair: noPair}) || known[row] {
			return err
		}
		row.labels = strings.Clone(row.labels)
		labels, err := r.rowLabels()
		known[row], found = true, append(found, group{labels, r.row.Line, []abi.Pair{row.pair}})
		return err
	}
	return worker{visit: visit, commit: func() error {
		for _, i := range s.guessed {
			s.guesses[i].merge(&guesses[i])
			guesses[i] = guess{}
		}
		for _, g := range found {
			if s.add(g); len(s.groups) > maxTables {
				return s.errorIn(&g, errTables)
			}
		}
		found = nil
		return nil
	}}
}

// errorIn places an error at the labels of a group's first row.
func (s *survey) errorIn(g *group, err error) error {
	return s.place(&source.Error{Line: g.line, Column: append(slices.Clone(s.labels), absent)[0] + 1, Err: err})
}

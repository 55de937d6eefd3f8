package csv

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

type relDraft struct {
	draft
	name  string
	pairs []abi.Pair
	// joins has the pair of each copy, if the nodes are the endpoints.
	joins []abi.Pair
}

func (d *relDraft) addPair(from, to int) {
	if pair := (abi.Pair{From: from, To: to}); !slices.Contains(d.pairs, pair) {
		d.pairs = append(d.pairs, pair)
	}
}

func (in *inference) relTable(name string) *relDraft {
	if i := slices.IndexFunc(in.rels, func(d *relDraft) bool { return d.name == name }); i >= 0 {
		return in.rels[i]
	}
	in.rels = append(in.rels, &relDraft{name: name})
	return in.rels[len(in.rels)-1]
}

// An edgeSurvey finds the tables, and the pairs of each, that a file of relationships fills.
type edgeSurvey struct {
	*survey
	in    *inference
	file  EdgeFile
	ends  [2]int
	sides [2]side
	// tables are in the order of their first rows.
	tables []*relDraft
	// untyped is the error to give if some rows have a type and others do not.
	untyped error
}

func (in *inference) edgeFile(ctx context.Context, r *reader, file EdgeFile) (err error) {
	e := &edgeSurvey{in: in, file: file}
	if e.ends, err = r.endpointColumns(&abi.Copy{}, file.From, file.To, nil); err != nil {
		return err
	}
	if e.survey, err = newSurvey(r, e.ends[:]); err != nil {
		return err
	}
	for end, label := range []string{file.From, file.To} {
		if err := e.findSide(end, label); err != nil {
			return err
		}
	}
	label := r.header.withRole(roleLabel)
	var table *relDraft
	if label < 0 {
		table = e.table("")
	}
	err = r.each(ctx, len(r.header), func() error {
		if label >= 0 && (table == nil || table.name != string(trim(r.row[label].text))) {
			table = e.table(string(trim(r.row[label].text)))
			if len(trim(r.row[label].text)) == 0 && e.untyped == nil {
				e.untyped = r.errorf(label, "the relationship has no type")
			}
		}
		return cmp.Or(e.seeEnds(table), e.seeRow())
	})
	if err != nil {
		return err
	}
	if len(e.tables) > 1 && e.untyped != nil {
		return e.untyped
	}
	for _, table := range e.tables {
		e.addTo(&table.draft, in.files.copyOf("", e.file))
	}
	if len(in.files.Nodes) == 0 {
		pair := abi.Pair{From: e.sides[0].candidates[0].table, To: e.sides[1].candidates[0].table}
		in.nodes[pair.From].addColumn("id", e.guesses[e.ends[0]])
		in.nodes[pair.To].addColumn("id", e.guesses[e.ends[1]])
		for _, table := range e.tables {
			table.joins = append(table.joins, pair)
		}
	}
	return nil
}

func (e *edgeSurvey) table(name string) *relDraft {
	table := e.in.relTable(cmp.Or(name, e.file.Type, defaultRelTable))
	if !slices.Contains(e.tables, table) {
		e.tables = append(e.tables, table)
		if e.settled() {
			table.addPair(e.sides[0].candidates[0].table, e.sides[1].candidates[0].table)
		}
	}
	return table
}

// settled reports whether the rows' keys have no say in which tables they join.
func (e *edgeSurvey) settled() bool {
	return len(e.sides[0].candidates) == 1 && len(e.sides[1].candidates) == 1
}

// findSide lists the tables that an end may be in.
func (e *edgeSurvey) findSide(end int, label string) error {
	in, space := e.in, e.header[e.ends[end]].space
	if len(in.files.Nodes) == 0 {
		table := in.nodeTable(cmp.Or(label, space))
		in.nodes[table].key = "id"
		e.sides[end].include(table, nil, nil)
		return nil
	}
	spaced := in.spaces[space]
	labelled := func(label string) []int {
		var tables []int
		for i, d := range in.nodes {
			if label == "" || slices.Contains(d.labels, label) {
				tables = append(tables, i)
			}
		}
		return tables
	}
	tables := labelled(label)
	if label == "" && len(spaced) > 0 {
		tables = spaced
	} else if label == "" && len(labelled(space)) > 0 {
		tables = labelled(space)
	}
	for _, table := range tables {
		if d := in.nodes[table]; d.key != "" {
			e.sides[end].include(table, new(d.keyType()), d.keys)
		}
	}
	if label != "" && len(e.sides[end].candidates) == 0 {
		return e.fileError(fmt.Errorf("no node file has the label `%s`", label))
	}
	return nil
}

func (e *edgeSurvey) seeEnds(table *relDraft) error {
	if len(e.in.files.Nodes) == 0 {
		e.guesses[e.ends[0]].see(e.reader, e.ends[0])
		e.guesses[e.ends[1]].see(e.reader, e.ends[1])
	}
	if e.settled() {
		return nil
	}
	var tables [2]int
	for end, column := range e.ends {
		switch found := e.sides[end].find(e.reader, column); {
		case len(found) == 1:
			tables[end] = found[0]
		case len(found) > 1:
			name := func(i int) string { return cmp.Or(strings.Join(e.in.nodes[found[i]].labels, ":"), defaultNodeTable) }
			return e.ambiguous(column, name(0), name(1))
		case e.in.files.SkipDangling:
			return nil
		default:
			return e.errorf(column, "%w: no node has the key %s", runtime.ErrDangling, quote(e.row[column].text))
		}
	}
	table.addPair(tables[0], tables[1])
	return nil
}

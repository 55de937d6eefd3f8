package ingest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/internal/progress"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// This file infers which node tables a file of relationships joins.

// labelsInHeader returns the labels that the endpoints are named after, as PersonId and CityId are, if exactly
// two columns are named so and no others as endpoints.
func (in *inference) labelsInHeader(h header) (from, to string) {
	var labels []string
	for i := range h {
		for _, d := range in.nodes {
			if at := slices.IndexFunc(d.labels, func(label string) bool { return byName(fold(label))(&h[i], 0) }); at >= 0 && len(d.copies) > 0 {
				labels = append(labels, d.labels[at])
				break
			}
		}
	}
	if len(labels) != 2 || h.namesEnds() {
		return "", ""
	}
	return labels[0], labels[1]
}

func (in *inference) integerKeys() bool {
	return len(in.nodeInputs) > 0 && !slices.ContainsFunc(in.nodes, func(d *draft) bool {
		return d.key != "" && d.property(d.key, nil).keyType().Kind != abi.Int64
	})
}

// findSides lists the tables that each end may be in, given their labels, which may be empty. If there is a choice,
// it has the survey look for each row's keys.
func (in *inference) findSides(s *survey, ends [2]int, labels ...string) (tables [2][]int, _ error) {
	for end, label := range labels {
		space := s.header[ends[end]].space
		if len(in.nodeInputs) == 0 {
			tables[end], s.guessed = []int{draftFor(&in.nodes, "", cmp.Or(label, space))}, append(s.guessed, ends[end])
			in.nodes[tables[end][0]].key = "id"
			continue
		}
		spaced := space != "" && slices.ContainsFunc(in.nodes, func(d *draft) bool { return d.space == space })
		if !spaced && slices.ContainsFunc(in.nodes, func(d *draft) bool { return slices.Contains(d.labels, space) }) {
			label = cmp.Or(label, space)
		}
		for i, d := range in.nodes {
			if d.key != "" && (label == "" || slices.Contains(d.labels, label)) && (!spaced || d.space == space) {
				tables[end] = append(tables[end], i)
			}
		}
		if len(tables[end]) == 0 && label != "" {
			return tables, s.place(fmt.Errorf("no node file has the label `%s`", label))
		} else if len(tables[end]) == 0 {
			return tables, s.place(fmt.Errorf("%w: no node file has rows with a key", runtime.ErrDangling))
		}
	}
	if len(tables[0]) == 1 && len(tables[1]) == 1 {
		return tables, nil
	}
	l, err := in.loadKeys()
	if err != nil {
		return tables, err
	}
	var sides [2]side
	for end := range sides {
		for _, table := range tables[end] {
			sides[end].include(l, table)
		}
	}
	s.pairOf = func(r *reader) (abi.Pair, error) {
		var pair [2]int
		for end, column := range ends {
			switch found := sides[end].find(make([]int, 0, 4), r, column); {
			case len(found) == 1:
				pair[end] = found[0]
			case len(found) > 1:
				return noPair, r.ambiguous(column, l.schema, found[0], found[1])
			case r.options.Dangling == "skip":
				return noPair, nil
			default:
				return noPair, r.errorf(column, "%w: no node has the key %s", runtime.ErrDangling, r.quote(column))
			}
		}
		return abi.Pair{From: pair[0], To: pair[1]}, nil
	}
	return tables, nil
}

// readKeys loads the node tables with only their keys, so that those are read exactly as the load will read them.
func (in *inference) readKeys() (*loader, error) {
	schema, err := schemaOf(in.nodes, nil)
	if err != nil {
		return nil, err
	}
	for i, t := range schema.Nodes {
		if schema.Nodes[i].Columns = nil; t.Key != abi.NoKey {
			schema.Nodes[i].Columns, schema.Nodes[i].Key = t.Columns[t.Key:t.Key+1], 0
		}
	}
	text, err := json.Marshal(schema)
	if err != nil {
		return nil, err
	}
	b, err := runtime.NewBuilder(string(text))
	if err != nil {
		return nil, err
	}
	l := newLoader(progress.With(in.ctx, nil), b, schema, "")
	l.searched = slices.Repeat([]bool{true}, len(schema.Nodes))
	return l, l.load()
}

package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/internal/progress"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

type inference struct {
	ctx                    context.Context
	crew                   crew
	nodeInputs, edgeInputs []*input
	nodes, rels            []*draft
	orders                 orders
	assumed                []assumedHeader
	// loadKeys reads the keys of the nodes, the first time that relationships must search them.
	loadKeys func() (*loader, error)
}

// Infer reads every row of some files, and returns a schema that loads them.
func Infer(ctx context.Context, nodes, edges []Loose) (string, error) {
	inputs, err := looseInputs(ctx, nodes, edges)
	if err != nil {
		return "", err
	}
	in := &inference{ctx: ctx, crew: newCrew(), nodeInputs: inputs[:len(nodes)], edgeInputs: inputs[len(nodes):], orders: orders{}}
	in.loadKeys = sync.OnceValues(in.readKeys)
	in.crew <- struct{}{}
	var size int64
	for _, input := range inputs {
		for _, p := range input.parts {
			size += p.size
		}
	}
	progress.From(ctx).Begin("inferring", size)
	for _, input := range inputs {
		see := in.nodeFile
		if input.edges {
			see, input.nodes = in.edgeFile, in.nodeInputs
		}
		err := input.readAll(func(f *file) error {
			if f.empty() && len(input.parts) > 1 {
				return nil
			}
			return see(&survey{file: f})
		})
		if err != nil {
			return "", err
		}
	}
	return schemaText(schemaOf(in.nodes, in.rels))
}

// Loose is a file that no statement names.
type Loose struct {
	Path, Label string
	Options     map[string]string
}

// looseInputs finds the parts of files that will be read now and again to load them, which a pipe would not survive.
// The Table of their options is a label, a type or empty.
func looseInputs(ctx context.Context, nodes, edges []Loose) (inputs []*input, _ error) {
	for i, file := range slices.Concat(nodes, edges) {
		c, tables := &abi.Copy{Table: file.Label, File: file.Path}, copyoption.Nodes
		if i >= len(nodes) {
			tables = copyoption.Rels
		}
		for _, name := range slices.Sorted(maps.Keys(file.Options)) {
			if err := copyoption.Set(c, tables|copyoption.Inferred, name, file.Options[name]); err != nil {
				return nil, fmt.Errorf("%s: %w", file.Path, err)
			}
		}
		parts, err := findParts("", c)
		if err != nil {
			return nil, err
		}
		if !parts[0].regular {
			return nil, fmt.Errorf("%s: not a regular file, so it cannot be read twice", parts[0].path)
		}
		inputs = append(inputs, newInput(ctx, c, parts, tables == copyoption.Rels))
	}
	return inputs, nil
}

func schemaText(schema *abi.Schema, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(schema)
	return string(text), err
}

// statement adds to a file's options what its content showed and a declared schema would need to be told.
func (f *file) statement() draftCopy {
	c := draftCopy{Copy: *f.options, input: f.input}
	if f.Headless {
		c.Header = new(false)
	}
	if (f.Format == copyoption.Parquet || f.Format == copyoption.Arrow) && copyoption.Linked(&c.Copy) != f.Format {
		c.Format = f.Format
	}
	return c
}

func (in *inference) nodeFile(s *survey) error {
	if s.empty() {
		return s.headerf(-1, "the file has no columns")
	}
	var key heading
	column, err := s.keyColumn(&want{Copy: s.options}, len(in.edgeInputs) > 0)
	if err != nil {
		return err
	}
	if column == absent {
		s.watchSums()
	} else {
		if key = s.header[column]; key.property == "" || key.role > roleKey {
			return s.headerf(column, "the column holds no property, so it cannot be the key")
		}
		if s.lead.assumed && s.path == s.lead.path && !key.NamesData() {
			in.assumed = append(in.assumed, assumedHeader{key.Name, s.headerf(0, "%w", s.header.errFirstRow("a node"))})
		}
	}
	columns, err := s.properties(nil)
	if err == nil {
		err = s.run(in.crew)
	}
	if err != nil {
		return err
	}
	label := s.options.Table
	if label == "" && key.label == "" && len(s.labels) == 0 {
		label = key.space
	}
	for _, g := range s.groups {
		table := draftFor(&in.nodes, key.space, append(g.labels, label, key.label)...)
		d := in.nodes[table]
		switch {
		case table >= maxTables:
			return s.errorIn(g, errTables)
		case len(d.copies) == 0:
			d.key = key.property
		case d.key != key.property && (key.property == "" || d.property(key.property, s.header).name != d.key):
			return s.place(fmt.Errorf("the key is `%s`, but in %s, whose nodes have the same labels, it is `%s`; "+
				"give the files different labels with --nodes Label=FILE", key.property, d.copies[0].File, d.key))
		}
		d.add(s, columns, s.statement())
	}
	return nil
}

func (in *inference) edgeFile(s *survey) error {
	if s.empty() {
		s.header, _, _ = parseHeader([]source.Column{{Name: source.Unnamed(0)}, {Name: source.Unnamed(1)}}, true, false)
	}
	c := s.statement()
	if c.From == "" && c.To == "" {
		c.From, c.To = in.labelsInHeader(s.lead.header)
	}
	ends, by, err := s.endpointColumns(&want{Copy: &c.Copy, tables: [2]string{c.From, c.To}, integers: in.integerKeys()})
	if err != nil {
		return err
	}
	if source, target := s.header[ends[0]].Name, s.header[ends[1]].Name; by != outright && source != target {
		c.Source, c.Target = source, target
	}
	sides, err := in.findSides(s, ends, c.From, c.To)
	if err != nil {
		return err
	}
	s.check = s.checkAssumed(in.assumed, ends)
	columns, err := s.properties(ends[:])
	if err == nil {
		err = s.run(in.crew)
	}
	if err != nil {
		return err
	}
	// Where the keys have no say, or no row shows a pair, it is the first that there can be.
	first := abi.Pair{From: sides[0][0], To: sides[1][0]}
	if len(in.nodeInputs) == 0 {
		c.pair = &first
		for end, column := range ends {
			// Each end is judged alone, since one may have numbers and the other names.
			g := &s.guesses[column]
			if err := g.check(g.keyType(), true); err != nil {
				return err
			}
			g.settled = true
			in.nodes[sides[end][0]].property("id", nil).merge(g)
		}
	}
	for _, g := range s.groups {
		name := append(g.labels, cmp.Or(s.options.Table, defaultRelTable))[0]
		table := draftFor(&in.rels, "", name)
		switch {
		case table >= maxTables:
			return s.errorIn(g, errTables)
		case len(g.labels) == 0 && len(s.groups) > 1 && (len(s.groups) > 2 || s.byLabels[name] == nil):
			return s.errorIn(g, errors.New("the relationship has no type"))
		case by == positional:
			if err := in.orders.check(s.file, name, ends); err != nil {
				return err
			}
		}
		if len(g.pairs) == 0 {
			g.pairs = []abi.Pair{first}
		}
		d := in.rels[table]
		d.pairs = append(d.pairs, slices.DeleteFunc(g.pairs, func(p abi.Pair) bool { return slices.Contains(d.pairs, p) })...)
		d.add(s, columns, c)
	}
	return nil
}

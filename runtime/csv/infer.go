package csv

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The names of the tables whose files give none.
const (
	defaultNodeTable = "Node"
	defaultRelTable  = "EDGE"
)

// Infer reads every row of the files, and returns a schema whose COPY statements load them, in the form that
// [runtime.NewBuilder] takes.
//
// There is a node table for each set of labels and a relationship table for each type. A column has the first
// of INT64, DOUBLE, BOOL, DATE, TIMESTAMP and STRING that holds all of its cells without loss. Without node
// files the nodes are the endpoints, keyed id.
func Infer(ctx context.Context, files Files) (string, error) {
	in := &inference{files: files, spaces: map[string][]int{}}
	for _, file := range files.Nodes {
		if err := readAhead(file.Path, func(r *reader) error { return in.nodeFile(ctx, r, file) }); err != nil {
			return "", err
		}
	}
	for _, table := range in.nodes {
		table.settleKeys()
	}
	for _, file := range files.Edges {
		if err := readAhead(file.Path, func(r *reader) error { return in.edgeFile(ctx, r, file) }); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(in.schema())
	return string(text), err
}

type inference struct {
	files  Files
	nodes  []*nodeDraft
	rels   []*relDraft
	spaces map[string][]int
}

// A draft is a table as far as the files so far show it.
type draft struct {
	names   []string
	guesses []guess
	// copies lack the table's name.
	copies []abi.Copy
}

func (d *draft) addColumn(name string, g guess) {
	if i := slices.Index(d.names, name); i >= 0 {
		d.guesses[i].merge(g)
		return
	}
	d.names, d.guesses = append(d.names, name), append(d.guesses, g)
}

func (d *draft) columns() abi.Columns {
	columns := make(abi.Columns, len(d.names))
	for i, name := range d.names {
		columns[i] = abi.Field{Name: name, Type: d.guesses[i].columnType()}
	}
	return columns
}

func (d *draft) copiesInto(table string) []abi.Copy {
	for i := range d.copies {
		d.copies[i].Table = table
	}
	return d.copies
}

func (in *inference) schema() *abi.Schema {
	schema := &abi.Schema{}
	taken := map[string]bool{}
	for _, d := range in.rels {
		taken[d.name] = true
	}
	for _, d := range in.nodes {
		table := abi.NodeTable{Name: in.tableName(d, taken), Labels: d.labels, Columns: d.columns(), Key: abi.NoKey}
		if d.key != "" {
			table.Key = table.Columns.Index(d.key)
			table.Columns[table.Key].Type = d.keyType()
		}
		schema.Nodes = append(schema.Nodes, table)
		schema.Copies = append(schema.Copies, d.copiesInto(table.Name)...)
	}
	for _, d := range in.rels {
		for i, pair := range d.joins {
			d.copies[i].From, d.copies[i].To = schema.Nodes[pair.From].Name, schema.Nodes[pair.To].Name
		}
		schema.Rels = append(schema.Rels, abi.RelTable{Name: d.name, Pairs: d.pairs, Columns: d.columns()})
		schema.Copies = append(schema.Copies, d.copiesInto(d.name)...)
	}
	return schema
}

// tableName gives a table a label's name only if no other table has the label. A COPY's from and to can then
// keep their meaning of every table with that label.
func (in *inference) tableName(d *nodeDraft, taken map[string]bool) string {
	base := cmp.Or(strings.Join(d.labels, "_"), defaultNodeTable)
	name := base
	for n := 2; taken[name] || slices.ContainsFunc(in.nodes, func(other *nodeDraft) bool {
		return other != d && slices.Contains(other.labels, name)
	}); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

// A survey gathers the guesses for one file's columns. They hold for all the tables in the file, so that a
// property has one type throughout.
type survey struct {
	*reader
	guesses []guess
	// properties and unnamed are columns.
	properties, unnamed []int
}

// newSurvey takes every column as a property, except the endpoints and those with another role.
func newSurvey(r *reader, ends []int) (*survey, error) {
	s := &survey{reader: r, guesses: make([]guess, len(r.header))}
	for i := range r.header {
		h := &r.header[i]
		s.guesses[i] = newGuess(h)
		end := slices.Contains(ends, i)
		switch same := slices.IndexFunc(s.properties, func(j int) bool { return r.header[j].name == h.name }); {
		case end || h.role != roleProperty && h.role != roleKey:
		case h.name == "":
			s.unnamed = append(s.unnamed, i)
		case same >= 0:
			return nil, r.errorf(i, "columns %d and %d are both named `%s`", s.properties[same]+1, i+1, h.name)
		default:
			s.properties = append(s.properties, i)
		}
	}
	return s, nil
}

func (s *survey) seeRow() error {
	for _, i := range s.properties {
		s.guesses[i].see(s.reader, i)
	}
	for _, i := range s.unnamed {
		if len(trim(s.row[i].text)) > 0 {
			return s.errorf(i, "the column has no name; %s", s.describeHeader())
		}
	}
	return nil
}

func (s *survey) addTo(d *draft, c abi.Copy) {
	for _, i := range s.properties {
		d.addColumn(s.header[i].name, s.guesses[i])
	}
	d.copies = append(d.copies, c)
}

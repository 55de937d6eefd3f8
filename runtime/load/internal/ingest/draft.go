package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The names of the tables whose files give none.
const (
	defaultNodeTable = "Node"
	defaultRelTable  = "EDGE"
)

// A draft is a table as far as the files so far show it.
type draft struct {
	// labels is sorted. A relationship table has one, its type.
	labels []string
	// space and key are a node table's key space and the name of its key, or are empty.
	space, key string
	pairs      []abi.Pair
	properties []*property
	copies     []draftCopy
}

type property struct {
	guess
	name, folded string
}

type draftCopy struct {
	abi.Copy
	input *input
	// pair is set if the nodes are the endpoints.
	pair *abi.Pair
}

// draftFor returns the index of the draft with a key space and some labels, of which the empty ones do not count.
func draftFor(drafts *[]*draft, space string, labels ...string) int {
	labels = slices.Compact(slices.DeleteFunc(slices.Sorted(slices.Values(labels)), func(label string) bool { return label == "" }))
	i := slices.IndexFunc(*drafts, func(d *draft) bool { return slices.Equal(d.labels, labels) && d.space == space })
	if i < 0 {
		i, *drafts = len(*drafts), append(*drafts, &draft{labels: append([]string{}, labels...), space: space})
	}
	return i
}

// property returns the one that a column belongs to, adding it if need be. Another file may spell its name otherwise.
func (d *draft) property(name string, h header) *property {
	folded := fold(name)
	i := slices.IndexFunc(d.properties, func(p *property) bool { return p.name == name })
	if i < 0 {
		i = slices.IndexFunc(d.properties, func(p *property) bool {
			return p.folded == folded && len(h.named(p.name)) == 1 && h[h.first(p.name)].property == name
		})
	}
	if i < 0 {
		i, d.properties = len(d.properties), append(d.properties, &property{name: name, folded: folded})
	}
	return d.properties[i]
}

// add takes in some columns of a file, and the statement that loads it.
func (d *draft) add(s *survey, columns []int, c draftCopy) {
	for _, i := range columns {
		d.property(s.header[i].property, s.header).merge(&s.guesses[i])
	}
	if n := len(d.copies); n == 0 || d.copies[n-1].input != c.input { // the parts of an input share a statement
		d.copies = append(d.copies, c)
	}
}

func (d *draft) columns() (columns abi.Columns, key int, _ error) {
	columns, key = abi.Columns{}, abi.NoKey
	for i, p := range d.properties {
		t := p.typ().OrNull()
		if p.severalLabels {
			t = abi.ListOf(abi.Of(abi.String)).OrNull()
		}
		if p.name == d.key {
			t, key = p.keyType(), i
		}
		if err := p.check(t, i == key); err != nil {
			return nil, key, err
		}
		columns = append(columns, abi.Field{Name: p.name, Type: t})
	}
	return columns, key, nil
}

func schemaOf(nodes, rels []*draft) (*abi.Schema, error) {
	schema, taken := &abi.Schema{}, map[string]bool{}
	for _, d := range rels {
		taken[d.labels[0]] = true
	}
	for i, d := range slices.Concat(nodes, rels) {
		columns, key, err := d.columns()
		if err != nil {
			return nil, err
		}
		var name string
		if i < len(nodes) {
			name = d.tableName(nodes, taken)
			schema.Nodes = append(schema.Nodes, abi.NodeTable{Name: name, Labels: d.labels, Columns: columns, Key: key})
		} else {
			name = d.labels[0]
			schema.Rels = append(schema.Rels, abi.RelTable{Name: name, Pairs: d.pairs, Columns: columns})
		}
		for _, c := range d.copies {
			if c.Table = name; c.pair != nil && len(d.pairs) > 1 {
				c.From, c.To = schema.Nodes[c.pair.From].Name, schema.Nodes[c.pair.To].Name
			}
			if err := copyoption.MarkLabels(schema, &c.Copy); err != nil {
				return nil, fmt.Errorf("%s: %w", c.File, err)
			}
			schema.Copies = append(schema.Copies, c.Copy)
		}
	}
	return schema, nil
}

// tableName gives a table a label's name only if no other table has the label. A COPY's from and to can then
// keep their meaning of every table with that label.
func (d *draft) tableName(nodes []*draft, taken map[string]bool) string {
	base := cmp.Or(strings.Join(d.labels, "_"), defaultNodeTable)
	name := base
	for n := 2; taken[name] || slices.ContainsFunc(nodes, func(other *draft) bool { return other != d && slices.Contains(other.labels, name) }); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

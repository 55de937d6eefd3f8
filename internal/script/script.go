// Package script turns a script of CREATE clauses into a schema and the rows of a graph.
package script

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/literals"
	"github.com/gfqlc/gfqlc/internal/valuetype"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Script is the graph that a script creates.
type Script struct {
	name  string
	nodes []node
	rels  []rel
}

type properties = map[string]runtime.Value

type node struct {
	// labels is sorted.
	labels     []string
	properties properties
}

type rel struct {
	table      string
	from, to   int
	properties properties
}

// Parse reads a script. Mistakes in its text are a diag.List.
func Parse(name, text string) (*Script, error) {
	parsed, diags := literals.ParseScript(&source.File{Name: name, Text: text})
	if len(diags) > 0 {
		return nil, diags
	}
	s := &Script{name: name}
	for _, n := range parsed.Nodes {
		values, err := runtime.ValueOf(n.Properties)
		if err != nil {
			return nil, err
		}
		s.nodes = append(s.nodes, node{n.Labels, values.Map()})
	}
	for _, r := range parsed.Rels {
		values, err := runtime.ValueOf(r.Properties)
		if err != nil {
			return nil, err
		}
		s.rels = append(s.rels, rel{r.Type, r.From, r.To, values.Map()})
	}
	return s, nil
}

// Schema infers a schema, in the form that runtime.NewBuilder takes: a node table without a key for each set of
// labels, and a relationship table for each type, both in order of first appearance.
func (s *Script) Schema() (string, error) {
	var schema abi.Schema
	var nodeRows, relRows [][]properties
	tableOf := make([]int, len(s.nodes))
	for i, n := range s.nodes {
		table := slices.IndexFunc(schema.Nodes, func(t abi.NodeTable) bool { return slices.Equal(t.Labels, n.labels) })
		if table < 0 {
			table, nodeRows = len(schema.Nodes), append(nodeRows, nil)
			schema.Nodes = append(schema.Nodes, abi.NodeTable{Name: tableName(schema.Nodes, n.labels), Labels: n.labels, Key: abi.NoKey})
		}
		tableOf[i], nodeRows[table] = table, append(nodeRows[table], n.properties)
	}
	for _, r := range s.rels {
		table := slices.IndexFunc(schema.Rels, func(t abi.RelTable) bool { return t.Name == r.table })
		if table < 0 {
			table, relRows = len(schema.Rels), append(relRows, nil)
			schema.Rels = append(schema.Rels, abi.RelTable{Name: r.table})
		}
		relRows[table] = append(relRows[table], r.properties)
		if t, pair := &schema.Rels[table], (abi.Pair{From: tableOf[r.from], To: tableOf[r.to]}); !slices.Contains(t.Pairs, pair) {
			t.Pairs = append(t.Pairs, pair)
		}
	}
	for i, rows := range nodeRows {
		schema.Nodes[i].Columns = columns(rows)
	}
	for i, rows := range relRows {
		schema.Rels[i].Columns = columns(rows)
	}
	text, err := json.Marshal(schema)
	return string(text), err
}

func tableName(others []abi.NodeTable, labels []string) string {
	base := cmp.Or(strings.Join(labels, "_"), "Node")
	name := base
	for n := 2; slices.ContainsFunc(others, func(t abi.NodeTable) bool { return t.Name == name }); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}

// columns are sorted by name, and nullable like any column that is not declared otherwise.
func columns(rows []properties) abi.Columns {
	types := map[string]abi.Type{}
	for _, row := range rows {
		for name, value := range row {
			t := valuetype.Of(value)
			if earlier, ok := types[name]; ok {
				t = typed.Unite(earlier, t)
			}
			types[name] = t
		}
	}
	var columns abi.Columns
	for _, name := range slices.Sorted(maps.Keys(types)) {
		columns = append(columns, abi.Field{Name: name, Type: types[name].OrNull()})
	}
	return columns
}

package script

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// An endpoint is how the builder knows a node: by its table, and its key or else its row.
type endpoint struct {
	table string
	key   runtime.Value
}

// Fill adds the script's rows to a builder, whose schema may be inferred or declared.
func (s *Script) Fill(b *runtime.Builder) error {
	var schema abi.Schema
	if err := json.Unmarshal([]byte(b.Schema()), &schema); err != nil {
		return err
	}
	endpoints, err := s.fillNodes(b, schema.Nodes)
	if err != nil {
		return err
	}
	parts := map[[3]string]*runtime.Part{}
	for _, r := range s.rels {
		from, to := endpoints[r.from], endpoints[r.to]
		pair := [3]string{r.table, from.table, to.table}
		if parts[pair] == nil {
			parts[pair] = b.Relationships(r.table, from.table, to.table)
		}
		parts[pair].Source().Append(from.key)
		parts[pair].Target().Append(to.key)
		if err := s.addRow(parts[pair], r.properties); err != nil {
			return err
		}
	}
	return nil
}

func (s *Script) fillNodes(b *runtime.Builder, tables []abi.NodeTable) ([]endpoint, error) {
	parts, rows := make([]*runtime.Part, len(tables)), make([]int, len(tables))
	for i, table := range tables {
		parts[i] = b.Nodes(table.Name)
	}
	endpoints := make([]endpoint, len(s.nodes))
	for i, n := range s.nodes {
		t := tableFor(tables, n.labels)
		if t < 0 {
			return nil, fmt.Errorf("%s: the schema has no table for the node (:%s)", s.name, strings.Join(n.labels, ":"))
		}
		endpoints[i] = endpoint{tables[t].Name, runtime.IntValue(rows[t])}
		if key := tables[t].Key; key != abi.NoKey {
			endpoints[i].key = n.properties[tables[t].Columns[key].Name]
		}
		rows[t]++
		if err := s.addRow(parts[t], n.properties); err != nil {
			return nil, err
		}
	}
	return endpoints, nil
}

// tableFor returns the table with just these labels or else the one that a lone label names, since a declared
// table's further labels go without saying. It returns -1 if there is neither.
func tableFor(tables []abi.NodeTable, labels []string) int {
	if t := slices.IndexFunc(tables, func(t abi.NodeTable) bool {
		return slices.Equal(slices.Sorted(slices.Values(t.Labels)), labels)
	}); t >= 0 {
		return t
	}
	return slices.IndexFunc(tables, func(t abi.NodeTable) bool { return len(labels) == 1 && t.Name == labels[0] })
}

func (s *Script) addRow(part *runtime.Part, row properties) error {
	for _, name := range slices.Sorted(maps.Keys(row)) {
		part.Column(name).Append(row[name])
	}
	part.EndRows(1)
	if err := part.Err(); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return nil
}

package fuzz

import (
	"fmt"
	"slices"
	"strings"
)

type schema struct {
	nodes, rels []table
}

// A table holds nodes or relationships. A node table's first column is its key.
type table struct {
	name    string
	columns []column
	// labels are a node table's further labels.
	labels []string
	// pairs and multiplicity belong to a relationship table.
	pairs        []pair
	multiplicity string
}

type pair struct{ from, to string }

type column struct {
	name, declared string
	nullable       bool
}

const (
	keyColumn  = "id"
	timeColumn = "at"
)

// catalog lists the properties, with how often a table has one and the types that it may have there.
var catalog = []struct {
	name    string
	percent int
	types   []string
}{
	{"n", 80, []string{"INT64", "INT64", "INT32", "INT16", "INT8"}},
	{"x", 45, []string{"DOUBLE", "DOUBLE", "FLOAT"}},
	{"s", 55, []string{"STRING"}},
	{"ok", 25, []string{"BOOL"}},
	{"day", 15, []string{"DATE"}},
	{"ns", 20, []string{"INT64[]"}},
	{"ss", 10, []string{"STRING[]"}},
	{"m", 45, []string{"INT64", "INT64", "DOUBLE", "DOUBLE", "STRING", "BOOL"}},
	{"huge", 12, []string{"INT64"}},
	{"odd", 12, []string{"DOUBLE"}},
}

var declaredKinds = map[string]kind{
	"INT64": kindInt, "INT32": kindInt, "INT16": kindInt, "INT8": kindInt, "DOUBLE": kindFloat, "FLOAT": kindFloat,
	"STRING": kindString, "BOOL": kindBool, "DATE": kindDate,
}

func (c column) valueType() valueType {
	name, isList := strings.CutSuffix(c.declared, "[]")
	t := valueType{kind: declaredKinds[name], extreme: c.name == "huge" || c.name == "odd"}
	if isList {
		return listType(t)
	}
	return t
}

func (d dice) schema() schema {
	var s schema
	for _, name := range []string{"A", "B", "C", "D"}[:pick(d, []int{1, 1, 2, 2, 2, 3, 3, 4})] {
		key := column{name: keyColumn, declared: d.word("INT64", "INT64", "INT64", "STRING")}
		labels := filter([]string{"X", "Y"}, func(string) bool { return d.Chance(35) })
		s.nodes = append(s.nodes, table{name: name, columns: d.columns(key), labels: labels})
	}
	for _, name := range []string{"R", "S", "T"}[:d.Between(1, 3)] {
		t := table{name: name, multiplicity: d.maybe(30, d.word("MANY_ONE", "ONE_MANY", "ONE_ONE", "MANY_MANY"))}
		t.columns = d.columns(column{name: timeColumn, declared: "INT64", nullable: d.Chance(30)})
		if d.Chance(10) {
			t.columns = nil
		}
		for range pick(d, []int{1, 1, 2, 3}) {
			p := pair{pick(d, s.nodes).name, pick(d, s.nodes).name}
			if d.Chance(25) {
				p.to = p.from
			}
			if !slices.Contains(t.pairs, p) {
				t.pairs = append(t.pairs, p)
			}
		}
		s.rels = append(s.rels, t)
	}
	return s
}

func (d dice) columns(first column) []column {
	columns := []column{first}
	for _, entry := range catalog {
		if d.Chance(entry.percent) {
			columns = append(columns, column{entry.name, pick(d, entry.types), d.Chance(65)})
		}
	}
	return columns
}

func (s schema) node(name string) table { return tableNamed(s.nodes, name) }

func tableNamed(tables []table, name string) table {
	return tables[slices.IndexFunc(tables, func(t table) bool { return t.name == name })]
}

func (s schema) String() string {
	var text strings.Builder
	for _, t := range s.nodes {
		parts := convert(t.columns, column.String)
		parts[0] = keyColumn + " " + t.columns[0].declared + " PRIMARY KEY"
		fmt.Fprintf(&text, "CREATE NODE TABLE %s(%s)", t.name, commas(parts))
		if len(t.labels) > 0 {
			fmt.Fprintf(&text, " LABELS (%s)", commas(t.labels))
		}
		text.WriteString(";\n")
	}
	for _, t := range s.rels {
		parts := convert(t.pairs, func(p pair) string { return "FROM " + p.from + " TO " + p.to })
		parts = slices.Concat(parts, convert(t.columns, column.String), strings.Fields(t.multiplicity))
		fmt.Fprintf(&text, "CREATE REL TABLE %s(%s);\n", t.name, commas(parts))
	}
	return text.String()
}

func (c column) String() string {
	if c.nullable {
		return c.name + " " + c.declared
	}
	return c.name + " " + c.declared + " NOT NULL"
}

func commas(parts []string) string { return strings.Join(parts, ", ") }

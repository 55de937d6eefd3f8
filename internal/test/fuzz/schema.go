package fuzz

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

const timeColumn = "at"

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

func typeOf(c dataset.Column) valueType {
	name, isList := strings.CutSuffix(c.Declared, "[]")
	t := valueType{kind: declaredKinds[name], extreme: c.Name == "huge" || c.Name == "odd"}
	if isList {
		return listType(t)
	}
	return t
}

func (d dice) schema() dataset.Schema {
	var s dataset.Schema
	for _, name := range []string{"A", "B", "C", "D"}[:pick(d, []int{1, 1, 2, 2, 2, 3, 3, 4})] {
		key := dataset.Column{Name: dataset.Key, Declared: d.word("INT64", "INT64", "INT64", "STRING")}
		labels := lists.Filter([]string{"X", "Y"}, func(string) bool { return d.Chance(35) })
		s.Nodes = append(s.Nodes, dataset.Table{Name: name, Columns: d.columns(key), Labels: labels})
	}
	for _, name := range []string{"R", "S", "T"}[:d.Between(1, 3)] {
		t := dataset.Table{Name: name, Multiplicity: d.maybe(30, d.word("MANY_ONE", "ONE_MANY", "ONE_ONE", "MANY_MANY"))}
		t.Columns = d.columns(dataset.Column{Name: timeColumn, Declared: "INT64", Nullable: d.Chance(30)})
		if d.Chance(10) {
			t.Columns = nil
		}
		for range pick(d, []int{1, 1, 2, 3}) {
			p := dataset.Pair{From: pick(d, s.Nodes).Name, To: pick(d, s.Nodes).Name}
			if d.Chance(25) {
				p.To = p.From
			}
			if !slices.Contains(t.Pairs, p) {
				t.Pairs = append(t.Pairs, p)
			}
		}
		s.Rels = append(s.Rels, t)
	}
	if d.Chance(12) {
		d.addLabelColumns(s)
	}
	return s
}

// addLabelColumns has columns give some tables their labels and types.
func (d dice) addLabelColumns(s dataset.Schema) {
	add := func(t *dataset.Table, name, declared string) {
		if d.Chance(60) {
			t.Columns = append(t.Columns, dataset.Column{Name: name, Declared: declared, Nullable: d.Chance(70)})
		}
	}
	labels := d.word("STRING", "STRING[]")
	for i := range s.Nodes {
		add(&s.Nodes[i], reference.LabelsColumn, labels)
		add(&s.Nodes[i], reference.FlagColumn, "BOOL")
	}
	for i := range s.Rels {
		if len(s.Rels[i].Columns) > 0 {
			add(&s.Rels[i], reference.TypeColumn, "STRING")
		}
	}
}

// storedLabel draws the text of such a column, which is often a label that patterns ask for.
func (d dice) storedLabel(column string) reference.Value {
	if column == reference.TypeColumn {
		return d.word("R", "R", "S", "T", "", "", "U")
	}
	return d.word("A", "B", "X", "Y", "Flag", "")
}

// pins reports whether a table's name picks that table alone.
func (g *generator) pins() bool {
	return !slices.ContainsFunc(slices.Concat(g.schema.Nodes, g.schema.Rels), func(t dataset.Table) bool {
		return t.Has(reference.LabelsColumn) || t.Has(reference.TypeColumn)
	})
}

func (d dice) columns(first dataset.Column) []dataset.Column {
	columns := []dataset.Column{first}
	for _, entry := range catalog {
		if d.Chance(entry.percent) {
			columns = append(columns, dataset.Column{Name: entry.name, Declared: pick(d, entry.types), Nullable: d.Chance(65)})
		}
	}
	return columns
}

func (g *generator) nodeTable(name string) dataset.Table { return tableNamed(g.schema.Nodes, name) }

func tableNamed(tables []dataset.Table, name string) dataset.Table {
	return tables[slices.IndexFunc(tables, func(t dataset.Table) bool { return t.Name == name })]
}

func commas(parts []string) string { return strings.Join(parts, ", ") }

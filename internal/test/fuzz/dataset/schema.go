package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/chains"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Key names the first column of every node table, which is its key. The reference for chains knows keys by this name.
const Key = chains.Key

// Schema is the tables of a graph.
type Schema struct {
	Nodes, Rels []Table
	// Indexed gives every column that can have one an index.
	Indexed bool
}

// Table holds nodes or relationships.
type Table struct {
	Name    string
	Columns []Column
	// Labels are a node table's further labels.
	Labels []string
	// Pairs and Multiplicity belong to a relationship table.
	Pairs        []Pair
	Multiplicity string
}

// Pair names the node tables at the ends of some relationships.
type Pair struct{ From, To string }

// PairOf gives the pair that a relationship belongs to.
func PairOf(r *reference.Rel) Pair { return Pair{r.From.Labels[0], r.To.Labels[0]} }

// Column is a property, with its type as a source spells it.
type Column struct {
	Name, Declared string
	Nullable       bool
}

// String gives the statements that declare the schema.
func (s Schema) String() string {
	var text strings.Builder
	for _, t := range s.Nodes {
		parts := lists.Map(t.Columns, Column.String)
		parts[0] = Key + " " + t.Columns[0].Declared + " PRIMARY KEY"
		fmt.Fprintf(&text, "CREATE NODE TABLE %s(%s)", t.Name, strings.Join(parts, ", "))
		if len(t.Labels) > 0 {
			fmt.Fprintf(&text, " LABELS (%s)", strings.Join(t.Labels, ", "))
		}
		text.WriteString(";\n")
	}
	for _, t := range s.Rels {
		parts := lists.Map(t.Pairs, func(p Pair) string { return "FROM " + p.From + " TO " + p.To })
		parts = slices.Concat(parts, lists.Map(t.Columns, Column.String), strings.Fields(t.Multiplicity))
		fmt.Fprintf(&text, "CREATE REL TABLE %s(%s);\n", t.Name, strings.Join(parts, ", "))
	}
	// The files are never read: the statements only say which columns hold labels and types.
	for _, t := range slices.Concat(s.Nodes, s.Rels) {
		for _, c := range t.Columns {
			if typ, named := abi.TypeNamed(c.Declared); s.Indexed && named && !typ.HoldsObjects() {
				fmt.Fprintf(&text, "CREATE INDEX ON %s(%s);\n", t.Name, c.Name)
			}
		}
		if t.Has(reference.TypeColumn) {
			fmt.Fprintf(&text, "COPY %s FROM 'none.csv' (type = '%s');\n", t.Name, reference.TypeColumn)
		}
		if held := lists.Filter([]string{reference.LabelsColumn, reference.FlagColumn}, t.Has); len(held) > 0 {
			fmt.Fprintf(&text, "COPY %s FROM 'none.csv' (labels = ['%s']);\n", t.Name, strings.Join(held, "', '"))
		}
	}
	return text.String()
}

// Has reports whether the table has a column.
func (t Table) Has(column string) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Name == column })
}

func (c Column) String() string {
	if c.Nullable {
		return c.Name + " " + c.Declared
	}
	return c.Name + " " + c.Declared + " NOT NULL"
}

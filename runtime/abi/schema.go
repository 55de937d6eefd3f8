package abi

import (
	"slices"
	"strings"
)

// Schema lists the tables of a graph. Everything else refers to tables and columns by their index here.
type Schema struct {
	// Version is set in a generated package, so that a stale one is refused before it loads anything.
	Version string      `json:"version,omitempty"`
	Nodes   []NodeTable `json:"nodes"`
	Rels    []RelTable  `json:"rels"`
	Copies  []Copy      `json:"copies,omitempty"`
}

// NoKey is the Key of a table that has none.
const NoKey = -1

// NodeTable holds the nodes that share one set of labels.
type NodeTable struct {
	Name string `json:"name"`
	// Labels is every label of the table's nodes. The name comes first, unless it is no label.
	Labels  []string `json:"labels"`
	Columns Columns  `json:"columns"`
	// Key is the index of the primary key in Columns, or NoKey.
	Key int `json:"key"`
	// LabelColumns name the columns that give each node further labels: the text of a STRING, the items of a list of
	// those, or for a BOOL that is true its [FlagLabel]. Empty text is no label.
	LabelColumns []string `json:"labelColumns,omitempty"`
}

// RelTable holds the relationships of one type, which is its name.
type RelTable struct {
	Name    string  `json:"name"`
	Pairs   []Pair  `json:"pairs"`
	Columns Columns `json:"columns"`
	// OneTarget promises that at most one of the table's relationships leaves a node (MANY_ONE, ONE_ONE).
	OneTarget bool `json:"oneTarget,omitempty"`
	// OneSource promises that at most one of them enters a node (ONE_MANY, ONE_ONE).
	OneSource bool `json:"oneSource,omitempty"`
	// TypeColumn, unless empty, names a STRING column. Where that has text, the text is the type in place of Name.
	TypeColumn string `json:"typeColumn,omitempty"`
}

// FlagLabel returns the label that a BOOL column stands for.
func FlagLabel(column string) string { return strings.TrimPrefix(column, "label__") }

// HasLabel tells whether some of a table's nodes can have a label, or its relationships a type, and whether all do.
func (s *Schema) HasLabel(kind Kind, table int, label string) (some, all bool) {
	if kind == Rel {
		t := &s.Rels[table]
		return t.TypeColumn != "" || t.Name == label, t.TypeColumn == "" && t.Name == label
	}
	t := &s.Nodes[table]
	all = slices.Contains(t.Labels, label)
	return all || slices.ContainsFunc(t.LabelColumns, func(column string) bool {
		return FlagLabel(column) == label || t.Columns[t.Columns.Index(column)].Type.Kind != Bool
	}), all
}

// HasAnyLabel is HasLabel for any label at all.
func (s *Schema) HasAnyLabel(kind Kind, table int) (some, all bool) {
	all = kind == Rel || len(s.Nodes[table].Labels) > 0
	return all || len(s.Nodes[table].LabelColumns) > 0, all
}

// Pair is one FROM .. TO clause, as indexes into Schema.Nodes.
type Pair struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Columns are the properties of a table.
type Columns []Field

// Index returns the position of the named column, or -1.
func (c Columns) Index(name string) int {
	return slices.IndexFunc(c, func(f Field) bool { return f.Name == name })
}

// Copy is a COPY statement. An empty option takes its default.
type Copy struct {
	Table string `json:"table"`
	// File may be a folder or a pattern, for part files.
	File string `json:"file"`
	// Loose says that File starts from the working directory, not from the folder of the data.
	Loose     bool   `json:"loose,omitempty"`
	Format    string `json:"format,omitempty"`
	Delim     string `json:"delim,omitempty"`
	ListDelim string `json:"listDelim,omitempty"`
	// Header and Skip are nil where the file is to show them.
	Header    *bool  `json:"header,omitempty"`
	Skip      *int   `json:"skip,omitempty"`
	Encoding  string `json:"encoding,omitempty"`
	DateOrder string `json:"dateOrder,omitempty"`
	Decimal   string `json:"decimal,omitempty"`
	// NullStrings are cells that stand for null in every column.
	NullStrings []string `json:"nullStrings,omitempty"`
	// Totals is "skip" or "keep".
	Totals string `json:"totals,omitempty"`
	// Types has entries such as "zip:STRING" for inference, which leaves them out of its statements.
	Types []string `json:"-"`
	// Key names the file's key column.
	Key string `json:"key,omitempty"`
	// Labels and Type become the table's LabelColumns and TypeColumn. A name in Labels may end in *, for any rest.
	Labels []string `json:"labels,omitempty"`
	Type   string   `json:"type,omitempty"`
	// From and To name the node tables of the file's endpoints.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Source and Target name the file's endpoint columns.
	Source string `json:"source,omitempty"`
	Target string `json:"target,omitempty"`
	// Dangling is "error" or "skip".
	Dangling string `json:"dangling,omitempty"`
}

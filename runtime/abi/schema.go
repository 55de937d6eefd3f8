package abi

import "slices"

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
	// From and To name the node tables of the file's endpoints.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Source and Target name the file's endpoint columns.
	Source string `json:"source,omitempty"`
	Target string `json:"target,omitempty"`
	// Dangling is "error" or "skip".
	Dangling string `json:"dangling,omitempty"`
}

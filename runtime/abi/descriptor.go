package abi

// Descriptor is all that the runtime needs to know to call a compiled query. It is stored as JSON.
type Descriptor struct {
	Version string `json:"version"`
	Name    string `json:"name"`
	// Schema is the Digest of the schema that the query was compiled for.
	Schema string `json:"schema"`
	// Entry is the kernel's name in the PTX.
	Entry   string  `json:"entry"`
	Params  []Field `json:"params,omitempty"`
	Columns []Field `json:"columns"`
	// Subgraph is set if the rows stand for a subgraph.
	Subgraph *Subgraph `json:"subgraph,omitempty"`
	// Batch is set for the kernel that runs a query for many sets of parameters. Each of its Params is a list with
	// an item for each set, and a last column, an INT64, gives the position of a row's set. The rows of one set are
	// in their order, but may be apart. See ReplyFaults.
	Batch bool `json:"batch,omitempty"`
	// RowEach is set for a batch that has one row for each set, in their order, and so lacks that last column.
	RowEach bool `json:"rowEach,omitempty"`
	// Light is set if the kernel needs no arena, heap or marks, and its result has no objects; see CodeArriving.
	Light bool `json:"light,omitempty"`
	// Profiled is set if the kernel keeps a log; see LogCount.
	Profiled bool `json:"profiled,omitempty"`
	// Bindings lists the facts about the graph that the kernel reads. The tables that they name are the
	// tables that the query can touch.
	Bindings []Binding `json:"bindings,omitempty"`
	// Faults explains the codes from FirstFault up.
	Faults []Fault `json:"faults,omitempty"`
	// Steps lists the places where memory can run out; see ReplyStep.
	Steps []Step `json:"steps,omitempty"`
	// ControlBytes is the least size of the control block.
	ControlBytes int `json:"controlBytes"`
	// Marks is the number of 32-bit words a node that the kernel needs at RequestMarks.
	Marks int `json:"marks,omitempty"`
}

// Subgraph says how to read a result's rows as the elements of a subgraph. A row is a node or a relationship: one
// of its first two columns holds it, and the other is null. For a relationship, the next two hold the keys of the
// nodes that it leaves and enters. Then come the columns that the query adds to nodes, and those that it adds to
// relationships, which are null in rows of the other sort. An added column hides a property of its name.
type Subgraph struct {
	// NodeColumns and RelColumns are the added columns, with their types in the rows of their own sort.
	NodeColumns []Field `json:"nodeColumns,omitempty"`
	RelColumns  []Field `json:"relColumns,omitempty"`
}

// The columns of a subgraph's rows.
const (
	SubgraphNode = iota
	SubgraphRel
	SubgraphSource
	SubgraphTarget
	SubgraphAdded
)

// Fault is a place where a query can fail while it runs.
//
// With a Line and no File, the line is counted from the first of the query.
type Fault struct {
	Kind    FaultKind `json:"kind,omitempty"`
	Message string    `json:"message"`
	File    string    `json:"file,omitempty"`
	Line    int       `json:"line,omitempty"`
	Column  int       `json:"column,omitempty"`
}

// Step is an operator of a query that holds rows in memory.
type Step struct {
	// Fault has its name as the Message, and no Kind.
	Fault
	// InWindow is set if it runs for a window of some rows, so that smaller windows make it need less.
	InWindow bool `json:"inWindow,omitempty"`
}

// FaultKind sorts faults into the classes that a caller can match on.
type FaultKind string

// The kinds of fault.
const (
	FaultOverflow       FaultKind = "overflow"
	FaultDivisionByZero FaultKind = "division by zero"
	FaultType           FaultKind = "type"        // a value inside ANY is of the wrong kind
	FaultArgument       FaultKind = "argument"    // the right kind but a wrong value, such as a negative LIMIT
	FaultLimit          FaultKind = "limit"       // past a documented limit that more memory would not lift
	FaultUnsupported    FaultKind = "unsupported" // a valid value that gfqlc cannot hold exactly
)

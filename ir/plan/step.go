package plan

import (
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Step turns rows into rows.
type Step interface {
	Source() source.Span
	// String is one line, without the steps nested in it.
	String() string
	parts() parts
}

// NodeTables lists tables by their indexes, ascending.
type NodeTables struct {
	Indexes []int
	names   []string
}

func (p *planner) nodeTables(indexes []int) NodeTables {
	tables := NodeTables{Indexes: indexes}
	for _, i := range indexes {
		tables.names = append(tables.names, p.Query.Schema.Nodes[i].Name)
	}
	return tables
}

func (t NodeTables) String() string { return "{" + strings.Join(t.names, ", ") + "}" }

// Scan repeats a row for each node of some tables.
type Scan struct {
	typed.At
	Node   *typed.Var
	Tables NodeTables
}

// Lookup repeats a row for each of the tables that has a node with this key.
type Lookup struct {
	typed.At
	Node   *typed.Var
	Tables NodeTables
	Key    *typed.Expr
}

// Restrict keeps the rows where Node is not null and is in one of the tables.
type Restrict struct {
	typed.At
	Node   *typed.Var
	Tables NodeTables
}

// Expand repeats a row for each relationship at the node From.
type Expand struct {
	typed.At
	From, Rel, To *typed.Var
	Arms          Arms
	// Into is set if To has a value already. The relationships between the two are then found by bisecting From's
	// sorted adjacency list, which intersects it with the list that gave To.
	Into bool
	// Except lists relationships that do not count. They differ from one another.
	Except []*typed.Var
	// Count, if set, replaces the repetition: a row with any such relationship is kept once, with their number.
	// Rel and To are then not defined.
	Count *typed.Var
}

// Walk repeats a row for paths from the node From.
type Walk struct {
	typed.At
	Method   Method
	From, To *typed.Var
	// Into is set if To has a value already.
	Into bool
	// FromTables and Tables are where From and To may be.
	FromTables, Tables []int
	Arms               Arms
	Min, Max           int

	// Where must hold at each step, with Rel standing for its relationship and Node for the node that it reaches.
	Rel, Node *typed.Var
	Where     []*typed.Expr
	// Consecutive must hold for each two relationships in a row: Earlier and Later, in the order of Rels.
	Earlier, Later *typed.Var
	Consecutive    []*typed.Expr

	// Rels is the list of the path's relationships, and Hops their number. Either may be nil.
	Rels, Hops *typed.Var
	// Reversed lists them from To to From.
	Reversed bool
	// Single is set if at most one row arrives.
	Single bool
	// SkipStart is set if a later step drops the rows where To is From.
	SkipStart bool
}

// TwoEnded reports whether the search runs from both of its ends at once.
func (s *Walk) TwoEnded() bool {
	return s.Into && (s.Method == OneShortest || s.Method == Reach && (s.Min == 0 || s.SkipStart))
}

// Method says which paths a Walk gives.
type Method uint8

// The methods. All but the first are breadth-first searches, and have a Min of 0 or 1.
const (
	// Trails gives every path that repeats no relationship.
	Trails Method = iota
	// Reach gives each end once for each row.
	Reach
	// Flood gives each end once for all rows together. It keeps the other variables only if the Walk is Single.
	Flood
	// OneShortest and AllShortest give no path from a node to itself unless Min is 0.
	OneShortest
	AllShortest
)

// Let adds a variable to each row.
type Let struct {
	typed.At
	typed.Binding
}

// Filter keeps the rows where Cond is true.
type Filter struct {
	typed.At
	Cond *typed.Expr
}

// Unwind is typed.Unwind. The items of one list lie together and in order, and Index rises along them.
type Unwind struct {
	typed.At
	List        *typed.Expr
	Item, Index *typed.Var
}

// Group is typed.Group. Inside an Optional it applies to the rows of each origin apart.
type Group struct {
	typed.At
	Keys       []typed.Binding
	Aggregates []*Aggregate
	// Weights are counts whose product is the number of rows that a row stands for.
	Weights []*typed.Var
	// Merging is set if the query did not ask for the group: it only saves later steps from repeating work.
	Merging bool
}

// Aggregate is typed.Aggregate with what collecting needs.
type Aggregate struct {
	typed.Aggregate
	// Rank, if set, is an INT64 that orders the collected items.
	Rank      *typed.Expr
	KeepNulls bool
}

// Sort puts the rows in order, which lasts through Let and Slice steps only.
type Sort struct {
	typed.At
	Keys []typed.SortKey
	// Rank is the row's position among those of its origin, which lets later steps restore the order.
	Rank *typed.Var
	// Relied is set if a later step takes the rows to be in order.
	Relied bool
	// Top, if set, is the Slice that follows, so rows past its end need not be sorted.
	Top *Slice
}

// Slice is typed.Slice. Inside an Optional it applies to the rows of each origin apart.
type Slice struct {
	typed.At
	Skip, Limit *typed.Expr
	// Rank is set there if the rows have an order.
	Rank *typed.Var
}

// Optional extends each row by the Outputs of the rows that Body makes of it, or by nulls if there are none.
type Optional struct {
	typed.At
	Body    []Step
	Outputs []typed.Binding
}

// Join extends each row by the rows of Build, which start from nothing, whose keys are alike. Without keys it is
// a product.
type Join struct {
	typed.At
	Build           []Step
	Keys, BuildKeys []*typed.Expr
}

// Union is the rows of all its branches. It is the first step of its list.
type Union struct {
	typed.At
	Vars     []*typed.Var
	Branches []*Branch
}

// Branch is one operand of a Union, with a value for each of its variables.
type Branch struct {
	Steps  []Step
	Values []*typed.Expr
}

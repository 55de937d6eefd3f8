package logical

import (
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Match extends each row by every way to match a pattern that passes Conds. It leaves the order of its joins open.
// The optimizer replaces it by the other operators of this file.
type Match struct {
	typed.At
	Nodes []PatternNode
	Edges []PatternEdge
	// Paths defines the named paths and the group variables.
	Paths []typed.Binding
	// Conds are tested in this order, on complete matches.
	Conds []*typed.Expr
}

// PatternNode is a node of a Match.
type PatternNode struct {
	typed.NodePattern
	// Keys lists the conditions by which the node can be found without a scan.
	Keys []Key
}

// Key is a condition of a Match that gives a node's primary key.
type Key struct {
	// Cond is a position in Conds.
	Cond int
	// Value is the key or, if Many is set, a list of keys.
	Value *typed.Expr
	Many  bool
	// Tables are those of the node's that can have such a key.
	Tables []int
}

// PatternEdge is a relationship of a Match, or a range of them.
type PatternEdge struct {
	Span source.Span
	// Rel is a relationship or, for a range, the list of them.
	Rel, Left, Right *typed.Var
	// Arms lead from Left to Right.
	Arms Arms
	// Clause numbers the MATCH that it was written in. The edges of one must not share a relationship.
	Clause int
	// Range, if set, lacks only its ends and its arms.
	Range *Repeat
	// Shares is set on shortestPath and allShortestPaths, which may share relationships with the other edges.
	Shares bool
	// Conds must hold of a ranked range's path for it to count. They are tested in this order.
	Conds []*typed.Expr
}

// IsShortest reports whether the edge is a range that gives only its shortest paths.
func (e PatternEdge) IsShortest() bool { return e.Range != nil && e.Range.Paths != Trails }

// NodeTables lists tables by their indexes, ascending.
type NodeTables struct {
	Indexes []int
	names   []string
}

// NodeTables names some tables.
func (c *Catalog) NodeTables(indexes []int) NodeTables {
	tables := NodeTables{Indexes: indexes}
	for _, i := range indexes {
		tables.names = append(tables.names, c.Checked.Schema.Nodes[i].Name)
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

// Lookup repeats a row for each of the tables that has a node with this key. It evaluates the key only if they have nodes.
type Lookup struct {
	typed.At
	Node   *typed.Var
	Tables NodeTables
	Key    *typed.Expr
	// Tentative is set if the row may yet be dropped before the query asks for the key. A key that fails then causes
	// no error, and gives every node.
	Tentative bool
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
	// Into is set if To has a value already, so that only the relationships between the two count.
	Into bool
	// Except lists relationships that do not count. They differ from one another.
	Except []*typed.Var
	// Count, if set, replaces the repetition: a row with any such relationship is kept once, with their number.
	// Rel and To are then not defined.
	Count *typed.Var
}

// Repeat repeats a row for paths from the node From, each a number of steps along Arms.
type Repeat struct {
	typed.At
	Paths    Paths
	From, To *typed.Var
	// Into is set if To has a value already.
	Into bool
	// FromTables and Tables are where From and To may be.
	FromTables, Tables []int
	Arms               Arms
	Min, Max           int
	// Longest, if set, bounds the number of repetitions too. It is a parameter, or in a batch its variable.
	Longest *typed.Expr
	// Part, if set, is the legs of a quantified path pattern, as it is written. A path takes them in turn, and ends only
	// after the last. PartWhere must hold of their variables in each repetition.
	Part      []Leg
	PartWhere []*typed.Expr
	// Count and Ticket are set if the paths are ranked. Ticket is for the Settle that must follow.
	Count  *typed.Expr
	Ticket *typed.Var

	// Where must hold at each step, with Rel standing for its relationship and Node for the node that it reaches.
	Rel, Node *typed.Var
	Where     []*typed.Expr
	// Consecutive must hold for each two relationships in a row: Earlier and Later, in the order of Rels.
	Earlier, Later *typed.Var
	Consecutive    []*typed.Expr

	// Rels is the list of the path's relationships, and Hops their number. Either may be nil.
	Rels, Hops *typed.Var
	// Reversed is set if the pattern is written from To to From, which is then the order of Rels.
	Reversed bool
	// SkipStart is set if a later operator drops the rows where To is From.
	SkipStart bool
}

// Paths says which paths a Repeat gives.
type Paths uint8

// The choices of paths. Those from Ends to AllShortest are found by a search alone. They have a Min of 0 or 1, and a Part
// of at most one leg.
const (
	// Trails gives every path that repeats no relationship.
	Trails Paths = iota
	// Ends gives each end at least once for each row. Hops is the length of a shortest path there.
	Ends
	// CommonEnds gives each end once for all rows together. It keeps the other variables only if at most one row arrives.
	CommonEnds
	// OneShortest and AllShortest give no path from a node to itself unless Min is 0.
	OneShortest
	AllShortest
	// FewShortest and FewLengths rank the trails to each end. They give them by rising length, until Settle has had Count
	// of them, or all those of Count lengths.
	FewShortest
	FewLengths
)

// Ranked reports whether the paths are FewShortest or FewLengths.
func (p Paths) Ranked() bool { return p >= FewShortest }

// Settle counts the paths of a ranked Repeat that have passed the operators between the two, and drops those beyond its
// Count. Those operators repeat no row.
type Settle struct {
	typed.At
	// Ticket and Count are those of the Repeat.
	Ticket *typed.Var
	Count  *typed.Expr
}

// NodeTables lists where the nodes of a path can be.
func (r *Repeat) NodeTables() []int {
	return SortedSet(append(append(r.Arms.Starts(), r.Arms.Ends()...), r.FromTables...))
}

// Back returns the same paths, followed from To to From.
func (r Repeat) Back() *Repeat {
	r.From, r.To, r.FromTables, r.Tables = r.To, r.From, r.Tables, r.FromTables
	r.Arms, r.Reversed = r.Arms.Reversed(), !r.Reversed
	return &r
}

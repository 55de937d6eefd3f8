package typed

import "github.com/gfqlc/gfqlc/dsl/source"

// Match extends each row by every way to match all of its patterns without using a relationship twice.
type Match struct {
	At
	// Nodes lists each node of the patterns once, anonymous ones too.
	Nodes []*NodePattern
	Rels  []*RelPattern
	// Paths defines the named paths, each by an OpPath expression.
	Paths []Binding
	// Where must all be true. It holds the property maps, and the WHERE clause split at its ANDs.
	Where []*Expr
}

// NodePattern is a node of a Match.
type NodePattern struct {
	Span source.Span
	// Var is of kind Node. If an earlier clause defined it, the pattern matches only that node, and never null.
	Var *Var
	// Bound is set if an earlier clause defined Var.
	Bound bool
	// Tables lists, ascending, the node tables that fit the labels and the adjoining relationships. For a
	// variable that this clause defines, it equals Var.Type.Tables.
	Tables []int
}

// RelPattern is a relationship, or a range of them, between two nodes of a Match.
type RelPattern struct {
	Span source.Span
	// Var is always defined here: where the source reuses a variable, Where equates the two. It is a Rel or,
	// with a Range, a list of them from Left to Right.
	Var         *Var
	Left, Right *Var
	Direction   Direction
	// Tables lists, ascending, the relationship tables that may be used.
	Tables []int
	Range  *Range
}

// Direction is the way an arrow points, as written.
type Direction uint8

// The directions.
const (
	Rightward Direction = iota
	Leftward
	// Either matches a self-loop once.
	Either
)

// Unbounded is the Max of a range without an upper bound.
const Unbounded = -1

// Range is the variable length of a RelPattern.
type Range struct {
	Min, Max int
	// Each stands for one relationship of the range in Where, the pattern's property map.
	Each  *Var
	Where []*Expr
	// Shortest restricts the matches between each two end nodes. Such a range has a Min of 0 or 1, and may share
	// relationships with the clause's other patterns.
	Shortest Shortest
}

// Shortest tells shortestPath and allShortestPaths from a plain range.
type Shortest uint8

// The choices among paths.
const (
	EveryPath Shortest = iota
	OneShortest
	AllShortest
)

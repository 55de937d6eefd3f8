package typed

import "github.com/gfqlc/gfqlc/dsl/source"

// Match extends each row by every way to match all of its patterns without using a relationship twice.
type Match struct {
	At
	// Nodes lists each node of the patterns once, anonymous ones too.
	Nodes []*NodePattern
	Rels  []*RelPattern
	// Paths defines the named paths by OpPath expressions, and the group variables by OpRepetitions.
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
	// Min and Max count relationships.
	Min, Max int
	// Longest, if set, is a parameter that bounds the number of repetitions. It is neither null nor negative.
	Longest *Expr
	// Each stands for one relationship of the range in Where, the pattern's property map.
	Each  *Var
	Where []*Expr
	// Part, if set, is what repeats in place of one relationship.
	Part *Part
	// Shortest restricts the matches that differ only in this range's path, among those that pass the Match's Where.
	Shortest Shortest
	// Count goes with FewShortest and FewLengths. It is a positive literal or parameter.
	Count *Expr
}

// Part is the pattern of a quantified path pattern. Each of its relationships leads on from the one before.
type Part struct {
	Rels []*RelPattern
}

// Elements lists the variables of the part's nodes and relationships, from left to right. All differ.
func (p *Part) Elements() []*Var {
	elements := []*Var{p.Rels[0].Left}
	for _, rel := range p.Rels {
		elements = append(elements, rel.Var, rel.Right)
	}
	return elements
}

// Shortest says which paths of a range count.
type Shortest uint8

// The choices among paths.
const (
	EveryPath Shortest = iota
	// OneShortest and AllShortest are shortestPath and allShortestPaths. They give no path from a node to itself unless
	// Min is 0, and may share relationships with the clause's other patterns.
	OneShortest
	AllShortest
	// FewShortest is the Count shortest paths, and FewLengths all those of the Count least lengths.
	FewShortest
	FewLengths
)

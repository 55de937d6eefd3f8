package typed

import (
	"strconv"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Set is rows that a query computes once, ahead of its clauses, and may then read or look into any number of
// times. A subgraph is a set of nodes and a set of relationships, and a pass of a chain is a set of states.
//
// Its first Keys columns identify a row. Of rows whose keys are alike, it keeps one from the earliest branch or round.
type Set struct {
	// ID is its position in Query.Sets. Name is for people to read.
	ID      int
	Name    string
	Span    source.Span
	Columns []abi.Field
	Keys    int
	// Branches start from one empty row, and give a value for each column. They may use earlier sets.
	Branches []Branch
	// Again, if set, makes more rows of each new one, round after round, until a round adds none.
	Again *Recursion
	// Asserts is set if the query asks for the errors of computing the set, so that it is computed even if unused.
	Asserts bool
}

func (s *Set) String() string { return s.Name + "@" + strconv.Itoa(s.ID) }

// Recursion is a branch that starts from a row of its own set, whose columns are in Row. Its clauses are Let,
// Filter, Unwind, and Match without ranges. It may not look into its own set.
type Recursion struct {
	Row []*Var
	Branch
	// Extent is set only for a partitioned graph, and only if the recursion follows a range of a chain.
	Extent *Extent
}

// Extent says how much of a recursion the query can depend on. The recursion's own clauses imply it, less plainly.
type Extent struct {
	// Moves bounds the number of rounds, unless it is nil.
	Moves *Expr
	// A node that only the last of those rounds reaches matters only if it passes Where, in which End stands for it.
	End   *Var
	Where []*Expr
	// Retraced lists relationships of later patterns that matter only if the recursion has taken them.
	Retraced []*Var
}

// Read repeats a row for each row of a set, with a variable for each column. With On, it takes only those whose
// first columns are alike to these values, which must not be null.
type Read struct {
	At
	Set  *Set
	Vars []*Var
	On   []*Expr
}

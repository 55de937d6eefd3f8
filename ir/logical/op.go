package logical

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Op is an operator: it turns rows into rows. It must not be changed once it is in a Node.
type Op interface {
	Source() source.Span
	// String is one line, without the plans nested in it.
	String() string
	// visit shows a visitor what the operator is made of, and returns a copy with the visitor's replacements.
	visit(v *visitor) Op
}

// Let adds a variable to each row.
type Let struct {
	typed.At
	typed.Binding
}

// Filter keeps the rows where Cond is true.
type Filter struct {
	typed.At
	Cond *typed.Expr
	// Recheck is set if a Lookup or a Join has already left out nearly all rows that Cond would.
	Recheck bool
}

// Unwind is typed.Unwind. Index rises along the items of a list.
type Unwind struct {
	typed.At
	List        *typed.Expr
	Item, Index *typed.Var
	// Local is set if Index counts from 0 in each list. Otherwise those of two lists do not interleave.
	Local bool
}

// Read repeats a row for each row of a set. It defines a variable for each of the set's first columns.
type Read struct {
	typed.At
	Set  *typed.Set
	Vars []*typed.Var
}

// Hash fills a set with the items of each row's list, for the OpInHashed that follow. It changes no row.
type Hash struct {
	typed.At
	List *typed.Var
	Set  *typed.Set
}

// Group is typed.Group. In a nested plan it applies to the rows of each outer row apart.
type Group struct {
	typed.At
	Keys       []typed.Binding
	Aggregates []Aggregate
	// Weights are counts whose product is the number of rows that a row stands for.
	Weights []*typed.Var
	// Merging is set if the query did not ask for the group: it only saves later operators from repeating work.
	Merging bool
}

// Aggregate is typed.Aggregate with what collecting needs.
type Aggregate struct {
	typed.Aggregate
	// Rank, if set, is an INT64 that orders the collected items.
	Rank      *typed.Expr
	KeepNulls bool
	// First marks the least rank of a group's rows, which orders the groups.
	First bool
}

// Sort orders the rows. In a nested plan it orders those of each outer row apart.
type Sort struct {
	typed.At
	Keys []typed.SortKey
	// Stable is set if rows with equal keys keep the order that they had.
	Stable bool
	// Rank is the row's position, from 0, which lets later operators restore the order.
	Rank *typed.Var
}

// Slice is typed.Slice. In a nested plan it applies to the rows of each outer row apart.
type Slice struct {
	typed.At
	Skip, Limit *typed.Expr
	// Rank is set if the rows have an order, and is as for a Branch. In a nested plan it is their position.
	Rank *typed.Var
	// Witness is set if the slice is for one row, any row, which only shows that there is one.
	Witness bool
}

// Apply runs Body from each row, and extends the row by the body's values, which Vars take.
type Apply struct {
	typed.At
	Kind ApplyKind
	// Guard, if set, is a BOOL that is true in the rows whose values will be read. The body does not run for the others.
	Guard *typed.Var
	Body  Branch
	Vars  []*typed.Var
	// Ordered is set if the rows keep their order, and those that are made of one row the order of the body. Index, if
	// the body has an order, is the one of Vars that gives it.
	Ordered bool
	Index   *typed.Var
}

// Fold is reduce, with a step that needs operators. For each item of List in turn, Body makes one row from the row with
// Item and Total, and its value is the next Total. The first is Start, and Var takes the last. Null has no items.
type Fold struct {
	typed.At
	List, Start      *typed.Expr
	Item, Total, Var *typed.Var
	Body             Branch
}

// ApplyKind says how many rows an Apply makes of one.
type ApplyKind uint8

// The kinds of Apply.
const (
	// Optional makes a row for each of the body's, or one with nulls if there is none.
	Optional ApplyKind = iota
	// Scalar makes exactly one, since the body ends in a Group without keys.
	Scalar
	// Inner makes a row for each of the body's.
	Inner
)

// Join extends each row by the rows of Build, which takes nothing from outside, whose values are alike to Keys. Without
// keys it is a product. A key that fails on either side causes no error, and matches every row.
type Join struct {
	typed.At
	Build Branch
	Keys  []*typed.Expr
}

// Union is the rows of all its branches, whose values Vars take. It is the first operator of its plan.
type Union struct {
	typed.At
	Vars     []*typed.Var
	Branches []Branch
}

// Transform adds a variable to all rows at once, by a user's column function.
type Transform struct {
	typed.At
	Function *typed.Function
	Args     []*typed.Expr
	Var      *typed.Var
}

// Algorithm is typed.Algorithm with planned expressions.
type Algorithm struct {
	typed.Algorithm
	// Arms holds the relationships that it sees, forward, or both ways if it is Undirected.
	Arms Arms
	// InTurn is set if it goes over the whole graph and several rows may arrive, for each of which it then runs.
	InTurn bool
}

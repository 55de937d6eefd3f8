// Package typed is the checker's result: queries with every name resolved, every expression typed, and WITH
// and RETURN taken apart into single steps. It is the compiler's own and no API.
package typed

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Query is one checked query.
type Query struct {
	Name string
	// Doc is the comment above the query, without its directives.
	Doc string
	// One is set by ":one".
	One    bool
	Span   source.Span
	Schema *abi.Schema
	// SchemaDigest is Schema.Digest, which is computed once for all queries.
	SchemaDigest string
	Params       []abi.Field
	// Sets are computed first, and only if something uses them or they assert.
	Sets    []*Set
	Clauses []Clause
	Columns []Column
	// Subgraph is set if the rows stand for a subgraph.
	Subgraph   *abi.Subgraph
	Repertoire Repertoire
	// Absent lists the unknown names that a query on data frames reads as null.
	Absent []string
	// Lineages has an entry for each column of a query on data frames, and Ordered the columns that such a query reads
	// to sort, or to compare by order.
	Lineages []Lineage
	Ordered  []FrameColumn
	// Vars is the number of variables: their IDs are below it.
	Vars int
}

// Column is a column of the result.
type Column struct {
	Name string
	Expr *Expr
}

// Var is a variable. Exactly one place defines it, so scopes and shadowing are gone.
type Var struct {
	ID int
	// Name is for people to read. It is not unique, and is empty where the source gave none.
	Name string
	Type abi.Type
}

// Binding defines a variable.
type Binding struct {
	Var  *Var
	Expr *Expr
}

// Clause turns rows into rows. A list of clauses starts from one empty row or, when nested, from the row outside it.
type Clause interface{ Source() source.Span }

// At is the source text of a clause.
type At struct{ Span source.Span }

// Source implements Clause.
func (a At) Source() source.Span { return a.Span }

// Let adds a variable to each row.
type Let struct {
	At
	Binding
}

// Filter keeps the rows where Cond, a BOOL or null, is true.
type Filter struct {
	At
	Cond *Expr
}

// Unwind repeats a row for each item of List, whose kind is List, Null or Any. Null has no items, and
// another value inside ANY is its own single item.
type Unwind struct {
	At
	List *Expr
	Var  *Var
}

// Group gives a row for each distinct combination of Keys, or exactly one row if there are none. Only the
// variables that it defines remain. DISTINCT is a Group without aggregates.
type Group struct {
	At
	Keys       []Binding
	Aggregates []*Aggregate
}

// Aggregate is one aggregate function of a Group. It skips rows where Arg is null.
type Aggregate struct {
	Span     source.Span
	Var      *Var
	Func     AggregateFunc
	Distinct bool
	// Arg is nil for count(*).
	Arg *Expr
	// Percentile is the second argument of the percentile functions.
	Percentile *Expr
}

// AggregateFunc is an aggregate function, spelled as in the language.
type AggregateFunc string

// The aggregate functions.
const (
	Count          AggregateFunc = "count"
	Sum            AggregateFunc = "sum"
	Min            AggregateFunc = "min"
	Max            AggregateFunc = "max"
	Avg            AggregateFunc = "avg"
	Collect        AggregateFunc = "collect"
	StDev          AggregateFunc = "stDev"
	StDevP         AggregateFunc = "stDevP"
	PercentileCont AggregateFunc = "percentileCont"
	PercentileDisc AggregateFunc = "percentileDisc"
)

// Sort orders the rows.
type Sort struct {
	At
	Keys []SortKey
	// Stable keeps the order that an earlier Sort has given to rows whose keys are equal.
	Stable bool
}

// SortKey is one key of a Sort. Null is the largest value.
type SortKey struct {
	Expr       *Expr
	Descending bool
}

// Slice is SKIP and LIMIT. Either may be nil. They are of kind Int64 and use no variable; a null or negative one
// fails at run time.
type Slice struct {
	At
	Skip, Limit *Expr
}

// Apply extends each row by the rows that Body makes of it. The variables of Body are not seen after it, except
// through Outputs.
type Apply struct {
	At
	// Optional keeps a row of which Body makes none, with nulls for the outputs, whose variables are then nullable.
	Optional bool
	// Ordered keeps the order that Body gives the rows that it makes of one.
	Ordered bool
	Body    []Clause
	Outputs []Binding
}

// Union is the rows of all its branches, as UNION ALL gives them. It is the first clause of its list.
type Union struct {
	At
	Vars     []*Var
	Branches []Branch
}

// Branch is one operand of a Union, with a value for each of its variables.
type Branch struct {
	Clauses []Clause
	Values  []*Expr
}

package ast

// Clause is a clause of a query.
type Clause interface {
	Node
	First() At
	clause()
}

func (*Match) clause()        {}
func (*Unwind) clause()       {}
func (*With) clause()         {}
func (*Return) clause()       {}
func (*Union) clause()        {}
func (*Create) clause()       {}
func (*Procedure) clause()    {}
func (*Order) clause()        {}
func (*CallSubquery) clause() {}

// Match is MATCH or OPTIONAL MATCH.
type Match struct {
	At
	Optional bool       `parser:"@'OPTIONAL'? 'MATCH'"`
	Patterns []*Pattern `parser:"@@ (',' @@)*"`
	Where    Expr       `parser:"('WHERE' @@)?"`
}

// Unwind is UNWIND.
type Unwind struct {
	At
	List Expr  `parser:"'UNWIND' @@"`
	Name *Name `parser:"'AS' @@"`
}

// With is WITH.
type With struct {
	At
	Projection *Projection `parser:"'WITH' @@"`
	Where      Expr        `parser:"('WHERE' @@)?"`
}

// Return is RETURN.
type Return struct {
	At
	Projection *Projection `parser:"'RETURN' @@"`
}

// Union is UNION or UNION ALL. It stands between the clauses of its operands.
type Union struct {
	At
	All bool `parser:"'UNION' (@'ALL' | 'DISTINCT')?"`
}

// Create is CREATE, which only data scripts may use.
type Create struct {
	At
	Patterns []*Pattern `parser:"'CREATE' @@ (',' @@)*"`
}

// CallSubquery is CALL { .. }, perhaps after OPTIONAL.
type CallSubquery struct {
	At
	Optional bool
	// Scoped is set if parentheses list the variables that it takes: Imports, or all if Star is set.
	Scoped, Star bool
	Imports      []*Name
	Clauses      []Clause
}

// Order is ORDER BY, SKIP and LIMIT as a clause of their own. It has at least one of them.
type Order struct {
	At
	Keys  []*SortKey `parser:"( ('ORDER' 'BY' @@ (',' @@)*)?"`
	Skip  Expr       `parser:"  (('SKIP' | 'OFFSET') @@)?"`
	Limit Expr       `parser:"  ('LIMIT' @@)? )"`
}

// Procedure is CALL. Without YIELD, it has neither Star nor Yields.
type Procedure struct {
	At
	Optional bool           `parser:"@'OPTIONAL'?"`
	Name     *ProcedureName `parser:"'CALL' @@"`
	Args     []Expr         `parser:"('(' ((?! ')') @@ (',' @@)*)? ')')?"`
	Yields   []*Yield       `parser:"( 'YIELD' ( @@ (',' @@)*"`
	Star     bool           `parser:"          | @'*' )"`
	Where    Expr           `parser:"  ('WHERE' @@)? )?"`
}

// ProcedureName is a name such as algo.bfs or graphistry.nx.hits.write.
type ProcedureName struct {
	At
	Family  *Name   `parser:"@@ '.'"`
	Members []*Name `parser:"@@ ('.' @@)*"`
}

// Yield is one output of a Procedure.
type Yield struct {
	At
	Name  *Name `parser:"@@"`
	Alias *Name `parser:"('AS' @@)?"`
}

// Projection is what WITH and RETURN have in common.
type Projection struct {
	At
	Distinct bool       `parser:"@'DISTINCT'?"`
	Star     bool       `parser:"( @'*'"`
	Items    []*Item    `parser:"| @@ ) (',' @@)*"`
	Order    []*SortKey `parser:"('ORDER' 'BY' @@ (',' @@)*)?"`
	Skip     Expr       `parser:"(('SKIP' | 'OFFSET') @@)?"`
	Limit    Expr       `parser:"('LIMIT' @@)?"`
}

// Item is one value of a Projection.
type Item struct {
	At
	Expr  Expr  `parser:"@@"`
	Alias *Name `parser:"('AS' @@)?"`
}

// SortKey is one key of ORDER BY.
type SortKey struct {
	At
	Expr       Expr `parser:"@@"`
	Descending bool `parser:"(@('DESC' | 'DESCENDING') | 'ASC' | 'ASCENDING')?"`
}

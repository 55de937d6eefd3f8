package ast

// Pattern is a path pattern. It is also an expression.
type Pattern struct {
	At
	Name     *Name     `parser:"((?= (Ident | Quoted) '=') @@ '=')?"`
	Selector *Selector `parser:"@@?"`
	// Shortest is "shortestPath" or "allShortestPaths" in any case, or empty.
	Shortest string `parser:"( @('shortestPath' | 'allShortestPaths') '('"`
	Chain    *Chain `parser:"  @@ ')' | @@ )"`
}

// Selector chooses among the paths between two nodes, as ANY, ALL SHORTEST and SHORTEST 2 GROUPS do.
type Selector struct {
	At
	All      bool   `parser:"( ( @'ALL'"`
	Any      bool   `parser:"  | @'ANY' )"`
	Shortest bool   `parser:"  @'SHORTEST'? | @'SHORTEST' )"`
	Count    *Bound `parser:"@@? ('PATH' | 'PATHS')?"`
	Groups   bool   `parser:"@('GROUP' | 'GROUPS')?"`
}

// Chain is a node and the steps from it. Start is nil if the first step is a Part, which needs no node before it.
type Chain struct {
	At
	Start *NodePattern `parser:"(?= '(') ((?! '(' ('(' | (Ident | Quoted) '=')) @@)?"`
	Steps []*Step      `parser:"@@*"`
}

// Step is a relationship and the node after it, or else a Part.
type Step struct {
	At
	Rel     *RelPattern  `parser:"( @@"`
	Repeats *Repeats     `parser:"  @@?"`
	Node    *NodePattern `parser:"  @@"`
	Part    *Part        `parser:"| (?= '(' ('(' | (Ident | Quoted) '=')) @@ )"`
}

// Part is a path pattern in parentheses, with what follows them. Repeats and Next may be nil.
type Part struct {
	At
	Name    *Name        `parser:"'(' ((?= (Ident | Quoted) '=') @@ '=')?"`
	Chain   *Chain       `parser:"@@"`
	Where   Expr         `parser:"('WHERE' @@)? ')'"`
	Repeats *Repeats     `parser:"@@?"`
	Next    *NodePattern `parser:"((?! '(' ('(' | (Ident | Quoted) '=')) @@)?"`
}

// Repeats is a quantifier: +, *, {2} or {1,3}.
type Repeats struct {
	At
	Plus  bool   `parser:"  @'+' | '*' |"`
	Min   *Bound `parser:"  '{' @@?"`
	Comma bool   `parser:"  ( @','"`
	Max   *Bound `parser:"    @@? )? '}'"`
}

// NodePattern is a node, as in (p:Person {id: 7}).
type NodePattern struct {
	At
	Name       *Name     `parser:"'(' ((?! ('WHERE' | 'IS') (?! ')' | ':' | '{' | 'WHERE' | 'IS')) @@)?"`
	Labels     LabelExpr `parser:"((?= ':' | 'IS') @@)?"`
	Properties Expr      `parser:"((?= '{' | Param) @@)?"`
	Where      Expr      `parser:"('WHERE' @@)? ')'"`
}

// RelPattern is a relationship, as in -[r:KNOWS*1..2 {since: 2020}]->.
type RelPattern struct {
	At
	Leftward   bool      `parser:"@'<'? '-'"`
	Name       *Name     `parser:"( '[' ((?! ('WHERE' | 'IS') (?! ']' | ':' | '{' | '*' | 'WHERE' | 'IS')) @@)?"`
	Types      LabelExpr `parser:"  ((?= ':' | 'IS') @@)?"`
	Range      *Range    `parser:"  @@?"`
	Properties Expr      `parser:"  ((?= '{' | Param) @@)?"`
	Where      Expr      `parser:"  ('WHERE' @@)? ']' )?"`
	Rightward  bool      `parser:"'-' @'>'?"`
}

// Range is a variable length, as in *, *2 or *1..3.
type Range struct {
	At
	Min  *Bound `parser:"'*' @@?"`
	Dots bool   `parser:"( @'..'"`
	Max  *Bound `parser:"  @@? )?"`
}

// Bound is an end of a Range or of Repeats, or the count of a Selector. It has one of its fields.
type Bound struct {
	At
	Digits string `parser:"  @Number"`
	Param  string `parser:"| @Param"`
}

// LabelExpr is a test on the labels of a node, or on the type of a relationship.
type LabelExpr interface {
	Node
	labelExpr()
}

func (*Choice) labelExpr()    {}
func (*AnyLabel) labelExpr()  {}
func (*NotLabels) labelExpr() {}
func (*LabelList) labelExpr() {}

// Choice is one label or type, or several with bars between them.
type Choice struct {
	At
	Names []*Name
}

// AnyLabel is %.
type AnyLabel struct{ At }

// NotLabels is !X.
type NotLabels struct {
	At
	X LabelExpr
}

// LabelList is two or more tests that must all hold, as in A&B or A:B, or else of which one must.
type LabelList struct {
	At
	All   bool
	Terms []LabelExpr
}

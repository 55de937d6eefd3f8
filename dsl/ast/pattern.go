package ast

// Pattern is a path pattern. It is also an expression.
type Pattern struct {
	At
	Name *Name `parser:"((?= (Ident | Quoted) '=') @@ '=')?"`
	// Shortest is "shortestPath" or "allShortestPaths" in any case, or empty.
	Shortest string `parser:"( @('shortestPath' | 'allShortestPaths') '('"`
	Chain    *Chain `parser:"  @@ ')' | @@ )"`
}

// Chain is a node and the steps from it.
type Chain struct {
	At
	Start *NodePattern `parser:"@@"`
	Steps []*Step      `parser:"@@*"`
}

// Step is a relationship and the node after it.
type Step struct {
	At
	Rel  *RelPattern  `parser:"@@"`
	Node *NodePattern `parser:"@@"`
}

// NodePattern is a node, as in (p:Person {id: 7}).
type NodePattern struct {
	At
	Name       *Name     `parser:"'(' @@?"`
	Labels     []*Choice `parser:"(':' @@)*"`
	Properties Expr      `parser:"((?= '{' | Param) @@)? ')'"`
}

// Choice is one label or type, or several with bars between them.
type Choice struct {
	At
	Names []*Name `parser:"@@ ('|' ':'? @@)*"`
}

// RelPattern is a relationship, as in -[r:KNOWS*1..2 {since: 2020}]->.
type RelPattern struct {
	At
	Leftward   bool    `parser:"@'<'? '-'"`
	Name       *Name   `parser:"( '[' @@?"`
	Types      *Choice `parser:"  (':' @@)?"`
	Range      *Range  `parser:"  @@?"`
	Properties Expr    `parser:"  ((?= '{' | Param) @@)? ']' )?"`
	Rightward  bool    `parser:"'-' @'>'?"`
}

// Range is a variable length, as in *, *2 or *1..3.
type Range struct {
	At
	Min  *Bound `parser:"'*' @@?"`
	Dots bool   `parser:"( @'..'"`
	Max  *Bound `parser:"  @@? )?"`
}

// Bound is an end of a Range.
type Bound struct {
	At
	Digits string `parser:"@Number"`
}

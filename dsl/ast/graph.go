package ast

func (*Use) clause()          {}
func (*Graph) clause()        {}
func (*GraphBinding) clause() {}
func (*ChainText) clause()    {}

// Use is USE.
type Use struct {
	At
	Name *Name `parser:"'USE' @@"`
}

// Graph is GRAPH { .. }. It has at least one clause.
type Graph struct {
	At
	Clauses []Clause
}

// GraphBinding is GRAPH g = ...
type GraphBinding struct {
	At
	Name *Name
	// Value is a Graph or a ChainText.
	Value Clause
}

// ChainText is the place of a GFQL chain, which package chain parses: the word CHAIN with at least one token after
// it or, if JSON is set, a whole file.
type ChainText struct {
	At
	JSON bool
}

// Body returns what follows the word CHAIN.
func (c *ChainText) Body() At { return At{Tokens: c.Tokens[1:]} }

// Package logical is the algebra that queries are optimized in: operators that turn rows into rows, the properties
// that follow from them, a printer and a verifier. It is the compiler's own and no API.
//
// A plan is a tree that never changes. A rewrite builds another, which shares the parts that stay.
package logical

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Query is the plan of a whole query.
type Query struct {
	*Catalog
	// Params holds a variable for each parameter of a batch. Main then starts from a row for each set of parameters,
	// and treats each apart, as the body of an Apply does.
	Params []*typed.Var
	Sets   []*Set
	// Main has a value for each column of the result.
	Main Branch
}

// Catalog is what all versions of a query's plan share: the checked query, what is known of the data, and the supply
// of variables and sets.
type Catalog struct {
	Checked    *typed.Query
	statistics statistics.Graph
	vars, sets int
}

// NewCatalog returns the catalog of a query.
func NewCatalog(checked *typed.Query, known statistics.Graph) *Catalog {
	return &Catalog{Checked: checked, statistics: known, vars: checked.Vars, sets: len(checked.Sets)}
}

// NewVar returns a variable that nothing defines yet.
func (c *Catalog) NewVar(name string, t abi.Type) *typed.Var {
	c.vars++
	return &typed.Var{ID: c.vars - 1, Name: name, Type: t}
}

// NewSet returns a set whose columns are all keys, and which nothing fills yet.
func (c *Catalog) NewSet(name string, like *typed.Expr, columns ...abi.Type) *typed.Set {
	set := &typed.Set{ID: c.sets, Name: name, Span: like.Span, Keys: len(columns)}
	for _, t := range columns {
		set.Columns = append(set.Columns, abi.Field{Name: "key", Type: t})
	}
	c.sets++
	return set
}

// Set is a typed.Set with planned branches.
type Set struct {
	*typed.Set
	Branches []Branch
	// Again, if set, starts from each new row, whose columns are in Row.
	Again *Branch
	Row   []*typed.Var
}

// Branch is a plan with the values to take from each of its rows.
type Branch struct {
	*Node
	Values []*typed.Expr
	// Rank is set if the rows must lie in their order at the end. It is what they are ordered by.
	Rank *typed.Var
}

// Live returns the variables that are needed after the last operator.
func (b Branch) Live() Vars { return Free(b.Values...).With(b.Rank) }

// Free returns the variables that the branch takes from the row that it starts from.
func (b Branch) Free() Vars { return b.Outer.With(b.Live().Without(b.Columns...)...) }

// With returns the branch with other operators. It shares the nodes of those at the start that are the same.
func (b Branch) With(ops []Op) Branch {
	rows := b.catalog.Start()
	for _, n := range b.Nodes() {
		if len(ops) == 0 || ops[0] != n.Op {
			break
		}
		rows, ops = n, ops[1:]
	}
	b.Node = rows.Then(ops...)
	return b
}

// Node is an operator applied to the rows of its input. A plan's first node has neither, and stands for the row that
// the plan starts from: an empty one or, where the plan is nested, each row of the plan around it.
type Node struct {
	Op    Op
	Input *Node
	Props
	catalog *Catalog
}

// Start returns the plan without operators.
func (c *Catalog) Start() *Node {
	return &Node{Props: Props{Most: One, Rows: 1}, catalog: c}
}

// Then returns the plan with more operators at its end.
func (n *Node) Then(ops ...Op) *Node {
	for _, op := range ops {
		n = &Node{Op: op, Input: n, Props: n.catalog.derive(op, n), catalog: n.catalog}
	}
	return n
}

// Nodes lists the nodes that have an operator, from the first to this one.
func (n *Node) Nodes() []*Node {
	var nodes []*Node
	for ; n.Op != nil; n = n.Input {
		nodes = append(nodes, n)
	}
	slices.Reverse(nodes)
	return nodes
}

// Ops lists their operators.
func (n *Node) Ops() []Op {
	var ops []Op
	for _, node := range n.Nodes() {
		ops = append(ops, node.Op)
	}
	return ops
}

// Before returns the variables that must have values before the node's operator, for those in live to have them after.
func (n *Node) Before(live Vars) Vars { return live.Without(n.Defines...).With(n.Needs...) }

package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// ChainBuilder turns a chain into sets and clauses. It runs during checking, because the columns of one stage are the
// names of the next, and because the rest of the query may use the graph that a chain gives.
type ChainBuilder func(*ChainChecker, *chain.Query) ChainResult

// ChainResult is the rows of Table or, if that is nil, a subgraph.
type ChainResult struct {
	Table *Table
	// Nodes and Rels have the element as their key, followed by its added columns. A nil set is every element.
	Nodes, Rels *typed.Set
	// Closed is set if every relationship has both ends among the nodes.
	Closed bool
}

// ChainChecker gives names and types to the parts of one chain: its columns, predicates, steps and calls. A mistake is
// reported, and gives an operand of the kind typed.Invalid.
type ChainChecker struct {
	*checker
	// optionSets holds the set of each long list of In, since a test is checked once for each pass.
	optionSets map[*chain.Value]*typed.Set
	// lacking holds the nulls that stand for a column which an element's tables lack, with its type in the whole graph.
	lacking map[*typed.Expr]abi.Type
}

// chainQuery checks a chain over the current graph.
func (c *checker) chainQuery(q *chain.Query) ([]typed.Clause, []column) {
	reported := len(c.diags)
	defer func() { q.Locate(c.diags[reported:]) }()
	result := c.buildChain(&ChainChecker{checker: c, optionSets: map[*chain.Value]*typed.Set{}, lacking: map[*typed.Expr]abi.Type{}}, q)
	if result.Table != nil {
		return result.Table.finish()
	}
	g := subgraph{nodes: result.Nodes, rels: result.Rels}
	c.closedGraphs[g] = result.Closed
	return c.returnSubgraph(q.Span, g)
}

// Input returns the graph that the chain starts from, and whether that has both ends of each of its relationships.
func (t *ChainChecker) Input() (nodes, rels Elements, closed bool) {
	g := t.graph
	elementsOf := func(kind abi.Kind) Elements {
		s := Elements{Kind: kind, Tables: t.elementType(g, kind).Tables, Set: g.set(kind)}
		for _, column := range g.added(kind) {
			s.Added = append(s.Added, AddedColumn{Name: column.Name, Value: func(x *typed.Var) *typed.Expr {
				return g.addedValue(s.Set.Span, kind, typed.Use(s.Set.Span, x), column.Name)
			}})
		}
		return s
	}
	return elementsOf(abi.Node), elementsOf(abi.Rel), g.nodes == nil || t.closedGraphs[g]
}

// IsPartitioned reports whether [Frames.Partitioned] is set.
func (t *ChainChecker) IsPartitioned() bool { return t.frames != nil && t.frames.Partitioned }

// AllNodes returns every node table.
func (t *ChainChecker) AllNodes() []int { return typed.Widest(t.schema, abi.Node).Tables }

// Report adds a diagnostic to those of the query.
func (t *ChainChecker) Report(d *diag.Diagnostic) { t.report(d) }

// Fail is Report, and gives the operand that stands for the expression with the mistake.
func (t *ChainChecker) Fail(d *diag.Diagnostic) *typed.Expr { return t.fail(d) }

// Spend counts a unit of work against the query's limit, and reports whether to go on.
func (t *ChainChecker) Spend(at source.Span) bool { return t.spend(at) }

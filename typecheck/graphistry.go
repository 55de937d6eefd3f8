package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A procedure of pygraphistry's is a chain of one call, which adds columns to the nodes. With .write it gives that graph,
// and otherwise a row for each node, of its key and those columns.

func isGraphistry(call *ast.Procedure) bool {
	return strings.EqualFold(call.Name.Family.String(), "graphistry")
}

// writes reports whether a clause is a call that gives a graph.
func writes(clause ast.Clause) bool {
	call, ok := clause.(*ast.Procedure)
	return ok && isGraphistry(call) && call.Name.Members[len(call.Name.Members)-1].String() == "write"
}

// enrich returns the current graph with a call's columns, and their names. It gives nil after a mistake.
func (c *checker) enrich(call *ast.Procedure) (g *subgraph, columns []string) {
	var name []chain.Name
	for _, part := range call.Name.Members {
		name = append(name, chain.Name{Span: c.span(part), Text: part.String()})
	}
	if writes(call) {
		name = name[:len(name)-1]
	}
	if writes(call) && (call.Optional || call.Star || len(call.Yields) > 0) {
		c.report(errWriteGivesGraph(c.span(call.Name)))
		return nil, nil
	}
	p, diags := chain.ParseProcedure(c.span(call), name, call.Args, c.span)
	if c.diags = append(c.diags, diags...); len(diags) > 0 {
		return nil, nil
	}
	reported, returned := len(c.diags), c.returned
	c.chainQuery(p.Query)
	if g, c.returned = c.returned, returned; len(c.diags) > reported {
		return nil, nil
	}
	return g, p.Columns
}

// graphistryRows checks a call that gives rows.
func (c *checker) graphistryRows(call *ast.Procedure) (result called) {
	at := c.span(call)
	if writes(call) {
		c.report(errWriteGivesGraph(c.span(call.Name)))
		return c.yield(call, "", nil, result)
	}
	g, columns := c.enrich(call)
	if g == nil {
		return c.yield(call, "", nil, result)
	}
	read, vars := c.elements(at, *g, abi.Node)
	key := c.bind("nodeId", c.nodeKey(typed.Use(at, vars[0])))
	outputs := []*typed.Var{key.Var}
	for _, column := range columns {
		outputs = append(outputs, vars[1+g.added(abi.Node).Index(column)])
	}
	result.steps = []typed.Clause{read, &typed.Let{At: typed.At{Span: at}, Binding: key}}
	return c.yield(call, c.span(call.Name).Text(), outputs, result)
}

// writtenGraph checks the clauses of GRAPH { .. } if one of them is a call with .write, which takes the graph of those
// before it, and gives those after it theirs. It may return nil after a mistake.
func (c *checker) writtenGraph(block *ast.Graph, clauses []ast.Clause) (g *subgraph) {
	i := slices.IndexFunc(clauses, writes)
	if i > 0 {
		if g = c.graphValue(&ast.Graph{At: block.At, Clauses: clauses[:i]}); g == nil {
			return nil
		}
		c.graph = *g
	}
	if g, _ = c.enrich(clauses[i].(*ast.Procedure)); g == nil || i+1 == len(clauses) {
		return g
	}
	c.graph = *g
	return c.graphValue(&ast.Graph{At: block.At, Clauses: clauses[i+1:]})
}

func errWriteGivesGraph(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "a call with `.write` gives a graph, and no rows").
		WithHelp("put it at the start of the query, or bind it with `GRAPH g = GRAPH { CALL .. }` and go on with `USE g`")
}

func errRowsInGraph(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "this call gives rows, and `GRAPH { .. }` needs a graph").WithHelp("add `.write` to its name")
}

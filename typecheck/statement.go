package typecheck

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// statement checks a whole query: its bindings of graphs, and then clauses or what may only stand alone.
func (c *checker) statement(clauses []ast.Clause) ([]typed.Clause, []column) {
	places := map[string]source.Span{}
	for len(clauses) > 0 {
		binding, ok := clauses[0].(*ast.GraphBinding)
		if !ok {
			break
		}
		name, at := binding.Name.String(), c.span(binding.Name)
		if first, taken := places[name]; taken {
			c.report(errRedeclared(at, "graph", name, first))
		}
		c.graphs[name], places[name] = c.graphValue(binding.Value), at
		if clauses = clauses[1:]; len(clauses) == 0 {
			c.report(errOnlyBindings(at, name))
			return nil, nil
		}
	}
	for use, rest := cutUse(clauses); len(rest) > 1 && writes(rest[0]); use, rest = cutUse(clauses) {
		c.useGraph(use)
		g, _ := c.enrich(rest[0].(*ast.Procedure))
		if g == nil {
			return nil, nil
		}
		c.graph, clauses = *g, rest[1:]
	}
	if use, rest := cutUse(clauses); len(rest) == 1 {
		switch alone := rest[0].(type) {
		case *ast.Procedure:
			if alone.Optional {
				break
			}
			if c.useGraph(use); writes(alone) {
				if g, _ := c.enrich(alone); g != nil {
					return c.returnSubgraph(c.span(alone), *g)
				}
				return nil, nil
			}
			call := c.procedure(alone)
			return call.steps, call.yielded
		case *ast.ChainText:
			c.useGraph(use)
			return c.chainText(alone)
		case *ast.Graph:
			c.useGraph(use)
			if g := c.graphValue(alone); g != nil {
				return c.returnSubgraph(c.span(alone), *g)
			}
			return nil, nil
		}
	}
	return c.query(clauses, true)
}

// cutUse returns the first clause if it is USE, or else nil, and the others.
func cutUse(clauses []ast.Clause) (*ast.Use, []ast.Clause) {
	if use, ok := clauses[0].(*ast.Use); ok {
		return use, clauses[1:]
	}
	return nil, clauses
}

// useGraph checks a USE, which may be nil.
func (c *checker) useGraph(use *ast.Use) {
	if use == nil {
		return
	}
	g, bound := c.graphs[use.Name.String()]
	if !bound {
		c.report(errUnknownGraph(c.span(use.Name), use.Name.String(), slices.Collect(maps.Keys(c.graphs))))
	}
	if g != nil {
		c.graph = *g
	} else {
		c.lenient = true // every use of a column that it was to add would repeat that one mistake
	}
}

// graphValue checks a GRAPH block or a chain, and returns its subgraph, or nil after a mistake.
func (c *checker) graphValue(clause ast.Clause) (g *subgraph) {
	reported, outer := len(c.diags), c.scope
	c.scope = varScope{}
	c.within(c.graph, func() {
		switch clause := clause.(type) {
		case *ast.Graph:
			g = c.graphBlock(clause)
		case *ast.ChainText:
			_, columns := c.chainText(clause)
			if g, c.returned = c.returned, nil; g == nil && columns != nil && len(c.diags) == reported {
				c.report(errRowsAsGraph(c.span(clause.First())))
			}
		}
	})
	if c.scope = outer; len(c.diags) > reported || c.limit != nil {
		return nil
	}
	return g
}

func (c *checker) chainText(text *ast.ChainText) ([]typed.Clause, []column) {
	var query *chain.Query
	var diags diag.List
	if text.JSON {
		query, diags = chain.ParseJSON(c.file)
	} else {
		query, diags = chain.ParseText(c.span(text.Body()))
	}
	if len(diags) > 0 {
		c.diags = append(c.diags, diags...)
		return nil, nil
	}
	return c.chainQuery(query)
}

func errOnlyBindings(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "no query follows the binding of `%s`", name).
		WithHelp("a binding lasts until the `;`, so go on with `USE %s`", at.Text())
}

func errMisplacedUse(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "`USE` stands only at the start of a query, of a side of `UNION` or of `GRAPH { .. }`")
}

func errMisplacedGraph(at source.Span, clause ast.Clause) *diag.Diagnostic {
	if _, binds := clause.(*ast.GraphBinding); binds {
		return diag.New(diag.BadClauseOrder, at, "graphs are bound only at the start of a statement")
	}
	return diag.New(diag.BadClauseOrder, at, "`%s` is a whole query, and cannot stand among other clauses", at.Text()).
		WithHelp("bind it with `GRAPH g = ..`, and go on with `USE g`")
}

func errUnknownGraph(at source.Span, name string, known []string) *diag.Diagnostic {
	return diag.New(diag.UnknownGraph, at, "there is no graph `%s`", name).Suggest(name, known)
}

func errRowsAsGraph(at source.Span) *diag.Diagnostic {
	return diag.New(diag.WrongType, at, "this chain gives rows, and not a graph")
}

func errInGraphBlock(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "`%s` has no place in `GRAPH { .. }`", at.Text()).
		WithHelp("its value is the subgraph that its clauses match")
}

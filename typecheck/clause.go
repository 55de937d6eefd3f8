package typecheck

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// column is a value that WITH or RETURN lists.
type column struct {
	name string
	expr *typed.Expr
	// aggregating is set if the expression holds an aggregate.
	aggregating bool
}

// query checks clauses that UNION may part into branches.
func (c *checker) query(clauses []ast.Clause, needReturn bool) ([]typed.Clause, []column) {
	if len(clauses) > maxClauses {
		c.exceed(errTooMany(c.span(clauses[maxClauses].First()), "the query has", maxClauses, "clauses"))
		return nil, nil
	}
	var unions []*ast.Union
	branches := [][]ast.Clause{nil}
	for _, clause := range clauses {
		switch clause := clause.(type) {
		case *ast.Create:
			c.report(errWrite(c.span(clause.First())))
			return nil, nil
		case *ast.Union:
			unions, branches = append(unions, clause), append(branches, nil)
		default:
			branches[len(branches)-1] = append(branches[len(branches)-1], clause)
		}
	}
	if len(unions) == 0 {
		return c.sequence(clauses, needReturn)
	}
	for i, union := range unions {
		if len(branches[i]) == 0 || len(branches[i+1]) == 0 {
			c.report(errLoneUnion(c.span(union)))
			return nil, nil
		}
		if union.All != unions[0].All {
			c.report(errMixedUnion(c.span(union), c.span(unions[0])))
		}
	}
	return c.union(unions, branches, needReturn)
}

// sequence checks clauses without a UNION. The columns are nil if there is no RETURN.
func (c *checker) sequence(clauses []ast.Clause, needReturn bool) (steps []typed.Clause, columns []column) {
	for i, clause := range clauses {
		if !c.spend(c.span(clause)) {
			return nil, nil
		}
		switch clause := clause.(type) {
		case *ast.Match:
			steps = append(steps, c.match(clause)...)
		case *ast.Unwind:
			steps = append(steps, c.unwind(clause)...)
		case *ast.With:
			if i == 0 && c.importable != nil {
				c.scope = c.importable
			}
			steps = append(steps, c.with(clause)...)
		case *ast.Order:
			steps = append(steps, c.order(typed.At{Span: c.span(clause)}, clause.Keys, clause.Skip, clause.Limit, c.expr)...)
		case *ast.CallSubquery:
			steps = append(steps, c.callSubquery(clause))
		case *ast.Procedure:
			steps = append(steps, c.callProcedure(clause)...)
		case *ast.Use:
			if c.useGraph(clause); i > 0 || c.outer != nil {
				c.report(errMisplacedUse(c.span(clause)))
			}
		case *ast.Graph, *ast.GraphBinding, *ast.ChainText:
			c.report(errMisplacedGraph(c.span(clause.First()), clause))
			return nil, nil
		case *ast.Return:
			if clause.Projection.Star && len(c.scope) == 0 && len(clause.Projection.Items) == 0 {
				c.report(errNothingToReturn(c.span(clause.Projection.First())))
			}
			last, columns := c.project(c.span(clause), clause.Projection, nil)
			if i+1 < len(clauses) {
				c.report(errAfterReturn(c.span(clauses[i+1].First()), c.span(clause.First())))
			}
			return append(steps, last...), columns
		}
	}
	if needReturn {
		c.report(errNoReturn(c.span(clauses[len(clauses)-1].First())))
	}
	return steps, nil
}

func (c *checker) with(with *ast.With) []typed.Clause {
	c.requireAliases(with.Projection, "`WITH`")
	steps, columns := c.project(c.span(with), with.Projection, with.Where)
	c.scope = varScope{}
	maps.Copy(c.scope, c.outer)
	for _, column := range columns {
		c.scope[column.name] = column.expr.Var
	}
	return steps
}

func (c *checker) unwind(unwind *ast.Unwind) []typed.Clause {
	var steps []typed.Clause
	at := typed.At{Span: c.span(unwind)}
	list := c.expr(unwind.List)
	switch kind := list.Type.Kind; {
	case kind == abi.List || kind == abi.Null || kind == abi.Any:
	case kind == typed.Invalid || !c.lenient:
		list = c.need(list, abi.List)
	default: // a value that is no list is its own single item, as it is inside ANY
		boxed := c.newVar(list.Span, "", typed.Anything)
		steps = append(steps, &typed.Let{At: at, Binding: typed.Binding{Var: boxed, Expr: list}})
		list = typed.Use(list.Span, boxed)
	}
	item := c.itemVar(c.span(unwind.Name), unwind.Name.String(), list)
	if c.scope[item.Name] != nil {
		c.report(errAlreadyBound(c.span(unwind.Name), item.Name))
	}
	c.scope[item.Name] = item
	return append(steps, &typed.Unwind{At: at, List: list, Var: item})
}

func (c *checker) union(unions []*ast.Union, branches [][]ast.Clause, needReturn bool) ([]typed.Clause, []column) {
	union := &typed.Union{At: typed.At{Span: c.span(unions[0])}}
	var names []string
	for i, clauses := range branches {
		var branch typed.Branch
		var columns []column
		reported := len(c.diags)
		c.within(c.graph, func() { // a USE ends with its branch
			c.nested(func() { branch.Clauses, columns = c.sequence(clauses, needReturn) })
		})
		if columns == nil && len(c.diags) > reported {
			return nil, nil
		}
		if i == 0 {
			names = columnNames(columns)
		}
		for _, name := range names {
			if at := slices.IndexFunc(columns, func(c column) bool { return c.name == name }); at >= 0 {
				branch.Values = append(branch.Values, columns[at].expr)
			}
		}
		if len(branch.Values) != len(names) || len(columns) != len(names) {
			c.report(errUnionColumns(c.span(unions[i-1]), names, columnNames(columns)))
			return nil, nil
		}
		union.Branches = append(union.Branches, branch)
	}
	columns := make([]column, len(names))
	for i, name := range names {
		v := c.newVar(union.Span, name, c.uniteColumn(union.Branches, i))
		union.Vars, columns[i] = append(union.Vars, v), column{name: name, expr: typed.Use(union.Branches[0].Values[i].Span, v)}
	}
	if unions[0].All || len(columns) == 0 {
		return []typed.Clause{union}, columns
	}
	return []typed.Clause{union, c.groupBy(union.Span, columns)}, columns
}

func columnNames(columns []column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.name
	}
	return names
}

// conjuncts splits a condition at its ANDs.
func conjuncts(into []*typed.Expr, cond *typed.Expr) []*typed.Expr {
	if cond.Op != typed.OpAnd {
		return append(into, cond)
	}
	return conjuncts(conjuncts(into, cond.Args[0]), cond.Args[1])
}

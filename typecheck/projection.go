package typecheck

import (
	"maps"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// project takes WITH or RETURN apart. The expression of each column that it returns is a variable.
func (c *checker) project(span source.Span, p *ast.Projection, where ast.Expr) (steps []typed.Clause, columns []column) {
	at := typed.At{Span: span}
	columns, g := c.columns(p)
	if g.calls > 0 || p.Distinct { // with aggregates every key is a column, so the rows are distinct anyway
		g.group = c.groupBy(span, columns)
		g.group.Aggregates = g.aggregates
		if len(columns) == 0 { // a group without keys would make a row out of none
			g.group.Keys = []typed.Binding{c.bind("", typed.Constant(span, true))}
		}
		steps = append(steps, g.group)
	}
	c.scope = maps.Clone(c.scope)
	for i, column := range columns {
		if column.aggregating {
			c.regroup(g, column.expr, true)
		}
		if column.expr.Op != typed.OpVar {
			let := &typed.Let{At: at, Binding: c.bind(varName(column), column.expr)}
			steps, columns[i].expr = append(steps, let), typed.Use(column.expr.Span, let.Var)
		} else if column.aggregating && column.expr.Var.Name == "" {
			column.expr.Var.Name = varName(column)
		}
		c.scope[column.name] = columns[i].expr.Var
	}

	// ORDER BY and WHERE see the columns and, behind them, the variables from before.
	steps = append(steps, c.order(at, p.Order, p.Skip, p.Limit, func(key ast.Expr) *typed.Expr {
		return c.afterColumns(g, func() *typed.Expr { return c.expr(key) })
	})...)
	if where != nil {
		cond := c.afterColumns(g, func() *typed.Expr { return c.condition(where) })
		steps = append(steps, typed.Filters(conjuncts(nil, cond)...)...)
	}
	return steps, columns
}

// order checks ORDER BY, SKIP and LIMIT, any of which may be absent.
func (c *checker) order(at typed.At, keys []*ast.SortKey, skip, limit ast.Expr, check func(key ast.Expr) *typed.Expr) (steps []typed.Clause) {
	if len(keys) > 0 {
		sort := &typed.Sort{At: at}
		for _, key := range keys {
			sort.Keys = append(sort.Keys, typed.SortKey{Expr: check(key.Expr), Descending: key.Descending})
		}
		steps = append(steps, sort)
	}
	if skip != nil || limit != nil {
		steps = append(steps, &typed.Slice{At: at, Skip: c.rowCount("SKIP", skip), Limit: c.rowCount("LIMIT", limit)})
	}
	return steps
}

// columns checks the items. What an aggregate gives for no rows counts only if there are no keys, and that is
// known only at the end, so a wrong assumption costs a second attempt.
func (c *checker) columns(p *ast.Projection) (columns []column, g *grouping) {
	keyed := p.Star || len(p.Items) > 1
	c.retry(func() bool {
		g = &grouping{input: c.scope, keyed: keyed, firstVar: c.vars}
		columns, keyed = nil, false
		places := map[string]source.Span{}
		add := func(col column, at source.Span) {
			if first, taken := places[col.name]; taken {
				c.report(errDuplicateColumn(at, col.name, first))
			} else {
				columns, places[col.name] = append(columns, col), at
			}
			keyed = keyed || !col.aggregating
		}
		if p.Star {
			c.work += 4 * len(c.scope)
			for _, name := range c.scope.names() {
				add(column{name: name, expr: typed.Use(c.span(p.First()), c.scope[name])}, c.span(p.First()))
			}
		}
		for _, item := range p.Items {
			calls := g.calls
			c.grouping = g
			e := c.expr(item.Expr)
			c.grouping = nil
			name, at := c.columnName(item)
			add(column{name: name, expr: e, aggregating: g.calls > calls}, at)
		}
		return g.calls == 0 || g.keyed == keyed
	})
	return columns, g
}

func (c *checker) columnName(item *ast.Item) (string, source.Span) {
	if item.Alias != nil {
		return item.Alias.String(), c.span(item.Alias)
	}
	at := c.span(item)
	if variable, ok := item.Expr.(*ast.Variable); ok {
		return variable.String(), at
	}
	return at.Text(), at
}

// varName leaves a variable unnamed where its column is named by the text of an expression.
func varName(col column) string {
	if col.name == col.expr.Span.Text() && (col.expr.Op != typed.OpVar || col.aggregating) {
		return ""
	}
	return col.name
}

// groupBy makes a group whose keys are the columns without aggregates, and replaces those by the keys' variables.
func (c *checker) groupBy(span source.Span, columns []column) *typed.Group {
	group := &typed.Group{At: typed.At{Span: span}}
	for i, column := range columns {
		if !column.aggregating {
			key := c.bind(varName(column), column.expr)
			group.Keys, columns[i].expr = append(group.Keys, key), typed.Use(column.expr.Span, key.Var)
		}
	}
	return group
}

// afterColumns checks an expression of ORDER BY or WHERE. After a group, it may repeat the keys and the aggregates.
func (c *checker) afterColumns(g *grouping, check typed.Term) *typed.Expr {
	if g.group == nil {
		return check()
	}
	calls := g.calls
	c.grouping = g
	e := check()
	c.grouping = nil
	c.regroup(g, e, g.calls > calls)
	return e
}

// rowCount checks SKIP or LIMIT, either of which may be absent.
func (c *checker) rowCount(keyword string, syntax ast.Expr) *typed.Expr {
	if syntax == nil {
		return nil
	}
	e := c.expr(syntax)
	readsGraph := false
	e.Walk(func(part *typed.Expr) bool {
		readsGraph = readsGraph || len(part.Clauses) > 0
		return !readsGraph
	})
	switch {
	case readsGraph || len(e.FreeVars()) > 0:
		return c.fail(errVariableRowCount(e.Span, keyword))
	case e.Type.Kind == abi.Null:
		return c.fail(errWrongType(e, article(abi.Int64)))
	case e.Op == typed.OpInt && e.Int < 0:
		return c.fail(errNegativeRowCount(e.Span, keyword))
	default:
		return c.need(e, abi.Int64)
	}
}

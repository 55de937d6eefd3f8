package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// subquery runs check where the clauses of a subquery stand. The variables around it stay visible to its end.
func (c *checker) subquery(op typed.Op, at source.Span, check func() ([]typed.Clause, *typed.Expr)) *typed.Expr {
	outer, outerVars, importable := c.outer, c.outerVars, c.importable
	c.outer, c.outerVars, c.importable = c.scope, c.vars, nil
	var clauses []typed.Clause
	var value *typed.Expr
	c.nested(func() { clauses, value = check() })
	c.outer, c.outerVars, c.importable = outer, outerVars, importable

	e := typed.Operation(op, at, typed.Truth(false))
	switch op {
	case typed.OpCountRows:
		e.Type = abi.Of(abi.Int64)
	case typed.OpCollectRows:
		e = typed.Operation(op, at, abi.ListOf(value.Type), value)
	default:
	}
	e.Clauses = clauses
	return e
}

func (c *checker) subqueryExpr(e *ast.Subquery) *typed.Expr {
	defer c.hideUngrouped()()
	op := map[string]typed.Op{"exists": typed.OpExists, "count": typed.OpCountRows, "collect": typed.OpCollectRows}[e.Word]
	// Without columns there is nothing that UNION could tell rows apart by, which matters unless one row is enough.
	distinct := slices.ContainsFunc(e.Clauses, func(clause ast.Clause) bool {
		union, ok := clause.(*ast.Union)
		return ok && !union.All
	})
	return c.subquery(op, c.span(e), func() ([]typed.Clause, *typed.Expr) {
		clauses, columns := c.query(e.Clauses, op == typed.OpCollectRows || op == typed.OpCountRows && distinct)
		switch {
		case op != typed.OpCollectRows || len(columns) == 0:
			return clauses, invalidAt(c.span(e))
		case len(columns) > 1:
			return clauses, c.fail(errCollectColumns(columns[1].expr.Span))
		default:
			return clauses, columns[0].expr
		}
	})
}

func (c *checker) patternComprehension(e *ast.PatternComprehension) *typed.Expr {
	defer c.hideUngrouped()()
	return c.subquery(typed.OpCollectRows, c.span(e), func() ([]typed.Clause, *typed.Expr) {
		clauses := c.match(e.Match)
		return clauses, c.expr(e.Value)
	})
}

// patternTest checks a pattern that stands as a condition.
func (c *checker) patternTest(pattern *ast.Pattern) *typed.Expr {
	return c.askPattern(typed.OpExists, pattern)
}

func (c *checker) askPattern(op typed.Op, pattern *ast.Pattern) *typed.Expr {
	return c.subquery(op, c.span(pattern), func() ([]typed.Clause, *typed.Expr) {
		return c.lonePattern(pattern).clauses(), nil
	})
}

// patternValue checks a pattern that stands as a value, which only the shortest paths do.
func (c *checker) patternValue(pattern *ast.Pattern) *typed.Expr {
	at := c.span(pattern)
	if pattern.Shortest == "" {
		return c.fail(errPatternValue(at))
	}
	paths := c.subquery(typed.OpCollectRows, at, func() ([]typed.Clause, *typed.Expr) {
		m := c.lonePattern(pattern)
		return m.clauses(), m.paths[0].expr()
	})
	if shortestOf(pattern) == typed.AllShortest {
		return paths
	}
	return c.call(at, "head", paths)
}

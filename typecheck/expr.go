package typecheck

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func (c *checker) expr(syntax ast.Expr) *typed.Expr {
	at := c.span(syntax)
	defer c.descend(at, 1)()
	if !c.spend(at) {
		return invalidAt(at)
	}
	switch e := syntax.(type) {
	case *ast.Literal:
		return typed.Constant(at, e.Value)
	case *ast.Variable:
		if v := c.scope[e.String()]; v != nil {
			return typed.Use(at, v)
		}
		return c.fail(errUnknownVariable(at, e.String(), c.scope.names()))
	case *ast.Param:
		return c.param(at, e.Name)
	case *ast.Paren:
		return c.expr(e.X)
	case *ast.List:
		items := c.exprs(e.Items)
		return typed.Operation(typed.OpList, at, abi.ListOf(c.unite(items...)), items...)
	case *ast.Map:
		return c.entries(at, e.Entries, nil)
	case *ast.MapProjection:
		return c.mapProjection(e)
	case *ast.Property:
		return c.property(at, c.owner(e.X), e.Key.String(), c.span(e.Key))
	case *ast.Index:
		return c.index(at, c.expr(e.X), c.expr(e.Index))
	case *ast.Slice:
		return c.operate(at, builtin.Slice, c.expr(e.X), c.exprOr(e.From, at, int64(0)), c.exprOr(e.To, at, int64(builtin.ToEnd)))
	case *ast.HasLabels:
		return c.hasLabels(e)
	case *ast.Unary:
		return c.unary(e)
	case *ast.Binary:
		return c.operators(e)
	case *ast.Comparison:
		return c.comparisonChain(c.comparedCell(c.expr(e.Operands[0])), e.Ops, e.Operands)
	case *ast.IsNull:
		x := c.asCell(c.expr(e.X))
		if c.expectNull(x); e.Not {
			return typed.NotNull(at, x)
		}
		return typed.IsNull(at, x)
	case *ast.IsTyped:
		return c.isTyped(e)
	case *ast.Subject:
		return c.subject()
	case *ast.SubjectTest:
		return c.condition(e.Test)
	case *ast.Call:
		return c.callExpr(e)
	case *ast.Case:
		return c.caseExpr(e)
	case *ast.Comprehension:
		return c.comprehension(e)
	case *ast.Quantifier:
		return c.quantifier(e)
	case *ast.Reduce:
		return c.reduce(e)
	case *ast.Pattern:
		return c.patternValue(e)
	case *ast.PatternComprehension:
		return c.patternComprehension(e)
	case *ast.Subquery:
		return c.subqueryExpr(e)
	default:
		panic(fmt.Sprintf("typecheck: no case for %T", e))
	}
}

// owner checks what stands before a dot.
func (c *checker) owner(syntax ast.Expr) *typed.Expr {
	x := c.expr(syntax)
	if step := c.facts[x.Var].step; x.Op == typed.OpVar && step != nil {
		return typed.Use(x.Span, step)
	}
	return x
}

func (c *checker) exprs(syntax []ast.Expr) []*typed.Expr {
	exprs := make([]*typed.Expr, len(syntax))
	for i, e := range syntax {
		exprs[i] = c.expr(e)
	}
	return exprs
}

// exprOr gives a constant for an expression that is left out.
func (c *checker) exprOr(syntax ast.Expr, at source.Span, absent any) *typed.Expr {
	if syntax == nil {
		return typed.Constant(at, absent)
	}
	return c.expr(syntax)
}

// condition checks an expression that must be true, false or null. Only here does a pattern test for a match.
func (c *checker) condition(syntax ast.Expr) *typed.Expr {
	if pattern, ok := ast.Unparen(syntax).(*ast.Pattern); ok && pattern.Shortest == "" {
		return c.patternTest(pattern)
	}
	return c.need(c.expr(syntax), abi.Bool)
}

func (c *checker) unary(e *ast.Unary) *typed.Expr {
	switch at := c.span(e); e.Op.Text {
	case "NOT":
		return typed.Logic(typed.OpNot, at, c.condition(e.X))
	case "-":
		return c.operate(at, builtin.Negate, c.expr(e.X))
	default:
		return c.operate(at, builtin.Affirm, c.expr(e.X))
	}
}

// cases takes conditions and values in turn, and a last value.
func (c *checker) cases(at source.Span, args ...*typed.Expr) *typed.Expr {
	values := []*typed.Expr{args[len(args)-1]}
	for i := 1; i < len(args); i += 2 {
		values = append(values, args[i])
	}
	return typed.Operation(typed.OpCase, at, c.unite(values...), args...)
}

func (c *checker) caseExpr(e *ast.Case) *typed.Expr {
	at := c.span(e)
	build := func(test func(ast.Expr) *typed.Expr) *typed.Expr {
		var args []*typed.Expr
		for _, arm := range e.Arms {
			var tests []*typed.Expr
			for _, when := range arm.When {
				tests = append(tests, test(when))
			}
			args = append(args, connectAll(typed.OpOr, tests[0].Span, tests), c.expr(arm.Then))
		}
		return c.cases(at, append(args, c.exprOr(e.Else, at, nil))...)
	}
	if e.Subject == nil {
		return build(c.condition)
	}
	return c.once(c.expr(e.Subject), func(subject typed.Term) *typed.Expr {
		return build(func(when ast.Expr) *typed.Expr {
			if _, ok := when.(*ast.SubjectTest); ok {
				c.subject = subject // it is the first operand, so no other CASE comes between
				return c.expr(when)
			}
			return c.caseMatches(c.span(when), subject(), c.expr(when))
		})
	})
}

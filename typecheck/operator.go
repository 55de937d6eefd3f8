package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var connectives = map[string]typed.Op{"AND": typed.OpAnd, "OR": typed.OpOr, "XOR": typed.OpXor}

// longestRun is the most operators of a chain that nest as they were parsed. Longer chains, which programs write, are
// given a shallow tree, since later stages recurse and may look at each part's whole tree.
const longestRun = 64

// operators checks a chain of binary operators, such as a + b - c, which was parsed as a tree that leans left.
func (c *checker) operators(last *ast.Binary) *typed.Expr {
	op, connects := connectives[last.Op.Text]
	var links []*ast.Binary
	for e, ok := last, true; ok && connectives[e.Op.Text] == op; e, ok = e.X.(*ast.Binary) {
		links = append(links, e)
	}
	slices.Reverse(links)
	if !connects {
		return c.applyInTurn(links)
	}
	defer c.descend(c.span(last), min(len(links), longestRun))()
	conds, places := []*typed.Expr{c.condition(links[0].X)}, []source.Span{c.span(links[0].X)}
	for _, link := range links {
		conds, places = append(conds, c.condition(link.Y)), append(places, c.span(link.Y))
	}
	return balanced(op, conds, places)
}

// balanced joins conditions, which stand at some places, by an associative operator. They keep their order.
func balanced(op typed.Op, conds []*typed.Expr, places []source.Span) *typed.Expr {
	n := len(conds)
	if n == 1 {
		return conds[0]
	}
	at, cut := places[0], n-1
	if at.End = places[n-1].End; n > longestRun {
		cut = n / 2
	}
	return typed.Logic(op, at, balanced(op, conds[:cut], places[:cut]), balanced(op, conds[cut:], places[cut:]))
}

// applyInTurn checks operators that are not associative, as + is not where it rounds or overflows. After each run of
// them, a local takes the value so far.
func (c *checker) applyInTurn(links []*ast.Binary) *typed.Expr {
	defer c.descend(c.span(links[len(links)-1]), min(len(links), longestRun)+len(links)/longestRun)()
	var locals []typed.Binding
	x := c.expr(links[0].X)
	for i, link := range links {
		if i > 0 && i%longestRun == 0 {
			local := c.bind("", x)
			locals, x = append(locals, local), typed.Use(x.Span, local.Var)
		}
		x = c.binary(c.span(link), link.Op.Text, x, c.expr(link.Y))
	}
	for _, local := range slices.Backward(locals) {
		x = typed.LetIn(local, x)
	}
	return x
}

func (c *checker) binary(at source.Span, operator string, x, y *typed.Expr) *typed.Expr {
	if operator != "IN" && operator != "^" {
		x, y = c.beside(x, y), c.beside(y, x)
	}
	if (operator == "*" || operator == "/") && (isScaled(x, y, operator) || isScaled(y, x, operator)) {
		c.repertoire.AddNanos()
	}
	switch operator {
	case "IN":
		return c.in(at, x, y)
	case "+":
		return c.operate(at, "+", c.addend(x, y), c.addend(y, x))
	case "CONTAINS", "STARTS WITH", "ENDS WITH":
		if c.frames != nil && y.Type.Kind.IsNumber() { // pygraphistry seeks a number's text
			y = c.call(y.Span, "toString", y)
		}
		return c.operate(at, operator, x, y)
	default:
		return c.operate(at, operator, x, y)
	}
}

// isScaled reports whether an operator may give an interval a fraction of a microsecond.
func isScaled(interval, by *typed.Expr, operator string) bool {
	return interval.Type.Kind == abi.Interval && !isInvalid(by) && (operator == "/" || by.Type.Kind != abi.Int64)
}

// addend fits an operand of + to the other: a number beside a string is spelled out, and an empty list takes the
// type of what is added to it.
func (c *checker) addend(e, other *typed.Expr) *typed.Expr {
	switch {
	case isNumeric(e.Type.Kind) && other.Type.Kind == abi.String:
		return c.call(e.Span, "toString", e)
	case c.isAppended(e, other):
		return typed.Operation(typed.OpList, e.Span, abi.ListOf(e.Type), e)
	case !isEmptyList(e) || isInvalid(other) || other.Type.Kind == abi.Any:
	case other.Type.Kind == abi.List:
		e.Type = other.Type.NotNull()
	default:
		e.Type = abi.ListOf(other.Type.NotNull())
	}
	return e
}

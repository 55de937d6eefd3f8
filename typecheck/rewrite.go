package typecheck

import (
	"math"
	"slices"
	"sync"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// rewrite spells a function with other operations, so that the device needs no code of its own for it.
type rewrite struct {
	// least and most bound the number of arguments.
	least, most int
	build       rewriter
}

type rewriter func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr

var rewrites = sync.OnceValue(func() map[string]rewrite {
	return addTemporalRewrites(map[string]rewrite{
		"coalesce": {1, math.MaxInt, (*checker).coalesce},
		"nullIf":   {2, 2, (*checker).nullIf},
		"exists":   {1, 1, func(_ *checker, at source.Span, args []*typed.Expr) *typed.Expr { return typed.NotNull(at, args[0]) }},
		"isEmpty":  {1, 1, (*checker).isEmpty},
		"tail":     {1, 1, (*checker).tail},
		"left":     {2, 2, (*checker).left},

		"trim":      {1, 3, (*checker).trim},
		"valueType": {1, 1, (*checker).valueType},
		"elementId": {1, 1, (*checker).elementID},

		"properties":    {1, 1, (*checker).properties},
		"searchAny":     {2, 3, (*checker).searchAny},
		"keys":          {1, 1, (*checker).keys},
		"nodes":         {1, 1, pathItems("nodes")},
		"relationships": {1, 1, pathItems("relationships")},

		"toBooleanList": {1, 1, eachItem("toBooleanOrNull")},
		"toIntegerList": {1, 1, eachItem("toIntegerOrNull")},
		"toFloatList":   {1, 1, eachItem("toFloatOrNull")},
		"toStringList":  {1, 1, eachItem("toStringOrNull")},

		"pi":       {0, 0, floatConstant(math.Pi)},
		"e":        {0, 0, floatConstant(math.E)},
		"degrees":  {1, 1, scaled(180 / math.Pi)},
		"radians":  {1, 1, scaled(math.Pi / 180)},
		"cot":      {1, 1, (*checker).cot},
		"haversin": {1, 1, (*checker).haversin},
		"isNaN":    {1, 1, (*checker).isNaN},

		"toDecimal": {1, 1, (*checker).toDecimal},
	})
})

func (c *checker) coalesce(at source.Span, args []*typed.Expr) *typed.Expr {
	for i, arg := range args[:len(args)-1] {
		args[i] = c.asCell(arg)
		c.expectNull(args[i])
	}
	t := c.unite(args...)
	if slices.ContainsFunc(args, func(arg *typed.Expr) bool { return !arg.Type.Nullable }) {
		t = t.NotNull()
	}
	return typed.Operation(typed.OpCoalesce, at, t, args...)
}

func (c *checker) nullIf(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.once(args[0], func(value typed.Term) *typed.Expr {
		return c.cases(at, c.compare(typed.OpEqual, at, value(), args[1]), typed.Constant(at, nil), value())
	})
}

func (c *checker) isEmpty(at source.Span, args []*typed.Expr) *typed.Expr {
	x := args[0]
	switch x.Type.Kind {
	case abi.List, abi.String, abi.Map, abi.Any, abi.Null, typed.Invalid:
	default:
		return c.fail(errWrongType(x, "a list, a string or a map"))
	}
	return typed.Logic(typed.OpEqual, at, c.internal(at, builtin.Extent, x), typed.Integer(at, 0))
}

func (c *checker) tail(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.operate(at, builtin.Slice, c.need(args[0], abi.List), typed.Integer(at, 1), typed.Integer(at, builtin.ToEnd))
}

func (c *checker) left(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.call(at, "substring", c.need(args[0], abi.String), typed.Integer(at, 0), c.need(args[1], abi.Int64))
}

func eachItem(conversion string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		list := c.need(args[0], abi.List)
		item := c.itemVar(at, "", list)
		value := c.call(at, conversion, typed.Use(at, item))
		return overList(typed.OpComprehension, at, abi.ListOf(value.Type), []*typed.Var{item}, list, typed.Constant(at, true), value)
	}
}

func floatConstant(value float64) rewriter {
	return func(_ *checker, at source.Span, _ []*typed.Expr) *typed.Expr { return typed.Constant(at, value) }
}

func scaled(factor float64) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		return c.operate(at, "*", c.float(args[0]), typed.Constant(at, factor))
	}
}

func (c *checker) cot(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.operate(at, "/", typed.Constant(at, 1.0), c.call(at, "tan", c.float(args[0])))
}

func (c *checker) haversin(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.operate(at, "/", c.operate(at, "-", typed.Constant(at, 1.0), c.call(at, "cos", c.float(args[0]))), typed.Constant(at, 2.0))
}

// isNaN tests for the one number that differs from itself.
func (c *checker) isNaN(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.once(c.float(args[0]), func(value typed.Term) *typed.Expr {
		return typed.Logic(typed.OpNotEqual, at, value(), value())
	})
}

package typecheck

import (
	"reflect"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// loop checks the list and the condition of a loop, and makes its variable.
func (c *checker) loop(loop ast.Loop) (item *typed.Var, list, cond *typed.Expr) {
	list = c.need(c.expr(loop.List), abi.List)
	item = c.itemVar(c.span(loop.Name), loop.Name.String(), list)
	cond = typed.Constant(list.Span, true)
	if loop.Where != nil {
		c.nested(func() { cond = c.condition(loop.Where) }, item)
	}
	return item, list, cond
}

// overList makes an operation whose first argument is a list, and which is null if that is.
func overList(op typed.Op, at source.Span, t abi.Type, locals []*typed.Var, args ...*typed.Expr) *typed.Expr {
	t.Nullable = t.Nullable || args[0].Type.Nullable
	e := typed.Operation(op, at, t, args...)
	e.Locals = locals
	return e
}

func (c *checker) comprehension(e *ast.Comprehension) *typed.Expr {
	item, list, cond := c.loop(e.Loop)
	value := typed.Use(c.span(e.Name), item)
	if e.Value != nil {
		c.nested(func() { value = c.expr(e.Value) }, item)
	}
	return overList(typed.OpComprehension, c.span(e), abi.ListOf(value.Type), []*typed.Var{item}, list, cond, value)
}

var quantifiers = map[string]typed.Op{"all": typed.OpAll, "any": typed.OpAnyOf, "none": typed.OpNone, "single": typed.OpSingle}

func (c *checker) quantifier(e *ast.Quantifier) *typed.Expr {
	item, list, cond := c.loop(e.Loop)
	return overList(quantifiers[e.Word], c.span(e), typed.Truth(cond.Type.Nullable), []*typed.Var{item}, list, cond)
}

// reduce widens the type of the total until the step fits it. A step such as [total] never does, and gets ANY.
func (c *checker) reduce(e *ast.Reduce) *typed.Expr {
	const attempts = 4
	start := c.expr(e.Start)
	item, list, _ := c.loop(e.Loop)
	if item.Name == e.Total.String() {
		return c.fail(errAlreadyBound(c.span(e.Name), item.Name))
	}
	var total *typed.Var
	var step *typed.Expr
	t, tried := start.Type, 0
	// An empty start makes the items seem nullable. The next attempt does without that, and shows whether they are.
	hopeful := isEmptyList(start)
	// A written start is a decimal if the step would make one of an integer. That is asked only where there are decimals.
	mayAsk, asking := start.Op == typed.OpFloat, false
	c.retry(func() bool {
		total = c.newVar(c.span(e.Total), e.Total.String(), t)
		if isInvalid(start) { // only so that the step can tell the type of a parameter
			c.facts[total] = fact{source: start}
		}
		c.nested(func() { step = c.expr(e.Step) }, item, total)
		switch {
		case asking:
			if step.Type.Kind == abi.Decimal {
				start = c.asDecimal(start)
			}
			t, asking = start.Type, false
			return false
		case anyInvalid(start, step):
			return true
		case mayAsk && c.repertoire.Has(abi.Decimal):
			t, mayAsk, asking = abi.Of(abi.Int64), false, true
			return false
		}
		wider := typed.Unite(t, step.Type)
		if hopeful && step.Type.Kind == abi.List {
			wider = step.Type
			wider.Elem, hopeful = new(wider.Elem.NotNull()), false
			start.Type = wider.NotNull()
		}
		if reflect.DeepEqual(wider, t) {
			return true
		}
		if t, tried = wider, tried+1; tried == attempts {
			t = typed.Anything
		}
		return false
	})
	return overList(typed.OpReduce, c.span(e), total.Type, []*typed.Var{item, total}, list, start, step)
}

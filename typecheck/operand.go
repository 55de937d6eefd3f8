package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func invalidAt(at source.Span) *typed.Expr { return &typed.Expr{Span: at, Type: abi.Of(typed.Invalid)} }

func isInvalid(e *typed.Expr) bool { return e.Type.Kind == typed.Invalid }

func anyInvalid(exprs ...*typed.Expr) bool { return slices.ContainsFunc(exprs, isInvalid) }

func anyNullable(exprs ...*typed.Expr) bool {
	return slices.ContainsFunc(exprs, func(e *typed.Expr) bool { return e.Type.Nullable })
}

func labelTest(at source.Span, x *typed.Expr, labels ...string) *typed.Expr {
	e := typed.Logic(typed.OpHasLabels, at, x)
	e.Names = labels
	return e
}

func propertyOf(at source.Span, t abi.Type, x *typed.Expr, key string) *typed.Expr {
	e := typed.Operation(typed.OpProperty, at, t, x)
	e.Text = key
	return e
}

func isEmptyList(e *typed.Expr) bool { return e.Op == typed.OpList && len(e.Args) == 0 }

// unite returns the type of a value that is one of the operands. Operands whose type is not known yet are expected
// to be like the others.
func (c *checker) unite(operands ...*typed.Expr) abi.Type {
	c.widenAlternatives(operands)
	t, found := abi.Of(abi.Null), false
	add := func(other abi.Type) {
		if found {
			other = typed.Unite(t, other)
		}
		t, found = other, true
	}
	for _, e := range operands {
		if !isInvalid(e) && !isEmptyList(e) {
			add(e.Type)
		}
	}
	for _, e := range operands {
		if isEmptyList(e) {
			if t.Kind == abi.List { // its items are of the type null, which would make those of the others nullable
				e.Type = t.NotNull()
			}
			add(e.Type)
		}
	}
	if !anyInvalid(operands...) {
		return t
	}
	for _, e := range operands {
		c.infer(e, t, guessed)
	}
	return abi.Of(typed.Invalid)
}

// need makes sure that e is of a kind, or null. What is inside ANY is tested at run time.
func (c *checker) need(e *typed.Expr, kind abi.Kind) *typed.Expr {
	switch e.Type.Kind {
	case kind, abi.Null:
		return e
	case typed.Invalid:
		c.inferKind(e, kind, certain)
		return e
	case abi.Any:
		t := typed.Widest(c.schema, kind)
		t.Nullable = e.Type.Nullable
		return typed.Operation(typed.OpCast, e.Span, t, e)
	default:
		return c.fail(errWrongType(e, article(kind)))
	}
}

// number makes sure that e is an integer, a float or null. A DECIMAL, and a number inside ANY, become floats.
func (c *checker) number(e *typed.Expr) *typed.Expr {
	switch e.Type.Kind {
	case abi.Int64, abi.Double, abi.Null:
		return e
	case typed.Invalid:
		c.inferKind(e, abi.Int64, guessed)
		return e
	case abi.Any, abi.Decimal:
		return c.internal(e.Span, builtin.AsFloat, e)
	default:
		return c.fail(errWrongType(e, "a number"))
	}
}

// float is number, for a place where a parameter should be a float.
func (c *checker) float(e *typed.Expr) *typed.Expr {
	c.inferKind(e, abi.Double, certain)
	return c.number(e)
}

// once lets build use the value of e several times, while e is evaluated only once.
func (c *checker) once(e *typed.Expr, build func(value typed.Term) *typed.Expr) *typed.Expr {
	if isCheap(e) {
		return build(func() *typed.Expr { return cloneCheap(e) })
	}
	local := c.bind("", e)
	return typed.LetIn(local, build(func() *typed.Expr { return typed.Use(e.Span, local.Var) }))
}

func isCheap(e *typed.Expr) bool {
	switch e.Op {
	case typed.OpNull, typed.OpBool, typed.OpInt, typed.OpFloat, typed.OpString, typed.OpVar, typed.OpParam:
		return true
	case typed.OpProperty:
		return e.Args[0].Op == typed.OpVar
	default:
		return false
	}
}

// cloneCheap keeps expressions trees: grouping changes them in place.
func cloneCheap(e *typed.Expr) *typed.Expr {
	clone := *e
	if e.Op == typed.OpProperty {
		clone.Args = []*typed.Expr{cloneCheap(e.Args[0])}
	}
	return &clone
}

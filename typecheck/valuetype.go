package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// isTyped checks a type predicate, which is never null.
func (c *checker) isTyped(e *ast.IsTyped) *typed.Expr {
	at, x := c.span(e), c.anyValue(c.expr(e.X))
	test := c.once(x, func(x typed.Term) *typed.Expr { return c.hasType(at, x, e.Type) })
	if e.Not {
		return typed.Logic(typed.OpNot, at, test)
	}
	return test
}

// anyValue notes that e may be of any type, or null, which a parameter then may be too.
func (c *checker) anyValue(e *typed.Expr) *typed.Expr {
	c.infer(e, typed.Anything, guessed)
	c.expectNull(e)
	return e
}

func (c *checker) hasType(at source.Span, x typed.Term, t *ast.ValueType) *typed.Expr {
	return c.cases(at, typed.IsNull(at, x()), typed.Constant(at, takesNull(t)), c.presentHasType(at, x, t))
}

func takesNull(t *ast.ValueType) bool {
	return !t.NotNull && t.Name != "NOTHING" && (t.Name != "ANY" || t.Of == nil || slices.ContainsFunc(t.Of, takesNull))
}

// presentHasType is hasType for a value that is not null.
func (c *checker) presentHasType(at source.Span, x typed.Term, t *ast.ValueType) *typed.Expr {
	alternatives := t.Of
	switch t.Name {
	case "NOTHING", "NULL":
		return typed.Constant(at, false)
	case "PROPERTY VALUE":
		alternatives = propertyTypes()
	case "ANY":
	default:
		return c.hasNamedType(at, x, t)
	}
	if alternatives == nil {
		return typed.Constant(at, true)
	}
	var tests []*typed.Expr
	for _, alternative := range alternatives {
		tests = append(tests, c.presentHasType(at, x, alternative))
	}
	return connectAll(typed.OpOr, at, tests)
}

func propertyTypes() (types []*ast.ValueType) {
	for _, named := range builtin.NamedTypes {
		if t := (&ast.ValueType{Name: named.Name, NotNull: true}); named.Property && len(named.Kinds) > 0 {
			types = append(types, t, &ast.ValueType{Name: "LIST", Of: []*ast.ValueType{t}})
		}
	}
	return types
}

func (c *checker) hasNamedType(at source.Span, x typed.Term, t *ast.ValueType) *typed.Expr {
	i := slices.IndexFunc(builtin.NamedTypes, func(named builtin.NamedType) bool { return named.Name == t.Name })
	if i < 0 {
		known := []string{"ANY", "NOTHING", "NULL", "PROPERTY VALUE"}
		for _, named := range builtin.NamedTypes {
			known = append(known, named.Name)
		}
		return c.fail(diag.New(diag.UnknownType, c.span(t), "a type predicate knows no type `%s`", t.Name).Suggest(t.Name, known))
	}
	test, kind := c.hasKind(at, x, builtin.NamedTypes[i].Kinds...), x().Type.Kind
	if t.Name != "LIST" {
		return test
	}
	list := typed.Constant(at, nil) // the type of the items is checked even where there are none
	if kind == abi.List || kind == abi.Any {
		list = c.need(x(), abi.List)
	}
	item := c.itemVar(at, "", list)
	each := c.hasType(at, func() *typed.Expr { return typed.Use(at, item) }, t.Of[0])
	all := typed.Operation(typed.OpAll, at, typed.Truth(false), list, each)
	if all.Locals = []*typed.Var{item}; list.Op == typed.OpNull {
		return test
	}
	return c.cases(at, test, all, typed.Constant(at, false))
}

// hasKind tests that a value, which is not null, has one of some kinds.
func (c *checker) hasKind(at source.Span, x typed.Term, kinds ...abi.Kind) *typed.Expr {
	if static := x().Type.Kind; static != abi.Any || len(kinds) == 0 {
		return typed.Constant(at, slices.Contains(kinds, static.Wide()))
	}
	var tests []*typed.Expr
	for _, kind := range kinds {
		tests = append(tests, typed.Operation(typed.OpEqual, at, typed.Truth(false), c.internal(at, builtin.KindOf, x()), typed.Integer(at, int64(kind))))
	}
	return connectAll(typed.OpOr, at, tests)
}

func (c *checker) valueType(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.coalesce(at, []*typed.Expr{c.internal(at, builtin.ValueType, c.anyValue(args[0])), typed.Constant(at, "NULL")})
}

// elementID puts a letter before the number, since nodes and relationships are numbered apart.
func (c *checker) elementID(at source.Span, args []*typed.Expr) *typed.Expr {
	if !slices.Contains([]abi.Kind{abi.Node, abi.Rel, abi.Any, abi.Null, typed.Invalid}, args[0].Type.Kind) {
		return c.fail(errWrongType(args[0], "a node or a relationship"))
	}
	return c.once(args[0], func(x typed.Term) *typed.Expr {
		letter := c.cases(at, c.hasKind(at, x, abi.Node), typed.Constant(at, "n"), typed.Constant(at, "r"))
		return c.operate(at, "||", letter, c.call(at, "toString", c.call(at, "id", x())))
	})
}

// trim takes a string, or a side, perhaps a character, and a string.
func (c *checker) trim(at source.Span, args []*typed.Expr) *typed.Expr {
	name, last := "bTrim", len(args)-1
	if last > 0 {
		if name = map[string]string{"BOTH": "bTrim", "LEADING": "lTrim", "TRAILING": "rTrim"}[args[0].Text]; name == "" || args[0].Op != typed.OpString {
			return c.fail(errArgumentCount(at, "trim", len(args), 1, 1).WithHelp("write `bTrim(text, characters)` or `trim(LEADING 'x' FROM text)`"))
		}
	}
	operands := []*typed.Expr{c.need(args[last], abi.String)}
	if last == 2 {
		operands = append(operands, c.internal(at, builtin.OneCharacter, c.need(args[1], abi.String)))
	}
	return c.call(at, name, operands...)
}

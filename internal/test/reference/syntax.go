package reference

import (
	"reflect"
	"strconv"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// inspect calls visit on n and, while that returns true, on the syntax inside it.
func inspect(n ast.Node, visit func(ast.Node) bool) { inspectValue(reflect.ValueOf(n), visit) }

func inspectValue(v reflect.Value, visit func(ast.Node) bool) {
	switch v.Kind() {
	case reflect.Interface:
		inspectValue(v.Elem(), visit)
	case reflect.Pointer:
		if !v.IsNil() && visit(v.Interface().(ast.Node)) {
			inspectValue(v.Elem(), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			inspectValue(v.Index(i), visit)
		}
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[ast.At]() {
			for i := range v.NumField() {
				inspectValue(v.Field(i), visit)
			}
		}
	default:
	}
}

// hasAggregate leaves out subqueries, whose aggregates are their own.
func hasAggregate(e ast.Expr) (found bool) {
	inspect(e, func(n ast.Node) bool {
		call, isCall := n.(*ast.Call)
		_, isSubquery := n.(*ast.Subquery)
		found = found || isCall && isAggregate(call)
		return !isSubquery
	})
	return found
}

func mentions(e ast.Expr, name *ast.Name) (found bool) {
	inspect(e, func(n ast.Node) bool {
		x, ok := n.(ast.Expr)
		found = found || ok && isVariable(x, name)
		return true
	})
	return found
}

func isVariable(e ast.Expr, name *ast.Name) bool {
	variable, ok := ast.Unparen(e).(*ast.Variable)
	return ok && name != nil && variable.String() == name.String()
}

// conjuncts splits a condition, which may be nil, at its ANDs.
func conjuncts(e ast.Expr) []ast.Expr {
	if e == nil {
		return nil
	}
	if both, ok := ast.Unparen(e).(*ast.Binary); ok && both.Op.Text == "AND" {
		return append(conjuncts(both.X), conjuncts(both.Y)...)
	}
	return []ast.Expr{ast.Unparen(e)}
}

func patternVariables(patterns []*ast.Pattern) (names []string) {
	add := func(name *ast.Name) {
		if name != nil {
			names = append(names, name.String())
		}
	}
	for _, p := range patterns {
		add(p.Name)
		add(p.Chain.Start.Name)
		for _, step := range p.Chain.Steps {
			add(step.Rel.Name)
			add(step.Node.Name)
		}
	}
	return names
}

// bounds gives the least and the most relationships that a pattern stands for.
func (in *interpreter) bounds(p *ast.RelPattern) (least, most int) {
	if p.Range == nil {
		return 1, 1
	}
	number := func(b *ast.Bound, absent int) int {
		if b == nil {
			return absent
		}
		n, err := strconv.Atoi(b.Digits)
		if err != nil {
			panic(unsupported("the bound %s", b.Digits))
		}
		return n
	}
	least = number(p.Range.Min, 1)
	if p.Range.Min != nil && !p.Range.Dots {
		return least, least
	}
	return least, number(p.Range.Max, len(in.graph.Rels))
}

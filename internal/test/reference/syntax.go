package reference

import (
	"reflect"
	"slices"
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

func hasPattern(n ast.Node) (found bool) {
	inspect(n, func(n ast.Node) bool {
		_, isMatch := n.(*ast.Match)
		found = found || isMatch
		return !found
	})
	return found
}

func patternVariables(patterns []*ast.Pattern) (names []string) {
	for _, p := range patterns {
		names = append(names, variablesOf(p.Name, p.Chain)...)
	}
	return names
}

// variablesOf lists the name of a path, which may be nil, and those in its chain.
func variablesOf(path *ast.Name, chain *ast.Chain) (names []string) {
	add := func(name *ast.Name) {
		if name != nil && !slices.Contains(names, name.String()) {
			names = append(names, name.String())
		}
	}
	addNode := func(node *ast.NodePattern) {
		if node != nil {
			add(node.Name)
		}
	}
	add(path)
	addNode(chain.Start)
	for _, step := range chain.Steps {
		if step.Part != nil {
			names = append(names, variablesOf(step.Part.Name, step.Part.Chain)...)
			addNode(step.Part.Next)
		} else {
			add(step.Rel.Name)
			addNode(step.Node)
		}
	}
	return names
}

// bounds gives the least and the most relationships that a pattern stands for.
func (in *interpreter) bounds(p *ast.RelPattern) (least, most int) {
	if p.Range == nil {
		return 1, 1
	}
	least = in.number(p.Range.Min, 1)
	if p.Range.Min != nil && !p.Range.Dots {
		return least, least
	}
	return least, in.number(p.Range.Max, len(in.graph.Rels))
}

// repetitions gives the least and the most that a quantifier allows.
func (in *interpreter) repetitions(q *ast.Repeats) (least, most int) {
	least = in.number(q.Min, int(bit(q.Plus)))
	if q.Min != nil && !q.Comma {
		return least, least
	}
	return least, in.number(q.Max, len(in.graph.Rels))
}

func (in *interpreter) number(b *ast.Bound, absent int) int {
	switch {
	case b == nil:
		return absent
	case b.Param != "":
		return int(natural(in.eval(&ast.Param{Name: b.Param[1:]}, nil)))
	}
	n, err := strconv.Atoi(b.Digits)
	if err != nil {
		panic(unsupported("the bound %s", b.Digits))
	}
	return n
}

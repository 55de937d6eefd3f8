package typecheck

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// tablesOf returns the tables whose elements may pass a label expression, and whether all of those do. They are not
// known if one of its labels is a mistake.
func (c *checker) tablesOf(e ast.LabelExpr, kind abi.Kind) (tables []int, exact, known bool) {
	exact, known = true, c.knowsLabels(e, kind)
	for _, table := range typed.Widest(c.schema, kind).Tables {
		if some, all := c.passes(e, kind, table); some {
			tables, exact = append(tables, table), exact && all
		}
	}
	return tables, exact, known
}

// passes tells whether some of a table's elements can pass a label expression, and whether all do.
func (c *checker) passes(e ast.LabelExpr, kind abi.Kind, table int) (some, all bool) {
	switch e := e.(type) {
	case *ast.Choice:
		for _, name := range e.Names {
			may, must := c.schema.HasLabel(kind, table, name.String())
			some, all = some || may, all || must
		}
	case *ast.AnyLabel:
		return c.schema.HasAnyLabel(kind, table)
	case *ast.NotLabels:
		may, must := c.passes(e.X, kind, table)
		return !must, !may
	case *ast.LabelList:
		some, all = e.All, e.All
		for _, term := range e.Terms {
			if may, must := c.passes(term, kind, table); e.All {
				some, all = some && may, all && must
			} else {
				some, all = some || may, all || must
			}
		}
	}
	return some, all
}

// knowsLabels reports the labels in an expression that no table can have, unless checking is lenient.
func (c *checker) knowsLabels(e ast.LabelExpr, kind abi.Kind) bool {
	known := true
	switch e := e.(type) {
	case *ast.Choice:
		for _, name := range e.Names {
			has := func(table int) bool { some, _ := c.schema.HasLabel(kind, table, name.String()); return some }
			if slices.ContainsFunc(typed.Widest(c.schema, kind).Tables, has) {
				continue
			}
			if c.noteAbsent(name.String()); !c.lenient {
				c.report(errUnknownLabel(c.span(name), name.String(), kind, c.allLabels(abi.Node), c.allLabels(abi.Rel)))
				known = false
			}
		}
	case *ast.NotLabels:
		return c.knowsLabels(e.X, kind)
	case *ast.LabelList:
		for _, term := range e.Terms {
			known = c.knowsLabels(term, kind) && known
		}
	}
	return known
}

// labelsOf returns the labels of a node table, or the type of a relationship table.
func (c *checker) labelsOf(kind abi.Kind, table int) []string {
	if kind == abi.Node {
		return c.schema.Nodes[table].Labels
	}
	return []string{c.schema.Rels[table].Name}
}

func (c *checker) allLabels(kind abi.Kind) []string {
	var labels []string
	for _, table := range typed.Widest(c.schema, kind).Tables {
		labels = append(labels, c.labelsOf(kind, table)...)
	}
	return labels
}

func (c *checker) tableNames(kind abi.Kind, tables []int) []string {
	names := make([]string, len(tables))
	for i, table := range tables {
		if kind == abi.Node {
			names[i] = c.schema.Nodes[table].Name
		} else {
			names[i] = c.schema.Rels[table].Name
		}
	}
	return names
}

func (c *checker) hasLabels(e *ast.HasLabels) *typed.Expr {
	x := c.expr(e.X)
	switch kind := x.Type.Kind; kind {
	case abi.Node, abi.Rel:
		c.knowsLabels(e.Labels, kind)
	case abi.Any, abi.Null, typed.Invalid:
	default:
		return c.fail(errWrongType(x, "a node or a relationship"))
	}
	return c.labelCondition(c.span(e), x, e.Labels)
}

func (c *checker) labelCondition(at source.Span, x *typed.Expr, e ast.LabelExpr) *typed.Expr {
	var names []string
	for _, term := range requiredLabels(e) {
		if choice, ok := term.(*ast.Choice); ok && len(choice.Names) == 1 {
			names = append(names, choice.Names[0].String())
		}
	}
	if len(names) == len(requiredLabels(e)) {
		return labelTest(at, x, names...)
	}
	return c.once(x, func(x typed.Term) *typed.Expr { return c.labelLogic(at, x, e) })
}

// requiredLabels splits a label expression into the tests that must all hold.
func requiredLabels(e ast.LabelExpr) []ast.LabelExpr {
	if list, ok := e.(*ast.LabelList); ok && list.All {
		return list.Terms
	} else if e == nil {
		return nil
	}
	return []ast.LabelExpr{e}
}

func (c *checker) labelLogic(at source.Span, x typed.Term, e ast.LabelExpr) *typed.Expr {
	op, terms := typed.OpOr, []*typed.Expr(nil)
	switch e := e.(type) {
	case *ast.AnyLabel:
		return labelTest(at, x())
	case *ast.NotLabels:
		return typed.Logic(typed.OpNot, at, c.labelLogic(at, x, e.X))
	case *ast.Choice:
		for _, name := range e.Names {
			terms = append(terms, labelTest(at, x(), name.String()))
		}
	case *ast.LabelList:
		for _, term := range e.Terms {
			terms = append(terms, c.labelLogic(at, x, term))
		}
		if e.All {
			op = typed.OpAnd
		}
	}
	if len(terms) > maxDepth {
		c.exceed(errTooDeep(at))
	}
	return connectAll(op, at, terms)
}

// connectAll joins one or more conditions by AND or OR, in a balanced tree.
func connectAll(op typed.Op, at source.Span, terms []*typed.Expr) *typed.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	middle := (len(terms) + 1) / 2
	return typed.Logic(op, at, connectAll(op, at, terms[:middle]), connectAll(op, at, terms[middle:]))
}

func (c *checker) hasAnyLabel(node *typed.Expr, labels []string) *typed.Expr {
	return c.once(node, func(node typed.Term) (either *typed.Expr) {
		for _, label := range labels {
			x := node()
			either = typed.Connect(typed.OpOr, x.Span, either, labelTest(x.Span, x, label))
		}
		return either
	})
}

// storesLabels reports whether only columns tell if elements of a type have one of some labels, which may be nil.
func (c *checker) storesLabels(t abi.Type, labels []string) bool {
	return labels != nil && slices.ContainsFunc(t.Tables, func(table int) bool {
		return !slices.ContainsFunc(labels, func(label string) bool { _, all := c.schema.HasLabel(t.Kind, table, label); return all })
	})
}

// withStoredLabels adds the test for such labels to a condition on an element, which may be nil.
func (c *checker) withStoredLabels(at source.Span, cond *typed.Expr, element *typed.Var, labels []string) *typed.Expr {
	if !c.storesLabels(element.Type, labels) {
		return cond
	}
	return typed.Connect(typed.OpAnd, at, cond, c.hasAnyLabel(typed.Use(at, element), labels))
}

// byTable gives the value for the table that a node is in, of one or more. Labels tell the tables apart if those
// with the most are tried first, unless two have the same or columns hold some.
func (c *checker) byTable(at source.Span, tables []int, node typed.Term, value func(table int) *typed.Expr) *typed.Expr {
	labels := func(table int) []string { return c.schema.Nodes[table].Labels }
	tables = slices.SortedStableFunc(slices.Values(tables), func(a, b int) int { return cmp.Compare(len(labels(b)), len(labels(a))) })
	labelSet := func(table int) string { return fmt.Sprintf("%q", slices.Sorted(slices.Values(labels(table)))) }
	tablesWith := map[string]int{}
	for _, table := range tables {
		tablesWith[labelSet(table)]++
	}
	inColumns := slices.ContainsFunc(tables, func(table int) bool { return len(c.schema.Nodes[table].LabelColumns) > 0 })
	last := len(tables) - 1
	if last == 0 {
		return value(tables[0])
	}
	var args []*typed.Expr
	for _, table := range tables[:last] {
		test := labelTest(at, node(), labels(table)...)
		if inColumns || tablesWith[labelSet(table)] > 1 {
			test = typed.Logic(typed.OpEqual, at, c.internal(at, builtin.TableName, node()), typed.Constant(at, c.schema.Nodes[table].Name))
		}
		args = append(args, test, value(table))
	}
	return c.cases(at, append(args, value(tables[last]))...)
}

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

// tablesOf returns the tables that have one of the labels or types. It is not known if one of those is a mistake.
func (c *checker) tablesOf(choice *ast.Choice, kind abi.Kind) (tables []int, known bool) {
	known = true
	for _, name := range choice.Names {
		found := false
		for _, table := range typed.Widest(c.schema, kind).Tables {
			if slices.Contains(c.labelsOf(kind, table), name.String()) {
				tables, found = append(tables, table), true
			}
		}
		if !found && !c.lenient {
			c.report(errUnknownLabel(c.span(name), name.String(), kind, c.allLabels(abi.Node), c.allLabels(abi.Rel)))
			known = false
		}
	}
	slices.Sort(tables)
	return slices.Compact(tables), known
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
	at, x := c.span(e), c.expr(e.X)
	switch kind := x.Type.Kind; kind {
	case abi.Node, abi.Rel:
		for _, choice := range e.Labels {
			c.tablesOf(choice, kind)
		}
	case abi.Any, abi.Null, typed.Invalid:
	default:
		return c.fail(errWrongType(x, "a node or a relationship"))
	}
	var names []string
	for _, choice := range e.Labels {
		for _, name := range choice.Names {
			names = append(names, name.String())
		}
	}
	if len(names) == len(e.Labels) {
		return labelTest(at, x, names...)
	}
	if len(names) > maxDepth {
		c.exceed(errTooDeep(at))
		return invalidAt(at)
	}
	return c.once(x, func(x typed.Term) (all *typed.Expr) {
		for _, choice := range e.Labels {
			var either *typed.Expr
			for _, name := range choice.Names {
				either = typed.Connect(typed.OpOr, at, either, labelTest(at, x(), name.String()))
			}
			all = typed.Connect(typed.OpAnd, at, all, either)
		}
		return all
	})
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

// byTable gives the value for the table that a node is in, of one or more. Labels tell the tables apart if those
// with the most are tried first, unless two have the same.
func (c *checker) byTable(at source.Span, tables []int, node typed.Term, value func(table int) *typed.Expr) *typed.Expr {
	labels := func(table int) []string { return c.schema.Nodes[table].Labels }
	tables = slices.SortedStableFunc(slices.Values(tables), func(a, b int) int { return cmp.Compare(len(labels(b)), len(labels(a))) })
	labelSet := func(table int) string { return fmt.Sprintf("%q", slices.Sorted(slices.Values(labels(table)))) }
	tablesWith := map[string]int{}
	for _, table := range tables {
		tablesWith[labelSet(table)]++
	}
	last := len(tables) - 1
	if last == 0 {
		return value(tables[0])
	}
	var args []*typed.Expr
	for _, table := range tables[:last] {
		test := labelTest(at, node(), labels(table)...)
		if tablesWith[labelSet(table)] > 1 {
			test = typed.Logic(typed.OpEqual, at, c.internal(at, builtin.TableName, node()), typed.Constant(at, c.schema.Nodes[table].Name))
		}
		args = append(args, test, value(table))
	}
	return c.cases(at, append(args, value(tables[last]))...)
}

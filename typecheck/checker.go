package typecheck

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// checker makes one pass over a query.
type checker struct {
	file    *source.File
	schema  *abi.Schema
	lenient bool
	frames  *Frames
	params  *params
	// repertoire outlasts a pass, like params.
	repertoire *typed.Repertoire
	functions  []*typed.Function
	buildChain ChainBuilder

	diags diag.List
	// limit is set once a limit is exceeded. The pass then hurries to its end, and nothing else that it finds counts.
	limit       *diag.Diagnostic
	depth, work int

	vars  int
	facts map[*typed.Var]fact
	// unresolved holds the overloads that are left for each call that has an invalid argument.
	unresolved map[*typed.Expr][]candidate

	// withNaN holds what each result of withoutNaN was made from.
	withNaN map[*typed.Expr]*typed.Expr
	absent  []string
	// madeThrough holds the [typed.Lineage] Through of some expressions.
	madeThrough map[*typed.Expr]string

	sets []*typed.Set
	// graph is where patterns match and algorithms run. Its added columns read as properties.
	graph subgraph
	// returned is set if the query's rows stand for a subgraph.
	returned *subgraph
	// graphs holds what GRAPH has bound, and nil for a binding with a mistake.
	graphs map[string]*subgraph
	// closedGraphs holds the subgraphs that are known to have both ends of each of their relationships.
	closedGraphs map[subgraph]bool

	scope varScope
	// outer is the scope around the current subquery, and outerVars the number of variables that were made before it.
	outer     varScope
	outerVars int
	// importable is the scope that a WITH sees if it is the first clause of the current CALL { .. }, or nil.
	importable varScope
	// subject is that of the innermost CASE.
	subject typed.Term
	// grouping collects aggregates. It is nil wherever none may stand.
	grouping *grouping
}

type varScope map[string]*typed.Var

func (s varScope) names() []string { return slices.Sorted(maps.Keys(s)) }

// fact is what is known of a variable beyond its type.
type fact struct {
	// source is the expression whose value the variable has or, if item is set, the list whose items it runs over.
	source *typed.Expr
	item   bool
	// nodes and rels are the tables that a named path can hold.
	nodes, rels []int
	// step is what the name means before a dot, if it is both a chain's step and the flag of that step.
	step *typed.Var
	// declared, if set, is the type of the column that its values come from.
	declared *abi.Type
}

// origin follows variables back to the expression that gave them their value.
func (c *checker) origin(e *typed.Expr) *typed.Expr {
	for e.Op == typed.OpVar {
		f := c.facts[e.Var]
		if f.source == nil || f.item {
			break
		}
		e = f.source
	}
	return e
}

func (c *checker) span(node ast.Node) source.Span { return node.Span(c.file) }

func (c *checker) report(d *diag.Diagnostic) { c.diags = append(c.diags, d) }

// fail reports a mistake, and gives the operand that stands for the expression with it.
func (c *checker) fail(d *diag.Diagnostic) *typed.Expr {
	c.report(d)
	return invalidAt(d.Span)
}

// retry calls attempt until it reports success, each time forgetting what the last call reported and defined.
func (c *checker) retry(attempt func() bool) {
	diags, vars := len(c.diags), c.vars
	for !attempt() && c.limit == nil {
		c.diags, c.vars = c.diags[:diags], vars
	}
}

func (c *checker) newVar(at source.Span, name string, t abi.Type) *typed.Var {
	if c.vars++; c.vars > maxVars {
		c.exceed(errTooMany(at, "the query has", maxVars, "variables and pattern elements"))
	}
	return &typed.Var{ID: c.vars - 1, Name: name, Type: t}
}

// bind makes a variable for the value of e.
func (c *checker) bind(name string, e *typed.Expr) typed.Binding {
	v := c.newVar(e.Span, name, e.Type)
	c.facts[v] = fact{source: e}
	return typed.Binding{Var: v, Expr: e}
}

// itemVar makes a variable for the items of list.
func (c *checker) itemVar(at source.Span, name string, list *typed.Expr) *typed.Var {
	t := list.Type // the items of null are null, and those of an invalid operand invalid
	switch t.Kind {
	case abi.List:
		t = *t.Elem
	case abi.Any:
		t = typed.Anything
	default:
	}
	v := c.newVar(at, name, t)
	c.facts[v] = fact{source: list, item: true}
	return v
}

// nested runs check in a scope of its own, which has the given variables too and allows no aggregates.
func (c *checker) nested(check func(), vars ...*typed.Var) {
	outer, grouping := c.scope, c.grouping
	c.scope, c.grouping = maps.Clone(outer), nil
	for _, v := range vars {
		c.scope[v.Name] = v
	}
	check()
	c.scope, c.grouping = outer, grouping
}

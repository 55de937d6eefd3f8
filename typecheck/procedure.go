package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// procedure is how CALL spells an algorithm.
type procedure struct {
	// traverses is set if the first argument is a node to start from.
	traverses bool
	// options are those beyond commonOptions.
	options []string
	// outputs name the algorithm's Node, Value and Parent, and value is the kind of its Value.
	outputs []string
	value   abi.Kind
}

var commonOptions = []string{"labels", "types", "undirected"}

var procedures = map[typed.AlgorithmName]procedure{
	breadthFirst:           {true, nil, []string{"node", "depth"}, abi.Int64},
	typed.ShortestDistance: {true, []string{"weight"}, []string{"node", "distance", "parent"}, abi.Double},
	typed.PageRank:         {false, []string{"damping", "iterations", "tolerance", "sources"}, []string{"node", "score"}, abi.Double},
	typed.Components:       {false, nil, []string{"node", "component"}, abi.Int64},
	typed.LabelPropagation: {false, []string{"iterations"}, []string{"node", "label"}, abi.Int64},
	typed.Clustering:       {false, nil, []string{"node", "coefficient"}, abi.Double},
	typed.Core:             {false, nil, []string{"node", "core"}, abi.Int64},
}

// called is a checked CALL.
type called struct {
	steps []typed.Clause
	// node is the algorithm's Node whether or not it is yielded, and nil if there is no such algorithm.
	node *typed.Var
	// search is set if each row that arrives starts a search of its own.
	search  *typed.Algorithm
	yielded []column
	// partial is set if some of the graph's nodes may get no row.
	partial bool
}

// procedure checks a CALL, and adds what it yields to the scope. Without YIELD, that is everything.
func (c *checker) procedure(call *ast.Procedure) (result called) {
	at, name := c.span(call), typed.AlgorithmName(strings.ToLower(call.Name.Member.String()))
	outputs := map[string]*typed.Var{}
	p, known := procedures[name]
	if known {
		options := c.options(call, name)
		nodes, labels := c.chosenTables(options["labels"], abi.Node)
		rels, _ := c.chosenTables(options["types"], abi.Rel)
		a := c.algorithmOver(at, name, c.graph, nodes, rels)
		if p.traverses {
			a.Start, result.steps = c.start(at, call.Args)
			result.search = a
		}
		if c.setOptions(a, options); name != breadthFirst {
			result.steps = append(result.steps, a)
		} else {
			result.steps = append(result.steps, c.breadthFirstMatch(a, labels)...)
		}
		for i, v := range []*typed.Var{a.Node, a.Value, a.Parent}[:len(p.outputs)] {
			outputs[p.outputs[i]] = v
		}
		result.node, result.partial = a.Node, p.traverses || labels != nil || call.Where != nil
	} else {
		c.report(errUnknownAlgorithm(c.span(call.Name.Member), call.Name.Member.String()))
	}

	c.scope = maps.Clone(c.scope)
	yield := func(at source.Span, alias string, v *typed.Var) {
		if c.scope[alias] != nil {
			c.report(errAlreadyBound(at, alias))
		}
		c.scope[alias], result.yielded = v, append(result.yielded, column{name: alias, expr: typed.Use(at, v)})
	}
	if len(call.Yields) == 0 {
		for _, output := range p.outputs {
			yield(c.span(call.Name), output, outputs[output])
		}
	}
	for _, item := range call.Yields {
		v, alias := outputs[item.Name.String()], item.Name
		if item.Alias != nil {
			alias = item.Alias
		}
		if v == nil {
			if v = c.newVar(at, "", abi.Of(typed.Invalid)); known {
				c.report(errUnknownOutput(c.span(item.Name), name, item.Name.String()))
			}
		}
		yield(c.span(alias), alias.String(), v)
	}
	if call.Where != nil {
		result.steps = append(result.steps, typed.Filters(conjuncts(nil, c.condition(call.Where))...)...)
	}
	return result
}

// options checks the number of arguments, and returns the known entries of the last if it is the map of options.
func (c *checker) options(call *ast.Procedure, name typed.AlgorithmName) map[string]ast.Expr {
	p, required := procedures[name], 0
	if p.traverses {
		required = 1
	}
	if len(call.Args) != required+1 {
		if len(call.Args) != required {
			c.report(errArgumentCount(c.span(call.Name), "algo."+string(name), len(call.Args), required, required+1))
		}
		return nil
	}
	entries, ok := call.Args[required].(*ast.Map)
	if !ok {
		c.report(errOption(c.span(call.Args[required]), "the options must be written as a map, such as `{undirected: true}`"))
		return nil
	}
	options, places, known := map[string]ast.Expr{}, map[string]source.Span{}, slices.Concat(p.options, commonOptions)
	for _, entry := range entries.Entries {
		key, at := entry.Key.String(), c.span(entry.Key)
		if first, taken := places[key]; taken {
			c.report(errRedeclared(at, "option", key, first))
		} else if !slices.Contains(known, key) {
			c.report(errUnknownOption(at, name, key, known))
		} else {
			options[key], places[key] = entry.Value, at
		}
	}
	return options
}

// chosenTables returns the graph's tables that the option labels or types picks, and the names that it lists.
func (c *checker) chosenTables(option ast.Expr, kind abi.Kind) (tables []int, names []string) {
	all := c.elementType(c.graph, kind).Tables
	if option == nil {
		return all, nil
	}
	items := []ast.Expr{option}
	if list, ok := option.(*ast.List); ok && len(list.Items) > 0 {
		items = list.Items
	}
	choice := &ast.Choice{}
	for _, item := range items {
		name, ok := literal[string](item)
		if !ok {
			c.report(errOption(c.span(item), "labels and types must be written out, as a string or a list of one or more"))
			return all, nil
		}
		choice.Names, names = append(choice.Names, ast.NameAt(item.(*ast.Literal).At, name)), append(names, name)
	}
	if tables, known := c.tablesOf(choice, kind); known {
		return intersect(all, tables), slices.Compact(slices.Sorted(slices.Values(names)))
	}
	return all, nil
}

func literal[T bool | string](e ast.Expr) (value T, ok bool) {
	if e, isLiteral := e.(*ast.Literal); isLiteral {
		value, ok = e.Value.(T)
	}
	return value, ok
}

// start checks the first argument, and gives it as a variable of the kind Node.
func (c *checker) start(at source.Span, args []ast.Expr) (*typed.Expr, []typed.Clause) {
	e := invalidAt(at)
	if len(args) > 0 {
		e = c.need(c.expr(args[0]), abi.Node)
	}
	if e.Op == typed.OpVar && e.Type.Kind == abi.Node {
		return e, nil
	}
	start := c.bind("", e)
	if isInvalid(e) {
		start.Var.Type = typed.Widest(c.schema, abi.Node)
	}
	start.Var.Type.Kind = abi.Node
	return typed.Use(e.Span, start.Var), []typed.Clause{&typed.Let{At: typed.At{Span: e.Span}, Binding: start}}
}

func (c *checker) setOptions(a *typed.Algorithm, options map[string]ast.Expr) {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		var ok bool
		switch value := options[key]; key {
		case "undirected":
			if a.Undirected, ok = literal[bool](value); !ok {
				c.report(errOption(c.span(value), "`undirected` must be written out as `true` or `false`"))
			}
		case "weight":
			if property, ok := literal[string](value); ok {
				a.Weight = c.weigh(a, c.span(value), property)
			} else {
				c.report(errOption(c.span(value), "`weight` must be written out as the name of a property, in quotes"))
			}
		case "damping":
			a.Damping = c.float(c.expr(value))
		case "tolerance":
			a.Tolerance = c.float(c.expr(value))
		case "iterations":
			a.Iterations = c.need(c.expr(value), abi.Int64)
		case "sources":
			a.Sources = c.needItems(c.expr(value), abi.Node)
		}
	}
}

func errNoYield(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "a `CALL` among other clauses needs `YIELD`").WithHelp("`YIELD *` takes every output")
}

func errUnknownAlgorithm(at source.Span, name string) *diag.Diagnostic {
	var known []string
	for _, name := range slices.Sorted(maps.Keys(procedures)) {
		known = append(known, string(name))
	}
	return diag.New(diag.UnknownFunction, at, "there is no algorithm `%s`", name).
		WithHelp("the algorithms are `%s`", strings.Join(known, "`, `")).Suggest(name, known)
}

func errUnknownOutput(at source.Span, algorithm typed.AlgorithmName, name string) *diag.Diagnostic {
	known := procedures[algorithm].outputs
	return diag.New(diag.UnknownVariable, at, "`algo.%s` does not yield `%s`", algorithm, name).
		WithHelp("it yields %s", listing(known, "and")).Suggest(name, known)
}

func errUnknownOption(at source.Span, algorithm typed.AlgorithmName, name string, known []string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "`algo.%s` has no option `%s`", algorithm, name).
		WithHelp("its options are `%s`", strings.Join(known, "`, `")).Suggest(name, known)
}

func errOption(at source.Span, rule string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "%s", rule)
}

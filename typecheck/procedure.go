package typecheck

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var commonOptions = []string{"labels", "types", "undirected"}

// called is a checked CALL.
type called struct {
	steps []typed.Clause
	// algorithm is nil if there is none of that name.
	algorithm *typed.Algorithm
	yielded   []column
	// partial is set if some of the graph's nodes may get no row.
	partial bool
}

// memberName returns what follows the first dot in a call's name.
func memberName(call *ast.Procedure) string {
	var parts []string
	for _, part := range call.Name.Members {
		parts = append(parts, part.String())
	}
	return strings.Join(parts, ".")
}

// yieldsNodes reports whether a call gives a row for each of some nodes, which it also does after a mistake in its name.
func yieldsNodes(call *ast.Procedure) bool {
	p := typed.ProcedureNamed(strings.ToLower(memberName(call)))
	return p == nil || p.Rows == typed.EveryNode || p.Rows == typed.ReachedNodes
}

// procedure checks a CALL, and adds what it yields to the scope. Without YIELD, that is everything.
func (c *checker) procedure(call *ast.Procedure) (result called) {
	if isGraphistry(call) {
		return c.graphistryRows(call)
	}
	p := typed.ProcedureNamed(strings.ToLower(memberName(call)))
	if p == nil {
		c.report(errUnknownAlgorithm(c.span(call.Name.Members[0]), memberName(call)))
		return c.yield(call, "", nil, result)
	}
	at, options := c.span(call), c.options(call, p)
	nodes, labels := c.chosenTables(options["labels"], abi.Node)
	rels, types := c.chosenTables(options["types"], abi.Rel)
	a := c.algorithmOver(at, p, c.graph, nodes, rels)
	a.NodeCond, a.RelCond = c.withStoredLabels(at, a.NodeCond, a.EachNode, labels), c.withStoredLabels(at, a.RelCond, a.EachRel, types)
	for i, end := range p.Ends {
		var steps []typed.Clause
		a.Args[end], steps = c.start(at, call.Args[min(i, len(call.Args)):])
		result.steps = append(result.steps, steps...)
	}
	if c.setOptions(a, options); p.Name != typed.BreadthFirst {
		result.steps = append(result.steps, a)
	} else {
		result.steps = append(result.steps, c.breadthFirstMatch(a, labels, types)...)
	}
	result.algorithm, result.partial = a, p.Rows != typed.EveryNode || labels != nil || call.Where != nil
	return c.yield(call, "algo."+p.Name, a.Vars, result)
}

// yield checks what follows the arguments. The outputs have their names, and are nil after a mistake.
func (c *checker) yield(call *ast.Procedure, procedure string, outputs []*typed.Var, result called) called {
	var names []string
	for _, v := range outputs {
		names = append(names, v.Name)
	}
	c.scope = maps.Clone(c.scope)
	yield := func(at source.Span, alias string, v *typed.Var) {
		if c.scope[alias] != nil {
			c.report(errAlreadyBound(at, alias))
		}
		c.scope[alias], result.yielded = v, append(result.yielded, column{name: alias, expr: typed.Use(at, v)})
	}
	if len(call.Yields) == 0 {
		for _, v := range outputs {
			yield(c.span(call.Name), v.Name, v)
		}
	}
	for _, item := range call.Yields {
		var v *typed.Var
		alias := cmp.Or(item.Alias, item.Name)
		if i := slices.Index(names, item.Name.String()); i >= 0 {
			v = outputs[i]
		} else if v = c.newVar(c.span(call), "", abi.Of(typed.Invalid)); outputs != nil {
			c.report(errUnknownOutput(c.span(item.Name), procedure, item.Name.String(), names))
		}
		yield(c.span(alias), alias.String(), v)
	}
	if call.Where != nil {
		result.steps = append(result.steps, typed.Filters(conjuncts(nil, c.condition(call.Where))...)...)
	}
	return result
}

// options checks the number of arguments, and returns the known entries of the last if it is the map of options.
func (c *checker) options(call *ast.Procedure, p *typed.Procedure) map[string]ast.Expr {
	required, known := len(p.Ends), []string{}
	for _, option := range p.Options {
		known = append(known, typed.Parameters[option].Name)
	}
	if p.Weighted {
		known = append(known, "weight")
	}
	if len(call.Args) != required+1 {
		if len(call.Args) != required {
			c.report(errArgumentCount(c.span(call.Name), "algo."+p.Name, len(call.Args), required, required+1))
		}
		return nil
	}
	entries, ok := call.Args[required].(*ast.Map)
	if !ok {
		c.report(errOption(c.span(call.Args[required]), "the options must be written as a map, such as `{undirected: true}`"))
		return nil
	}
	options, places, known := map[string]ast.Expr{}, map[string]source.Span{}, append(known, commonOptions...)
	for _, entry := range entries.Entries {
		key, at := entry.Key.String(), c.span(entry.Key)
		if first, taken := places[key]; taken {
			c.report(errRedeclared(at, "option", key, first))
		} else if !slices.Contains(known, key) {
			c.report(errUnknownOption(at, p.Name, key, known))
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
	if tables, _, known := c.tablesOf(choice, kind); known {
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

// start checks the first of some arguments, and gives it as a variable of the kind Node.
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
		}
	}
	for _, option := range a.Options {
		switch parameter := typed.Parameters[option]; {
		case options[parameter.Name] != nil:
			a.Args[option] = c.argument(option, c.expr(options[parameter.Name]))
		case parameter.Required:
			c.report(errOption(a.Span, "`algo."+a.Name+"` needs the option `"+parameter.Name+"`"))
		}
	}
}

// argument checks the type of an option.
func (c *checker) argument(option typed.Argument, e *typed.Expr) *typed.Expr {
	switch parameter := typed.Parameters[option]; parameter.Kind {
	case abi.Double:
		return c.float(e)
	case abi.List:
		if parameter.Item == abi.Int64 {
			c.infer(e, abi.ListOf(abi.Of(abi.Int64)), certain)
		}
		return c.needItems(e, parameter.Item)
	default:
		return c.need(e, parameter.Kind)
	}
}

func errNoYield(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadClauseOrder, at, "a `CALL` among other clauses needs `YIELD`").WithHelp("`YIELD *` takes every output")
}

func errUnknownAlgorithm(at source.Span, name string) *diag.Diagnostic {
	var known []string
	for _, p := range typed.Procedures {
		known = append(known, p.Name)
	}
	return diag.New(diag.UnknownFunction, at, "there is no algorithm `%s`", name).
		WithHelp("the algorithms are `%s`", strings.Join(known, "`, `")).Suggest(name, known)
}

func errUnknownOutput(at source.Span, procedure, name string, known []string) *diag.Diagnostic {
	return diag.New(diag.UnknownVariable, at, "`%s` does not yield `%s`", procedure, name).
		WithHelp("it yields %s", listing(known, "and")).Suggest(name, known)
}

func errUnknownOption(at source.Span, algorithm, name string, known []string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "`algo.%s` has no option `%s`", algorithm, name).
		WithHelp("its options are `%s`", strings.Join(known, "`, `")).Suggest(name, known)
}

func errOption(at source.Span, rule string) *diag.Diagnostic {
	return diag.New(diag.BadArgument, at, "%s", rule)
}

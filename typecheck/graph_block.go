package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// graphBlock checks GRAPH { .. }. It may return nil after a mistake.
func (c *checker) graphBlock(block *ast.Graph) *subgraph {
	at, reported := c.span(block), len(c.diags)
	use, clauses := cutUse(block.Clauses)
	if c.useGraph(use); len(clauses) == 0 {
		return new(c.graph)
	}
	if text, ok := clauses[0].(*ast.ChainText); ok && len(clauses) == 1 {
		return c.graphValue(text)
	}
	if slices.ContainsFunc(clauses, writes) {
		return c.writtenGraph(block, clauses)
	}
	call, ranks := clauses[len(clauses)-1].(*ast.Procedure)
	// What an algorithm yields that is not about one node a row, such as a path, counts as a pattern's variables do.
	if ranks = ranks && yieldsNodes(call); ranks {
		if isGraphistry(call) {
			c.report(errRowsInGraph(c.span(call.Name)))
			return nil
		}
		clauses = clauses[:len(clauses)-1]
	}
	var steps, matches []typed.Clause
	for i, clause := range clauses {
		switch clause.(type) {
		case *ast.Return, *ast.Union, *ast.Create, *ast.Use:
			c.report(errInGraphBlock(c.span(clause.First())))
			return nil
		}
		more, _ := c.sequence(clauses[i:i+1], false)
		switch steps = append(steps, more...); clause.(type) {
		case *ast.Match:
			matches = append(matches, more...)
		case *ast.With:
			matches = nil
		}
	}
	switch {
	case ranks:
		return c.yieldedGraph(at, steps, c.procedure(call))
	case len(c.diags) > reported:
		return nil
	default:
		if c.refuseBuried(at, steps); c.frames != nil {
			return c.flaggedGraph(at, steps, c.members(at, matches))
		}
		return c.matchedGraph(at, steps, c.members(at, matches))
	}
}

// yieldedGraph is the nodes that an algorithm gives a row, with its outputs as columns, and the relationships between them.
func (c *checker) yieldedGraph(at source.Span, steps []typed.Clause, call called) *subgraph {
	if call.algorithm == nil {
		return nil
	}
	each := call.algorithm.Node()
	outputs := slices.DeleteFunc(call.yielded, func(col column) bool { return col.expr.Var == each })
	g := subgraph{rels: c.graph.rels}
	call.algorithm.Once = len(outputs) > 0
	steps, member := append(steps, call.steps...), each
	if call.algorithm.Ends != nil && len(outputs) > 0 {
		steps, member = c.nearest(at, steps, call.algorithm, outputs)
	}
	g.nodes = c.elementSet(at, abi.Node, columnNames(outputs), c.member(at, abi.Node, steps, typed.Use(at, member), outputs...))
	if !call.partial && (c.graph.nodes == nil || c.closedGraphs[c.graph]) {
		c.closedGraphs[g] = true
		return &g
	}
	node := func() *typed.NodePattern {
		return &typed.NodePattern{Span: at, Var: c.newVar(at, "", each.Type), Tables: each.Type.Tables}
	}
	from, to := node(), node()
	rel := &typed.RelPattern{Span: at, Left: from.Var, Right: to.Var, Tables: c.elementType(g, abi.Rel).Tables}
	from.Tables, rel.Tables, to.Tables = c.fit(rel, from.Tables, to.Tables)
	from.Var.Type.Tables, to.Var.Type.Tables = from.Tables, to.Tables
	rel.Var = c.newVar(at, "", abi.Type{Kind: abi.Rel, Tables: rel.Tables})
	match := &typed.Match{At: typed.At{Span: at}, Nodes: []*typed.NodePattern{from, to}, Rels: []*typed.RelPattern{rel}}
	c.confine(match, g)
	g.rels = c.elementSet(at, abi.Rel, nil, c.member(at, abi.Rel, []typed.Clause{match}, typed.Use(at, rel.Var)))
	c.closedGraphs[g] = true
	return &g
}

// nearest leaves one row for each node that searches have reached, that from the nearest start. It returns the
// variable of the node, and points the outputs to their values in that row.
func (c *checker) nearest(at source.Span, steps []typed.Clause, search *typed.Algorithm, outputs []column) ([]typed.Clause, *typed.Var) {
	group := &typed.Group{At: typed.At{Span: at}, Keys: []typed.Binding{c.bind("node", typed.Use(at, search.Node()))}}
	aggregate := func(fn typed.AggregateFunc, arg *typed.Expr) *typed.Expr {
		a := &typed.Aggregate{Span: at, Func: fn, Arg: arg}
		a.Var = c.newVar(at, "", aggregateType(a, true))
		group.Aggregates = append(group.Aggregates, a)
		return typed.Use(at, a.Var)
	}
	distance := search.Vars[1]
	for i, output := range outputs {
		switch output.expr.Var {
		case distance:
			outputs[i].expr = aggregate(typed.Min, output.expr)
		default: // the parent
			// A start goes before a path to it that weighs nothing. The list keeps its null from being skipped.
			keys := []typed.SortKey{{Expr: typed.Use(at, distance)}, {Expr: typed.NotNull(at, typed.Use(at, output.expr.Var))}}
			steps = append(steps, &typed.Sort{At: group.At, Keys: keys})
			parents := aggregate(typed.Collect, typed.Operation(typed.OpList, at, abi.ListOf(output.expr.Var.Type), output.expr))
			outputs[i].expr = c.call(at, "head", c.call(at, "head", parents))
		}
	}
	return append(steps, group), group.Keys[0].Var
}

// members lists by kind what a row adds to a subgraph: elements and lists of them, any of which may be null. They
// are the variables in scope and the parts of the steps' patterns, without the nodes that are sure to end one of
// the relationships.
func (c *checker) members(at source.Span, steps []typed.Clause) map[abi.Kind][]*typed.Expr {
	var vars []*typed.Var
	done := map[*typed.Var]bool{}
	for _, step := range steps {
		switch step := step.(type) {
		case *typed.Match:
			vars = append(vars, patternParts(step, done)...)
		case *typed.Apply:
			i := slices.IndexFunc(step.Body, func(clause typed.Clause) bool { _, ok := clause.(*typed.Match); return ok })
			if i < 0 || !step.Optional {
				c.report(diag.Unsupported(step.Span, "a selector on a pattern of several parts in `GRAPH { .. }`").
					WithHelp("name the path, and pass it on with `WITH p`"))
				continue
			}
			// Without a match its bound nodes end nothing.
			for _, v := range patternParts(step.Body[i].(*typed.Match), map[*typed.Var]bool{}) {
				output := c.bind("", typed.Use(at, v))
				output.Var.Type.Nullable = true
				step.Outputs, vars = append(step.Outputs, output), append(vars, output.Var)
			}
			for _, output := range step.Outputs {
				done[output.Var] = done[output.Var] || output.Var.Name != ""
			}
		}
	}
	for _, name := range c.scope.names() {
		vars = append(vars, c.scope[name])
	}
	members := map[abi.Kind][]*typed.Expr{}
	for _, v := range vars {
		switch t := v.Type; {
		case done[v]:
		case t.Kind == abi.Path:
			for _, list := range []*typed.Expr{c.call(at, "nodes", typed.Use(at, v)), c.call(at, "relationships", typed.Use(at, v))} {
				members[list.Type.Elem.Kind] = append(members[list.Type.Elem.Kind], list)
			}
		case t.Kind == abi.List:
			members[t.Elem.Kind] = append(members[t.Elem.Kind], typed.Use(at, v))
		default:
			members[t.Kind] = append(members[t.Kind], typed.Use(at, v))
		}
		done[v] = true
	}
	return members
}

// patternParts returns a match's relationships and the new nodes that end none. It adds the rest to implied.
func patternParts(match *typed.Match, implied map[*typed.Var]bool) (vars []*typed.Var) {
	for _, rel := range match.Rels {
		if vars = append(vars, rel.Var); rel.Range == nil || rel.Range.Min > 0 {
			implied[rel.Left], implied[rel.Right] = true, true
		}
	}
	for _, path := range match.Paths {
		implied[path.Var] = true
	}
	for _, node := range match.Nodes {
		if !node.Bound && !implied[node.Var] {
			vars = append(vars, node.Var)
		}
	}
	return vars
}

// matchedGraph is the members of all rows, with the ends of the relationships among them.
func (c *checker) matchedGraph(at source.Span, steps []typed.Clause, members map[abi.Kind][]*typed.Expr) *subgraph {
	nodes, rels := c.gather(at, members[abi.Node]), c.gather(at, members[abi.Rel])
	nodeSteps, relSteps := steps, steps
	if nodes != nil && rels != nil { // the steps run once, since they may be costly or give other rows the next time
		rows := c.newSet(at, "matches", []string{"nodes", "rels"}, 2, typed.Branch{Clauses: steps, Values: []*typed.Expr{nodes, rels}})
		forNodes, forRels := c.readSet(at, rows), c.readSet(at, rows)
		nodeSteps, nodes = []typed.Clause{forNodes}, typed.Use(at, forNodes.Vars[0])
		relSteps, rels = []typed.Clause{forRels}, typed.Use(at, forRels.Vars[1])
	}
	var nodeBranches, relBranches []typed.Branch
	if rels != nil {
		relBranches = append(relBranches, c.member(at, abi.Rel, relSteps, rels))
	}
	g := subgraph{rels: c.elementSet(at, abi.Rel, nil, relBranches...)}
	if rels != nil {
		for end := range 2 {
			read := c.readSet(at, g.rels)
			nodeBranches = append(nodeBranches, c.member(at, abi.Node, []typed.Clause{read}, c.ends(at, read.Vars[0])[end]))
		}
	}
	if nodes != nil {
		nodeBranches = append(nodeBranches, c.member(at, abi.Node, nodeSteps, nodes))
	}
	g.nodes = c.elementSet(at, abi.Node, nil, nodeBranches...)
	c.closedGraphs[g] = true
	return &g
}

// gather joins members of one kind into one. It gives nil for none.
func (c *checker) gather(at source.Span, members []*typed.Expr) *typed.Expr {
	if len(members) == 1 {
		return members[0]
	}
	var all *typed.Expr
	var singles []*typed.Expr
	add := func(list *typed.Expr) {
		if all != nil {
			list = c.operate(at, "+", all, list)
		}
		all = list
	}
	for _, e := range members {
		switch {
		case e.Type.Kind != abi.List:
			singles = append(singles, e)
		case e.Type.Nullable:
			add(typed.Operation(typed.OpCoalesce, at, e.Type.NotNull(), e, typed.Operation(typed.OpList, at, e.Type.NotNull())))
		default:
			add(e)
		}
	}
	if len(singles) > 0 {
		add(typed.Operation(typed.OpList, at, abi.ListOf(c.unite(singles...)), singles...))
	}
	return all
}

// member makes a branch of an elementSet from an element or a list of them. They keep the columns that they have
// in the current graph, but for those that the outputs replace.
func (c *checker) member(at source.Span, kind abi.Kind, steps []typed.Clause, e *typed.Expr, outputs ...column) typed.Branch {
	steps = slices.Clip(steps)
	v := e.Var
	if e.Type.Kind == abi.List {
		v = c.itemVar(at, "", e)
		steps = append(steps, &typed.Unwind{At: typed.At{Span: at}, List: e, Var: v})
	} else if v == nil {
		let := &typed.Let{At: typed.At{Span: at}, Binding: c.bind("", e)}
		v, steps = let.Var, append(steps, let)
	}
	if v.Type.Nullable {
		steps = append(steps, typed.Filters(typed.NotNull(at, typed.Use(at, v)))...)
	}
	values := []*typed.Expr{typed.Use(at, v)}
	for _, name := range c.keptColumns(kind, columnNames(outputs)) {
		values = append(values, c.graph.addedValue(at, kind, typed.Use(at, v), name))
	}
	for _, output := range outputs {
		values = append(values, output.expr)
	}
	return typed.Branch{Clauses: steps, Values: values}
}

func (c *checker) keptColumns(kind abi.Kind, replaced []string) []string {
	return slices.DeleteFunc(fieldNames(c.graph.added(kind)), func(name string) bool { return slices.Contains(replaced, name) })
}

// elementSet adds a subgraph's set of one kind, from any number of branches that member made with these outputs.
func (c *checker) elementSet(at source.Span, kind abi.Kind, outputs []string, branches ...typed.Branch) *typed.Set {
	name := elementNames[kind]
	if len(branches) == 0 {
		return c.addSet(&typed.Set{Name: name + "s", Span: at, Keys: 1, Columns: []abi.Field{{Name: name, Type: abi.Of(kind)}}})
	}
	set := c.newSet(at, name+"s", slices.Concat([]string{name}, c.keptColumns(kind, outputs), outputs), 1, branches...)
	set.Columns[0].Type.Nullable = false
	return set
}

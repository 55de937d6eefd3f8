package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// newAlgorithm makes an algorithm over all of g, with its variables and without arguments.
func (c *checker) newAlgorithm(at source.Span, p *typed.Procedure, g subgraph) *typed.Algorithm {
	return c.algorithmOver(at, p, g, c.elementType(g, abi.Node).Tables, c.elementType(g, abi.Rel).Tables)
}

// algorithmOver is newAlgorithm for some of g's tables.
func (c *checker) algorithmOver(at source.Span, p *typed.Procedure, g subgraph, nodes, rels []int) *typed.Algorithm {
	rels = slices.DeleteFunc(slices.Clone(rels), func(table int) bool {
		return !slices.ContainsFunc(c.schema.Rels[table].Pairs, func(p abi.Pair) bool { return has(nodes, p.From) && has(nodes, p.To) })
	})
	a := &typed.Algorithm{
		At: typed.At{Span: at}, Procedure: p, NodeTables: nodes, RelTables: rels,
		EachNode: c.newVar(at, "", abi.Type{Kind: abi.Node, Tables: nodes}), EachRel: c.newVar(at, "", abi.Type{Kind: abi.Rel, Tables: rels}),
	}
	for _, output := range p.Outputs {
		v := c.newVar(at, output.Name, abi.Of(output.Kind))
		switch {
		case output.Key && len(nodes) > 0:
			v.Type = c.keyType(at, nodes)
		case output.Kind == abi.Node:
			v.Type.Tables = nodes
		case output.Kind == abi.Rel:
			v.Type.Tables = rels
		case output.Kind == abi.Path && len(rels) > 0:
			c.facts[v] = fact{nodes: nodes, rels: rels}
		}
		v.Type.Nullable = output.Nullable
		a.Vars = append(a.Vars, v)
	}
	if g.nodes != nil {
		a.NodeCond = typed.InSet(at, g.nodes, typed.Use(at, a.EachNode))
	}
	if g.rels != nil {
		a.RelCond = typed.InSet(at, g.rels, typed.Use(at, a.EachRel))
	}
	return a
}

func (c *checker) keyType(at source.Span, tables []int) abi.Type {
	t := abi.Of(abi.Null)
	for _, index := range tables {
		table := c.schema.Nodes[index]
		if table.Key == abi.NoKey {
			c.report(errKeyless(at, table.Name))
			return abi.Of(typed.Invalid)
		}
		t = typed.Unite(t, typed.Wide(table.Columns[table.Key].Type))
	}
	return t.NotNull()
}

// weigh gives the weights that a property of the relationships holds.
func (c *checker) weigh(a *typed.Algorithm, at source.Span, property string) *typed.Expr {
	weight := c.property(at, typed.Use(at, a.EachRel), property, at)
	if weight.Type.Kind == abi.Any {
		return weight
	}
	return c.number(weight)
}

// breadthFirstMatch spells the search as a shortest path from the start, a variable, to every node. Where only some
// labels were asked for, a table of relationships may still lead to others.
func (c *checker) breadthFirstMatch(a *typed.Algorithm, labels, types []string) []typed.Clause {
	at, start := a.Span, a.Args[typed.Start].Var
	rel := &typed.RelPattern{
		Span: at, Left: start, Right: a.Node(), Tables: a.RelTables,
		Range: &typed.Range{Max: typed.Unbounded, Each: a.EachRel, Shortest: typed.OneShortest},
	}
	if a.Undirected {
		rel.Direction = typed.Either
	}
	starts, rels, ends := c.fit(rel, intersect(start.Type.Tables, a.NodeTables), a.NodeTables)
	rel.Tables, a.EachRel.Type.Tables, a.Node().Type.Tables = rels, rels, ends
	rel.Var = c.newVar(at, "", abi.ListOf(a.EachRel.Type))
	if slices.ContainsFunc(hopsOf(c.schema, rel), func(h hop) bool { return has(a.NodeTables, h.from) && !has(a.NodeTables, h.to) }) && labels != nil ||
		c.storesLabels(a.EachNode.Type, labels) {
		for _, end := range c.ends(at, a.EachRel) {
			rel.Range.Where = append(rel.Range.Where, c.hasAnyLabel(end, labels))
		}
	}
	match := &typed.Match{At: a.At, Rels: []*typed.RelPattern{rel}, Nodes: []*typed.NodePattern{
		{Span: at, Var: start, Bound: true, Tables: starts}, {Span: at, Var: a.Node(), Tables: ends},
	}}
	if c.storesLabels(a.EachNode.Type, labels) {
		match.Where = append(match.Where, c.hasAnyLabel(typed.Use(at, start), labels))
	}
	if c.storesLabels(a.EachRel.Type, types) {
		rel.Range.Where = append(rel.Range.Where, c.hasAnyLabel(typed.Use(at, a.EachRel), types))
	}
	c.confine(match, c.graph)
	depth := typed.Binding{Var: a.Vars[1], Expr: c.call(at, "size", typed.Use(at, rel.Var))}
	return []typed.Clause{match, &typed.Let{At: a.At, Binding: depth}}
}

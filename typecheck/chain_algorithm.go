package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// algorithm runs over a view, and adds what it yields as columns of the nodes.
func (t *chainer) algorithm(g view, call *chain.Algorithm) view {
	at, name := call.Span, typed.AlgorithmName(call.Name)
	if name == breadthFirst { // cuGraph's gives predecessors too
		name = typed.ShortestDistance
	}
	a := t.newAlgorithm(at, name, subgraph{nodes: t.membersOf(at, g.nodes), rels: t.membersOf(at, g.rels)})
	f := t.arguments(g, call, a)
	f.add(a)
	columns, values := []string{"node", "value"}, []*typed.Expr{f.use(a.Node), f.use(a.Value)}
	if call.Name == string(breadthFirst) {
		values[1] = t.call(at, "toInteger", values[1])
	}
	var absent any
	switch {
	case a.Parent != nil:
		columns, values = append(columns, "predecessor"), append(values, t.nodeKey(f.use(a.Parent)))
	case a.Value.Type.Kind == abi.Double:
		absent = 0.0
	default:
		absent = int64(0)
	}
	results := t.newSet(at, call.Name, columns, 1, f.branch(values...))
	g.nodes = g.nodes.with(addedColumn{name: call.Column.Text, value: func(x *typed.Var) *typed.Expr { return t.lookUp(at, results, x, absent) }})
	if a.Parent != nil {
		g.nodes = g.nodes.with(addedColumn{name: columns[2], value: func(x *typed.Var) *typed.Expr { return setValue(at, results, 2, use(at, x)) }})
	}
	return g
}

// membersOf gives a side's elements without their columns, as a subgraph has them.
func (t *chainer) membersOf(at source.Span, s side) *typed.Set {
	if len(s.tests) == 0 {
		return s.set
	}
	return t.collect(at, s.kind, []*flow{t.each(at, s)}, nil)
}

// arguments sets an algorithm's options, and returns the rows that it starts from.
func (t *chainer) arguments(g view, call *chain.Algorithm, a *typed.Algorithm) *flow {
	at, f := call.Span, t.newFlow(call.Span)
	switch {
	case call.Start != nil:
		if t.literal(call.Start).Type.Kind == abi.List {
			t.report(diag.Unsupported(call.Start.Span, "a search from several starts at once").
				WithHelp("bind the chain with `GRAPH g = ..`, and go on with `USE g` and a `CALL` for each start"))
		}
		f = t.nodesPassing(at, g.nodes, keyTest(call.Start, chain.Compare{Op: "=", Value: call.Start}))
		a.Start = f.use(f.element)
	case call.Sources != nil:
		listed := t.nodesPassing(at, g.nodes, keyTest(call.Sources, chain.In{Options: call.Sources}))
		node := f.read(listed.distinct("sources", listed.element))[0]
		a.Sources = f.group(nil, f.term(node), typed.Collect)[0]
	}
	if call.Damping != nil {
		a.Damping, a.Tolerance = t.float(t.literal(call.Damping)), t.float(t.literal(call.Tolerance))
	}
	if call.Iterations != nil {
		a.Iterations, a.MustConverge = t.bound(call.Iterations), true
	}
	if call.Weight != nil {
		a.Weight = t.number(t.cell(g.rels, a.EachRel, *call.Weight))
	}
	a.Undirected, a.Multigraph = call.Undirected, call.Multigraph
	return f
}

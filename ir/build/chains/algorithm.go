package chains

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// algorithm runs over a view, and adds what it yields as columns of the nodes.
func (t *builder) algorithm(g view, call *chain.Algorithm) view {
	at := call.Span
	a := t.CheckAlgorithm(call, t.membersOf(at, g.nodes), t.membersOf(at, g.rels))
	f := t.arguments(g, call, a)
	f.Add(a)
	columns, values := []string{"node", "value"}, []*typed.Expr{f.Use(a.Node()), t.AlgorithmValue(call, a)}
	var absent any
	switch {
	case a.Ends != nil:
		columns, values = append(columns, "predecessor"), append(values, t.NodeKey(f.Use(a.Vars[2])))
	case a.Vars[1].Type.Kind == abi.Double:
		absent = 0.0
	default:
		absent = int64(0)
	}
	results := t.NewSet(at, call.Name, columns, 1, f.Branch(values...))
	g.nodes = g.nodes.with(typecheck.AddedColumn{Name: call.Column.Text, Value: func(x *typed.Var) *typed.Expr { return t.lookUp(at, results, x, absent) }})
	if a.Ends != nil {
		g.nodes = g.nodes.with(typecheck.AddedColumn{Name: columns[2], Value: func(x *typed.Var) *typed.Expr { return typed.SetValue(at, results, 2, typed.Use(at, x)) }})
	}
	return g
}

// membersOf gives a side's elements without their columns, as a subgraph has them.
func (t *builder) membersOf(at source.Span, s side) *typed.Set {
	if len(s.tests) == 0 {
		return s.Set
	}
	return t.collect(at, s.Kind, []*flow{t.each(at, s)}, nil)
}

// arguments sets an algorithm's options, and returns the rows that it starts from.
func (t *builder) arguments(g view, call *chain.Algorithm, a *typed.Algorithm) *flow {
	at, f := call.Span, t.newFlow(call.Span)
	switch {
	case call.Start != nil:
		t.CheckStart(call.Start)
		f = t.nodesPassing(at, g.nodes, keyTest(call.Start, chain.Compare{Op: "=", Value: call.Start}))
		a.Args[typed.Start] = f.Use(f.element)
	case call.Sources != nil:
		listed := t.nodesPassing(at, g.nodes, keyTest(call.Sources, chain.In{Options: call.Sources}))
		node := f.read(listed.Distinct("sources", listed.element))[0]
		a.Args[typed.Sources] = f.Group(nil, f.Term(node), typed.Collect)[0]
	}
	t.CheckOptions(call, a, g.rels.Elements)
	return f
}

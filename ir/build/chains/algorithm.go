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
	columns, values := []string{"node"}, []*typed.Expr{f.Use(a.Node())}
	for _, output := range a.Vars[1 : 1+len(call.Columns)] {
		columns, values = append(columns, output.Name), append(values, t.AlgorithmValue(call, output))
	}
	results := t.NewSet(at, call.Name, columns, 1, f.Branch(values...))
	for i, column := range call.Columns {
		if column.Text == "" {
			continue
		}
		g.nodes = g.nodes.with(typecheck.AddedColumn{Name: column.Text, Value: func(x *typed.Var) *typed.Expr {
			value := typed.SetValue(at, results, 1+i, typed.Use(at, x))
			if a.Rows != typed.EveryNode {
				return value
			}
			// No node lacks a value, and the default tells the column's type so.
			zero := map[abi.Kind]any{abi.Double: 0.0, abi.Int64: int64(0)}[value.Type.Kind]
			return t.Coalesce(at, []*typed.Expr{value, typed.Constant(at, zero)})
		}})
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
	switch start, sources := call.Options["start"], call.Options["sources"]; {
	case start != nil:
		t.CheckStart(start)
		f = t.nodesPassing(at, g.nodes, keyTest(start, chain.Compare{Op: "=", Value: start}))
		a.Args[typed.Start] = f.Use(f.element)
	case sources != nil:
		listed := t.nodesPassing(at, g.nodes, keyTest(sources, chain.In{Options: sources}))
		node := f.read(listed.Distinct("sources", listed.element))[0]
		a.Args[typed.Sources] = f.Group(nil, f.Term(node), typed.Collect)[0]
	}
	t.CheckOptions(call, a, g.rels.Elements)
	return f
}

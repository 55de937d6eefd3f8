package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// CheckAlgorithm makes the algorithm of a call over a subgraph, with its variables and without arguments.
func (t *ChainChecker) CheckAlgorithm(call *chain.Algorithm, nodes, rels *typed.Set) *typed.Algorithm {
	name := call.Name
	if name == typed.BreadthFirst { // cuGraph's gives predecessors too
		name = "sssp"
	}
	return t.newAlgorithm(call.Span, typed.ProcedureNamed(name), subgraph{nodes: nodes, rels: rels})
}

// CheckStart checks the key of the node that a search starts from.
func (t *ChainChecker) CheckStart(start *chain.Value) {
	if t.literal(start).Type.Kind == abi.List {
		t.report(diag.Unsupported(start.Span, "a search from several starts at once").
			WithHelp("bind the chain with `GRAPH g = ..`, and go on with `USE g` and a `CALL` for each start"))
	}
}

// CheckOptions sets the options of an algorithm that are not nodes.
func (t *ChainChecker) CheckOptions(call *chain.Algorithm, a *typed.Algorithm, rels Elements) {
	for _, option := range a.Options {
		if v := call.Options[typed.Parameters[option].Name]; v != nil && option != typed.Sources {
			a.Args[option] = t.argument(option, t.literal(v))
		}
	}
	if call.Weight != nil {
		a.Weight = t.number(t.Cell(rels, a.EachRel, *call.Weight))
	}
	a.Variant = typed.Variant{
		Undirected: call.Undirected, Multigraph: call.Multigraph, Simple: call.Simple, MustConverge: call.MustConverge, PerNode: call.PerNode,
	}
	switch {
	case call.Unscaled:
		a.Scale = typed.Unscaled
	case call.ByGreatest:
		a.Scale = typed.ByGreatest
	case call.ByPairs:
		a.Scale = typed.ByPairs
	}
}

// AlgorithmValue is what the call's column for an output holds.
func (t *ChainChecker) AlgorithmValue(call *chain.Algorithm, output *typed.Var) *typed.Expr {
	value := typed.Use(call.Span, output)
	switch {
	case output.Type.Kind == abi.Node:
		return t.nodeKey(value)
	case call.Name == typed.BreadthFirst:
		return t.call(call.Span, "toInteger", value)
	}
	return value
}

package chains

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func (t *builder) filterTable(g view, call *chain.FilterTable) view {
	target := &g.rels
	if !call.Edges {
		target, g.closed = &g.nodes, false
	}
	s := *target
	filtered := s.tested(func(x *typed.Var) []*typed.Expr { return t.conditions(s, call.Filter, x, nil) })
	*target = t.checked(call.Span, filtered, t.TablesFor(s.Elements, call.Filter, s.Tables))
	return g
}

func (t *builder) pruneSelfEdges(g view, at source.Span) view {
	g.rels = g.rels.tested(func(x *typed.Var) []*typed.Expr {
		ends := t.Ends(at, x)
		return []*typed.Expr{t.Compare(typed.OpNotEqual, at, ends[0], ends[1])}
	})
	return g
}

func keyTest(keys *chain.Value, p chain.Predicate) chain.Filter {
	return chain.Filter{{Span: keys.Span, Column: chain.Name{Span: keys.Span, Text: chain.KeyColumn}, Predicate: p}}
}

// nodesPassing gives the nodes of a side that pass a filter, some perhaps twice.
func (t *builder) nodesPassing(at source.Span, s side, filter chain.Filter) *flow {
	f := t.newFlow(at)
	rest := t.lookUpNodes(f, s, filter, s.Tables)
	f.Where(t.conditions(s, rest, f.element, nil)...)
	return f
}

func (t *builder) keepNodes(g view, call *chain.KeepNodes) view {
	at := call.Span
	among := g.nodes
	if call.Drop && !g.closed { // a relationship goes with its listed end, though a filter has taken that node already
		among = side{Elements: typecheck.Elements{Kind: abi.Node, Tables: t.AllNodes()}, stored: true}
	}
	f := t.nodesPassing(at, among, keyTest(call.Keys, chain.In{Options: call.Keys}))
	listed := f.Distinct("listed", f.element)
	if !call.Drop {
		g.nodes = g.nodes.narrowed(listed)
		f = t.each(at, g.nodes)
		f.follow(g)
		return view{nodes: g.nodes, rels: g.rels.narrowed(f.Distinct("rels", f.rel)), closed: true}
	}
	unlisted := func(node *typed.Expr) *typed.Expr { return typed.Logic(typed.OpNot, at, typed.InSet(at, listed, node)) }
	g.nodes = g.nodes.tested(func(x *typed.Var) []*typed.Expr { return []*typed.Expr{unlisted(typed.Use(at, x))} })
	g.rels = g.rels.tested(func(x *typed.Var) []*typed.Expr {
		ends := t.Ends(at, x)
		return []*typed.Expr{unlisted(ends[0]), unlisted(ends[1])}
	})
	return g
}

// follow moves forward from the element to its neighbours in a view.
func (f *flow) follow(g view) {
	f.move(chain.Forward, g.rels.Tables, g.nodes.Tables)
	f.Where(g.rels.holds(f.At, f.rel)...)
	f.Where(g.nodes.holds(f.At, f.element)...)
}

func (t *builder) degrees(g view, call *chain.Degrees) view {
	at := call.Span
	in, out := t.degree(at, g.rels, chain.Reverse), t.degree(at, g.rels, chain.Forward)
	add := func(name *chain.Name, value func(x *typed.Var) *typed.Expr) {
		if name != nil {
			g.nodes = g.nodes.with(typecheck.AddedColumn{Name: name.Text, Value: value})
		}
	}
	add(call.In, in)
	add(call.Out, out)
	add(call.Total, func(x *typed.Var) *typed.Expr { return t.Operate(at, "+", in(x), out(x)) })
	return g
}

// degree counts the relationships that lead from a node in a direction. Those of whole tables need no pass over them.
func (t *builder) degree(at source.Span, rels side, direction chain.Direction) func(x *typed.Var) *typed.Expr {
	if rels.Set == nil && len(rels.tests) == 0 {
		return func(x *typed.Var) *typed.Expr {
			f, count := t.newFlow(at), typed.Operation(typed.OpCountRows, at, abi.Of(abi.Int64))
			f.element = x
			f.move(direction, rels.Tables, t.AllNodes())
			count.Clauses = f.Clauses
			return count
		}
	}
	f, end := t.each(at, rels), 0
	if direction == chain.Reverse {
		end = 1
	}
	counts := f.summary("degrees", t.Ends(at, f.element)[end], nil, typed.Count)
	return func(x *typed.Var) *typed.Expr { return t.lookUp(at, counts, x, int64(0)) }
}

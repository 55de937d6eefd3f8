package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func (t *chainer) filterTable(g view, call *chain.FilterTable) view {
	target := &g.rels
	if !call.Edges {
		target, g.closed = &g.nodes, false
	}
	s := *target
	filtered := s.tested(func(x *typed.Var) []*typed.Expr { return t.conditions(s, call.Filter, x, nil) })
	*target = t.checked(call.Span, filtered, t.tablesFor(s, call.Filter, s.tables))
	return g
}

func (t *chainer) pruneSelfEdges(g view, at source.Span) view {
	g.rels = g.rels.tested(func(x *typed.Var) []*typed.Expr {
		ends := t.ends(at, x)
		return []*typed.Expr{t.compare(typed.OpNotEqual, at, ends[0], ends[1])}
	})
	return g
}

func keyTest(keys *chain.Value, p chain.Predicate) chain.Filter {
	return chain.Filter{{Span: keys.Span, Column: chain.Name{Span: keys.Span, Text: chain.KeyColumn}, Predicate: p}}
}

// nodesPassing gives the nodes of a side that pass a filter, some perhaps twice.
func (t *chainer) nodesPassing(at source.Span, s side, filter chain.Filter) *flow {
	f := t.newFlow(at)
	rest := t.lookUpNodes(f, s, filter, s.tables)
	f.where(t.conditions(s, rest, f.element, nil)...)
	return f
}

func (t *chainer) keepNodes(g view, call *chain.KeepNodes) view {
	at := call.Span
	f := t.nodesPassing(at, g.nodes, keyTest(call.Keys, chain.In{Options: call.Keys}))
	listed := f.distinct("listed", f.element)
	if !call.Drop {
		g.nodes = g.nodes.narrowed(listed)
		f = t.each(at, g.nodes)
		f.follow(g)
		return view{nodes: g.nodes, rels: g.rels.narrowed(f.distinct("rels", f.rel)), closed: true}
	}
	unlisted := func(node *typed.Expr) *typed.Expr { return logic(typed.OpNot, at, inSet(at, listed, node)) }
	g.nodes = g.nodes.tested(func(x *typed.Var) []*typed.Expr { return []*typed.Expr{unlisted(use(at, x))} })
	g.rels = g.rels.tested(func(x *typed.Var) []*typed.Expr {
		ends := t.ends(at, x)
		return []*typed.Expr{unlisted(ends[0]), unlisted(ends[1])}
	})
	return g
}

// follow moves forward from the element to its neighbours in a view.
func (f *flow) follow(g view) {
	f.move(chain.Forward, g.rels.tables, g.nodes.tables)
	f.where(g.rels.holds(f.at, f.rel)...)
	f.where(g.nodes.holds(f.at, f.element)...)
}

func (t *chainer) degrees(g view, call *chain.Degrees) view {
	at := call.Span
	in, out := t.degree(at, g.rels, chain.Reverse), t.degree(at, g.rels, chain.Forward)
	add := func(name *chain.Name, value func(x *typed.Var) *typed.Expr) {
		if name != nil {
			g.nodes = g.nodes.with(addedColumn{name: name.Text, value: value})
		}
	}
	add(call.In, in)
	add(call.Out, out)
	add(call.Total, func(x *typed.Var) *typed.Expr { return t.operate(at, "+", in(x), out(x)) })
	return g
}

// degree counts the relationships that lead from a node in a direction. Those of whole tables need no pass over them.
func (t *chainer) degree(at source.Span, rels side, direction chain.Direction) func(x *typed.Var) *typed.Expr {
	if rels.set == nil && len(rels.tests) == 0 {
		return func(x *typed.Var) *typed.Expr {
			f, count := t.newFlow(at), operation(typed.OpCountRows, at, abi.Of(abi.Int64))
			f.element = x
			f.move(direction, rels.tables, typed.Widest(t.schema, abi.Node).Tables)
			count.Clauses = f.clauses
			return count
		}
	}
	f, end := t.each(at, rels), 0
	if direction == chain.Reverse {
		end = 1
	}
	counts := f.summary("degrees", t.ends(at, f.element)[end], nil, typed.Count)
	return func(x *typed.Var) *typed.Expr { return t.lookUp(at, counts, x, int64(0)) }
}

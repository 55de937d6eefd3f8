package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// path is one checked pattern. It has one node more than relationships.
type path struct {
	names []*ast.Name
	span  source.Span
	nodes []*typed.NodePattern
	rels  []*typed.RelPattern
}

func (p path) expr() *typed.Expr {
	args := []*typed.Expr{typed.Use(p.nodes[0].Span, p.nodes[0].Var)}
	for i, rel := range p.rels {
		args = append(args, typed.Use(rel.Span, rel.Var), typed.Use(p.nodes[i+1].Span, p.nodes[i+1].Var))
	}
	return typed.Operation(typed.OpPath, p.span, abi.Of(abi.Path), args...)
}

func (p *path) addName(name *ast.Name) {
	if name != nil {
		p.names = append(p.names, name)
	}
}

func (m *matcher) namePath(p path, name *ast.Name) {
	if m.lookup(name) != nil {
		m.report(errAlreadyBound(m.span(name), name.String()))
		return
	}
	binding := typed.Binding{Var: m.declare(name, name, abi.Path), Expr: p.expr()}
	binding.Var.Type = binding.Expr.Type
	m.result.Paths = append(m.result.Paths, binding)

	var f fact
	for _, node := range p.nodes {
		f.nodes = append(f.nodes, node.Tables...)
	}
	for _, rel := range p.rels {
		f.rels = append(f.rels, rel.Tables...)
		if rel.Range != nil {
			for _, h := range hopsOf(m.schema, rel) {
				f.nodes = append(f.nodes, h.from, h.to)
			}
		}
	}
	slices.Sort(f.nodes)
	slices.Sort(f.rels)
	m.facts[binding.Var] = fact{nodes: slices.Compact(f.nodes), rels: slices.Compact(f.rels)}
}

// pathItems checks nodes(p) or relationships(p). The type of a path has no tables, but where p comes straight from
// a pattern they are known, and the items' properties then have the types of those tables alone.
func pathItems(name string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		e := c.call(at, name, args...)
		f := c.facts[c.origin(args[0]).Var]
		if e.Type.Kind != abi.List || f.nodes == nil {
			return e
		}
		item := abi.Type{Kind: e.Type.Elem.Kind, Tables: f.nodes}
		if item.Kind == abi.Rel {
			item.Tables = f.rels
		}
		e.Type.Elem, e.Overloads[0].Result = &item, abi.ListOf(item)
		return e
	}
}

package logical

import (
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Parts is what an operator is made of. No list holds nil.
type Parts struct {
	// Exprs are evaluated in the row that arrives. Inner ones also see what the operator defines, and its Locals.
	Exprs, Inner []*typed.Expr
	// Uses are the variables that it reads outside any expression.
	Uses, Defines, Locals []*typed.Var
	Bodies                []Branch
}

// PartsOf takes an operator apart.
func PartsOf(op Op) Parts {
	var v visitor
	op.visit(&v)
	return v.Parts
}

// Mapping holds the replacements for the parts of an operator. A nil function replaces nothing.
type Mapping struct {
	Expr, Inner func(*typed.Expr) *typed.Expr
	Body        func(Branch) Branch
}

// Map returns a copy of an operator with its parts replaced.
func Map(op Op, m Mapping) Op { return op.visit(&visitor{mapping: m}) }

// MapExprs is Map for all of an operator's own expressions.
func MapExprs(op Op, replace func(*typed.Expr) *typed.Expr) Op {
	return Map(op, Mapping{Expr: replace, Inner: replace})
}

type visitor struct {
	Parts
	mapping Mapping
}

func present[T any](list []*T, items ...*T) []*T {
	for _, item := range items {
		if item != nil {
			list = append(list, item)
		}
	}
	return list
}

func (v *visitor) use(vars ...*typed.Var)    { v.Uses = present(v.Uses, vars...) }
func (v *visitor) define(vars ...*typed.Var) { v.Defines = present(v.Defines, vars...) }
func (v *visitor) local(vars ...*typed.Var)  { v.Locals = present(v.Locals, vars...) }

func (v *visitor) end(to *typed.Var, into bool) {
	if into {
		v.use(to)
	} else {
		v.define(to)
	}
}

func (v *visitor) expr(e *typed.Expr) *typed.Expr {
	if v.Exprs = present(v.Exprs, e); e == nil || v.mapping.Expr == nil {
		return e
	}
	return v.mapping.Expr(e)
}

func (v *visitor) inner(e *typed.Expr) *typed.Expr {
	if v.Inner = present(v.Inner, e); e == nil || v.mapping.Inner == nil {
		return e
	}
	return v.mapping.Inner(e)
}

func (v *visitor) body(b Branch) Branch {
	if v.Bodies = append(v.Bodies, b); v.mapping.Body == nil {
		return b
	}
	return v.mapping.Body(b)
}

func (v *visitor) binding(b typed.Binding) typed.Binding {
	v.define(b.Var)
	return typed.Binding{Var: b.Var, Expr: v.expr(b.Expr)}
}

// Each returns what a function makes of each item.
func Each[T, U any](items []T, of func(T) U) []U {
	results := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		results = append(results, of(item))
	}
	return results
}

func (o Let) visit(v *visitor) Op {
	o.Binding = v.binding(o.Binding)
	return &o
}

func (o Filter) visit(v *visitor) Op {
	o.Cond = v.expr(o.Cond)
	return &o
}

func (o Unwind) visit(v *visitor) Op {
	v.define(o.Item, o.Index)
	o.List = v.expr(o.List)
	return &o
}

func (o Read) visit(v *visitor) Op {
	v.define(o.Vars...)
	return &o
}

func (o Hash) visit(v *visitor) Op {
	v.use(o.List)
	return &o
}

func (o Group) visit(v *visitor) Op {
	v.use(o.Weights...)
	o.Keys = Each(o.Keys, v.binding)
	o.Aggregates = Each(o.Aggregates, func(a Aggregate) Aggregate {
		v.define(a.Var)
		a.Arg, a.Percentile, a.Rank = v.expr(a.Arg), v.expr(a.Percentile), v.expr(a.Rank)
		return a
	})
	return &o
}

func (o Sort) visit(v *visitor) Op {
	v.define(o.Rank)
	o.Keys = Each(o.Keys, func(key typed.SortKey) typed.SortKey {
		key.Expr = v.expr(key.Expr)
		return key
	})
	return &o
}

func (o Slice) visit(v *visitor) Op {
	v.use(o.Rank)
	o.Skip, o.Limit = v.inner(o.Skip), v.inner(o.Limit)
	return &o
}

func (o Apply) visit(v *visitor) Op {
	v.use(o.Guard)
	v.define(o.Vars...)
	o.Body = v.body(o.Body)
	return &o
}

func (o Fold) visit(v *visitor) Op {
	v.local(o.Item, o.Total)
	v.define(o.Var)
	o.List, o.Start, o.Body = v.expr(o.List), v.expr(o.Start), v.body(o.Body)
	return &o
}

func (o Settle) visit(v *visitor) Op {
	v.use(o.Ticket)
	o.Count = v.expr(o.Count)
	return &o
}

func (o Join) visit(v *visitor) Op {
	o.Keys, o.Build = Each(o.Keys, v.expr), v.body(o.Build)
	v.define(o.Build.Columns...)
	return &o
}

func (o Union) visit(v *visitor) Op {
	v.define(o.Vars...)
	o.Branches = Each(o.Branches, v.body)
	return &o
}

func (o Transform) visit(v *visitor) Op {
	v.define(o.Var)
	o.Args = Each(o.Args, v.expr)
	return &o
}

func (o Algorithm) visit(v *visitor) Op {
	v.local(o.EachNode, o.EachRel)
	v.define(o.Vars...)
	for _, e := range o.Arguments() {
		*e = v.expr(*e)
	}
	for _, e := range o.ElementExprs() {
		*e = v.inner(*e)
	}
	return &o
}

func (o Match) visit(v *visitor) Op {
	o.Nodes = Each(o.Nodes, func(n PatternNode) PatternNode {
		v.end(n.Var, n.Bound)
		n.Keys = Each(n.Keys, func(key Key) Key {
			key.Value = v.inner(key.Value)
			return key
		})
		return n
	})
	o.Edges = Each(o.Edges, func(e PatternEdge) PatternEdge {
		if v.define(e.Rel); e.Range != nil {
			e.Range = e.Range.steps(v)
		}
		e.Conds = Each(e.Conds, v.inner)
		return e
	})
	o.Paths = Each(o.Paths, func(path typed.Binding) typed.Binding {
		v.define(path.Var)
		return typed.Binding{Var: path.Var, Expr: v.inner(path.Expr)}
	})
	o.Conds = Each(o.Conds, v.inner)
	return &o
}

func (o Scan) visit(v *visitor) Op {
	v.define(o.Node)
	return &o
}

func (o Lookup) visit(v *visitor) Op {
	v.define(o.Node)
	o.Key = v.expr(o.Key)
	return &o
}

func (o Restrict) visit(v *visitor) Op {
	v.use(o.Node)
	return &o
}

func (o Expand) visit(v *visitor) Op {
	v.use(o.From)
	v.use(o.Except...)
	switch {
	case o.Count == nil:
		v.define(o.Rel)
		v.end(o.To, o.Into)
	case o.Into:
		v.use(o.To)
	}
	v.define(o.Count)
	return &o
}

func (r Repeat) visit(v *visitor) Op {
	v.use(r.From)
	v.end(r.To, r.Into)
	return r.steps(v)
}

// steps visits all of a Repeat but its ends.
func (r Repeat) steps(v *visitor) *Repeat {
	v.define(r.Rels, r.Hops, r.Ticket)
	v.local(ElementsOf(r.Part)...)
	r.PartWhere, r.Longest, r.Count = Each(r.PartWhere, v.inner), v.expr(r.Longest), v.expr(r.Count)
	v.local(r.Rel, r.Node, r.Earlier, r.Later)
	r.Where, r.Consecutive = Each(r.Where, v.inner), Each(r.Consecutive, v.inner)
	return &r
}

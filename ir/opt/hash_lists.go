package opt

import (
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// hashLists turns x IN list into a lookup where many rows test against one list. A set gives the same answer as long as
// one side is no list or map, since only those can be unknown to be equal without being null.
func (o *optimizer) hashLists(b logical.Branch, c logical.Context) logical.Branch {
	h := &listHasher{optimizer: o, context: c, outer: b.Free(), hashes: map[*logical.Node][]logical.Op{}}
	nodes := b.Nodes()
	ops := logical.Each(nodes, func(n *logical.Node) logical.Op {
		return logical.Map(h.inBodies(n.Op, n.Input), logical.Mapping{Expr: h.testsIn(n.Input, 1), Inner: h.testsIn(n.Input, manyTests)})
	})
	b.Values = logical.Each(b.Values, h.testsIn(b.Node, 1))
	if len(nodes) == 0 {
		return b
	}
	all := h.hashes[nodes[0].Input]
	for i, op := range ops {
		all = append(append(all, op), h.hashes[nodes[i]]...)
	}
	return b.With(all)
}

// manyTests is the estimated number of tests against one list that repays hashing it.
const manyTests = 100

type listHasher struct {
	*optimizer
	context logical.Context
	outer   logical.Vars
	// hashes holds the operators to put after a node.
	hashes map[*logical.Node][]logical.Op
}

// testsIn returns the rewrite for an expression that is evaluated so many times for each of some rows.
func (h *listHasher) testsIn(rows *logical.Node, times float64) func(*typed.Expr) *typed.Expr {
	return func(e *typed.Expr) *typed.Expr {
		return logical.Rewrite(e, func(e *typed.Expr) *typed.Expr {
			switch {
			case e.Op == typed.OpIn && e.Args[1].Type.Kind == abi.List && (isScalar(e.Args[0].Type) || isScalar(*e.Args[1].Type.Elem)):
				return h.hash(logical.WithArgs(e, h.testsIn(rows, times)(e.Args[0]), e.Args[1]), rows, times)
			case e.Plan != nil:
				return logical.NewSubquery(e, h.inBranch(logical.SubqueryOf(e).Branch, rows))
			case len(e.Locals) > 0 && e.Op != typed.OpLet && times < manyTests:
				return logical.WithArgs(e, append([]*typed.Expr{h.testsIn(rows, times)(e.Args[0])}, logical.Each(e.Args[1:], h.testsIn(rows, manyTests))...)...)
			}
			return nil
		})
	}
}

// inBranch takes a branch that runs for each of some rows, and may test against their lists.
func (h *listHasher) inBranch(b logical.Branch, rows *logical.Node) logical.Branch {
	b = b.MapExprs(h.testsIn(rows, max(b.Work, 1)))
	return b.With(logical.Each(b.Ops(), func(op logical.Op) logical.Op { return h.inBodies(op, rows) }))
}

func (h *listHasher) inBodies(op logical.Op, rows *logical.Node) logical.Op {
	if !is[*logical.Apply](op) {
		return op
	}
	return logical.Map(op, logical.Mapping{Body: func(body logical.Branch) logical.Branch { return h.inBranch(body, rows) }})
}

func isScalar(t abi.Type) bool { return t.Kind.Wide() <= abi.String }

func (h *listHasher) hash(in *typed.Expr, rows *logical.Node, times float64) *typed.Expr {
	list, hashed := in.Args[1], *in
	item := typed.Wide(typed.Unite(in.Args[0].Type, *list.Type.Elem)).OrNull()
	hashed.Op = typed.OpInHashed
	switch {
	case list.Op == typed.OpList && len(list.Args) <= logical.MaxUnrolledIn, logical.IsCall(list, "range_int"):
		return in
	case logical.IsConstant(list) && h.context.After(rows).Rows*times >= manyTests:
		hashed.Set = h.NewSet("items", list, item)
		at, v := typed.At{Span: list.Span}, h.NewVar("item", *list.Type.Elem)
		if logical.MayFail(list) {
			list = logical.Try(list, logical.Null()) // the test evaluates the list too, and fails in its stead
		} else if list.Op == typed.OpList {
			hashed.Args = in.Args[:1]
		}
		items := h.Start().Then(&logical.Unwind{At: at, List: list, Item: v, Index: h.NewVar("index", logical.AnInt)})
		h.Sets = append(h.Sets, &logical.Set{Set: hashed.Set, Branches: []logical.Branch{{Node: items, Values: []*typed.Expr{logical.Ref(v)}}}})
		return &hashed
	case list.Op != typed.OpVar || h.context.InExpr || h.context == logical.LaterRound:
		return in
	}
	// The list is hashed as early as it can be, where the rows are fewest.
	home := rows
	for home.Op != nil && !home.Defines.Has(list.Var) && !is[*logical.Union](home.Op) && !is[*logical.Group](home.Op) {
		home = home.Input
	}
	if !h.context.After(home).Single {
		times = 1 // too rough a guess to hash many lists by
	}
	if !home.Columns.Has(list.Var) && !h.outer.Has(list.Var) || is[*logical.Repeat](home.Op) || rows.Rows*times < manyTests*home.Rows {
		return in
	}
	hashed.Set = h.NewSet("items", list, logical.AnInt, item)
	h.hashes[home] = append(h.hashes[home], &logical.Hash{At: typed.At{Span: list.Span}, List: list.Var, Set: hashed.Set})
	return &hashed
}

package opt

import (
	"cmp"
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// mostClique bounds the nodes of a pattern that orderCliques takes, since it compares each two.
const mostClique = 6

// rising is a condition that one node's property is less than the same property of another.
type rising struct {
	low, high *typed.Var
	property  *typed.Expr
}

func asRising(cond *typed.Expr) (r rising, ok bool) {
	if cond.Op != typed.OpLess && cond.Op != typed.OpGreater {
		return r, false
	}
	low, high := cond.Args[0], cond.Args[1]
	if cond.Op == typed.OpGreater {
		low, high = high, low
	}
	if low.Op != typed.OpProperty || high.Op != typed.OpProperty || low.Text != high.Text || low.Args[0].Op != typed.OpVar || high.Args[0].Op != typed.OpVar {
		return r, false
	}
	return rising{low.Args[0].Var, high.Args[0].Var, low}, low.Args[0].Var != high.Args[0].Var
}

// of reads the property of another node in the same table.
func (r rising) of(node *typed.Var) *typed.Expr {
	return logical.WithArgs(r.property, logical.Ref(node))
}

// clique is a Match in which each two nodes are joined by one undirected relationship, and in which conditions put
// all nodes in order of one property.
type clique struct {
	*logical.Match
	arms logical.Arms
	// nodes are in that order, by is one of those conditions, and others are the rest.
	nodes  []*typed.Var
	by     rising
	others []*typed.Expr
}

func asClique(m *logical.Match) (c clique, ok bool) {
	n := len(m.Nodes)
	if n < 3 || n > mostClique || len(m.Edges) != n*(n-1)/2 || len(m.Paths) > 0 || len(m.Nodes[0].Tables) != 1 {
		return c, false
	}
	table := m.Nodes[0].Tables
	c = clique{Match: m, arms: m.Edges[0].Arms.Between(table, table)}
	for _, node := range m.Nodes {
		if c.nodes = append(c.nodes, node.Var); node.Bound || len(node.Keys) > 0 || !slices.Equal(node.Tables, table) {
			return c, false
		}
	}
	joined := map[[2]int]bool{}
	for _, e := range m.Edges {
		if e.Range != nil || e.Left == e.Right || !slices.Equal(e.Arms.Between(table, table), c.arms) {
			return c, false
		}
		joined[[2]int{min(e.Left.ID, e.Right.ID), max(e.Left.ID, e.Right.ID)}] = true
	}
	return c, len(joined) == len(m.Edges) && c.arms.Symmetric() && c.findOrder()
}

// findOrder reports false also if a condition on one element alone may leave few, so that ordering the whole graph would not pay.
func (c *clique) findOrder() bool {
	own, nodes := logical.VarsOf(logical.PartsOf(c.Match).Defines...), logical.VarsOf(c.nodes...)
	below := map[[2]*typed.Var]bool{}
	for _, cond := range c.Conds {
		r, ok := asRising(cond)
		switch {
		case logical.IsVolatile(cond) || len(logical.Free(cond).Among(own)) < 2:
			return false
		case ok && nodes.HasAll(r.low, r.high) && (c.by.property == nil || c.by.property.Text == r.property.Text):
			c.by, below[[2]*typed.Var{r.low, r.high}] = r, true
		default:
			c.others = append(c.others, cond)
		}
	}
	lower := map[*typed.Var]int{}
	for _, via := range nodes {
		for _, x := range nodes {
			for _, y := range nodes {
				if pair := [2]*typed.Var{x, y}; below[[2]*typed.Var{x, via}] && below[[2]*typed.Var{via, y}] {
					below[pair] = true
				}
			}
		}
	}
	for pair := range below {
		lower[pair[1]]++
	}
	slices.SortFunc(c.nodes, func(x, y *typed.Var) int { return cmp.Compare(lower[x], lower[y]) })
	for i, node := range c.nodes {
		if lower[node] != i {
			return false
		}
	}
	return true
}

// orderCliques finds each set of mutual neighbours once, by rising degree, which keeps every list short. The conditions let
// a set match in one way at most, with its nodes in order of their property, so they are sorted to take their places. They
// differ, so their relationships do too. A primary key has no ties or nulls, and then needs no second test.
func (w *backward) orderCliques(op logical.Op) {
	var c clique
	m, ok := op.(*logical.Match)
	if ok = ok && w.input.Op == nil && !w.context.Nested && !w.stopsEarly(); ok {
		c, ok = asClique(m)
	}
	if !ok {
		w.keep(op)
		return
	}
	conds := c.Conds
	if w.isPrimaryKey(c.by.property) {
		conds = c.others
	}
	used := w.live.With(logical.Free(conds...)...)
	listed := w.need.exact() || slices.ContainsFunc(c.Edges, func(e logical.PatternEdge) bool { return used.Has(e.Rel) })

	corner := abi.Type{Kind: abi.Node, Tables: c.Nodes[0].Tables}
	found := []*typed.Var{w.NewVar("corner", corner)}
	ops := []logical.Op{&logical.Scan{At: c.At, Node: found[0], Tables: w.NodeTables(c.Nodes[0].Tables)}}
	for range c.nodes[1:] {
		next := &logical.Neighbours{At: c.At, To: w.NewVar("corner", corner), Upward: true}
		next.Sides = logical.Each(found, func(v *typed.Var) logical.Side { return logical.Side{From: v, Arms: c.arms} })
		if !listed && w.need.weights != nil {
			next.Count = w.NewVar("ways", logical.AnInt)
			w.weigh(next.Count)
		}
		ops, found = append(ops, next), append(found, next.To)
	}
	ops = append(ops, w.sortNodes(found, c)...)
	for _, e := range c.Edges {
		if listed {
			ops = append(ops, &logical.Expand{At: typed.At{Span: e.Span}, From: e.Left, Rel: e.Rel, To: e.Right, Arms: c.arms, Into: true})
		}
	}
	// A condition that may fail sees only whole matches that are in order.
	for _, failing := range []bool{false, true} {
		for _, cond := range conds {
			if logical.MayFail(cond) == failing {
				ops = append(ops, logical.NewFilter(cond))
			}
		}
	}
	w.keepAll(ops...)
}

// sortNodes gives the clique's variables the nodes that were found, by a network of comparisons.
func (w *backward) sortNodes(found []*typed.Var, c clique) (ops []logical.Op) {
	let := func(name string, e *typed.Expr) *typed.Var {
		v := w.NewVar(name, e.Type)
		ops = append(ops, logical.NewLet(v, e))
		return v
	}
	for end := len(found); end > 1; end-- {
		for i := 1; i < end; i++ {
			x, y := found[i-1], found[i]
			swap := logical.Ref(let("swap", logical.Condition(typed.OpLess, c.Span, c.by.of(y), c.by.of(x))))
			found[i-1] = let("lower", logical.If(swap, logical.Ref(y), logical.Ref(x)))
			found[i] = let("higher", logical.If(swap, logical.Ref(x), logical.Ref(y)))
		}
	}
	for i, node := range c.nodes {
		ops = append(ops, logical.NewLet(node, logical.Ref(found[i])))
	}
	return ops
}

// stopsEarly reports whether a limit may end the work before most rows are made.
func (w *backward) stopsEarly() bool {
	for _, op := range slices.Backward(w.later) {
		switch op := op.(type) {
		case *logical.Slice:
			return op.Limit != nil
		case *logical.Sort:
			return false
		case *logical.Group:
			if len(op.Aggregates) > 0 {
				return false
			}
		}
	}
	return false
}

// keepAll is keep for several operators, which are given first to last.
func (w *backward) keepAll(ops ...logical.Op) {
	for _, op := range slices.Backward(ops) {
		w.keep(op)
	}
}

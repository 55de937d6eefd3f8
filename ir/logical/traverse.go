package logical

import (
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Context describes the rows that a branch starts from.
type Context struct {
	// Nested is set if they are those of another plan, and InExpr if the branch is a subquery in an expression.
	Nested, InExpr bool
	// Fills is set if the branch's rows go into a set.
	Fills bool
	// Single is set if there is at most one. Rows estimates their number.
	Single bool
	Rows   float64
}

// Outermost is the context of a branch that starts from one empty row.
var Outermost = Context{Single: true, Rows: 1}

// guessSets is the number of sets of parameters that a batch is taken to have.
const guessSets = 1000

// Context returns the context of the main branch.
func (q *Query) Context() Context {
	if q.Params != nil {
		return Context{Nested: true, Rows: guessSets}
	}
	return Outermost
}

// The contexts of a set's branches, and of its Again.
var (
	FirstRound = Context{Fills: true, Single: true, Rows: 1}
	LaterRound = Context{Fills: true, Nested: true, Rows: guessSet * guessTableRows}
)

// After returns the context of a plan that starts from the rows of n.
func (c Context) After(n *Node) Context {
	return Context{Nested: true, Single: c.Single && n.Single(), Rows: c.Rows * n.Rows}
}

// IsBulk reports whether a plan is likely to handle as many rows as a scan does. Code that is longer and slower to start, but
// faster for each row, then pays.
func (c Context) IsBulk(n *Node) bool { return c.Rows*max(n.Work, 1) >= guessTableRows }

// Bodies returns the context of the bodies of n's operator.
func (c Context) Bodies(n *Node) Context {
	switch n.Op.(type) {
	case *Join:
		return Outermost
	case *Union:
		return c
	case *Fold:
		return Context{Nested: true, Rows: c.After(n.Input).Rows * guessListItems}
	}
	return c.After(n.Input)
}

// InExprAfter returns the context of a subquery that is evaluated in the rows of n.
func (c Context) InExprAfter(n *Node) Context {
	c = c.After(n)
	c.InExpr = true
	return c
}

// MapRoots returns the query with each of its outermost branches replaced. Replace may append to q.Sets, and then gets
// those too.
func (q *Query) MapRoots(replace func(Branch, Context) Branch) *Query {
	result := *q
	result.Main, result.Sets = replace(q.Main, q.Context()), nil
	for i := 0; i < len(q.Sets); i++ {
		set := *q.Sets[i]
		set.Branches = Each(set.Branches, func(b Branch) Branch { return replace(b, FirstRound) })
		if set.Again != nil {
			set.Again = new(replace(*set.Again, LaterRound))
		}
		result.Sets = append(result.Sets, &set)
	}
	return &result
}

// MapBranches returns the query with every branch replaced, each before those that are nested in its replacement.
func (q *Query) MapBranches(replace func(Branch, Context) Branch) *Query {
	var deeply func(Branch, Context) Branch
	deeply = func(b Branch, c Context) Branch { return MapNested(replace(b, c), c, deeply) }
	return q.MapRoots(deeply)
}

// MapNested returns a branch with those directly inside it replaced: the bodies of its operators, and its subqueries.
func MapNested(b Branch, c Context, replace func(Branch, Context) Branch) Branch {
	inExprs := func(rows *Node) func(*typed.Expr) *typed.Expr {
		return func(e *typed.Expr) *typed.Expr {
			return MapSubqueries(e, func(e *typed.Expr, sub *Subquery) *typed.Expr {
				return NewSubquery(e, replace(sub.Branch, c.InExprAfter(rows)), sub.Weights...)
			})
		}
	}
	b.Values = Each(b.Values, inExprs(b.Node))
	return b.With(Each(b.Nodes(), func(n *Node) Op {
		if parts := PartsOf(n.Op); len(parts.Bodies)+len(Subqueries(slices.Concat(parts.Exprs, parts.Inner)...)) == 0 {
			return n.Op
		}
		return Map(n.Op, Mapping{Expr: inExprs(n.Input), Inner: inExprs(n), Body: func(body Branch) Branch { return replace(body, c.Bodies(n)) }})
	}))
}

// MapSubqueries returns e with each of its outermost subqueries replaced.
func MapSubqueries(e *typed.Expr, replace func(*typed.Expr, *Subquery) *typed.Expr) *typed.Expr {
	return Rewrite(e, func(e *typed.Expr) *typed.Expr {
		if sub := SubqueryOf(e); sub != nil {
			return replace(e, sub)
		}
		return nil
	})
}

// MapExprs returns the branch with the expressions of its own operators, and its values, replaced.
func (b Branch) MapExprs(replace func(*typed.Expr) *typed.Expr) Branch {
	b.Values = Each(b.Values, replace)
	return b.With(Each(b.Ops(), func(op Op) Op { return MapExprs(op, replace) }))
}

// Exprs lists the expressions of the branch's own operators, and its values.
func (b Branch) Exprs() []*typed.Expr {
	var exprs []*typed.Expr
	for _, op := range b.Ops() {
		parts := PartsOf(op)
		exprs = append(append(exprs, parts.Exprs...), parts.Inner...)
	}
	return append(exprs, b.Values...)
}

// Walk calls visit with the branch and with every one that is nested in it.
func (b Branch) Walk(visit func(Branch)) {
	visit(b)
	for _, op := range b.Ops() {
		for _, body := range PartsOf(op).Bodies {
			body.Walk(visit)
		}
	}
	for _, e := range Subqueries(b.Exprs()...) {
		SubqueryOf(e).Walk(visit)
	}
}

// All lists the set's branches, with Again.
func (s *Set) All() []Branch {
	if s.Again == nil {
		return s.Branches
	}
	return append(slices.Clip(s.Branches), *s.Again)
}

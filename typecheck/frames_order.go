package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A frameOrder adds the sorts that give rows the order of the frames: by the row of the first element that was matched,
// then by that of the next, and so on. A sort is put off until something depends on the order, so a count has none.
type frameOrder struct {
	*checker
	clauses []typed.Clause
	// pending has the integers that the rows are yet to be sorted by.
	pending []typed.Term
	// endless is set after a range without an upper bound, whose paths may be too many to sort for a LIMIT.
	endless bool
	// sorted is set while the rows have the order of a sort, which later clauses keep.
	sorted bool
}

func (c *checker) inFrameOrder(at source.Span, clauses []typed.Clause) []typed.Clause {
	o := c.orderClauses(clauses)
	o.settle(at)
	return o.clauses
}

func (c *checker) orderClauses(clauses []typed.Clause) *frameOrder {
	o := &frameOrder{checker: c}
	for _, clause := range clauses {
		o.before(clause)
		o.clauses = append(o.clauses, clause)
	}
	return o
}

func (o *frameOrder) before(clause typed.Clause) {
	at := clause.Source()
	switch c := clause.(type) {
	case *typed.Match:
		named := slices.ContainsFunc(c.Nodes, func(node *typed.NodePattern) bool { return node.Var.Name != "" })
		for _, node := range c.Nodes {
			if !node.Bound && (named || len(c.Nodes) != 2 || len(c.Rels) != 1 || c.Rels[0].Range != nil) { // ()-[r]->() goes by r
				o.follow(at, node.Var)
			}
			for _, rel := range c.Rels {
				if r := rel.Range; rel.Left == node.Var {
					o.follow(at, rel.Var)
					o.endless = o.endless || r != nil && r.Max == typed.Unbounded && r.Shortest == typed.EveryPath
				}
			}
		}
	case *typed.Apply:
		for _, output := range c.Outputs {
			o.follow(at, output.Var)
		}
	case *typed.Read:
		o.follow(at, c.Vars[0])
	case *typed.Algorithm:
		o.follow(at, c.Vars[0])
	case *typed.Unwind:
		o.settle(at)
	case *typed.Slice:
		if !o.endless {
			o.settle(at)
		}
	case *typed.Sort:
		c.Keys, c.Stable = append(c.Keys, o.takeKeys()...), c.Stable || o.sorted
		o.sorted = true
	case *typed.Group:
		o.group(c)
	case *typed.Union:
		o.union(c)
	}
}

// follow has the rows go by a variable next, if that is an element.
func (o *frameOrder) follow(at source.Span, v *typed.Var) {
	if kind := v.Type.Kind; !o.sorted && (kind == abi.Node || kind == abi.Rel) {
		o.pending = append(o.pending, func() *typed.Expr { return o.rowOf(at, v) })
	}
}

func (o *frameOrder) takeKeys() (keys []typed.SortKey) {
	for _, key := range o.pending {
		keys = append(keys, typed.SortKey{Expr: key()})
	}
	o.pending = nil
	return keys
}

func (o *frameOrder) settle(at source.Span) {
	if len(o.pending) > 0 {
		o.clauses, o.sorted = append(o.clauses, &typed.Sort{At: typed.At{Span: at}, Keys: o.takeKeys()}), true
	}
}

// group has groups come in the order of the first element that their keys are made from. Asking for more would keep the
// optimizer from counting paths without listing them. Only a list needs the rows themselves sorted.
func (o *frameOrder) group(g *typed.Group) {
	if slices.ContainsFunc(g.Aggregates, func(a *typed.Aggregate) bool { return a.Func == typed.Collect && (!a.Distinct || !o.endless) }) {
		o.settle(g.Span)
	}
	if len(g.Keys) == 0 {
		o.pending, o.sorted = nil, false
	}
	if o.endless = false; len(o.pending) == 0 {
		return
	}
	var used []*typed.Var
	for _, key := range g.Keys {
		used = append(used, o.origin(key.Expr).FreeVars()...)
	}
	by := slices.IndexFunc(o.pending, func(key typed.Term) bool { return slices.Contains(used, key().FreeVars()[0]) })
	first := &typed.Aggregate{Span: g.Span, Func: typed.Min, Arg: o.pending[max(by, 0)]()}
	first.Var = o.newVar(g.Span, "first", aggregateType(first, true))
	g.Aggregates, o.pending = append(g.Aggregates, first), []typed.Term{func() *typed.Expr { return typed.Use(g.Span, first.Var) }}
}

// union has the branches come in turn, unless one has an order of its own, which a sort after them would lose.
func (o *frameOrder) union(u *typed.Union) {
	const rowBits = 40 // more than a row number has
	var places []*typed.Expr
	for i := range u.Branches {
		own, place := o.orderClauses(u.Branches[i].Clauses), typed.Integer(u.Span, int64(i)<<rowBits)
		if len(own.pending) > 0 && !own.pending[0]().Type.Nullable {
			place = o.operate(u.Span, "+", place, own.pending[0]())
		}
		u.Branches[i].Clauses, places, o.sorted = own.clauses, append(places, place), o.sorted || own.sorted
	}
	if o.sorted {
		return
	}
	for i, place := range places {
		u.Branches[i].Values = append(u.Branches[i].Values, place)
	}
	v := o.newVar(u.Span, "place", abi.Of(abi.Int64))
	u.Vars, o.pending = append(u.Vars, v), []typed.Term{func() *typed.Expr { return typed.Use(u.Span, v) }}
}

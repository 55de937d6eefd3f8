package opt

import (
	"math/bits"
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// rankRows makes the order of rows explicit. Whatever depends on it, such as collect, LIMIT or the result, gets the
// variable that the rows are ordered by, and a Sort where they no longer lie in that order. Later passes then see an order
// as they see any other use of a variable.
func (o *optimizer) rankRows() *logical.Query {
	return o.MapRoots(func(b logical.Branch, c logical.Context) logical.Branch { return o.rank(b, c, !c.Fills) })
}

// ranker appends operators to rows whose order it keeps.
type ranker struct {
	*logical.Catalog
	rows *logical.Node
	// nested is set if the rows of many outer rows are mixed, so that only a Sort can arrange them.
	nested bool
	// bits has the width of the latest UNWINDs' positions, for as long as those tell all rows apart.
	bits map[*typed.Var]int
}

// rank has the rows lie in order at the end if that is wanted. A subquery in one lane keeps its order by itself.
func (o *optimizer) rank(b logical.Branch, c logical.Context, wanted bool) logical.Branch {
	r := &ranker{Catalog: o.Catalog, rows: o.Start(), nested: c.Nested, bits: map[*typed.Var]int{}}
	for _, n := range b.Nodes() {
		op := logical.Map(n.Op, logical.Mapping{Body: func(body logical.Branch) logical.Branch {
			return o.rank(body, c.Bodies(n), is[*logical.Union](n.Op))
		}})
		switch op := op.(type) {
		case *logical.Group:
			r.group(op)
		case *logical.Apply:
			if op.Ordered && len(op.Body.Order.By) > 0 {
				o.index(op)
			}
		case *logical.Sort:
			if op.Stable && !r.isLoose() {
				op.Keys = append(op.Keys, r.orderKeys()...)
			}
		case *logical.Slice:
			if !op.Witness {
				op.Rank = r.arrange()
			}
		}
		r.measure(op)
		r.rows = r.rows.Then(op)
	}
	if wanted {
		b.Rank = r.arrange()
	}
	b.Node = r.rows
	return b
}

// index has an Apply give each row its place among those that the body makes of one.
func (o *optimizer) index(op *logical.Apply) {
	body := &ranker{Catalog: o.Catalog, rows: op.Body.Node, nested: true}
	if len(body.rows.Order.By) > 1 {
		body.restore(op.At)
	}
	op.Index, op.Body.Node = o.NewVar("index", logical.AnInt), body.rows
	op.Index.Type.Nullable = op.Kind == logical.Optional
	op.Vars, op.Body.Values = append(slices.Clip(op.Vars), op.Index), append(slices.Clip(op.Body.Values), logical.Ref(body.rows.Order.By[0]))
}

func (r *ranker) isLoose() bool { return r.rows.Order.Loose && !r.nested }

func (r *ranker) orderKeys() []typed.SortKey {
	return logical.Each(r.rows.Order.By, func(v *typed.Var) typed.SortKey { return typed.SortKey{Expr: logical.Ref(v)} })
}

func (r *ranker) restore(at typed.At) {
	r.rows = r.rows.Then(&logical.Sort{At: at, Keys: r.orderKeys(), Rank: r.NewVar("rank", logical.AnInt)})
}

// arrange makes the rows lie in their order, if they have one, and returns its variable.
func (r *ranker) arrange() *typed.Var {
	order := r.rows.Order
	if len(order.By) == 0 || r.isLoose() {
		return nil
	}
	if !order.Arranged || r.nested && !order.Dense {
		r.restore(typed.At{})
	}
	return r.rows.Order.By[0]
}

func (r *ranker) group(g *logical.Group) {
	loose := r.isLoose()
	collects := false
	for _, a := range g.Aggregates {
		collects = collects || a.Func == typed.Collect
	}
	keepsOrder := len(g.Keys) > 0 && !loose
	if len(r.rows.Order.By) == 0 || !collects && !keepsOrder {
		return
	}
	rank := r.packed()
	if rank == nil || collects && len(r.rows.Order.By) > 1 {
		r.restore(g.At)
		rank = logical.Ref(r.rows.Order.By[0])
	}
	for i, a := range g.Aggregates {
		if a.Func == typed.Collect {
			g.Aggregates[i].Rank = rank
		}
	}
	if keepsOrder {
		first := typed.Aggregate{Span: g.Span, Var: r.NewVar("rank", logical.AnInt), Func: typed.Min, Arg: rank}
		g.Aggregates = append(g.Aggregates, logical.Aggregate{Aggregate: first, First: true})
	}
}

// measure keeps bits true of the rows that leave an operator.
func (r *ranker) measure(op logical.Op) {
	switch op := op.(type) {
	case *logical.Let, *logical.Filter:
	case *logical.Unwind:
		by := r.rows.Order.By
		op.Local = len(by) > 0 && r.bits[by[0]] > 0
		if op.Local || len(by) == 0 && r.rows.Single() && !r.nested {
			r.bits[op.Index] = max(indexBits(op.List), 1)
		}
	default:
		clear(r.bits)
	}
}

// listBits is enough for a position in any list.
const listBits = 31

// indexBits is enough for a position in this list.
func indexBits(list *typed.Expr) int {
	isInt := func(e *typed.Expr) bool { return e.Op == typed.OpInt }
	switch {
	case list.Op == typed.OpList:
		return bits.Len(uint(len(list.Args)))
	case logical.IsCall(list, "range_int") && isInt(list.Args[0]) && isInt(list.Args[1]):
		from, to := list.Args[0].Int, list.Args[1].Int
		return min(bits.Len64(uint64(max(from, to)-min(from, to))), listBits)
	}
	return listBits
}

// packed returns the rows' order as one integer, which spares a sort of them all. It is nil if that does not fit.
func (r *ranker) packed() *typed.Expr {
	by := r.rows.Order.By
	rank, total := logical.Ref(by[0]), r.bits[by[0]]
	for _, v := range by[1:] {
		if total += r.bits[v]; r.bits[by[0]] == 0 || total > 62 {
			return nil
		}
		rank = logical.PackRanks(rank, logical.Ref(v), r.bits[v])
	}
	return rank
}

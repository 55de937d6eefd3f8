package logical

import (
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Props is what is known of the rows that a plan makes of one starting row. Rewrites ask it, and derive nothing
// themselves. The examples are for the plan of
//
//	MATCH (a {id: $id})-[r]->(b) WHERE b.age > min
//
// as the body of a subquery, where min is a variable outside.
type Props struct {
	// Columns are the variables that the plan has defined and that can still be read: a, r and b.
	Columns Vars
	// Outer are those that it reads from the starting row: min.
	Outer Vars
	// Defines and Needs are what the last operator alone defines, and what it reads without defining it.
	Defines, Needs Vars
	// Keys are the columns in which no two rows are alike: r.
	Keys Vars
	// KeyPair, unless empty, is two columns in which together no two rows are alike.
	KeyPair Vars
	// Most bounds the number of rows: Linear.
	Most  Bound
	Order Order
	// Fails is set if evaluating the plan can fail, and Volatile if two evaluations may differ.
	Fails, Volatile bool
	// Rows estimates their number, and Work the number of rows that its operators make on the way. They choose only
	// among plans with the same answer.
	Rows, Work float64
}

// Bound is an upper bound on a number of rows.
type Bound uint8

// The bounds, from the lowest.
const (
	// One is at most one row.
	One Bound = iota
	// Linear is at most about one for each node or relationship of the graph, or for each item of a list.
	Linear
	// Many is any number.
	Many
)

// times bounds the rows when each is repeated within another bound.
func (b Bound) times(other Bound) Bound { return min(b+other, Many) }

// Order is the order that the query gives its rows. Rows run in parallel, so an order is data.
type Order struct {
	// By lists the INT64 variables that the rows are in ascending order of. It is empty if they have no order.
	By []*typed.Var
	// Incidental is set if the order comes from UNWIND alone, so that a pattern may lose it. It is also Loose if the
	// rows before that had no order: it then serves collect, but is not worth a sort otherwise.
	Incidental, Loose bool
	// Arranged is set while the rows also lie in that order, and Dense while By is their position from 0.
	Arranged, Dense bool
}

// disturbed is the order once rows have been dropped or repeated.
func (o Order) disturbed() Order {
	o.Arranged, o.Dense = false, false
	return o
}

// Single reports whether there is at most one row.
func (p *Props) Single() bool { return p.Most == One }

// Unique reports whether no two rows are alike in a variable.
func (p *Props) Unique(v *typed.Var) bool { return p.Single() || p.Keys.Has(v) }

func (c *Catalog) derive(op Op, input *Node) Props {
	in, parts := &input.Props, PartsOf(op)
	p := *in
	p.Defines = VarsOf(parts.Defines...)
	p.Needs = Free(parts.Inner...).Without(parts.Defines...).Without(parts.Locals...).With(Free(parts.Exprs...)...).With(parts.Uses...)
	for _, body := range parts.Bodies {
		p.Needs = p.Needs.With(body.Free().Without(parts.Locals...)...)
		p.Fails = p.Fails || body.Fails || slices.ContainsFunc(body.Values, MayFail)
		p.Volatile = p.Volatile || body.Volatile || slices.ContainsFunc(body.Values, IsVolatile)
	}
	for _, e := range slices.Concat(parts.Exprs, parts.Inner) {
		p.Fails, p.Volatile = p.Fails || MayFail(e), p.Volatile || IsVolatile(e)
	}
	p.Fails = p.Fails || failsItself(op)
	p.Outer, p.Columns = in.Outer.With(p.Needs.Outside(in.Columns)...), in.Columns.With(p.Defines...)
	p.shape(op, in)
	if p.Single() {
		p.Order = Order{}
	}
	p.Rows = c.rows(op, input)
	p.Work = in.Work + work(op, parts, in.Rows, p.Rows)
	return p
}

// failsItself reports whether an operator can fail where its expressions do not.
func failsItself(op Op) bool {
	isLiteral := func(e *typed.Expr) bool { return e == nil || e.Op == typed.OpInt && e.Int >= 0 }
	switch op := op.(type) {
	case *Group:
		return slices.ContainsFunc(op.Aggregates, func(a Aggregate) bool {
			return !slices.Contains([]typed.AggregateFunc{typed.Count, typed.Min, typed.Max, typed.Collect}, a.Func)
		})
	case *Slice:
		return !isLiteral(op.Skip) || !isLiteral(op.Limit)
	case *Algorithm, *Transform:
		return true
	}
	return false
}

// shape derives the keys, the bound and the order.
func (p *Props) shape(op Op, in *Props) {
	switch op := op.(type) {
	case *Let:
		if op.Expr.Op == typed.OpVar && in.Keys.Has(op.Expr.Var) {
			p.Keys = p.Keys.With(op.Var)
		}
	case *Transform:
		p.Volatile = true
	case *Filter:
		p.Order = in.Order.disturbed()
	case *Restrict, *Settle:
		p.join(in, One)
	case *Scan:
		p.join(in, Linear, op.Node)
	case *Read:
		if p.join(in, Linear); op.Set.Keys == 1 && in.Single() {
			p.Keys = VarsOf(op.Vars[0])
		}
	case *Probe:
		p.join(in, Linear, op.keys()...)
	case *Lookup:
		p.join(in, boundIf(len(op.Tables.Indexes) <= 1 && !op.Tentative), op.Node)
	case *Expand:
		p.expand(op, in)
	case *Neighbours:
		p.neighbours(op, in)
	case *CountPairs:
		p.join(in, One)
	case *ScanRels:
		p.join(in, Linear, op.Rel)
	case *Repeat:
		p.repeat(op, in)
	case *Algorithm:
		switch op.Rows {
		case typed.AtMostOne:
			p.join(in, One)
		case typed.AnyRows:
			p.join(in, Many)
		default:
			p.join(in, Linear, op.Node())
		}
	case *Match, *Union:
		p.join(in, Many)
	case *Join:
		p.join(in, op.Build.Most, op.Build.Keys...)
	case *Apply:
		p.apply(op, in)
	case *Unwind:
		p.unwind(op, in)
	case *Sort:
		p.Keys, p.Order = in.Keys.With(op.Rank), Order{By: []*typed.Var{op.Rank}, Arranged: true, Dense: true}
	case *Slice:
		p.Order.Dense = false
		if op.Limit != nil && op.Limit.Op == typed.OpInt && op.Limit.Int <= 1 {
			p.Most = One
		}
	case *Group:
		p.group(op)
	}
}

func boundIf(atMostOne bool) Bound {
	if atMostOne {
		return One
	}
	return Linear
}

// join is for an operator that drops or repeats each row, within a bound. Keys tell the repetitions of one row apart.
func (p *Props) join(in *Props, each Bound, keys ...*typed.Var) {
	p.Most, p.Order = in.Most.times(each), in.Order.disturbed()
	if in.Order.Incidental {
		p.Order = Order{}
	}
	if each != One {
		p.KeyPair = nil
	}
	switch {
	case in.Single():
		p.Keys = VarsOf(keys...)
	case each != One:
		p.Keys = nil
	}
}

func (p *Props) expand(op *Expand, in *Props) {
	p.join(in, boundIf(op.Count != nil || op.Arms.ToOne()))
	if op.Count != nil || !in.Unique(op.From) {
		return
	}
	p.Most = min(p.Most, Linear)
	if !op.Arms.Undirected() {
		p.Keys = p.Keys.With(op.Rel)
	}
	if !op.Into && op.Arms.Reversed().ToOne() {
		p.Keys = p.Keys.With(op.To)
	}
}

func (p *Props) repeat(op *Repeat, in *Props) {
	switch op.Paths {
	case CommonEnds:
		p.join(in, Linear)
		p.Most, p.Keys = Linear, VarsOf(op.To)
	case OneShortest:
		p.join(in, boundIf(op.Into), op.To)
	case Ends:
		p.join(in, Linear)
	default:
		p.join(in, Many)
	}
}

func (p *Props) apply(op *Apply, in *Props) {
	if op.Kind == Scalar {
		return
	}
	if p.join(in, op.Body.Most); op.Ordered {
		p.Order = in.Order.disturbed()
	}
	if op.Index != nil {
		if len(in.Order.By) == 0 {
			p.Order = Order{Incidental: !in.Single() || op.Body.Order.Incidental, Loose: !in.Single()}
		}
		p.Order.By = append(slices.Clip(p.Order.By), op.Index)
	}
}

func (p *Props) unwind(op *Unwind, in *Props) {
	p.Most, p.Keys, p.KeyPair, p.Order = in.Most.times(Linear), nil, nil, in.Order.disturbed()
	if len(in.Order.By) == 0 {
		p.Order = Order{Incidental: true, Loose: !in.Single(), Arranged: true}
	}
	p.Order.By = append(slices.Clip(p.Order.By), op.Index)
}

// group keeps an order only through an aggregate that is marked as the rank of its first row.
func (p *Props) group(op *Group) {
	order := p.Order.disturbed()
	p.Columns, p.Keys, p.KeyPair, p.Order = p.Defines, nil, nil, Order{}
	switch len(op.Keys) {
	case 0:
		p.Most = One
	case 1:
		p.Keys = VarsOf(op.Keys[0].Var)
		if IsElement(op.Keys[0].Var.Type) {
			p.Most = min(p.Most, Linear)
		}
	}
	for _, a := range op.Aggregates {
		if a.First {
			p.Order, p.Order.By = order, []*typed.Var{a.Var}
		}
	}
}

package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// pushFilters moves each condition to the earliest place that has its variables, which is often a Match. A row fails a
// condition there exactly if all rows that are made of it would. One that may fail passes only operators that drop no row.
func (o *optimizer) pushFilters(b logical.Branch, _ logical.Context) logical.Branch {
	p := &pusher{budget: o.work}
	for _, n := range b.Nodes() {
		switch op := n.Op.(type) {
		case *logical.Filter:
			p.push(op.Cond)
		case *logical.Match:
			m := copyOf(op)
			if !isVolatile(m) {
				m.Conds = slices.DeleteFunc(m.Conds, func(cond *typed.Expr) bool {
					earlier := !n.Defines.HasAny(logical.Free(cond)...) && !logical.MayFail(cond)
					if earlier {
						p.push(cond)
					}
					return earlier
				})
			}
			p.placed = append(p.placed, placed{m, n.Defines, isVolatile(m)})
		default:
			p.placed = append(p.placed, placed{op, n.Defines, isVolatile(op)})
		}
	}
	return b.With(logical.Each(p.placed, func(each placed) logical.Op { return each.op }))
}

// pusher holds the operators so far. Its Matches are its own to change.
type pusher struct {
	*budget
	placed []placed
}

type placed struct {
	op       logical.Op
	defines  logical.Vars
	volatile bool
}

func (p *pusher) push(cond *typed.Expr) {
	volatile, fails, free := logical.IsVolatile(cond), logical.MayFail(cond), logical.Free(cond)
	costly := len(logical.Subqueries(cond)) > 0
	// Passing another filter gains nothing by itself, so the condition stays behind those at its place.
	place, form := len(p.placed), cond
search:
	for at := len(p.placed) - 1; at >= 0 && !volatile && !p.placed[at].volatile; at-- {
		p.spend(1)
		needed := p.placed[at].defines.HasAny(free...)
		switch op := p.placed[at].op.(type) {
		case *logical.Match:
			if needed || fails {
				op.Conds = append(op.Conds, cond)
				return
			}
		case *logical.Filter:
			if fails || costly {
				break search
			}
			continue
		case *logical.Group:
			if cond = beforeGroup(cond, op); cond == nil {
				break search
			}
			free = logical.Free(cond)
		case *logical.Let, *logical.Sort:
			if needed {
				break search
			}
		case *logical.Apply:
			if needed || fails && op.Kind == logical.Inner {
				break search
			}
		case *logical.Unwind, *logical.Read, *logical.Join:
			if needed || fails {
				break search
			}
		default:
			break search
		}
		place, form = at, cond
	}
	p.placed = slices.Insert(p.placed, place, placed{op: logical.NewFilter(form), volatile: volatile})
}

// exactKinds are those in which values that group together are the same, unlike 0.0 and -0.0, or 1 and 1.0.
var exactKinds = []abi.Kind{abi.Bool, abi.Int64, abi.String, abi.Date, abi.Timestamp, abi.Node, abi.Rel}

// beforeGroup returns a condition on the keys of groups as one on their rows, or nil if it is none.
func beforeGroup(cond *typed.Expr, g *logical.Group) *typed.Expr {
	keys, free := map[*typed.Var]*typed.Expr{}, logical.Free(cond)
	for _, key := range g.Keys {
		if logical.IsCheap(key.Expr) && slices.Contains(exactKinds, key.Expr.Type.Kind.Wide()) {
			keys[key.Var] = key.Expr
		}
	}
	isOther := func(v *typed.Var) bool { return keys[v] == nil && slices.Contains(logical.PartsOf(g).Defines, v) }
	if len(g.Keys) == 0 || len(logical.Subqueries(cond)) > 0 || slices.ContainsFunc(free, isOther) {
		return nil
	}
	return logical.Rewrite(cond, func(e *typed.Expr) *typed.Expr { return keys[e.Var] })
}

// mergeMatches makes one Match of several in a row, so that their joins are ordered together. The edges remember their
// clauses. Conditions of the earlier one then see fewer rows, if anything.
func (o *optimizer) mergeMatches(b logical.Branch, _ logical.Context) logical.Branch {
	var ops []logical.Op
	for _, op := range b.Ops() {
		later, ok := op.(*logical.Match)
		// A Let that the pattern does not use can wait.
		at := len(ops) - 1
		for ok && at >= 0 && is[*logical.Let](ops[at]) && canSwap(o.Start().Then(ops[at]), o.Start().Then(later)) {
			at--
		}
		if ok && at >= 0 && is[*logical.Match](ops[at]) && o.canMerge(ops[at].(*logical.Match), later, at < len(ops)-1) {
			ops[at] = merge(ops[at].(*logical.Match), later)
			o.work.spend(len(ops[at].(*logical.Match).Conds))
		} else {
			ops = append(ops, op)
		}
	}
	return b.With(ops)
}

func canSwap(first, second *logical.Node) bool {
	return !first.Defines.HasAny(second.Needs...) && !first.Volatile && !second.Volatile
}

// canMerge keeps a range where it is if its steps are tested against the row, or by something that may fail. Passing
// Lets has them evaluated for more rows, which pays only if the later pattern may start from a key.
func (o *optimizer) canMerge(earlier, later *logical.Match, passesLets bool) bool {
	tiedToRow := func(e logical.PatternEdge) bool {
		if e.Range == nil {
			return false
		}
		tests := logical.PartsOf(e.Range)
		tests.Inner = append(tests.Inner, e.Conds...)
		return slices.ContainsFunc(tests.Inner, logical.MayFail) || logical.VarsOf(logical.PartsOf(earlier).Defines...).HasAny(logical.Free(tests.Inner...)...)
	}
	if isVolatile(earlier) || slices.ContainsFunc(slices.Concat(earlier.Edges, later.Edges), tiedToRow) {
		return false
	}
	return !passesLets || o.hasKey(later) && !o.hasKey(earlier)
}

func merge(earlier, later *logical.Match) *logical.Match {
	m, clauses := copyOf(earlier), 0
	for _, n := range later.Nodes {
		if i := nodeIndex(m, n.Var); i >= 0 {
			m.Nodes[i].Tables = logical.Intersect(m.Nodes[i].Tables, n.Tables)
		} else {
			m.Nodes = append(m.Nodes, n)
		}
	}
	for _, e := range m.Edges {
		clauses = max(clauses, e.Clause+1)
	}
	for _, e := range later.Edges {
		e.Clause += clauses
		m.Edges = append(m.Edges, e)
	}
	m.Paths, m.Conds = append(m.Paths, later.Paths...), append(m.Conds, later.Conds...)
	return m
}

func nodeIndex(m *logical.Match, v *typed.Var) int {
	return slices.IndexFunc(m.Nodes, func(n logical.PatternNode) bool { return n.Var == v })
}

// deferLets moves each Let past the filters, sorts and slices that follow and do not use it, so that fewer rows pay
// for it. Those only drop or reorder rows, which changes nothing of a row's value unless a column function gives it.
func (o *optimizer) deferLets(b logical.Branch, _ logical.Context) logical.Branch {
	nodes := b.Nodes()
	for i := len(nodes) - 2; i >= 0; i-- {
		let, ok := nodes[i].Op.(*logical.Let)
		if !ok || logical.Contains(let.Expr, logical.IsTransform) {
			continue
		}
		place := i
		for at := i + 1; at < len(nodes) && !nodes[at].Needs.Has(let.Var); at++ {
			o.work.spend(1)
			if next := nodes[at].Op; is[*logical.Filter](next) || is[*logical.Sort](next) || is[*logical.Slice](next) {
				place = at
			} else if !is[*logical.Let](next) {
				break
			}
		}
		moved := nodes[i]
		copy(nodes[i:place], nodes[i+1:])
		nodes[place] = moved
	}
	return b.With(logical.Each(nodes, func(n *logical.Node) logical.Op { return n.Op }))
}

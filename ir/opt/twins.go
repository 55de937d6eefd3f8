package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// twins is a Match that is two paths from start to end, through low and through high. These two are in order of their
// primary key, and are otherwise alike.
type twins struct {
	*logical.Match
	rising
	start, end *typed.Var
	// others are the conditions apart from the rising one.
	others []*typed.Expr
}

// countTwins counts the pairs of paths from a node without listing them. Where n paths reach one end, by different nodes,
// there are n(n-1)/2 pairs, and the twins' order lets each match once. Parallel relationships make a path stand for w, and
// the number of pairs is then half of n(n-1) less the sum of w(w-1), where n is the sum of w.
func (w *backward) countTwins(op logical.Op) {
	m, ok := op.(*logical.Match)
	if ok && w.input.Op == nil && !w.context.Nested && w.need.weights != nil {
		for _, t := range w.twinsIn(m) {
			if t.areAlike() && t.shareNoRelationship() && !w.live.HasAny(logical.VarsOf(logical.PartsOf(m).Defines...).Without(t.start)...) {
				w.keepAll(w.countPairsOfPaths(t)...)
				return
			}
		}
	}
	w.keep(op)
}

func (w *backward) twinsIn(m *logical.Match) (found []twins) {
	nodes := logical.VarsOf(logical.Each(m.Nodes, func(n logical.PatternNode) *typed.Var { return n.Var })...)
	special := func(cond *typed.Expr) bool {
		return logical.MayFail(cond) || logical.IsVolatile(cond) || len(logical.Subqueries(cond)) > 0 || !nodes.HasAll(logical.Free(cond)...)
	}
	if len(m.Nodes) != 4 || len(m.Edges) != 4 || len(m.Paths) > 0 || slices.ContainsFunc(m.Conds, special) ||
		slices.ContainsFunc(m.Nodes, func(n logical.PatternNode) bool { return len(n.Keys) > 0 }) {
		return nil
	}
	for i, cond := range m.Conds {
		if r, ok := asRising(cond); ok && w.isPrimaryKey(r.property) {
			ends, others := nodes.Without(r.low, r.high), slices.Delete(slices.Clone(m.Conds), i, i+1)
			found = append(found, twins{m, r, ends[0], ends[1], others}, twins{m, r, ends[1], ends[0], others})
		}
	}
	return found
}

func (t twins) tables(v *typed.Var) []int { return t.Nodes[nodeIndex(t.Match, v)].Tables }

// side returns the arms of the single relationship between two nodes, or none.
func (t twins) side(from, to *typed.Var) logical.Side {
	for _, e := range t.Edges {
		if e.Left == to {
			e.Left, e.Right, e.Arms = e.Right, e.Left, e.Arms.Reversed()
		}
		if e.Left == from && e.Right == to && e.Range == nil {
			return logical.Side{From: from, Arms: e.Arms.Between(t.tables(from), t.tables(to))}
		}
	}
	return logical.Side{}
}

// outside returns the other node of a condition that puts it below both twins, or above both.
func (t twins) outside(cond *typed.Expr) *typed.Var {
	switch r, ok := asRising(cond); {
	case !ok || r.property.Text != t.property.Text:
	case r.high == t.low && r.low != t.high:
		return r.low
	case r.low == t.high && r.high != t.low:
		return r.high
	}
	return nil
}

// replacing returns a condition with one variable in place of another.
func replacing(cond *typed.Expr, old, by *typed.Var) *typed.Expr {
	return logical.Rewrite(cond, func(e *typed.Expr) *typed.Expr {
		if logical.IsVar(e, old) {
			return logical.Ref(by)
		}
		return nil
	})
}

// areAlike reports whether what holds of one twin in a match also holds of the other.
func (t twins) areAlike() bool {
	for _, end := range []*typed.Var{t.start, t.end} {
		if arms := t.side(end, t.low).Arms; len(arms) == 0 || len(arms) > logical.MostSideArms || arms.String() != t.side(end, t.high).Arms.String() {
			return false
		}
	}
	texts := logical.Each(t.others, (*typed.Expr).String)
	return slices.Equal(t.low.Type.Tables, t.high.Type.Tables) && !slices.ContainsFunc(t.others, func(cond *typed.Expr) bool {
		free := logical.Free(cond)
		mirrored := slices.Contains(texts, replacing(cond, t.low, t.high).String()) && slices.Contains(texts, replacing(cond, t.high, t.low).String())
		return free.HasAll(t.low, t.high) || !mirrored && t.outside(cond) == nil
	})
}

// shareNoRelationship reports whether no two edges can join the same two nodes: the ends differ, and one of them is no twin.
func (t twins) shareNoRelationship() bool {
	apart := func(x, y *typed.Var) bool { return len(logical.Intersect(t.tables(x), t.tables(y))) == 0 }
	endsDiffer, oneIsNoTwin := apart(t.start, t.end), apart(t.start, t.low) || apart(t.end, t.low)
	for _, cond := range t.others {
		r, rises := asRising(cond)
		endsDiffer = endsDiffer || rises && logical.VarsOf(r.low, r.high).HasAll(t.start, t.end) ||
			cond.Op == typed.OpNotEqual && variablesAmong(cond.Args...).HasAll(t.start, t.end)
		oneIsNoTwin = oneIsNoTwin || t.outside(cond) != nil
	}
	return endsDiffer && oneIsNoTwin
}

// countPairsOfPaths groups the paths of each start apart, so that memory follows a window of the starts.
func (w *backward) countPairsOfPaths(t twins) []logical.Op {
	number := func(name string) *typed.Var { return w.NewVar(name, logical.AnInt) }
	total := func(v *typed.Var, f typed.AggregateFunc, arg *typed.Expr) logical.Aggregate {
		return logical.Aggregate{Aggregate: typed.Aggregate{Span: t.Span, Var: v, Func: f, Arg: arg}}
	}
	conds := logical.Each(t.others, func(cond *typed.Expr) *typed.Expr { return replacing(cond, t.high, t.low) })
	// testable takes out the conditions that need none of some nodes.
	testable := func(missing ...*typed.Var) (filters []logical.Op) {
		conds = slices.DeleteFunc(conds, func(cond *typed.Expr) bool {
			ready := !logical.Free(cond).HasAny(missing...)
			if ready {
				filters = append(filters, logical.NewFilter(cond))
			}
			return ready
		})
		return filters
	}
	starts := append([]logical.Op{&logical.Scan{At: t.At, Node: t.start, Tables: w.NodeTables(t.tables(t.start))}}, testable(t.low, t.end)...)
	first, second, paths, alike, twice, pairs := number("ways"), number("ways"), number("paths"), number("alike"), number("twice"), number("pairs")
	body := w.Start().Then(&logical.Neighbours{At: t.At, Sides: []logical.Side{t.side(t.start, t.low)}, To: t.low, Count: first}).Then(testable(t.end)...)
	body = body.Then(&logical.Neighbours{At: t.At, Sides: []logical.Side{t.side(t.low, t.end)}, To: t.end, Count: second}).Then(testable()...)
	lessOne := func(e *typed.Expr) *typed.Expr { return logical.Arithmetic("-", e, logical.Int(1)) }
	byEnd := distinct(t.At, t.end)
	byEnd.Weights = []*typed.Var{first, second}
	byEnd.Aggregates = []logical.Aggregate{total(paths, typed.Count, nil), total(alike, typed.Sum, lessOne(logical.Arithmetic("*", logical.Ref(first), logical.Ref(second))))}
	ordered := logical.Arithmetic("-", logical.Arithmetic("*", logical.Ref(paths), lessOne(logical.Ref(paths))), logical.Ref(alike))
	body = body.Then(byEnd, &logical.Group{At: t.At, Aggregates: []logical.Aggregate{total(twice, typed.Sum, ordered)}})
	w.weigh(pairs)
	half := logical.Arithmetic("/", logical.Ref(twice), logical.Int(2))
	return append(starts,
		&logical.Apply{At: t.At, Kind: logical.Scalar, Body: logical.Branch{Node: body, Values: []*typed.Expr{half}}, Vars: []*typed.Var{pairs}},
		logical.NewFilter(logical.Condition(typed.OpGreater, t.Span, logical.Ref(pairs), logical.Int(0))))
}

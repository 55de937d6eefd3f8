package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// steerShortest makes the conditions on a shortest path part of its search. That is their meaning: the path is the
// shortest among those that pass. A test on every step prunes the search. Any other condition, like a lower bound, has the
// paths ranked, so that it sees them by rising length.
func (o *optimizer) steerShortest(m *logical.Match) {
	if !slices.ContainsFunc(m.Edges, logical.PatternEdge.IsShortest) {
		return
	}
	var lengths []*typed.Expr
	o.ranger(m).take(func(r *ranger, cond *typed.Expr) bool {
		i := r.lastShortest(cond)
		if i < 0 {
			return false
		}
		lengths, r.tentative = append(lengths, cond), false
		if r.boundsLength(cond) {
			return false
		}
		if !r.pushEach(cond) && (!r.pushConsecutive(cond) || r.tentative) {
			m.Edges[i].Conds = append(m.Edges[i].Conds, cond)
		}
		return true
	})
	for _, e := range m.Edges {
		r := e.Range
		if e.Shares && (len(e.Conds)+len(r.Consecutive) > 0 || r.Min > 1 || !r.HasOneLimit()) {
			r.Paths = map[logical.Paths]logical.Paths{logical.OneShortest: logical.FewShortest, logical.AllShortest: logical.FewLengths}[r.Paths]
			r.Count, r.Ticket, r.SkipStart = logical.Int(1), o.NewVar("ticket", logical.AnInt), r.Min > 0
		}
		if r != nil && r.Paths.Ranked() {
			capLength(r, lengths)
		}
	}
}

// boundsLength reports whether cond is an upper bound on a length. If a path fails that, so do all longer ones, so it
// can be tested once the paths are chosen.
func (r *ranger) boundsLength(cond *typed.Expr) bool {
	length, bound := lengthAndBound(cond)
	return length != nil && cond.Op != typed.OpEqual && r.isLength(length) && !r.concernsShortest(bound)
}

// lengthAndBound returns the sides of a comparison that is true only if the first is not above the second.
func lengthAndBound(cond *typed.Expr) (length, bound *typed.Expr) {
	switch cond.Op {
	case typed.OpLess, typed.OpLessEqual, typed.OpEqual:
		return cond.Args[0], cond.Args[1]
	case typed.OpGreater, typed.OpGreaterEqual:
		return cond.Args[1], cond.Args[0]
	default:
		return nil, nil
	}
}

// isLength recognizes a sum of the lengths of ranges and of literals.
func (r *ranger) isLength(e *typed.Expr) bool {
	if logical.IsCall(e, "add_int") {
		return r.isLength(e.Args[0]) && r.isLength(e.Args[1])
	}
	return e.Op == typed.OpInt || slices.ContainsFunc(r.Edges, func(edge logical.PatternEdge) bool {
		return edge.Range != nil && logical.IsVar(e, edge.Range.Hops)
	})
}

// capLength keeps a range from looking for paths that a literal in one of the conditions rules out.
func capLength(r *logical.Repeat, conds []*typed.Expr) {
	for _, cond := range conds {
		length, bound := lengthAndBound(cond)
		if length != nil && logical.IsVar(length, r.Hops) && bound.Op == typed.OpInt && bound.Int >= 0 && bound.Int < 1<<30 &&
			(r.Max == typed.Unbounded || int(bound.Int) < r.Max) {
			r.Max = int(bound.Int)
		}
	}
}

// lookUp replaces a test that one lane cannot evaluate by a set of the steps that pass it, which is filled ahead for the
// whole graph. The test is on one element, or on those of a part. It gives nil if the test uses the row or may fail.
func (r *ranger) lookUp(test *typed.Expr, elements []*typed.Var) *typed.Expr {
	used := logical.Free(test)
	if len(used) == 0 || len(used.Without(elements...)) > 0 || logical.MayFail(test) {
		return nil
	}
	m := &logical.Match{At: typed.At{Span: test.Span}, Conds: []*typed.Expr{test}}
	node := func(v *typed.Var) *typed.Var {
		if nodeIndex(m, v) < 0 {
			m.Nodes = append(m.Nodes, logical.PatternNode{NodePattern: typed.NodePattern{Span: test.Span, Var: v, Tables: v.Type.Tables}})
		}
		return v
	}
	switch only := used[0]; {
	case len(used) > 1:
		part := r.Edges[slices.IndexFunc(r.Edges, func(e logical.PatternEdge) bool {
			return e.Range != nil && slices.Equal(logical.ElementsOf(e.Range.Part), elements)
		})].Range.Part
		for _, leg := range part {
			m.Edges = append(m.Edges, logical.PatternEdge{Span: test.Span, Rel: leg.Rel, Left: node(leg.Left), Right: node(leg.Right), Arms: leg.Arms})
		}
	case only.Type.Kind == abi.Node:
		node(only)
	default:
		arms := logical.ArmsOf(r.Checked.Schema, only.Type.Tables, typed.Rightward)
		end := func() *typed.Var { return node(r.NewVar("end", typed.Widest(r.Checked.Schema, abi.Node))) }
		m.Edges = []logical.PatternEdge{{Span: test.Span, Rel: only, Left: end(), Right: end(), Arms: arms}}
	}
	keys := logical.Each(used, logical.Ref)
	set := r.NewSet("steps", test, logical.Each(used, func(v *typed.Var) abi.Type { return v.Type })...)
	r.Sets = append(r.Sets, &logical.Set{Set: set, Branches: []logical.Branch{{Node: r.Start().Then(m), Values: keys}}})
	return &typed.Expr{Op: typed.OpInSet, Type: logical.ABool, Span: test.Span, Set: set, Args: keys}
}

// searchShortest leaves the first of a range's ranked paths, or all of the first length, to a breadth-first search, if
// nothing but its steps is tested. A shortest way to another node is a trail. Only the way from a node back to itself is
// still ranked, since the search would go back along the relationship that it came by.
func (o *optimizer) searchShortest(b logical.Branch, c logical.Context) logical.Branch {
	var ops []logical.Op
	b = logical.MapNested(b, c, o.searchShortest) // first, since the branches that this adds must stay as they are
	for rest := b.Ops(); len(rest) > 0; rest = rest[1:] {
		r, ok := rest[0].(*logical.Repeat)
		if !ok || !r.Paths.Ranked() || !is[*logical.Settle](rest[1]) || r.Count.Op != typed.OpInt || r.Count.Int != 1 ||
			r.Min > 1 || r.Period() > 1 || len(r.Consecutive) > 0 || !r.HasOneLimit() {
			ops = append(ops, rest[0])
			continue
		}
		rest = rest[1:]
		search, before := copyOf(r), slices.Clone(ops)
		search.Paths = map[logical.Paths]logical.Paths{logical.FewShortest: logical.OneShortest, logical.FewLengths: logical.AllShortest}[r.Paths]
		search.Count, search.Ticket = nil, nil
		slices.Reverse(before)
		if r.Min == 0 || !mayReturn(r) || dropsEqual(rest[1:], r.From, r.To) || dropsEqual(before, r.From, r.To) {
			ops = append(ops, search)
		} else {
			ops = append(ops, o.withCycles(search, r))
		}
	}
	return b.With(ops)
}

// mayReturn reports whether the schema lets a range end where it starts.
func mayReturn(r *logical.Repeat) bool {
	return !r.SkipStart && slices.ContainsFunc(r.Arms, func(a logical.Arm) bool {
		return slices.Contains(r.FromTables, a.From) && slices.Contains(r.Tables, a.From) && slices.Contains(r.Arms.Closure([]int{a.To}), a.From)
	})
}

// withCycles is the paths of a search, and those of a ranked range that end at their start.
func (o *optimizer) withCycles(search, ranked *logical.Repeat) logical.Op {
	cycles := copyOf(ranked)
	var ends logical.Op = &logical.Restrict{At: ranked.At, Node: ranked.From, Tables: o.NodeTables(ranked.Tables)}
	apply, union := &logical.Apply{At: ranked.At, Kind: logical.Inner}, &logical.Union{At: ranked.At}
	var found, closed []*typed.Expr
	output := func(v *typed.Var, inCycle *typed.Var) {
		if v != nil {
			found, closed = append(found, logical.Ref(v)), append(closed, logical.Ref(inCycle))
			apply.Vars, union.Vars = append(apply.Vars, v), append(union.Vars, o.NewVar(v.Name, v.Type))
		}
	}
	if ranked.Into {
		ends = logical.NewFilter(logical.Condition(typed.OpEqual, ranked.Span, logical.Ref(ranked.From), logical.Ref(ranked.To)))
	} else {
		output(ranked.To, ranked.From)
	}
	output(ranked.Rels, ranked.Rels)
	output(ranked.Hops, ranked.Hops)
	cycles.To, cycles.Into = cycles.From, true
	union.Branches = []logical.Branch{
		{Node: o.Start().Then(search), Values: found},
		{Node: o.Start().Then(ends, cycles, &logical.Settle{At: ranked.At, Ticket: cycles.Ticket, Count: cycles.Count}), Values: closed},
	}
	apply.Body = logical.Branch{Node: o.Start().Then(union), Values: logical.Each(union.Vars, logical.Ref)}
	return apply
}

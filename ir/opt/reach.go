package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// reach searches instead of listing trails, if only their distinct ends matter. Any path to a node contains a trail to it
// that is no longer, so the two agree unless the lower bound is above one: in a single edge a-b, the path a-b-a-b reaches
// b in three steps, and no trail does. The start is an end only through a cycle, which the search looks for by itself.
func (w *backward) reach(op logical.Op) {
	r, ok := op.(*logical.Repeat)
	switch {
	case !ok || r.Paths != logical.Trails || !w.need.ignored || w.live.HasAny(r.Rels, r.Hops) || len(r.Consecutive) > 0, r.Period() > 1, !r.HasOneLimit():
		w.keep(op)
	case r.Min == 0, r.Min == 1 && (!r.IsLopsided() || w.dropsEqual(r.From, r.To)):
		w.search(r)
	case r.Max != typed.Unbounded && r.Max < max(2*r.Min-1, r.Min+2), slices.ContainsFunc(slices.Concat(r.Where, r.PartWhere), logical.MayFail):
		w.keep(op) // there are not many more trails than beginnings
	case r.Into:
		w.searchAfterBeginnings(r)
	default:
		w.confirmNearEnds(r)
	}
}

func (w *backward) search(r *logical.Repeat) {
	r.Paths, r.Rels, r.Hops, r.SkipStart = logical.Ends, nil, nil, w.dropsEqual(r.From, r.To)
	single := w.context.After(w.input).Single
	alone := !w.context.Nested && len(w.live.Without(r.To)) == 0 && len(r.Tested()) == 0
	// A search for all rows together cannot tell a cycle from going back the same way.
	needsCycle := r.Min == 1 && r.Arms.Undirected() && !r.SkipStart
	// Nor does it know which node a step has left.
	needsStart := r.Part != nil && logical.Free(r.PartWhere...).Has(r.Legs()[0].Left)
	if !r.Into && !needsCycle && !needsStart && (single || alone) {
		r.Paths = logical.CommonEnds
	}
	if w.keep(r); r.Paths == logical.CommonEnds && w.input.Most == logical.Many {
		merge := distinct(r.At, r.From)
		merge.Merging = true
		w.keep(merge)
	}
}

// searchAfterBeginnings lists only the first Min steps of the trails. One can be completed exactly if the end can be
// reached without its relationships, since a shortest such way repeats none of its own.
func (w *backward) searchAfterBeginnings(r *logical.Repeat) {
	beginning, rest := *r, copyOf(r)
	beginning.Max, beginning.Into, beginning.Hops = r.Min, false, nil
	beginning.To, beginning.Tables = w.NewVar("via", r.Node.Type), r.Arms.Ends()
	beginning.Rels = w.NewVar("beginning", abi.ListOf(r.Rel.Type))
	rest.From, rest.FromTables, rest.Min = beginning.To, beginning.Tables, 0
	if r.Max != typed.Unbounded {
		rest.Max -= r.Min
	}
	if r.Longest != nil {
		rest.Longest = logical.SmallSum(r.Longest, logical.Int(-r.Min))
	}
	rest.Where = append(rest.Where, logical.Not(logical.Condition(typed.OpIn, r.Span, logical.Ref(r.Rel), logical.Ref(beginning.Rels))))
	w.search(rest)
	w.keep(&beginning)
}

// confirmNearEnds finds every node within the upper bound, with its distance. A shortest path is a trail, so only the nodes
// that are nearer than the lower bound need to look for another.
func (w *backward) confirmNearEnds(r *logical.Repeat) {
	within, confirm := *r, *r
	within.Paths, within.Min, within.Rels, within.Hops = logical.Ends, 0, nil, w.NewVar("distance", logical.AnInt)
	confirm.Into, confirm.Rels, confirm.Hops = true, nil, nil
	near := w.NewVar("near", logical.ABool)
	exists := &typed.Expr{Op: typed.OpExists, Type: logical.ABool, Span: r.Span}
	apply := scalarApply(w.Catalog, logical.NewSubquery(exists, logical.Branch{Node: w.Start().Then(&confirm)}), near)
	isNear := logical.Condition(typed.OpLess, r.Span, logical.Ref(within.Hops), logical.Int(r.Min))
	isNear.Type = logical.ABool

	input := w.input
	w.input = input.Then(&within)
	w.keep(logical.NewFilter(logical.If(logical.Ref(near), logical.Ref(apply.Vars[0]), logical.Bool(true))))
	w.keep(apply)
	w.keep(logical.NewLet(near, isNear))
	w.input = input
	w.keep(&within)
}

// dropsEqual reports whether one of the filters that come next is a <> b.
func (w *backward) dropsEqual(a, b *typed.Var) bool {
	next := slices.Clone(w.later)
	slices.Reverse(next)
	return dropsEqual(next, a, b)
}

func dropsEqual(next []logical.Op, a, b *typed.Var) bool {
	for _, op := range next {
		filter, ok := op.(*logical.Filter)
		if !ok {
			break
		}
		cond, differ := filter.Cond, typed.OpNotEqual
		if cond.Op == typed.OpNot {
			cond, differ = cond.Args[0], typed.OpEqual
		}
		if cond.Op == differ && (logical.IsVar(cond.Args[0], a) && logical.IsVar(cond.Args[1], b) || logical.IsVar(cond.Args[0], b) && logical.IsVar(cond.Args[1], a)) {
			return true
		}
	}
	return false
}

package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// steerShortest moves the tests on every part of a shortest path into its search. That is their meaning: the path is
// the shortest among those that pass.
func (o *optimizer) steerShortest(m *logical.Match) {
	if !slices.ContainsFunc(m.Edges, logical.PatternEdge.IsShortest) {
		return
	}
	o.ranger(m).take(func(r *ranger, cond *typed.Expr) bool {
		switch {
		case !r.concernsShortest(cond), r.boundsLength(cond):
			return false
		case r.pushEach(cond):
			return true
		}
		panic(diag.Unsupported(cond.Span, "this condition on a shortest path").WithHelp(
			"the search takes `all(r IN relationships(p) ..)`, `all(n IN nodes(p) ..)` and an upper bound on the length; " +
				"to test the path once it is found, put the condition after `WITH`"))
	})
}

// pruneRanges moves tests on every part of a path into its ranges, where they prune. A path passes exactly if each of
// its steps does. A test that may fail stays too, and only an attempt at it moves.
func (o *optimizer) pruneRanges(m *logical.Match) {
	if !slices.ContainsFunc(m.Edges, func(e logical.PatternEdge) bool { return e.Range != nil }) {
		return
	}
	o.ranger(m).take(func(r *ranger, cond *typed.Expr) bool {
		if r.concernsShortest(cond) {
			return false
		}
		r.tentative = false
		return (r.pushEach(cond) || r.pushConsecutive(cond)) && !r.tentative
	})
}

// ranger changes the ranges of a Match.
type ranger struct {
	*logical.Catalog
	*logical.Match
	defined logical.Vars
	// tentative is set once a test has been wrapped in an OpTry.
	tentative bool
}

func (o *optimizer) ranger(m *logical.Match) *ranger {
	return &ranger{Catalog: o.Catalog, Match: m, defined: logical.VarsOf(logical.PartsOf(m).Defines...)}
}

// take drops the conditions that moved reports to have taken.
func (r *ranger) take(moved func(*ranger, *typed.Expr) bool) {
	conds := r.Conds
	r.Conds = nil
	for _, cond := range conds {
		if !moved(r, cond) {
			r.Conds = append(r.Conds, cond)
		}
	}
}

func (r *ranger) rangeOf(list *typed.Expr) *logical.Repeat {
	if i := slices.IndexFunc(r.Edges, func(e logical.PatternEdge) bool { return logical.IsVar(list, e.Rel) }); i >= 0 {
		return r.Edges[i].Range
	}
	return nil
}

func (r *ranger) concernsShortest(cond *typed.Expr) bool {
	vars := logical.Free(cond)
	for _, path := range r.Paths {
		if vars.Has(path.Var) {
			vars = vars.With(logical.Free(path.Expr)...)
		}
	}
	return slices.ContainsFunc(r.Edges, func(e logical.PatternEdge) bool { return e.IsShortest() && vars.HasAny(e.Rel, e.Range.Hops) })
}

// boundsLength reports whether cond is an upper bound on a length. If the shortest path fails that, so do all.
func (r *ranger) boundsLength(cond *typed.Expr) bool {
	var length, bound *typed.Expr
	switch cond.Op {
	case typed.OpLess, typed.OpLessEqual:
		length, bound = cond.Args[0], cond.Args[1]
	case typed.OpGreater, typed.OpGreaterEqual:
		bound, length = cond.Args[0], cond.Args[1]
	default:
		return false
	}
	return length.Op == typed.OpVar && length.Type.Kind == logical.AnInt.Kind && !r.concernsShortest(bound)
}

// standsAlone reports whether a test needs nothing of the pattern, so that it can run at any step.
func (r *ranger) standsAlone(test *typed.Expr) bool {
	return !r.defined.HasAny(logical.Free(test)...) && !logical.IsVolatile(test) && !logical.NeedsOps(test)
}

// attempt returns a test that cannot fail.
func (r *ranger) attempt(test *typed.Expr) *typed.Expr {
	if !logical.MayFail(test) {
		return test
	}
	r.tentative = true
	return logical.Try(test, logical.Bool(true))
}

// pushEach takes all() or none() over a range's list, or over the nodes or relationships of a named path.
func (r *ranger) pushEach(cond *typed.Expr) bool {
	if cond.Op != typed.OpAll && cond.Op != typed.OpNone {
		return false
	}
	item, items, test := cond.Locals[0], cond.Args[0], cond.Args[1]
	if cond.Op == typed.OpNone {
		test = logical.Not(test)
	}
	ofNodes, parts := logical.IsCall(items, "nodes_path"), []*typed.Expr{nil, items}
	if ofNodes || logical.IsCall(items, "relationships_path") {
		i := slices.IndexFunc(r.Paths, func(path typed.Binding) bool { return logical.IsVar(items.Args[0], path.Var) })
		if i < 0 {
			return false
		}
		parts = r.Paths[i].Expr.Args
	} else if r.rangeOf(items) == nil {
		return false
	}
	if !r.standsAlone(test) {
		return false
	}
	if !r.concernsShortest(cond) {
		test = r.attempt(test)
	}
	for i, part := range parts {
		isNode := i%2 == 0
		switch {
		case !isNode && r.rangeOf(part) != nil:
			steps := r.rangeOf(part)
			each := steps.Rel
			if ofNodes {
				each = steps.Node
			}
			steps.Where = append(steps.Where, logical.Bind(item, logical.Ref(each), test))
		case isNode == ofNodes:
			r.Conds = append(r.Conds, logical.Bind(item, part, test))
		}
	}
	return true
}

// pushConsecutive takes a test on each two neighbours in a range's list, such as times that must rise:
// all(i IN range(0, size(rs) - 2) WHERE rs[i].at < rs[i + 1].at), in any numbering.
func (r *ranger) pushConsecutive(cond *typed.Expr) bool {
	if cond.Op != typed.OpAll || !logical.IsCall(cond.Args[0], "range_int") {
		return false
	}
	index, bounds := cond.Locals[0], cond.Args[0].Args
	hops, last := offsetOf(bounds[1])
	i := slices.IndexFunc(r.Edges, func(e logical.PatternEdge) bool { return e.Range != nil && e.Range.Hops == hops })
	first := bounds[0].Int
	if i < 0 || bounds[0].Op != typed.OpInt || last != first-2 || bounds[2].Op != typed.OpInt || bounds[2].Int != 1 {
		return false
	}
	steps := r.Edges[i].Range
	if steps.Earlier == nil {
		steps.Earlier, steps.Later = r.NewVar("earlier", steps.Rel.Type), r.NewVar("later", steps.Rel.Type)
	}
	test := logical.Rewrite(cond.Args[1], func(e *typed.Expr) *typed.Expr {
		if e.Plan != nil {
			return e
		}
		if !logical.IsCall(e, "index_list") || !logical.IsVar(e.Args[0], steps.Rels) {
			return nil
		}
		if v, offset := offsetOf(e.Args[1]); v == index && (first+offset == 0 || first+offset == 1) {
			return logical.Ref([]*typed.Var{steps.Earlier, steps.Later}[first+offset])
		}
		return nil
	})
	if logical.Free(test).Has(index) || !r.standsAlone(test) {
		return false
	}
	steps.Consecutive = append(steps.Consecutive, r.attempt(test))
	return true
}

// offsetOf takes v, v + n or v - n apart.
func offsetOf(e *typed.Expr) (v *typed.Var, offset int64) {
	switch {
	case e.Op == typed.OpVar:
		return e.Var, 0
	case logical.IsCall(e, "add_int") && e.Args[1].Op == typed.OpInt:
		return e.Args[0].Var, e.Args[1].Int
	case logical.IsCall(e, "subtract_int") && e.Args[1].Op == typed.OpInt:
		return e.Args[0].Var, -e.Args[1].Int
	}
	return nil, 0
}

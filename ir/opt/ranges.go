package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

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
	*optimizer
	*logical.Match
	defined logical.Vars
	// tentative is set once a test has been wrapped in an OpTry.
	tentative bool
}

func (o *optimizer) ranger(m *logical.Match) *ranger {
	return &ranger{optimizer: o, Match: m, defined: logical.VarsOf(logical.PartsOf(m).Defines...)}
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

// throughPaths returns the variables that some expressions use, with those that their paths and group variables are made of.
func throughPaths(m *logical.Match, exprs ...*typed.Expr) logical.Vars {
	vars := logical.Free(exprs...)
	for _, path := range m.Paths {
		if vars.Has(path.Var) {
			vars = vars.With(logical.Free(path.Expr)...)
		}
	}
	return vars
}

// lastShortest returns the position of the last shortest range that a condition is about, or -1.
func (r *ranger) lastShortest(cond *typed.Expr) int {
	vars := throughPaths(r.Match, cond)
	for i, e := range slices.Backward(r.Edges) {
		if e.IsShortest() && vars.HasAny(e.Rel, e.Range.Hops) {
			return i
		}
	}
	return -1
}

func (r *ranger) concernsShortest(cond *typed.Expr) bool { return r.lastShortest(cond) >= 0 }

// standsAlone reports whether a test needs nothing of the pattern, so that it can run at any step.
func (r *ranger) standsAlone(test *typed.Expr) bool {
	return !r.defined.HasAny(logical.Free(test)...) && !logical.IsVolatile(test) && !logical.NeedsOps(test)
}

// stepTest returns the form in which a condition's test on some elements runs at each step, or nil if it cannot. Only a
// shortest range waits for the other elements of the pattern that a test uses, or has a set filled for it.
func (r *ranger) stepTest(cond, test *typed.Expr, elements []*typed.Var) *typed.Expr {
	switch {
	case !r.concernsShortest(cond):
		if r.standsAlone(test) {
			return r.attempt(test)
		}
	case logical.IsVolatile(test), slices.ContainsFunc(logical.Free(test).Among(r.defined), func(v *typed.Var) bool { return !logical.IsElement(v.Type) }):
	case logical.NeedsOps(test):
		return r.lookUp(test, elements)
	default:
		return test
	}
	return nil
}

// attempt returns a test that cannot fail.
func (r *ranger) attempt(test *typed.Expr) *typed.Expr {
	if !logical.MayFail(test) {
		return test
	}
	r.tentative = true
	return logical.Try(test, logical.Bool(true))
}

// eachOf takes all() or none() apart, into a test that each item must pass. That is nil for another condition.
func eachOf(cond *typed.Expr) (item *typed.Var, items, test *typed.Expr) {
	switch cond.Op {
	case typed.OpAll:
		return cond.Locals[0], cond.Args[0], cond.Args[1]
	case typed.OpNone:
		return cond.Locals[0], cond.Args[0], logical.Not(cond.Args[1])
	default:
		return nil, nil, nil
	}
}

// partTest recognizes a condition on every repetition of a quantified pattern: its own WHERE, or a test on each item of a
// group variable. It returns that range, or nil, and the test on the variables of its part.
func partTest(m *logical.Match, cond *typed.Expr) (*logical.Repeat, *typed.Expr) {
	item, items, test := eachOf(cond)
	if test == nil {
		return nil, nil
	}
	if i := slices.IndexFunc(m.Paths, func(group typed.Binding) bool { return logical.IsVar(items, group.Var) }); i >= 0 {
		items = m.Paths[i].Expr
	}
	if items.Op != typed.OpRepetitions {
		return nil, nil
	}
	i := slices.IndexFunc(m.Edges, func(e logical.PatternEdge) bool { return logical.IsVar(items.Args[1], e.Rel) })
	if i < 0 {
		return nil, nil
	}
	steps := m.Edges[i].Range
	if logical.IsVar(test, item) {
		return steps, items.Args[2]
	}
	return steps, logical.Bind(item, items.Args[2], test)
}

// pushEach takes all() or none() over a range's list or a group variable, or over the nodes or relationships of a named path.
func (r *ranger) pushEach(cond *typed.Expr) bool {
	item, items, test := eachOf(cond)
	if test == nil {
		return false
	}
	if steps, test := partTest(r.Match, cond); steps != nil {
		if test = r.stepTest(cond, test, logical.ElementsOf(steps.Part)); test != nil {
			steps.PartWhere = append(steps.PartWhere, test)
		}
		return test != nil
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
	if test = r.stepTest(cond, test, []*typed.Var{item}); test == nil {
		return false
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
			bound := logical.Bind(item, part, test)
			// The test takes its item for present, and may run before the pattern has dropped a null.
			if part.Type.Nullable {
				bound = logical.If(typed.IsNull(cond.Span, part), typed.Constant(cond.Span, false), bound)
			}
			r.Conds = append(r.Conds, bound)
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
	if i < 0 || hops == nil || bounds[0].Op != typed.OpInt || last != first-2 || bounds[2].Op != typed.OpInt || bounds[2].Int != 1 {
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

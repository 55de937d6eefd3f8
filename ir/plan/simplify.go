package plan

import (
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// demand is what later steps make of repeated rows. The zero demand needs each of them.
type demand struct {
	// ignored is set if only the distinct rows matter.
	ignored bool
	// weights is set if a count can stand for the repetitions. It points to the list that takes its variable.
	weights *[]*typed.Var
}

func (d demand) exact() bool { return !d.ignored && d.weights == nil }

// distinctOnly returns the demand for steps that cannot pass a count on.
func (d demand) distinctOnly() demand { return demand{ignored: d.ignored} }

// simplifier walks a list of steps from its end, knowing which variables and which repetitions the rest needs.
type simplifier struct {
	*planner
	live Vars
	need demand
	// outermost is set if the rows start from nothing, rather than extend those of other steps.
	outermost bool
	// earlier holds the steps still to come, and later the finished ones in reverse.
	earlier, later []Step
}

// simplify drops what nothing uses, and counts or searches where listing is not needed.
func (p *planner) simplify(steps []Step, live Vars, need demand, outermost bool) []Step {
	s := &simplifier{planner: p, live: live, need: need, outermost: outermost, earlier: steps}
	for len(s.earlier) > 0 {
		step := s.earlier[len(s.earlier)-1]
		s.earlier = s.earlier[:len(s.earlier)-1]
		if p.options.NoRewrites || slices.ContainsFunc(step.parts().exprs, func(e **typed.Expr) bool { return p.IsRandom(*e) }) {
			s.need = demand{}
		}
		s.step(step)
	}
	slices.Reverse(s.later)
	return s.later
}

func (s *simplifier) keep(step Step) {
	s.later = append(s.later, step)
	s.live = Before(s.live, step)
}

func (s *simplifier) ifLive(v *typed.Var) *typed.Var {
	if s.live[v] {
		return v
	}
	return nil
}

func (s *simplifier) step(step Step) {
	switch step := step.(type) {
	case *Let:
		if !s.live[step.Var] {
			return
		}
	case *Sort:
		if !step.Relied && !s.live[step.Rank] {
			return
		}
	case *Slice, *Algorithm:
		s.need = demand{}
	case *Transform:
		if !s.live[step.Var] {
			return
		}
		s.need = demand{}
	case *Group:
		s.group(step)
	case *Expand:
		s.expand(step)
		return
	case *Walk:
		s.walk(step)
	case *Optional:
		s.optional(step)
		return
	case *Join:
		live := s.live.With(VarsOf(step.BuildKeys...).Sorted()...)
		step.Build = s.simplify(step.Build, live, s.need.distinctOnly(), false)
	case *Union:
		for _, branch := range step.Branches {
			branch.Steps = s.simplify(branch.Steps, VarsOf(branch.Values...), s.need.distinctOnly(), s.outermost)
		}
	}
	s.keep(step)
}

func (s *simplifier) group(g *Group) {
	g.Aggregates = slices.DeleteFunc(g.Aggregates, func(a *Aggregate) bool { return !s.live[a.Var] })
	s.need = demand{ignored: true}
	for _, a := range g.Aggregates {
		switch {
		case a.Distinct || a.Func == typed.Min || a.Func == typed.Max:
		case a.Func == typed.Count || a.Func == typed.Sum || a.Func == typed.Avg:
			if s.need.ignored {
				s.need = demand{weights: &g.Weights}
			}
		default:
			s.need = demand{}
		}
	}
	if slices.ContainsFunc(g.parts().exprs, func(e **typed.Expr) bool { return s.IsRandom(*e) }) {
		s.need = demand{}
	}
}

// weigh has later steps take a row as count rows.
func (s *simplifier) weigh(count *typed.Var) {
	if s.need.weights != nil {
		*s.need.weights = append(*s.need.weights, count)
	}
}

// expand counts the relationships instead of listing them, if no later step tells them apart.
func (s *simplifier) expand(e *Expand) {
	s.turnAround(e)
	unused := !s.live[e.Rel] && (e.Into && len(e.Except) == 0 || !e.Into && !s.live[e.To])
	if e.Count == nil && unused && !s.need.exact() {
		e.Count = s.newVar("degree", anInt)
		if !e.Arms.ToOne() {
			s.weigh(e.Count)
		}
	}
	s.keep(e)
	if e.Count == nil && !e.Arms.ToOne() {
		s.mergeRows(e)
	}
}

// turnAround scans the far end of a relationship in place of the near one, if that leaves it only to be counted.
// Both ways give the same rows, since nothing comes between the scan and the step.
func (s *simplifier) turnAround(e *Expand) {
	if len(s.earlier) == 0 || s.need.exact() || e.Count != nil || e.Into || len(e.Except) > 0 || e.Arms.ToOne() {
		return
	}
	scan, ok := s.earlier[len(s.earlier)-1].(*Scan)
	if !ok || scan.Node != e.From || s.live[e.From] || s.live[e.Rel] || !s.live[e.To] {
		return
	}
	e.From, e.To, e.Arms = e.To, e.From, e.Arms.Reversed().between(e.Arms.Ends(), scan.Tables.Indexes)
	scan.Node, scan.Tables = e.From, s.nodeTables(e.Arms.Starts())
}

// mergeRows puts the rows at one node together before they fan out, if that node is all that later steps know of
// them. So a count over a chain costs the sum of its hops, not their product.
func (s *simplifier) mergeRows(e *Expand) {
	if !s.outermost || s.need.exact() || len(s.live) != 1 || !mayRepeat(e.From, s.earlier) {
		return
	}
	merge := &Group{At: e.At, Keys: []typed.Binding{{Var: e.From, Expr: ref(e.From)}}, Merging: true}
	if !s.need.ignored {
		count := typed.Aggregate{Span: e.Span, Var: s.newVar("rows", anInt), Func: typed.Count}
		merge.Aggregates = []*Aggregate{{Aggregate: count}}
		s.weigh(count.Var)
		s.need.weights = &merge.Weights
	}
	s.keep(merge)
}

// mayRepeat guesses whether many of the rows that some steps make will have the same node.
func mayRepeat(node *typed.Var, steps []Step) bool {
	single, unique := true, Vars{}
	fanOut := func(v *typed.Var, isUnique bool) { single, unique = false, Vars{v: single || isUnique} }
	for _, step := range steps {
		switch s := step.(type) {
		case *Let, *Filter, *Restrict, *Sort, *Slice, *Lookup:
		case *Scan:
			fanOut(s.Node, false)
		case *Walk:
			fanOut(s.To, false)
		case *Expand:
			injective := unique[s.From] && s.Arms.Reversed().ToOne()
			switch {
			case s.Into:
			case s.Arms.ToOne():
				unique[s.To] = injective
			default:
				fanOut(s.To, injective)
			}
		case *Group:
			single, unique = len(s.Keys) == 0, Vars{}
			if len(s.Keys) == 1 {
				unique[s.Keys[0].Var] = true
			}
		default:
			single, unique = false, Vars{}
		}
	}
	return !single && !unique[node]
}

// walk searches instead of listing trails, if only their distinct ends matter. Any path to a node contains a trail
// to it that is no longer, so the two agree unless the lower bound is above one: in a single edge a-b, the path
// a-b-a-b reaches b in three steps, and no trail does. The start is an end only through a cycle, which the search
// looks for by itself.
func (s *simplifier) walk(w *Walk) {
	w.Rels, w.Hops = s.ifLive(w.Rels), s.ifLive(w.Hops)
	if w.Method != Trails || !s.need.ignored || w.Rels != nil || w.Hops != nil || w.Min > 1 || len(w.Consecutive) > 0 {
		return
	}
	w.Method, w.SkipStart = Reach, s.dropsEqual(w.From, w.To)
	alone := s.outermost && len(s.live.Without(w.To)) == 0 && len(VarsOf(w.Where...).Without(w.Rel, w.Node)) == 0
	// A flood cannot tell a cycle from going back the same way.
	needsCycle := w.Min == 1 && w.Arms.Undirected() && !w.SkipStart
	if !w.Into && !needsCycle && (w.Single || alone) {
		w.Method = Flood
		s.relyOnDistinct(w.To)
	}
}

// relyOnDistinct spares the next Group from removing repeats of a node that no two rows share.
func (s *simplifier) relyOnDistinct(node *typed.Var) {
	for i, step := range slices.Backward(s.later) {
		if _, ok := step.(*Filter); ok {
			continue
		}
		g, ok := step.(*Group)
		if !ok {
			return
		}
		if len(g.Keys) == 1 && isVar(g.Keys[0].Expr, node) && len(g.Aggregates) == 0 {
			s.later[i] = &Let{g.At, g.Keys[0]}
		}
		for _, a := range g.Aggregates {
			if a.Distinct && isVar(a.Arg, node) {
				a.Distinct = false
				if a.Func == typed.Count {
					a.Arg = nil
				}
			}
		}
		return
	}
}

// dropsEqual reports whether one of the filters that come next is a <> b.
func (s *simplifier) dropsEqual(a, b *typed.Var) bool {
	for _, step := range slices.Backward(s.later) {
		filter, ok := step.(*Filter)
		if !ok {
			break
		}
		cond, differ := filter.Cond, typed.OpNotEqual
		if cond.Op == typed.OpNot {
			cond, differ = cond.Args[0], typed.OpEqual
		}
		if cond.Op == differ && (isVar(cond.Args[0], a) && isVar(cond.Args[1], b) || isVar(cond.Args[0], b) && isVar(cond.Args[1], a)) {
			return true
		}
	}
	return false
}

// optional drops or counts a body whose outputs nothing uses. It repeats a row once if it has no match.
func (s *simplifier) optional(o *Optional) {
	o.Outputs = slices.DeleteFunc(o.Outputs, func(b typed.Binding) bool { return !s.live[b.Var] })
	switch {
	case len(o.Outputs) == 0 && s.need.ignored:
	case len(o.Outputs) == 0 && s.need.weights != nil && s.isSerial(o.Body, nil) && !slices.ContainsFunc(o.Body, isScan):
		sub := &Subquery{}
		sub.Steps = s.simplify(o.Body, nil, demand{weights: &sub.Weights}, false)
		matches, count := s.newVar("matches", anInt), s.newVar("repeats", anInt)
		atLeastOne := &typed.Expr{Op: typed.OpCase, Type: anInt, Args: []*typed.Expr{
			condition(typed.OpEqual, o.Span, ref(matches), integer(0)), integer(1), ref(matches),
		}}
		rows := s.addSubquery(&typed.Expr{Op: typed.OpCountRows, Type: anInt, Span: o.Span}, sub)
		s.weigh(count)
		s.keep(&Let{o.At, typed.Binding{Var: count, Expr: bind(matches, rows, atLeastOne)}})
	default:
		ends, _ := splitBindings(o.Outputs)
		o.Body = s.simplify(o.Body, varsAt(ends), s.need.distinctOnly(), false)
		s.keep(o)
	}
}

func isScan(step Step) bool {
	_, ok := step.(*Scan)
	return ok
}

// deferLets moves each Let past the filters, sorts and slices that follow and do not use it, so that fewer rows
// pay for it.
func (p *planner) deferLets(steps []Step) []Step {
	for i := len(steps) - 2; i >= 0; i-- {
		let, ok := steps[i].(*Let)
		for at := i; ok && at+1 < len(steps) && !Before(nil, steps[at+1])[let.Var]; at++ {
			switch steps[at+1].(type) {
			case *Filter, *Sort, *Slice, *Let:
				steps[at], steps[at+1] = steps[at+1], let
			default:
				ok = false
			}
		}
	}
	return steps
}

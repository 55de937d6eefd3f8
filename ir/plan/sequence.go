package plan

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// sequence turns a list of clauses into steps, and tracks what is known about the rows so far.
type sequence struct {
	*planner
	steps []Step
	// single is set while there is at most one row, nested while the rows extend those of another sequence, and
	// serial while that happens within an expression.
	single, nested, serial bool
	// pending is a pattern that is not planned yet, because the next clauses may add to it.
	pending *pattern

	// Rows run in parallel, so their order is data: the variables in order, ascending. If it comes from UNWIND
	// alone it is incidental, and a pattern may lose it. If the rows before that had no order it is also loose: it
	// serves collect, but is not worth a sort otherwise.
	order             []*typed.Var
	incidental, loose bool
	// arranged is set while the rows also lie in that order, thanks to sorter if that is set.
	arranged bool
	sorter   *Sort
}

func (s *sequence) add(steps ...Step) { s.steps = append(s.steps, steps...) }

func (s *sequence) clauses(clauses []typed.Clause) {
	for _, clause := range clauses {
		switch c := clause.(type) {
		case *typed.Match:
			s.match(c)
		case *typed.Filter:
			s.filter(c)
		case *typed.Let:
			s.let(c)
		default:
			s.flush()
			s.clause(clause)
		}
	}
	s.flush()
}

func (s *sequence) clause(clause typed.Clause) {
	switch c := clause.(type) {
	case *typed.Unwind:
		s.unwind(c)
	case *typed.Group:
		s.group(c)
	case *typed.Sort:
		keys := slices.Clone(c.Keys)
		for i := range keys {
			keys[i].Expr = s.expr(keys[i].Expr)
		}
		if c.Stable && !s.loose {
			for _, v := range s.order {
				keys = append(keys, typed.SortKey{Expr: ref(v)})
			}
		}
		s.sort(c.At, keys)
		s.incidental, s.loose = false, false
	case *typed.Slice:
		s.slice(c)
	case *typed.Optional:
		s.optional(c)
	case *typed.Union:
		s.union(c)
	case *typed.Read:
		s.read(c)
	case *typed.Algorithm:
		s.algorithm(c)
	default:
		panic(fmt.Sprintf("plan: unknown clause %T", clause))
	}
}

func (s *sequence) match(m *typed.Match) {
	if s.pending == nil || !s.pending.canJoin(m) {
		s.flush()
		s.pending = newPattern(s.planner, m.At)
	}
	s.pending.add(m)
}

func (s *sequence) flush() {
	if s.pending == nil {
		return
	}
	steps, single := s.pending.plan(s.single, !s.serial)
	s.pending = nil
	s.add(steps...)
	s.multiply(single)
}

// multiply notes that a pattern has dropped or repeated rows.
func (s *sequence) multiply(single bool) {
	if s.incidental || s.single {
		s.order = nil
	}
	s.single, s.arranged = single, false
}

func (s *sequence) filter(c *typed.Filter) {
	cond := s.expr(c.Cond)
	if s.pending != nil && s.pending.canFilter() {
		s.pending.conds = append(s.pending.conds, conjuncts(cond)...)
		return
	}
	s.flush()
	s.add(&Filter{c.At, cond})
	s.arranged = false
}

// let inlines what is cheap. So a property is fetched where it is used, which is often after a sort or a limit.
func (s *sequence) let(c *typed.Let) {
	e := s.expr(c.Expr)
	if isCheap(e) {
		s.inlined[c.Var] = e
		return
	}
	s.flush()
	s.add(&Let{c.At, typed.Binding{Var: c.Var, Expr: e}})
	s.arranged = s.arranged && !s.needsSteps(e)
}

// finish returns the expressions to evaluate after the last step, and has the rows lie in order by then.
func (s *sequence) finish(exprs []*typed.Expr) []*typed.Expr {
	planned := s.exprs(exprs)
	for i, e := range planned {
		if s.needsSteps(e) {
			v := s.newVar("column", e.Type)
			s.add(&Let{typed.At{Span: e.Span}, typed.Binding{Var: v, Expr: e}})
			planned[i], s.arranged = ref(v), false
		}
	}
	s.arrange()
	return planned
}

func (s *sequence) unwind(c *typed.Unwind) {
	step := &Unwind{c.At, s.expr(c.List), c.Var, s.newVar("index", anInt)}
	s.add(step)
	first := s.single || s.order == nil
	if first {
		s.order, s.incidental, s.loose = nil, true, !s.single && !s.nested
	}
	s.order = append(slices.Clip(s.order), step.Index)
	s.arranged, s.sorter, s.single = first && !s.nested, nil, false
}

func (s *sequence) sort(at typed.At, keys []typed.SortKey) {
	if s.single {
		return
	}
	s.sorter = &Sort{At: at, Keys: keys, Rank: s.newVar("rank", anInt)}
	s.add(s.sorter)
	s.order, s.arranged = []*typed.Var{s.sorter.Rank}, true
}

func (s *sequence) restoreOrder(at typed.At) {
	keys := make([]typed.SortKey, len(s.order))
	for i, v := range s.order {
		keys[i].Expr = ref(v)
	}
	s.sort(at, keys)
}

// rank returns one INT64 that orders the rows, or nil if they have no order.
func (s *sequence) rank(at typed.At) *typed.Expr {
	if len(s.order) > 1 {
		s.restoreOrder(at)
	}
	if s.order == nil || s.single {
		return nil
	}
	return ref(s.order[0])
}

// arrange makes the rows lie in their order, if they have one.
func (s *sequence) arrange() {
	if s.order == nil || s.single || s.loose && !s.arranged {
		return
	}
	if !s.arranged {
		s.restoreOrder(typed.At{})
	}
	if s.sorter != nil {
		s.sorter.Relied = true
	}
}

func (s *sequence) slice(c *typed.Slice) {
	s.arrange()
	step := &Slice{At: c.At, Skip: s.expr(c.Skip), Limit: s.expr(c.Limit)}
	if s.nested {
		if s.order != nil && !s.single {
			step.Rank = s.sorter.Rank
		}
		s.add(step)
		s.arranged = false
		return
	}
	if s.sorter != nil && s.arranged && s.sorter.Top == nil && step.Limit != nil && !s.options.NoRewrites && s.onlyLetsSince(s.sorter) {
		s.sorter.Top = step
	}
	s.add(step)
	s.single = s.single || step.Limit != nil && step.Limit.Op == typed.OpInt && step.Limit.Int <= 1
}

func (s *sequence) onlyLetsSince(step Step) bool {
	return !slices.ContainsFunc(s.steps[slices.Index(s.steps, step)+1:], func(later Step) bool {
		_, isLet := later.(*Let)
		return !isLet
	})
}

func (s *sequence) group(c *typed.Group) {
	rank := s.rank(c.At)
	step := &Group{At: c.At, Keys: s.bindings(c.Keys)}
	for _, a := range c.Aggregates {
		planned := &Aggregate{Aggregate: *a}
		planned.Arg, planned.Percentile = s.expr(a.Arg), s.expr(a.Percentile)
		switch {
		case a.Func == typed.Collect:
			planned.Rank = rank
		case a.Func == typed.Count && !a.Distinct && a.Arg != nil && isCheap(planned.Arg) && !planned.Arg.Type.Nullable:
			planned.Arg = nil
		}
		step.Aggregates = append(step.Aggregates, planned)
	}
	s.order, s.arranged, s.single = nil, false, s.single || len(c.Keys) == 0 && !s.nested
	if rank != nil && len(c.Keys) > 0 && !s.loose {
		// Groups keep the order of their first rows.
		first := typed.Aggregate{Span: c.Span, Var: s.newVar("rank", anInt), Func: typed.Min, Arg: rank}
		step.Aggregates, s.order = append(step.Aggregates, &Aggregate{Aggregate: first}), []*typed.Var{first.Var}
	}
	s.add(step)
}

func (p *planner) bindings(bindings []typed.Binding) []typed.Binding {
	planned := make([]typed.Binding, len(bindings))
	for i, b := range bindings {
		planned[i] = typed.Binding{Var: b.Var, Expr: p.expr(b.Expr)}
	}
	return planned
}

func (s *sequence) optional(c *typed.Optional) {
	body := &sequence{planner: s.planner, single: s.single, nested: true}
	body.clauses(c.Body)
	s.add(&Optional{c.At, body.steps, s.bindings(c.Outputs)})
	s.multiply(body.single)
}

func (s *sequence) union(c *typed.Union) {
	step := &Union{At: c.At, Vars: c.Vars}
	for _, branch := range c.Branches {
		body := &sequence{planner: s.planner, single: s.single, nested: s.nested}
		body.clauses(branch.Clauses)
		values := body.finish(branch.Values)
		step.Branches = append(step.Branches, &Branch{body.steps, values})
	}
	s.add(step)
	s.single = false
}

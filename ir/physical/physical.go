// Package physical decides how an optimized plan runs: what is computed ahead and in which order, where rows stay in
// registers and where they must be gathered, which search finds a range, and what may stop early. It is the compiler's own
// and no API.
package physical

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Plan is all that lowering needs to know of a query.
type Plan struct {
	Query *typed.Query
	// Params is logical.Query.Params.
	Params []*typed.Var
	// Constants are evaluated first, once for all rows.
	Constants []*typed.Expr
	// Ahead lists the tables that are filled next, each after those that it uses.
	Ahead []Table
	Main  *Branch
	// Subqueries holds the steps of each subquery that is left in an expression. One lane runs them as nested loops.
	Subqueries map[*logical.Subquery]*Branch

	// steps lists them all.
	steps []*Step
}

// Table is a set, the rows that a join looks into, or the lists of an upward Neighbours. Exactly one of Set, Join and Ranked is there.
type Table struct {
	Set *logical.Set
	// Branches and Again are the set's.
	Branches []*Branch
	Again    *Branch
	Join     *Step
	Ranked   *logical.Neighbours
}

// Branch is a logical.Branch as steps.
type Branch struct {
	logical.Branch
	Steps []*Step
}

// Step is an operator with the way in which it runs.
type Step struct {
	logical.Op
	// Before and Live are the variables that are needed before it and after it.
	Before, Live logical.Vars
	// Single is set if at most one row arrives in a call, and Vast if far more may leave than the graph has elements.
	Single, Vast bool
	// Bulk is logical.Context.IsBulk for the rows that arrive. Dense is set on a Group that has an entry for each node of a table.
	Bulk, Dense bool
	// Bodies are the operator's nested plans.
	Bodies []*Branch
	// Inlined is set on a product with the one empty row, whose rows are those of its body. Other joins are filled ahead.
	Inlined bool
	// Until, if set, is a later step that can have enough rows. Work is then taken in small windows, and ends once it has.
	Until *Step
	// Limit is set on such a step, and on a Sort that need not order the rows past it.
	Limit *logical.Slice
	// InOrder is set if only the first rows in the order of the outermost windows are enough, and not just any.
	InOrder bool
	// Streamed is set on a Sort with a Limit whose rows may be many, so that it keeps only the best so far.
	Streamed bool
}

type planner struct {
	*Plan
	unplanned map[*typed.Set]*logical.Set
}

// Build plans an optimized query.
func Build(q *logical.Query) *Plan {
	p := &planner{
		Plan:      &Plan{Query: q.Checked, Params: q.Params, Subqueries: map[*logical.Subquery]*Branch{}},
		unplanned: map[*typed.Set]*logical.Set{},
	}
	for _, set := range q.Sets {
		p.unplanned[set.Set] = set
	}
	for _, set := range q.Sets {
		if set.Asserts {
			p.use(set.Set)
		}
	}
	p.Main = p.branch(q.Main, q.Context(), nil, nil)
	return p.Plan
}

// branch plans the steps after which a branch's values and the variables in live are needed. Its rows go on to until.
func (p *planner) branch(b logical.Branch, c logical.Context, live logical.Vars, until *Step) *Branch {
	nodes := b.Nodes()
	planned := &Branch{Branch: b, Steps: make([]*Step, len(nodes))}
	live = live.With(logical.Free(b.Values...)...)
	for i, n := range slices.Backward(nodes) {
		step := &Step{Op: n.Op, Live: live, Before: n.Before(live), Single: c.After(n.Input).Single, Until: until}
		step.Vast, step.Bulk = n.Most == logical.Many || !n.Single() && !c.Single, c.IsBulk(n.Input)
		if slice, ok := n.Op.(*logical.Slice); ok && !c.Nested && !live.Has(slice.Rank) {
			step.Before = step.Before.Without(slice.Rank) // the rows lie in that order
		}
		until = step.passOn(planned.Steps[i+1:], c)
		planned.Steps[i], live = step, step.Before
	}
	for i, step := range planned.Steps {
		step.stopInOrder(planned.Steps[:i])
		if _, sorts := step.Op.(*logical.Sort); sorts && step.Limit != nil {
			step.Streamed = step.InOrder || step.Bulk || outgrowNodes(planned.Steps[:i])
		}
		step.Dense = !c.Nested && step.Bulk && step.groupsMostNodes(planned.Steps[:i])
	}
	for i, step := range planned.Steps {
		p.complete(step, nodes[i], c)
	}
	p.exprs(b.Values)
	return planned
}

// passOn settles the step's Limit, given the steps after it, and returns the Until of the step before.
func (s *Step) passOn(later []*Step, c logical.Context) (until *Step) {
	switch op := s.Op.(type) {
	case *logical.Slice:
		if op.Limit != nil {
			s.Limit = op
			return s
		}
	case *logical.Sort:
		if !c.Nested {
			s.Limit = nextLimit(later)
		}
	case *logical.Group:
		if s.Limit = nextLimit(later); len(op.Aggregates) == 0 && len(op.Keys) > 0 && s.Limit != nil {
			return s
		}
		s.Limit = nil
	}
	if s.gathers() {
		return nil
	}
	return s.Until
}

// stopInOrder lets a top-k end the work early if it only restores the order of an earlier step's rows. Those are taken in
// that order, so the first few windows of them give the best. If a DISTINCT lies between, it is that which has enough.
func (s *Step) stopInOrder(earlier []*Step) {
	sort, ok := s.Op.(*logical.Sort)
	if !ok || s.Limit == nil || sort.Keys[0].Descending {
		return
	}
	key, stopping := sort.Keys[0].Expr, s
	if last := len(earlier) - 1; last >= 0 {
		if g, ok := earlier[last].Op.(*logical.Group); ok && len(g.Aggregates) == 1 && g.Aggregates[0].First && logical.IsVar(key, g.Aggregates[0].Var) {
			key, stopping, earlier = logical.MajorRank(g.Aggregates[0].Arg), earlier[last], earlier[:last]
		}
	}
	for i, step := range slices.Backward(earlier) {
		var rank *typed.Var
		switch op := step.Op.(type) {
		case *logical.Sort:
			rank = op.Rank
		case *logical.Unwind:
			if step.Single {
				rank = op.Index
			}
		}
		if logical.IsVar(key, rank) {
			stopping.Limit, stopping.InOrder = s.Limit, true
			for _, between := range earlier[i:] {
				between.Until = stopping
			}
			return
		}
		if step.gathers() {
			return
		}
	}
}

// outgrowNodes reports whether the rows since the last step that held them come from a range of numbers, or from the
// relationships of many nodes.
func outgrowNodes(steps []*Step) bool {
	for _, step := range slices.Backward(steps) {
		switch op := step.Op.(type) {
		case *logical.Unwind:
			if logical.IsCall(op.List, "range_int") {
				return true
			}
		case *logical.Expand:
			if !step.Single && !op.Into && op.Count == nil && !op.Arms.ToOne() {
				return true
			}
		}
		if step.gathers() {
			break
		}
	}
	return false
}

// groupsMostNodes reports whether the step groups by a node alone, and follows only whole tables and their relationships.
func (s *Step) groupsMostNodes(earlier []*Step) bool {
	g, ok := s.Op.(*logical.Group)
	if !ok || len(g.Keys) != 1 || s.Limit != nil || slices.ContainsFunc(g.Aggregates, func(a logical.Aggregate) bool { return a.Func == typed.Collect || a.First }) {
		return false
	}
	if t := g.Keys[0].Expr.Type; t.Kind != abi.Node || t.Nullable || len(t.Tables) != 1 {
		return false
	}
	return !slices.ContainsFunc(earlier, func(step *Step) bool {
		switch op := step.Op.(type) {
		case *logical.Scan, *logical.ScanRels, *logical.Expand, *logical.Neighbours, *logical.CountPairs, *logical.Let:
			return false
		case *logical.Group:
			return !op.Merging
		}
		return true
	})
}

// gathers reports whether the step, outside any Apply, needs all its rows before it gives any.
func (s *Step) gathers() bool {
	switch op := s.Op.(type) {
	case *logical.Sort, *logical.Group, *logical.Slice, *logical.Hash:
		return true
	case *logical.Repeat:
		return op.Paths == logical.CommonEnds
	}
	return NeedsAllRows(s.Op)
}

// nextLimit returns the Slice with a limit that some steps start with, apart from those that keep every row.
func nextLimit(steps []*Step) *logical.Slice {
	for _, step := range steps {
		if _, ok := step.Op.(*logical.Let); !ok {
			slice, _ := step.Op.(*logical.Slice)
			if slice == nil || slice.Limit == nil {
				return nil
			}
			return slice
		}
	}
	return nil
}

// complete plans what is nested in a step, and what it uses.
func (p *planner) complete(step *Step, n *logical.Node, c logical.Context) {
	p.steps = append(p.steps, step)
	parts, until, live := logical.PartsOf(step.Op), step.Until, logical.Vars(nil)
	p.exprs(slices.Concat(parts.Exprs, parts.Inner))
	switch op := step.Op.(type) {
	case *logical.Read:
		p.use(op.Set)
	case *logical.Neighbours:
		if op.Upward && !slices.ContainsFunc(p.Ahead, func(t Table) bool { return t.Ranked != nil && slices.Equal(t.Ranked.Sides[0].Arms, op.Sides[0].Arms) }) {
			p.Ahead = append(p.Ahead, Table{Ranked: op})
		}
	case *logical.Join:
		live, step.Inlined = step.Live.Among(op.Build.Columns), len(op.Keys) == 0 && n.Input.Op == nil && !c.Nested
		if !step.Inlined {
			until = nil
			defer func() { p.Ahead = append(p.Ahead, Table{Join: step}) }()
		}
	case *logical.Fold:
		until = nil
	case *logical.Apply:
		if op.Kind == logical.Scalar {
			until = nil
		}
	}
	for _, body := range parts.Bodies {
		step.Bodies = append(step.Bodies, p.branch(body, c.Bodies(n), live, until))
	}
}

func (p *planner) exprs(exprs []*typed.Expr) {
	for _, e := range exprs {
		e.Walk(func(e *typed.Expr) bool {
			p.use(e.Set)
			p.noteConstants(e)
			if sub := logical.SubqueryOf(e); sub != nil && p.Subqueries[sub] == nil {
				p.Subqueries[sub] = p.branch(sub.Branch, logical.Context{Nested: true, InExpr: true}, sub.Live(), nil)
			}
			return true
		})
	}
}

// use has a set filled ahead, unless it is already or a step fills it.
func (p *planner) use(used *typed.Set) {
	set := p.unplanned[used]
	if set == nil {
		return
	}
	delete(p.unplanned, used)
	table := Table{Set: set, Branches: logical.Each(set.Branches, func(b logical.Branch) *Branch { return p.branch(b, logical.FirstRound, nil, nil) })}
	if set.Again != nil {
		table.Again = p.branch(*set.Again, logical.LaterRound, nil, nil)
	}
	p.Ahead = append(p.Ahead, table)
}

// Tables returns the node and relationship tables whose elements the plan can meet, parameters aside.
func (p *Plan) Tables() (nodes, rels []int) {
	add := func(arms logical.Arms) {
		nodes, rels = append(append(nodes, arms.Starts()...), arms.Ends()...), append(rels, arms.Tables()...)
	}
	for _, step := range p.steps {
		switch op := step.Op.(type) {
		case *logical.Scan:
			nodes = append(nodes, op.Tables.Indexes...)
		case *logical.Lookup:
			nodes = append(nodes, op.Tables.Indexes...)
		case *logical.Probe:
			nodes = append(nodes, op.Tables.Indexes...)
			add(op.Arms)
		case *logical.Expand:
			add(op.Arms)
		case *logical.ScanRels:
			add(op.Arms)
		case *logical.Neighbours:
			for _, side := range op.Sides {
				add(side.Arms)
			}
		case *logical.Repeat:
			add(op.Arms)
		case *logical.Algorithm:
			nodes = append(nodes, op.NodeTables...)
			add(op.Arms)
		}
	}
	return logical.SortedSet(nodes), logical.SortedSet(rels)
}

// Loops reports whether the step's expressions loop over a subquery or a list.
func (s *Step) Loops() bool {
	return slices.ContainsFunc(logical.PartsOf(s.Op).Exprs, func(e *typed.Expr) bool {
		return logical.Contains(e, func(e *typed.Expr) bool { return e.Plan != nil || len(e.Locals) > 0 && e.Op != typed.OpLet })
	})
}

// NeedsAllRows reports whether an operator, or one that is nested in it, cannot take its rows a window at a time.
func NeedsAllRows(op logical.Op) bool {
	switch op.(type) {
	case *logical.Transform, *logical.Algorithm:
		return true
	case *logical.Join:
		return false
	}
	return slices.ContainsFunc(logical.PartsOf(op).Bodies, func(body logical.Branch) bool { return slices.ContainsFunc(body.Ops(), NeedsAllRows) })
}

package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// pattern is a Match that is being turned into joins.
type pattern struct {
	*optimizer
	*logical.Match
	context logical.Context
	conds   []condition
	// needs holds, for a range that waits, the variables of the pattern that must have values before it is followed.
	needs map[*typed.Var]logical.Vars
	// asWritten tests every condition at the end.
	asWritten bool
	// avoid, if set, is a node not to start from.
	avoid *typed.Var
}

// condition is one of a Match's, with what is asked of it again and again.
type condition struct {
	*typed.Expr
	free            logical.Vars
	fails, volatile bool
}

func (o *optimizer) newPattern(m *logical.Match, c logical.Context) *pattern {
	pt := &pattern{optimizer: o, Match: copyOf(m), context: c, needs: map[*typed.Var]logical.Vars{}}
	for i, e := range pt.Edges {
		left, right := pt.node(e.Left).Tables, pt.node(e.Right).Tables
		o.work.spend(len(m.Nodes) + len(e.Arms)*len(left)/32)
		if pt.Edges[i].Arms = e.Arms.Between(left, right); e.Range != nil {
			pt.Edges[i].Arms = e.Arms.Along(left, right)
		}
	}
	pt.conds = logical.Each(m.Conds, func(e *typed.Expr) condition {
		return condition{e, logical.Free(e), logical.MayFail(e), logical.IsVolatile(e)}
	})
	for _, e := range pt.Edges {
		if needs := pt.needsOf(e); len(needs) > 0 {
			pt.needs[e.Rel] = needs
		}
	}
	return pt
}

// needsOf lists what the tests of a shortest range use of the pattern. Its choice of paths also depends on the edges with
// which it must not share a relationship.
func (pt *pattern) needsOf(e logical.PatternEdge) logical.Vars {
	if e.Range == nil {
		return nil
	}
	needs := throughPaths(pt.Match, e.Conds...).Without(e.Left, e.Right, e.Rel, e.Range.Hops).With(e.Range.Tested()...)
	for _, path := range pt.Paths {
		needs = needs.Without(path.Var)
	}
	for _, other := range pt.Edges {
		if e.IsShortest() && other.Rel != e.Rel && areRivals(e, other) {
			needs = needs.With(other.Rel)
		}
	}
	if len(needs) == 0 {
		return nil
	}
	return needs.Among(logical.VarsOf(logical.PartsOf(pt.Match).Defines...))
}

func (pt *pattern) node(v *typed.Var) *logical.PatternNode { return &pt.Nodes[nodeIndex(pt.Match, v)] }

// partial is a plan for a part of a pattern. Its methods return another.
type partial struct {
	*pattern
	rows *logical.Node
	// missing holds the pattern's variables that have no value yet.
	missing logical.Vars
	// reached lists the nodes that have one, the latest last.
	reached []*typed.Var
	// waiting lists the conditions that are not yet applied, and tried those of them that have thinned out the rows already.
	waiting, tried []int
}

// begin starts from the rows before the pattern.
func (pt *pattern) begin(input *logical.Node) partial {
	p := partial{pattern: pt, rows: input, missing: logical.VarsOf(logical.PartsOf(pt.Match).Defines...)}
	for i := range pt.conds {
		p.waiting = append(p.waiting, i)
	}
	for _, n := range pt.Nodes {
		if !n.Bound {
			continue
		}
		if n.Var.Type.Nullable || !slices.Equal(n.Tables, n.Var.Type.Tables) || len(n.Tables) == 0 {
			p.rows = p.rows.Then(pt.restrict(n.Var))
		}
		p.reached = append(p.reached, n.Var)
	}
	return p.then()
}

func (pt *pattern) restrict(v *typed.Var) logical.Op {
	n := pt.node(v)
	return &logical.Restrict{At: typed.At{Span: n.Span}, Node: v, Tables: pt.NodeTables(n.Tables)}
}

// then appends operators, and after them the named paths and the conditions that they complete.
func (p partial) then(ops ...logical.Op) partial {
	p.work.spend(6*(len(p.Nodes)+len(p.Edges)) + len(p.waiting))
	for _, op := range ops {
		p.rows = p.rows.Then(op)
		for _, n := range p.Nodes {
			if p.missing.Has(n.Var) && p.rows.Defines.Has(n.Var) {
				p.reached = append(slices.Clip(p.reached), n.Var)
			}
		}
		p.missing = p.missing.Without(p.rows.Defines...)
	}
	for _, path := range p.Paths {
		if p.missing.Has(path.Var) && !p.missing.HasAny(logical.Free(path.Expr)...) {
			p.rows, p.missing = p.rows.Then(logical.NewLet(path.Var, path.Expr)), p.missing.Without(path.Var)
		}
	}
	if p.asWritten {
		return p
	}
	p.waiting = slices.DeleteFunc(slices.Clone(p.waiting), func(i int) bool {
		cond := p.conds[i]
		switch {
		case cond.volatile || p.missing.HasAny(cond.free...):
		case !cond.fails:
			p.rows = p.rows.Then(p.filter(i))
			return true
		case len(p.missing) > 0 && !slices.Contains(p.tried, i) && len(logical.Subqueries(cond.Expr)) == 0:
			p.rows, p.tried = p.rows.Then(logical.NewFilter(logical.Try(cond.Expr, logical.Bool(true)))), append(slices.Clip(p.tried), i)
		}
		return false
	})
	return p
}

func (p partial) filter(cond int) logical.Op {
	filter := logical.NewFilter(p.conds[cond].Expr)
	filter.Recheck = slices.Contains(p.tried, cond)
	return filter
}

// finish applies the conditions that had to wait for complete matches, in their order.
func (p partial) finish() *logical.Node { return p.rows.Then(logical.Each(p.waiting, p.filter)...) }

// settling notes that the next operator sees to a condition, and trying that it comes close.
func (p partial) settling(cond int) partial {
	p.waiting = slices.DeleteFunc(slices.Clone(p.waiting), func(i int) bool { return i == cond })
	return p
}

func (p partial) trying(cond int) partial {
	p.tried = append(slices.Clip(p.tried), cond)
	return p
}

func (p partial) scan(n logical.PatternNode) partial {
	return p.then(&logical.Scan{At: typed.At{Span: n.Span}, Node: n.Var, Tables: p.NodeTables(n.Tables)})
}

// follow joins an edge, from an end that has a value.
func (p partial) follow(e logical.PatternEdge, from *typed.Var) partial {
	to, arms := e.Right, e.Arms
	if from != e.Left {
		to, arms = e.Left, arms.Reversed()
	}
	into, rivals := !p.missing.Has(to), p.rivals(e)
	if e.Range != nil {
		r := copyOf(e.Range)
		r.From, r.To, r.Into, r.Arms, r.Reversed = from, to, into, arms, from != e.Left
		r.FromTables, r.Tables = p.node(from).Tables, p.node(to).Tables
		for _, rival := range rivals {
			r.Where = append(r.Where, avoids(r.Rel, rival))
		}
		if r.Paths.Ranked() {
			return p.then(p.ranking(r, e.Conds)...)
		}
		return p.pruning(r, e.Range).then(r)
	}
	expand := &logical.Expand{At: typed.At{Span: e.Span}, From: from, Rel: e.Rel, To: to, Arms: arms, Into: into}
	ops := []logical.Op{expand}
	for _, rival := range rivals {
		if rival.Range == nil {
			expand.Except = append(expand.Except, rival.Rel)
		} else {
			ops = append(ops, logical.NewFilter(avoids(e.Rel, rival)))
		}
	}
	return p.then(ops...)
}

// ranking is a ranked range, the tests that its paths must pass to count, and the counting.
func (p partial) ranking(r *logical.Repeat, conds []*typed.Expr) []logical.Op {
	ops, used := []logical.Op{r}, logical.Free(conds...)
	for _, path := range p.Paths {
		if used.Has(path.Var) && p.missing.Has(path.Var) {
			ops = append(ops, logical.NewLet(path.Var, path.Expr))
		}
	}
	for _, cond := range conds {
		ops = append(ops, logical.NewFilter(cond))
	}
	return append(ops, &logical.Settle{At: r.At, Ticket: r.Ticket, Count: r.Count})
}

// pruning moves the conditions on each repetition of a quantified pattern into its trails r, if the other elements of
// the pattern that they use have values by now.
func (p partial) pruning(r, written *logical.Repeat) partial {
	if r.Part == nil || r.Paths != logical.Trails || p.asWritten {
		return p
	}
	for _, i := range p.waiting {
		steps, test := partTest(p.Match, p.conds[i].Expr)
		if steps != written || p.conds[i].volatile || logical.NeedsOps(test) || p.missing.HasAny(logical.Free(test)...) ||
			!logical.VarsOf(logical.PartsOf(p.Match).Defines...).HasAny(logical.Free(test)...) {
			continue
		}
		if p.conds[i].fails {
			r.PartWhere = append(r.PartWhere, logical.Try(test, logical.Bool(true)))
		} else {
			r.PartWhere, p = append(r.PartWhere, test), p.settling(i)
		}
	}
	return p
}

func areRivals(a, b logical.PatternEdge) bool {
	return a.Clause == b.Clause && !a.Shares && !b.Shares && a.Arms.Overlaps(b.Arms)
}

// rivals lists the edges that have values, and with which an edge must not share a relationship.
func (p partial) rivals(e logical.PatternEdge) (rivals []logical.PatternEdge) {
	for _, other := range p.Edges {
		if !p.missing.Has(other.Rel) && areRivals(e, other) {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

// avoids holds where an edge does not use a relationship.
func avoids(rel *typed.Var, e logical.PatternEdge) *typed.Expr {
	if e.Range == nil {
		return logical.Condition(typed.OpNotEqual, e.Span, logical.Ref(rel), logical.Ref(e.Rel))
	}
	return logical.Not(logical.Condition(typed.OpIn, e.Span, logical.Ref(rel), logical.Ref(e.Rel)))
}

// open lists the edges that can be followed next, each with the end to start from. Those of the latest node come first,
// so that on a tie one branch of the pattern is finished before the next begins.
func (p partial) open() (edges []logical.PatternEdge, starts []*typed.Var) {
	p.work.spend(len(p.reached) * len(p.Edges) / 8)
	seen := map[*typed.Var]bool{}
	for _, known := range slices.Backward(p.reached) {
		for _, e := range p.Edges {
			if e.Left != known && e.Right != known || !p.missing.Has(e.Rel) || seen[e.Rel] || p.missing.HasAny(p.needs[e.Rel]...) {
				continue
			}
			seen[e.Rel] = true
			// Between two known nodes the start is the earlier, whose list is shared by more rows.
			from, other, arms := known, e.Right, e.Arms
			if known != e.Left {
				other, arms = e.Left, arms.Reversed()
			}
			if !p.missing.Has(other) && !arms.ToOne() {
				from = other
			}
			edges, starts = append(edges, e), append(starts, from)
		}
	}
	return edges, starts
}

func (p partial) unreached() []logical.PatternNode {
	return slices.DeleteFunc(slices.Clone(p.Nodes), func(n logical.PatternNode) bool { return !p.missing.Has(n.Var) })
}

// expandMatches turns each Match that is left into joins, in the order in which it is written.
func (o *optimizer) expandMatches(b logical.Branch, c logical.Context) logical.Branch {
	return o.replaceMatches(b, c, func(pt *pattern, input *logical.Node) *logical.Node {
		pt.asWritten = true
		p := pt.begin(input)
		for len(p.missing) > 0 {
			if edges, starts := p.open(); len(edges) > 0 {
				p = p.follow(edges[0], starts[0])
			} else {
				p = p.scan(p.unreached()[0])
			}
		}
		return p.finish()
	})
}

func (o *optimizer) replaceMatches(b logical.Branch, c logical.Context, join func(*pattern, *logical.Node) *logical.Node) logical.Branch {
	rows := o.Start()
	for _, op := range b.Ops() {
		if m, ok := op.(*logical.Match); ok {
			rows = join(o.newPattern(m, c), rows)
		} else {
			rows = rows.Then(op)
		}
	}
	b.Node = rows
	return b
}

package gather

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

const startHelp = "give the first node a key or a filter"

func isMatch(op logical.Op) bool {
	_, ok := op.(*logical.Match)
	return ok
}

func conditionsOf(op logical.Op) []*typed.Expr {
	switch op := op.(type) {
	case *logical.Match:
		return op.Conds
	case *logical.Filter:
		return []*typed.Expr{op.Cond}
	default:
		return nil
	}
}

// failsOnPart reports whether e could fail for a row only because nothing was gathered for that row.
func failsOnPart(e *typed.Expr) bool {
	return len(logical.Subqueries(e)) > 0 && logical.MayFail(logical.Rewrite(e, func(e *typed.Expr) *typed.Expr {
		if logical.IsCall(e, "add_int") && e.Args[0].Op == typed.OpCountRows && e.Args[1].Op == typed.OpCountRows {
			return logical.SmallSum(e.Args[0], e.Args[1]) // a total degree
		}
		return nil
	}))
}

// decisive returns the conditions that a match must pass, in the pattern or right after it. They end before anything that
// must not see a row which they would drop.
func decisive(m *logical.Match, later []logical.Op) (conds []*typed.Expr) {
	for i, op := range slices.Concat([]logical.Op{m}, later) {
		if let, ok := op.(*logical.Let); ok && !failsOnPart(let.Expr) {
			continue
		} else if _, ok := op.(*logical.Filter); !ok && i > 0 {
			break
		}
		own := conditionsOf(op)
		if end := slices.IndexFunc(own, failsOnPart); end >= 0 {
			return conjuncts(append(conds, own[:end]...)...)
		}
		conds = append(conds, own...)
	}
	return conjuncts(conds...)
}

// A pattern is a Match while its nodes get their origins: first where it starts, and from there along its edges.
type pattern struct {
	*analysis
	*logical.Match
	s      *scope
	conds  []*typed.Expr
	placed map[*typed.Var]bool
	left   []logical.PatternEdge
}

func (a *analysis) match(m *logical.Match, later []logical.Op, s *scope) {
	p := &pattern{analysis: a, Match: m, s: s, conds: decisive(m, later), placed: map[*typed.Var]bool{}, left: slices.Clone(m.Edges)}
	if s.empty = s.empty || p.cannotMatch(); s.empty {
		return
	}
	for _, n := range m.Nodes {
		if n.Bound {
			p.place(n.Var, s.of(n.Var))
		}
	}
	for len(p.left) > 0 || len(p.placed) < len(m.Nodes) {
		if i := slices.IndexFunc(p.left, func(e logical.PatternEdge) bool { return p.placed[e.Left] || p.placed[e.Right] }); i >= 0 {
			e := p.left[i]
			p.left = slices.Delete(p.left, i, i+1)
			p.follow(e)
		} else {
			p.start()
		}
	}
	for _, path := range m.Paths {
		s.define(a.expr(path.Expr, s), path.Var)
	}
	for _, e := range m.Edges {
		if r := e.Range; r != nil {
			s.define(s.of(e.Rel), append(logical.ElementsOf(r.Part), r.Rel, r.Node, r.Earlier, r.Later)...)
			a.exprs(slices.Concat(r.Where, r.PartWhere, r.Consecutive, e.Conds), s)
		}
	}
	a.exprs(m.Conds, s)
}

func (p *pattern) cannotMatch() bool {
	return slices.ContainsFunc(p.conds, neverHolds) ||
		slices.ContainsFunc(p.Nodes, func(n logical.PatternNode) bool { return len(n.Tables) == 0 }) ||
		slices.ContainsFunc(p.Edges, func(e logical.PatternEdge) bool { return len(e.Arms) == 0 && (e.Range == nil || e.Range.Min > 0) })
}

func (p *pattern) place(node *typed.Var, os origins) {
	p.placed[node] = true
	p.s.define(os.where(p.testsOn(p.conds, node, nil, nil)), node)
}

// start places one node of a part of the pattern that has none yet. It prefers a key, and then goes by the written order,
// so that every pass of a chain starts at the same place.
func (p *pattern) start() {
	open := slices.DeleteFunc(slices.Clone(p.Nodes), func(n logical.PatternNode) bool { return p.placed[n.Var] })
	keyed := slices.DeleteFunc(slices.Clone(open), func(n logical.PatternNode) bool {
		return !slices.ContainsFunc(n.Keys, func(key logical.Key) bool {
			return len(p.testsOn(p.Conds[key.Cond:key.Cond+1], n.Var, nil, new(lists))) > 0
		})
	})
	for _, n := range slices.Concat(keyed, open) {
		if os, ok := p.startAt(p.conds, n.Var); ok {
			p.place(n.Var, os)
			return
		}
	}
	for _, e := range p.left {
		if os, ok := p.among(p.conds, e.Rel); ok {
			p.place(e.Left, os)
			return
		}
		if e.Range == nil && len(p.testsOn(p.conds, nil, e.Rel, nil)) > 0 {
			p.place(e.Left, origins{p.frontier(&Frontier{via: p.movesAlong(e.Arms, p.conds, e.Left, e.Rel)})})
			return
		}
	}
	if len(open[0].Keys) > 0 {
		refuse(open[0].Span, "finding nodes by values from the graph", "follow an edge to them, or pass their keys to a second query")
	}
	refuse(open[0].Span, "going through all nodes", startHelp)
}

// startAt returns the origins of a node that conditions alone confine.
func (a *analysis) startAt(conds []*typed.Expr, node *typed.Var) (origins, bool) {
	if os, ok := a.among(conds, node); ok {
		return os, true
	}
	f := new(Frontier)
	if f.tests = a.testsOn(conds, node, nil, &f.lists); len(f.tests) == 0 {
		return nil, false
	}
	return origins{a.frontier(f)}, true
}

// follow gathers an edge from an end that has been placed.
func (p *pattern) follow(e logical.PatternEdge) {
	near, far, arms, r := e.Left, e.Right, e.Arms, e.Range
	if r != nil {
		r = new(*r)
		r.Arms = arms
	}
	if !p.placed[near] {
		if near, far, arms = far, near, arms.Reversed(); r != nil {
			r = r.Back()
		}
	}
	from, rel, conds := p.s.of(near), e.Rel, p.conds
	w := walk{moves: p.movesAlong(arms, conds, near, rel), longest: oneMove}
	if r != nil {
		rel, conds = r.Rel, conjuncts(r.Where...)
		w = p.walkOf(r, conds)
	}
	w.end = p.testsOn(p.conds, far, nil, nil)

	ends, farKnown := p.s.of(far), p.placed[far]
	if !farKnown {
		ends, farKnown = p.among(p.conds, far)
	}
	all, gathered := p.among(conds, rel)
	switch all = all.with(from...); {
	case gathered && !farKnown:
		ends = all
	case gathered:
	case farKnown && r == nil:
		from.leave(w.moves)
	default:
		ends, all = p.travel(from, w)
	}
	p.place(far, ends)
	p.s.define(all.with(ends...), e.Rel)
}

// walkOf lets each move of a quantified pattern be any of its legs.
func (a *analysis) walkOf(r *logical.Repeat, each []*typed.Expr) walk {
	w := walk{longest: Bound{Most: r.Max}.within(r.Longest, r.Period()), stays: r.Min == 0, via: a.testsOn(each, r.Node, nil, nil)}
	if r.Part == nil {
		w.moves = a.movesAlong(r.Arms, each, nil, r.Rel)
		return w
	}
	conds := conjuncts(r.PartWhere...)
	for _, leg := range r.Legs() {
		for _, m := range a.movesAlong(leg.Arms, conds, leg.Left, leg.Rel) {
			m.tests = m.tests.with(a.testsOn(conds, leg.Left, nil, nil)...).with(a.testsOn(each, nil, r.Rel, nil)...)
			w.moves = append(w.moves, m)
		}
		if len(r.Part) == 1 {
			w.via = w.via.with(a.testsOn(conds, leg.Right, nil, nil)...)
		}
	}
	return w
}

// algorithm gathers what a search can reach, or for any other algorithm all that it sees.
func (a *analysis) algorithm(op *logical.Algorithm, s *scope) {
	if s.empty {
		return
	}
	all := a.exprs(op.Args[:], s)
	nodeConds, relConds := conjuncts(op.NodeCond), conjuncts(op.RelCond)
	w := walk{moves: a.movesAlong(op.Arms, relConds, nil, op.EachRel), longest: unbounded.within(op.Args[typed.Fanout], 1)}
	ends, gathered := a.among(relConds, op.EachRel)
	nodes, confined := a.among(nodeConds, op.EachNode)
	if op.Ends == nil && !confined && len(op.NodeTables) > 0 {
		if nodes, confined = a.startAt(nodeConds, op.EachNode); !confined {
			refuse(op.Span, "an algorithm over all nodes", "run it on a subgraph that starts from keys or a filter")
		}
	}
	switch all = all.with(nodes...).with(ends...); {
	case gathered:
	case confined:
		nodes.leave(slices.DeleteFunc(w.moves, func(m Move) bool { return m.Backward }))
	case op.Ends != nil:
		w.via = a.testsOn(nodeConds, op.EachNode, nil, nil)
		_, reached := a.travel(a.expr(op.Args[typed.Start], s), w)
		all = all.with(reached...)
	}
	s.define(all, append([]*typed.Var{op.EachNode, op.EachRel}, op.Vars...)...)
	a.exprs([]*typed.Expr{op.NodeCond, op.RelCond, op.Weight}, s)
}

package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// traverse gives the subgraph of a walk's complete matches, with its flags and labels.
func (t *builder) traverse(g view, w *chain.Walk) view {
	if !t.WithinLimit(w) {
		return g
	}
	tr := t.newTraversal(g, w)
	for _, e := range w.Edges[:max(len(w.Edges)-1, 0)] {
		if t.IsDropIn() && e.OutputMin != nil { // pygraphistry goes on from the slice, and gfqlc from all the step's ends
			t.Report(diag.Unsupported(e.Span, "a further edge step after `output_min_hops`").WithHelp("go on with `let` and `ref`"))
		}
	}
	var result view
	if tr.last() == 0 {
		result = view{nodes: tr.loneNodes(), rels: g.rels.narrowed(t.collect(w.Span, abi.Rel, nil, nil)), closed: true}
	} else {
		if tr.Symmetric() && !tr.seeded(0) && tr.seeded(tr.last()) {
			tr.mirror()
		}
		if result = tr.matched(); w.WaveFront {
			result.nodes, result.closed = g.nodes.narrowed(tr.waveFront(result.rels.Set)), false
		}
	}
	return tr.withColumns(result, tr.Walk != w)
}

// mirror starts the walk from its other end.
func (tr *traversal) mirror() {
	tr.Walk = tr.Mirrored()
	tr.slots = slotsOf(tr.Walk)
	slices.Reverse(tr.Places)
	slices.Reverse(tr.Rels)
}

// loneNodes is the nodes of a walk without edges. Unless they are looked up, the filter waits for whoever reads them.
func (tr *traversal) loneNodes() side {
	nodes := tr.in.nodes
	if tr.seeded(0) {
		return nodes.narrowed(tr.forward(0))
	}
	nodes = nodes.tested(func(x *typed.Var) (conds []*typed.Expr) {
		w := tr.newWalker(0)
		w.element = x
		for _, clause := range tr.enter(w, 0).Clauses {
			conds = append(conds, clause.(*typed.Filter).Cond)
		}
		return conds
	})
	return tr.checked(tr.Span, nodes, tr.Places[0])
}

// checked narrows a side that has just gained a test to the tables that can pass it. It also generates the test once,
// so that its mistakes are reported even if nothing reads the side.
func (t *builder) checked(at source.Span, s side, tables []int) side {
	s.tests[len(s.tests)-1](t.NewVar(at, "", abi.Type{Kind: s.Kind, Tables: tables}))
	s.Tables = tables
	return s
}

func (tr *traversal) matched() view {
	var moves []*flow
	for step, e := range tr.Edges {
		w := tr.newWalker(step)
		if e.NumbersEdges() || e.Name != nil && tr.last() > 1 {
			columns := w.read(tr.edgesAt(step))
			tr.slice(w.flow, e, w.Term(columns[len(columns)-1]))
		} else {
			w = tr.kept(step)
			w.element = w.rel
		}
		moves = append(moves, w.flow)
	}
	rels := tr.collect(tr.Span, abi.Rel, moves, nil)
	parts := func() (flows []*flow) {
		for end := range 2 {
			f := tr.newFlow(tr.Span)
			f.read(rels)
			f.element = f.Let("node", tr.Ends(f.At, f.element)[end])
			flows = append(flows, f)
		}
		for step, e := range tr.Edges {
			if e.Stays && e.OutputMin == nil && e.OutputMax == nil { // a slice keeps only edges and their ends
				flows = append(flows, tr.finish(tr.states(step), step+1).flow)
			}
			if tr.IsDropIn() && e.LabelSeeds && e.NodeLabel != nil && e.OutputMin != nil {
				flows = append(flows, tr.readStates(step, tr.backward(step)).flow)
			}
		}
		return flows
	}
	nodes := tr.in.nodes.narrowed(tr.collect(tr.Span, abi.Node, parts(), nil))
	nodes.parts = parts
	return view{nodes: nodes, rels: tr.in.rels.narrowed(rels), closed: true}
}

func (t *builder) slice(f *flow, e *chain.Edge, number typed.Term) {
	if e.OutputMin != nil {
		f.require(number(), typed.OpGreaterEqual, t.Bound(e.OutputMin))
	}
	if e.OutputMax != nil {
		f.require(number(), typed.OpLessEqual, t.Bound(e.OutputMax))
	}
}

// edgesAt is the edges of a step, each with its least move number if the step has a use for that.
func (tr *traversal) edgesAt(step int) *typed.Set {
	return tr.cached("edges", step, func() *typed.Set {
		w := tr.kept(step)
		if !tr.Edges[step].NumbersEdges() {
			return w.Distinct("edges", w.rel)
		}
		return w.summary("edges", w.Use(w.rel), w.depth, typed.Min)
	})
}

// nodesOf drops the carried values from a set of states.
func (tr *traversal) nodesOf(states *typed.Set) *typed.Set {
	if len(states.Columns) == 1 {
		return states
	}
	f := tr.newFlow(states.Span)
	return f.Distinct("nodes", f.read(states)[0])
}

// withColumns adds the flags and labels in the order of the steps, which is backwards if the walk was mirrored.
func (tr *traversal) withColumns(g view, mirrored bool) view {
	for i := range 2*tr.last() + 1 {
		if mirrored {
			i = 2*tr.last() - i
		}
		if i%2 == 1 {
			g = tr.withEdgeColumns(g, i/2)
			continue
		}
		for _, node := range tr.Nodes[i/2] {
			if node.Name != nil {
				g.nodes = g.nodes.with(tr.flag(*node.Name, tr.last() == 0, func() *typed.Set { return tr.nodesOf(tr.backward(i / 2)) }))
			}
		}
	}
	return g
}

func (tr *traversal) withEdgeColumns(g view, step int) view {
	e := tr.Edges[step]
	if e.Name != nil {
		g.rels = g.rels.with(tr.flag(*e.Name, tr.last() == 1, func() *typed.Set { return tr.edgesAt(step) }))
	}
	if label := e.EdgeLabel; label != nil {
		g.rels = g.rels.with(typecheck.AddedColumn{Name: label.Text, Value: func(x *typed.Var) *typed.Expr {
			return tr.lookUp(label.Span, tr.edgesAt(step), x, nil)
		}})
	}
	if e.NodeLabel != nil {
		g.nodes = g.nodes.with(tr.nodeLabel(step))
	}
	return g
}

// flag is a column that is true for the elements of a set or, if always is set, for all.
func (tr *traversal) flag(name chain.Name, always bool, members func() *typed.Set) typecheck.AddedColumn {
	at := name.Span
	if always {
		return typecheck.AddedColumn{Name: name.Text, Value: func(*typed.Var) *typed.Expr { return typed.Constant(at, true) }}
	}
	set := members()
	column := typecheck.AddedColumn{Name: name.Text, Value: func(x *typed.Var) *typed.Expr { return typed.InSet(at, set, typed.Use(at, x)) }}
	if !slices.ContainsFunc(tr.Edges, (*chain.Edge).NumbersEdges) { // a slice may leave some of them out
		column.Flagged = set
	}
	return column
}

func (tr *traversal) nodeLabel(step int) typecheck.AddedColumn {
	e, w := tr.Edges[step], tr.kept(step)
	at, arrivals := e.NodeLabel.Span, w.summary("hops", w.Use(w.element), w.depth, typed.Min)
	seeds := tr.nodesOf(tr.uncompared(chain.Position(2 * step)).forward(step))
	return typecheck.AddedColumn{Name: e.NodeLabel.Text, Value: func(x *typed.Var) *typed.Expr {
		number := tr.lookUp(at, arrivals, x, nil)
		if tr.IsDropIn() && !tr.IsHop && e.OutputMin != nil {
			number = tr.Cases(at, tr.Compare(typed.OpGreaterEqual, at, number, tr.Bound(e.OutputMin)), tr.lookUp(at, arrivals, x, nil), typed.Constant(at, nil))
		}
		switch {
		case e.LabelSeeds:
			return tr.Cases(at, typed.InSet(at, seeds, typed.Use(at, x)), typed.Integer(at, 0), number)
		case e.Direction == chain.Undirected:
			return tr.Cases(at, typed.InSet(at, seeds, typed.Use(at, x)), typed.Constant(at, nil), number)
		default:
			return number
		}
	}}
}

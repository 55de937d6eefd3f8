package expr

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/storage"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// storageOf returns where an arm's edges are stored.
func storageOf(arm logical.Arm) storage.Adjacency {
	return storage.Adjacency{Table: arm.Table, Pair: arm.Pair, Backward: arm.Backward}
}

// EdgesAt returns the positions of a node's edges in an arm, where cond holds.
func (l *Evaluator) EdgesAt(node value.Value, arm logical.Arm, cond kernel.Bool) (first, count kernel.U32) {
	first, count = l.B.U32(0).Var(), l.B.U32(0).Var()
	l.B.If(cond.And(l.InTables(node, arm.From)), func() { l.Storage.ReadRun(storageOf(arm), node, first, count) })
	return first, count
}

// EdgesTo narrows a run of edges to those that reach a node.
func (l *Evaluator) EdgesTo(node kernel.U32, arm logical.Arm, first, count kernel.U32) (kernel.U32, kernel.U32) {
	return l.Storage.EdgesTo(storageOf(arm), node, first, count)
}

// Adjacency is the spread from one node to the relationships and the nodes next to it.
func (l *Evaluator) Adjacency(arms logical.Arms, from, rel, to *typed.Var) pipeline.Spread {
	return pipeline.Spread{
		Arms: len(arms), Local: true, RunNeeds: []*typed.Var{from},
		Run: func(r *pipeline.Row, arm int) (first, count kernel.U32) {
			return l.EdgesAt(r.Get(from), arms[arm], l.B.Bool(true))
		},
		Backward: func(arm int) bool { return arms[arm].Backward },
		Bind: func(r *pipeline.Row, position kernel.U32, backward kernel.Bool) {
			number := l.Storage.RelAt(position, backward)
			r.Set(rel, value.Element(abi.Type{Kind: abi.Rel, Tables: arms.Tables()}, number))
			r.Set(to, pipeline.NodeIn(arms.Ends(), l.Storage.Neighbours(backward).At(position)))
		},
	}
}

// LoopsOnce drops the second sighting of a self-loop, where a pair is followed both ways.
func LoopsOnce(sp pipeline.Spread, arms logical.Arms, from, to *typed.Var) pipeline.Spread {
	if !slices.ContainsFunc(arms, func(a logical.Arm) bool { return a.SkipLoops }) {
		return sp
	}
	bind := sp.Bind
	sp.Drops, sp.BindNeeds = true, append(sp.BindNeeds, from)
	sp.Bind = func(r *pipeline.Row, position kernel.U32, backward kernel.Bool) {
		bind(r, position, backward)
		r.Drop.BreakIf(backward.And(r.Number(from).Eq(r.Number(to))))
	}
	return sp
}

func (l *Evaluator) expand(s *logical.Expand) pipeline.Spread {
	var sp pipeline.Spread
	if s.Into {
		sp = l.Adjacency(s.Arms, s.From, s.Rel, nil)
		sp.RunNeeds = append(sp.RunNeeds, s.To)
		sp.Run = func(r *pipeline.Row, arm int) (first, count kernel.U32) {
			return l.edgesBetween(r, s.From, s.To, s.Arms[arm])
		}
	} else {
		sp = LoopsOnce(l.Adjacency(s.Arms, s.From, s.Rel, s.To), s.Arms, s.From, s.To)
	}
	bind := sp.Bind
	sp.Drops, sp.BindNeeds = sp.Drops || len(s.Except) > 0, append(sp.BindNeeds, s.Except...)
	sp.Bind = func(r *pipeline.Row, position kernel.U32, backward kernel.Bool) {
		bind(r, position, backward)
		for _, other := range s.Except {
			r.Drop.BreakIf(r.Number(s.Rel).Eq(r.Number(other)))
		}
	}
	return sp
}

func (l *Evaluator) edgesBetween(r *pipeline.Row, start, end *typed.Var, arm logical.Arm) (first, count kernel.U32) {
	from, to := r.Get(start), r.Number(end)
	first, count = l.EdgesAt(from, arm, l.B.Bool(!arm.SkipLoops).Or(from.Number().Ne(to)))
	return l.EdgesTo(to, arm, first, count)
}

func (l *Evaluator) scanRels(s *logical.ScanRels) pipeline.Spread {
	sp := l.Adjacency(s.Arms, nil, s.Rel, s.To)
	sp.Local, sp.RunNeeds = false, nil
	sp.Run = func(_ *pipeline.Row, arm int) (first, count kernel.U32) {
		return l.Storage.AllEdges(storageOf(s.Arms[arm]), s.Arms[arm].From)
	}
	return sp
}

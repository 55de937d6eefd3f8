package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/storage"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// storageOf returns where an arm's edges are stored.
func storageOf(arm logical.Arm) storage.Adjacency {
	return storage.Adjacency{Table: arm.Table, Pair: arm.Pair, Backward: arm.Backward}
}

// edgesAt returns the positions of a node's edges in an arm, where cond holds.
func (l *lowerer) edgesAt(node value.Value, arm logical.Arm, cond kernel.Bool) (first, count kernel.U32) {
	first, count = l.B.U32(0).Var(), l.B.U32(0).Var()
	l.B.If(cond.And(l.InTables(node, arm.From)), func() { l.Storage.ReadRun(storageOf(arm), node, first, count) })
	return first, count
}

// edgesTo narrows a run of edges to those that reach a node.
func (l *lowerer) edgesTo(node kernel.U32, arm logical.Arm, first, count kernel.U32) (kernel.U32, kernel.U32) {
	return l.Storage.EdgesTo(storageOf(arm), node, first, count)
}

// adjacency is the spread from one node to the relationships and the nodes next to it.
func (l *lowerer) adjacency(arms logical.Arms, from, rel, to *typed.Var) spread {
	return spread{
		arms: len(arms), local: true, runNeeds: []*typed.Var{from},
		run: func(r *row, arm int) (first, count kernel.U32) {
			return l.edgesAt(r.get(from), arms[arm], l.B.Bool(true))
		},
		backward: func(arm int) bool { return arms[arm].Backward },
		bind: func(r *row, position kernel.U32, backward kernel.Bool) {
			number := l.Storage.RelAt(position, backward)
			r.set(rel, value.Element(abi.Type{Kind: abi.Rel, Tables: arms.Tables()}, number))
			r.set(to, nodeIn(arms.Ends(), l.Storage.Neighbours(backward).At(position)))
		},
	}
}

// loopsOnce drops the second sighting of a self-loop, where a pair is followed both ways.
func loopsOnce(sp spread, arms logical.Arms, from, to *typed.Var) spread {
	if !slices.ContainsFunc(arms, func(a logical.Arm) bool { return a.SkipLoops }) {
		return sp
	}
	bind := sp.bind
	sp.drops, sp.bindNeeds = true, append(sp.bindNeeds, from)
	sp.bind = func(r *row, position kernel.U32, backward kernel.Bool) {
		bind(r, position, backward)
		r.drop.BreakIf(backward.And(r.number(from).Eq(r.number(to))))
	}
	return sp
}

func (l *lowerer) expand(s *logical.Expand) spread {
	var sp spread
	if s.Into {
		sp = l.adjacency(s.Arms, s.From, s.Rel, nil)
		sp.runNeeds = append(sp.runNeeds, s.To)
		sp.run = func(r *row, arm int) (first, count kernel.U32) { return l.edgesBetween(r, s, s.Arms[arm]) }
	} else {
		sp = loopsOnce(l.adjacency(s.Arms, s.From, s.Rel, s.To), s.Arms, s.From, s.To)
	}
	bind := sp.bind
	sp.drops, sp.bindNeeds = sp.drops || len(s.Except) > 0, append(sp.bindNeeds, s.Except...)
	sp.bind = func(r *row, position kernel.U32, backward kernel.Bool) {
		bind(r, position, backward)
		for _, other := range s.Except {
			r.drop.BreakIf(r.number(s.Rel).Eq(r.number(other)))
		}
	}
	return sp
}

func (l *lowerer) edgesBetween(r *row, s *logical.Expand, arm logical.Arm) (first, count kernel.U32) {
	from, to := r.get(s.From), r.number(s.To)
	first, count = l.edgesAt(from, arm, l.B.Bool(!arm.SkipLoops).Or(from.Number().Ne(to)))
	return l.edgesTo(to, arm, first, count)
}

// degree counts the rows that an Expand would give, from the offsets alone.
func (l *lowerer) degree(r *row, s *logical.Expand) {
	b, node := l.B, r.get(s.From)
	total := b.U64(0).Var()
	// A relationship can be in two arms, as a self-loop, but is taken off once.
	excluded := make([]kernel.Bool, len(s.Except))
	for i := range excluded {
		excluded[i] = b.Bool(false)
	}
	for _, arm := range s.Arms {
		if s.Into {
			_, count := l.edgesBetween(r, s, arm)
			total.Set(total.Add(count.U64()))
			continue
		}
		first, count := l.edgesAt(node, arm, b.Bool(true))
		total.Set(total.Add(count.U64()))
		if arm.SkipLoops {
			_, loops := l.edgesTo(node.Number(), arm, first, count)
			total.Set(total.Sub(loops.U64()))
		}
		for i, other := range s.Except {
			excluded[i] = excluded[i].Or(l.Storage.InRun(storageOf(arm), r.number(other), node, first, count))
		}
	}
	for _, among := range excluded {
		total.Set(total.Sub(among.U64()))
	}
	r.drop.BreakIf(total.Is(0))
	r.set(s.Count, value.Int(total.I64()))
}

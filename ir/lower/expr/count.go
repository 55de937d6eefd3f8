package expr

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// degree counts the relationships of a side, less some others, and tells which of those it has. Unless to is nil, only the
// relationships that lead there count. Otherwise the offsets are enough.
func (l *Evaluator) degree(r *pipeline.Row, side logical.Side, to *typed.Var, except []*typed.Var) (total kernel.U64, has []kernel.Bool) {
	b, node := l.B, r.Get(side.From)
	// A relationship can be in two arms, as a self-loop, but is taken off once.
	total, has = b.U64(0), slices.Repeat([]kernel.Bool{b.Bool(false)}, len(except))
	for _, arm := range side.Arms {
		if to != nil {
			first, count := l.edgesBetween(r, side.From, to, arm)
			total = total.Add(count.U64())
			for i, other := range except {
				has[i] = has[i].Or(l.Storage.Among(storageOf(arm), r.Number(other), first, count))
			}
			continue
		}
		first, count := l.EdgesAt(node, arm, b.Bool(true))
		if total = total.Add(count.U64()); arm.SkipLoops {
			_, loops := l.EdgesTo(node.Number(), arm, first, count)
			total = total.Sub(loops.U64())
		}
		for i, other := range except {
			has[i] = has[i].Or(l.Storage.InRun(storageOf(arm), r.Number(other), node, first, count))
		}
	}
	for _, among := range has {
		total = total.Sub(among.U64())
	}
	return total, has
}

// countEdges counts the rows that an Expand would give.
func (l *Evaluator) countEdges(r *pipeline.Row, s *logical.Expand) {
	total, _ := l.degree(r, logical.Side{From: s.From, Arms: s.Arms}, onlyIf(s.Into, s.To), s.Except)
	r.Drop.BreakIf(total.Is(0))
	r.Set(s.Count, value.Int(total.I64()))
}

func (l *Evaluator) countPairs(r *pipeline.Row, s *logical.CountPairs) {
	left, inLeft := l.degree(r, s.Sides[0], s.To, s.Except)
	right, inRight := l.degree(r, s.Sides[1], s.To, s.Except)
	pairs := left.Mul(right)
	r.Drop.BreakIf(pairs.Is(0))
	pairs = pairs.Sub(l.inBoth(r, s.Sides[0], s.Sides[1], s.To))
	for i := range s.Except {
		pairs = pairs.Add(inLeft[i].And(inRight[i]).U64())
	}
	r.Drop.BreakIf(pairs.Is(0))
	l.FailIf(pairs.I64().Below(0), abi.FaultOverflow, CountOverflow)
	r.Set(s.Count, value.Int(pairs.I64()))
}

// inBoth counts the relationships that two sides share. At two nodes, those run between them, and the sides follow them in
// opposite directions. At one node, the sides follow them in the same direction, or they are its self-loops. Sides
// that both lead to an end share any only at one node.
func (l *Evaluator) inBoth(r *pipeline.Row, x, y logical.Side, end *typed.Var) kernel.U64 {
	b, from, to := l.B, r.Get(x.From), r.Number(y.From)
	total, oneNode := b.U64(0), b.Bool(true)
	if x.From != y.From {
		oneNode = from.Number().Eq(to)
	}
	for _, arm := range x.Arms {
		follows := func(backward bool) bool {
			return slices.ContainsFunc(y.Arms, func(a logical.Arm) bool { return a.Table == arm.Table && a.Pair == arm.Pair && a.Backward == backward })
		}
		same, opposite := follows(arm.Backward), follows(!arm.Backward)
		if !same && !opposite {
			continue
		}
		first, count := l.EdgesAt(from, arm, oneNode.Or(b.Bool(opposite && end == nil)))
		if end != nil {
			first, count = l.EdgesTo(r.Number(end), arm, first, count)
		}
		_, between := l.EdgesTo(to, arm, first, count)
		atOne := kernel.Select(b.Bool(same), count.Sub(between), b.U32(0))
		if !arm.SkipLoops {
			atOne = atOne.Add(between)
		}
		total = total.Add(kernel.Select(oneNode, atOne, between).U64())
	}
	return total
}

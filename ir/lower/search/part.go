package search

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A quantified path pattern takes its legs in turn, so the depth of a link says which leg comes next: its phase.

// phase returns the position of the leg that follows so many steps.
func (k *walker) phase(depth kernel.U32) kernel.U32 {
	if k.Period() == 1 {
		return k.B.U32(0)
	}
	return depth.Rem(depth.Like(uint32(k.Period())))
}

// steps is the spread from a tip to the steps that may follow it, with a self-loop once.
func (k *walker) steps() pipeline.Spread {
	if k.Period() == 1 {
		return expr.LoopsOnce(k.Adjacency(k.Arms, k.at, k.Rel, k.Node), k.Arms, k.at, k.Node)
	}
	var arms logical.Arms
	var legOf, bothWays []uint32
	for i, leg := range k.Legs() {
		arms, legOf = append(arms, leg.Arms...), append(legOf, slices.Repeat([]uint32{uint32(i)}, len(leg.Arms))...)
		if slices.ContainsFunc(leg.Arms, func(a logical.Arm) bool { return a.SkipLoops }) {
			bothWays = append(bothWays, uint32(i))
		}
	}
	sp, phase := k.Adjacency(arms, k.at, k.Rel, k.Node), k.Hidden("phase")
	sp.Prepare = func(r *pipeline.Row) { r.SetNumber(phase, k.phase(k.links.At(r.Number(k.tip)).Plus(linkDepth).U32())) }
	sp.RunNeeds = append(sp.RunNeeds, phase)
	sp.Run = func(r *pipeline.Row, arm int) (first, count kernel.U32) {
		return k.EdgesAt(r.Get(k.at), arms[arm], r.Number(phase).Is(legOf[arm]))
	}
	bind := sp.Bind
	sp.Drops, sp.Bind = len(bothWays) > 0, func(r *pipeline.Row, position kernel.U32, backward kernel.Bool) {
		bind(r, position, backward)
		for _, leg := range bothWays {
			tip := loadLink(k.links.At(r.Number(k.tip)))
			r.Drop.BreakIf(backward.And(tip.node.Eq(r.Number(k.Node))).And(k.phase(tip.depth).Is(leg)))
		}
	}
	return sp
}

// testPart drops a step that fails a condition of the part. Each is tested at the first leg that completes its elements,
// and reads those of earlier legs from the tip's parents. A search that merges paths leaves such conditions out.
func (k *walker) testPart(r *pipeline.Row, tip link) {
	elements := logical.ElementsOf(k.Legs())
	for leg := range k.Part {
		var conds []*typed.Expr
		earliest := 2 * leg
		for _, cond := range k.PartWhere {
			if first, last := extent(elements, logical.Free(cond)); max(last-1, 0)/2 == leg && (first >= 2*leg || !k.merges) {
				conds, earliest = append(conds, cond), min(earliest, first)
			}
		}
		if len(conds) == 0 {
			continue
		}
		k.B.If(k.phase(tip.depth).Is(uint32(leg)), func() {
			step := r.Fork(r.Drop)
			set := func(position int, number kernel.U32) {
				step.Set(elements[position], value.Element(elements[position].Type, number))
			}
			from, to := tip.node, r.Number(k.Node)
			if k.twoEnded() {
				forward := tip.owner.Mask(1).Is(0)
				from, to = kernel.Select(forward, from, to), kernel.Select(forward, to, from)
			}
			set(2*leg, from)
			set(2*leg+1, r.Number(k.Rel))
			set(2*leg+2, to)
			for at, position := tip, 2*leg; position > earliest; position -= 2 {
				set(position-1, at.rel)
				at = loadLink(k.links.At(at.parent))
				set(position-2, at.node)
			}
			for _, cond := range conds {
				k.Require(step, cond)
			}
		})
	}
}

// extent returns the first and the last position of the elements that are used, or zeros if none is.
func extent(elements []*typed.Var, used logical.Vars) (first, last int) {
	for i, v := range elements {
		if used.Has(v) {
			last = i
		}
	}
	return max(slices.IndexFunc(elements, used.Has), 0), last
}

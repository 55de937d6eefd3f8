package algorithm

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
)

// incidence numbers a node's relationships from 0, through all of some arms.
type incidence struct {
	l    *lowerer
	arms logical.Arms
	// against, unless nil, keeps the backward arms where it holds, and the forward ones elsewhere.
	against *kernel.Bool
}

func (c incidence) run(node value.Value, arm logical.Arm) (first, count kernel.U32) {
	used := c.l.B.Bool(true)
	if c.against != nil {
		used = c.against.Xor(c.l.B.Bool(!arm.Backward))
	}
	return c.l.EdgesAt(node, arm, used)
}

// lengthOf returns their number.
func (c incidence) lengthOf(node value.Value) kernel.U32 {
	length := c.l.B.U64(0)
	for _, arm := range c.arms {
		_, count := c.run(node, arm)
		length = length.Add(count.U64())
	}
	return length.Min(length.Like(math.MaxUint32 - kernel.WarpSize)).U32()
}

// place is where the graph keeps a relationship. The node's run in that arm starts at first.
type place struct {
	arm, first, position kernel.U32
	backward             kernel.Bool
}

// bind gives a row one of its node's relationships, and the node at the other end. It drops the row if there are too few,
// and for the second sighting of a self-loop in an undirected graph.
func (c incidence) bind(r *pipeline.Row, index kernel.U32) place {
	l, b := c.l, c.l.B
	at := place{b.U32(0).Var(), b.U32(0).Var(), b.U32(0).Var(), b.Bool(len(c.arms) > 0 && c.arms[0].Backward)}
	mixed := slices.ContainsFunc(c.arms, func(a logical.Arm) bool { return a.Backward != c.arms[0].Backward })
	if mixed {
		at.backward = at.backward.Var()
	}
	left := index.Var()
	b.Block("arm_found", func(found *kernel.Label) {
		for i, arm := range c.arms {
			first, count := c.run(r.Get(l.node), arm)
			at.arm.Set(b.U32(uint32(i)))
			at.first.Set(first)
			at.position.Set(first.Add(left))
			if mixed {
				at.backward.Set(b.Bool(arm.Backward))
			}
			found.BreakIf(left.Lt(count))
			left.Set(left.Sub(count))
		}
		r.Drop.Break()
	})
	expr.LoopsOnce(l.Adjacency(c.arms, l.node, l.rel, l.other), c.arms, l.node, l.other).Bind(r, at.position, at.backward)
	return at
}

package lower

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// lists gives each shown node one run of slots, with a slot for each of its relationships in some arms. An algorithm
// that reads them many times copies the neighbours into an array of slots, and from then on meets no tables,
// directions or conditions. A slot whose relationship is not in the view holds the spare node.
type lists struct {
	*view
	arms logical.Arms
	// slots is the stream of them all, and its items are their numbers. A row has the node, the length of its list,
	// and an index into that.
	slots         stream
	length, index *typed.Var
}

// maxSlots leaves room to number half as many again in 32 bits.
const maxSlots = 1 << 31

func (v *view) listsOf(arms logical.Arms) *lists {
	n := &lists{view: v, arms: arms, length: v.hidden("length"), index: v.hidden("index")}
	n.slots = v.fanOut(v.nodes(), "read each node's list", spread{
		prepare: func(r *row) { r.setNumber(n.length, n.lengthOf(r.get(v.node))) },
		arms:    1, runNeeds: []*typed.Var{n.length},
		run:  func(r *row, _ int) (first, count kernel.U32) { return v.B.U32(0), r.number(n.length) },
		bind: func(r *row, position kernel.U32, _ kernel.Bool) { r.setNumber(n.index, position) },
	}, logical.VarsOf(v.node, n.length))
	size, tooMany := n.slots.size, v.Code(abi.FaultLimit, "the graph has too many relationships for `algo."+string(v.algo.Name)+"`")
	v.G.Do("check the size of the lists", func() { v.B.If(size().Above(maxSlots), func() { v.G.Abort(tooMany) }) })
	return n
}

func (n *lists) lengthOf(node value.Value) kernel.U32 {
	length := n.B.U64(0)
	for _, arm := range n.arms {
		_, count := n.edgesAt(node, arm, n.B.Bool(true))
		length = length.Add(count.U64())
	}
	return length.Min(length.Like(math.MaxUint32)).U32()
}

func (n *lists) perSlot(what string) array {
	return n.arrayOf(what, 4, func() (first, count kernel.U64) { return n.B.U64(0), n.slots.size() })
}

// start returns the first slot of a row's list.
func (n *lists) start(p *pipe, r *row) kernel.U32 { return p.item.Sub(r.number(n.index)) }

// place is where the graph keeps the relationship of a slot. The node's run in that arm starts at first.
type place struct {
	arm, first, position kernel.U32
	backward             kernel.Bool
}

func (n *lists) locate(r *row) place {
	b := n.B
	at := place{b.U32(0).Var(), b.U32(0).Var(), b.U32(0).Var(), b.Bool(len(n.arms) > 0 && n.arms[0].Backward)}
	mixed := slices.ContainsFunc(n.arms, func(a logical.Arm) bool { return a.Backward != n.arms[0].Backward })
	if mixed {
		at.backward = at.backward.Var()
	}
	left := r.number(n.index).Var()
	b.Block("arm_found", func(found *kernel.Label) {
		for i, arm := range n.arms {
			first, count := n.edgesAt(r.get(n.node), arm, b.Bool(true))
			at.arm.Set(b.U32(uint32(i)))
			at.first.Set(first)
			at.position.Set(first.Add(left))
			if mixed {
				at.backward.Set(b.Bool(arm.Backward))
			}
			if i < len(n.arms)-1 {
				found.BreakIf(left.Lt(count))
				left.Set(left.Sub(count))
			}
		}
	})
	return at
}

// neighbour returns what a row's slot holds. Further, which may be nil, can drop more than the view does.
func (n *lists) neighbour(r *row, further func(edge *row, at place)) kernel.U32 {
	other := n.spare().Var()
	n.B.Block("not_in_view", func(skip *kernel.Label) {
		edge, at := r.fork(skip), n.locate(r)
		loopsOnce(n.adjacency(n.arms, n.node, n.rel, n.other), n.arms, n.node, n.other).bind(edge, at.position, at.backward)
		n.admit(edge)
		if further != nil {
			further(edge, at)
		}
		other.Set(edge.number(n.other))
	})
	return other
}

// firstSighting drops a self-loop, and a relationship to a neighbour that an earlier slot of the list has.
func (n *lists) firstSighting(edge *row, at place) {
	b, node, other := n.B, edge.get(n.node), edge.number(n.other)
	edge.drop.BreakIf(other.Eq(node.Number()))
	before := at.position.Var()
	b.Loop("parallel", func(loop *kernel.Label) {
		loop.BreakIf(before.Eq(at.first))
		before.Set(before.Minus(1))
		loop.BreakIf(n.Storage.Neighbours(at.backward).At(before).Ne(other))
		edge.drop.BreakIf(n.passesAt(before, at.backward))
		n.Tick()
	})
	for i := range len(n.arms) - 1 {
		edge.drop.BreakIf(n.joins(node, other, n.arms[i], at.arm.Above(uint32(i))))
	}
}

func (v *view) passesAt(position kernel.U32, backward kernel.Bool) kernel.Bool {
	return v.passes(v.Storage.RelAt(position, backward.And(v.B.Bool(v.passing != nil))))
}

// joins holds where cond does and the view has a relationship in an arm from one shown node to another.
func (v *view) joins(node value.Value, other kernel.U32, arm logical.Arm, cond kernel.Bool) kernel.Bool {
	b, backward := v.B, v.B.Bool(arm.Backward)
	first, count := v.edgesAt(node, arm, cond.And(v.InTables(nodeIn(v.algo.NodeTables, other), arm.To)))
	ends, end, found := v.Storage.Neighbours(backward), first.Add(count), b.Bool(false).Var()
	b.For("parallel", ends.Seek(other, first, end), end, func(position kernel.U32, loop *kernel.Label) {
		loop.BreakIf(ends.At(position).Ne(other))
		found.Set(v.passesAt(position, backward))
		loop.BreakIf(found)
		v.Tick()
	})
	return found
}

// simple is the view without directions and, unless the algorithm is for a multigraph, without self-loops and parallel
// relationships.
type simple struct {
	*lists
	// cells has the neighbours by slot. starts has a node's first slot, if it has any.
	cells, starts, degrees array
}

// simplify appends the tasks that list each node's distinct neighbours. Start, which may be nil, sets further
// state of each node.
func (v *view) simplify(start func(node kernel.U32)) simple {
	g := simple{starts: v.perNode("starts of lists", 4), degrees: v.perNode("degrees", 4)}
	v.visit(v.nodes(), "clear", "start each node's counts", func(_ *pipe, r *row) {
		g.degrees.change(r.number(v.node)).Store(v.B.U32(0))
		if start != nil {
			start(r.number(v.node))
		}
	})
	g.lists = v.listsOf(v.bothArms())
	g.cells = g.perSlot("neighbours")
	further := g.firstSighting
	if v.algo.Multigraph {
		further = nil
	}
	v.run(g.slots, sink{
		name: "simplify", note: "list and count the distinct neighbours",
		take: func(p *pipe, r *row) []value.Value {
			other := g.neighbour(r, further)
			g.cells.change(p.item).Store(other)
			v.B.If(r.number(g.index).Is(0), func() { g.starts.change(r.number(v.node)).Store(p.item) })
			r.drop.BreakIf(other.Eq(v.spare()))
			return []value.Value{r.get(v.node)}
		},
		put: func(_ *pipe, node []value.Value, live kernel.Bool) { countIn(g.degrees, node[0].Number(), live) },
	})
	return g
}

package algorithm

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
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
	slots         pipeline.Stream
	length, index *typed.Var
}

// maxSlots leaves room to number half as many again in 32 bits.
const maxSlots = 1 << 31

func (v *view) listsOf(arms logical.Arms) *lists {
	n := &lists{view: v, arms: arms, length: v.Hidden("length"), index: v.Hidden("index")}
	n.slots = v.FanOut(v.nodes(), "read each node's list", pipeline.Spread{
		Prepare: func(r *pipeline.Row) { r.SetNumber(n.length, n.lengthOf(r.Get(v.node))) },
		Arms:    1, RunNeeds: []*typed.Var{n.length},
		Run:  func(r *pipeline.Row, _ int) (first, count kernel.U32) { return v.B.U32(0), r.Number(n.length) },
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) { r.SetNumber(n.index, position) },
	}, logical.VarsOf(v.node, n.length))
	size, tooMany := n.slots.Size, v.Code(abi.FaultLimit, "the graph has too many relationships for `algo."+string(v.algo.Name)+"`")
	v.G.Do("check the size of the lists", func() { v.B.If(size().Above(maxSlots), func() { v.G.Abort(tooMany) }) })
	return n
}

func (n *lists) lengthOf(node value.Value) kernel.U32 {
	length := n.B.U64(0)
	for _, arm := range n.arms {
		_, count := n.EdgesAt(node, arm, n.B.Bool(true))
		length = length.Add(count.U64())
	}
	return length.Min(length.Like(math.MaxUint32)).U32()
}

func (n *lists) perSlot(what string) array {
	return n.arrayOf(what, 4, func() (first, count kernel.U64) { return n.B.U64(0), n.slots.Size() })
}

// start returns the first slot of a row's list.
func (n *lists) start(p *pipeline.Pipe, r *pipeline.Row) kernel.U32 {
	return p.Item.Sub(r.Number(n.index))
}

// place is where the graph keeps the relationship of a slot. The node's run in that arm starts at first.
type place struct {
	arm, first, position kernel.U32
	backward             kernel.Bool
}

func (n *lists) locate(r *pipeline.Row) place {
	b := n.B
	at := place{b.U32(0).Var(), b.U32(0).Var(), b.U32(0).Var(), b.Bool(len(n.arms) > 0 && n.arms[0].Backward)}
	mixed := slices.ContainsFunc(n.arms, func(a logical.Arm) bool { return a.Backward != n.arms[0].Backward })
	if mixed {
		at.backward = at.backward.Var()
	}
	left := r.Number(n.index).Var()
	b.Block("arm_found", func(found *kernel.Label) {
		for i, arm := range n.arms {
			first, count := n.EdgesAt(r.Get(n.node), arm, b.Bool(true))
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
func (n *lists) neighbour(r *pipeline.Row, further func(edge *pipeline.Row, at place)) kernel.U32 {
	other := n.spare().Var()
	n.B.Block("not_in_view", func(skip *kernel.Label) {
		edge, at := r.Fork(skip), n.locate(r)
		expr.LoopsOnce(n.Adjacency(n.arms, n.node, n.rel, n.other), n.arms, n.node, n.other).Bind(edge, at.position, at.backward)
		n.admit(edge)
		if further != nil {
			further(edge, at)
		}
		other.Set(edge.Number(n.other))
	})
	return other
}

// firstSighting drops a self-loop, and a relationship to a neighbour that an earlier slot of the list has.
func (n *lists) firstSighting(edge *pipeline.Row, at place) {
	b, node, other := n.B, edge.Get(n.node), edge.Number(n.other)
	edge.Drop.BreakIf(other.Eq(node.Number()))
	before := at.position.Var()
	b.Loop("parallel", func(loop *kernel.Label) {
		loop.BreakIf(before.Eq(at.first))
		before.Set(before.Minus(1))
		loop.BreakIf(n.Storage.Neighbours(at.backward).At(before).Ne(other))
		edge.Drop.BreakIf(n.passesAt(before, at.backward))
		n.Tick()
	})
	for i := range len(n.arms) - 1 {
		edge.Drop.BreakIf(n.joins(node, other, n.arms[i], at.arm.Above(uint32(i))))
	}
}

func (v *view) passesAt(position kernel.U32, backward kernel.Bool) kernel.Bool {
	return v.passes(v.Storage.RelAt(position, backward.And(v.B.Bool(v.passing != nil))))
}

// joins holds where cond does and the view has a relationship in an arm from one shown node to another.
func (v *view) joins(node value.Value, other kernel.U32, arm logical.Arm, cond kernel.Bool) kernel.Bool {
	b, backward := v.B, v.B.Bool(arm.Backward)
	first, count := v.EdgesAt(node, arm, cond.And(v.InTables(pipeline.NodeIn(v.algo.NodeTables, other), arm.To)))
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
	v.Visit(v.nodes(), "clear", "start each node's counts", func(_ *pipeline.Pipe, r *pipeline.Row) {
		g.degrees.change(r.Number(v.node)).Store(v.B.U32(0))
		if start != nil {
			start(r.Number(v.node))
		}
	})
	g.lists = v.listsOf(v.bothArms())
	g.cells = g.perSlot("neighbours")
	further := g.firstSighting
	if v.algo.Multigraph {
		further = nil
	}
	v.Run(g.slots, pipeline.Sink{
		Name: "simplify", Note: "list and count the distinct neighbours",
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			other := g.neighbour(r, further)
			g.cells.change(p.Item).Store(other)
			v.B.If(r.Number(g.index).Is(0), func() { g.starts.change(r.Number(v.node)).Store(p.Item) })
			r.Drop.BreakIf(other.Eq(v.spare()))
			return []value.Value{r.Get(v.node)}
		},
		Put: func(_ *pipeline.Pipe, node []value.Value, live kernel.Bool) {
			countIn(g.degrees, node[0].Number(), live)
		},
	})
	return g
}

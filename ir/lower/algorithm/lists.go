package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// lists gives each shown node one run of slots, with a slot for each of its relationships in some arms. An algorithm
// that reads them many times copies the neighbours into an array of slots, and from then on meets no tables,
// directions or conditions. A slot whose relationship is not in the view holds the spare node.
type lists struct {
	*view
	incidence
	// slots is the stream of them all, and its items are their numbers. A row has the node, the length of its list,
	// and an index into that.
	slots         pipeline.Stream
	length, index *typed.Var
}

// maxSlots leaves room to number half as many again in 32 bits.
const maxSlots = 1 << 31

// listsOf adds so many slots to the end of each list, which hold the spare node.
func (v *view) listsOf(arms logical.Arms, extra uint32) *lists {
	n := &lists{view: v, incidence: incidence{l: v.lowerer, arms: arms}, length: v.Hidden("length"), index: v.Hidden("index")}
	n.slots = v.FanOut(v.nodes(), "read each node's list", pipeline.Spread{
		Prepare: func(r *pipeline.Row) { r.SetNumber(n.length, n.lengthOf(r.Get(v.node)).Plus(extra)) },
		Arms:    1, RunNeeds: []*typed.Var{n.length},
		Run:  func(r *pipeline.Row, _ int) (first, count kernel.U32) { return v.B.U32(0), r.Number(n.length) },
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) { r.SetNumber(n.index, position) },
	}, logical.VarsOf(v.node, n.length))
	size, tooMany := n.slots.Size, v.Code(abi.FaultLimit, "the graph has too many relationships for "+v.called())
	v.G.Do("check the size of the lists", func() { v.B.If(size().Above(maxSlots), func() { v.G.Abort(tooMany) }) })
	return n
}

func (n *lists) perSlot(what string, size int) array {
	return n.arrayOf(what, size, upTo(n.slots.Size))
}

// start returns the first slot of a row's list.
func (n *lists) start(p *pipeline.Pipe, r *pipeline.Row) kernel.U32 {
	return p.Item.Sub(r.Number(n.index))
}

// neighbour returns what a row's slot holds. Further, which may be nil, can drop more than the view does.
func (n *lists) neighbour(r *pipeline.Row, further func(edge *pipeline.Row, at place)) kernel.U32 {
	other := n.spare().Var()
	n.B.Block("not_in_view", func(skip *kernel.Label) {
		edge := r.Fork(skip)
		at := n.bind(edge, r.Number(n.index))
		n.admit(edge)
		if further != nil {
			further(edge, at)
		}
		other.Set(edge.Number(n.other))
	})
	return other
}

// firstSighting drops a self-loop, and what dropParallel does.
func (n *lists) firstSighting(edge *pipeline.Row, at place) {
	edge.Drop.BreakIf(edge.Number(n.other).Eq(edge.Number(n.node)))
	n.dropParallel(edge, at)
}

// dropParallel drops a relationship to a neighbour that an earlier slot of the list has. In a simple directed graph, two
// that go opposite ways are not parallel.
func (n *lists) dropParallel(edge *pipeline.Row, at place) {
	b, node, other := n.B, edge.Get(n.node), edge.Number(n.other)
	before := at.position.Var()
	b.Loop("parallel", func(loop *kernel.Label) {
		loop.BreakIf(before.Eq(at.first))
		before.Set(before.Minus(1))
		loop.BreakIf(n.Storage.Neighbours(at.backward).At(before).Ne(other))
		edge.Drop.BreakIf(n.passesAt(before, at.backward))
		n.Tick()
	})
	for i := range len(n.arms) - 1 {
		opposite := b.Bool(n.algo.Simple && !n.algo.Undirected).And(at.backward.Xor(b.Bool(n.arms[i].Backward)))
		edge.Drop.BreakIf(n.joins(node, other, n.arms[i], at.arm.Above(uint32(i)).And(opposite.Not())))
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

// simple is lists without self-loops and parallel relationships, unless the algorithm is for a multigraph.
type simple struct {
	*lists
	// cells has the neighbours by slot. starts has a node's first slot, if it has any.
	cells, starts, degrees array
	nodeCount              task.Var
}

// simplify appends the tasks that list each node's distinct neighbours in some arms. Start, which may be nil, sets further
// state of each node.
func (v *view) simplify(arms logical.Arms, start func(node kernel.U32)) simple {
	g := simple{starts: v.perNode("starts of lists", 4), degrees: v.perNode("degrees", 4)}
	g.nodeCount = v.startNodes("start each node's counts", func(node kernel.U32) {
		g.degrees.change(node).Store(v.B.U32(0))
		if start != nil {
			start(node)
		}
	})
	g.lists = v.listsOf(arms, 0)
	g.cells = g.perSlot("neighbours", 4)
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

// neighbours is the spread from a node to what the slots of its list hold.
func (g simple) neighbours() pipeline.Spread {
	return pipeline.Spread{
		Arms: 1, RunNeeds: []*typed.Var{g.node},
		Run: func(r *pipeline.Row, _ int) (first, count kernel.U32) {
			first, count = g.B.U32(0).Var(), g.lengthOf(r.Get(g.node))
			g.B.If(count.IsNot(0), func() { first.Set(g.starts.at(r.Number(g.node)).U32()) })
			return first, count
		},
		Bind: func(r *pipeline.Row, slot kernel.U32, _ kernel.Bool) { r.SetNumber(g.other, g.cells.at(slot).U32()) },
	}
}

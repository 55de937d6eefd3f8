package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
)

// forest is a union-find that all lanes change at once. A node's parent is never above it and only ever falls, so
// no race makes a cycle, and a root is the least node of its tree.
type forest struct {
	*view
	parents array
}

// sampledEdges is how many of a node's relationships in each arm are joined before the largest tree is chosen.
const sampledEdges = 2

// components finds weakly connected components. A few relationships of each node nearly complete a giant component,
// if there is one. Its nodes then need not look at the rest, because the other end of any that matters does.
func (v *view) components() pipeline.Stream {
	b, f := v.B, forest{v, v.perNode("parents", 4)}
	v.Visit(v.tableNodes(), "plant", "make each node a tree", func(_ *pipeline.Pipe, r *pipeline.Row) {
		f.parents.change(r.Number(v.node)).Store(r.Number(v.node))
	})

	few := v.Adjacency(v.forwardArms(), v.node, v.rel, v.other)
	all := few.Run
	few.Run = func(r *pipeline.Row, arm int) (first, count kernel.U32) {
		first, count = all(r, arm)
		return first, count.Min(b.U32(sampledEdges))
	}
	nodes := v.nodes()
	nodes.Cost = pipeline.LoopCost
	v.Visit(nodes, "join", "join each node to its first neighbours", func(p *pipeline.Pipe, r *pipeline.Row) {
		v.LoopOver(few, r, func(edge *pipeline.Row) {
			v.admit(edge)
			f.join(p, edge)
		})
	})
	f.flatten()

	largest := f.commonestRoot()
	outside := v.nodes().Then("skip the largest tree", false, func(r *pipeline.Row) {
		r.Drop.BreakIf(f.parents.at(r.Number(v.node)).U32().Eq(largest.U32()))
	})
	v.Visit(v.follow(outside, v.bothArms()), "join", "join the ends of the other relationships", f.join)
	f.flatten()
	return v.yield(v.nodes(), func(node kernel.U32) value.Value { return value.Int(f.parents.at(node).U32().I64()) })
}

func (f forest) parent(node kernel.U32) kernel.Ptr { return f.parents.change(node).Relaxed() }

// root finds a node's root, and points each node on the way to its grandparent.
func (f forest) root(node kernel.U32) kernel.U32 {
	at := node.Var()
	above := f.parent(at).U32().Var()
	f.B.Loop("climb", func(loop *kernel.Label) {
		loop.BreakIf(above.Eq(at))
		next := f.parent(above).U32()
		loop.BreakIf(next.Eq(above))
		kernel.AtomicMin(f.parent(at), next)
		at.Set(above)
		above.Set(next)
		f.Tick()
	})
	return above
}

// join unites the trees of a row's two nodes.
func (f forest) join(_ *pipeline.Pipe, r *pipeline.Row) {
	x, y := r.Number(f.node).Var(), r.Number(f.other).Var()
	f.B.Loop("hook", func(loop *kernel.Label) {
		one, other := f.root(x), f.root(y)
		loop.BreakIf(one.Eq(other))
		x.Set(one.Max(other))
		y.Set(one.Min(other))
		loop.BreakIf(kernel.AtomicCAS(f.parent(x), x, y).Eq(x))
	})
}

func (f forest) flatten() {
	f.Visit(f.nodes(), "flatten", "point each node to its root", func(_ *pipeline.Pipe, r *pipeline.Row) {
		node := r.Number(f.node)
		kernel.AtomicMin(f.parent(node), f.root(node))
	})
}

// commonestRoot appends the task that guesses the root of the largest tree, which it leaves in the lower half of a word.
func (f forest) commonestRoot() task.Var {
	b, best, nodes := f.B, f.G.NewVar("largest tree"), f.tableNodes()
	f.G.Add(task.Task{
		Name: "sample", Comment: "find the commonest root among a few nodes",
		Prepare: func() kernel.U64 {
			best.Set(b.U64(0))
			return nodes.Size().Min(b.U64(1))
		},
		Body: func(w *task.Warp) {
			root := f.parents.at(f.nodeAt(nodes.Size().Mul(b.Lane().U64()).Over(kernel.WarpSize).U32()).Number()).U32()
			kernel.AtomicMax(w.Counter(best), root.Peers().PopCount().U64().Shl(32).Or(root.U64()))
		},
	})
	return best
}

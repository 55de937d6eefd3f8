package algorithm

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// coarse is the graph of one level of the Louvain method. A level moves its nodes between communities, cuts those into
// their connected parts, and makes each part a node of the next level, under the number of its least node. So the nodes of
// every level are connected sets of the first.
//
// Weights are integers, scaled to add up to nearly 2^60. Sums therefore do not depend on the order of their terms, and
// neither does the result.
type coarse struct {
	*view
	// cells and weights have each node's neighbours, which may repeat, with the spare node in place of itself.
	cells, weights, starts, lengths array
	// strengths has the weight at each node, with that within it counted twice, and total is their sum.
	strengths array
	total     *fold
	// linked lists the level's nodes that have neighbours, and merged the nodes of the next level.
	linked, merged           array
	linkedCount, mergedCount task.Var
	// between is the weight between the next level's nodes, from both ends.
	between *fold
	// members has, for each node of the view, the node of the level that it is part of.
	members    array
	parts      forest
	resolution task.Var
}

// louvainPasses is how often the method goes through its levels. A later pass starts from the communities of the one
// before, which lets single nodes leave the groups that an early level has put them in.
const louvainPasses = 2

func (v *view) louvain() pipeline.Stream {
	b, g, listed := v.B, v.G, upTo(v.tableNodes().Size)
	k := &coarse{
		view: v, starts: v.perNode("starts of lists", 4), lengths: v.perNode("lengths of lists", 4), strengths: v.perNode("strengths", 8),
		linked: v.arrayOf("linked nodes", 4, listed), merged: v.arrayOf("merged nodes", 4, listed),
		linkedCount: g.NewVar("linked count"), mergedCount: g.NewVar("merged count"),
		total: v.newFold("total weight", integerSum), between: v.newFold("weight between", integerSum),
		members: v.perNode("members", 4), parts: forest{v, v.perNode("parents", 4)}, resolution: v.floatSetting(typed.Resolution, 1),
	}
	moves, passes := k.newMoves(), v.word("passes", 0)
	v.Visit(v.nodes(), "plant", "make each node a community", func(_ *pipeline.Pipe, r *pipeline.Row) {
		k.members.change(r.Number(v.node)).Store(r.Number(v.node))
	})
	v.repeatFreeing("over passes", func() {
		k.copyGraph(moves)
		v.repeatFreeing("over levels", func() {
			k.startLevel(moves)
			moves.sweep()
			edges := k.edges()
			k.merge(edges, moves.communities)
			k.contract(edges, moves)
			g.ExitIf("no nodes were merged", func() kernel.Bool { return k.mergedCount.Get().Eq(k.linkedCount.Get()) })
		})
		g.ExitIf("that was the last pass", func() kernel.Bool {
			passes.Set(passes.Get().Plus(1))
			return passes.Get().Is(louvainPasses)
		})
	})

	const one = 1 << 62
	share := func(weight kernel.U64) kernel.F64 { return weight.F64().Div(k.total.Get().Max(b.U64(1)).F64()) }
	expected := v.newFold("expected share", integerSum)
	v.foldRows(v.nodes(), "measure", "measure the modularity", func(r *pipeline.Row) {
		node := r.Number(v.node)
		r.Drop.BreakIf(k.members.at(node).U32().Ne(node))
		part := share(k.strengths.at(node).U64())
		expected.add(part.Mul(part).Mul(b.F64(one)).RoundEven().I64().U64())
	}, expected)
	return v.yield(v.nodes(),
		func(node kernel.U32) value.Value { return value.Int(k.members.at(node).U32().I64()) },
		func(kernel.U32) value.Value {
			return value.Float(share(k.total.Get().Sub(k.between.Get())).Sub(expected.Get().F64().Div(b.F64(one)).Mul(floatIn(k.resolution))))
		})
}

// copyGraph appends the tasks that make the first level.
func (k *coarse) copyGraph(m *moves) {
	b := k.B
	k.Run(k.nodes(), pipeline.Sink{
		Name: "clear", Note: "make each node a part of its own",
		Open: func(kernel.U64) { k.mergedCount.Set(b.U64(0)) },
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node := r.Number(k.node)
			m.place(node, k.members.at(node).U32())
			k.members.change(node).Store(node)
			k.parts.parents.change(node).Store(node)
			k.lengths.change(node).Store(b.U32(0))
			k.strengths.change(node).Store(b.U64(0))
			return []value.Value{r.Get(k.node)}
		},
		Put: func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) {
			k.enlist(p, k.merged, k.mergedCount, node[0].Number(), live)
		},
	})
	n := k.listsOf(slices.Concat(k.forwardArms(), k.forwardArms().Reversed()), 0)
	k.cells, k.weights = n.perSlot("neighbours", 4), n.perSlot("weights", 8)
	weighed := func(r *pipeline.Row) (other kernel.U32, weight kernel.F64) {
		weight = b.F64(0).Var()
		return n.neighbour(r, func(edge *pipeline.Row, _ place) { weight.Set(k.weight(edge, typed.Magnitude)) }), weight
	}
	heaviest := func() kernel.F64 { return b.F64(1) }
	if k.algo.Weight != nil {
		most := k.newFold("greatest weight", greatest)
		k.foldRows(n.slots, "measure", "find the greatest weight", func(r *pipeline.Row) {
			_, weight := weighed(r)
			most.add(weight.Bits())
		}, most)
		heaviest = func() kernel.F64 { return kernel.FromBits(most.Get().Max(b.U64(1))) }
	}
	k.Run(n.slots, k.folding(pipeline.Sink{
		Name: "list", Note: "copy the neighbours and the weights",
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node, unit := r.Number(k.node), b.U64(1).ShiftLeft(n.slots.Size().LeadingZeros().Minus(4))
			other, weight := weighed(r)
			scaled := weight.Div(heaviest()).Mul(unit.F64()).RoundEven().I64()
			k.cells.change(p.Item).Store(kernel.Select(other.Eq(node), k.spare(), other))
			k.weights.change(p.Item).Store(scaled)
			b.If(r.Number(n.index).Is(0), func() {
				k.starts.change(node).Store(p.Item)
				k.lengths.change(node).Store(r.Number(n.length))
			})
			k.total.add(scaled.U64())
			return []value.Value{r.Get(k.node), value.Int(scaled)}
		},
		Put: func(_ *pipeline.Pipe, edge []value.Value, live kernel.Bool) {
			addTo(k.strengths, edge[0].Number(), edge[1].Bits, live)
		},
	}, k.total))
}

// addTo adds to a node's item in each live lane. All lanes must call it.
func addTo(a array, node kernel.U32, x kernel.U64, live kernel.Bool) {
	sum, leads := sumOfPeers(node, x, live)
	node.Builder().If(leads, func() { kernel.AtomicAdd(a.change(node), sum) })
}

// enlist appends the nodes of the live lanes to a list. All lanes must call it.
func (v *view) enlist(p *pipeline.Pipe, list array, count task.Var, node kernel.U32, live kernel.Bool) {
	i := device.Take(p.Counter(count), live)
	v.B.If(live, func() { list.change(i).Store(node) })
}

// listed returns the stream of a list's nodes.
func (v *view) listed(list array, count task.Var) pipeline.Stream {
	return pipeline.Stream{}.From("read the listed nodes", count.Get, func(r *pipeline.Row, i kernel.U32) {
		r.Set(v.node, v.nodeValue(list.at(i).U32()))
	})
}

func (k *coarse) startLevel(m *moves) {
	k.Run(k.listed(k.merged, k.mergedCount), pipeline.Sink{
		Name: "start_level", Note: "list the nodes that have neighbours, and sum their communities' strengths",
		Open: func(kernel.U64) { k.linkedCount.Set(k.B.U64(0)) },
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node := r.Number(k.node)
			r.Drop.BreakIf(k.lengths.at(node).U32().Is(0))
			return []value.Value{r.Get(k.node), pipeline.Number(m.communities.at(node).U32()), value.Int(k.strengths.at(node).U64().I64())}
		},
		Put: func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) {
			k.enlist(p, k.linked, k.linkedCount, node[0].Number(), live)
			addTo(m.totals, node[1].Number(), node[2].Bits, live)
		},
	})
}

// edges returns the level's relationships, from both ends. A row has its slot in place of the relationship.
func (k *coarse) edges() pipeline.Stream {
	return k.FanOut(k.listed(k.linked, k.linkedCount), "read the lists", pipeline.Spread{
		Arms: 1, RunNeeds: []*typed.Var{k.node}, Drops: true,
		Run: func(r *pipeline.Row, _ int) (first, count kernel.U32) {
			return k.starts.at(r.Number(k.node)).U32(), k.lengths.at(r.Number(k.node)).U32()
		},
		Bind: func(r *pipeline.Row, slot kernel.U32, _ kernel.Bool) {
			r.SetNumber(k.rel, slot)
			r.SetNumber(k.other, k.cells.at(slot).U32())
			r.Drop.BreakIf(r.Number(k.other).Eq(k.spare()))
		},
	}, logical.VarsOf(k.node))
}

// merge appends the tasks that find the connected parts of the communities, and list their least nodes.
func (k *coarse) merge(edges pipeline.Stream, communities array) {
	b, nodes := k.B, k.listed(k.linked, k.linkedCount)
	k.Visit(edges, "join", "join the neighbours that share a community", func(p *pipeline.Pipe, r *pipeline.Row) {
		node, other := r.Number(k.node), r.Number(k.other)
		r.Drop.BreakIf(node.Lt(other))
		r.Drop.BreakIf(communities.at(node).U32().Ne(communities.at(other).U32()))
		k.parts.join(p, r)
	})
	k.Run(nodes, pipeline.Sink{
		Name: "merge", Note: "add each node to the least of its part",
		Open: func(kernel.U64) { k.mergedCount.Set(b.U64(0)) },
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node := r.Number(k.node)
			root, strength := k.parts.root(node), b.U64(0).Var()
			kernel.AtomicMin(k.parts.parent(node), root)
			k.lengths.change(node).Store(b.U32(0))
			b.If(root.Ne(node), func() { strength.Set(k.strengths.at(node).U64()) })
			return []value.Value{pipeline.Number(root), value.Int(strength.I64()), value.Bool(root.Eq(node))}
		},
		Put: func(p *pipeline.Pipe, part []value.Value, live kernel.Bool) {
			root, stays := part[0].Number(), part[2].Bool()
			addTo(k.strengths, root, part[1].Bits, live.And(stays.Not()))
			k.enlist(p, k.merged, k.mergedCount, root, live.And(stays))
		},
	})
	k.Visit(k.nodes(), "follow", "move the members along", func(_ *pipeline.Pipe, r *pipeline.Row) {
		member := k.members.change(r.Number(k.node))
		member.Store(k.parts.parents.at(member.U32()).U32())
	})
}

// contract appends the tasks that sum the weights between each two parts, and write them over the lists.
func (k *coarse) contract(edges pipeline.Stream, m *moves) {
	b := k.B
	size := func() kernel.U64 {
		parts := k.mergedCount.Get()
		return boxOf(edges.Size().Min(parts.Mul(parts)).Shr(1).U32()).Plus(1).U64()
	}
	boxes := k.clearedArray("weights between parts", 16, size)
	k.Run(edges, k.folding(pipeline.Sink{
		Name: "contract", Note: "sum the weights between parts",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			from, to := k.parts.parents.at(r.Number(k.node)).U32(), k.parts.parents.at(r.Number(k.other)).U32()
			r.Drop.BreakIf(from.Le(to))
			weight := k.weights.at(r.Number(k.rel)).U64()
			k.between.add(weight.Times(2))
			return []value.Value{value.Int(pair(from, to).I64()), value.Int(weight.I64())}
		},
		Put: func(_ *pipeline.Pipe, edge []value.Value, live kernel.Bool) {
			key, fresh := edge[0].Bits, b.Bool(false).Var()
			weight, leads := sumOfPeers(key, edge[1].Bits, live)
			b.If(leads, func() { fresh.Set(depositWide(boxes, key, weight, size().U32())) })
			from, to := unpair(key)
			countIn(k.lengths, from, fresh)
			countIn(k.lengths, to, fresh)
		},
	}, k.between))

	used := k.G.NewVar("slots used")
	k.Run(k.listed(k.merged, k.mergedCount), pipeline.Sink{
		Name: "place", Note: "give each part its list, and a community of its own",
		Open: func(kernel.U64) { used.Set(b.U64(0)) },
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			return []value.Value{r.Get(k.node), pipeline.Number(k.lengths.at(r.Number(k.node)).U32())}
		},
		Put: func(p *pipeline.Pipe, list []value.Value, live kernel.Bool) {
			length, first := kernel.Select(live, list[1].Number(), b.U32(0)), b.U32(0).Var()
			through := device.PrefixSum(length)
			b.If(b.Lane().Is(lastLane), func() { first.Set(kernel.AtomicAdd(p.Counter(used), through)) })
			start := first.FromLane(b.U32(lastLane)).Add(through).Sub(length)
			b.If(live, func() {
				m.place(list[0].Number(), list[0].Number())
				k.starts.change(list[0].Number()).Store(start)
				k.lengths.change(list[0].Number()).Store(b.U32(0))
			})
		},
	})
	k.EachItem("list", "write the next level's lists", size, func(_ *pipeline.Pipe, i kernel.U32) {
		key := boxes.at(i).U64()
		b.If(key.IsNot(0), func() {
			from, to := unpair(key)
			for _, ends := range [][2]kernel.U32{{from, to}, {to, from}} {
				slot := k.starts.at(ends[0]).U32().Add(kernel.AtomicAdd(k.lengths.change(ends[0]), b.U32(1)))
				k.cells.change(slot).Store(ends[1])
				k.weights.change(slot).Store(boxes.at(i).Plus(8).U64())
			}
		})
	})
}

package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
)

// splitting finds strongly connected components. Each node has a priority, and learns the highest among the nodes that
// reach it and among those that it reaches. If the two are the same node, it is in that node's component. Otherwise the
// pair is its class: a component lies within one, so the next pass follows only the relationships inside classes.
// Priorities are in no order that a graph is likely to have, so that a pass splits a class as quicksort does a list.
type splitting struct {
	*view
	ways [2]flooding
	// classes has each node's pair from the last pass, and least the least node of each component, by its highest.
	classes, least array
	round          task.Var
}

// flooding spreads priorities in one direction.
type flooding struct {
	frontier
	// highest has the priorities, and rounds the round in which each last rose.
	highest, rounds array
}

// Two odd factors, with their inverses modulo 2^32.
const (
	scramble1, unscramble1 = 0x9e3779b1, 0x0e8b2f51
	scramble2, unscramble2 = 0x85ebca6b, 0xa5cb9243
)

func priorityOf(node kernel.U32) kernel.U32 {
	x := node.Times(scramble1)
	return x.Xor(x.Shr(16)).Times(scramble2)
}

func nodeWith(priority kernel.U32) kernel.U32 {
	x := priority.Times(unscramble2)
	return x.Xor(x.Shr(16)).Times(unscramble1)
}

// roundWorth is the number of items that take the whole device as long as an empty round does.
const roundWorth = 1 << 14

func (v *view) strongComponents() pipeline.Stream {
	if v.algo.Undirected {
		return v.components()
	}
	b, g := v.B, v.G
	k := &splitting{view: v, classes: v.perNode("classes", 8), least: v.perNode("least nodes", 4), round: v.word("round", 0)}
	directions := [2]logical.Arms{v.algo.Arms, v.algo.Arms.Reversed()}
	for i, arms := range directions {
		k.ways[i] = flooding{v.newFrontier(v.Adjacency(arms, v.node, v.rel, v.other), logical.VarsOf(v.node)), v.perNode("priorities", 4), v.perNode("rounds", 4)}
	}
	v.Visit(v.nodes(), "clear", "put the nodes in one class, but for those that no cycle can pass", func(_ *pipeline.Pipe, r *pipeline.Row) {
		node, alone := r.Number(v.node), b.Bool(false)
		for _, arms := range directions {
			alone = alone.Or(incidence{l: v.lowerer, arms: arms}.lengthOf(r.Get(v.node)).Is(0))
		}
		for i, way := range k.ways {
			way.highest.change(node).Store(kernel.Select(alone, priorityOf(node), b.U32(uint32(i))))
			way.rounds.change(node).Store(b.U32(0))
		}
		k.least.change(node).Store(b.U32(math.MaxUint32))
	})

	open, work := v.newFold("open nodes", integerSum), v.word("work since the last shortcuts", 0)
	due := func() kernel.Bool { return work.Get().Ge(v.tableNodes().Size()) }
	v.repeat("over passes", func() {
		k.split(open)
		g.ExitIf("every node has its component", func() kernel.Bool { return open.Get().Is(0) })
		v.repeat("over rounds", func() {
			g.ExitIf("no priority rose", func() kernel.Bool {
				edges := k.ways[0].advance().Add(k.ways[1].advance())
				work.Set(kernel.Select(due(), b.U64(0), work.Get()).Add(edges).Plus(roundWorth))
				k.round.Set(k.round.Get().Plus(1))
				return edges.Is(0)
			})
			for _, way := range k.ways {
				k.flood(way)
				k.shortcut(way, due)
			}
		})
	})
	return v.yield(v.nodes(), func(node kernel.U32) value.Value {
		return value.Int(k.least.at(nodeWith(k.classes.at(node).U32())).U32().I64())
	})
}

// split appends the task that ends a pass, and starts the next for the nodes that are still open.
func (k *splitting) split(open *fold) {
	k.Run(k.nodes(), k.folding(pipeline.Sink{
		Name: "split", Note: "split the classes, and start again from the nodes without a component",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node := r.Number(k.node)
			from, to := k.ways[0].highest.at(node).U32(), k.ways[1].highest.at(node).U32()
			k.classes.change(node).Store(pair(from, to))
			k.B.If(from.Eq(to), func() {
				least := k.least.change(nodeWith(from)).Relaxed()
				lower(least, least.U32(), node)
				r.Drop.Break()
			})
			for _, way := range k.ways {
				way.highest.change(node).Store(priorityOf(node))
			}
			open.add(k.B.U64(1))
			return []value.Value{r.Get(k.node)}
		},
		Put: func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) {
			for _, way := range k.ways {
				way.push(p, node[0].Number(), live)
			}
		},
	}, open))
}

func (w flooding) priority(node kernel.U32) kernel.Ptr { return w.highest.change(node).Relaxed() }

// offer ends a stream in a task that raises the priority of a node for each row, and pushes those that rise.
func (k *splitting) offer(way flooding, s pipeline.Stream, name, note string, offered func(r *pipeline.Row) (node, priority kernel.U32)) {
	k.Run(s, pipeline.Sink{
		Name: name, Note: note,
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node, priority := offered(r)
			r.Drop.BreakIf(kernel.AtomicMax(way.priority(node), priority).Ge(priority))
			r.Drop.BreakIf(kernel.AtomicSwap(way.rounds.change(node), k.round.U32()).Eq(k.round.U32()))
			return []value.Value{pipeline.Number(node)}
		},
		Put: func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) { way.push(p, node[0].Number(), live) },
	})
}

func (k *splitting) flood(way flooding) {
	k.offer(way, way.edges("follow the relationships"), "flood", "pass the priorities on", func(r *pipeline.Row) (_, _ kernel.U32) {
		k.admit(r)
		node, other := r.Number(k.node), r.Number(k.other)
		priority := way.priority(node).U32()
		r.Drop.BreakIf(way.priority(other).U32().Ge(priority))
		r.Drop.BreakIf(k.classes.at(other).U64().Ne(k.classes.at(node).U64()))
		return other, priority
	})
}

// shortcut appends the task that gives a node what has reached the node of its priority, so that a long path does not
// take a round for each step. It visits all nodes, and therefore runs only once the rounds have cost as much.
func (k *splitting) shortcut(way flooding, due func() kernel.Bool) {
	k.offer(way, onlyIf(k.nodes(), due), "shortcut", "take shortcuts, if it is time", func(r *pipeline.Row) (_, _ kernel.U32) {
		node := r.Number(k.node)
		own := way.priority(node).U32()
		priority := own.Var()
		k.B.Loop("climb", func(loop *kernel.Label) {
			above := way.priority(nodeWith(priority)).U32()
			loop.BreakIf(above.Le(priority))
			priority.Set(above)
			k.Tick()
		})
		r.Drop.BreakIf(priority.Eq(own))
		return node, priority
	})
}

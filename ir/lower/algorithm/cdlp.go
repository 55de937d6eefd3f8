package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

const (
	defaultLabelIterations = 10
	sharedKey              = "nodes of two tables have the same key, so the labels of `algo.cdlp` cannot tell them apart; choose tables with `labels`"
)

// election is label propagation. A label is the rank of a key, so it takes 32 bits and compares as the key does.
//
// Each node counts votes in a small hash table of its own, at a place that follows from that of its list.
// Counts only rise, so the best that any voter has seen when all are done is the winner.
type election struct {
	*lists
	cells, labels array
	// An item of boxes is zero, or the votes for a label above that label. An item of leaders is zero, or the most
	// votes for one label so far above the complement of that label, so that the greatest item wins.
	boxes, leaders array
	changed        task.Var
}

func (v *view) propagateLabels() pipeline.Stream {
	b, g := v.B, v.G
	e := &election{labels: v.perNode("labels", 4), leaders: v.perNode("leading labels", 8), changed: g.NewVar("changed")}
	order := v.sortByKey()
	keyAt := func(rank kernel.U32) value.Value { return v.key(order.At(rank)) }
	v.EachItem("label", "label each node with the rank of its key", v.tableNodes().Size, func(_ *pipeline.Pipe, rank kernel.U32) {
		node := v.nodeAt(order.At(rank)).Number()
		if len(v.algo.NodeTables) > 1 {
			key, earlier := keyAt(rank), rank.Var()
			b.Loop("same_key", func(loop *kernel.Label) {
				loop.BreakIf(earlier.Is(0))
				earlier.Set(earlier.Minus(1))
				loop.BreakUnless(v.Alike(keyAt(earlier), key))
				v.FailIf(v.isShown(node).And(v.isShown(v.nodeAt(order.At(earlier)).Number())), abi.FaultUnsupported, sharedKey)
			})
		}
		e.labels.change(node).Store(rank)
		e.leaders.change(node).Store(b.U64(0))
	})

	e.lists = v.listsOf(v.bothArms(), 0)
	e.cells = e.perSlot("neighbours", 4)
	v.Visit(e.slots, "list", "copy the neighbours", func(p *pipeline.Pipe, r *pipeline.Row) { e.cells.change(p.Item).Store(e.neighbour(r, nil)) })
	boxes := func() kernel.U64 { return boxOf(e.slots.Size().U32()).U64() }
	e.boxes = v.arrayOf("votes", 8, upTo(boxes))

	left := v.setting(typed.Iterations, defaultLabelIterations)
	g.Do("start the iterations", func() { e.changed.Set(b.U64(1)) })
	g.Loop("over iterations", func() {
		g.ExitIf("the labels are final", func() kernel.Bool {
			over := left.Get().Is(0).Or(e.changed.Get().Is(0))
			left.Set(left.Get().Minus(1))
			e.changed.Set(b.U64(0))
			return over
		})
		v.EachItem("clear", "clear the votes", boxes, func(_ *pipeline.Pipe, i kernel.U32) { e.boxes.change(i).Store(b.U64(0)) })
		v.Run(e.slots, pipeline.Sink{Name: "vote", Note: "count the neighbours' labels", Take: e.ballot, Put: e.vote})
		e.adopt()
	})
	return v.yield(v.nodes(), func(node kernel.U32) value.Value { return keyAt(e.labels.at(node).U32()) })
}

// key returns the key of an item of tableNodes.
func (v *view) key(item kernel.U32) value.Value {
	node, t := v.nodeAt(item), abi.Of(abi.Int64)
	for i, table := range v.algo.NodeTables {
		nodes := v.Schema.Nodes[table]
		if kind := nodes.Columns[nodes.Key].Type.Kind.Wide(); i == 0 {
			t = abi.Of(kind)
		} else if kind != t.Kind {
			t = abi.Of(abi.Any)
		}
	}
	key := v.Var(t)
	v.ByTable(node, nil, func(table int) { v.Set(key, v.Cell(node, table, v.Schema.Nodes[table].Key).Present()) })
	key.Interned = t.Kind == abi.String
	return key
}

// sortByKey appends the tasks that sort the items of tableNodes, unless they are in order as they are.
func (v *view) sortByKey() device.Order {
	b, nodes, disordered := v.B, v.tableNodes().Size, v.G.NewVar("disordered")
	before := func(x, y kernel.U32) kernel.Bool { return v.Order(v.key(x), v.key(y)).Below(0) }
	v.Run(pipeline.Stream{Size: nodes, At: pipeline.OpenNothing}, pipeline.Sink{
		Name: "check_order", Note: "see whether the keys are in order",
		Open: func(kernel.U64) { disordered.Set(b.U64(0)) },
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			r.Drop.BreakIf(p.Item.Is(0))
			r.Drop.BreakUnless(before(p.Item, p.Item.Minus(1)))
			return nil
		},
		Put: func(p *pipeline.Pipe, _ []value.Value, live kernel.Bool) {
			found := live.InAnyLane()
			b.If(found.And(b.Lane().Is(0)), func() { p.Counter(disordered).Store(b.U64(1)) })
			p.Loop.BreakIf(found)
		},
	})
	return v.Arena.Sort(device.Sorting{
		Comment: "sort the nodes by key",
		Count:   func() kernel.U64 { return nodes().Mul(disordered.Get()) },
		Before: func(w *task.Warp) func(x, y kernel.U32) kernel.Bool {
			lanes := v.Lanes(w.Fail)
			return func(x, y kernel.U32) kernel.Bool {
				return lanes.Try(b.Bool(true), func(drop *kernel.Label) { drop.BreakUnless(before(x, y)) })
			}
		},
	})
}

// boxOf maps the bounds of a list to those of its table, which has room for half as many labels again as can come.
func boxOf(slot kernel.U32) kernel.U32 { return slot.Add(slot.Shr(1)) }

// ballot returns a slot's node, the label that it votes for, and the bounds of its list.
func (e *election) ballot(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
	other, start := e.cells.at(p.Item).U32(), e.start(p, r)
	r.Drop.BreakIf(other.Eq(e.spare()))
	return []value.Value{r.Get(e.node), pipeline.Number(e.labels.at(other).U32()), pipeline.Number(start), pipeline.Number(start.Add(r.Number(e.length)))}
}

func (e *election) vote(_ *pipeline.Pipe, ballot []value.Value, live kernel.Bool) {
	b := e.B
	node, label, start, end := ballot[0].Number(), ballot[1].Number(), ballot[2].Number(), ballot[3].Number()
	votes, leads := amongPeers(node.U64().Shl(32).Or(label.U64()), live)
	b.If(leads, func() {
		// A list within the warp's 32 slots has all its votes here.
		total := votes.Var()
		b.If(start.Xor(end.Minus(1)).Above(kernel.WarpSize-1), func() { total.Set(deposit(e.boxes, label, votes, boxOf(start), boxOf(end))) })
		leader, standing := e.leaders.change(node).Relaxed(), total.U64().Shl(32).Or(label.Not().U64())
		b.If(standing.Gt(leader.U64()), func() { kernel.AtomicMax(leader, standing) })
	})
}

// adopt appends the task that gives each node the label that won. One without neighbours keeps its own.
func (e *election) adopt() {
	b := e.B
	var changed kernel.Bool
	e.Run(e.nodes(), pipeline.Sink{
		Name: "adopt", Note: "take the commonest label",
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			b.In(p.Prologue, func() { changed = b.Bool(false).Var() })
			node := r.Number(e.node)
			leader, old := e.leaders.at(node).U64(), e.labels.at(node).U32()
			label := kernel.Select(leader.Is(0), old, leader.U32().Not())
			changed.Set(changed.Or(label.Ne(old)))
			e.labels.change(node).Store(label)
			e.leaders.change(node).Store(b.U64(0))
			return nil
		},
		Flush: func(p *pipeline.Pipe) {
			b.If(changed.InAnyLane().And(b.Lane().Is(0)), func() { p.Counter(e.changed).Store(b.U64(1)) })
		},
	})
}

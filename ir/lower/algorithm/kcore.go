package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// peeling finds core numbers. A level k removes the nodes that have k neighbours left, then those that this brings
// down to k, and so on. A node that is removed keeps a degree of at most its level, so a later level knows it by that.
type peeling struct {
	simple
	core array
	// alive lists the nodes that may be left, and a level moves those that it does not start with to kept.
	alive, kept           array
	aliveCount, keptCount task.Var
	// least is the lowest degree that was left when the level started.
	level, least task.Var
	// next collects the lists of the nodes that are removed while those in removed are read.
	next    *pipeline.Fanned
	removed *device.Fan
}

func (v *view) cores() pipeline.Stream {
	b, g := v.B, v.G
	listed := func() (first, count kernel.U64) { return b.U64(0), v.tableNodes().Size() }
	k := &peeling{
		simple: v.simplify(nil), core: v.perNode("core numbers", 4),
		alive: v.arrayOf("nodes that are left", 4, listed), kept: v.arrayOf("nodes that are kept", 4, listed),
		aliveCount: g.NewVar("alive count"), keptCount: g.NewVar("kept count"), level: g.NewVar("level"), least: g.NewVar("least"),
	}
	k.next = v.NewFanned(pipeline.Spread{
		Arms: 1, RunNeeds: []*typed.Var{v.node},
		Run: func(r *pipeline.Row, _ int) (first, count kernel.U32) {
			first, count = b.U32(0).Var(), k.lengthOf(r.Get(v.node))
			b.If(count.IsNot(0), func() { first.Set(k.starts.at(r.Number(v.node)).U32()) })
			return first, count
		},
		Bind: func(r *pipeline.Row, slot kernel.U32, _ kernel.Bool) { r.SetNumber(v.other, k.cells.at(slot).U32()) },
	})
	k.next.Settle(pipeline.Stream{}, pipeline.NewRow(nil), nil)
	k.removed = k.next.Twin()

	v.Run(v.nodes(), pipeline.Sink{
		Name: "list", Note: "list the nodes",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value { return []value.Value{r.Get(v.node)} },
		Put:  func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) { k.keep(p, node[0].Number(), live) },
		Open: func(nodes kernel.U64) {
			k.keptCount.Set(b.U64(0))
			k.level.Set(b.U64(0))
			k.next.Open(nodes)
			k.removed.Open(nodes)
		},
	})
	g.Loop("over levels", func() {
		g.ExitIf("no node is left", func() kernel.Bool {
			k.alive.exchange(k.kept)
			k.aliveCount.Set(k.keptCount.Get())
			return k.aliveCount.Get().Is(0)
		})
		k.startLevel()
		g.Loop("over rounds", func() {
			g.ExitIf("the level is done", func() kernel.Bool {
				k.next.Close()
				k.next.Exchange(k.removed)
				k.next.Reset()
				return k.removed.Slots.Get().Is(0)
			})
			k.peel()
		})
		g.Do("take the next level", func() { k.level.Set(k.level.Get().Plus(1).Max(k.least.Get())) })
	})
	return v.yield(v.nodes(), func(node kernel.U32) value.Value { return value.Int(k.core.at(node).U32().I64()) })
}

// keep and remove act in the live lanes. All lanes must call them.
func (k *peeling) keep(p *pipeline.Pipe, node kernel.U32, live kernel.Bool) {
	i := device.Take(p.Counter(k.keptCount), live)
	k.B.If(live, func() { k.kept.change(i).Store(node) })
}

func (k *peeling) remove(p *pipeline.Pipe, node kernel.U32, live kernel.Bool) {
	k.B.If(live, func() { k.core.change(node).Store(k.level.U32()) })
	k.next.PushRow(p, pipeline.RowOf([]*typed.Var{k.node}, []value.Value{pipeline.NodeIn(k.algo.NodeTables, node)}), live)
}

// startLevel appends the task that removes a level's first nodes. If there are none, least is the next level
// that has any.
func (k *peeling) startLevel() {
	b := k.B
	var least kernel.U32
	k.Run(pipeline.Stream{}.From("read the nodes that are left", k.aliveCount.Get, pipeline.OpenNothing), pipeline.Sink{
		Name: "start_level", Note: "remove those whose degree is the level",
		Open: func(kernel.U64) {
			k.keptCount.Set(b.U64(0))
			k.least.Set(b.U64(math.MaxUint32))
		},
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			b.In(p.Prologue, func() { least = b.U32(math.MaxUint32).Var() })
			node := k.alive.at(p.Item).U32()
			degree := k.degrees.at(node).U32()
			r.Drop.BreakIf(degree.Lt(k.level.U32()))
			least.Set(least.Min(degree))
			return []value.Value{pipeline.Number(node), value.Bool(degree.Eq(k.level.U32()))}
		},
		Put: func(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
			node, goes := values[0].Number(), values[1].Bool()
			k.keep(p, node, live.And(goes.Not()))
			k.remove(p, node, live.And(goes))
		},
		Flush: func(p *pipeline.Pipe) {
			all := p.Counter(k.least)
			b.If(least.Lt(all.U32()), func() { kernel.AtomicMin(all, least) })
		},
	})
}

// peel appends the task that takes the removed nodes off their neighbours' degrees.
func (k *peeling) peel() {
	b := k.B
	degree := func(node kernel.U32) kernel.Ptr { return k.degrees.change(node).Relaxed() }
	k.Run(k.next.Stream(k.removed, pipeline.Stream{}, "read the removed nodes' neighbours"), pipeline.Sink{
		Name: "peel", Note: "lower their degrees, and remove those that reach the level",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			other := r.Number(k.other)
			r.Drop.BreakIf(other.Eq(k.spare()))
			r.Drop.BreakIf(degree(other).U32().Le(k.level.U32()))
			return []value.Value{pipeline.Number(other)}
		},
		Put: func(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
			other, level, goes := values[0].Number(), k.level.U32(), b.Bool(false).Var()
			lost, leads := amongPeers(other, live)
			b.If(leads, func() {
				before := kernel.AtomicAdd(degree(other), lost.Neg())
				goes.Set(before.Gt(level).And(before.Sub(lost).Le(level)))
			})
			k.remove(p, other, goes)
		},
	})
}

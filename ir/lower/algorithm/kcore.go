package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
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
	removed      frontier
}

func (v *view) cores() pipeline.Stream {
	b, g := v.B, v.G
	listed := upTo(v.tableNodes().Size)
	k := &peeling{
		simple: v.simplify(v.bothArms(), nil), core: v.perNode("core numbers", 4),
		alive: v.arrayOf("nodes that are left", 4, listed), kept: v.arrayOf("nodes that are kept", 4, listed),
		aliveCount: g.NewVar("alive count"), keptCount: g.NewVar("kept count"), level: g.NewVar("level"), least: g.NewVar("least"),
	}
	k.removed = v.newFrontier(k.neighbours(), nil)

	v.Run(v.nodes(), pipeline.Sink{
		Name: "list", Note: "list the nodes",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value { return []value.Value{r.Get(v.node)} },
		Put:  func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) { k.keep(p, node[0].Number(), live) },
		Open: func(kernel.U64) {
			k.keptCount.Set(b.U64(0))
			k.level.Set(b.U64(0))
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
			g.ExitIf("the level is done", func() kernel.Bool { return k.removed.advance().Is(0) })
			k.peel()
		})
		g.Do("take the next level", func() { k.level.Set(k.level.Get().Plus(1).Max(k.least.Get())) })
	})
	return v.yield(v.nodes(), func(node kernel.U32) value.Value { return value.Int(k.core.at(node).U32().I64()) })
}

// keep and remove act in the live lanes. All lanes must call them.
func (k *peeling) keep(p *pipeline.Pipe, node kernel.U32, live kernel.Bool) {
	k.enlist(p, k.kept, k.keptCount, node, live)
}

func (k *peeling) remove(p *pipeline.Pipe, node kernel.U32, live kernel.Bool) {
	k.B.If(live, func() { k.core.change(node).Store(k.level.U32()) })
	k.removed.push(p, node, live)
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
	k.Run(k.removed.edges("read the removed nodes' neighbours"), pipeline.Sink{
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

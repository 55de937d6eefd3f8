package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// relaxation is Bellman and Ford's search, for every row at once. A round follows the relationships of the nodes
// whose distance fell in the round before, from the distances that they had when it began. Conditions and weights
// are evaluated where the search meets them, so that it costs nothing where it does not go.
type relaxation struct {
	*reach
	algo *logical.Algorithm
	// starts holds the row of each search, and origins those that the rows extend.
	starts  *pipeline.Stored
	origins []pipeline.Origin
	// queue lists the places whose distance has fallen in this round.
	queue         array
	queued, round task.Var
	// A row is a place, with its search's number in owner, and perhaps a relationship from its node to other.
	owner, node, distance, since, rel, other *typed.Var
}

func (l *lowerer) shortestDistances(s pipeline.Stream, step *logical.Algorithm, live logical.Vars) pipeline.Stream {
	b, g, start := l.B, l.G, l.Hidden("start")
	k := &relaxation{
		algo: step, queue: l.newArray("queue", 4), queued: g.NewVar("queued"), round: g.NewVar("round"),
		owner: l.Hidden("owner"), node: l.Hidden("node"), distance: l.Hidden("distance"), since: l.Hidden("since"),
		rel: l.Hidden("rel"), other: l.Hidden("other"),
	}
	rows := l.Store(s.Then("", false, func(r *pipeline.Row) {
		r.Set(start, l.Eval(r, step.Start))
		l.Restrict(r, start, step.NodeTables)
		l.requireOf(r, step.EachNode, r.Get(start), step.NodeCond)
	}), live.With(start), pipeline.Storing{Why: "that the searches start from"})
	k.reach, k.starts, k.origins = l.newReach(step.NodeTables, rows.Count), rows, s.Origins

	k.reserve(rows.Count.Get, k.resizeQueue)
	g.Do("start the rounds", func() { k.round.Set(b.U64(0)) })
	k.relax(pipeline.Stream{}.From("read the starts", rows.Count.Get, func(r *pipeline.Row, item kernel.U32) {
		rows.Load(r, item)
		r.SetNumber(k.owner, item)
		r.Set(k.other, r.Get(start))
	}), func(*pipeline.Row) kernel.F64 { return b.F64(0) })

	room := g.NewVar("room")
	g.Loop("over rounds", func() {
		g.ExitIf("no distance fell", func() kernel.Bool { return k.queued.Get().Is(0) })
		edges := k.expand(room)
		k.reserve(edges.Size, k.resizeQueue)
		k.move()
		k.relax(edges, k.arrival)
	})

	var parents array
	if live.Has(step.Parent) {
		parents = k.findParents()
	}
	result := s.From("read the distances", k.now.size.Get, func(r *pipeline.Row, item kernel.U32) {
		k.open(r, item)
		rows.Load(r, r.Number(k.owner))
		r.Set(step.Node, r.Get(k.node))
		r.Set(step.Value, r.Get(k.distance))
		if live.Has(step.Parent) {
			parent := parents.at(item).U32()
			r.Set(step.Parent, pipeline.NodeIn(step.NodeTables, parent).OrNullIf(parent.Is(abi.NoNode)))
		}
	})
	result.Sparse = true
	return result
}

// requireOf drops the row unless an element passes a condition, which may be nil.
func (l *lowerer) requireOf(r *pipeline.Row, each *typed.Var, element value.Value, cond *typed.Expr) {
	r.Set(each, element)
	if cond != nil {
		l.Require(r, cond)
	}
}

func (k *relaxation) resizeQueue(size kernel.U64) { k.allocate(k.queue, k.B.U64(0), size) }

// open makes a row of a place, or drops it if the place is vacant.
func (k *relaxation) open(r *pipeline.Row, at kernel.U32) {
	distance := k.now.distances.at(at).U64()
	r.Drop.BreakIf(distance.Is(vacant))
	owner, node := k.pairAt(at)
	r.SetNumber(k.owner, owner)
	r.Set(k.node, pipeline.NodeIn(k.tables, node))
	r.Set(k.distance, value.Float(kernel.FromBits(distance)))
	r.SetNumber(k.since, k.now.rounds.at(at).U32())
}

func (k *relaxation) edges() pipeline.Spread { return k.Adjacency(k.algo.Arms, k.node, k.rel, k.other) }

// expand appends the task that fans out from the queue. A node can come round many times, so the fan keeps its room
// from round to round.
func (k *relaxation) expand(room task.Var) pipeline.Stream {
	f := k.NewFanned(k.edges())
	queue := pipeline.Stream{}.From("read the nodes whose distance fell", k.queued.Get, func(r *pipeline.Row, i kernel.U32) { k.open(r, k.queue.at(i).U32()) })
	var carried []*typed.Var
	k.Run(queue, pipeline.Sink{
		Name: "fan_out", Note: "fan out to their relationships",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			carried = f.Settle(queue, r, logical.VarsOf(k.owner, k.distance))
			return r.All(carried)
		},
		Put: func(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
			f.PushRow(p, pipeline.RowOf(carried, values), live)
		},
		Open: func(items kernel.U64) {
			k.B.IfElse(items.Le(room.Get()), f.Reset, func() {
				room.Set(items.Times(2))
				f.Open(pipeline.EntriesFor(room.Get(), f.Arms))
			})
		},
		Close: f.Close,
	})
	return f.Stream(f.Fan, queue, "follow the relationships")
}

// arrival returns the distance at the end of a row's relationship, or drops the row if the search cannot use it.
func (k *relaxation) arrival(r *pipeline.Row) kernel.F64 {
	if k.Batch != nil { // a bad weight then fails only the set whose search has met it
		start := pipeline.NewRow(r.Drop)
		k.starts.Load(start, r.Number(k.owner))
		k.Inherit(start, k.origins)
	}
	k.requireOf(r, k.algo.EachNode, r.Get(k.other), k.algo.NodeCond)
	k.requireOf(r, k.algo.EachRel, r.Get(k.rel), k.algo.RelCond)
	weight := k.B.F64(1)
	if k.algo.Weight != nil {
		weight = k.magnitude(k.Eval(r, k.algo.Weight), "a weight")
	}
	return r.Get(k.distance).Float().Add(weight)
}

// relax ends a stream in the task that lowers the distances of its other nodes, and queues those that fall.
func (k *relaxation) relax(s pipeline.Stream, distance func(*pipeline.Row) kernel.F64) {
	b := k.B
	k.Run(s, pipeline.Sink{
		Name: "relax", Note: "lower the distances",
		Open: func(kernel.U64) {
			k.queued.Set(b.U64(0))
			k.round.Set(k.round.Get().Plus(1))
		},
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			offered := distance(r).Bits()
			at := k.placeOf(r.Number(k.owner), r.Number(k.other))
			known := k.now.distances.change(at).Relaxed()
			r.Drop.BreakIf(offered.Ge(known.U64()))
			r.Drop.BreakIf(offered.Ge(kernel.AtomicMin(known, offered)))
			last := kernel.AtomicSwap(k.now.rounds.change(at), k.round.U32())
			r.Drop.BreakIf(last.Eq(k.round.U32()))
			return []value.Value{pipeline.Number(at), value.Bool(last.Is(0))}
		},
		Put: func(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
			i := device.Take(p.Counter(k.queued), live)
			b.If(live, func() { k.queue.change(i).Store(values[0].Number()) })
			b.If(k.now.dense.U32().Is(0), func() { device.Take(p.Counter(k.count), live.And(values[1].Bool())) })
		},
	})
}

// findParents appends the tasks that give each place a parent whose distance leads to its own, and is either less or
// was final in an earlier round. That orders the nodes even where weights add nothing, so parents form no cycle. The
// relationship that last lowered a distance always qualifies, and none does for the start.
func (k *relaxation) findParents() array {
	b := k.B
	parents := k.arrayOf("parents", 4, func() (first, count kernel.U64) { return b.U64(0), k.now.size.Get() })
	k.EachItem("clear", "clear the parents", k.now.size.Get, func(_ *pipeline.Pipe, at kernel.U32) { parents.change(at).Store(b.U32(abi.NoNode)) })
	all := pipeline.Stream{}.From("read the distances", k.now.size.Get, k.open)
	edges := k.FanOut(all, "follow the relationships", k.edges(), logical.VarsOf(k.owner, k.node, k.distance, k.since))
	k.Visit(edges, "choose_parents", "choose the parents", func(_ *pipeline.Pipe, r *pipeline.Row) {
		offered := k.arrival(r).Bits()
		at := k.placeOf(r.Number(k.owner), r.Number(k.other))
		r.Drop.BreakIf(offered.Ne(k.now.distances.at(at).U64()))
		r.Drop.BreakUnless(r.Get(k.distance).Bits.Lt(offered).Or(r.Number(k.since).Lt(k.now.rounds.at(at).U32())))
		parent, node := parents.change(at).Relaxed(), r.Number(k.node)
		b.If(node.Lt(parent.U32()), func() { kernel.AtomicMin(parent, node) })
	})
	return parents
}

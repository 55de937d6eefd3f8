package lower

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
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
	starts  *stored
	origins []origin
	// queue lists the places whose distance has fallen in this round.
	queue         array
	queued, round task.Var
	// A row is a place, with its search's number in owner, and perhaps a relationship from its node to other.
	owner, node, distance, since, rel, other *typed.Var
}

func (l *lowerer) shortestDistances(s stream, step *logical.Algorithm, live logical.Vars) stream {
	b, g, start := l.B, l.G, l.hidden("start")
	k := &relaxation{
		algo: step, queue: l.newArray("queue", 4), queued: g.NewVar("queued"), round: g.NewVar("round"),
		owner: l.hidden("owner"), node: l.hidden("node"), distance: l.hidden("distance"), since: l.hidden("since"),
		rel: l.hidden("rel"), other: l.hidden("other"),
	}
	rows := l.store(s.then("", false, func(r *row) {
		r.set(start, l.eval(r, step.Start))
		l.restrict(r, start, step.NodeTables)
		l.requireOf(r, step.EachNode, r.get(start), step.NodeCond)
	}), live.With(start), storing{why: "that the searches start from"})
	k.reach, k.starts, k.origins = l.newReach(step.NodeTables, rows.Count), rows, s.origins

	k.reserve(rows.Count.Get, k.resizeQueue)
	g.Do("start the rounds", func() { k.round.Set(b.U64(0)) })
	k.relax(stream{}.from("read the starts", rows.Count.Get, func(r *row, item kernel.U32) {
		rows.load(r, item)
		r.setNumber(k.owner, item)
		r.set(k.other, r.get(start))
	}), func(*row) kernel.F64 { return b.F64(0) })

	room := g.NewVar("room")
	g.Loop("over rounds", func() {
		g.ExitIf("no distance fell", func() kernel.Bool { return k.queued.Get().Is(0) })
		edges := k.expand(room)
		k.reserve(edges.size, k.resizeQueue)
		k.move()
		k.relax(edges, k.arrival)
	})

	var parents array
	if live.Has(step.Parent) {
		parents = k.findParents()
	}
	result := s.from("read the distances", k.now.size.Get, func(r *row, item kernel.U32) {
		k.open(r, item)
		rows.load(r, r.number(k.owner))
		r.set(step.Node, r.get(k.node))
		r.set(step.Value, r.get(k.distance))
		if live.Has(step.Parent) {
			parent := parents.at(item).U32()
			r.set(step.Parent, nodeIn(step.NodeTables, parent).OrNullIf(parent.Is(abi.NoNode)))
		}
	})
	result.sparse = true
	return result
}

// requireOf drops the row unless an element passes a condition, which may be nil.
func (l *lowerer) requireOf(r *row, each *typed.Var, element value.Value, cond *typed.Expr) {
	r.set(each, element)
	if cond != nil {
		l.require(r, cond)
	}
}

func (k *relaxation) resizeQueue(size kernel.U64) { k.allocate(k.queue, k.B.U64(0), size) }

// open makes a row of a place, or drops it if the place is vacant.
func (k *relaxation) open(r *row, at kernel.U32) {
	distance := k.now.distances.at(at).U64()
	r.drop.BreakIf(distance.Is(vacant))
	owner, node := k.pairAt(at)
	r.setNumber(k.owner, owner)
	r.set(k.node, nodeIn(k.tables, node))
	r.set(k.distance, value.Float(kernel.FromBits(distance)))
	r.setNumber(k.since, k.now.rounds.at(at).U32())
}

func (k *relaxation) edges() spread { return k.adjacency(k.algo.Arms, k.node, k.rel, k.other) }

// expand appends the task that fans out from the queue. A node can come round many times, so the fan keeps its room
// from round to round.
func (k *relaxation) expand(room task.Var) stream {
	f := k.newFanned(k.edges())
	queue := stream{}.from("read the nodes whose distance fell", k.queued.Get, func(r *row, i kernel.U32) { k.open(r, k.queue.at(i).U32()) })
	var carried []*typed.Var
	k.run(queue, sink{
		name: "fan_out", note: "fan out to their relationships",
		take: func(_ *pipe, r *row) []value.Value {
			carried = f.settle(queue, r, logical.VarsOf(k.owner, k.distance))
			return r.all(carried)
		},
		put: func(p *pipe, values []value.Value, live kernel.Bool) { f.push(p, rowOf(carried, values), live) },
		open: func(items kernel.U64) {
			k.B.IfElse(items.Le(room.Get()), f.Reset, func() {
				room.Set(items.Times(2))
				f.Open(entriesFor(room.Get(), f.arms))
			})
		},
		close: f.Close,
	})
	return f.stream(f.Fan, queue, "follow the relationships")
}

// arrival returns the distance at the end of a row's relationship, or drops the row if the search cannot use it.
func (k *relaxation) arrival(r *row) kernel.F64 {
	if k.batch != nil { // a bad weight then fails only the set whose search has met it
		start := newRow(r.drop)
		k.starts.load(start, r.number(k.owner))
		k.inherit(start, k.origins)
	}
	k.requireOf(r, k.algo.EachNode, r.get(k.other), k.algo.NodeCond)
	k.requireOf(r, k.algo.EachRel, r.get(k.rel), k.algo.RelCond)
	weight := k.B.F64(1)
	if k.algo.Weight != nil {
		weight = k.magnitude(k.eval(r, k.algo.Weight), "a weight")
	}
	return r.get(k.distance).Float().Add(weight)
}

// relax ends a stream in the task that lowers the distances of its other nodes, and queues those that fall.
func (k *relaxation) relax(s stream, distance func(*row) kernel.F64) {
	b := k.B
	k.run(s, sink{
		name: "relax", note: "lower the distances",
		open: func(kernel.U64) {
			k.queued.Set(b.U64(0))
			k.round.Set(k.round.Get().Plus(1))
		},
		take: func(_ *pipe, r *row) []value.Value {
			offered := distance(r).Bits()
			at := k.placeOf(r.number(k.owner), r.number(k.other))
			known := k.now.distances.change(at).Relaxed()
			r.drop.BreakIf(offered.Ge(known.U64()))
			r.drop.BreakIf(offered.Ge(kernel.AtomicMin(known, offered)))
			last := kernel.AtomicSwap(k.now.rounds.change(at), k.round.U32())
			r.drop.BreakIf(last.Eq(k.round.U32()))
			return []value.Value{number(at), value.Bool(last.Is(0))}
		},
		put: func(p *pipe, values []value.Value, live kernel.Bool) {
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
	k.each("clear", "clear the parents", k.now.size.Get, func(_ *pipe, at kernel.U32) { parents.change(at).Store(b.U32(abi.NoNode)) })
	all := stream{}.from("read the distances", k.now.size.Get, k.open)
	edges := k.fanOut(all, "follow the relationships", k.edges(), logical.VarsOf(k.owner, k.node, k.distance, k.since))
	k.visit(edges, "choose_parents", "choose the parents", func(_ *pipe, r *row) {
		offered := k.arrival(r).Bits()
		at := k.placeOf(r.number(k.owner), r.number(k.other))
		r.drop.BreakIf(offered.Ne(k.now.distances.at(at).U64()))
		r.drop.BreakUnless(r.get(k.distance).Bits.Lt(offered).Or(r.number(k.since).Lt(k.now.rounds.at(at).U32())))
		parent, node := parents.change(at).Relaxed(), r.number(k.node)
		b.If(node.Lt(parent.U32()), func() { kernel.AtomicMin(parent, node) })
	})
	return parents
}

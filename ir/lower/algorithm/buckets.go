package algorithm

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// buckets is a search by weight, for every row at once. A search has an owner: its row's number or, if a row searches
// from both ends, twice that number for the start and one more for the target.
//
// Whenever a node's distance falls, an arrival records it. A round first drops the arrivals that a later one has beaten,
// which leaves one for each node. Those within a bucket's width of their search's front, the least distance that waits,
// are followed. The others wait, since their distances are likely to fall again.
type buckets struct {
	*reach
	rows *pipeline.Stored
	// arrivals has those of the last round, and waiting the older ones, which a round moves to kept.
	arrivals                *device.Buffer
	waiting, kept           array
	waitingCount, keptCount task.Var
	pace
	// A row of the search has its owner and a distance, and one for a relationship has that one's index at the node.
	owner, distance, index *typed.Var
}

// The header of a row. From both ends, it has the cost of the cheapest path so far, and a node where the two searches meet,
// below the upper half of the cost through it. Then each search has two words for its front, which the rounds use in turn.
const (
	rowCost    = 0
	rowMeeting = 8
	rowFronts  = 16
	frontBytes = 16
)

// An arrival has its owner and node, its distance and, if parents are kept, the step that led there. Waiting needs no step.
const (
	arrivalPair     = 0
	arrivalDistance = 8
	arrivalStep     = 16
	// followed is added to the owner if the node's relationships have been followed already.
	followed = 1 << 31
	noStep   = math.MaxUint64
)

// search appends the tasks that search from the algorithm's ends.
func (l *lowerer) search(parents bool) *buckets {
	b, g, sides := l.B, l.G, len(l.algo.Ends)
	header := rowFronts + sides*frontBytes
	rows := l.Store(l.input, l.live.With(l.args[:]...), pipeline.Storing{Why: "that the searches start from", Header: header, Start: func(at kernel.Ptr) {
		for word := 0; word < header; word += 8 {
			at.Plus(word).Store(b.U64(vacant))
		}
	}})
	k := &buckets{
		reach: l.newReach(func() kernel.U64 { return rows.Count.Get().Times(uint64(sides)) }, parents), rows: rows,
		arrivals: l.Arena.NewBuffer(arrivalStep), waiting: l.newArray("waiting", arrivalStep), kept: l.newArray("kept", arrivalStep),
		waitingCount: g.NewVar("waiting count"), keptCount: l.word("kept count", 0), pace: l.newPace(),
		owner: l.Hidden("owner"), distance: l.Hidden("distance"), index: l.Hidden("index"),
	}
	if parents {
		k.arrivals.Stride += 8
	}
	arrivalRoom, keptRoom, waitingRoom, fanRoom := l.word("room for arrivals", 0), l.word("room to keep", 0), l.word("room to wait", 0), l.word("room to fan out", 0)

	k.reserve(k.owners)
	k.start(arrivalRoom)
	g.Loop("over rounds", func() {
		g.ExitIf("no node waits", func() kernel.Bool {
			k.waiting.exchange(k.kept)
			swap(waitingRoom, keptRoom)
			k.waitingCount.Set(k.keptCount.Get())
			k.nextRound(k.keptCount.Get())
			return k.pending().Is(0)
		})
		edges := k.choose(keptRoom, fanRoom)
		most := func() kernel.U64 { return k.mostArrivals(edges.Size()) }
		k.reserve(most)
		k.move()
		k.relax(edges, func() { k.openArrivals(arrivalRoom, most()) })
	})
	return k
}

func (k *buckets) twoEnded() bool { return len(k.algo.Ends) == 2 }

func (k *buckets) rowOf(owner kernel.U32) kernel.U32 { return owner.Over(uint32(len(k.algo.Ends))) }

func (k *buckets) header(owner kernel.U32) kernel.Ptr { return k.rows.Change(k.rowOf(owner)).Relaxed() }

func (k *buckets) pending() kernel.U64 { return k.arrivals.Count.Get().Add(k.waitingCount.Get()) }

// edgesOf gives the relationships that a search follows.
func (k *buckets) edgesOf(owner kernel.U32) incidence {
	if !k.twoEnded() || k.algo.Undirected {
		return incidence{l: k.lowerer, arms: k.algo.Arms}
	}
	return incidence{k.lowerer, slices.Concat(k.algo.Arms, k.algo.Arms.Reversed()), new(owner.Mask(1).Is(1))}
}

// frontWord points to a search's front in a round. That is the upper half of the distance, below the complement of the
// round's number, so that a word needs no clearing and tells if nothing waits.
func (k *buckets) frontWord(owner, round kernel.U32) kernel.Ptr {
	side := owner.Mask(uint32(len(k.algo.Ends) - 1))
	return k.header(owner).Plus(rowFronts).Index(side.Times(2).Add(round.Mask(1)), 8)
}

// front returns a lower bound on the distances that wait in this round, if any does.
func (k *buckets) front(owner kernel.U32) (distance kernel.F64, exists kernel.Bool) {
	round, upper := unpair(k.frontWord(owner, k.round.U32()).U64())
	return kernel.FromBits(pair(upper, upper.Like(0))), round.Eq(k.round.U32().Not())
}

// wait notes a distance for the next round's front.
func (k *buckets) wait(owner kernel.U32, distance kernel.U64) {
	next := k.round.U32().Plus(1)
	word := k.frontWord(owner, next)
	lower(word, word.U64(), pair(next.Not(), distance.Shr(32).U32()))
}

// bounds is what a search follows in this round.
type bounds struct {
	// near is the upper half of the last distance in the bucket.
	near kernel.U32
	// From both ends, a distance is of use if the other search goes on, and it is below cost even with that one's front.
	other  kernel.F64
	cost   kernel.U64
	goesOn kernel.Bool
}

func (k *buckets) boundsOf(owner kernel.U32) bounds {
	front, _ := k.front(owner)
	end, at := front.Add(floatIn(k.width)).Bits(), bounds{goesOn: k.B.Bool(true)}
	if k.twoEnded() {
		at.other, at.goesOn = k.front(owner.Xor(owner.Like(1)))
		at.cost = k.header(owner).Plus(rowCost).U64()
		// Once both searches have closed half the gap between them, the cost is final.
		half := front.Add(kernel.FromBits(at.cost).Sub(front).Sub(at.other).Mul(k.B.F64(0.5)))
		end = kernel.Select(half.Lt(kernel.FromBits(end)).And(half.Ge(front)), half.Bits(), end)
	}
	at.near = end.Shr(32).U32()
	return at
}

func (at bounds) isNear(distance kernel.U64) kernel.Bool { return distance.Shr(32).U32().Le(at.near) }

// dropUseless drops a row whose distance cannot be on a cheaper path between two ends.
func (k *buckets) dropUseless(drop *kernel.Label, at bounds, distance kernel.U64) {
	if k.twoEnded() {
		drop.BreakUnless(at.goesOn.And(kernel.FromBits(distance).Add(at.other).Bits().Lt(at.cost)))
	}
}

// openArrivals empties them, in the coordinator. Few of the relationships in a round lower a distance, so they get only
// a share of the arena, and the host calls again if that is short.
func (k *buckets) openArrivals(room task.Var, most kernel.U64) {
	share := k.G.Request(abi.RequestArenaBytes).Over(uint64(8 * k.arrivals.Stride))
	k.B.If(most.Min(share).Gt(room.Get()), func() {
		room.Set(most.Times(2).Min(share))
		k.arrivals.Open(room.Get())
	})
	k.arrivals.Count.Set(k.B.U64(0))
}

// arrive records the arrivals of the live lanes. All lanes must call it.
func (k *buckets) arrive(p *pipeline.Pipe, live kernel.Bool, owner, node kernel.U32, distance, step kernel.U64) {
	k.arrivals.Append(p.Warp, live, func(at kernel.Ptr) {
		at.Plus(arrivalPair).Store(pair(owner, node))
		at.Plus(arrivalDistance).Store(distance)
		if k.keepsSteps {
			at.Plus(arrivalStep).Store(step)
		}
	})
}

func (k *buckets) start(room task.Var) {
	b := k.B
	k.Run(pipeline.Stream{}.From("read the starts", k.owners, pipeline.OpenNothing), pipeline.Sink{
		Name: "start", Note: "start the searches",
		Open: func(owners kernel.U64) {
			k.openArrivals(room, owners)
			k.count.Set(owners)
		},
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			k.rows.Load(r, k.rowOf(p.Item))
			node := r.Number(k.args[typed.Start])
			if k.twoEnded() {
				node = kernel.Select(p.Item.Mask(1).Is(0), node, r.Number(k.args[typed.Target]))
			}
			k.now.distances.change(k.placeOf(p.Item, node)).Store(b.F64(0))
			k.wait(p.Item, b.U64(0))
			return []value.Value{pipeline.Number(node)}
		},
		Put: func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) {
			k.arrive(p, live, p.Item, node[0].Number(), b.U64(0), b.U64(noStep))
		},
	})
}

// examine reads one of the pending arrivals, and drops it unless it is yet to be followed. A new one that still stands is
// the only one for its node, so its step is that node's parent. No distance changes meanwhile, so it also sees for certain
// whether the search from the other end has been there.
func (k *buckets) examine(r *pipeline.Row, i kernel.U32) {
	b, isNew := k.B, i.Lt(k.arrivals.Count.U32())
	arrival := value.At(kernel.Select(isNew, k.arrivals.At(i).Addr(), k.waiting.at(i.Sub(k.arrivals.Count.U32())).Addr()))
	marked, node := unpair(arrival.Plus(arrivalPair).U64())
	owner, distance := marked.Mask(followed-1), arrival.Plus(arrivalDistance).U64()
	at, known := k.find(owner, node)
	r.Drop.BreakIf(known.Ne(distance))
	b.If(isNew.And(b.Bool(k.keepsSteps)), func() { k.now.steps.change(at).Store(arrival.Plus(arrivalStep).U64()) })
	b.If(isNew.And(b.Bool(k.twoEnded())), func() {
		best, cost := k.header(owner).Plus(rowCost), k.through(owner, node, distance)
		b.If(cost.Lt(best.U64()), func() {
			kernel.AtomicMin(best, cost)
			kernel.AtomicMin(k.header(owner).Plus(rowMeeting), pair(cost.Shr(32).U32(), node))
		})
	})
	r.Drop.BreakIf(marked.Ne(owner))
	r.SetNumber(k.owner, owner)
	r.Set(k.node, k.nodeValue(node))
	r.Set(k.distance, value.Float(kernel.FromBits(distance)))
}

// through returns the cost of a path through a node at some distance from one end, or vacant if the other has not reached it.
func (k *buckets) through(owner, node kernel.U32, distance kernel.U64) kernel.U64 {
	_, rest := k.find(owner.Xor(owner.Like(1)), node)
	return kernel.Select(rest.Is(vacant), rest, kernel.FromBits(distance).Add(kernel.FromBits(rest)).Bits())
}

// choose appends the task that fans out from the nodes in the bucket, and keeps the others. A node can come round many
// times, so both keep their room from round to round.
func (k *buckets) choose(keptRoom, fanRoom task.Var) pipeline.Stream {
	b, slots := k.B, k.Hidden("slots")
	f := k.NewFanned(pipeline.Spread{
		Arms: 1, RunNeeds: []*typed.Var{slots},
		Run:  func(r *pipeline.Row, _ int) (first, count kernel.U32) { return b.U32(0), r.Number(slots) },
		Bind: func(r *pipeline.Row, index kernel.U32, _ kernel.Bool) { r.SetNumber(k.index, index) },
	})
	pending, carried := pipeline.Stream{}.From("read the arrivals", k.pending, pipeline.OpenNothing), []*typed.Var(nil)
	k.Run(pending, k.folding(pipeline.Sink{
		Name: "choose", Note: "fan out from those in the bucket, and keep the others",
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			k.examine(r, p.Item)
			owner, distance := r.Number(k.owner), r.Get(k.distance).Bits
			at, degree := k.boundsOf(owner), k.edgesOf(owner).lengthOf(r.Get(k.node))
			k.dropUseless(r.Drop, at, distance)
			r.Drop.BreakIf(degree.Is(0))
			near := at.isNear(distance)
			b.IfElse(near, func() { k.countNode(degree) }, func() { k.wait(owner, distance) })
			r.SetNumber(slots, k.slotsFor(degree))
			carried = f.Settle(pending, r, logical.VarsOf(k.owner, k.node, k.distance))
			return append(r.All(carried), value.Bool(near))
		},
		Put: func(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
			r, near := pipeline.RowOf(carried, values), values[len(carried)].Bool()
			f.PushRow(p, r, live.And(near))
			i := device.Take(p.Counter(k.keptCount), live.And(near.Not()))
			b.If(live.And(near.Not()), func() {
				k.kept.change(i).Plus(arrivalPair).Store(pair(r.Number(k.owner), r.Number(k.node)))
				k.kept.change(i).Plus(arrivalDistance).Store(r.Get(k.distance).Bits)
			})
		},
		Open: func(items kernel.U64) {
			most := items.Min(k.count.Get())
			k.keptCount.Set(b.U64(0))
			b.If(most.Gt(keptRoom.Get()), func() {
				keptRoom.Set(most.Times(2))
				k.allocate(k.kept, b.U64(0), keptRoom.Get())
			})
			b.IfElse(most.Le(fanRoom.Get()), f.Reset, func() {
				fanRoom.Set(most.Times(2))
				f.Open(fanRoom.Get())
			})
		},
		Close: f.Close,
	}, k.nodes, k.edges))
	return f.Stream(f.Fan, pending, "follow the relationships")
}
